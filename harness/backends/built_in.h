/* The backends that are part of this program. */
#pragma once

#include "harness/backend.h"
#include "runtime/runtime.h"

extern const Backend REFERENCE_BACKEND;

Backend runtime_backend(Tier tier);

/* Finds a mistyped switch before a case is blamed for it. True for any backend but the runtime. */
bool runtime_check_environment(const Backend *backend, Error *error);

enum { BUILT_IN_COUNT = 1 + TIER_COUNT };
Backend built_in_backend(int index);

#define NATIVE_BACKEND "native" /* stands for the best tier that this CPU has */

/* An unknown or unavailable backend is an error. */
bool backend_find(const char *name, Backend *backend, Error *error);
