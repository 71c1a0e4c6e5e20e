-- Finds the levels of the memory hierarchy in a curve of latency against working-set size.
local lists = require("likwid.lists")

-- A plateau is at least so many points whose latencies lie within a factor. Plateaus closer than
-- the step are one level: misses in the TLB and distant cache slices cause such small rises.
local PLATEAU_POINTS, PLATEAU_FACTOR, LEAST_STEP = 4, 1.35, 1.8
-- A level ends where this share of the loads goes on to the next one.
local MISS_SHARE = 1 / 3

---@class Level
---@field latency_ps number
---@field spread_ps number
---@field capacity_bytes? integer the last level found has none
---@field disturbed_bytes? integer the capacity, if each latency is taken with its spread

---@class Run
---@field first integer
---@field last integer

---A larger set is never really faster, so a point above a later one was disturbed.
---@param points LadderPoint[]
---@param spreads number how much of its spread to add to each latency
---@return number[]
local function rising_curve(points, spreads)
    local curve, least = {}, math.huge
    for i = #points, 1, -1 do
        least = math.min(least, points[i].latency_ps + spreads * points[i].spread_ps)
        curve[i] = least
    end
    return curve
end

---The longest plateau, and in the same way those before and after it.
---@param curve number[]
---@param first integer
---@param last integer
---@return Run[]
local function plateaus(curve, first, last)
    local best = { first = first, last = first - 1 }
    local stop = first
    for start = first, last do
        while stop < last and curve[stop + 1] <= curve[start] * PLATEAU_FACTOR do
            stop = stop + 1
        end
        best = stop - start > best.last - best.first and { first = start, last = stop } or best
    end
    if best.last - best.first + 1 < PLATEAU_POINTS then
        return {}
    end
    return lists.flatten({
        plateaus(curve, first, best.first - 1),
        { best },
        plateaus(curve, best.last + 1, last),
    })
end

---@param curve number[]
---@param run Run
---@return number
local function height(curve, run)
    return curve[(run.first + run.last) // 2]
end

---@param curve number[]
---@return Run[][] the plateaus of each level
local function merged_plateaus(curve)
    local levels = {}
    for _, run in ipairs(plateaus(curve, 1, #curve)) do
        local below = levels[#levels]
        if below and height(curve, run) < LEAST_STEP * height(curve, below[#below]) then
            table.insert(below, run)
        else
            table.insert(levels, { run })
        end
    end
    return levels
end

---@param points LadderPoint[]
---@param curve number[]
---@param limit_ps number
---@return integer
local function largest_below(points, curve, limit_ps)
    local last = 1
    while curve[last + 1] and curve[last + 1] <= limit_ps do
        last = last + 1
    end
    return points[last].size_bytes
end

---@param points LadderPoint[]
---@return Level[]
return function(points)
    local curve, disturbed = rising_curve(points, 0), rising_curve(points, 1)
    local levels = merged_plateaus(curve)
    return lists.map(levels, function(runs, i)
        local spreads =
            table.move(lists.pluck(points, "spread_ps"), runs[1].first, runs[1].last, 1, {})
        local level = { latency_ps = height(curve, runs[1]), spread_ps = lists.median(spreads) }
        if levels[i + 1] then
            local top, above = height(curve, runs[#runs]), height(curve, levels[i + 1][1])
            local limit_ps = top + MISS_SHARE * (above - top)
            level.capacity_bytes = largest_below(points, curve, limit_ps)
            level.disturbed_bytes = largest_below(points, disturbed, limit_ps)
        end
        return level
    end)
end
