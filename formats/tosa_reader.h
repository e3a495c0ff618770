/* What the parts of the TOSA document reader share. Every Item here has been checked. */
#pragma once

#include "formats/tosa_schema.h"
#include "tosa/builder.h"

/* A region of the document, with its blocks by name. */
typedef struct Region Region;

/* A block of the document. */
typedef struct {
    const Item *item;
    const Region *region;
    Block *block; /* once something refers to it */
} BlockSource;

struct Region {
    BlockSource *first;
    NameTable blocks;
};

typedef struct {
    Graph *graph;
    Error *error;
    Arena scratch;
    Bytes file;                /* that the document was decoded from, if it outlives the graph */
    size_t out_of_line_bytes;  /* so far */
    NameTable regions;         /* by name */
    LIST(BlockSource *) queue; /* blocks in the order of first mention */

    /* Of the block being read. */
    const Region *region;
    Builder builder;
    NameTable declarations; /* the Item of each tensor and shape */
} Reader;

/* The block that a branch or loop of the current region means by `name`. */
Block *reader_find_block(Reader *reader, const char *name);

/* Sets the attributes of a node that has its file's operands, and appends its parameters. */
bool read_attributes(Reader *reader, const Item *operator_item, Node *node);

/* Whether the declaration of a tensor gives any elements. */
bool declares_data(const Item *declaration);

/* Gives `tensor` the declaration's data, or else sets `defect`. */
bool read_constant(Reader *reader, const Item *declaration, Tensor *tensor, const char **defect);
