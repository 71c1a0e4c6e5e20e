-- The ASCII picture of -g: per socket a row of cores, and a row for each cache level.
local format = require("likwid.format")
local lists = require("likwid.lists")
local views = require("likwid.views")

---A row has one entry per core: the box that covers it, or false.
---@class Box
---@field label string

---@param cpus integer[]
---@return Box
local function core_box(cpus)
    local others = table.concat(cpus, "  ", 2)
    return { label = cpus[1] .. (cpus[2] and " " .. others .. " " or "") }
end

---@param machine Machine
---@return table<integer, Box>[] for each level, the box of each CPU
local function cache_boxes(machine)
    return lists.map(views.cache_levels(machine), function(level)
        local labelled = lists.map(level, function(cache)
            return { label = format.size(cache.size_bytes), cpus = cache.cpus }
        end)
        return views.cache_of_cpu(labelled)
    end)
end

---The three lines of the cores `first` to `last`.
---@param row (Box|false)[]
---@param first integer
---@param last integer
---@param width integer of a box that spans one core
---@return string[]
local function draw_row(row, first, last, width)
    local edge, middle = {}, {}
    local at = first
    while at <= last do
        local box, span = row[at], 1
        while at + span <= last and row[at + span] == box do
            span = span + 1
        end
        local inner = span * width + 3 * (span - 1)
        local blanks = inner - #(box and box.label or "")
        local gap = (" "):rep(inner + 2)
        edge[#edge + 1] = box and "+" .. ("-"):rep(inner) .. "+" or gap
        middle[#middle + 1] = box
                and "|" .. (" "):rep((blanks + 1) // 2) .. box.label .. (" "):rep(blanks // 2) .. "|"
            or gap
        at = at + span
    end
    local border = "| " .. table.concat(edge, " ") .. " |"
    return { border, "| " .. table.concat(middle, " ") .. " |", border }
end

---How many cores to draw side by side. If it can, a line ends where a shared cache does.
---@param rows (Box|false)[][]
---@param first integer
---@param most integer
---@return integer last
local function line_end(rows, first, most)
    local last = math.min(first + most - 1, #rows[1])
    for level = #rows, 2, -1 do
        for candidate = last, first + (most - 1) // 2, -1 do
            if rows[level][candidate] ~= rows[level][candidate + 1] then
                return candidate
            end
        end
    end
    return last
end

---@param rows (Box|false)[][]
---@param columns? integer
---@return string[]
local function draw_frames(rows, columns)
    local labels = lists.map(lists.flatten(rows), function(box)
        return box and box.label or nil
    end)
    local width = lists.longest(labels) + 2
    local most = columns and math.max(1, (columns - 3) // (width + 3)) or #rows[1]
    local lines, first = {}, 1
    while first <= #rows[1] do
        local last = line_end(rows, first, most)
        local frame = "+" .. ("-"):rep((last - first + 1) * (width + 3) + 1) .. "+"
        lines[#lines + 1] = frame
        for _, row in ipairs(rows) do
            lists.extend(lines, draw_row(row, first, last, width))
        end
        lines[#lines + 1] = frame
        first = last + 1
    end
    return lines
end

---@param machine Machine
---@param columns? integer wrap at this width
---@return string
return function(machine, columns)
    local levels, lines = cache_boxes(machine), {}
    for _, socket in ipairs(machine.sockets) do
        local cores = views.split(machine, views.by_core(machine, socket.cpus), "core")
        local rows = { lists.map(cores, core_box) }
        for _, box_of in ipairs(levels) do
            rows[#rows + 1] = lists.map(cores, function(cpus)
                return box_of[cpus[1]] or false
            end)
        end
        lines[#lines + 1] = ("Socket %d:"):format(socket.id)
        lists.extend(lines, draw_frames(rows, columns))
    end
    return table.concat(lines, "\n")
end
