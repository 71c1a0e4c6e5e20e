-- At most 40 lines of 100 columns for any machine: repeats are folded, and what is left is cut.
local devices = require("likwid.devices")
local format = require("likwid.format")
local lists = require("likwid.lists")
local views = require("likwid.views")

local LINES, VALUE_COLUMNS, FRAME_LINES = 40, 76, 6
local CPUS_COLUMNS, DISTANCES_COLUMNS, MOST_OF_A_SORT = 26, 40, 4

-- The kernel's flag, and its usual name.
local VECTOR_EXTENSIONS = "sse2=SSE2 sse4_2=SSE4.2 avx=AVX avx2=AVX2 fma=FMA avx512f=AVX-512 "
    .. "amx_tile=AMX neon=NEON asimd=NEON sve=SVE sve2=SVE2 sme=SME v=RVV lsx=LSX lasx=LASX "
    .. "vx=VX vxe=VXE vxe2=VXE2 altivec=AltiVec"

---@param processor Processor
---@return string?
local function vector_extensions(processor)
    ---@type table<string, any>, string[]
    local has, names = lists.positions(processor.features or {}), {}
    -- RISC-V joins its one-letter extensions in a first word, and POWER has no flags.
    has.v = table.concat(processor.features or {}, " "):find("^rv%d+%l*v")
    has.altivec = (processor.name or ""):find("altivec supported")
    for flag, name in VECTOR_EXTENSIONS:gmatch("(%S+)=(%S+)") do
        names[#names + 1] = has[flag] and name or nil
    end
    return names[1] and table.concat(names, " ") or processor.features and "none listed" or nil
end

---@param machine Machine
---@return [string, string?][]
local function processor_rows(machine)
    local host = machine.host
    local counts = {
        format.count(#machine.sockets, "socket"),
        format.count(#machine.dies, "die"),
        format.count(#machine.cores, "core"),
        format.count(#machine.cpus, "CPU"),
    }
    local rows = {
        {
            "Host:",
            format.value(host.name) .. (host.architecture and ", " .. host.architecture or ""),
        },
        { "Hypervisor:", host.is_guest == false and "none" or host.hypervisor },
        { "Processor:", machine.processor.name },
        { "Processor type:", machine.processor.type },
        { "Vector extensions:", vector_extensions(machine.processor) },
        { "Layout:", table.concat(counts, ", ") },
    }
    local available = views.available(machine)
    if #available < #machine.cpus then
        rows[#rows + 1] = { "Available CPUs:", available[1] and format.ranges(available) or "none" }
    end
    if machine.offline_cpus[1] then
        rows[#rows + 1] = { "Offline CPUs:", format.ranges(machine.offline_cpus) }
    end
    return rows
end

---@param rows [string, string?][]
---@param most integer
---@return [string, string?][]
local function at_most(rows, most)
    if #rows <= most then
        return rows
    end
    return lists.extend(lists.first(rows, most - 1), { { "...", #rows - most + 1 .. " more" } })
end

---@param machine Machine
---@return [string, string][]
local function kind_rows(machine)
    return lists.map(#machine.core_kinds > 1 and machine.core_kinds or {}, function(kind)
        local cores = format.count(#views.split(machine, kind.cpus, "core"), "core")
        return { views.kind_name(kind) .. ":", cores .. ", CPUs " .. format.ranges(kind.cpus) }
    end)
end

---@param machine Machine
---@return [string, string][]
local function cache_rows(machine)
    return lists.map(lists.group(machine.caches, views.cache_name), function(caches)
        local shapes = lists.group(caches, function(cache)
            return ("%s for %s"):format(
                format.size(cache.size_bytes),
                format.count(#cache.cpus, "CPU")
            )
        end)
        local texts = lists.map(shapes, function(alike)
            return #alike .. " x " .. alike.key
        end)
        return { caches.key .. " cache:", table.concat(texts, "; ") }
    end)
end

---@param machine Machine
---@return [string, string][]
local function device_rows(machine)
    local units = lists.flatten({ devices.gpus(machine), devices.cards(machine) })
    local sorts = lists.group(units, function(unit)
        local memory = unit.gpu and unit.gpu.memory_bytes
        local name = unit.type ~= "gpu" and unit.type or unit.name or (unit.vendor or "") .. " GPU"
        return name .. (memory and ", " .. format.memory(memory) or "")
    end)
    return lists.map(sorts, function(alike)
        local nodes = lists.pluck(alike, "node")
        local place = #nodes == #alike and ", at NUMA " .. format.ranges(nodes) or ""
        local numbers = lists.map(alike, function(unit)
            return tonumber(unit.label:match("%d+"))
        end)
        local labels = alike[1].label:match("%a+") .. format.ranges(numbers)
        return { labels .. ":", #alike .. " x " .. alike.key .. place }
    end)
end

---"10, 3 x 12, 4 x 32"
---@param node Node
---@return string?
local function folded_distances(node)
    local runs = lists.group(lists.sorted(node.distances or {}), tostring)
    local texts = lists.map(runs, function(run)
        return (run[2] and #run .. " x " or "") .. run[1]
    end)
    return texts[1] and table.concat(texts, ", ")
end

---@param nodes Node[]
---@param distances? string
---@return any[]
local function node_cells(nodes, distances)
    local cpus = format.ranges(lists.flatten(lists.pluck(nodes, "cpus")))
    local sizes = lists.pluck(nodes, "total_bytes")
    local memory = format.memory(#sizes == #nodes and lists.sum(sizes) / #nodes or nil)
    return {
        format.cut(format.ranges(lists.pluck(nodes, "id")), 12),
        format.cut(cpus == "" and "none" or cpus, CPUS_COLUMNS),
        format.cut((nodes[2] and #nodes .. " x " or "") .. memory, 16),
        distances and format.cut(distances, DISTANCES_COLUMNS),
    }
end

---The whole matrix if it fits; otherwise one line for all domains that look alike.
---@param nodes Node[]
---@param room integer
---@return any[][]
local function node_table(nodes, room)
    local rows = lists.map(nodes, function(node)
        return table.concat(node.distances or {}, " ")
    end)
    if #nodes <= room and lists.longest(rows) <= DISTANCES_COLUMNS then
        return lists.map(nodes, function(node, i)
            return node_cells({ node }, node.distances and rows[i])
        end)
    end
    local sorts = lists.group(nodes, function(node)
        local size_class = node.total_bytes
            and math.floor(math.log(node.total_bytes + 1, 2) * 4 + 0.5)
        return ("%d %s %s"):format(#node.cpus, size_class, folded_distances(node))
    end)
    local cells = lists.map(lists.first(sorts, #sorts > room and room - 1 or room), function(alike)
        return node_cells(alike, folded_distances(alike[1]))
    end)
    if #sorts > room then
        local rest = lists.flatten(table.move(sorts, room, #sorts, 1, {}))
        cells[room] = node_cells(rest, "various")
        cells[room][3] = "various"
    end
    return cells
end

return {
    summary = "the machine on one screen",
    ---@param machine Machine
    ---@param report Report
    build = function(machine, report)
        local sockets = lists.map(machine.sockets, function(socket)
            return format.ranges(socket.cpus)
        end)
        local rows = lists.flatten({
            processor_rows(machine),
            { { "CPUs by socket:", table.concat(sockets, " | ") } },
            at_most(kind_rows(machine), MOST_OF_A_SORT),
            at_most(cache_rows(machine), 7),
            at_most(device_rows(machine), MOST_OF_A_SORT + 1),
        })
        local section = report:section("Summary")
        for _, row in ipairs(rows) do
            section:row(format.cut(row[1], 23), row[2] and format.cut(row[2], VALUE_COLUMNS))
        end
        local cells = node_table(machine.nodes, LINES - FRAME_LINES - #rows)
        section:table("NUMA domains", { "NUMA", "CPUs", "Memory", "Distances" }, cells)
    end,
}
