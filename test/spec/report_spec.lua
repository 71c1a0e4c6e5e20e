local expect = require("support.expect")
local shell = require("support.shell")
local trees = require("support.trees")

local RULE, STARS = ("-"):rep(80), ("*"):rep(80)

describe("the report of a regular machine", function()
    local tree = trees.make({ cores = 2, threads = 2 }, function(cpu)
        cpu.caches = { cpu.caches[1], cpu.caches[4] }
    end)

    it("is LIKWID's text, byte for byte", function()
        local function row(cpu, thread, core)
            return ("%-16d%-14d%-12d%-11d%-14d%-17s"):format(cpu, thread, core, 0, 0, "*")
        end
        local expected = {
            RULE,
            "CPU name:\tTest Processor",
            "CPU type:\tAMD K19 (Zen3) architecture",
            "CPU stepping:\t1",
            STARS,
            "Hardware Thread Topology",
            STARS,
            "Sockets:\t\t1",
            "CPU dies:\t\t1",
            "Cores per socket:\t2",
            "Threads per core:\t2",
            RULE,
            "HWThread        Thread        Core        Die        Socket        Available",
            row(0, 0, 0),
            row(1, 0, 1),
            row(2, 1, 0),
            row(3, 1, 1),
            RULE,
            "Socket 0:\t\t( 0 2 1 3 )",
            RULE,
            STARS,
            "Cache Topology",
            STARS,
            "Level:\t\t\t1",
            "Size:\t\t\t32 kB",
            "Cache groups:\t\t( 0 2 ) ( 1 3 )",
            RULE,
            "Level:\t\t\t3",
            "Size:\t\t\t16 MB",
            "Cache groups:\t\t( 0 2 1 3 )",
            RULE,
            STARS,
            "NUMA Topology",
            STARS,
            "NUMA domains:\t\t1",
            RULE,
            "Domain:\t\t\t0",
            "Processors:\t\t( 0 2 1 3 )",
            "Distances:\t\t10",
            "Free memory:\t\t8192 MB",
            "Total memory:\t\t16384 MB",
            RULE,
            "",
            "",
            STARS,
            "Graphical Topology",
            STARS,
            "Socket 0:",
            "+---------------------+",
            "| +-------+ +-------+ |",
            "| |  0 2  | |  1 3  | |",
            "| +-------+ +-------+ |",
            "| +-------+ +-------+ |",
            "| | 32 kB | | 32 kB | |",
            "| +-------+ +-------+ |",
            "| +-----------------+ |",
            "| |      16 MB      | |",
            "| +-----------------+ |",
            "+---------------------+",
            "",
        }
        assert.equal(table.concat(expected, "\n"), expect.topology(tree, "-g"))
    end)

    it("has six more rows per cache with -c", function()
        expect.contains(
            expect.topology(tree, "-c"),
            table.concat({
                "Type:\t\t\tUnified cache",
                "Associativity:\t\t16",
                "Number of sets:\t\t16384",
                "Cache line size:\t64",
                "Cache type:\t\tunknown",
                "Shared by threads:\t4",
            }, "\n")
        )
    end)

    it("is CSV with true counts under -O, which drops the boxes", function()
        local csv = expect.topology(tree, "-O", "-g", "-G")
        expect.contains(csv, "STRUCT,Hardware Thread Topology,4,,,\nSockets:,1,,,,\n")
        expect.contains(
            csv,
            "TABLE,Topology,4,,,\nHWThread,Thread,Core,Die,Socket,Available\n0,0,0,0,0,*\n"
        )
        expect.contains(csv, "Socket 0:,0,2,1,3,\nSTRUCT,Cache Topology L1,3,,,\n")
        expect.contains(
            csv,
            "Cache groups:,0 2 1 3,,,,\nNUMA domains:,1,,,,\nSTRUCT,NUMA Topology 0,5,,,\n"
        )
        expect.lacks(csv, "Graphical")
    end)

    it("wraps the boxes on a terminal", function()
        local wide = trees.make({ cores = 32, l3s = 4 })
        local command = "stty cols 100; likwid-topology -g --groups info --input " .. wide
        local text = shell.output({ "script", "-qec", command, "/dev/null" })
        for line in text:gmatch("[^\r\n]+") do
            assert.is_true(#line <= 100)
        end
        assert.equal(4, select(2, text:gsub("16 MB", "")))
        assert.equal(32, select(2, text:gsub("512 kB", "")))
    end)
end)

describe("the processor", function()
    for type, info in pairs({
        ["Intel SapphireRapids processor"] = trees.x86("GenuineIntel", 6, 143, "Xeon"),
        ["Intel Skylake SP processor"] = trees.x86("GenuineIntel", 6, 85, "Xeon"),
        ["Intel Cascadelake SP processor"] = trees
            .x86("GenuineIntel", 6, 85, "Xeon")
            :gsub("stepping\t: 1", "stepping\t: 7"),
        ["AMD K19 (Zen4) architecture"] = trees.x86("AuthenticAMD", 25, 17, "EPYC"),
        ["NewVendor family 7 model 200"] = trees.x86("NewVendor", 7, 200, "Novel"),
        ["Fujitsu A64FX"] = trees.arm(0x46, 0x001),
        ["implementer 0x7f part 0x123"] = trees.arm(0x7f, 0x123),
        ["POWER9 architecture"] = "cpu\t\t: POWER9, altivec supported\nrevision\t: 2.1 (pvr 004e 1201)",
        ["unknown"] = "hart\t\t: 0\nisa\t\t: rv64imafdc",
    }) do
        it("is named " .. type, function()
            assert.same(
                { type },
                expect.rows(expect.topology(trees.make({ info = info })), "CPU type:")
            )
        end)
    end

    it("has the clock that a recording states, and none of the host's", function()
        local text = expect.topology(
            trees.make({ info = trees.x86("GenuineIntel", 6, 63, "Xeon @ 2.50GHz") }),
            "-C"
        )
        expect.contains(text, "CPU clock:\t2.50 GHz\nMeasured clock:\tunknown\n")
        expect.contains(expect.topology(trees.make({}), "-C"), "CPU clock:\tunknown\n")
    end)
end)

describe("the report of this machine", function()
    local function live(expression, prefix, options)
        return shell.output(
            (prefix or "") .. " likwid-topology --eval " .. shell.quote(expression),
            options
        )
    end

    it("agrees with lscpu", function()
        local machine = expect.decode(live("machine"))
        local count, socket_of, core_of = 0, {}, {}
        for cpu, core, socket, node in
            shell.output("lscpu -p=CPU,CORE,SOCKET,NODE"):gmatch("\n(%d+),(%d+),(%d+),(%d*)")
        do
            count = count + 1
            local ours = machine.cpus[count]
            assert.same({ tonumber(cpu), tonumber(node) or 0 }, { ours.id, ours.node })
            socket_of[socket], core_of[core] =
                socket_of[socket] or ours.socket, core_of[core] or ours.core
            assert.same({ socket_of[socket], core_of[core] }, { ours.socket, ours.core })
        end
        assert.equal(#machine.cpus, count)
        assert.equal(
            #machine.cores .. "\n",
            shell.output("lscpu -p=CORE | grep -v '#' | sort -u | wc -l")
        )
    end)

    it("agrees with numactl", function()
        local theirs = shell.run({ "numactl", "-H" })
        if theirs.status ~= 0 then
            return pending("this kernel has no NUMA")
        end
        for _, node in ipairs(expect.decode(live("machine.nodes"))) do
            local cpus = node.cpus[1] and " " .. table.concat(node.cpus, " ") or ""
            expect.contains(
                theirs.stdout,
                ("node %d cpus:%s\nnode %d size: %d MB"):format(
                    node.id,
                    cpus,
                    node.id,
                    node.total_bytes >> 20
                )
            )
        end
    end)

    it("marks only the caller's CPUs as available, unless told to ignore that", function()
        local available = 'table.concat(require("likwid.views").available(machine), ",")'
        local first = live(available):match("%d+")
        assert.equal(first .. "\n", live(available, "taskset -c " .. first))
        local all = live(available, "taskset -c " .. first, { env = { LIKWID_IGNORE_CPUSET = "" } })
        assert.equal(tonumber(live("#machine.cpus")), select(2, all:gsub("%d+", "")))
    end)

    it("has a clock row for the nominal and for the measured clock", function()
        if shell.output("uname -m") ~= "x86_64\n" then
            return pending("only x86 always tells its clock")
        end
        assert.matches(
            "CPU clock:\t%d%.%d%d GHz\nMeasured clock:\t%d%.%d%d GHz\n",
            shell.output({ "likwid-topology", "-C" })
        )
    end)
end)
