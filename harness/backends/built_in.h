/* The backends that are part of this program. */
#pragma once

#include "harness/backend.h"
#include "runtime/runtime.h"

extern const Backend REFERENCE_BACKEND;

Backend runtime_backend(Tier tier);
