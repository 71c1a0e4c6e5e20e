/* A machine from the kernel's files, live or recorded: hwloc's view, and what that leaves out. */
#pragma once

#include "discover/root.h"
#include "model/machine.h"

/* kernel.c. For a recording, call it in a worker that is confined to the tree. */
struct machine *discover_from_kernel(struct job *job, struct root root);
const char *cpu_folder(struct job *job, int64_t cpu, const char *subfolder);

/* kernel_caches.c: checks hwloc's caches against the kernel's, and corrects them. */
void correct_caches(struct job *job, struct machine *machine, struct root root);

/* kernel_nodes.c */
void read_nodes(struct job *job, struct machine *machine, struct root root, id_set ids);
void read_free_memory(struct job *job, struct machine *machine, struct root root);
/* What a node has free, and its file pages that nobody has used of late. */
int64_t read_reclaimable_bytes(struct job *job, const struct machine *machine, struct root root,
                               int64_t node);

/* memory_room.c: the most memory that this process could take, in one node or (unknown) in all. */
int64_t memory_room_bytes(struct job *job, const struct machine *machine, struct root root,
                          int64_t node);

/* cpuinfo.c: the processor and, on ARM, the core kinds. */
void read_cpuinfo(struct job *job, struct machine *machine, struct root root);
void parse_cpuinfo(struct job *job, struct machine *machine, const char *text);
/* Takes "2.1 (pvr 004e 1201)"; false for any other form. */
bool read_power_revision(struct job *job, struct likwid_processor *processor, const char *line);

/* host.c */
void read_host(struct job *job, struct machine *machine, struct root root);

/* rated_clock.c: in Hz, or unknown. */
int64_t read_rated_clock(struct job *job, const struct machine *machine, struct root root);
int64_t clock_in_brand(const char *name);

/* pci.c */
void read_devices(struct job *job, struct machine *machine, struct root root);
/* Completes a GPU's place from its PCI address. Its `node` counts as a hint. */
void read_gpu_place(struct job *job, const struct machine *machine, struct root root,
                    struct likwid_gpu *gpu);
const char *pci_folder(struct job *job, const char *address);

/* kfd.c */
gpu_list read_amd_gpus(struct job *job, const struct machine *machine, struct root root);
/* Reads the text of a KFD node's `properties`; false if the node is no GPU. */
bool parse_kfd_properties(struct job *job, struct likwid_gpu *gpu, const char *properties);
