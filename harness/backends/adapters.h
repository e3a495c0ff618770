/* The outside backends that tosacheck knows by name. */
#pragma once

#include "harness/backend.h"

/* Fills in a backend, whose settings live in `arena`. It starts no program. A missing tool is no
 * failure: it sets `obstacle`, which says what to install. */
typedef bool AdapterOpen(Arena *arena, Backend *backend, Error *error);

AdapterOpen mlir_adapter_open, iree_adapter_open, arm_adapter_open;
