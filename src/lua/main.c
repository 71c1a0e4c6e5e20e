/* Every program is this host, which runs share/likwid/lua/PROGRAM.lua of its own installation. */
#include "lua/native.h"

#include <limits.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* A user's script needs line numbers in our modules, and its finalizers run; so does the leak
 * checker. Otherwise, compiling and closing the state only take time. */
#ifdef __SANITIZE_ADDRESS__
#define IS_IN_A_HURRY false
#else
#define IS_IN_A_HURRY (strcmp(PROGRAM, "likwid-lua") != 0)
#endif

/* The folder above the one that holds this program. Some containers have no /proc. */
static bool find_prefix(char *prefix)
{
    const char *started_as = (const char *)getauxval(AT_EXECFN); /* NOLINT(*-int-to-ptr) */
    ssize_t length = readlink("/proc/self/exe", prefix, PATH_MAX - 1);
    if (length > 0)
        prefix[length] = '\0';
    else if (!started_as || !realpath(started_as, prefix))
        return false;
    for (int level = 0; level < 2 && strrchr(prefix, '/'); level++)
        *strrchr(prefix, '/') = '\0';
    return true;
}

/* Debug lines need line numbers, which the bytecode lacks. A false alarm only costs time. */
static bool may_be_verbose(char **arguments)
{
    for (; *arguments; arguments++)
        if (**arguments == '-' && (strchr(*arguments, 'V') || strstr(*arguments, "-verb")))
            return true;
    return false;
}

/* The script gets a list of the arguments, and returns the exit status. */
static int protected_main(lua_State *lua)
{
    char **arguments = lua_touserdata(lua, 1);
    char prefix[PATH_MAX];
    if (!find_prefix(prefix))
        return luaL_error(lua, "cannot tell where this program is installed");
    luaL_openlibs(lua);
    open_native(lua, prefix);
    install_searcher(lua, prefix);
    if (IS_IN_A_HURRY && !may_be_verbose(arguments))
        use_bytecode(lua_pushfstring(lua, "%s/libexec/likwid-topology/bytecode", prefix));
    if (!load_script(lua, lua_pushfstring(lua, "%s/share/likwid/lua/" PROGRAM ".lua", prefix)))
        return lua_error(lua);
    lua_newtable(lua);
    for (int i = 1; arguments[0] && arguments[i]; i++) {
        lua_pushstring(lua, arguments[i]);
        lua_rawseti(lua, -2, i);
    }
    lua_call(lua, 1, 1);
    return 1;
}

int main(int count, char **arguments)
{
    (void)count;
    lua_State *lua = new_lua_state();
    if (!lua) {
        fputs(PROGRAM ": out of memory\n", stderr);
        return EXIT_FAILURE;
    }
    lua_pushcfunction(lua, protected_main);
    lua_pushlightuserdata(lua, arguments);
    int status = EXIT_FAILURE;
    if (lua_pcall(lua, 1, 1, 0) == LUA_OK)
        status = (int)lua_tointeger(lua, -1);
    else
        fprintf(stderr, PROGRAM ": %s\n", luaL_tolstring(lua, -1, NULL));
    if (!IS_IN_A_HURRY)
        lua_close(lua);
    return status;
}
