-- Reading reports, and assertions that many specs share.
local assert = require("luassert")
local json = require("dkjson")
local shell = require("support.shell")

local expect = {}

function expect.topology(input, ...)
    return shell.output({ "likwid-topology", "--input", input, ... })
end

function expect.decode(text)
    local value, _, problem = json.decode(text)
    return assert(value, problem and problem .. ": " .. text:sub(1, 500))
end

function expect.eval(input, expression)
    return expect.decode(expect.topology(input, "--eval", "{" .. expression .. "}"))[1]
end

-- The values of all rows with this label.
function expect.rows(text, label)
    local values = {}
    for value in ("\n" .. text):gmatch("\n" .. label:gsub("%p", "%%%0") .. "\t+([^\n]*)") do
        values[#values + 1] = value
    end
    return values
end

function expect.contains(text, part)
    assert(text:find(part, 1, true), ("'%s' is not in:\n%s"):format(part, text:sub(1, 4000)))
end

function expect.lacks(text, part)
    assert(not text:find(part, 1, true), ("'%s' is in:\n%s"):format(part, text:sub(1, 4000)))
end

-- Nothing on stdout, and one line on stderr that holds the cause.
function expect.refusal(command, cause, options)
    local result = shell.run(command, options)
    expect.contains(result.stderr, cause)
    assert.equal(options and options.status or 1, result.status)
    assert.equal("", result.stdout)
    assert.matches("^likwid%-[%w]+: [^\n]+\n$", result.stderr)
    return result.stderr
end

function expect.fits_screen(text)
    local lines = 0
    for line in text:gmatch("([^\n]*)\n") do
        lines = lines + 1
        assert(utf8.len((line:gsub("^[^\t]*\t+", (" "):rep(24)))) <= 100, line)
    end
    assert(lines <= 40, lines .. " lines")
end

function expect.well_formed(xml)
    shell.output({ "xmllint", "--noout", "-" }, { input = xml })
end

return expect
