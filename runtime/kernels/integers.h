/* Integer steps that give some value, and no undefined behaviour, for data that breaks a REQUIRE.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

static inline int32_t wrapping_add(int32_t a, int32_t b)
{
    return (int32_t)((uint32_t)a + (uint32_t)b);
}

static inline int32_t wrapping_sub(int32_t a, int32_t b)
{
    return (int32_t)((uint32_t)a - (uint32_t)b);
}

static inline int64_t wrapping_product(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

static inline int64_t quotient(int64_t a, int64_t b)
{
    return b == 0 || b == -1 ? wrapping_product(a, b) : a / b;
}

static inline int32_t clip(int32_t value, int32_t low, int32_t high)
{
    const int32_t raised = value < low ? low : value;
    return raised > high ? high : raised;
}

/* For a shift from 1 to 63. The last bit shifted out is the half that rounds up. */
static inline int64_t shift_to_nearest(int64_t value, int64_t shift)
{
    const int64_t halves = value >> ((shift - 1) & 63);
    return (halves >> 1) + (halves & 1);
}
