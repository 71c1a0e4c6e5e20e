-- How two CPUs are related, and which CPUs to time against each other.
local lists = require("likwid.lists")
local views = require("likwid.views")

local relations = {}

local ALL_PAIRS_UP_TO, ANCHORS = 32, 8

---From nearest to farthest.
relations.NAMES = { "same core", "same cache", "same domain", "same socket", "other socket" }

---@param machine Machine
---@return fun(a: integer, b: integer): integer an index into relations.NAMES
function relations.meter(machine)
    local cpus, cache_of = views.cpus_by_id(machine), views.last_level_caches(machine)
    return function(a, b)
        local first, second = cpus[a], cpus[b]
        return first.core == second.core and 1
            or cache_of[a] and cache_of[a] == cache_of[b] and 2
            or first.socket ~= second.socket and 5
            or first.node == second.node and 3
            or 4
    end
end

---On a large machine: a few CPUs spread over it, each with one partner in every relation.
---@param machine Machine
---@param all? boolean
---@return integer[]
function relations.choose_cpus(machine, all)
    local available = views.by_core(machine, views.available(machine))
    if all or #available <= ALL_PAIRS_UP_TO then
        return available
    end
    local relation, chosen = relations.meter(machine), {}
    for anchor = 0, ANCHORS - 1 do
        local start, found = anchor * #available // ANCHORS, {}
        chosen[#chosen + 1] = available[start + 1]
        for step = 1, #available - 1 do
            local partner = available[(start + step) % #available + 1]
            local kind = relation(available[start + 1], partner)
            chosen[#chosen + 1] = not found[kind] and partner or nil
            found[kind] = true
        end
    end
    return views.by_core(machine, lists.unique(chosen))
end

return relations
