/* The CPU record of PAPI's sysdetect component, as a view of the machine. */
#include "base/text.h"
#include "library/topology.h"

struct request {
    const struct machine *machine;
    struct likwid_papi_cpu *result;
};

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static void count_cores(const struct machine *machine, struct likwid_papi_cpu *cpu)
{
    for (size_t i = 0; i < machine->sockets.count; i++) {
        id_set cpus = machine->sockets.at[i]->cpus;
        int64_t cores = 0;
        for (size_t k = 0; k < cpus.count; k++) {
            int64_t thread = machine_cpu(machine, cpus.at[k])->thread;
            cores += thread == 0;
            cpu->threads = larger(cpu->threads, thread + 1);
        }
        cpu->cores = larger(cpu->cores, cores);
    }
}

/* Where caches of a level differ, that of the lowest CPU stands for them. */
static void add_cache(struct job *job, const struct machine *machine, int64_t level, int64_t type,
                      struct likwid_papi_level *into)
{
    static const char *const type_names[] = {NULL, "instruction", "data", "unified"};
    for (size_t i = 0; i < machine->caches.count; i++) {
        const struct likwid_cache *found = machine->caches.at[i];
        if (found->level != level || !text_is(found->type, type_names[type]))
            continue;
        struct likwid_papi_cache *cache = job_keep(job, sizeof *cache);
        bool countable = found->size_bytes > 0 && found->line_bytes > 0;
        *cache = (struct likwid_papi_cache){
            type, found->size_bytes, found->line_bytes,
            countable ? found->size_bytes / found->line_bytes : LIKWID_UNKNOWN, found->ways};
        into->cache = job_append(job, into->cache, into->num_caches++, &cache, sizeof(void *));
        return;
    }
}

static void add_levels(struct job *job, const struct machine *machine, struct likwid_papi_cpu *cpu)
{
    int64_t last_level = 0;
    for (size_t i = 0; i < machine->caches.count; i++)
        last_level = larger(last_level, machine->caches.at[i]->level);
    for (int64_t number = 1; number <= last_level; number++) {
        struct likwid_papi_level *level = job_keep(job, sizeof *level);
        for (int64_t type = 1; type <= 3; type++)
            add_cache(job, machine, number, type, level);
        cpu->clevel = job_append(job, cpu->clevel, cpu->cache_levels++, &level, sizeof(void *));
    }
}

static void add_nodes(struct job *job, const struct machine *machine, struct likwid_papi_cpu *cpu)
{
    size_t id_count = (size_t)machine->cpus.at[machine->cpus.count - 1]->id + 1;
    int64_t *affinity = job_keep(job, id_count * sizeof *affinity);
    for (size_t id = 0; id < id_count; id++)
        affinity[id] = LIKWID_UNKNOWN;
    for (size_t i = 0; i < machine->nodes.count; i++) {
        const struct likwid_node *node = machine->nodes.at[i];
        APPEND(job, cpu->numa_memory_kib,
               node->total_bytes < 0 ? LIKWID_UNKNOWN : node->total_bytes / 1024);
        APPEND(job, cpu->num_threads_per_numa, (int64_t)node->cpus.count);
        for (size_t k = 0; k < node->cpus.count; k++)
            affinity[node->cpus.at[k]] = (int64_t)i;
    }
    cpu->numa_affinity = (struct likwid_numbers){id_count, affinity};
}

static void build(struct job *job, void *argument)
{
    struct request *request = argument;
    const struct machine *machine = request->machine;
    struct likwid_papi_cpu *cpu = job_keep(job, sizeof *cpu);
    cpu->name = machine->processor->name;
    cpu->cpuid_family = machine->processor->family;
    cpu->cpuid_model = machine->processor->model;
    cpu->cpuid_stepping = machine->processor->stepping;
    cpu->sockets = (int64_t)machine->sockets.count;
    cpu->numas = (int64_t)machine->nodes.count;
    count_cores(machine, cpu);
    add_levels(job, machine, cpu);
    add_nodes(job, machine, cpu);
    request->result = cpu;
}

const struct likwid_papi_cpu *likwid_topology_papi_cpu(likwid_topology *topology,
                                                       struct likwid_error *error)
{
    struct request request = {.machine = topology->machine};
    job_run(&topology->arena, build, &request, error);
    return request.result;
}
