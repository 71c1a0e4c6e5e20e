#pragma once

#include <sched.h>
#include <stdio.h>

/* Prints the CPUs on which the calling thread may run, as one line. */
static inline void report_affinity(void)
{
    cpu_set_t cpus;
    const char *separator = "";
    sched_getaffinity(0, sizeof cpus, &cpus);
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, &cpus)) {
            printf("%s%zu", separator, cpu);
            separator = ",";
        }
    }
    putchar('\n');
}
