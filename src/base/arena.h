/* Memory that is handed out piece by piece and released all at once. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct arena {
    struct arena_block *blocks;
    bool fixed; /* it may not grow past its first block */
};

/* Zeroed memory, or NULL. */
void *arena_allocate(struct arena *arena, size_t bytes);
void arena_release(struct arena *arena);

/* Starts a fixed arena that a forked process can fill for its parent. */
bool arena_map_shared(struct arena *arena, size_t capacity_bytes);
/* Moves a shared arena's contents to `owner`, and gives back the unused part. */
void arena_adopt(struct arena *owner, struct arena *shared);
