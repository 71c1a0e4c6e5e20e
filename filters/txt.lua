local format = require("likwid.format")
local lists = require("likwid.lists")

local RULE, STARS = ("-"):rep(80), ("*"):rep(80)

---@param title string
---@return string
local function banner(title)
    return STARS .. "\n" .. title .. "\n" .. STARS
end

---Tabs bring the value to column 24.
---@param row Row
---@param plain boolean
---@return string
local function row_line(row, plain)
    local tabs = plain and 1 or math.max(1, 3 - #row.label // 8)
    local value = row.text or format.value(row.value)
    if type(row.value) == "table" and type(row.value[1]) == "string" then
        value = value:gsub("\n", "\n\t\t\t")
    end
    return row.label .. ("\t"):rep(tabs) .. value
end

---@param block Block
---@return string[]
local function table_lines(block)
    local count, text_of = #block.columns, {} -- most numbers come many times
    local texts = lists.map(block.cells, function(cells)
        local line = { table.unpack(cells, 1, count) }
        for i = 1, count do
            local value = line[i]
            line[i] = text_of[value] or format.value(value)
            if not text_of[value] and math.type(value) == "integer" then
                text_of[value] = line[i]
            end
        end
        return line
    end)
    return format.columns(lists.extend({ block.columns }, texts), block.gap)
end

return {
    summary = "the text report",
    ---@param machine Machine
    ---@param report Report
    ---@return string
    render = function(machine, report)
        local lines = {}
        for _, section in ipairs(report.sections) do
            local plain = section.style == "plain"
            lines[#lines + 1] = plain and RULE or banner(section.title)
            for _, block in ipairs(section.blocks) do
                for _, row in ipairs(block.rows or {}) do
                    lines[#lines + 1] = row_line(row, plain)
                end
                lists.extend(lines, block.columns and table_lines(block) or {})
                lines[#lines + 1] = not plain and RULE or nil
            end
        end
        if report.options.graphical then
            lines[#lines + 1] = "\n\n" .. banner("Graphical Topology")
            lines[#lines + 1] = require("likwid.draw.boxes")(machine, report.options.columns)
        end
        lines[#lines + 1] = ""
        return table.concat(lines, "\n")
    end,
}
