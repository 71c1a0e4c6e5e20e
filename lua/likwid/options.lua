-- A command-line parser that takes LIKWID's spellings (any name with one dash or two) and GNU's.
local log = require("likwid.log")

local options = {}

---@class Option
---@field names string[] the last is its key in the result
---@field help? string
---@field value? string what the help calls its value, if it takes one
---@field parse? fun(text: string): any nil for a bad value
---@field expects? string what a good value is
---@field final? boolean nothing after it is looked at

---@class Grammar
---@field options Option[]
---@field operands? "anywhere"|"last" with "last", the first operand ends the options

---@param grammar Grammar
---@param name string
---@return Option?
local function named(grammar, name)
    for _, option in ipairs(grammar.options) do
        for _, candidate in ipairs(option.names) do
            if candidate == name then
                return option
            end
        end
    end
end

---@param grammar Grammar
---@param start string
---@return Option?
local function abbreviated(grammar, start)
    local found
    for _, option in ipairs(grammar.options) do
        local name = option.names[#option.names]
        if #start > 1 and name:sub(1, #start) == start then
            if found then
                log.fail(
                    "option --%s could be --%s or --%s",
                    start,
                    found.names[#found.names],
                    name
                )
            end
            found = option
        end
    end
    return found
end

---@class Use
---@field option Option
---@field spelling string
---@field value? string if it was part of the same word

---"-cg", or "-cV3" with a value for the last letter.
---@param grammar Grammar
---@param letters string
---@return Use[]?
local function cluster(grammar, letters)
    local uses = {}
    for at = 1, #letters do
        local option = named(grammar, letters:sub(at, at))
        if not option then
            return nil
        end
        local value = option.value and at < #letters and letters:sub(at + 1) or nil
        uses[at] = { option = option, spelling = "-" .. letters:sub(at, at), value = value }
        if option.value then
            break
        end
    end
    return uses[1] and uses
end

---@param grammar Grammar
---@param word string
---@return Use[]
local function uses_in(grammar, word)
    local dashes, rest = word:match("^(%-%-?)(.*)$")
    local name, value = rest:match("^([^=]+)=(.*)$")
    name = name or rest
    local option = named(grammar, name) or dashes == "--" and abbreviated(grammar, name)
    if option then
        return { { option = option, spelling = dashes .. name, value = value } }
    end
    return log.must(
        dashes == "-" and cluster(grammar, rest) or nil,
        ("unknown option -%s (see --help)"):format(name)
    )
end

---@param word string
---@return boolean
local function is_option(word)
    return word:find("^%-.") ~= nil
end

---@param use Use
---@param text? string
---@return any
local function value_of(use, text)
    local option = use.option
    if not option.value then
        return not text or log.fail("option %s takes no value", use.spelling)
    elseif not text or not use.value and is_option(text) then
        log.fail("Option requires an argument: %s %s", use.spelling, option.value)
    end
    ---@cast text string
    local value = text
    if option.parse then
        value = option.parse(text)
    end
    if value == nil or value == "" and not option.parse then
        log.fail(
            "%s takes %s, not '%s'",
            use.spelling,
            option.expects or ("a " .. option.value),
            text
        )
    end
    return value
end

---Options act from left to right, and the last of a kind wins.
---@param grammar Grammar
---@param words string[]
---@return table<string, any> values
---@return string[] operands
function options.parse(grammar, words)
    local values, operands = {}, {}
    local at, ended = 1, false
    while words[at] do
        local word = words[at]
        if not ended and word == "--" then
            ended = true
        elseif ended or not is_option(word) then
            operands[#operands + 1] = grammar.operands and word or options.refuse(word)
            ended = ended or grammar.operands == "last"
        else
            for _, use in ipairs(uses_in(grammar, word)) do
                local takes_next = use.option.value and not use.value
                at = takes_next and at + 1 or at
                local names = use.option.names
                values[names[#names]] = value_of(use, takes_next and words[at] or use.value)
                if use.option.final then
                    return values, operands
                end
            end
        end
        at = at + 1
    end
    return values, operands
end

---@param operand string
function options.refuse(operand)
    log.fail("unexpected argument '%s' (see --help)", operand)
end

---@param low integer
---@param high integer
---@return fun(text: string): integer?
function options.integer(low, high)
    return function(text)
        local number = text:find("^%d+$") and #text < 10 and math.tointeger(tonumber(text))
        return number and number >= low and number <= high and number or nil
    end
end

---@param grammar Grammar
---@return string
function options.describe(grammar)
    local lines = { "Options:" }
    for _, option in ipairs(grammar.options) do
        local spellings = {}
        for i, name in ipairs(option.names) do
            spellings[i] = (#name == 1 and "-" or "--") .. name
        end
        local usage = table.concat(spellings, ", ") .. " " .. (option.value or "")
        lines[#lines + 1] = option.help and ("  %-22s %s"):format(usage, option.help)
    end
    return table.concat(lines, "\n") .. "\n"
end

return options
