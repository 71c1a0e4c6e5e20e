local lists = require("likwid.lists")
local views = require("likwid.views")

local COLUMNS = { "HWThread", "Thread", "Core", "Die", "Socket", "Available" }
local COLUMN_GAP = 8

---@param cpu Cpu
---@return any[]
local function cells(cpu)
    return { cpu.id, cpu.thread, cpu.core, cpu.die, cpu.socket, cpu.available and "*" or "" }
end

return {
    summary = "sockets, dies, cores and hardware threads",
    ---@param machine Machine
    ---@param report Report
    build = function(machine, report)
        local section = report:section("Hardware Thread Topology")
        section:row("Sockets:", #machine.sockets)
        section:row("CPU dies:", #machine.dies)
        section:row("Cores per socket:", views.cores_per_socket(machine))
        section:row("Threads per core:", views.threads_per_core(machine))
        -- Scripts search for words such as "Cores" and "Socket", so further labels avoid them.
        for _, kind in ipairs(#machine.core_kinds > 1 and machine.core_kinds or {}) do
            section:row(views.kind_name(kind) .. " CPUs:", views.by_core(machine, kind.cpus))
        end
        if #machine.offline_cpus > 0 then
            section:row("Offline CPUs:", machine.offline_cpus)
        end
        section:table("Topology", COLUMNS, lists.map(machine.cpus, cells), COLUMN_GAP)
        local sockets = section:block("Sockets")
        for _, socket in ipairs(machine.sockets) do
            sockets:row(("Socket %d:"):format(socket.id), views.by_core(machine, socket.cpus))
        end
    end,
}
