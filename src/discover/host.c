#include "base/text.h"
#include "discover/kernel.h"

#include <sys/utsname.h>

static void read_recorded_names(struct job *job, struct likwid_host *host, struct root root)
{
    /* hwloc-gather-topology saves here what no file of the kernel holds. */
    const char *saved = root_read(job, root, "proc", "hwloc-nofile-info");
    host->name = text_keep(job, root_read(job, root, "proc/sys/kernel", "hostname"));
    host->architecture = text_keep(job, root_read(job, root, "proc/sys/kernel", "arch"));
    if (!host->name)
        host->name = text_value(job, saved, "HostName");
    if (!host->architecture)
        host->architecture = text_value(job, saved, "Architecture");
}

void read_host(struct job *job, struct machine *machine, struct root root)
{
    struct likwid_host *host = machine->host;
    struct utsname system;
    if (!root.live) {
        read_recorded_names(job, host, root);
    } else if (uname(&system) == 0) {
        host->name = text_keep(job, system.nodename);
        host->architecture = text_keep(job, system.machine);
    }
    host->hypervisor = text_keep(job, root_read(job, root, "sys/hypervisor", "type"));
    /* Only x86, where every processor has "fpu", has a flag whose absence says something. */
    if (host->hypervisor || processor_has(machine->processor, "hypervisor"))
        host->is_guest = true;
    else if (machine->processor->family >= 0 && processor_has(machine->processor, "fpu"))
        host->is_guest = false;
}
