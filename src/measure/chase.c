#include "base/timer.h"
#include "measure/measure.h"

struct chase chase_new(const struct machine *machine, char *memory)
{
    enum { USUAL_LINE_BYTES = 64, MAX_LINE_BYTES = 256 };
    int64_t line_bytes = machine->caches.count ? machine->caches.at[0]->line_bytes : 0;
    bool plausible = line_bytes > USUAL_LINE_BYTES && MAX_LINE_BYTES % line_bytes == 0;
    *(void **)memory = memory;
    return (struct chase){memory, plausible ? (size_t)line_bytes : USUAL_LINE_BYTES, 1, memory,
                          0x9E3779B97F4A7C15U};
}

static size_t random_below(struct chase *chase, size_t limit)
{
    chase->random = chase->random * 6364136223846793005U + 1442695040888963407U;
    return (size_t)((chase->random >> 32) * limit >> 32);
}

/* Putting each new line behind a random older one keeps the cycle whole and uniformly random. */
void chase_grow(struct chase *chase, size_t bytes)
{
    for (; chase->lines < bytes / chase->line_bytes; chase->lines++) {
        void **added = (void **)(chase->memory + chase->lines * chase->line_bytes);
        void **before =
            (void **)(chase->memory + random_below(chase, chase->lines) * chase->line_bytes);
        *added = *before;
        *before = added;
    }
}

__attribute__((no_sanitize("address", "undefined"))) int64_t chase_time_ps(struct chase *chase)
{
    void *position = chase->position;
    int64_t start_ns = now_ns();
    for (size_t i = 0; i < CHASE_LOADS; i++)
        position = *(void *volatile *)position;
    int64_t latency_ps = (now_ns() - start_ns) * 1000 / CHASE_LOADS;
    chase->position = position;
    return latency_ps > 0 ? latency_ps : 1;
}
