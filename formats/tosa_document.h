/* A TOSA graph as a document with the tables and keys of Arm's schema. */
#pragma once

#include "formats/document.h"
#include "tosa/graph.h"

/* `root` has `version` and `regions`, and may sit inside a larger document. The graph takes the
 * large constants out of it, so it can be read only once, and is not yet validated.
 * `file` is empty, or the flatbuffer that `root` was decoded from, and must outlive the graph. */
Graph *tosa_document_read(const Item *root, Bytes file, Error *error);

/* The graph, legal or not, in its own version. The document lives in `arena` and points into the
 * graph. What has no form in that version is STATUS_UNSUPPORTED. */
const Item *tosa_document_write(const Graph *graph, Arena *arena, Error *error);
