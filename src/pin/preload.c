/* Preloaded into a program by likwid-pin, this pins each thread as it starts. LIKWID_PIN lists the
 * CPUs for new threads, and last the one for the main thread. It never prints. */
#include "base/mask.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { EVERY_CPU = -1 };

struct start {
    void *(*routine)(void *);
    void *argument;
    int cpu;
};

static pthread_once_t once = PTHREAD_ONCE_INIT;
static __typeof__(pthread_create) *real_create;
static int cpus[MAX_CPU_ID + 1];
static size_t cpu_count;
static char *skip_mask;
static atomic_size_t threads_created;
static atomic_size_t threads_pinned;

/* On the heap, since a thread's stack may be tiny. */
static void pin(int cpu)
{
    struct mask *mask = calloc(1, sizeof *mask);
    if (!mask)
        return;
    mask_add(mask, cpu);
    for (size_t i = 0; cpu == EVERY_CPU && i < cpu_count; i++)
        mask_add(mask, cpus[i]);
    mask_bind_thread(mask);
    free(mask);
}

static void read_settings(void)
{
    void *found = dlsym(RTLD_NEXT, "pthread_create");
    memcpy(&real_create, &found, sizeof found);
    char *next = getenv("LIKWID_PIN");
    while (next && isdigit((unsigned char)*next) && cpu_count <= MAX_CPU_ID) {
        cpus[cpu_count++] = (int)strtol(next, &next, 10);
        next += *next == ',';
    }
    const char *skip = getenv("LIKWID_SKIP");
    skip_mask = skip ? strdup(skip) : NULL;
}

/* Another library's constructor may start a thread before this runs; hence `once`. */
__attribute__((constructor)) static void pin_main_thread(void)
{
    int before = errno;
    pthread_once(&once, read_settings);
    if (cpu_count)
        pin(cpus[cpu_count - 1]);
    errno = before;
}

/* The mask is hexadecimal and of any length. The x of a leading 0x counts as 0. */
static bool is_skipped(size_t thread)
{
    size_t digits = skip_mask ? strlen(skip_mask) : 0;
    if (thread / 4 >= digits)
        return false;
    const char digit[] = {skip_mask[digits - 1 - thread / 4], '\0'};
    return strtol(digit, NULL, 16) >> thread % 4 & 1;
}

static void *pin_and_start(void *argument)
{
    struct start start = *(struct start *)argument;
    free(argument);
    pin(start.cpu);
    return start.routine(start.argument);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                   void *argument)
{
    pthread_once(&once, read_settings);
    if (!cpu_count)
        return real_create(thread, attributes, routine, argument);
    struct start *start = malloc(sizeof *start);
    if (!start)
        return EAGAIN;
    int cpu = is_skipped(threads_created++) ? EVERY_CPU : cpus[threads_pinned++ % cpu_count];
    *start = (struct start){routine, argument, cpu};
    int status = real_create(thread, attributes, pin_and_start, start);
    if (status)
        free(start);
    return status;
}
