/* floor ROOT [BYTECODE...]: the part of a report that is spent inside our libraries. hwloc reads
 * the machine, with our settings. With scripts, Lua loads them and the loader looks for CUDA.
 * Nothing runs, and nothing is printed. */
#include <dlfcn.h>
#include <hwloc.h>
#include <jansson.h>
#include <lauxlib.h>
#include <lualib.h>
#include <stdlib.h>
#include <string.h>

static int load_topology(const char *root)
{
    hwloc_topology_t topology;
    setenv("HWLOC_PLUGINS_PATH", "", 1);
    setenv("HWLOC_COMPONENTS", "linux,stop", 1);
    if (strcmp(root, "/") == 0)
        setenv("HWLOC_ALLOW", "all", 1);
    else
        setenv("HWLOC_FSROOT", root, 1);
    return hwloc_topology_init(&topology) ||
           hwloc_topology_set_icache_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_ALL) ||
           hwloc_topology_set_flags(
               topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED | HWLOC_TOPOLOGY_FLAG_NO_DISTANCES |
                             HWLOC_TOPOLOGY_FLAG_NO_MEMATTRS | HWLOC_TOPOLOGY_FLAG_NO_CPUKINDS) ||
           hwloc_topology_load(topology);
}

static int load_scripts(char **paths)
{
    lua_State *lua = luaL_newstate();
    lua_gc(lua, LUA_GCSTOP, 0);
    luaL_openlibs(lua);
    for (; *paths; paths++, lua_pop(lua, 1))
        if (luaL_loadfile(lua, *paths))
            return 1;
    dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    return 0;
}

int main(int count, char **arguments)
{
    json_decref(json_array());
    return count < 2 || load_topology(arguments[1]) || (count > 2 && load_scripts(arguments + 2));
}
