/* The loop that elementwise operators share: read, broadcast, apply a function, write. */
#pragma once

#include "ref/elements.h"

/* What a function of elements knows besides them. */
typedef struct {
    Worker *worker;
    DType in_t, out_t;
    Version version;
    const Attributes *attributes;
    const void *parameters; /* whatever the body prepared */
} Element;

/* Gives the result, which is then rounded to out_t. A unary function ignores `value2`. */
typedef Scalar ElementFunction(const Element *e, Scalar value1, Scalar value2);

/* Replaces `values1` with the results. */
typedef void RunFunction(const Element *e, Scalar *values1, const Scalar *values2, Dim count);

/* Applies `function` to the node's inputs that are not parameters. */
bool for_each_run(const Operation *op, RunFunction *function, const void *parameters);

INLINE void apply_to_run(ElementFunction *function, Element e, Scalar *restrict values1,
                         const Scalar *restrict values2, Dim count)
{
    for (Dim i = 0; i < count; i++, e.worker->position++)
        values1[i] = function(&e, values1[i], values2[i]);
}

/* Defines `name`_run, a RunFunction with the ElementFunction `name` inlined. */
#define RUN_FUNCTION(name)                                                                      \
    static void name##_run(const Element *e, Scalar *values1, const Scalar *values2, Dim count) \
    {                                                                                           \
        apply_to_run(name, *e, values1, values2, count);                                        \
    }

/* Starts the definition of an operator that is nothing but a function of `e`, `value1` and, if it
 * is binary, `value2`. It also defines the operator's Body, ref_`name`. */
#define ELEMENTWISE(name)                                                                 \
    INLINE Scalar name##_element(const Element *e, Scalar value1, Scalar value2);         \
    RUN_FUNCTION(name##_element)                                                          \
    bool ref_##name(const Operation *op)                                                  \
    {                                                                                     \
        return for_each_run(op, name##_element_run, NULL);                                \
    }                                                                                     \
    INLINE Scalar name##_element(const Element *e __attribute__((unused)), Scalar value1, \
                                 Scalar value2 __attribute__((unused)))
