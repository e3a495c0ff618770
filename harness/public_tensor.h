/* A tensor as the public headers describe it. */
#pragma once

#include <tosacheck/tosacheck.h>

#include "tosa/tensor.h"

static inline tc_tensor tensor_export(const char *name, const Tensor *tensor)
{
    const size_t size = tensor_count(tensor) < 0 ? 0 : tensor_bytes(tensor);
    return (tc_tensor){name, (tc_type)tensor->type, tensor->shape.rank, tensor->shape.dims,
                       size, tensor->data};
}
