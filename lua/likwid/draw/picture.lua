-- The machine as nested figures: sockets, NUMA domains, caches, cores and devices.
local devices = require("likwid.devices")
local format = require("likwid.format")
local lists = require("likwid.lists")
local svg = require("likwid.draw.svg")
local views = require("likwid.views")

local CORE_WIDTH, CORES_PER_ROW = 52, 16
local ROW_WIDTH = CORES_PER_ROW * (CORE_WIDTH + svg.GAP) + 4 * svg.PADDING
local FILLS = { socket = "#f1f2f4", domain = "#e3edf7", gpu = "#d5ecd0", card = "#e6dcf2" }
local CACHE_FILLS = { "#fffdf3", "#fdf3cf", "#fae3a3" }
local KIND_FILLS = { "#a9d3ee", "#f6bf9a", "#b7dfc2", "#dfb9d8", "#d9d9a0" }

---@class Scene
---@field machine Machine
---@field cpus table<integer, Cpu>
---@field caches table<integer, Cache>[] for each level, the cache of each CPU
---@field units table<integer|false, Unit[]> by NUMA domain
---@field threads integer

---@param kind integer
---@return string
local function kind_fill(kind)
    return KIND_FILLS[kind % #KIND_FILLS + 1]
end

---@param scene Scene
---@param ids integer[]
---@return Figure
local function core_figure(scene, ids)
    local lines = lists.map(ids, function(id)
        return scene.cpus[id].available and tostring(id) or "(" .. id .. ")"
    end)
    return svg.box(lines, kind_fill(scene.cpus[ids[1]].kind), CORE_WIDTH, scene.threads)
end

---The caches of this level over the CPUs, each above what it serves.
---@param scene Scene
---@param ids integer[]
---@param level integer 0 for the cores
---@return Figure[]
local function cache_figures(scene, ids, level)
    if level == 0 then
        return lists.map(views.split(scene.machine, ids, "core"), function(core)
            return core_figure(scene, core)
        end)
    end
    local groups = lists.group(ids, function(id)
        return scene.caches[level][id]
    end)
    return lists.flatten(lists.map(groups, function(served)
        local cache, below = served.key, cache_figures(scene, served, level - 1)
        if not cache then
            return below
        end
        local inner = svg.flow(below, ROW_WIDTH - 4 * svg.PADDING)
        local lines = { views.cache_name(cache), format.size(cache.size_bytes) }
        if inner.width > 2 * CORE_WIDTH then
            lines = { table.concat(lines, "  ") .. (#served < #cache.cpus and ", shared" or "") }
        end
        local bar = svg.box(
            lines,
            CACHE_FILLS[math.min(cache.level, #CACHE_FILLS)],
            inner.width,
            cache.level <= 2 and 2 or nil
        )
        return { svg.flow({ bar, inner }, 0, 2) }
    end))
end

---@param units Unit[]
---@return Figure?
local function units_figure(units)
    local boxes = lists.map(units, function(unit)
        local is_gpu = unit.type == "gpu"
        local what = is_gpu and (unit.name or unit.vendor or "")
            or unit.type .. " " .. (unit.name or "")
        local lines = { format.cut(unit.label .. " " .. what, 32), unit.pci_address }
        return svg.box(lines, is_gpu and FILLS.gpu or FILLS.card)
    end)
    return boxes[1] and svg.flow(boxes, ROW_WIDTH - 4 * svg.PADDING)
end

---@param scene Scene
---@param node? Node
---@param ids integer[]
---@return Figure
local function domain_figure(scene, node, ids)
    local title = node
            and ("NUMA %d, %s"):format(
                node.id,
                node.total_bytes and format.memory(node.total_bytes) or "memory unknown"
            )
        or "No NUMA domain"
    local cores = ids[1]
        and svg.flow(cache_figures(scene, ids, #scene.caches), ROW_WIDTH - 4 * svg.PADDING)
    local units = node and units_figure(scene.units[node.id] or {})
    if node then
        scene.units[node.id] = nil -- a domain that spans sockets is drawn in each
    end
    return svg.frame(title, lists.flatten({ { cores }, { units } }), FILLS.domain)
end

---@param machine Machine
---@return Scene
local function new_scene(machine)
    local scene = {
        machine = machine,
        cpus = views.cpus_by_id(machine),
        units = {},
        threads = views.threads_per_core(machine),
    }
    scene.caches = lists.map(views.cache_levels(machine), views.cache_of_cpu)
    for _, units in
        ipairs(lists.group(lists.extend(devices.gpus(machine), devices.cards(machine)), "node"))
    do
        scene.units[units.key] = units
    end
    return scene
end

---@param machine Machine
---@return Figure
local function legend(machine)
    local entries = lists.map(machine.core_kinds, function(kind)
        local name = machine.core_kinds[2] and views.kind_name(kind) or "Core"
        return svg.box({ name .. ", with its CPU numbers" }, kind_fill(kind.id))
    end)
    if #views.available(machine) < #machine.cpus then
        entries[#entries + 1] = svg.box({ "(n): not available to this process" }, "#fff")
    end
    if machine.offline_cpus[1] then
        entries[#entries + 1] = svg.box(
            { "Offline CPUs: " .. format.cut(format.ranges(machine.offline_cpus), 120) },
            "none"
        )
    end
    return svg.flow(entries, ROW_WIDTH)
end

---@param machine Machine
---@return Figure[]
return function(machine)
    local scene, node_of = new_scene(machine), {}
    for _, node in ipairs(machine.nodes) do
        node_of[node.id] = node
    end
    local sockets = lists.map(machine.sockets, function(socket)
        local domains = lists.map(
            views.split(machine, views.by_core(machine, socket.cpus), "node"),
            function(ids)
                return domain_figure(scene, node_of[ids.key], ids)
            end
        )
        return svg.frame(
            "Socket " .. socket.id,
            { svg.flow(domains, ROW_WIDTH + svg.PADDING, svg.PADDING) },
            FILLS.socket
        )
    end)
    local without_cpus = lists.map(machine.nodes, function(node)
        return not node.cpus[1] and domain_figure(scene, node, {}) or nil
    end)
    return lists.flatten({
        { svg.flow(sockets, ROW_WIDTH + 6 * svg.PADDING, svg.PADDING) },
        { without_cpus[1] and svg.flow(without_cpus, ROW_WIDTH, svg.PADDING) },
        { units_figure(scene.units[false] or {}) },
        { legend(machine) },
    })
end
