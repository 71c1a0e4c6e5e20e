/* Starting other programs, always without a shell. */
#include "lua/native.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

/* The strings stay alive in the table, and the array in a value that is left on the stack. */
static char **check_arguments(lua_State *lua, int argument)
{
    luaL_checktype(lua, argument, LUA_TTABLE);
    size_t count = lua_rawlen(lua, argument);
    char **arguments = lua_newuserdata(lua, (count + 1) * sizeof *arguments);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(lua, argument, (lua_Integer)i + 1);
        luaL_checktype(lua, -1, LUA_TSTRING);
        arguments[i] = (char *)lua_tostring(lua, -1);
        lua_pop(lua, 1);
    }
    arguments[count] = NULL;
    return arguments;
}

static int execute(lua_State *lua)
{
    const char *path = check_text(lua, 1);
    char **arguments = check_arguments(lua, 2);
    fflush(NULL);
    execvp(path, arguments);
    return push_errno(lua);
}

static int spawn(pid_t *child, char **arguments, const char *output_path, const sigset_t *mask)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output_path,
                                     O_WRONLY | O_CREAT | O_EXCL, 0600);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    errno = posix_spawn(child, arguments[0], &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return errno;
}

/* A request to end goes to the child, so that our caller lives to clean up after it. */
static int await(pid_t child, const sigset_t *awaited)
{
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        int number = sigwaitinfo(awaited, NULL);
        if (number > 0 && number != SIGCHLD)
            kill(child, number);
    }
    return status;
}

static int run(lua_State *lua)
{
    const char *output_path = check_text(lua, 2);
    char **arguments = check_arguments(lua, 1);
    static const int numbers[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t awaited;
    sigset_t before;
    sigemptyset(&awaited);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&awaited, numbers[i]);
    signal(SIGCHLD, SIG_DFL); /* if it came to us ignored, there would be no status */
    sigprocmask(SIG_BLOCK, &awaited, &before);
    pid_t child;
    int cause = spawn(&child, arguments, output_path, &before);
    int status = cause ? 0 : await(child, &awaited);
    sigprocmask(SIG_SETMASK, &before, NULL);
    errno = cause;
    if (cause)
        return push_errno(lua);
    lua_pushinteger(lua, WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status));
    return 1;
}

static int set_variable(lua_State *lua)
{
    const char *name = check_text(lua, 1);
    if (lua_isnoneornil(lua, 2) ? unsetenv(name) : setenv(name, check_text(lua, 2), 1))
        return luaL_error(lua, "cannot set %s", name);
    return 0;
}

static int host_name(lua_State *lua)
{
    struct utsname system;
    lua_pushstring(lua, uname(&system) ? "unknown" : system.nodename);
    return 1;
}

static int process_id(lua_State *lua)
{
    lua_pushinteger(lua, getpid());
    return 1;
}

const luaL_Reg process_functions[] = {{"execute", execute},       {"run", run},
                                      {"setenv", set_variable},   {"host_name", host_name},
                                      {"process_id", process_id}, {NULL, NULL}};
