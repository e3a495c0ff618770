/* The inside of a chain: build.c makes its stages, layout.c gives them room, and run.c runs them.
 */
#pragma once

#include "runtime/chain/chain.h"
#include "runtime/walk.h"

typedef struct {
    const Buffer *buffer; /* or NULL */
    DType type;
} Parameter;

/* Gives a piece of elements or lanes: from a kernel, from a tensor, or else from the caller. */
typedef struct {
    Dim size;        /* of one of them */
    Dim slot;        /* where they go, in a worker's room */
    bool is_steady;  /* the same in each piece that continues another */
    bool is_uniform; /* one value throughout, so it is prepared once in a run for all workers */

    Map *map;
    size_t operands[MAX_MAP_OPERANDS]; /* earlier stages */
    int operand_count;
    Setting setting;
    Parameter parameters[2];
    const Buffer *table;

    const Buffer *tensor;
    Walk walk;
} Stage;

struct Chain {
    const Kernels *kernels;
    LIST(Stage) stages; /* a head is the first, and the last is a kernel that gives the output */
    const Buffer *output;
    Dim pitch, largest_piece;
    bool prefetches; /* kernels that take turns leave the memory idle, where one alone does not */
    int workers;
    const Buffer *rooms; /* for each worker: where each stage's piece is, and then the slots */
    Dim room_bytes;
};

/* Drops the stages that stage `last` does not need, and gives the others their slots. */
bool chain_lay_out(Compiler *compiler, Chain *chain, size_t last, const Value *head);
