-- For types that are the same on every machine, use --snapshot.
local format = require("likwid.format")
local lists = require("likwid.lists")

-- In these rows of LIKWID's, and in each "Socket N:", a list of one item is that item.
local UNWRAPPED = { ["Cache groups:"] = true, ["Processors:"] = true, ["Distances:"] = true }

---@param value any
---@return any
local function unwrap(value)
    if type(value) ~= "table" then
        return value
    end
    return #value == 1 and unwrap(value[1]) or lists.map(value, unwrap)
end

---@param row Row
---@return any
local function row_value(row)
    if type(row.value) ~= "table" then
        return row.text or row.value == nil and "unknown" or row.value
    end
    local is_likwids = UNWRAPPED[row.label] or row.label:find("^Socket %d+:$")
    return is_likwids and unwrap(row.value) or row.value
end

---A name that is taken gets a number, so that nothing is lost.
---@param object table<string, any>
---@param name string
---@param value any
local function add(object, name, value)
    local key, number = name, 1
    while object[key] ~= nil do
        number = number + 1
        key = name .. " #" .. number
    end
    object[key] = value
end

---@param block Block
---@return table[]
local function table_objects(block)
    return lists.map(block.cells, function(cells)
        local object = {}
        for i, column in ipairs(block.columns) do
            if cells[i] ~= "" then
                add(object, column, cells[i] == nil and "unknown" or cells[i])
            end
        end
        return object
    end)
end

return {
    summary = "LIKWID's JSON",
    ---@param report Report
    ---@return string
    render = function(_, report)
        local document = {}
        for _, section in ipairs(report.sections) do
            for _, block in ipairs(section.blocks) do
                local object = block.columns and table_objects(block)
                    or block.name and {}
                    or document
                for _, row in ipairs(block.rows or {}) do
                    add(object, row.label, row_value(row))
                end
                if block.name then
                    add(document, block.name, object)
                end
            end
        end
        return (next(document) and format.json(document, 4) or "{}") .. "\n"
    end,
}
