-- Writes the pack of bytecode that src/lua/scripts.c reads, for the scripts named as arguments.
-- It is stripped of names and line numbers, which take a third of the time to load.
local native = require("likwid.native")

for _, path in ipairs(arg) do
    local text = assert(native.read_text(path))
    local bytecode = string.dump(assert(load(text, "@" .. path)), true)
    io.write(string.pack("=i8s8", native.hash(text), bytecode))
end
