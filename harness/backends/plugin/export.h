/* A graph in the structures that plugins read. */
#pragma once

#include <tosacheck/backend.h>

#include "harness/backends/plugin/fences.h"
#include "tosa/graph.h"

/* Whether the structures can show all that is wrong with the graph. */
bool graph_can_be_exported(const Graph *graph, Error *error);

/* Constants are fenced, and all lives in the fences' arena. `file` gives the serialized format. */
bool graph_export(const Graph *graph, const char *file, Fences *fences, tc_backend_graph *exported,
                  Error *error);
