local format = require("likwid.format")
local lists = require("likwid.lists")
local views = require("likwid.views")

local TYPES = { data = "Data cache", unified = "Unified cache" }
local INCLUSION = { [true] = "Inclusive", [false] = "Non Inclusive" }

---@param cache Cache
---@return string
local function shape(cache)
    return ("zjjj"):pack(cache.type, cache.size_bytes or 0, cache.line_bytes or 0, cache.ways or 0)
end

---As in LIKWID, 0 stands for unknown ways and sets.
---@param block Block
---@param cache Cache
---@param groups integer[][]
local function add_details(block, cache, groups)
    block:row("Type:", TYPES[cache.type])
    block:row("Associativity:", cache.ways or 0)
    block:row("Number of sets:", views.cache_sets(cache) or 0)
    block:row("Cache line size:", cache.line_bytes)
    block:row("Cache type:", INCLUSION[cache.inclusive])
    block:row("Shared by threads:", lists.longest(groups))
end

return {
    summary = "data and unified caches, and the CPUs that share each",
    ---@param machine Machine
    ---@param report Report
    build = function(machine, report)
        local section = report:section("Cache Topology")
        for _, level in ipairs(views.cache_levels(machine)) do
            for number, alike in ipairs(lists.group(level, shape)) do
                local cache = alike[1]
                local groups = lists.map(alike, function(instance)
                    return views.by_core(machine, instance.cpus)
                end)
                local suffix = number > 1 and " #" .. number or ""
                local block = section:block("Cache Topology L" .. cache.level .. suffix)
                block:row("Level:", cache.level)
                block:row("Size:", cache.size_bytes, format.size(cache.size_bytes))
                if report.options.caches then
                    add_details(block, cache, groups)
                end
                block:row("Cache groups:", groups)
            end
        end
    end,
}
