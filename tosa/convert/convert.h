/* Rewrites a graph for another version of TOSA, with the same results. */
#pragma once

#include "tosa/graph.h"

/* `source` has been through validation, which ended with `validity`. The result has been too, and
 * ended the same way; a graph that is not valid is only copied, and gains no fault. It shares the
 * data of constants with `source`, which must outlive it. Inputs and outputs keep their order,
 * names and bits.
 *
 * What has no faithful form in `version` is STATUS_UNSUPPORTED, with the reason. */
Graph *graph_convert(const Graph *source, Status validity, Version version, Error *error);

/* NULL, or in words, the data on which `source` is defined although its conversion is not. */
const char *conversion_caveat(const Graph *source, Version version);
