/* Two threads pass a counter back and forth, and with it the cache line that holds it. */
#include "base/timer.h"
#include "measure/measure.h"
#include "model/fields.h"

#include <stdalign.h>
#include <stdatomic.h>

/* A line's address decides which slice of the cache minds it, so each sample has another line. */
enum { LINES = 15, TRIPS = 200, LEAST_SAMPLES = 3, PAIR_NS = 10000000, STOP = -1 };

struct rally {
    struct {
        alignas(256) atomic_int count;
    } lines[LINES];
    alignas(256) struct samples samples;
};

static void serve(struct rally *rally)
{
    int64_t end_ns = now_ns() + PAIR_NS;
    for (int line = 0; line < LINES; line++) {
        atomic_int *count = &rally->lines[line].count;
        if (line >= LEAST_SAMPLES && now_ns() > end_ns) {
            *count = STOP;
            return;
        }
        int64_t start_ns = 0;
        for (int trip = 0; trip <= TRIPS; trip++) {
            if (trip == 1) /* the first trip includes waiting for the partner */
                start_ns = now_ns();
            atomic_store_explicit(count, 2 * trip + 1, memory_order_relaxed);
            while (atomic_load_explicit(count, memory_order_relaxed) != 2 * trip + 2)
                continue;
        }
        samples_add(&rally->samples, (now_ns() - start_ns) * 1000 / TRIPS / 2);
    }
}

static void answer(struct rally *rally)
{
    for (int line = 0; line < LINES; line++) {
        atomic_int *count = &rally->lines[line].count;
        for (int trip = 0; trip <= TRIPS; trip++) {
            int seen;
            while ((seen = atomic_load_explicit(count, memory_order_relaxed)) != 2 * trip + 1)
                if (seen == STOP)
                    return;
            atomic_store_explicit(count, seen + 1, memory_order_relaxed);
        }
    }
}

static void play(void *rally, size_t member)
{
    (member == 0 ? serve : answer)(rally);
}

static void measure_pair(struct job *job, void *argument)
{
    struct handover *handover = argument;
    struct rally rally = {0};
    run_team(job, (struct likwid_numbers){2, (int64_t[]){handover->from_cpu, handover->to_cpu}},
             play, &rally);
    handover->latency_ps = samples_quartile(&rally.samples, 2);
    handover->spread_ps = samples_spread(&rally.samples);
}

void measure_handovers(struct job *job, const struct measure_plan *plan, struct measurements *into)
{
    struct likwid_numbers cpus = plan->handover_cpus;
    for (size_t from = 0; from < cpus.count; from++) {
        plan->show_progress("core to core", into->handovers.count,
                            cpus.count * (cpus.count - 1) / 2);
        for (size_t to = from + 1; to < cpus.count; to++) {
            struct handover *handover = record_new(job, &handover_record);
            handover->from_cpu = cpus.at[from];
            handover->to_cpu = cpus.at[to];
            job_run_part(job, measure_pair, handover);
            APPEND(job, into->handovers, handover);
        }
    }
}
