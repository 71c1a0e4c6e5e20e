-- Figures that know their size, ways to arrange them, and the SVG document that holds one.
local format = require("likwid.format")
local lists = require("likwid.lists")

local svg = {}

svg.GAP, svg.PADDING, svg.LINE = 4, 8, 14
local CHARACTER_WIDTH = 6.6

---@class Figure
---@field width number
---@field height number
---@field parts (string|Placed)[] markup, and other figures

---@class Placed
---@field figure Figure
---@field x number
---@field y number

---@param x number
---@param y number
---@param text string|number
---@param attributes? string
---@return string
function svg.text(x, y, text, attributes)
    return ('<text x="%g" y="%g"%s>%s</text>'):format(x, y, attributes or "", format.xml(text))
end

svg.CENTRED = ' text-anchor="middle"'

---@param width number
---@param height number
---@param fill string a colour, or "none" for a dashed outline
---@return string
local function rectangle(width, height, fill)
    local dashes = fill == "none" and ' stroke-dasharray="3 2"' or ""
    return ('<rect width="%g" height="%g" fill="%s" stroke="#667"%s/>'):format(
        width,
        height,
        fill,
        dashes
    )
end

---@param lines string[]
---@return number
local function width_of(lines)
    return math.ceil(lists.longest(lines) * CHARACTER_WIDTH)
end

---@param lines string[]
---@param fill string
---@param width? number enough for the lines, if not given
---@param line_count? integer
---@return Figure
function svg.box(lines, fill, width, line_count)
    width = width or width_of(lines) + 2 * svg.PADDING
    local height = (line_count or #lines) * svg.LINE + 5
    local parts = { rectangle(width, height, fill) }
    for i, line in ipairs(lines) do
        parts[i + 1] = svg.text(width / 2, i * svg.LINE - 1, line, svg.CENTRED)
    end
    return { width = width, height = height, parts = parts }
end

---@param text string
---@return Figure
function svg.heading(text)
    local parts = { svg.text(0, svg.LINE - 3, text, ' font-weight="bold"') }
    return { width = math.ceil(width_of({ text }) * 1.1), height = svg.LINE, parts = parts }
end

---Left to right, and on into a new row at `most_width`. With 0 it makes a column.
---@param figures Figure[]
---@param most_width number
---@param gap? number
---@return Figure
function svg.flow(figures, most_width, gap)
    local whole, x, y = { width = 0, height = 0, parts = {} }, 0, 0
    gap = gap or svg.GAP
    for i, figure in ipairs(figures) do
        if x > 0 and x + figure.width > most_width then
            x, y = 0, whole.height + gap
        end
        whole.parts[i] = { figure = figure, x = x, y = y }
        whole.width = math.max(whole.width, x + figure.width)
        whole.height = math.max(whole.height, y + figure.height)
        x = x + figure.width + gap
    end
    return whole
end

---@param title string
---@param figures Figure[] one below the other
---@param fill string
---@return Figure
function svg.frame(title, figures, fill)
    local inner = svg.flow(lists.extend({ svg.heading(title) }, figures), 0, svg.PADDING)
    local width, height = inner.width + 2 * svg.PADDING, inner.height + 2 * svg.PADDING
    local parts =
        { rectangle(width, height, fill), { figure = inner, x = svg.PADDING, y = svg.PADDING } }
    return { width = width, height = height, parts = parts }
end

---@param figure Figure
---@param lines string[]
local function write(figure, lines)
    for _, part in ipairs(figure.parts) do
        if type(part) == "string" then
            lines[#lines + 1] = part
        elseif part.x == 0 and part.y == 0 then
            write(part.figure, lines)
        else
            lines[#lines + 1] = ('<g transform="translate(%g %g)">'):format(part.x, part.y)
            write(part.figure, lines)
            lines[#lines + 1] = "</g>"
        end
    end
end

---@param title string
---@param figures Figure[]
---@return string
function svg.document(title, figures)
    local page = svg.frame(title, figures, "#fff")
    local size = ('width="%g" height="%g" viewBox="0 0 %g %g"'):format(
        page.width,
        page.height,
        page.width,
        page.height
    )
    local lines = {
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<svg xmlns="http://www.w3.org/2000/svg" '
            .. size
            .. ' font-family="sans-serif" font-size="11">',
        "<title>" .. format.xml(title) .. "</title>",
    }
    write(page, lines)
    return table.concat(lines, "\n") .. "\n</svg>\n"
end

return svg
