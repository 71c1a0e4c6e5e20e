#include "measure/measure.h"

/* Volatile loads cannot be left out, although nothing uses their values. */
#define DEFINE_READER(name, vector_bytes)                                                          \
    __attribute__((no_sanitize("address", "undefined"))) static void name(const char *memory,      \
                                                                          size_t bytes)            \
    {                                                                                              \
        typedef long vector __attribute__((vector_size(vector_bytes)));                            \
        const volatile vector *end = (const vector *)(memory + bytes);                             \
        for (const volatile vector *next = (const vector *)memory; next < end; next += 4) {        \
            (void)next[0];                                                                         \
            (void)next[1];                                                                         \
            (void)next[2];                                                                         \
            (void)next[3];                                                                         \
        }                                                                                          \
    }

DEFINE_READER(read_128_bits, 16)

#if defined(__x86_64__)

__attribute__((target("avx"))) DEFINE_READER(read_256_bits, 32)
__attribute__((target("avx512f"))) DEFINE_READER(read_512_bits, 64)

struct load_kernel widest_load_kernel(const struct likwid_processor *processor)
{
    if (processor_has(processor, "avx512f"))
        return (struct load_kernel){"AVX-512", read_512_bits};
    if (processor_has(processor, "avx"))
        return (struct load_kernel){"AVX", read_256_bits};
    return (struct load_kernel){"SSE2", read_128_bits};
}

#elif defined(__aarch64__)

static void read_sve(const char *memory, size_t bytes)
{
    for (const char *next = memory; next < memory + bytes;)
        __asm__ volatile(".arch_extension sve\n"
                         "ldr z0, [%0]\n"
                         "ldr z1, [%0, #1, mul vl]\n"
                         "ldr z2, [%0, #2, mul vl]\n"
                         "ldr z3, [%0, #3, mul vl]\n"
                         "addvl %0, %0, #4"
                         : "+r"(next)
                         :
                         : "v0", "v1", "v2", "v3");
}

struct load_kernel widest_load_kernel(const struct likwid_processor *processor)
{
    if (processor_has(processor, "sve"))
        return (struct load_kernel){"SVE", read_sve};
    return (struct load_kernel){"NEON", read_128_bits};
}

#else

struct load_kernel widest_load_kernel(const struct likwid_processor *processor)
{
    (void)processor;
#ifdef __VSX__
    return (struct load_kernel){"VSX", read_128_bits};
#else
    return (struct load_kernel){"generic", read_128_bits};
#endif
}

#endif
