-- Splits a stream into snapshots. Lines may carry a label, as clush, pdsh and srun -l write it. A
-- snapshot may span lines, whether it is indented or srun has cut it up, and those of different
-- labels may be mixed.
local native = require("likwid.native")

local CHUNK_BYTES, MAX_SNAPSHOT_BYTES = 1 << 16, 256 << 20
local MAX_STRAY_LINES, MAX_PIECES = 50000, 400000
-- Each try reads all pieces again. After so many, a snapshot waits for the next one or for the end.
local MAX_TRIES = 100
local TOO_LARGE = ("larger than the limit of %d MB"):format(MAX_SNAPSHOT_BYTES >> 20)
local OUR_START = '{"format"'

---What is told of each node in a stream: a handle, or why there is none.
---@alias Visit fun(label: string?, handle: Handle?, reason: string?)

---@class Splitter
---@field visit Visit
---@field pending table<string, string[]|{ tries: integer }> each label's unfinished snapshot
---@field bytes integer in all pending pieces
---@field delivered table<string, boolean>
---@field noise table<string, string> a label's last line that was no snapshot
---@field labels string[] in the order of their first line
---@field stray integer lines of noise, and broken snapshots, since the last good one
---@field endless? boolean

---@param splitter Splitter
---@param label string
---@param final boolean no more pieces will come
local function try_to_finish(splitter, label, final)
    local text = table.concat(splitter.pending[label])
    local handle, reason = native.open("text", text)
    if handle or final or not assert(reason):find("cut short") then
        splitter.pending[label], splitter.delivered[label] = nil, true
        splitter.bytes, splitter.stray = splitter.bytes - #text, handle and 0 or splitter.stray + 1
        splitter.visit(label ~= "" and label or nil, handle, reason)
    end
end

---The collectors' own messages name the node after their own name.
---@param line string
---@return string label "" if there is none
---@return string piece
---@return boolean? by_collector
local function split_label(line)
    local label, piece = line:match("^ *(%w[%w.@_-]*): ?(.*)$")
    if not label then
        return "", line
    elseif label == "likwid-topology" and piece:find("^warning: ") then
        return "", "" -- it belongs to the snapshot before it
    elseif label ~= "clush" and label ~= "srun" and not label:find("^pdsh@") then
        return label, piece
    end
    local node, message = piece:gsub("^error: ", ""):match("^([%w.,%[%]_-]+): (.*)$")
    local task, cause = (message or ""):match("^task (%d+): (.*)")
    return task or node or "", cause or message or "", true
end

---@param pieces string[]
---@param piece string
---@return boolean
local function starts_anew(pieces, piece)
    return piece:sub(1, #OUR_START) == OUR_START
        or piece:sub(1, 1) == "{" and not pieces[#pieces]:sub(-40):find("[,:[]%s*$")
end

---@param splitter Splitter
---@param label string
---@param piece string
local function take_piece(splitter, label, piece)
    local pieces = splitter.pending[label] or { tries = 0 }
    splitter.pending[label], pieces[#pieces + 1] = pieces, piece
    splitter.bytes = splitter.bytes + #piece
    splitter.endless = splitter.endless or #pieces > MAX_PIECES
    if pieces.tries < MAX_TRIES and piece:sub(-40):find("}%s*$") then
        pieces.tries = pieces.tries + 1
        try_to_finish(splitter, label, false)
    end
end

---@param splitter Splitter
---@param line string
local function take_line(splitter, line)
    local label, piece, by_collector =
        split_label(line:sub(1, 3) == "\u{FEFF}" and line:sub(4) or line)
    if splitter.delivered[label] == nil then
        splitter.delivered[label] = false
        table.insert(splitter.labels, label)
    end
    if splitter.pending[label] and starts_anew(splitter.pending[label], piece) then
        try_to_finish(splitter, label, true)
    end
    if splitter.pending[label] or piece:find("^%s*{") then
        take_piece(splitter, label, piece)
        return
    end
    splitter.stray = splitter.stray + 1
    -- "exited with code 1" says less than what the node itself wrote before.
    if piece:find("%S") and not (by_collector and splitter.noise[label]) then
        splitter.noise[label] = piece:sub(1, 200)
    end
end

---@param splitter Splitter
local function finish(splitter)
    for _, label in ipairs(splitter.labels) do
        if splitter.pending[label] then
            try_to_finish(splitter, label, true)
        elseif not splitter.delivered[label] and splitter.noise[label] then
            splitter.visit(
                label ~= "" and label or nil,
                nil,
                "no snapshot, but: " .. splitter.noise[label]
            )
        end
    end
end

---@param file file*
---@param first_chunk string
---@param splitter Splitter
---@return string? trouble
local function read_lines(file, first_chunk, splitter)
    local chunk, partial, partial_bytes = first_chunk, {}, 0
    while chunk do
        local start = 1
        local newline = chunk:find("\n", 1, true)
        while newline do
            partial[#partial + 1] = chunk:sub(start, newline - 1)
            local line = table.concat(partial)
            take_line(splitter, line:sub(-1) == "\r" and line:sub(1, -2) or line)
            partial, partial_bytes, start = {}, 0, newline + 1
            newline = chunk:find("\n", start, true)
        end
        partial[#partial + 1] = chunk:sub(start)
        partial_bytes = partial_bytes + #partial[#partial]
        if partial_bytes + splitter.bytes > MAX_SNAPSHOT_BYTES then
            return TOO_LARGE
        elseif splitter.endless or splitter.stray > MAX_STRAY_LINES then
            return "too many lines without a snapshot"
        end
        chunk = file:read(CHUNK_BYTES)
    end
    take_line(splitter, table.concat(partial))
end

---XML, UTF-16 and binary data hold one node at most, and only the C side can read them.
---@param chunk string
---@return boolean
local function is_single(chunk)
    return chunk:find("^[\239\187\191%s]*<") ~= nil or chunk:find("\0", 1, true) ~= nil
end

---@param file file*
---@param first_chunk string
---@return Handle?, string?
local function open_whole(file, first_chunk)
    local chunks = { first_chunk }
    while chunks[#chunks] ~= "" and first_chunk:find("^[<%s\239\254\255]") do
        if (#chunks - 1) * CHUNK_BYTES > MAX_SNAPSHOT_BYTES then
            return nil, TOO_LARGE
        end
        chunks[#chunks + 1] = file:read(CHUNK_BYTES) or ""
    end
    return native.open("text", table.concat(chunks))
end

---@param file file*
---@param visit Visit
return function(file, visit)
    local chunk, cause = file:read(CHUNK_BYTES)
    if not chunk or not chunk:find("%S") then
        visit(nil, nil, cause or "it is empty")
    elseif is_single(chunk) then
        visit(nil, open_whole(file, chunk))
    else
        local splitter = {
            visit = visit,
            pending = {},
            bytes = 0,
            delivered = {},
            noise = {},
            labels = {},
            stray = 0,
        }
        local trouble = read_lines(file, chunk, splitter)
        if trouble then
            visit(nil, nil, trouble)
        else
            finish(splitter)
        end
    end
end
