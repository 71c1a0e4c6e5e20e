-- Finds the program to start, and tells whether our library can be preloaded into it.
local log = require("likwid.log")
local native = require("likwid.native")

local executable = {}

local PT_INTERP = 3

---@param name string
---@return string path
function executable.find(name)
    local has_folder = name:find("/") ~= nil
    for folder in
        (has_folder and ":" or (os.getenv("PATH") or "/bin:/usr/bin") .. ":"):gmatch("(.-):")
    do
        local path = has_folder and name or (folder == "" and "." or folder) .. "/" .. name
        local kind, runnable = native.file_kind(path)
        if kind and runnable then
            return path
        elseif has_folder then
            log.fail(
                "cannot start %s: %s",
                name,
                kind and "it is not an executable file" or runnable
            )
        end
    end
    return log.must(nil, ("cannot start %s: it is not in PATH"):format(name))
end

---@param path string
---@return string? start of an ELF file, with its program headers
local function elf_start(path)
    local file = io.open(path, "rb")
    local start = file and file:read(4096)
    if file then
        file:close()
    end
    return start and #start >= 64 and start:sub(1, 4) == "\127ELF" and start or nil
end

---@param elf string
---@return boolean
local function has_loader(elf)
    local wide = elf:byte(5) == 2
    local offset = string.unpack(wide and "=i8" or "=I4", elf, wide and 33 or 29)
    local size, count = string.unpack("=I2I2", elf, wide and 55 or 43)
    for i = 0, count - 1 do
        local at = offset + i * size + 1
        if at < 1 or at + 3 > #elf or string.unpack("=I4", elf, at) == PT_INTERP then
            return true
        end
    end
    return false
end

---@param path string
---@param library string
---@return string? obstacle
function executable.preload_obstacle(path, library)
    local elf, ours = elf_start(path), elf_start(library)
    if not ours or library:find("[:;]") then
        return "cannot be given " .. library
    elseif not elf then
        return nil -- a script, whose interpreter gets the library
    elseif elf:sub(5, 6) ~= ours:sub(5, 6) or elf:sub(19, 20) ~= ours:sub(19, 20) then
        return "is built for another architecture"
    elseif select(3, native.file_kind(path)) then
        return "runs as another user or group"
    end
    return not has_loader(elf) and "is linked statically" or nil
end

return executable
