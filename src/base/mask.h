/* The kernel's form of a set of CPUs or nodes. cpu_set_t would end at 1024. */
#pragma once

#include "base/bounds.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MASK_WORD_BITS = sizeof(unsigned long) * CHAR_BIT };

struct mask {
    unsigned long words[(MAX_CPU_ID + 1) / MASK_WORD_BITS];
};

static inline void mask_add(struct mask *mask, int64_t id)
{
    if (id >= 0 && id <= MAX_CPU_ID)
        mask->words[id / MASK_WORD_BITS] |= 1UL << id % MASK_WORD_BITS;
}

static inline bool mask_has(const struct mask *mask, int64_t id)
{
    return mask->words[id / MASK_WORD_BITS] >> id % MASK_WORD_BITS & 1;
}

static inline bool mask_bind_thread(const struct mask *mask)
{
    return syscall(SYS_sched_setaffinity, 0, sizeof *mask, mask) == 0;
}
