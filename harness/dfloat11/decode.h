/* Writes a DFloat11 model as plain safetensors, with one group in memory at a time. */
#pragma once

#include <stdio.h>

#include "base/memory.h"

typedef struct {
    const char *model, *shapes, *output;
    const char *backend; /* "ref", "native" or a tier */
    int threads;         /* 0 for one for each CPU */
    FILE *log;
} DecodeOptions;

bool dfloat_decode(Arena *arena, const DecodeOptions *options, Error *error);
