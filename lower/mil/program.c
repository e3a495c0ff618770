#include "lower/mil/program.h"

#include <stdio.h>
#include <string.h>

const MilDTypeInfo MIL_DTYPES[MIL_DTYPE_COUNT] = {
    [MIL_NO_TYPE] = {"unknown", 0, 0, 0, DTYPE_UNKNOWN},
    [MIL_BOOL] = {"bool", 8, 0, 1, DTYPE_BOOL},
    [MIL_STRING] = {"string", 0, 0, 0, DTYPE_UNKNOWN},
    [MIL_FP16] = {"fp16", 16, 0, 0, DTYPE_FP16},
    [MIL_BF16] = {"bf16", 16, 0, 0, DTYPE_BF16},
    [MIL_FP32] = {"fp32", 32, 0, 0, DTYPE_FP32},
    [MIL_FP64] = {"fp64", 64, 0, 0, DTYPE_FP32},
    [MIL_INT4] = {"int4", 4, -8, 7, DTYPE_INT8},
    [MIL_INT8] = {"int8", 8, INT8_MIN, INT8_MAX, DTYPE_INT8},
    [MIL_INT16] = {"int16", 16, INT16_MIN, INT16_MAX, DTYPE_INT16},
    [MIL_INT32] = {"int32", 32, INT32_MIN, INT32_MAX, DTYPE_INT32},
    [MIL_INT64] = {"int64", 64, INT64_MIN, INT64_MAX, DTYPE_INT32},
    [MIL_UINT1] = {"uint1", 1, 0, 1, DTYPE_INT8},
    [MIL_UINT2] = {"uint2", 2, 0, 3, DTYPE_INT8},
    [MIL_UINT3] = {"uint3", 3, 0, 7, DTYPE_INT8},
    [MIL_UINT4] = {"uint4", 4, 0, 15, DTYPE_INT8},
    [MIL_UINT6] = {"uint6", 6, 0, 63, DTYPE_INT8},
    [MIL_UINT8] = {"uint8", 8, 0, UINT8_MAX, DTYPE_INT16},
    [MIL_UINT16] = {"uint16", 16, 0, UINT16_MAX, DTYPE_INT32},
    [MIL_UINT32] = {"uint32", 32, 0, UINT32_MAX, DTYPE_INT32},
    [MIL_UINT64] = {"uint64", 64, 0, INT64_MAX, DTYPE_INT32},
};

MilDType mil_dtype_named(const char *name)
{
    for (MilDType dtype = MIL_BOOL; dtype < MIL_DTYPE_COUNT; dtype++)
        if (strcmp(MIL_DTYPES[dtype].name, name) == 0)
            return dtype;
    return MIL_NO_TYPE;
}

MilTypeText mil_type_text(const MilType *type)
{
    static const char *const CONTAINERS[] = {
        [MIL_LIST] = "a list", [MIL_TUPLE] = "a tuple", [MIL_DICT] = "a dict"};
    MilTypeText result;
    if (CONTAINERS[type->kind])
        snprintf(result.text, sizeof result.text, "%s", CONTAINERS[type->kind]);
    else
        snprintf(result.text, sizeof result.text,
                 type->kind == MIL_STATE ? "state<tensor<%s, %s>>" : "tensor<%s, %s>",
                 MIL_DTYPES[type->dtype].name, shape_text(&type->shape).text);
    return result;
}
