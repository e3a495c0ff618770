/* What the files behind lower/lowering.h share. */
#pragma once

#include "lower/lowering.h"

/* lower/emit.c */

/* Whether a tensor may exist. If not, lowering has failed. */
bool lowering_admits(Lowering *lowering, const char *name, DType type, const Shape *shape);

/* A name for the result of `op`, which may be taken. */
enum { MAX_STEM = 120 };
typedef struct {
    char text[MAX_STEM + 32];
} ResultName;
ResultName lowering_result_name(const Lowering *lowering, Op op);

/* Adds a valid operator as it is, with a result of the type and shape of `result`. */
Value *lowering_add_node(Lowering *lowering, Op op, Operands inputs, const Tensor *result,
                         const Attributes *attributes);

/* Records that the builder's newest node produces `value`, for the current source operator. */
Value *lowering_claim(Lowering *lowering, Value *value);

/* Puts `value` in `table` under a copy of `key`, and returns it. */
Value *lowering_remember(Lowering *lowering, NameTable *table, const char *key, Value *value);

/* lower/constants.c */

/* Whether a valid node is better computed now. */
bool is_worth_folding(const Lowering *lowering, const Node *node);

/* The result of such a node. `inputs` are its inputs' tensors. */
Value *fold_node(Lowering *lowering, const Node *node, const Tensor *const *inputs);

/* Frees the data of the constants that are not `live`, which is indexed by value. */
void free_dead_constants(Lowering *lowering, const bool *live);

/* lower/transposes.c */

/* Adds a valid node, or others that give the same result. */
Value *add_with_few_transposes(Lowering *lowering, const Node *node);

/* `value`, or its equal with a TRANSPOSE moved from before its RESHAPE to after it. */
Value *with_transpose_last(Lowering *lowering, Value *value);

/* Whether it is a RESHAPE, or an idle TRANSPOSE: one that moves only axes of size 1. */
bool node_keeps_order(const Node *node);

/* Done last, because until then an idle transpose may still cancel. */
void turn_idle_transposes_into_reshapes(Lowering *lowering);

/* The TRANSPOSE that produces `value`, or NULL. */
static inline const Node *transpose_behind(const Value *value)
{
    return value->producer && value->producer->op == OP_TRANSPOSE ? value->producer : NULL;
}
