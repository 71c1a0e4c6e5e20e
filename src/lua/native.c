#include "lua/native.h"

#include "base/text.h"
#include "commit.h"
#include "config.h"

#include <errno.h>
#include <string.h>

enum { MAX_TEXT_FILE_BYTES = 16 << 20 };

int push_failure(lua_State *lua, const char *message)
{
    lua_pushnil(lua);
    lua_pushstring(lua, message);
    return 2;
}

int push_errno(lua_State *lua)
{
    return push_failure(lua, strerror(errno));
}

int push_outcome(lua_State *lua, const struct likwid_error *error)
{
    if (error->status != LIKWID_OK)
        return push_failure(lua, error->message);
    lua_pushboolean(lua, true);
    return 1;
}

const char *check_text(lua_State *lua, int argument)
{
    size_t length;
    const char *text = luaL_checklstring(lua, argument, &length);
    luaL_argcheck(lua, strlen(text) == length, argument, "holds a NUL");
    return text;
}

struct likwid_numbers check_numbers(lua_State *lua, int argument)
{
    luaL_checktype(lua, argument, LUA_TTABLE);
    size_t count = lua_rawlen(lua, argument);
    int64_t *numbers = lua_newuserdata(lua, count * sizeof *numbers);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(lua, argument, (lua_Integer)i + 1);
        numbers[i] = luaL_checkinteger(lua, -1);
        lua_pop(lua, 1);
    }
    return (struct likwid_numbers){count, numbers};
}

void push_numbers(lua_State *lua, struct likwid_numbers numbers)
{
    lua_createtable(lua, (int)numbers.count, 0);
    for (size_t i = 0; i < numbers.count; i++) {
        if (numbers.at[i] == LIKWID_UNKNOWN)
            continue;
        lua_pushinteger(lua, numbers.at[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}

int run_lua_job(lua_State *lua, job_work *work)
{
    struct arena arena = {0};
    struct likwid_error error;
    int top = lua_gettop(lua);
    enum likwid_status status = job_run(&arena, work, lua, &error);
    arena_release(&arena);
    return status == LIKWID_OK ? lua_gettop(lua) - top : push_failure(lua, error.message);
}

struct bytes read_text_file(struct job *job, const char *path)
{
    int fd = file_open(job, path);
    if (fd < 0)
        job_fail_errno(job, "cannot open %s", path);
    struct bytes raw = file_read(job, fd, MAX_TEXT_FILE_BYTES);
    if (!raw.at)
        job_fail_errno(job, "cannot read %s", path);
    if (raw.length > MAX_TEXT_FILE_BYTES)
        job_fail(job, "%s is larger than the limit of %d MB", path, MAX_TEXT_FILE_BYTES >> 20);
    return file_decode(job, raw);
}

static int clean(lua_State *lua)
{
    size_t length;
    const char *text = luaL_checklstring(lua, 1, &length);
    luaL_Buffer buffer;
    luaL_pushresultsize(&buffer, text_clean(luaL_buffinitsize(lua, &buffer, length), text, length));
    return 1;
}

void set_text(lua_State *lua, const char *name, const char *text)
{
    lua_pushstring(lua, text);
    lua_setfield(lua, -2, name);
}

void open_native(lua_State *lua, const char *prefix)
{
    static const luaL_Reg text_functions[] = {{"clean", clean}, {NULL, NULL}};
    const luaL_Reg *const parts[] = {text_functions,      topology_functions, json_functions,
                                     file_functions,      write_functions,    process_functions,
                                     placement_functions, script_functions,   stream_functions};
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, "_LOADED");
    lua_newtable(lua);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        luaL_setfuncs(lua, parts[i], 0);
    set_text(lua, "prefix", prefix);
    set_text(lua, "version", VERSION);
    set_text(lua, "commit", COMMIT);
    lua_pushboolean(lua, WITH_NVIDIA);
    lua_setfield(lua, -2, "with_nvidia");
    lua_pushboolean(lua, WITH_ROCM);
    lua_setfield(lua, -2, "with_rocm");
    lua_setfield(lua, -2, "likwid.native");
    lua_pop(lua, 1);
}
