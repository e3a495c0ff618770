/* A backend that is any program, described in YAML. */
#pragma once

#include "harness/backend.h"

bool manifest_open(Arena *arena, const char *path, Backend *backend, Error *error);
