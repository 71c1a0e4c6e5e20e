local expect = require("support.expect")
local shell = require("support.shell")

local OPTIONS = { env = { HWLOC_XMLFILE = "test/data/snapshot-v1.json" } }

local function evaluate(expressions)
    local code = 'local likwid = require("likwid") print(require("likwid.format").json({'
        .. expressions
        .. "}))"
    return expect.decode(shell.output({ "likwid-lua", "-e", code }, OPTIONS))
end

describe("likwid-lua", function()
    it("runs a script with its arguments, and passes on its status", function()
        local script = shell.file(
            "s.lua",
            '#!/usr/bin/env likwid-lua\nprint(#require("likwid").machine().cpus, arg[1], ...) os.exit(7)'
        )
        assert.same(
            { status = 7, stdout = "7\t-h\t-h\ta b\n", stderr = "" },
            shell.run({ "likwid-lua", script, "-h", "a b" }, OPTIONS)
        )
    end)

    it("names a failure", function()
        expect.refusal({ "likwid-lua", "/nonexistent.lua" }, "No such file")
        expect.refusal(
            { "likwid-lua", "-e", 'require("likwid").machine("Makefile")' },
            "-e:1: Makefile: neither"
        )
    end)

    it("offers getCpuInfo", function()
        local info = evaluate("likwid.getCpuInfo()")[1]
        assert.same(
            { 25, 1, "Test Processor", "zen3", "FPU SSE2 AVX AVX2 ", 0 },
            { info.family, info.model, info.osname, info.short_name, info.features, info.isIntel }
        )
    end)

    it("offers getCpuTopology, counted from 0 where LIKWID does", function()
        local values = evaluate(
            [[likwid.getCpuTopology().numCoresPerSocket, likwid.getCpuTopology().threadPool[6],
            likwid.getCpuTopology().cacheLevels[3], likwid.getCpuTopology().topologyTree[1].Children[0].Children[1] ]]
        )
        assert.same({
            2,
            { apicId = 6, threadId = 1, coreId = 2, dieId = 0, packageId = 1, inCpuSet = 1 },
            {
                level = 3,
                type = "UNIFIEDCACHE",
                size = 16 << 20,
                associativity = 16,
                sets = 16384,
                lineSize = 64,
                threads = 4,
                inclusive = 0,
            },
            6,
        }, values)
    end)

    it("offers getNumaInfo and getAffinityInfo", function()
        assert.same(
            {
                16 << 20,
                { 2, 6, 3 },
                32,
                {
                    tag = "S1",
                    numberOfCores = 2,
                    numberOfProcessors = 3,
                    processorList = { 2, 6, 3 },
                },
            },
            evaluate(
                [[likwid.getNumaInfo().nodes[2].totalMemory, likwid.getNumaInfo().nodes[2].processors,
                likwid.getNumaInfo().nodes[1].distances[2][1], likwid.getAffinityInfo().domains[3] ]]
            )
        )
    end)

    it("offers the clock and the GPUs", function()
        local values = evaluate(
            "likwid.getCpuClock(), likwid.getCudaTopology().devices[1], likwid.putTopology()"
        )
        assert.same({ 2.6e9, 1410000, 65536, 1, { 1024, 1024, 64 } }, {
            values[1],
            values[2].clockRatekHz,
            values[2].regsPerBlock,
            values[2].pciBus,
            values[2].maxThreadsDim,
        })
    end)

    it("resolves lists", function()
        assert.same(
            { { 2, { 2, 3 } }, { 0, {} }, { 2, { 1, 0 } }, { 2, { 0, 1 } }, { 0, {} } },
            evaluate(
                [[
            { likwid.cpustr_to_cpulist("S1:0-1") }, { likwid.cpustr_to_cpulist("X") }, { likwid.nodestr_to_nodelist("M1,M0") },
            { likwid.sockstr_to_socklist("0-1") }, { likwid.sockstr_to_socklist("2") }]]
            )
        )
    end)
end)
