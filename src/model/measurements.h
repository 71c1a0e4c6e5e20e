/* What --measure found. A spread is the range of the middle half of the samples. */
#pragma once

#include "base/job.h"

struct ladder_point {
    int64_t size_bytes;
    int64_t latency_ps;
    int64_t spread_ps;
};

/* Load latency against working-set size, on one CPU of a core kind. */
struct ladder {
    int64_t kind;
    int64_t cpu;
    int64_t clock_hz;
    int64_t huge_pages;
    LIST_OF(struct ladder_point) points;
};

/* The time for a cache line to pass from one CPU to another. */
struct handover {
    int64_t from_cpu;
    int64_t to_cpu;
    int64_t latency_ps;
    int64_t spread_ps;
};

struct memory_path {
    int64_t cpu_node;
    int64_t memory_node;
    int64_t threads;
    int64_t size_bytes;
    int64_t latency_ps;
    int64_t spread_ps;
    int64_t read_bytes_per_s;
    int64_t spread_bytes_per_s;
};

struct measurements {
    const char *load_instructions;
    LIST_OF(struct ladder) ladders;
    LIST_OF(struct handover) handovers;
    LIST_OF(struct memory_path) memory_paths;
};
