-- Figures of the measurements: the cache ladder and the core-to-core matrix.
local find = require("likwid.measure.findings")
local format = require("likwid.format")
local lists = require("likwid.lists")
local svg = require("likwid.draw.svg")
local views = require("likwid.views")

local LEFT, TOP, WIDTH, HEIGHT, BOTTOM = 48, 16, 480, 220, 20
local RIGHT_ALIGNED = ' text-anchor="end"'

---@param x1 number
---@param y1 number
---@param x2 number
---@param y2 number
---@param colour string
---@return string
local function line(x1, y1, x2, y2, colour)
    return ('<path d="M%.1f %.1fL%.1f %.1f" stroke="%s"/>'):format(x1, y1, x2, y2, colour)
end

---@param low number
---@param high number
---@param start number
---@param length number
---@return fun(value: number): number
local function log_axis(low, high, start, length)
    return function(value)
        return math.floor(start + length * math.log(value / low) / math.log(high / low) + 0.5)
    end
end

---@param finding LadderFinding
---@return Figure
local function ladder_figure(finding)
    local points, parts = finding.ladder.points, {}
    local latencies = lists.sorted(lists.pluck(points, "latency_ps"))
    local low_ps, high_ps = latencies[1] / 1.5, latencies[#latencies] * 1.5
    local first_bytes, last_bytes = points[1].size_bytes, points[#points].size_bytes
    local x, y =
        log_axis(first_bytes, last_bytes, LEFT, WIDTH),
        log_axis(low_ps, high_ps, TOP + HEIGHT, -HEIGHT)
    for _, ns in ipairs({ 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000 }) do
        if ns * 1000 >= low_ps and ns * 1000 <= high_ps then
            local at = y(ns * 1000)
            lists.extend(parts, {
                line(LEFT, at, LEFT + WIDTH, at, "#ddd"),
                svg.text(LEFT - 4, at + 4, ns .. " ns", RIGHT_ALIGNED),
            })
        end
    end
    for i = 1, #points, 8 do
        parts[#parts + 1] = svg.text(
            x(points[i].size_bytes),
            TOP + HEIGHT + 14,
            format.size(points[i].size_bytes),
            svg.CENTRED
        )
    end
    for _, rung in ipairs(finding.rungs) do
        local at = rung.reported_bytes
            and x(math.max(first_bytes, math.min(rung.reported_bytes, last_bytes)))
        lists.extend(parts, at and {
            line(at, TOP, at, TOP + HEIGHT, "#d55e00"),
            svg.text(at, TOP - 4, rung.name .. " as reported", svg.CENTRED),
        } or {})
    end
    local corners = lists.map(points, function(point)
        local across, worst_ps =
            x(point.size_bytes), math.min(point.latency_ps + 0.0 + point.spread_ps, high_ps)
        parts[#parts + 1] = line(across, y(point.latency_ps), across, y(worst_ps), "#8bbfe0")
        return across .. "," .. y(point.latency_ps)
    end)
    local polyline = '<polyline points="%s" fill="none" stroke="#0072b2" stroke-width="2"/>'
    parts[#parts + 1] = polyline:format(table.concat(corners, " "))
    return { width = LEFT + WIDTH + 48, height = TOP + HEIGHT + BOTTOM, parts = parts }
end

---From pale for the fastest pair to dark for the slowest.
---@param share number
---@return string
local function shade(share)
    return ("#%02x%02x%02x"):format(
        math.floor(222 - 190 * share),
        math.floor(235 - 130 * share),
        math.floor(247 - 70 * share)
    )
end

---@param machine Machine
---@param handovers Handover[]
---@return Figure
local function matrix_figure(machine, handovers)
    local ends =
        lists.flatten({ lists.pluck(handovers, "from_cpu"), lists.pluck(handovers, "to_cpu") })
    local cpus = views.by_core(machine, lists.unique(ends))
    local place, cell = lists.positions(cpus), math.max(2, math.min(30, 800 // #cpus))
    local latencies = lists.sorted(lists.pluck(handovers, "latency_ps"))
    local least, range = latencies[1], math.max(1, latencies[#latencies] - latencies[1])
    local parts = {}
    for _, handover in ipairs(handovers) do
        local a, b = place[handover.from_cpu] - 1, place[handover.to_cpu] - 1
        for _, at in ipairs({
            { LEFT + a * cell, TOP + b * cell },
            { LEFT + b * cell, TOP + a * cell },
        }) do
            local fill = shade((handover.latency_ps - least) / range)
            parts[#parts + 1] = ('<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>'):format(
                at[1],
                at[2],
                cell,
                cell,
                fill
            )
            if cell >= 24 then
                local ns = ("%.0f"):format(handover.latency_ps / 1000)
                parts[#parts + 1] =
                    svg.text(at[1] + cell / 2, at[2] + cell / 2 + 4, ns, svg.CENTRED)
            end
        end
    end
    for i = 1, #cpus, math.ceil(24 / cell) do
        local middle = (i - 0.5) * cell
        parts[#parts + 1] = svg.text(LEFT + middle, TOP - 4, cpus[i], svg.CENTRED)
        parts[#parts + 1] = svg.text(LEFT - 4, TOP + middle + 4, cpus[i], RIGHT_ALIGNED)
    end
    local figure = { width = LEFT + #cpus * cell, height = TOP + #cpus * cell, parts = parts }
    local title = ("Core to core: %.0f ns (pale) to %.0f ns (dark)"):format(
        least / 1000,
        latencies[#latencies] / 1000
    )
    return svg.frame(title, { figure }, "#fff")
end

---@param machine Machine
---@return Figure[]
return function(machine)
    local findings = find(machine)
    local figures = lists.map(findings and findings.ladders or {}, function(finding)
        local title = "Load latency against working set, CPU " .. finding.ladder.cpu
        return finding.ladder.points[2] and svg.frame(title, { ladder_figure(finding) }, "#fff")
    end)
    local handovers = findings and machine.measurements.handovers or {}
    figures[#figures + 1] = handovers[1] and matrix_figure(machine, handovers)
    return figures
end
