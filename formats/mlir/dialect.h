/* Where MLIR's spelling does not follow from the operator table. */
#pragma once

#include "tosa/operators.h"

/* The attribute that names an argument or a result, as Arm's tools write it. */
#define MLIR_TENSOR_NAME "tosa.tensor_name"

/* NULL for a type that MLIR's TOSA 1.0 lacks. */
extern const char *const MLIR_ELEMENT_TYPES[DTYPE_COUNT];

typedef struct {
    char text[40];
} MlirOpName;

/* "tosa.conv2d" */
MlirOpName mlir_op_name(Op op);

/* OP_UNKNOWN unless it names an operator of TOSA 1.0. */
Op mlir_op_named(const char *name);

/* NULL unless `value` is one of the attribute's choices. */
const char *mlir_choice_name(Attribute which, unsigned value);

/* Whether MLIR has it as an attribute of the same name, rather than as a region or not at all. */
bool mlir_has_attribute(Op op, Attribute which);

/* What hexadecimal data holds for each element, except that `dense` packs i1 into bits. */
static inline size_t mlir_element_bytes(DType type)
{
    return (size_t)(DTYPES[type].bits + 7) / 8;
}

/* The bits that an element of the type has. */
static inline uint64_t mlir_element_mask(DType type)
{
    return UINT64_MAX >> (64 - DTYPES[type].bits);
}
