/* Writes a DFloat11 model from plain safetensors, with one group in memory at a time. */
#pragma once

#include <stdio.h>

#include "base/memory.h"

typedef struct {
    const char *source, *config, *output_folder;
    FILE *log;
} CompressOptions;

bool dfloat_compress(Arena *arena, const CompressOptions *options, Error *error);
