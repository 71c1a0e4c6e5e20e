-- Builds the packages of the last commit, from clones. It takes root and a Debian-like system.
local expect = require("support.expect")
local shell = require("support.shell")

local function run(line, folder)
    return shell.output(
        "unset CFLAGS BUILD; " .. line,
        { folder = folder, inherit = true, noisy = true, seconds = 600 }
    )
end

local function clone(name)
    local folder = shell.folder() .. "/" .. name
    run("git clone -q " .. shell.quote("file://" .. shell.checkout) .. " " .. shell.quote(folder))
    return folder
end

local function does_the_main_job(prefix)
    local options = { folder = "/" }
    local text = shell.output({ prefix .. "/bin/likwid-topology", "-c", "-g" }, options)
    assert.same(
        expect.rows(shell.output({ "likwid-topology" }), "Cache groups:"),
        expect.rows(text, "Cache groups:")
    )
    expect.well_formed(
        shell.output({ prefix .. "/bin/likwid-topology", "--format", "svg" }, options)
    )
    expect.contains(
        shell.output(
            { prefix .. "/bin/likwid-pin", "-c", "N@N", "cat", "/proc/self/maps" },
            options
        ),
        prefix .. "/libexec"
    )
end

describe("the packages", function()
    local first, second = clone("one"), clone("another one")
    local build = first .. "/build"

    setup(function()
        run("make -s rpm deb", first)
        run("umask 077; touch src/*/*; TZ=Asia/Tokyo make -s rpm deb", second)
    end)

    it("are identical from two builds, and small", function()
        local sums = "sha256sum *.rpm *.deb *.tar.gz"
        assert.equal(run(sums, build), run(sums, second .. "/build"))
        assert.equal(
            "4\n",
            run(
                "find . -maxdepth 1 -size -1000k '(' -name '*.rpm' -o -name '*.deb' ')' | wc -l",
                build
            )
        )
    end)

    it("have no errors in the eyes of lintian and rpmlint", function()
        run("lintian --fail-on error *.deb", build)
        expect.contains(run("rpmlint -r ../packaging/rpmlintrc *.rpm", build), " 0 errors")
    end)

    it("use the system's libraries, conflict with likwid, and have nothing setuid", function()
        assert.matches(
            "libhwloc.*liblua5.*\nConflicts: likwid\n",
            run("dpkg-deb -f likwid-topology_*.deb Depends Conflicts", build)
        )
        assert.matches(
            "libhwloc.*liblua.*\nlikwid\n$",
            run("rpm -qpR *topology-[0-9]*.rpm; rpm -qp --conflicts *topology-[0-9]*.rpm", build)
        )
        assert.is_nil(
            run("echo; rpm -qplv *.rpm; for deb in *.deb; do dpkg-deb -c $deb; done", build):find(
                "\n%-%S*[sS]"
            )
        )
    end)

    for kind, commands in pairs({
        deb = {
            prepare = "mkdir -p $R/var/lib/dpkg/info $R/var/lib/dpkg/updates && touch $R/var/lib/dpkg/status",
            install = "dpkg --root=$R --log=/dev/null --force-depends -i *.deb",
            remove = "dpkg --root=$R --log=/dev/null --force-depends -P likwid-topology likwid-topology-dev",
        },
        rpm = {
            prepare = "rpm --root $R --initdb",
            install = "rpm --root $R --nodeps --noscripts --replacepkgs -U *.rpm",
            remove = "rpm --root $R --nodeps --noscripts -e likwid-topology likwid-topology-devel",
        },
    }) do
        it("install as " .. kind .. ", work, and leave a site's filter alone", function()
            local root = shell.folder()
            local function step(name)
                run("R=" .. root .. "; " .. commands[name], build)
            end
            step("prepare")
            step("install")
            does_the_main_job(root .. "/usr")
            assert.is_string(shell.read(root .. "/usr/include/likwid-topology.h"))
            local own = shell.write(root .. "/usr/share/likwid/filter/own.lua", "")
            step("install")
            step("remove")
            assert.equal(own .. "\n", run("find " .. root .. "/usr ! -type d"))
        end)
    end

    it("also come from a plain rpmbuild -ba", function()
        local home = shell.folder()
        run(
            "mkdir -p rpmbuild/SOURCES && cp "
                .. build
                .. "/*.tar.gz rpmbuild/SOURCES && tar -xf "
                .. build
                .. "/*.tar.gz",
            home
        )
        run("HOME=$PWD rpmbuild -ba likwid-topology-*/packaging/likwid-topology.spec", home)
        assert.is_true(tonumber(run("find rpmbuild -name '*.rpm' | wc -l", home)) >= 3)
    end)
end)

describe("a clone", function()
    it("runs, installs, and is then not needed", function()
        local folder, prefix = clone("a clone"), shell.folder()
        expect.contains(run("make -j2 run", folder), "Hardware Thread Topology")
        run("make -s install PREFIX=" .. prefix .. " && rm -rf " .. shell.quote(folder), folder)
        does_the_main_job(prefix)
    end)
end)
