/* A backend that is a shared object: see include/tosacheck/backend.h. */
#pragma once

#include <tosacheck/backend.h>

#include "harness/backend.h"

/* Asks the plugin what it is, in another process. The caller must have no other threads. */
bool plugin_open(Arena *arena, const char *path, Backend *backend, Error *error);

/* Runs a case on a plugin that is loaded into this process. */
bool plugin_execute(const tc_backend *plugin, const char *graph_file, const Graph *graph,
                    const Buffers *buffers, Error *error);
