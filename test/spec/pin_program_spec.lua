local expect = require("support.expect")
local shell = require("support.shell")

local HELPERS = shell.build .. "/test/"

describe("a program under likwid-pin", function()
    local A, B = shell.run({ "likwid-pin", "-p", "-c", "N:0,1" }).stdout:match("(%d+),(%d+)")
    if not A then
        return pending("needs two CPUs")
    end
    local both = math.min(tonumber(A), tonumber(B)) .. "," .. math.max(tonumber(A), tonumber(B))

    local function lines(...)
        return table.concat({ ... }, "\n") .. "\n"
    end

    local function pinned(words, env)
        return shell.output({ "likwid-pin", "-c", "N:1,0", table.unpack(words) }, { env = env })
    end

    it("has its threads pinned in turn", function()
        assert.equal(lines(B, A, B, A), pinned({ HELPERS .. "threads", "3" }))
        assert.equal(
            lines(A, A),
            shell.output({ "likwid-pin", "-C", "N:0", "-t", "x", HELPERS .. "threads", "1" })
        )
    end)

    it("has the threads in the skip mask left alone", function()
        assert.equal(lines(B, both, A, both, B), pinned({ "-s", "0x5", HELPERS .. "threads", "4" }))
        assert.equal(
            lines(B, A, both),
            pinned({ "--skip", "f0000000000000000002", HELPERS .. "threads", "2" })
        )
    end)

    it("has its OpenMP team pinned, whatever the runtime's own settings", function()
        if not shell.read(HELPERS .. "openmp") then
            return pending("the compiler has no OpenMP")
        end
        assert.equal(lines(B, A), pinned({ HELPERS .. "openmp" }))
        assert.equal(lines(B), pinned({ HELPERS .. "openmp" }, { OMP_NUM_THREADS = "1" }))
        local env = { OMP_NUM_THREADS = "2,2", OMP_PROC_BIND = "close", KMP_WARNINGS = "0" }
        assert.equal(lines(B, A), pinned({ HELPERS .. "openmp" }, env))
    end)

    it("has its LLVM OpenMP team pinned", function()
        local program = shell.folder() .. "/openmp"
        if
            not shell.succeeds({
                "clang",
                "-D_GNU_SOURCE",
                "-fopenmp",
                "test/programs/openmp.c",
                "-o",
                program,
            })
        then
            return pending("clang or its OpenMP runtime is not installed")
        end
        assert.equal(lines(B, A), pinned({ program }))
    end)

    it("is confined, with a warning, if it is static", function()
        if not shell.read(HELPERS .. "threads-static") then
            return pending("there is no static C library")
        end
        local result = shell.run({ "likwid-pin", "-c", "N:1,0", HELPERS .. "threads-static", "1" })
        assert.equal(lines(both, both), result.stdout)
        expect.contains(result.stderr, "is linked statically: its threads are confined to CPUs")
    end)

    it("sees LIKWID's variables", function()
        local env = "\n"
            .. pinned({ "-q", "-s", "1", "env" }, { CILK_NWORKERS = "9", LD_PRELOAD = "" })
        for _, setting in ipairs({
            "LIKWID_HWTHREADS=" .. B .. "," .. A,
            "LIKWID_PIN=" .. A .. "," .. B,
            "KMP_AFFINITY=disabled",
            "LIKWID_NO_ACCESS=1",
            "HWLOC_HIDE_ERRORS=1",
            "OMP_NUM_THREADS=2",
            "CILK_NWORKERS=9",
            "LIKWID_SKIP=1",
            "LIKWID_SILENT=true",
        }) do
            expect.contains(env, "\n" .. setting .. "\n")
        end
        expect.lacks(env, "OMP_PLACES")
        expect.lacks(env, "HWLOC_COMPONENTS")
        expect.lacks(shell.output({ "likwid-pin", "-c", "N:0", "env" }), "LD_PRELOAD")
    end)

    it("gets its arguments exactly, and gives its status and signal", function()
        assert.equal(
            "[a b][][-c]['\"$x]",
            pinned({ "--", "printf", "[%s]", "a b", "", "-c", "'\"$x" })
        )
        assert.equal(7, shell.run({ "likwid-pin", "sh", "-c", "exit 7" }).status)
        assert.equal(128 + 15, shell.run({ "likwid-pin", "sh", "-c", "kill $$" }).status)
        local signals = { "grep", "^Sig[BI]", "/proc/self/status" }
        assert.equal(shell.output(signals), pinned(signals))
    end)

    it("is not started after a mistake", function()
        expect.refusal({ "likwid-pin", "-c", "S99", "echo", "started" }, "'S99' is no domain")
        expect.refusal({ "likwid-pin", "-s", "xyz", "echo" }, "a hexadecimal mask")
        expect.refusal({ "likwid-pin", "-c", "N" }, "name a program")
        expect.refusal(
            { "likwid-pin", "no-such-program" },
            "cannot start no-such-program: it is not in PATH"
        )
        expect.refusal({ "likwid-pin", "./Makefile" }, "not an executable file")
        expect.refusal(
            { "likwid-pin", "--input", "test/data/devices.xml", "echo" },
            "starts nothing"
        )
        expect.refusal({ "likwid-pin", "--ranks", "2", "echo" }, "works under srun or mpirun")
    end)

    it("is not needed for the help", function()
        assert.equal(shell.output({ "likwid-pin", "-h" }), shell.output({ "likwid-pin" }))
    end)
end)
