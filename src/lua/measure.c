/* Measuring, with a line of progress on a terminal. */
#include "measure/measure.h"

#include "lua/native.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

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

int measure_topology(lua_State *lua)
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
