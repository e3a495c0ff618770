/* Seeded weights for one operator, scaled to suit a sample of its input. */
#pragma once

#include "lower/caffe2/model.h"

typedef struct {
    Tensor tensor;
    bool is_quantized;
    float scale;
    int32_t zero_point;
} SyntheticWeight;

typedef struct {
    Step *step; /* whose first input is a constant: the sample */
    const NetModel *model;
    Arena *arena; /* for the weight's data */
    size_t index; /* of the input that is missing; those before it exist */
    Dim channels; /* that a Conv, ConvTranspose or FC is to produce */
} WeightOrder;

/* A failure is left in the step. */
SyntheticWeight synthesize_weight(const WeightOrder *order);
