/* Seeded graphs and data that lean towards the edges: odd shapes, extremes and special floats. */
#pragma once

#include "base/random.h"
#include "tosa/builder.h"

typedef enum {
    DATA_ORDINARY, /* any integer; floats near 1, whose sums round at every step */
    DATA_SPECIAL,  /* ordinary, with a few extremes, zeros, subnormals, infinities and NaNs */
    DATA_SMALL,    /* floats whose products are near the subnormals; integers near 0 */
    DATA_LARGE,    /* floats whose products are near overflow; the two extreme integers */
    DATA_RAW,      /* any bits of a float; one extreme integer throughout */
    DATA_STYLE_COUNT
} DataStyle;

typedef struct {
    Random random;
    Builder builder;
    DataStyle style;
    /* The data for each input of the graph is in the graph's arena. */
    LIST(Tensor) inputs;
} RandomGraph;

Dim pick(RandomGraph *graph, Dim low, Dim high);
void random_fill(RandomGraph *graph, Tensor *tensor);

/* A constant or an input, with random data. */
Value *random_operand(RandomGraph *graph, DType type, const Shape *shape);

/* Applies a convolution, FULLY_CONNECTED, MATMUL, RESCALE or CLAMP with random attributes to
 * `input`, whose shape is known. If that is NULL, makes one. The graph is then validated. */
Value *random_operator(RandomGraph *graph, Op op, const Signature *signature, Value *input);
