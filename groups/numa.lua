local format = require("likwid.format")
local lists = require("likwid.lists")
local views = require("likwid.views")

local MB = 1 << 20

---Six significant digits, as in LIKWID, but never an exponent.
---@param bytes? integer
---@return string
local function megabytes(bytes)
    return format.scaled(bytes and bytes / MB >= 999999.5 and "%.0f MB" or "%g MB", bytes, MB)
end

return {
    summary = "NUMA domains with their CPUs, distances and memory",
    ---@param machine Machine
    ---@param report Report
    build = function(machine, report)
        local section = report:section("NUMA Topology")
        section:block():row("NUMA domains:", #machine.nodes)
        local stand_in = lists.map(machine.nodes, function()
            return 10 -- what LIKWID shows for a distance that is not known
        end)
        for _, node in ipairs(machine.nodes) do
            local distances = node.distances or stand_in
            section
                :block("NUMA Topology " .. node.id)
                :row("Domain:", node.id)
                :row("Processors:", views.with_siblings(machine, node.cpus))
                :row("Distances:", distances, table.concat(distances, " "))
                :row("Free memory:", node.free_bytes, megabytes(node.free_bytes))
                :row("Total memory:", node.total_bytes, megabytes(node.total_bytes))
        end
    end,
}
