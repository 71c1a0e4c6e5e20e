local gres = require("likwid.gres")
local lists = require("likwid.lists")
local views = require("likwid.views")

return {
    summary = "the node's line for slurm.conf",
    ---@param machine Machine
    ---@return string
    render = function(machine)
        local words =
            { "NodeName=" .. gres.node_name(machine), "CPUs=" .. #machine.cpus, "Boards=1" }
        local sockets, cores = #machine.sockets, views.cores_per_socket(machine)
        local threads = views.threads_per_core(machine)
        -- Slurm insists that the product is the number of CPUs, so an uneven machine is flattened.
        if sockets * cores * threads ~= #machine.cpus then
            threads = #machine.cores * threads == #machine.cpus and threads or 1
            local even = #lists.group(lists.pluck(machine.sockets, "cpus"), rawlen) == 1
            sockets = even and sockets or 1
            cores = #machine.cpus // sockets // threads
        end
        words[#words + 1] = "SocketsPerBoard=" .. sockets
        words[#words + 1] = "CoresPerSocket=" .. cores
        words[#words + 1] = "ThreadsPerCore=" .. threads
        local sizes = lists.pluck(machine.nodes, "total_bytes")
        if #sizes == #machine.nodes then
            words[#words + 1] = "RealMemory=" .. lists.sum(sizes) // (1 << 20)
        end
        local counts = lists.map(lists.group(gres.gpus(machine), "type"), function(alike)
            return ("gpu:%s%d"):format(alike[1].type and alike[1].type .. ":" or "", #alike)
        end)
        words[#words + 1] = counts[1] and "Gres=" .. table.concat(counts, ",")
        return table.concat(words, " ") .. "\n"
    end,
}
