-- Checks on other projects' recordings, which are not part of this repository. RECORDINGS names a
-- folder with check-machines, machines/INDEX.tsv and gpus/.
local expect = require("support.expect")
local hardware = require("support.hardware")
local lists = require("likwid.lists")
local shell = require("support.shell")
local trees = require("support.trees")

local FOLDER = assert(os.getenv("RECORDINGS"), "set RECORDINGS")

local function where(name)
    return shell
        .output({ FOLDER .. "/check-machines", "--where", name }, { inherit = true })
        :match("[^\n]*")
end

local function report(input, ...)
    return shell.output({ "likwid-topology", "--input", input, ... }, { noisy = true })
end

describe("every format is valid, and survives a snapshot, for", function()
    for name in shell.read(FOLDER .. "/machines/INDEX.tsv"):gmatch("\n([^\t]+)") do
        it(name, function()
            local input = where(name)
            local snapshot = shell.file("s.json", report(input, "--snapshot"))
            local function as(format, source)
                local text =
                    report(source or snapshot, "-cCGg", "--groups", "+devices", "--format", format)
                assert.is_nil(text:find("%f[%w]nil%f[%W]"))
                return text
            end
            assert.equal(as("txt", input), as("txt"))
            expect.well_formed(as("xml"))
            expect.well_formed(as("svg"))
            shell.output({ "jq", "-e", ".Topology[0].HWThread" }, { input = as("json") })
            for _, format in ipairs({ "csv", "md", "slurm", "gres", "papi", "template" }) do
                as(format)
            end
            expect.fits_screen(report(snapshot, "--summary"))
        end)
    end
end)

describe("the KFD tree", function()
    -- Count, then the first GPU's chip, compute units, MHz, GiB and L2 MiB; false where it has none.
    for name, expected in pairs({
        ["mi308x-cpx"] = { 32, "gfx942", 20, 1420, 48, 4 },
        ["mi300x-cpx"] = { 63, "gfx942", 38, 2100, false, false },
        ["mi210x8"] = { 8, "gfx90a", 104, 1700, false, false },
        ["mi25"] = { 2, false, 64, 1500, 16, false },
        ["radeon-w6600m"] = { 1, "gfx1032", 28, 2200, 8, 2 },
        ["radeon-860m-apu"] = { 1, "gfx1152", 8, 3000, 43, 1 },
    }) do
        it(name .. " gives its known values", function()
            local tree = trees.make({ sockets = 2 })
            shell.output({
                "tar",
                "-xf",
                FOLDER .. "/gpus/kfd/" .. name .. ".tar.xz",
                "-C",
                tree,
                "--strip-components=1",
                "--no-same-owner",
            })
            local gpus = expect.eval(tree, "machine.gpus")
            local gpu = gpus[1]
            assert.same(expected, {
                #gpus,
                gpu.chip or false,
                gpu.multiprocessors,
                gpu.clock_hz // 1000000,
                gpu.memory_bytes and math.floor(gpu.memory_bytes / 2 ^ 30 + 0.5) or false,
                gpu.l2_bytes and gpu.l2_bytes >> 20 or false,
            })
            assert.equal(
                math.min(#gpus, 8),
                #lists.group(gpus, name == "mi25" and "id" or "pci_address")
            )
        end)
    end
end)

describe("a real H100's answers", function()
    it("give LIKWID's block, with the true register count and NUMA node", function()
        local recorded, answers =
            shell.read(FOLDER .. "/gpus/h100-answers.tsv"),
            { cuInit = 0, cuDeviceGetCount = 1, nvmlInit_v2 = 9 }
        for number, value in recorded:gmatch("attribute\t(%d+)\t%S+\t0\t(%S+)") do
            answers["cuDeviceGetAttribute.0." .. number] = value
        end
        for _, name in ipairs({ "cuDeviceGetName", "cuDeviceTotalMem_v2", "cuDeviceGetPCIBusId" }) do
            answers[name .. ".0"] = recorded:match(name .. "\t([^\n]*)")
        end
        local ours = shell.output(
            { "likwid-topology", "-G", "--groups", "gpus" },
            hardware.stand_ins(answers)
        )
        local theirs = shell
            .read(FOLDER .. "/gpus/h100-upstream-G.txt")
            :gsub("regs per block:\t0", "regs per block:\t65536")
            :gsub("node:\t%-1", "node:\t0")
        assert.equal(theirs, (ours:gsub("Nearest CPUs:[^\n]*\n", "")))
    end)
end)

describe("devices", function()
    local function nearness(name)
        return (report(where(name), "--groups", "devices"):gsub(" +", " "))
    end

    it("of a DGX-2 are joined by NVLink switches", function()
        expect.contains(nearness("xml-nvidiaDGX2"), "\nGPU0 self" .. (" nvlink"):rep(15))
    end)

    it("of Lassen lie two to a socket", function()
        assert.same(
            { 0, 0, 8, 8 },
            lists.pluck(expect.eval(where("xml-coral-lassen"), "machine.gpus"), "node")
        )
    end)

    it("of Tioga go to 8 ranks with an L3 each", function()
        local plan = shell.output({
            "likwid-pin",
            "--input",
            where("xml-eas-tioga"),
            "--ranks",
            "8",
            "--gpu",
        })
        assert.equal(
            "C0:4 C1:5 C2:2 C3:3 C4:6 C5:7 C6:0 C7:1 ",
            (plan:gsub("^.-\n", ""):gsub("%d+ +%S+ +(C%d+) +%S+ +(%d)\n", "%1:%2 "))
        )
    end)
end)
