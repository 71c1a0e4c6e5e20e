-- Visits every node in the paths given to --compare, one at a time.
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
---@param in_folder? boolean
local function visit_path(path, visit, in_folder)
    local origin = path == "-" and "standard input" or path
    ---@type Visit
    local function deliver(label, handle, reason)
        visit(name_of(label, handle, origin), origin, handle, reason)
    end
    local kind = path ~= "-" and native.file_kind(path)
    if kind == "folder" and not in_folder and not native.file_kind(path .. "/sys") then
        local names, cause = native.list_folder(path)
        local visited = false
        table.sort(names or {})
        for _, name in ipairs(names or {}) do
            if not name:find("^%.") then
                visit_path(path:gsub("/*$", "/", 1) .. name, visit, true)
                visited = true
            end
        end
        return visited or deliver(nil, nil, cause or "the folder is empty")
    elseif path == "-" then
        return read_stream(io.stdin, deliver)
    end
    -- The shell's <(...) has a writer. Any other pipe might have none, and would block io.open.
    local file = (kind == "file" or kind == "other" and path:find("^/dev/")) and io.open(path, "rb")
    if not file then
        return deliver(nil, native.open("path", path))
    end
    read_stream(file, deliver)
    file:close()
end

---@param paths string[]
---@param visit VisitNode
return function(paths, visit)
    for _, path in ipairs(paths) do
        visit_path(path, visit)
    end
end
