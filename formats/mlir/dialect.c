#include "formats/mlir/dialect.h"

#include <string.h>

static const char PREFIX[] = "tosa.";
enum { PREFIX_LENGTH = sizeof PREFIX - 1, TO_LOWER = 'a' - 'A' };

const char *const MLIR_ELEMENT_TYPES[DTYPE_COUNT] = {
    [DTYPE_BOOL] = "i1",     [DTYPE_INT4] = "i4",          [DTYPE_INT8] = "i8",
    [DTYPE_INT16] = "i16",   [DTYPE_INT32] = "i32",        [DTYPE_INT48] = "i48",
    [DTYPE_SHAPE] = "index", [DTYPE_FP8E4M3] = "f8E4M3FN", [DTYPE_FP8E5M2] = "f8E5M2",
    [DTYPE_FP16] = "f16",    [DTYPE_BF16] = "bf16",        [DTYPE_FP32] = "f32",
};

MlirOpName mlir_op_name(Op op)
{
    MlirOpName name = {0};
    char *to = mempcpy(name.text, PREFIX, PREFIX_LENGTH);
    for (const char *from = op_name(op); *from; from++)
        *to++ = (char)(*from >= 'A' && *from <= 'Z' ? *from + TO_LOWER : *from);
    return name;
}

Op mlir_op_named(const char *name)
{
    for (Op op = 0; op < OP_COUNT; op++)
        if (op_exists_in(op, TOSA_1_0) && strcmp(mlir_op_name(op).text, name) == 0)
            return op;
    return OP_UNKNOWN;
}

const char *mlir_choice_name(Attribute which, unsigned value)
{
    if (which == ATTR_MODE && value == RESIZE_NEAREST)
        return "NEAREST_NEIGHBOR";
    const char *const *choices = ATTRIBUTES[which].choices;
    for (unsigned i = 1; choices[i]; i++)
        if (i == value)
            return choices[i];
    return NULL;
}

bool mlir_has_attribute(Op op, Attribute which)
{
    return op != OP_VARIABLE && which != ATTR_OUT_SHAPE && ATTRIBUTES[which].kind != KIND_BLOCK;
}
