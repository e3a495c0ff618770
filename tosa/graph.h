/* A TOSA graph in the form of 1.0, whichever version it was read as. It may be illegal: only
 * validation (tosa/validate.h) makes it safe to run. */
#pragma once

#include "base/names.h"
#include "tosa/operators.h"

typedef struct Graph Graph;
typedef struct Node Node;

/* A named tensor of one block. */
typedef struct {
    const char *name;
    Tensor tensor;   /* has data only if CONST or CONST_SHAPE produces it */
    size_t index;    /* in the block's values */
    bool undeclared; /* used, but missing from the file's tensors */
    /* A constant that stands for an attribute of a file before 1.0. If the attribute's value does
     * not fit the operand's type, the constant is INT32 and validation refuses it. */
    bool from_attribute;
    Node *producer; /* set by validation; NULL for an input of the block */
} Value;

typedef LIST(Value *) ValueList;

/* One use of an operator. */
struct Node {
    Op op;
    ValueList inputs, outputs;
    Attributes attributes;
    uint32_t line;      /* in the graph's file, or 0 */
    const char *origin; /* what it stands for in the source model, or NULL */
    const char *defect; /* why the file's operator has no legal form here, or NULL */

    /* Set by validation. */
    const Signature *signature;
    bool has_run_time_parameters; /* so each run must call node_validate_parameters */
};

/* The main graph, or a branch or part of a loop. It sees only its own values. */
struct Block {
    Graph *graph;
    const char *name;
    size_t index; /* in the graph's blocks */
    ValueList values, inputs, outputs;
    LIST(Node *) nodes; /* after validation, each comes after those that it depends on */
    NameTable value_names;
    bool undeclared; /* named by an operator, but missing from the file */
    bool is_used;    /* set by validation, which ignores a block that main never reaches */
};

struct Graph {
    Arena arena; /* owns all of the graph, constants included */
    Version version;
    const char *source;   /* the file, for messages, or NULL */
    LIST(Block *) blocks; /* the first is the main block */
    bool reshape_infers;  /* RESHAPE may have a size of -1 although the version forbids it, as in
                             MLIR */
    bool is_1_1_draft;    /* the file's own version, which is read as 1.0 */
    Level level;          /* set by validation */
};

static inline Block *graph_main(const Graph *graph)
{
    return graph->blocks.items[0];
}

/* A graph with one empty block, "main". */
Graph *graph_create(Version version, Error *error);
void graph_destroy(Graph *graph);

/* These copy names, and return NULL on failure. */
Block *graph_add_block(Graph *graph, const char *name, Error *error);

/* A name that the block already has is an error. */
Value *block_add_value(Block *block, const char *name, DType type, const Shape *shape,
                       Error *error);

/* Copies the attributes (NULL for none) with their lists and strings. Add operands with
 * LIST_PUSH(&graph->arena, &node->inputs, ...), or use tosa/builder.h. */
Node *block_add_node(Block *block, Op op, const Attributes *attributes, Error *error);

/* NULL if the block has none of that name. */
Value *block_find_value(const Block *block, const char *name);

/* `stem` if no value of the block has that name, otherwise `stem` with a number. */
const char *block_unused_name(Block *block, const char *stem, Error *error);

/* Removes the constants that nothing uses, and the values that nothing mentions. */
bool block_prune(Block *block, Error *error);

/* Puts "file:line: OPERATOR 'output'" in front of the error's message. */
void node_locate(const Graph *graph, const Node *node, Error *error);
