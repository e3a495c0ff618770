#pragma once

#include "tosa/graph.h"

/* What first differs between two graphs, or NULL. Values are matched by name. */
const char *graph_difference(const Graph *a, const Graph *b);
