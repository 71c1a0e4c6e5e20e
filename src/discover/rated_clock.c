/* The nominal clock, as far as files state it. */
#include "base/text.h"
#include "discover/kernel.h"

#include <string.h>

int64_t clock_in_brand(const char *name)
{
    const char *at = name ? strstr(name, "@ ") : NULL;
    return at && strstr(at, "GHz") ? text_decimal(at + 2, 1000000000) : LIKWID_UNKNOWN;
}

/* cpuinfo_max_freq is left out on purpose: it may include boost. */
int64_t read_rated_clock(struct job *job, const struct machine *machine, struct root root)
{
    const char *folder = cpu_folder(job, machine->cpus.at[0]->id, "");
    int64_t hz = scaled(root_number(job, root, folder, "cpufreq/base_frequency"), 1000);
    if (hz <= 0)
        hz = scaled(root_number(job, root, folder, "acpi_cppc/nominal_freq"), 1000000);
    if (hz <= 0 && machine->processor->revision) /* POWER */
        hz = text_decimal(text_after_key(root_read_start(job, root, "proc", "cpuinfo"), "clock"),
                          1000000);
    return hz > 0 ? hz : clock_in_brand(machine->processor->name);
}
