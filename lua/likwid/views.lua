-- Facts that follow from the machine's tables. Public: docs/lua.md describes each function.
local lists = require("likwid.lists")

local views = {}

---@type table<Machine, table<integer, Cpu>>
local indexes = setmetatable({}, { __mode = "k" })

---@param machine Machine
---@return table<integer, Cpu>
function views.cpus_by_id(machine)
    if not indexes[machine] then
        local index = {}
        for _, cpu in ipairs(machine.cpus) do
            index[cpu.id] = cpu
        end
        indexes[machine] = index
    end
    return indexes[machine]
end

---@param machine Machine
---@return integer[]
function views.available(machine)
    return lists.map(machine.cpus, function(cpu)
        return cpu.available and cpu.id or nil
    end)
end

---@param machine Machine
---@param ids integer[]
---@param field string
---@return (integer[]|{ key: any })[]
function views.split(machine, ids, field)
    local cpus = views.cpus_by_id(machine)
    return lists.group(ids, function(id)
        return cpus[id][field]
    end)
end

---@param cpus table<integer, Cpu>
---@return fun(a: integer, b: integer): boolean
local function topological_order(cpus)
    return function(a, b)
        local first, second = cpus[a], cpus[b]
        if first.socket ~= second.socket then
            return first.socket < second.socket
        elseif first.core ~= second.core then
            return first.core < second.core
        end
        return a < b
    end
end

---@param machine Machine
---@param ids integer[]
---@return integer[]
function views.by_core(machine, ids)
    return lists.sorted(ids, topological_order(views.cpus_by_id(machine)))
end

---@param machine Machine
---@return integer
function views.cores_per_socket(machine)
    local cpus = views.cpus_by_id(machine)
    return lists.longest(lists.group(machine.cores, function(core)
        return cpus[core.cpus[1]].socket
    end))
end

---@param machine Machine
---@return integer
function views.threads_per_core(machine)
    return lists.longest(lists.pluck(machine.cores, "cpus"))
end

---@param kind CoreKind
---@return string
function views.kind_name(kind)
    return kind.name or ("Kind " .. kind.id)
end

---@param cache Cache
---@return string
function views.cache_name(cache)
    return "L" .. cache.level .. (({ data = "d", instruction = "i" })[cache.type] or "")
end

-- Haswell, Broadwell, Broadwell D, and Skylake or Cascade Lake. The kernel shows one L3 per socket
-- even where sub-NUMA clustering has divided it.
local DIVIDING_MODELS = { [63] = true, [79] = true, [85] = true, [86] = true }

---@param machine Machine
---@param cache Cache
---@return Cache[]
local function parts_per_node(machine, cache)
    local processor = machine.processor
    local divides = processor.vendor == "GenuineIntel"
        and processor.family == 6
        and DIVIDING_MODELS[processor.model]
    local shares = divides and cache.level == 3 and views.split(machine, cache.cpus, "node") or {}
    if #shares < 2 then
        return { cache }
    end
    return lists.map(shares, function(cpus)
        local part = {}
        for field, value in pairs(cache) do
            part[field] = value
        end
        part.size_bytes = cache.size_bytes and cache.size_bytes // #shares
        part.cpus = cpus
        return part
    end)
end

---@param machine Machine
---@return Cache[][]
function views.cache_levels(machine)
    local before = topological_order(views.cpus_by_id(machine))
    local caches = {}
    for _, cache in ipairs(machine.caches) do
        if cache.type ~= "instruction" then
            lists.extend(caches, parts_per_node(machine, cache))
        end
    end
    table.sort(caches, function(a, b)
        if a.level ~= b.level then
            return a.level < b.level
        end
        return before(a.cpus[1], b.cpus[1])
    end)
    return lists.group(caches, "level")
end

---@param caches Cache[]
---@return table<integer, Cache>
function views.cache_of_cpu(caches)
    local cache_of = {}
    for _, cache in ipairs(caches) do
        for _, id in ipairs(cache.cpus) do
            cache_of[id] = cache
        end
    end
    return cache_of
end

---@param machine Machine
---@return table<integer, Cache>
function views.last_level_caches(machine)
    return views.cache_of_cpu(lists.flatten(views.cache_levels(machine)))
end

---@param cache Cache
---@return integer?
function views.cache_sets(cache)
    local countable = cache.size_bytes and cache.line_bytes and cache.ways
    return countable and cache.size_bytes // cache.line_bytes // cache.ways
end

---@param machine Machine
---@param from? integer
---@param to? integer
---@return integer?
function views.distance(machine, from, to)
    local position = lists.positions(lists.pluck(machine.nodes, "id"))
    local row = position[from] and machine.nodes[position[from]].distances
    return row and row[position[to]]
end

return views
