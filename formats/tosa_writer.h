/* What the parts of the TOSA document writer share. */
#pragma once

#include "formats/composer.h"
#include "formats/tosa_schema.h"
#include "tosa/graph.h"

typedef struct {
    Composer composer;
    const Graph *graph;
    const char **block_names; /* by index, and all different */
    NameTable variables;      /* the Tensor of each */
} Writer;

/* How many of the node's inputs its file has as operands. The others become attributes. */
size_t written_input_count(const Node *node, Version version);

/* Adds `attribute_type` and `attribute` to the members of an operator. */
void write_attributes(Writer *writer, const Node *node, Items *members);
