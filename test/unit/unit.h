#pragma once

#include "base/job.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* Defines a test whose body has a `job`, and must not fail it. */
#define JOB_TEST(name)                                                                             \
    static void name##_job(struct job *job, void *state);                                          \
    static void name(void **state)                                                                 \
    {                                                                                              \
        struct arena arena = {0};                                                                  \
        struct likwid_error error;                                                                 \
        job_run(&arena, name##_job, state, &error);                                                \
        arena_release(&arena);                                                                     \
        assert_string_equal(error.message, "");                                                    \
    }                                                                                              \
    static void name##_job(struct job *job, __attribute__((unused)) void *state)

#define TEST(name) static void name(__attribute__((unused)) void **state)
