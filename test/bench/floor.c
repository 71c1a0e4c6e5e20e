/* The least that a program on our libraries can do: a lean hwloc topology and an empty Lua state.
 */
#include <hwloc.h>
#include <jansson.h>
#include <lauxlib.h>
#include <lualib.h>
#include <stdlib.h>

int main(void)
{
    hwloc_topology_t topology;
    setenv("HWLOC_PLUGINS_PATH", "", 1);
    setenv("HWLOC_COMPONENTS", "linux,stop", 1);
    setenv("HWLOC_ALLOW", "all", 1);
    json_decref(json_array());
    luaL_openlibs(luaL_newstate());
    return hwloc_topology_init(&topology) || hwloc_topology_load(topology);
}
