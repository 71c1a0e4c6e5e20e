-- Generates recorded machines. trees.plan describes a regular one; a test bends that plan, and
-- trees.write stores it as the kernel's files.
local lfs = require("lfs")
local format = require("likwid.format")
local lists = require("likwid.lists")
local shell = require("support.shell")

local trees = {}

function trees.x86(vendor, family, model, name)
    return table.concat({
        "vendor_id\t: " .. vendor,
        "cpu family\t: " .. family,
        "model\t\t: " .. model,
        "model name\t: " .. name,
        "stepping\t: 1",
        "flags\t\t: fpu sse2 avx avx2",
    }, "\n")
end

function trees.arm(implementer, part)
    return ("Features\t: fp asimd sve\nCPU implementer\t: 0x%02x\nCPU architecture: 8\nCPU part\t: 0x%03x\nCPU revision\t: 1"):format(
        implementer,
        part
    )
end

-- CPUs with the same `owner` at a level share that cache.
function trees.cache(level, type, kib, ways, owner)
    return { level = level, type = type, kib = kib, ways = ways, owner = owner }
end

-- shape: sockets, and per socket dies, nodes, l3s and cores; threads per core. The second threads
-- follow all first threads, as on Intel's and AMD's servers.
function trees.plan(shape)
    local sockets, cores, nodes = shape.sockets or 1, shape.cores or 2, shape.nodes or 1
    local plan = { cpus = {}, nodes = {}, files = {}, links = {}, host = shape.host }
    for id = 0, sockets * cores * (shape.threads or 1) - 1 do
        local core = id % (sockets * cores)
        local function part(count)
            return core * (count or 1) // cores
        end
        plan.cpus[id + 1] = {
            id = id,
            socket = core // cores,
            die = part(shape.dies),
            core = core,
            node = part(nodes),
            info = shape.info or trees.x86("AuthenticAMD", 25, 1, "Test Processor"),
            caches = {
                trees.cache(1, "Data", 32, 8, core),
                trees.cache(1, "Instruction", 32, 8, core),
                trees.cache(2, "Unified", 512, 8, core),
                trees.cache(3, "Unified", 16384, 16, part(shape.l3s)),
            },
        }
    end
    for id = 0, sockets * nodes - 1 do
        plan.nodes[id + 1] = { id = id, kib = shape.node_kib or 16 << 20, socket = id // nodes }
    end
    return plan
end

local function mask(ids, word_count)
    local words, texts = {}, {}
    for _, id in ipairs(ids) do
        words[id // 32] = (words[id // 32] or 0) | 1 << id % 32
    end
    for word = word_count - 1, 0, -1 do
        texts[#texts + 1] = ("%08x"):format(words[word] or 0)
    end
    return table.concat(texts, ",")
end

-- Returns a function that writes, as a mask and as a list, the online CPUs that share a key.
local function set_writer(plan, put)
    local members, texts = {}, {}
    local word_count = plan.cpus[#plan.cpus].id // 32 + 1
    local function join(key, cpu)
        members[key] = members[key] or {}
        table.insert(members[key], cpu.id)
    end
    for _, cpu in ipairs(plan.cpus) do
        if not cpu.offline then
            join("core" .. cpu.core, cpu)
            join("die" .. cpu.socket .. "/" .. cpu.die, cpu)
            join("socket" .. (cpu.package_mask or cpu.socket), cpu)
            join("node" .. tostring(cpu.node), cpu)
            for _, cache in ipairs(cpu.caches) do
                join(cache.level .. cache.type .. cache.owner, cpu)
            end
        end
    end
    return function(key, mask_path, list_path)
        texts[key] = texts[key]
            or { mask(members[key] or {}, word_count), format.ranges(members[key] or {}) }
        put(mask_path, texts[key][1])
        put(list_path, texts[key][2])
    end
end

local function write_cpu(cpu, put, put_set)
    local folder = "sys/devices/system/cpu/cpu" .. cpu.id
    put(folder .. "/online", cpu.offline and 0 or 1)
    if cpu.offline then
        return
    end
    local sets = {
        thread_siblings = "core" .. cpu.core,
        core_cpus = "core" .. cpu.core,
        die_cpus = "die" .. cpu.socket .. "/" .. cpu.die,
        core_siblings = "socket" .. (cpu.package_mask or cpu.socket),
        package_cpus = "socket" .. (cpu.package_mask or cpu.socket),
    }
    for name, key in pairs(sets) do
        put_set(key, folder .. "/topology/" .. name, folder .. "/topology/" .. name .. "_list")
    end
    put(folder .. "/topology/physical_package_id", cpu.package_id or cpu.socket)
    put(folder .. "/topology/die_id", cpu.die)
    put(folder .. "/topology/core_id", cpu.core)
    for i, cache in ipairs(cpu.caches) do
        local index = folder .. "/cache/index" .. i - 1 .. "/"
        put(index .. "level", cache.level)
        put(index .. "type", cache.type)
        put(index .. "id", cache.owner)
        put(index .. "size", cache.kib .. "K")
        put(index .. "coherency_line_size", 64)
        put(index .. "ways_of_associativity", cache.ways)
        put(index .. "number_of_sets", cache.sets or cache.kib * 16 // cache.ways)
        put(index .. "physical_line_partition", 1)
        put_set(
            cache.level .. cache.type .. cache.owner,
            index .. "shared_cpu_map",
            index .. "shared_cpu_list"
        )
    end
end

local function write_nodes(plan, put, put_set)
    for _, node in ipairs(plan.nodes) do
        local folder = "sys/devices/system/node/node" .. node.id
        local distances = lists.map(plan.nodes, function(other)
            return other == node and 10 or other.socket == node.socket and 12 or 32
        end)
        put_set("node" .. node.id, folder .. "/cpumap", folder .. "/cpulist")
        put(folder .. "/distance", table.concat(distances, " "))
        local memory = "Node %d MemTotal: %d kB\nNode %d MemFree: %d kB"
        put(folder .. "/meminfo", memory:format(node.id, node.kib, node.id, node.kib // 2))
    end
    if plan.nodes[1] then
        put("sys/devices/system/node/online", format.ranges(lists.pluck(plan.nodes, "id")))
    end
end

function trees.write(plan, root)
    root = root or shell.folder()
    local function put(path, text)
        shell.write(root .. "/" .. path, text .. "\n")
    end
    local put_set, blocks, online = set_writer(plan, put), {}, {}
    for _, cpu in ipairs(plan.cpus) do
        write_cpu(cpu, put, put_set)
        blocks[#blocks + 1] = not cpu.offline and ("processor\t: %d\n%s\n"):format(cpu.id, cpu.info)
            or nil
        online[#online + 1] = not cpu.offline and cpu.id or nil
    end
    write_nodes(plan, put, put_set)
    put("proc/cpuinfo", table.concat(blocks, "\n"))
    put("proc/sys/kernel/hostname", plan.host or "testnode")
    put("sys/devices/system/cpu/online", format.ranges(online))
    put("sys/devices/system/cpu/kernel_max", math.max(8191, plan.cpus[#plan.cpus].id))
    for _, name in ipairs({ "possible", "present" }) do
        put("sys/devices/system/cpu/" .. name, format.ranges(lists.pluck(plan.cpus, "id")))
    end
    for path, text in pairs(plan.files) do
        put(path, text)
    end
    for path, target in pairs(plan.links) do
        shell.make_folder((root .. "/" .. path):match("^(.*)/"))
        assert(lfs.link(target, root .. "/" .. path, true))
    end
    return root
end

-- `bend` may change each CPU, and the plan.
function trees.make(shape, bend)
    local plan = trees.plan(shape)
    for _, cpu in ipairs(bend and plan.cpus or {}) do
        bend(cpu, plan)
    end
    return trees.write(plan)
end

function trees.allow(plan, list)
    plan.files["proc/self/status"] = "Cpus_allowed_list:\t" .. list
end

-- Two P-cores with two threads each, then a cluster of four E-cores.
function trees.hybrid()
    local plan = trees.plan({ cores = 8, info = trees.x86("GenuineIntel", 6, 154, "Hybrid") })
    for _, cpu in ipairs(plan.cpus) do
        local big = cpu.id < 4
        cpu.core = big and cpu.id // 2 or cpu.id
        cpu.caches[1] = trees.cache(1, "Data", big and 48 or 32, big and 12 or 8, cpu.core)
        cpu.caches[2].owner = cpu.core
        cpu.caches[3] =
            trees.cache(2, "Unified", big and 1280 or 2048, big and 10 or 16, big and cpu.core or 9)
    end
    return plan
end

-- An uneven machine: offline and forbidden CPUs, sparse ids, and nodes without CPUs.
function trees.random(seed)
    math.randomseed(seed)
    local nodes, l3s = math.random(2), 1 << math.random(0, 2)
    local cores = math.max(nodes, l3s) * math.random(3)
    local plan = trees.plan({
        sockets = math.random(3),
        nodes = nodes,
        l3s = l3s,
        cores = cores,
        threads = 1 << math.random(0, 1),
    })
    local stride, node_stride, allowed = math.random(3), math.random(20), {}
    local offline_share, allowed_share = math.random(0, 1) / 4, 1 - math.random(0, 1) / 3
    for i, cpu in ipairs(plan.cpus) do
        cpu.id, cpu.node = cpu.id * stride, cpu.node * node_stride
        cpu.offline = i < #plan.cpus and math.random() < offline_share
        allowed[#allowed + 1] = (i == #plan.cpus or math.random() < allowed_share) and cpu.id or nil
    end
    for _, node in ipairs(plan.nodes) do
        node.id = node.id * node_stride
    end
    plan.nodes[#plan.nodes + 1] = math.random(3) == 1 and { id = 250, kib = 1 << 20 } or nil
    trees.allow(plan, format.ranges(allowed))
    return plan
end

return trees
