#pragma once

#include <stdint.h>
#include <time.h>

static inline int64_t clock_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* The raw clock is not slewed by NTP. */
static inline int64_t now_ns(void)
{
    return clock_ns(CLOCK_MONOTONIC_RAW);
}
