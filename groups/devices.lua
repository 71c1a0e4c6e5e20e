local devices = require("likwid.devices")
local format = require("likwid.format")
local lists = require("likwid.lists")

---@param unit Unit
---@return any[]
local function cells(unit)
    local cpus = unit.cpus and format.ranges(unit.cpus)
    return { unit.label, unit.vendor or unit.type, unit.pci_address, unit.node, cpus, unit.name }
end

---@param section Section
---@param machine Machine
---@param gpus Unit[]
---@param units Unit[]
local function add_matrix(section, machine, gpus, units)
    local used = {}
    local matrix = lists.map(gpus, function(gpu)
        local line = { gpu.label }
        for i, other in ipairs(units) do
            local nearness = other == gpu and "self" or devices.nearness(machine, gpu, other)
            line[i + 1], used[nearness or false] = nearness, true
        end
        return line
    end)
    section:table("Nearness", lists.extend({ "From" }, lists.pluck(units, "label")), matrix)
    local legend = lists.filter(devices.NEARNESS, function(entry)
        return used[entry[1]]
    end)
    if legend[1] then
        section:table("Legend", { "Nearness", "Joined by" }, legend)
    end
end

return {
    summary = "how near each GPU is to CPUs, other GPUs and network cards",
    ---@param machine Machine
    ---@param report Report
    build = function(machine, report)
        local gpus = devices.gpus(machine)
        local units = lists.flatten({ gpus, devices.cards(machine) })
        local section = report:section("Device Topology")
        section:block():row("Device count:", #units)
        if units[1] then
            local columns = { "Device", "Type", "PCI address", "Domain", "Nearest CPUs", "Name" }
            section:table("Devices", columns, lists.map(units, cells))
        end
        if gpus[1] and units[2] then
            add_matrix(section, machine, gpus, units)
        end
    end,
}
