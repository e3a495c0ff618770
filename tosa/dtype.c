#include "tosa/dtype.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "tosa/number.h"

const DTypeInfo DTYPES[DTYPE_COUNT] = {
    [DTYPE_UNKNOWN] = {"UNKNOWN", 1, 0, .min = 0, .max = 0},
    [DTYPE_BOOL] = {"BOOL", 1, 1, .min = 0, .max = 1},
    [DTYPE_INT4] = {"INT4", 1, 4, .min = -7, .max = 7}, /* TOSA leaves out -8 */
    [DTYPE_INT8] = {"INT8", 1, 8, .min = INT8_MIN, .max = INT8_MAX},
    [DTYPE_INT16] = {"INT16", 2, 16, .min = INT16_MIN, .max = INT16_MAX},
    [DTYPE_INT32] = {"INT32", 4, 32, .min = INT32_MIN, .max = INT32_MAX},
    [DTYPE_INT48] = {"INT48", 8, 48, .min = -(INT64_C(1) << 47), .max = (INT64_C(1) << 47) - 1},
    [DTYPE_UINT8] = {"UINT8", 1, 8, .min = 0, .max = UINT8_MAX},
    [DTYPE_UINT16] = {"UINT16", 2, 16, .min = 0, .max = UINT16_MAX},
    [DTYPE_SHAPE] = {"SHAPE", 8, 64, .min = INT64_MIN, .max = INT64_MAX},
    [DTYPE_FP8E4M3] = {"FP8E4M3", 1, 8, .fraction_bits = 3, -6, 448},
    [DTYPE_FP8E5M2] = {"FP8E5M2", 1, 8, .fraction_bits = 2, -14, 57344},
    [DTYPE_FP16] = {"FP16", 2, 16, .fraction_bits = 10, -14, 65504},
    [DTYPE_BF16] = {"BF16", 2, 16, .fraction_bits = 7, -126, 0x1.fep127},
    [DTYPE_FP32] = {"FP32", 4, 32, .fraction_bits = 23, -126, FLT_MAX},
    [DTYPE_FP64] = {"FP64", 8, 64, .fraction_bits = 52, -1022, DBL_MAX},
};

DType dtype_named(const char *name)
{
    for (DType type = 0; type < DTYPE_COUNT; type++)
        if (strcmp(DTYPES[type].name, name) == 0)
            return type;
    return DTYPE_UNKNOWN;
}

bool dtype_holds(DType type, double value)
{
    if (dtype_is_float(type))
        return isnan(value) || float_round(type, value) == value;
    /* The strict bound keeps 2^63 out of SHAPE, whose maximum rounds up as a double. */
    return value == trunc(value) && value >= (double)DTYPES[type].min &&
           value < (double)DTYPES[type].max + 1;
}
