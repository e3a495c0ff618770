/* Faults that are another function of an elementwise operator's elements. */
#pragma once

#include "harness/faults/variant.h"
#include "ref/elementwise.h"

/* Starts the definition of a function of `e`, `value1` and `value2`, and defines the Body `name`
 * that applies it. Writing the result rounds a float, and keeps the low bits of an integer. */
#define ELEMENT_FAULT(name)                                                               \
    static Scalar name##_element(const Element *e, Scalar value1, Scalar value2);         \
    RUN_FUNCTION(name##_element)                                                          \
    static bool name(const Operation *op)                                                 \
    {                                                                                     \
        return for_each_run(op, name##_element_run, NULL);                                \
    }                                                                                     \
    static Scalar name##_element(const Element *e __attribute__((unused)), Scalar value1, \
                                 Scalar value2 __attribute__((unused)))

/* An element of one of the operator's integer parameters. */
static inline int64_t element_parameter(const Element *e, size_t index, Dim offset)
{
    return tensor_int(e->worker->op->in[index], offset);
}

/* The upper half of the nearest FP32. */
static inline Scalar cut_to_bf16(double value)
{
    return (Scalar){.f = float_decode(DTYPE_BF16, float_encode(DTYPE_FP32, value) >> 16)};
}
