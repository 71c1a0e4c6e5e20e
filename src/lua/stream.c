/* Hands the nodes of a stream to a Lua function, one at a time. */
#include "stream/stream.h"

#include "lua/native.h"

#include <unistd.h>

enum { PATH_ARGUMENT = 1, VISIT_ARGUMENT = 2 };

static bool visit(struct job *job, void *lua, struct stream_entry entry)
{
    int top = lua_gettop(lua);
    lua_pushvalue(lua, VISIT_ARGUMENT);
    lua_pushstring(lua, *entry.label ? entry.label : NULL);
    if (entry.noise) {
        lua_pushnil(lua);
        lua_pushfstring(lua, "no snapshot, but: %s", entry.noise);
    } else {
        push_handle(lua, (struct source){SOURCE_TEXT, entry.text.at, entry.text.length});
    }
    bool is_machine = lua_isuserdata(lua, -1);
    if (lua_pcall(lua, lua_gettop(lua) - top - 1, 0, 0) != LUA_OK)
        job_fail(job, "%s", luaL_tolstring(lua, -1, NULL));
    return is_machine;
}

static void read_stream_job(struct job *job, void *lua)
{
    bool is_stdin = lua_isnil(lua, PATH_ARGUMENT);
    int fd = is_stdin ? STDIN_FILENO : file_open(job, check_text(lua, PATH_ARGUMENT));
    if (fd < 0)
        job_fail_errno(job, "cannot open");
    stream_split(job, fd, (struct stream_reader){visit, lua});
    lua_pushboolean(lua, true);
}

BIND_JOB(read_stream)

const luaL_Reg stream_functions[] = {{"read_stream", read_stream}, {NULL, NULL}};
