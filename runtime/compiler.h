/* What the lowering of an operator works with. A lowering asks for the buffers of a step, and
 * then emits that step. */
#pragma once

#include "runtime/buffers.h"
#include "runtime/kernels/kernels.h"

/* What all the steps of a program share. */
typedef struct {
    Kernels kernels;
    Threads *threads;
} Machine;

typedef struct {
    bool (*run)(void *state, const Machine *machine, Error *error);
    void *state;
} Step;

typedef LIST(Step) StepList;

typedef struct {
    const Graph *graph;
    Arena *arena; /* the program's */
    const Machine *machine;
    Error *error;
    bool failed;     /* sticky: asking for a buffer failed, so compiler_emit will */
    Buffer **values; /* by the index of the value; NULL until its first use */
    BufferList planned;
    StepList steps;
} Compiler;

/* The buffer of a value that the next step reads or writes. A constant's already has its data. */
Buffer *compiler_use(Compiler *compiler, const Value *value);

/* Room for `count` items that only the next step uses, and that does not last between runs. */
Buffer *compiler_scratch(Compiler *compiler, Dim count, Dim size);

/* Zeroed room that has its data at once, and keeps it. */
Buffer *compiler_keep(Compiler *compiler, Dim count, Dim size);

/* Appends a step with a copy of `size` bytes of state. Returns that copy, or NULL. */
void *compiler_emit(Compiler *compiler, bool (*run)(void *, const Machine *, Error *),
                    const void *state, size_t size);

static inline bool is_constant(const Value *value)
{
    return value->tensor.data != NULL;
}

static inline Dim min_dim(Dim a, Dim b)
{
    return a < b ? a : b;
}

static inline Dim divide_up(Dim dividend, Dim divisor)
{
    return (dividend + divisor - 1) / divisor;
}

/* Element `index` of a buffer of integers. */
static inline int64_t buffer_int(const Buffer *buffer, DType type, Dim index)
{
    return tensor_int(&(Tensor){.type = type, .data = buffer->data}, index);
}
