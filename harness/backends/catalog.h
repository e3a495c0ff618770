/* Finds backends by the names that users give them. */
#pragma once

#include <stdio.h>

#include "harness/backend.h"

/* `name` is that of a built-in backend or an adapter, or the path of a manifest or a plugin. Their
 * settings live in `arena`, and what their programs print goes to stderr. An unknown or unavailable
 * backend is an error. */
bool backend_open(Arena *arena, const char *name, Backend *backend, Error *error);

typedef LIST(Backend) BackendList;

/* Adds each named backend once. "all", or no name, stands for every built-in one, including those
 * that are unavailable, so that a report can say that they were left out. */
bool backends_choose(Arena *arena, const char *const *names, size_t count, BackendList *backends,
                     Error *error);

/* One line for each name: whether it is available, and what it is or what it lacks. */
bool backends_print(Arena *arena, FILE *stream, Error *error);
