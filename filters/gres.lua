local format = require("likwid.format")
local gres = require("likwid.gres")
local lists = require("likwid.lists")

return {
    summary = "the node's lines for Slurm's gres.conf",
    ---@param machine Machine
    ---@return string
    render = function(machine)
        return table.concat(lists.map(gres.gpus(machine), function(gpu)
            local file = gpu.unit.gpu and (gpu.unit.gpu.device_file or ""):match("^/[%w/_.-]+$")
            local words = { "NodeName=" .. gres.node_name(machine), "Name=gpu" }
            words[#words + 1] = gpu.type and "Type=" .. gpu.type
            words[#words + 1] = file and "File=" .. file
            words[#words + 1] = gpu.cores and "Cores=" .. format.ranges(gpu.cores)
            if not file then -- Slurm ignores a GPU without one
                local note = "# The device file of %s is unknown: add File= and remove the #.\n#"
                words[1] = note:format(gpu.unit.pci_address or gpu.unit.label) .. words[1]
            end
            return table.concat(words, " ") .. "\n"
        end))
    end,
}
