/* Handles. They stay inside our own modules: scripts see only tables. */
#include "lua/native.h"
#include "measure/measure.h"
#include "model/fields.h"
#include "model/snapshot.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define HANDLE "likwid.handle"
#define ERASE_LINE "\r\033[K"

likwid_topology *check_topology(lua_State *lua, int argument)
{
    likwid_topology *topology = *(likwid_topology **)luaL_checkudata(lua, argument, HANDLE);
    luaL_argcheck(lua, topology, argument, "it is closed");
    return topology;
}

static int push_outcome(lua_State *lua, const struct likwid_error *error)
{
    if (error->status != LIKWID_OK)
        return push_failure(lua, error->message);
    lua_pushboolean(lua, true);
    return 1;
}

static int close_handle(lua_State *lua)
{
    likwid_topology **slot = luaL_checkudata(lua, 1, HANDLE);
    likwid_topology_close(*slot);
    *slot = NULL;
    return 0;
}

static int probe(lua_State *lua)
{
    struct likwid_error error;
    likwid_topology_probe(check_topology(lua, 1), (unsigned)luaL_checkinteger(lua, 2), &error);
    return push_outcome(lua, &error);
}

static int drop_gpus(lua_State *lua)
{
    likwid_topology *topology = check_topology(lua, 1);
    topology->machine->gpus = (gpu_list){0};
    topology->probed |= LIKWID_PROBE_GPUS;
    return 0;
}

static void snapshot_job(struct job *job, void *lua)
{
    const struct machine *machine = check_topology(lua, 1)->machine;
    lua_pushstring(lua, snapshot_write(job, machine, lua_toboolean(lua, 2)));
}

BIND_JOB(snapshot)

static int fingerprint(lua_State *lua)
{
    const struct machine *machine = check_topology(lua, 1)->machine;
    lua_pushinteger(lua, (lua_Integer)record_fingerprint(&machine_record, machine));
    return 1;
}

static bool erase_progress(void)
{
    return write(STDERR_FILENO, ERASE_LINE, sizeof ERASE_LINE - 1) > 0;
}

static void erase_progress_and_die(int number)
{
    erase_progress();
    signal(number, SIG_DFL);
    raise(number);
}

static void show_progress(const char *stage, size_t done, size_t total)
{
    if (isatty(STDERR_FILENO) && total)
        fprintf(stderr, ERASE_LINE "Measuring %s: %zu of %zu done", stage, done, total);
}

static int measure(lua_State *lua)
{
    likwid_topology *topology = check_topology(lua, 1);
    luaL_argcheck(lua, topology->root.live, 1, "it is a recording");
    struct measure_plan plan = {topology->machine, topology->root, check_numbers(lua, 2),
                                show_progress};
    bool on_terminal = isatty(STDERR_FILENO);
    sighandler_t before = signal(SIGINT, erase_progress_and_die);
    if (!on_terminal || before == SIG_IGN)
        signal(SIGINT, before);
    struct likwid_error error;
    job_run(&topology->arena, measure_machine, &plan, &error);
    signal(SIGINT, before);
    if (on_terminal)
        erase_progress();
    return push_outcome(lua, &error);
}

static int open_handle(lua_State *lua)
{
    static const char *const kinds[] = {"live",   "path",      "stdin", "text",
                                        "cached", "synthetic", "cpuid", NULL};
    static const luaL_Reg methods[] = {{"export", export_machine},
                                       {"probe", probe},
                                       {"drop_gpus", drop_gpus},
                                       {"snapshot", snapshot},
                                       {"fingerprint", fingerprint},
                                       {"measure", measure},
                                       {"close", close_handle},
                                       {"__gc", close_handle},
                                       {NULL, NULL}};
    struct source source = {.kind = (enum source_kind)luaL_checkoption(lua, 1, NULL, kinds)};
    source.text = luaL_optlstring(lua, 2, "", &source.length);
    likwid_topology **slot = lua_newuserdata(lua, sizeof(likwid_topology *));
    *slot = NULL;
    if (luaL_newmetatable(lua, HANDLE)) {
        luaL_setfuncs(lua, methods, 0);
        lua_pushvalue(lua, -1);
        lua_setfield(lua, -2, "__index");
    }
    lua_setmetatable(lua, -2);
    struct likwid_error error;
    *slot = topology_open(source, &error);
    return *slot ? 1 : push_failure(lua, error.message);
}

const luaL_Reg topology_functions[] = {{"open", open_handle},
                                       {"describe", describe_machine},
                                       {"probed_fields", list_probed_fields},
                                       {NULL, NULL}};
