/* The dfloat11_config of a model's config.json. */
#pragma once

#include "base/memory.h"

#define DFLOAT_CONFIG_NAME "config.json"
#define DFLOAT_SECTION "dfloat11_config"

enum { MAX_THREADS_PER_BLOCK = 1 << 16, MAX_BYTES_PER_THREAD = 1 << 16 };

typedef struct {
    const char *expression;     /* a regular expression for the whole path of a module */
    LIST(const char *) entries; /* what the module's group holds, in order */
} ModulePattern;

typedef struct {
    const char *path; /* of the file */
    const char *version;
    int threads_per_block, bytes_per_thread; /* at least 1, and at least 4 */
    LIST(ModulePattern) patterns;            /* in the file's order */
} DFloatConfig;

/* `path` is the file, under any name, or a folder that holds a config.json. */
bool dfloat_config_read(Arena *arena, const char *path, DFloatConfig *config, Error *error);

/* The file that dfloat_config_read would read. */
const char *dfloat_config_path(Arena *arena, const char *path, Error *error);

/* Whether `path` is a config.json with a dfloat11_config, or a folder that holds one. */
bool is_dfloat_model(const char *path);
