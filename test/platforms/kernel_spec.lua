-- The live code on a real kernel, under qemu: 2 sockets x 2 dies x 2 cores x 2 threads, and a third
-- NUMA node without CPUs. guest-init asks the questions.
local expect = require("support.expect")
local format = require("likwid.format")
local lists = require("likwid.lists")
local shell = require("support.shell")
local trees = require("support.trees")

local LONG = { inherit = true, noisy = true, seconds = 400 }

local function make_initrd()
    local root = shell.folder()
    trees.write(trees.plan({ cores = 3 }), root .. "/recording")
    shell.write(root .. "/etc/passwd", "nobody:x:65534:65534::/:/bin/sh\n")
    shell.output({
        "sh",
        "-ec",
        [[
        root=$1 build=$2
        chmod 755 "$root"
        mkdir "$root/bin" "$root/proc" "$root/sys" "$root/dev"
        make -s -o all install BUILD="$build" PREFIX="$root/opt"
        cp "$build/test/threads" "$(command -v numactl)" "$root/opt/bin"
        cp /bin/busybox "$root/bin" && cp test/platforms/guest-init "$root/init"
        for applet in $(busybox --list); do [ -e "$root/bin/$applet" ] || ln -s busybox "$root/bin/$applet"; done
        ldd "$root"/opt/bin/* | grep -o '/[^ ]* (' | tr -d ' (' | sort -u | xargs cp -L --parents -t "$root"
        cd "$root" && find . | cpio --quiet -o -H newc >"$root.cpio"
    ]],
        "sh",
        root,
        shell.build,
    }, LONG)
    return root .. ".cpio"
end

local function boot()
    local folder = shell.build .. "/platforms/kernel"
    local package = shell
        .output("apt-cache depends linux-image-cloud-amd64", LONG)
        :match("Depends: (linux%-image%S+)")
    shell.output({ "test/platforms/fetch", "amd64", folder, package }, LONG)
    local console = shell.output(
        ([[qemu-system-x86_64 -nographic -no-reboot -nic none -m 1536 -cpu Nehalem,level=31,vendor=GenuineIntel \
        -accel tcg,thread=single -smp 16,sockets=2,dies=2,cores=2,threads=2 \
        -object memory-backend-ram,id=m0,size=512M -numa node,cpus=0-7,memdev=m0 \
        -object memory-backend-ram,id=m1,size=512M -numa node,cpus=8-15,memdev=m1 \
        -object memory-backend-ram,id=m2,size=512M -numa node,memdev=m2 \
        -kernel %s/root/boot/vmlinuz-* -initrd %s -append 'console=ttyS0 loglevel=0 panic=-1']]):format(
            shell.quote(folder),
            make_initrd()
        ),
        LONG
    )
    local answers = {}
    for name, answer in console:gsub("\r", ""):gsub("@@ ", "\0\0"):gmatch("\0(%w+)\n([^\0]*)") do
        answers[name] = answer
    end
    assert(answers["end"], console)
    return answers
end

describe("on a NUMA kernel", function()
    local answers

    setup(function()
        answers = boot()
    end)

    it("cores and dies are the kernel's, and domains are numactl's", function()
        local machine, lines = expect.decode(answers.whole), {}
        for _, cpu in ipairs(machine.cpus) do
            local die = machine.dies[2 * cpu.socket + cpu.die + 1]
            lists.extend(
                lines,
                { format.ranges(machine.cores[cpu.core + 1].cpus), format.ranges(die.cpus) }
            )
        end
        assert.equal(answers.kernel, table.concat(lines, "\n") .. "\n")
        assert.same(
            { 2, 4, 3, {} },
            { #machine.sockets, #machine.dies, #machine.nodes, machine.nodes[3].cpus }
        )
        for _, node in ipairs(machine.nodes) do
            local cpus = node.cpus[1] and " " .. table.concat(node.cpus, " ") or ""
            expect.contains(
                answers.numactl,
                ("node %d cpus:%s\nnode %d size: %d MB"):format(
                    node.id,
                    cpus,
                    node.id,
                    node.total_bytes >> 20
                )
            )
            expect.contains(
                answers.numactl,
                ("%d:  %s"):format(node.id, table.concat(node.distances, "  "))
            )
        end
    end)

    it("threads are pinned across sockets", function()
        assert.equal("0\n8\n2\n10\n", answers.threads)
    end)

    it("memory is bound, interleaved and swept", function()
        assert.same({ "bind:1\n", "interleave:0-1\n" }, { answers.bind, answers.interleave })
        assert.matches("N1=%d", answers.pages)
        expect.lacks(answers.pages, "N0=")
        assert.matches("swept [23]%d%d MiB of NUMA domain 1", answers.sweep)
    end)

    it("offline CPUs are in no list, also while they come and go", function()
        assert.same({ "( 5 14 15 )" }, expect.rows(answers.offline, "Offline CPUs:"))
        assert.same(
            { "( 0 1 2 3 4 6 7 )", "( 8 9 10 11 12 13 )", "( )" },
            expect.rows(answers.offline, "Processors:")
        )
        assert.equal(("2\n"):rep(8), answers.hotplug)
    end)

    it("an unprivileged user gets the same", function()
        assert.equal(answers.offline:gsub("Free[^\n]*", ""), (answers.user:gsub("Free[^\n]*", "")))
        assert.equal("3\n", answers.replay)
    end)

    it("a cpuset hides nothing, but limits what is available", function()
        local machine = expect.decode(answers.cpuset)
        assert.same(
            { 13, 3, { 2, 8 } },
            { #machine.cpus, #machine.nodes, require("likwid.views").available(machine) }
        )
        assert.equal("8\n2\n", answers.confined)
    end)

    it("--measure stays inside the cpuset and the memory limit", function()
        local paths = lists.map(
            expect.decode(answers.measure).measurements.memory_paths,
            function(path)
                return path.cpu_node
                    .. ">"
                    .. path.memory_node
                    .. (path.size_bytes <= 40 << 20 and "" or " too large")
            end
        )
        assert.same({ "0>1", "1>1", "0>2", "1>2" }, paths)
    end)
end)
