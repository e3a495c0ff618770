/* Puts DFloat11's decoded exponents back between their signs and mantissas. */
#pragma once

#include "runtime/kernels/kernels.h"

enum { JOIN_RUN = 64 };

static inline void join_run(uint16_t *restrict to, const uint8_t *restrict exponents,
                            const uint8_t *restrict rests, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = joined_weight(exponents[i], rests[i]);
}

/* The last run overlaps the one before, which is faster than a scalar tail. */
static void join_weights(uint16_t *restrict to, const uint8_t *restrict exponents,
                         const uint8_t *restrict rests, size_t count)
{
    if (count < JOIN_RUN) {
        join_run(to, exponents, rests, count);
        return;
    }
    const size_t last = count - JOIN_RUN;
    for (size_t i = 0; i < last; i += JOIN_RUN)
        join_run(to + i, exponents + i, rests + i, JOIN_RUN);
    join_run(to + last, exponents + last, rests + last, JOIN_RUN);
}
