-- Visits every node in the paths given to --compare, one at a time.
local lists = require("likwid.lists")
local native = require("likwid.native")
local read_stream = require("likwid.compare.stream")

---@alias VisitNode fun(name: string, origin: string, handle: Handle?, reason: string?)

---srun labels lines with the task's number, which says less than a host name.
---@param label? string
---@param handle? Handle
---@param origin string
---@return string
local function name_of(label, handle, origin)
    if label and label:find("%D") then
        return label
    end
    local file = origin:gsub("/+$", ""):match("[^/]*$"):gsub("%.json$", ""):gsub("%.xml$", "")
    return handle and handle:export("host").name or label and "task" .. label or file
end

---@param path string
---@param visit VisitNode
---@return Visit
local function delivery(path, visit)
    local origin = path == "-" and "standard input" or path
    return function(label, handle, reason)
        visit(name_of(label, handle, origin), origin, handle, reason)
    end
end

---A file, or a recorded tree.
---@param path string
---@param deliver Visit
local function visit_input(path, deliver)
    local kind = native.file_kind(path)
    -- The shell's <(...) has a writer. Any other pipe might have none, and would block io.open.
    local file = (kind == "file" or kind == "other" and path:find("^/dev/")) and io.open(path, "rb")
    if file then
        read_stream(file, deliver)
        file:close()
    else
        deliver(nil, native.open("path", path))
    end
end

---@param folder string
---@param visit VisitNode
local function visit_folder(folder, visit)
    local names, cause = native.list_folder(folder)
    local paths = lists.map(lists.sorted(names or {}), function(name)
        return not name:find("^%.") and folder:gsub("/*$", "/", 1) .. name or nil
    end)
    for _, path in ipairs(paths) do
        visit_input(path, delivery(path, visit))
    end
    if not paths[1] then
        delivery(folder, visit)(nil, nil, cause or "the folder is empty")
    end
end

---@param paths string[]
---@param visit VisitNode
return function(paths, visit)
    for _, path in ipairs(paths) do
        if path == "-" then
            read_stream(io.stdin, delivery(path, visit))
        elseif native.file_kind(path) == "folder" and not native.file_kind(path .. "/sys") then
            visit_folder(path, visit)
        else
            visit_input(path, delivery(path, visit))
        end
    end
end
