/* Between the elements of a tensor and lanes of 32 bits, outside a chain. */
#pragma once

#include "runtime/kernels/kernels.h"

/* Returns the lanes, which are in `room` unless the elements are lanes already. */
static inline const void *widen(const Kernels *kernels, DType type, void *room,
                                const void *elements, Dim count)
{
    Map *map = kernels->maps->widen[type];
    if (!map)
        return elements;
    map(room, (const void *[MAX_MAP_OPERANDS]){elements}, &(Setting){0}, count);
    return room;
}

static inline void narrow(const Kernels *kernels, DType type, void *elements, const void *lanes,
                          Dim count)
{
    kernels->maps->narrow[type](elements, (const void *[MAX_MAP_OPERANDS]){lanes}, &(Setting){0},
                                count);
}
