-- The layout of papi_hardware_avail. As there, a size in KB or MB is binary.
local format = require("likwid.format")
local lists = require("likwid.lists")
local views = require("likwid.views")

local VENDOR_IDS = { GenuineIntel = 1, AuthenticAMD = 2, IBM = 3 }
local TYPE_ORDER = { instruction = 1, data = 2, unified = 3 }

---@param label string
---@param value any
---@return string
local function line(label, value)
    return ("%-38s: %s"):format(label, format.value(value))
end

---@param processor Processor
---@return string[]
local function processor_lines(processor)
    local id = processor.implementer or VENDOR_IDS[processor.vendor]
    local numbers, decimal, hex = { processor.family, processor.model, processor.stepping }, {}, {}
    for i = 1, 3 do
        decimal[i] = format.value(numbers[i])
        hex[i] = numbers[i] and ("0x%02x"):format(numbers[i]) or "unknown"
    end
    return {
        line(
            "Vendor",
            format.value(processor.vendor) .. (id and (" (%d,0x%x)"):format(id, id) or "")
        ),
        line("Id", 0),
        line("Name", processor.name),
        line(
            "CPUID",
            ("Family/Model/Stepping %s %s"):format(
                table.concat(decimal, "/"),
                table.concat(hex, "/")
            )
        ),
    }
end

---Where caches of a level differ, that of the lowest CPU stands for them.
---@param machine Machine
---@return string[]
local function cache_lines(machine)
    local firsts = lists.pluck(lists.group(machine.caches, views.cache_name), 1)
    table.sort(firsts, function(a, b)
        return a.level * 4 + TYPE_ORDER[a.type] < b.level * 4 + TYPE_ORDER[b.type]
    end)
    return lists.map(firsts, function(cache)
        local figures = {
            format.scaled("%.0fKB", cache.size_bytes, 1024),
            format.scaled("%.0fB", cache.line_bytes),
            format.value(
                cache.size_bytes and cache.line_bytes and cache.size_bytes // cache.line_bytes
            ),
            format.value(cache.ways),
        }
        local text = "Size/LineSize/Lines/Assoc " .. table.concat(figures, "/")
        return line(views.cache_name(cache) .. " Cache", text)
    end)
end

return {
    summary = "the CPU record, as papi_hardware_avail prints it",
    ---@param machine Machine
    ---@return string
    render = function(machine)
        local cores_by_node = lists.map(machine.nodes, function(node)
            return views.split(machine, node.cpus, "core")
        end)
        local lines = lists.flatten({
            { "Device Information " .. ("-"):rep(61) },
            processor_lines(machine.processor),
            {
                line("Sockets", #machine.sockets),
                line("Numa regions", #machine.nodes),
                line("Cores per socket", views.cores_per_socket(machine)),
                line("Cores per NUMA region", lists.longest(cores_by_node)),
                line("SMT threads per core", views.threads_per_core(machine)),
            },
            cache_lines(machine),
        })
        for _, node in ipairs(machine.nodes) do
            local name = "Numa Node " .. node.id
            local memory = node.total_bytes and node.total_bytes // (1 << 20) .. "MB"
            lines[#lines + 1] = line(name .. " Memory", memory)
            lines[#lines + 1] = line(name .. " Threads", table.concat(node.cpus, " ") .. " ")
        end
        return table.concat(lines, "\n") .. "\n\n" .. ("-"):rep(80) .. "\n"
    end,
}
