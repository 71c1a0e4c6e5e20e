/* hwloc drops GPU-memory nodes, gives nodes without CPUs those of their neighbours and can lose
 * distances, so the node table comes from the kernel's files. */
#include "base/text.h"
#include "discover/kernel.h"
#include "model/fields.h"

#include <inttypes.h>
#include <string.h>

static const char *node_folder(struct job *job, int64_t id)
{
    return job_path(job, NODE_FOLDER "/node%" PRId64, id);
}

/* A node's lines start with "Node 0 "; those of /proc/meminfo do not. */
static int64_t meminfo_bytes(const char *meminfo, const char *key)
{
    const char *line = meminfo ? strstr(meminfo, key) : NULL;
    return scaled(line ? text_number(line + strlen(key), 10) : LIKWID_UNKNOWN, 1024);
}

static const char *read_meminfo(struct job *job, const struct machine *machine, struct root root,
                                int64_t id)
{
    const char *meminfo = root_read(job, root, node_folder(job, id), "meminfo");
    bool whole_machine = machine->nodes.count == 1 && id == 0;
    return !meminfo && whole_machine ? root_read(job, root, "proc", "meminfo") : meminfo;
}

/* A row of another length cannot be matched with the nodes. */
static struct likwid_numbers parse_distances(struct job *job, const char *text, size_t node_count)
{
    struct likwid_numbers distances = {0};
    for (int64_t distance;
         distances.count <= node_count && (distance = text_number(text, 10)) >= 0;) {
        APPEND(job, distances, distance);
        text += strspn(text, " \t");
        text += strcspn(text, " \t");
    }
    return distances.count == node_count ? distances : (struct likwid_numbers){0};
}

static void check_coverage(struct job *job, struct machine *machine, id_set online)
{
    id_set covered = {0};
    size_t claims = 0;
    for (size_t i = 0; i < machine->nodes.count; i++) {
        id_set cpus = machine->nodes.at[i]->cpus;
        for (size_t k = 0; k < cpus.count; k++, claims++)
            APPEND(job, covered, cpus.at[k]);
    }
    set_normalise(&covered);
    if (claims > covered.count)
        machine_warn(job, machine,
                     "several NUMA nodes claim the same CPUs; each CPU is shown in "
                     "the smallest, then first, of them");
    if (covered.count < online.count)
        machine_warn(job, machine, "CPUs %s are online but in no NUMA node",
                     set_to_list(job, set_minus(job, online, covered)));
}

static struct likwid_node *add_node(struct job *job, struct machine *machine, int64_t id,
                                    id_set cpus)
{
    struct likwid_node *node = record_new(job, &node_record);
    node->id = id;
    node->cpus = cpus;
    APPEND(job, machine->nodes, node);
    return node;
}

void read_nodes(struct job *job, struct machine *machine, struct root root, id_set ids)
{
    id_set online = machine_online_cpus(job, machine);
    for (size_t i = 0; i < ids.count; i++) {
        const char *folder = node_folder(job, ids.at[i]);
        id_set cpus = set_and(job, root_cpus(job, root, folder, "cpumap", "cpulist"), online);
        add_node(job, machine, ids.at[i], cpus)->distances =
            parse_distances(job, root_read(job, root, folder, "distance"), ids.count);
    }
    if (!ids.count) /* a kernel without NUMA */
        add_node(job, machine, 0, online);
    for (size_t i = 0; i < machine->nodes.count; i++) {
        struct likwid_node *node = machine->nodes.at[i];
        const char *meminfo = read_meminfo(job, machine, root, node->id);
        node->total_bytes = meminfo_bytes(meminfo, "MemTotal:");
        node->free_bytes = meminfo_bytes(meminfo, "MemFree:");
    }
    check_coverage(job, machine, online);
}

void read_free_memory(struct job *job, struct machine *machine, struct root root)
{
    for (size_t i = 0; i < machine->nodes.count; i++) {
        struct likwid_node *node = machine->nodes.at[i];
        node->free_bytes = meminfo_bytes(read_meminfo(job, machine, root, node->id), "MemFree:");
    }
}

int64_t read_reclaimable_bytes(struct job *job, const struct machine *machine, struct root root,
                               int64_t node)
{
    const char *meminfo = read_meminfo(job, machine, root, node);
    int64_t free_bytes = meminfo_bytes(meminfo, "MemFree:");
    int64_t idle_bytes = meminfo_bytes(meminfo, "Inactive(file):");
    return free_bytes < 0 || idle_bytes < 0 ? free_bytes : free_bytes + idle_bytes;
}
