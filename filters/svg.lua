local lists = require("likwid.lists")
local picture = require("likwid.draw.picture")
local plots = require("likwid.draw.plots")
local svg = require("likwid.draw.svg")

return {
    summary = "a picture of the machine, and plots of its measurements",
    ---@param machine Machine
    ---@return string
    render = function(machine)
        local names = lists.flatten({ { machine.host.name }, { machine.processor.name } })
        local title = names[1] and table.concat(names, ": ") or "Topology"
        return svg.document(title, lists.extend(picture(machine), plots(machine)))
    end,
}
