/* Writes the TOSA graph for a source model, an operator at a time. Each result has its shape at
 * once, and its data too if all operands are constants.
 *
 * A failure is sticky: later calls do nothing and return a placeholder (a float scalar, never
 * NULL). So check lowering_failed before a size is used to index or divide, and once at the end. */
#pragma once

#include "base/names.h"
#include "lower/lower.h"
#include "tosa/builder.h"

typedef struct {
    Builder builder;
    Lowered *lowered;
    Arena scratch;         /* until lowering_finish */
    const char *origin;    /* the source operator, which each new node remembers; must outlive it */
    uint32_t line;         /* of that operator, or 0 */
    const char *stem;      /* new values are named after it; NULL names them after their operator */
    bool folds_everything; /* however large the result, so that constant inputs are evaluated */

    /* The rest is private. */
    Value placeholder;
    Error failure;                   /* the first */
    NameTable shared_constants;      /* by type and contents */
    NameTable rearranged;            /* transposes and reshapes, by their operands */
    NameTable interface;             /* the inputs and outputs */
    LIST(struct Buffer *) buffer_of; /* by value; NULL unless lowering owns its data */
    size_t swept_nodes;              /* how many lowering_free_spent_constants has seen */
    uint64_t folded_growth;          /* bytes of results beyond their largest operands */
} Lowering;

/* Makes `lowered->graph`. `source` is the model's file. */
bool lowering_begin(Lowering *lowering, const char *source, Lowered *lowered, Error *error);

/* Drops what no output needs. After a failure it destroys the graph and returns false. */
bool lowering_finish(Lowering *lowering);

static inline bool lowering_failed(const Lowering *lowering)
{
    return lowering->builder.failed;
}

/* Keeps the first failure only, as "source:line: origin: cause". Returns the placeholder. */
Value *lowering_fail(Lowering *lowering, Status status, const char *format, ...) PRINTF_LIKE(3);

/* The same for a call that has failed with `lowering->builder.error`. */
Value *lowering_adopt_error(Lowering *lowering);

/* The same if its message has a place already. */
void lowering_adopt_located_error(Lowering *lowering);

void lowering_note(Lowering *lowering, const char *format, ...) PRINTF_LIKE(2);

/* Zeroed scratch memory, or NULL after a failure. */
void *lowering_allocate(Lowering *lowering, size_t count, size_t size);

/* Gives the name to a scratch copy of the item. */
void lowering_store(Lowering *lowering, NameTable *table, const char *name, const void *item,
                    size_t size);

static inline const Shape *shape_of(const Value *value)
{
    return &value->tensor.shape;
}

static inline DType type_of(const Value *value)
{
    return value->tensor.type;
}

static inline bool is_constant(const Value *value)
{
    return value->tensor.data != NULL;
}

/* The graph's inputs and outputs get exactly these names, whatever else has wished for them, and
 * keep the order of the calls.
 *
 * There is one exception, because TOSA gives a name to one tensor only. An output that has the name
 * of an input, as when a model overwrites its input, gets OUTPUT_SUFFIX after it. So whoever looks
 * for a lowered model's output by the source's name must use lowered_find_output. */
#define OUTPUT_SUFFIX "__out"
Value *emit_input(Lowering *lowering, const char *name, DType type, const Shape *shape);
const Value *emit_output(Lowering *lowering, const char *name, Value *value);

/* The same for a `value` that holds the numbers of the narrower `type`, UINT8 or UINT16. */
void emit_unsigned_output(Lowering *lowering, const char *name, Value *value, DType type);

/* The output that emit_output made for `name`, or NULL. Its `name` is the one in the graph. */
Value *lowered_find_output(const Graph *graph, const char *name);

/* A constant of zeros. Set its data, unless lowering has failed, before it is first used. */
Value *emit_constant(Lowering *lowering, DType type, const Shape *shape);

/* A constant that shares the data of `tensor`, which must live as long as the graph. */
Value *emit_borrowed_constant(Lowering *lowering, const char *name, const Tensor *tensor);

/* A constant of shape [1]. Like a vector, it may be shared, so never change its data. */
Value *emit_scalar(Lowering *lowering, DType type, double value);

/* A constant of shape [count], such as a SHAPE operand. */
Value *emit_vector(Lowering *lowering, DType type, const int64_t *values, size_t count);

/* Of the constants made since the last call, frees those that no operator uses and that are not
 * `kept`. Call it between source operators, or each copy that folding made of a large weight lasts
 * until lowering_finish. */
void lowering_free_spent_constants(Lowering *lowering, Operands kept);

/* Any operator with one result; `attributes` may be NULL. It is checked by TOSA's rules.
 * Constants are not folded into a result that is both large and much larger than they are.
 *
 * Operators with variables or blocks go through `lowering->builder`, with their shapes stated.
 * lowering_finish keeps each node that has no outputs. */
Value *emit(Lowering *lowering, Op op, Operands inputs, DType type, const Attributes *attributes);
