/* Where the public types meet the internal ones. */
#pragma once

#include <fenv.h>
#include <tosacheck/tosacheck.h>

#include "harness/public_tensor.h"
#include "tosa/graph.h"

struct tc_graph {
    Graph *graph;
    bool is_valid;
};

/* A call in progress. It runs in the default floating-point mode, since the caller's may flush
 * subnormals or round another way. */
typedef struct {
    fenv_t callers_mode;
    Error error;
} Entry;

void enter(Entry *entry);
tc_status leave(const Entry *entry, bool ok, tc_error *error);

bool shape_import(int32_t rank, const int64_t *sizes, Shape *shape, Error *error);

/* Checks the description, though not the elements. */
bool tensor_import(const tc_tensor *given, Tensor *tensor, Error *error);
