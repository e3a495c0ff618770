/* Graphs in files, whatever the format. */
#pragma once

#include <stdio.h>

#include "tosa/graph.h"

/* Recognizes the format by content, and sets the graph's `source`. It is not yet validated. */
Graph *model_read(const char *path, Error *error);

/* The same from memory. `source` may be NULL; neither it nor `content` need outlive the call. */
Graph *model_read_memory(Bytes content, const char *source, Error *error);

/* Writes the graph, legal or not, in its own version and in the format that the extension names.
 * The file appears whole or not at all. */
bool model_write(const Graph *graph, const char *path, Error *error);

/* The same to a stream, in which write errors are left. `name` only gives the extension. */
bool model_print(const Graph *graph, const char *name, FILE *stream, Error *error);
