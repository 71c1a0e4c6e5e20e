local format = require("likwid.format")
local lists = require("likwid.lists")

local LEAST_FIELDS = 6

---@param value any
---@return string
local function field(value)
    if type(value) == "table" then
        return table.concat(value, " ")
    elseif type(value) ~= "string" then
        return format.value(value)
    end
    -- A spreadsheet would run text that starts like a formula.
    local text = value:find("^%s*[=+@-]") and "'" .. value or value
    return text:find('[,"]') and '"' .. text:gsub('"', '""') .. '"' or text
end

---@param row Row
---@return any[]
local function row_values(row)
    if type(row.value) == "table" then
        return lists.extend({ row.label }, row.value)
    end
    return {
        row.label,
        row.text or type(row.value) == "number" and row.value or format.value(row.value),
    }
end

---@param lines string[][]
---@param block Block
local function add_block(lines, block)
    if block.name then
        local head =
            { block.rows and "STRUCT" or "TABLE", block.name, #(block.rows or block.cells) }
        lines[#lines + 1] = lists.map(head, field)
    end
    for _, row in ipairs(block.rows or {}) do
        lines[#lines + 1] = lists.map(row_values(row), field)
    end
    for _, cells in ipairs(block.columns and lists.extend({ block.columns }, block.cells) or {}) do
        lines[#lines + 1] = lists.map(block.columns, function(_, i)
            return field(cells[i])
        end)
    end
end

return {
    summary = "LIKWID's CSV",
    ---@param report Report
    ---@return string
    render = function(_, report)
        local lines = {}
        for _, section in ipairs(report.sections) do
            lines[#lines + 1] = section.style == "announced" and { field(section.title) } or nil
            for _, block in ipairs(section.blocks) do
                add_block(lines, block)
            end
        end
        local width, endings, parts = math.max(LEAST_FIELDS, lists.longest(lines)), {}, {}
        for _, line in ipairs(lines) do
            endings[#line] = endings[#line] or (","):rep(width - #line) .. "\n"
            parts[#parts + 1] = table.concat(line, ",")
            parts[#parts + 1] = endings[#line]
        end
        return table.concat(parts)
    end,
}
