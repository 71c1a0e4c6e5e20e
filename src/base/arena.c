#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
/* A block per allocation lets the sanitizer see overruns. */
enum { BLOCK_BYTES = 0 };
#else
enum { BLOCK_BYTES = 16 << 10 };
#endif

struct arena_block {
    struct arena_block *next;
    size_t capacity_bytes;
    size_t used_bytes;
    bool mapped;
    alignas(int64_t) char data[];
};

static size_t round_up(size_t value, size_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

static struct arena_block *add_block(struct arena *arena, size_t least_bytes)
{
    size_t capacity_bytes = least_bytes > BLOCK_BYTES ? least_bytes : BLOCK_BYTES;
    struct arena_block *block = malloc(sizeof *block + capacity_bytes);
    if (block) {
        *block = (struct arena_block){.next = arena->blocks, .capacity_bytes = capacity_bytes};
        arena->blocks = block;
    }
    return block;
}

void *arena_allocate(struct arena *arena, size_t bytes)
{
    if (bytes > SIZE_MAX / 2)
        return NULL;
    size_t aligned_bytes = round_up(bytes, sizeof(int64_t));
    struct arena_block *block = arena->blocks;
    if (!block || block->capacity_bytes - block->used_bytes < aligned_bytes)
        block = arena->fixed ? NULL : add_block(arena, aligned_bytes);
    if (!block)
        return NULL;
    void *memory = block->data + block->used_bytes;
    block->used_bytes += aligned_bytes;
    return block->mapped ? memory : memset(memory, 0, bytes);
}

void arena_release(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->next;
        if (block->mapped)
            munmap(block, sizeof *block + block->capacity_bytes);
        else
            free(block);
    }
}

bool arena_map_shared(struct arena *arena, size_t capacity_bytes)
{
    struct arena_block *block = mmap(NULL, capacity_bytes, PROT_READ | PROT_WRITE,
                                     MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (block == MAP_FAILED)
        return false;
    block->capacity_bytes = capacity_bytes - sizeof *block;
    block->mapped = true;
    *arena = (struct arena){.blocks = block, .fixed = true};
    return true;
}

void arena_adopt(struct arena *owner, struct arena *shared)
{
    struct arena_block *block = shared->blocks;
    size_t kept_bytes = round_up(sizeof *block + block->used_bytes, (size_t)getpagesize());
    munmap((char *)block + kept_bytes, sizeof *block + block->capacity_bytes - kept_bytes);
    block->capacity_bytes = block->used_bytes = kept_bytes - sizeof *block;
    block->next = owner->blocks;
    owner->blocks = block;
    shared->blocks = NULL;
}
