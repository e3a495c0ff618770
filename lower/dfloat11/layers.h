/* Which layer each weight of a DFloat11 model stands for. The files hold no graph, so this follows
 * from ranks and names, and from the user's --layers file. */
#pragma once

#include "lower/dfloat11/store.h"

typedef enum { LAYER_CONV2D, LAYER_MATMUL, LAYER_GATHER, LAYER_NONE } LayerKind;

typedef struct {
    const char *name; /* the module, or the tensor if that is no module's `weight` */
    LayerKind kind;
    const Weight *weight, *bias; /* the second may be NULL */
    Dim stride[2], padding[2];   /* height, then width */
} WeightLayer;

typedef struct {
    WeightStore *store;
    LIST(WeightLayer) layers;    /* at least one; none of LAYER_NONE */
    LIST(const char *) left_out; /* the tensors that no layer uses */
} LayerPlan;

/* Decodes nothing. If `choices` has a function, that is the only layer, and `left_out` is empty
 * unless it is the model's first. */
bool layers_plan(Arena *arena, const char *path, const ModelChoices *choices, LayerPlan *plan,
                 Error *error);

/* The height and width of a convolution's kernel. One of rank 3 has a height of 1. */
static inline Dim kernel_extent(const Shape *shape, int axis)
{
    return shape->rank == 3 && axis == 0 ? 1 : shape->dims[shape->rank - 2 + axis];
}
