/* What a graph asks of an implementation: a version, profiles, extensions and a level. */
#pragma once

#include <stdint.h>

#include "base/error.h"

typedef enum { TOSA_0_60, TOSA_0_70, TOSA_0_80, TOSA_1_0, VERSION_COUNT } Version;

/* "0.60" ... "1.0" */
extern const char *const VERSION_NAMES[VERSION_COUNT];

/* Also takes "0.8", "v1.0" and "1.0.2". */
bool version_named(const char *name, Version *version, Error *error);

/* Profiles and extensions, as TOSA 1.0 divides them; older graphs are described in its terms. */
typedef uint32_t Features;
enum {
    PRO_INT = 1 << 0,
    PRO_FP = 1 << 1,
    EXT_INT16 = 1 << 2,
    EXT_INT4 = 1 << 3,
    EXT_BF16 = 1 << 4,
    EXT_FP8E4M3 = 1 << 5,
    EXT_FP8E5M2 = 1 << 6,
    EXT_FFT = 1 << 7,
    EXT_VARIABLE = 1 << 8,
    EXT_CONTROLFLOW = 1 << 9,
    EXT_DYNAMIC = 1 << 10,
    EXT_DOUBLEROUND = 1 << 11,
    EXT_INEXACTROUND = 1 << 12,
    ALL_PROFILES = PRO_INT | PRO_FP,
    FEATURE_COUNT = 13,
    ALL_FEATURES = (1 << FEATURE_COUNT) - 1,
};

/* "PRO-INT" ..., by bit number */
extern const char *const FEATURE_NAMES[FEATURE_COUNT];

/* Adds the profile that each extension extends, where that is only one. */
Features features_with_profiles(Features features);

typedef enum { LEVEL_NONE, LEVEL_8K, LEVEL_COUNT } Level;

/* "none", "8k" */
extern const char *const LEVEL_NAMES[LEVEL_COUNT];

typedef struct {
    int64_t max_rank, max_kernel, max_stride, max_scale, max_nesting, max_tensor_list_size;
    int64_t max_tensor_bytes, max_dimension;
} LevelLimits;

LevelLimits level_limits(Level level, Version version);
