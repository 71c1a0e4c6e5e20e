local expect = require("support.expect")
local lfs = require("lfs")
local native = require("likwid.native")
local shell = require("support.shell")
local trees = require("support.trees")

describe("-o", function()
    local tree, folder = trees.make({}), nil
    local text, csv = expect.topology(tree), expect.topology(tree, "-O")

    local function command(...)
        return { "likwid-topology", "--input", tree, ... }
    end

    local function written(name, ...)
        assert.equal("", shell.output(command("-o", name, ...), { folder = folder }))
        assert.same({ name }, shell.names_in(folder))
        return shell.read(folder .. "/" .. name)
    end

    before_each(function()
        folder = shell.folder()
    end)

    for name, expected in pairs({
        ["x.txt"] = text,
        ["x.csv"] = csv,
        ["x."] = csv,
        json = csv,
        ["a b;$(c).txt"] = text,
    }) do
        it("picks the format of '" .. name .. "'", function()
            assert.equal(expected, written(name))
        end)
    end

    it("writes CSV to a .txt file with -O, and the boxes with -g", function()
        assert.equal(csv, written("x.txt", "-O"))
        assert.equal(expect.topology(tree, "-g"), written("x.txt", "-g"))
    end)

    it("lets --format beat the suffix, and the last -o win", function()
        assert.equal(csv, written("mycsv.json", "--format", "csv"))
        shell.output(command("-o", "first.txt", "-o", "mycsv.json"), { folder = folder })
        assert.same({ "mycsv.json" }, shell.names_in(folder))
    end)

    it("warns of an unknown suffix and writes CSV", function()
        local result = shell.run(command("-o", folder .. "/x.TXT"))
        assert.same({ 0, csv }, { result.status, shell.read(folder .. "/x.TXT") })
        expect.contains(result.stderr, "warning: there is no filter for the suffix .TXT")
    end)

    it("puts the short host name for %h", function()
        shell.output(command("-o", folder .. "/o_%h_%j.txt"))
        assert.same(
            { "o_" .. native.host_name():match("^[^.]*") .. "_%j.txt" },
            shell.names_in(folder)
        )
    end)

    it("keeps an older file's permissions", function()
        shell.output("umask 077; echo old >x.txt", { folder = folder })
        assert.equal(text, written("x.txt"))
        assert.equal("rw-------", lfs.attributes(folder .. "/x.txt", "permissions"))
    end)

    it("writes to pipes and open descriptors directly", function()
        local line = "likwid-topology --input " .. tree
        assert.equal(
            "old\n" .. text,
            shell.output(
                "echo old >log; " .. line .. " -o /dev/stdout >>log; cat log",
                { folder = folder }
            )
        )
        assert.equal(
            text,
            shell.output(
                "mkfifo p.txt; cat p.txt & " .. line .. " -o p.txt; wait",
                { folder = folder }
            )
        )
        assert.equal("named pipe", lfs.attributes(folder .. "/p.txt", "mode"))
    end)

    it("names what it cannot write", function()
        expect.refusal(command("-o", folder .. "/no/x.txt"), "No such file or directory")
        expect.refusal(command("-o", folder .. "/"), "names a folder")
        expect.refusal(command("-o", "/dev/full"), "No space left on device")
        expect.refusal("likwid-topology >/dev/full", "standard output: No space left on device")
        expect.refusal("likwid-topology -h >/dev/full", "No space left on device")
    end)

    it("keeps the older file when the new one does not fit", function()
        shell.write(folder .. "/x.txt", "old")
        expect.refusal(
            "ulimit -f 1; likwid-topology -o x.txt",
            "File too large",
            { folder = folder }
        )
        assert.same(
            { "old", { "x.txt" } },
            { shell.read(folder .. "/x.txt"), shell.names_in(folder) }
        )
    end)

    it("keeps the older file when it is killed", function()
        shell.write(folder .. "/x.txt", "old")
        local filter = shell.file(
            "f.lua",
            'return { render = function() os.execute("kill -9 $PPID") return "new" end }'
        )
        assert.equal(137, shell.run(command("--format", filter, "-o", folder .. "/x.txt")).status)
        assert.same(
            { "old", { "x.txt" } },
            { shell.read(folder .. "/x.txt"), shell.names_in(folder) }
        )
    end)

    it("ends quietly when the reader of its pipe has gone", function()
        assert.equal("x", shell.output([[likwid-topology --eval '("x"):rep(1 << 20)' | head -c 1]]))
    end)
end)
