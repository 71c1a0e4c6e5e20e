local expect = require("support.expect")
local hardware = require("support.hardware")
local shell = require("support.shell")
local trees = require("support.trees")

describe("ranks on 2 sockets x 2 domains x 2 L3 x 4 cores", function()
    local plan = trees.plan({ sockets = 2, nodes = 2, l3s = 4, cores = 16, threads = 2 })
    local gpus = {}
    for i, node in ipairs({ 3, 3, 1, 1, 0, 0, 2, 2 }) do
        gpus[i] = { bus = i, files = { numa_node = node } }
    end
    hardware.add_amd_gpus(plan, gpus)
    hardware.add_pci(plan, "ethernet", "pci0001:00/0001:01:00.0", { numa_node = 0, name = "eno1" })
    hardware.add_pci(
        plan,
        "infiniband",
        "pci0002:00/0002:01:00.0",
        { numa_node = 1, name = "mlx5_0" }
    )
    hardware.add_pci(plan, "slingshot", "pci0003:00/0003:01:00.0", { numa_node = 2, name = "cxi0" })
    local tree = trees.write(plan)

    local function planned(...)
        return shell.output({ "likwid-pin", "--input", tree, ... })
    end

    local function cpus(...)
        return (planned(...):gsub("^[^\n]*\n", ""):gsub("%d+ +(%S+)[^\n]*\n", "%1 "))
    end

    it("get an L3 each, next to their GPU and card", function()
        assert.equal(
            table.concat({
                "Rank  CPUs   Cache  NUMA  GPU  NIC",
                "0     0-3    C0     M0    4    mlx5_0",
                "1     4-7    C1     M0    5    mlx5_0",
                "2     8-11   C2     M1    2    mlx5_0",
                "3     12-15  C3     M1    3    mlx5_0",
                "4     16-19  C4     M2    6    cxi0",
                "5     20-23  C5     M2    7    cxi0",
                "6     24-27  C6     M3    0    cxi0",
                "7     28-31  C7     M3    1    cxi0\n",
            }, "\n"),
            planned("--ranks", "8", "--gpu", "--nic")
        )
    end)

    it("are spread, and straddle only what they must", function()
        assert.equal("0-2 8-10 16-18 24-26 ", cpus("--ranks", "4", "--threads", "3"))
        assert.equal("0-7 8-15 16-23 ", cpus("--ranks", "3"))
        assert.equal("0-15 16-31 ", cpus("--ranks", "2"))
        assert.equal(
            "0-5 6-7,14-15,22-23 8-13 16-21 24-29 ",
            cpus("--ranks", "5", "--threads", "6")
        )
        assert.equal("16-19 24-27 ", cpus("--ranks", "2", "--threads", "4", "-c", "S1"))
    end)

    it("share cores among their own threads only if they must", function()
        assert.equal("0-15,32-47 16-31,48-63 ", cpus("--ranks", "2", "--threads", "32"))
    end)

    it("are printed for srun, Open MPI and OpenMP", function()
        local function as(form)
            return planned("--ranks", "2", "--threads", "2", "--gpu", "--nic", "--plan", form)
        end
        assert.equal("--cpu-bind=mask_cpu:0x300,0x3000000\n", as("srun"))
        assert.equal("rank 0=testnode slot=8-9\nrank 1=testnode slot=24-25\n", as("rankfile"))
        assert.equal(
            "OMP_NUM_THREADS=2 OMP_PLACES={8},{9} OMP_PROC_BIND=true ROCR_VISIBLE_DEVICES=2 LIKWID_NIC=mlx5_0 UCX_NET_DEVICES=mlx5_0:1",
            as("env"):match("[^\n]*")
        )
    end)

    it("are refused if they do not fit", function()
        expect.refusal(
            { "likwid-pin", "--input", tree, "--ranks", "33" },
            "--ranks 33: more ranks than the 32 cores"
        )
        expect.refusal(
            { "likwid-pin", "--input", tree, "--ranks", "3", "--threads", "22" },
            "3 ranks x 22 threads do not fit"
        )
        expect.refusal(
            { "likwid-pin", "--input", trees.make({}), "--ranks", "1", "--gpu" },
            "no GPU is available"
        )
        expect.refusal({ "likwid-pin", "--plan", "srun" }, "needs --ranks")
    end)
end)

describe("as a wrapper, likwid-pin", function()
    local first, second =
        shell.run("likwid-pin --ranks 2 --threads 1").stdout:match("\n0 +(%d+).*\n1 +(%d+)")
    if not first then
        return pending("needs two cores")
    end
    local wrapper = { "likwid-pin", "--threads", "1", shell.build .. "/test/threads" }

    it("takes its rank's share of what Slurm gave all ranks", function()
        local masks = shell.output("likwid-pin --ranks 2 --threads 1 --plan srun"):match("0x.*%x")
        local env = {
            SLURM_LOCALID = "1",
            SLURM_NODEID = "2",
            SLURM_STEP_TASKS_PER_NODE = "3(x2),2",
            SLURM_CPU_BIND_LIST = masks,
        }
        assert.equal(
            second .. "\n",
            shell.output({ "taskset", "-c", first, table.unpack(wrapper) }, { env = env })
        )
        env.SLURM_LOCALID = "2"
        expect.refusal(wrapper, "this is rank 2 of its node, but --ranks is 2", { env = env })
    end)

    it(
        "takes its rank's share of the launcher's CPUs, although the launcher has bound it",
        function()
            local env = {
                OMPI_COMM_WORLD_LOCAL_RANK = "0",
                OMPI_COMM_WORLD_LOCAL_SIZE = "2",
                SLURM_LOCALID = "5",
            }
            assert.equal(
                first .. "\n",
                shell.output({ "taskset", "-c", second, table.unpack(wrapper) }, { env = env })
            )
        end
    )
end)
