/* For the tests of graph readers and writers. */
#pragma once

#include "tosa/graph.h"

#define V0_70 "_minor: 70"
#define V0_80 "_minor: 80"
#define V1_0 "_major: 1, _minor: 0"

/* Reads a JSON5 graph with these fields of the version, whose main block has the formatted ones. */
Graph *read_main_block(const char *version, Error *error, const char *format, ...) PRINTF_LIKE(3);

/* What first differs between two graphs, or NULL. Values are matched by name. */
const char *graph_difference(const Graph *a, const Graph *b);
