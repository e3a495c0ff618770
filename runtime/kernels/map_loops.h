/* How an elementwise kernel is written: as a plain loop that the compiler vectorizes. */
#pragma once

#include "runtime/kernels/floats.h"
#include "runtime/kernels/kernels.h"

/* Defines a Map whose element i is `result`, of a[i], b[i], c[i] and `setting`. */
#define DEFINE_MIXED_MAP(name, First, Other, To, result)                          \
    static void name(void *restrict to, const void *const from[MAX_MAP_OPERANDS], \
                     const Setting *given, Dim count)                             \
    {                                                                             \
        const Setting setting = *given;                                           \
        const First *a = from[0];                                                 \
        const Other *b = from[1], *c = from[2];                                   \
        (void)setting, (void)b, (void)c;                                          \
        for (Dim i = 0; i < count; i++)                                           \
            ((To *)to)[i] = (To)(result);                                         \
    }
#define DEFINE_MAP(name, From, To, result) DEFINE_MIXED_MAP(name, From, From, To, result)
#define DEFINE_I32_MAP(name, result) DEFINE_MAP(name, int32_t, int32_t, result)
#define DEFINE_F32_MAP(name, result) DEFINE_MAP(name, float, float, fp32_value(fp32_result(result)))
