#include "tosa/target.h"

#include <string.h>

const char *const VERSION_NAMES[VERSION_COUNT] = {"0.60", "0.70", "0.80", "1.0"};

bool version_named(const char *name, Version *version, Error *error)
{
    static const char *const SHORT_NAMES[VERSION_COUNT] = {"0.6", "0.7", "0.8", "1"};
    const char *number = name + (name[0] == 'v');
    for (*version = 0; *version < VERSION_COUNT; (*version)++) {
        const size_t length = strlen(VERSION_NAMES[*version]);
        if (strcmp(number, SHORT_NAMES[*version]) == 0)
            return true;
        if (strncmp(number, VERSION_NAMES[*version], length) != 0)
            continue;
        const char *patch = number + length;
        if (!patch[0] ||
            (patch[0] == '.' && patch[1] && !patch[1 + strspn(patch + 1, "0123456789")]))
            return true;
    }
    return FAIL(error, STATUS_BAD_INPUT, "expected 0.60, 0.70, 0.80 or 1.0");
}

const char *const FEATURE_NAMES[FEATURE_COUNT] = {
    "PRO-INT",     "PRO-FP",          "EXT-INT16",        "EXT-INT4",     "EXT-BF16",
    "EXT-FP8E4M3", "EXT-FP8E5M2",     "EXT-FFT",          "EXT-VARIABLE", "EXT-CONTROLFLOW",
    "EXT-DYNAMIC", "EXT-DOUBLEROUND", "EXT-INEXACTROUND",
};

Features features_with_profiles(Features features)
{
    if (features & (EXT_INT16 | EXT_INT4))
        features |= PRO_INT;
    if (features & (EXT_BF16 | EXT_FP8E4M3 | EXT_FP8E5M2 | EXT_FFT))
        features |= PRO_FP;
    return features;
}

const char *const LEVEL_NAMES[LEVEL_COUNT] = {"none", "8k"};

LevelLimits level_limits(Level level, Version version)
{
    static const LevelLimits LIMITS[LEVEL_COUNT] = {
        [LEVEL_NONE] = {32, INT32_MAX, INT32_MAX, 2048, 256, 256, INT64_MAX, INT64_MAX},
        [LEVEL_8K] = {6, 8192, 8192, 256, 6, 64, INT32_MAX, INT32_MAX},
    };
    LevelLimits limits = LIMITS[level];
    if (version < TOSA_1_0) {
        limits.max_tensor_list_size = INT64_MAX;
        limits.max_tensor_bytes = level == LEVEL_8K ? UINT32_MAX : INT64_MAX;
    }
    if (version < TOSA_0_80) {
        limits.max_scale = level == LEVEL_8K ? 64 : limits.max_scale;
        limits.max_nesting = LIMITS[LEVEL_NONE].max_nesting;
    }
    if (version < TOSA_0_70)
        limits.max_tensor_bytes = limits.max_dimension = INT64_MAX;
    return limits;
}
