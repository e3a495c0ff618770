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

/* Either part may be NULL. `run` comes first, and then `task` covers `count` items. */
typedef struct {
    const char *kernel;
    bool (*run)(void *state, const Machine *machine, Error *error);
    RangeTask *task;
    Dim count, grain;
} Work;

enum { GRAIN_ELEMENTS = 1 << 15 }; /* light work that is worth a thread */

typedef struct {
    Work work;
    void *state;
    StepReport report;
} Step;

typedef LIST(Step) StepList;

typedef struct {
    Program *program;
    Arena *arena; /* lasts as long as the steps */
    const Machine *machine;
    Error *error;
    bool failed;     /* sticky: asking for memory failed, so compiler_emit will */
    Group group;     /* what is being lowered */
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

/* The buffer of a value whose memory is not the plan's: a constant, an input or an output. */
Buffer *compiler_use_outside(Compiler *compiler, const Value *value);

/* Zeroed room for a part of a step's state. */
void *compiler_allocate(Compiler *compiler, size_t count, size_t size);

/* Appends a step with a copy of `size` bytes of state. */
bool compiler_emit(Compiler *compiler, Work work, const void *state, size_t size);

static inline bool is_constant(const Value *value)
{
    return value->tensor.data != NULL;
}

static inline Dim element_size(const Value *value)
{
    return (Dim)dtype_size(value->tensor.type);
}

static inline void *buffer_at(const Buffer *buffer, Dim index, Dim size)
{
    return (uint8_t *)buffer->data + index * size;
}

/* Element `index` of a buffer of integers. */
static inline int64_t buffer_int(const Buffer *buffer, DType type, Dim index)
{
    return tensor_int(&(Tensor){.type = type, .data = buffer->data}, index);
}
