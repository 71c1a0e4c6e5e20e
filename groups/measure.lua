local find = require("likwid.measure.findings")
local format = require("likwid.format")
local lists = require("likwid.lists")
local views = require("likwid.views")

---@param value number
---@param unit number
---@return number with one decimal, or two below 10
local function rounded(value, unit)
    return tonumber((value < 10 * unit and "%.2f" or "%.1f"):format(value / unit)) or 0
end

---@param rung Rung
---@param clock_hz? integer
---@return any[]
local function rung_cells(rung, clock_hz)
    local level = rung.level
    local capacity = level and level.capacity_bytes
    local is_memory = rung.name == "memory"
    return {
        rung.name,
        is_memory and "" or format.size(rung.reported_bytes),
        is_memory and "" or format.size(capacity),
        is_memory and "" or format.size(level and capacity and capacity - level.disturbed_bytes),
        level and rounded(level.latency_ps, 1000),
        level and rounded(level.spread_ps, 1000),
        level and clock_hz and rounded(level.latency_ps * 1.0 * clock_hz, 1e12),
    }
end

---@param section Section
---@param machine Machine
---@param finding LadderFinding
local function add_ladder(section, machine, finding)
    local ladder = finding.ladder
    local kind_name = views.kind_name(machine.core_kinds[ladder.kind + 1])
    local kind = machine.core_kinds[2] and " " .. kind_name or ""
    local pages = ladder.huge_pages and "yes" or "no, so larger sets include TLB misses"
    section
        :block("Ladder setup" .. kind)
        :row("Ladder on CPU:", ladder.cpu, ladder.cpu .. kind:gsub(" (.+)", " (%1)"))
        :row("Core clock:", ladder.clock_hz, format.scaled("%.2f GHz", ladder.clock_hz, 1e9))
        :row("Huge pages:", ladder.huge_pages, pages)
    local columns =
        { "Level", "Reported", "Measured", "Size spread", "Latency ns", "Spread ns", "Cycles" }
    section:table(
        "Cache ladder" .. kind,
        columns,
        lists.map(finding.rungs, function(rung)
            return rung_cells(rung, ladder.clock_hz)
        end)
    )
end

---@param section Section
---@param handovers Handover[]
local function add_matrix(section, handovers)
    local cpus = lists.unique(
        lists.flatten({ lists.pluck(handovers, "from_cpu"), lists.pluck(handovers, "to_cpu") })
    )
    local place = lists.positions(cpus)
    ---@type any[][]
    local cells = lists.map(cpus, function(cpu, i)
        return { cpu, [i + 1] = "" }
    end)
    for _, handover in ipairs(handovers) do
        local from, to = place[handover.from_cpu], place[handover.to_cpu]
        cells[from][to + 1] = rounded(handover.latency_ps, 1000)
        cells[to][from + 1] = cells[from][to + 1]
    end
    section:table("Core-to-core matrix", lists.extend({ "CPU" }, lists.map(cpus, tostring)), cells)
end

---@param section Section
---@param relations RelationFinding[]
local function add_relations(section, relations)
    local cells = lists.map(relations, function(relation)
        return {
            relation.name,
            #relation.handovers,
            rounded(relation.latency_ps, 1000),
            rounded(relation.spread_ps, 1000),
        }
    end)
    if cells[1] then
        section:table("Core to core", { "Relation", "Pairs", "Hand-over ns", "Spread ns" }, cells)
    else
        section:block("Core to core"):row("Core to core:", "needs two allowed CPUs")
    end
end

---@param section Section
---@param machine Machine
---@param measured Measurements
local function add_memory(section, machine, measured)
    local paths = lists.sorted(measured.memory_paths, function(a, b)
        return a.cpu_node < b.cpu_node or a.cpu_node == b.cpu_node and a.memory_node < b.memory_node
    end)
    local columns = {
        "From",
        "To",
        "Distance",
        "Latency ns",
        "Spread ns",
        "Read GB/s",
        "Spread GB/s",
        "Cores",
        "Set",
    }
    section:block("Memory setup"):row("Memory read with:", measured.load_instructions)
    section:table(
        "Memory",
        columns,
        lists.map(paths, function(path)
            return {
                path.cpu_node,
                path.memory_node,
                views.distance(machine, path.cpu_node, path.memory_node),
                rounded(path.latency_ps, 1000),
                rounded(path.spread_ps, 1000),
                rounded(path.read_bytes_per_s, 1e9),
                rounded(path.spread_bytes_per_s, 1e9),
                path.threads,
                format.size(path.size_bytes),
            }
        end)
    )
end

return {
    summary = "caches, cores and memory as measured; takes seconds",
    measures = true,
    ---@param machine Machine
    ---@param report Report
    build = function(machine, report)
        local section, findings = report:section("Measured Topology"), find(machine)
        if not findings then
            section:row("Verdict:", { "this recording holds no measurements" })
            return
        end
        for _, finding in ipairs(findings.ladders) do
            add_ladder(section, machine, finding)
        end
        add_relations(section, findings.relations)
        if report.options.matrix and findings.relations[1] then
            add_matrix(section, machine.measurements.handovers)
        end
        add_memory(section, machine, machine.measurements)
        local agreement = { "the measurements agree with what is reported" }
        section:row("Verdict:", findings.verdicts[1] and findings.verdicts or agreement)
    end,
}
