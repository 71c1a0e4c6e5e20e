/* Discovery delivers sets of CPUs that may overlap, repeat or leave CPUs out. After this step every
 * CPU is in exactly one socket, die, core and kind, and in at most one node. */
#include "base/bounds.h"
#include "model/fields.h"

#include <string.h>

#define CPU_MEMBER(member) offsetof(struct likwid_cpu, member)

static int64_t *member_of(struct likwid_cpu *cpu, size_t member)
{
    return (int64_t *)((char *)cpu + member);
}

/* Gives `id` to those of the CPUs that have none yet, and returns them. A socket other than
 * unknown leaves out the CPUs of other sockets. */
static id_set claim(struct job *job, struct machine *machine, id_set cpus, size_t member,
                    int64_t id, int64_t socket)
{
    id_set claimed = {0};
    for (size_t i = 0; i < cpus.count; i++) {
        struct likwid_cpu *cpu = machine_cpu(machine, cpus.at[i]);
        if (!cpu || *member_of(cpu, member) != LIKWID_UNKNOWN)
            continue;
        if (socket == LIKWID_UNKNOWN || cpu->socket == socket) {
            *member_of(cpu, member) = id;
            APPEND(job, claimed, cpu->id);
        }
    }
    return claimed;
}

static int by_os_id_then_cpu(const void *left, const void *right)
{
    const struct likwid_socket *a = *(struct likwid_socket *const *)left;
    const struct likwid_socket *b = *(struct likwid_socket *const *)right;
    if (a->os_id != b->os_id) /* unknown ids come last */
        return ORDER((uint64_t)a->os_id, (uint64_t)b->os_id);
    return ORDER(a->cpus.at[0], b->cpus.at[0]);
}

static void drop_repeated_socket_members(struct job *job, struct machine *machine)
{
    size_t kept = 0;
    for (size_t i = 0; i < machine->sockets.count; i++) {
        struct likwid_socket *socket = machine->sockets.at[i];
        socket->cpus = claim(job, machine, socket->cpus, CPU_MEMBER(socket), 0, LIKWID_UNKNOWN);
        if (socket->cpus.count)
            machine->sockets.at[kept++] = socket;
    }
    machine->sockets.count = kept;
}

/* As in LIKWID, a socket's id is the kernel's, unless no package has the id 0. */
static void assemble_sockets(struct job *job, struct machine *machine, id_set online)
{
    machine_add_socket(job, machine, LIKWID_UNKNOWN, online);
    drop_repeated_socket_members(job, machine);
    SORT(machine->sockets, by_os_id_then_cpu);
    size_t count = machine->sockets.count;
    bool keep_os_ids = machine->sockets.at[0]->os_id == 0 &&
                       machine->sockets.at[count - 1]->os_id != LIKWID_UNKNOWN;
    for (size_t i = 0; i < count; i++) {
        struct likwid_socket *socket = machine->sockets.at[i];
        socket->id = keep_os_ids ? socket->os_id : (int64_t)i;
        for (size_t k = 0; k < socket->cpus.count; k++)
            machine_cpu(machine, socket->cpus.at[k])->socket = socket->id;
    }
}

/* Returns the number of dies added, which is 0 if none of the CPUs was left. */
static int add_die(struct job *job, struct machine *machine, id_set cpus, int64_t id,
                   int64_t socket)
{
    struct likwid_die die = {id, socket, claim(job, machine, cpus, CPU_MEMBER(die), id, socket)};
    if (die.cpus.count)
        APPEND(job, machine->dies, record_copy(job, &die_record, &die));
    return die.cpus.count > 0;
}

static void assemble_dies(struct job *job, struct machine *machine)
{
    struct machine found = *machine;
    memset(&machine->dies, 0, sizeof machine->dies);
    for (size_t i = 0; i < machine->sockets.count; i++) {
        const struct likwid_socket *socket = machine->sockets.at[i];
        int64_t next_id = 0;
        for (size_t k = 0; k < found.dies.count; k++)
            if (set_has(socket->cpus, found.dies.at[k]->cpus.at[0]))
                next_id += add_die(job, machine, found.dies.at[k]->cpus, next_id, socket->id);
        add_die(job, machine, socket->cpus, next_id, socket->id);
    }
}

/* Returns how many of the CPUs the new core took. */
static size_t add_core(struct job *job, struct machine *machine, id_set cpus)
{
    const struct likwid_cpu *first = machine_cpu(machine, cpus.at[0]);
    int64_t id = (int64_t)machine->cores.count;
    id_set threads = claim(job, machine, cpus, CPU_MEMBER(core), id, first->socket);
    if (!threads.count)
        return 0;
    machine_add_core(job, machine, threads);
    machine->cores.at[id]->id = id;
    for (size_t i = 0; i < threads.count; i++)
        machine_cpu(machine, threads.at[i])->thread = (int64_t)i;
    return threads.count;
}

static void assemble_cores(struct job *job, struct machine *machine)
{
    struct machine found = *machine;
    memset(&machine->cores, 0, sizeof machine->cores);
    bool warned = false;
    for (size_t i = 0; i < found.cores.count; i++) {
        id_set cpus = found.cores.at[i]->cpus;
        if (add_core(job, machine, cpus) != cpus.count && !warned) {
            machine_warn(job, machine, "the core of CPUs %s overlaps another core or socket",
                         set_to_list(job, cpus));
            warned = true;
        }
    }
    for (size_t i = 0; i < machine->cpus.count; i++)
        if (machine->cpus.at[i]->core == LIKWID_UNKNOWN)
            add_core(job, machine, set_of_one(job, machine->cpus.at[i]->id));
}

static int by_size_then_id(const void *left, const void *right)
{
    const struct likwid_node *a = *(struct likwid_node *const *)left;
    const struct likwid_node *b = *(struct likwid_node *const *)right;
    return a->cpus.count != b->cpus.count ? ORDER(a->cpus.count, b->cpus.count)
                                          : ORDER(a->id, b->id);
}

static int by_node_id(const void *left, const void *right)
{
    return ORDER((*(struct likwid_node *const *)left)->id,
                 (*(struct likwid_node *const *)right)->id);
}

/* A CPU goes to the smallest, then lowest-numbered, node that claims it: hwloc gives a node without
 * CPUs those of its neighbours. */
static void assemble_nodes(struct job *job, struct machine *machine)
{
    if (machine->nodes.count > MAX_NODES)
        job_fail(job, "more NUMA nodes than the limit of %d", MAX_NODES);
    SORT(machine->nodes, by_size_then_id);
    for (size_t i = 0; i < machine->nodes.count; i++) {
        struct likwid_node *node = machine->nodes.at[i];
        node->cpus = claim(job, machine, node->cpus, CPU_MEMBER(node), node->id, LIKWID_UNKNOWN);
    }
    SORT(machine->nodes, by_node_id);
}

static int by_level_type_and_cpu(const void *left, const void *right)
{
    const struct likwid_cache *a = *(struct likwid_cache *const *)left;
    const struct likwid_cache *b = *(struct likwid_cache *const *)right;
    if (a->level != b->level)
        return ORDER(a->level, b->level);
    int by_type = strcmp(a->type, b->type);
    return by_type ? by_type : ORDER(a->cpus.at[0], b->cpus.at[0]);
}

void machine_sort_caches(struct machine *machine)
{
    SORT(machine->caches, by_level_type_and_cpu);
}

void machine_assemble(struct job *job, struct machine *machine)
{
    if (!machine->cpus.count)
        job_fail(job, "no CPU is online");
    assemble_sockets(job, machine, machine_online_cpus(job, machine));
    assemble_dies(job, machine);
    assemble_cores(job, machine);
    assemble_nodes(job, machine);
    machine_sort_caches(machine);
    machine_assemble_kinds(job, machine);
}
