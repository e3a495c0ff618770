#include "runtime/compiler.h"

#include <inttypes.h>

#include "base/limits.h"

static Buffer *checked(Compiler *compiler, Buffer *buffer, bool succeeded)
{
    compiler->failed = compiler->failed || !succeeded;
    return succeeded ? buffer : NULL;
}

static Buffer *new_buffer(Compiler *compiler, Dim count, Dim size)
{
    const size_t step = compiler->steps.count;
    Buffer buffer = {.first_step = step, .last_step = step};
    if (__builtin_mul_overflow(count, size, &buffer.bytes) ||
        buffer.bytes > LIMIT_ALLOCATION_BYTES) {
        error_set(compiler->error, STATUS_LIMIT,
                  "a buffer of %" PRId64 " x %" PRId64 " bytes exceeds the limit of %" PRIu64
                  " GiB",
                  count, size, LIMIT_ALLOCATION_BYTES >> 30);
        return NULL;
    }
    return arena_copy(compiler->arena, &buffer, 1, sizeof buffer, compiler->error);
}

Buffer *compiler_scratch(Compiler *compiler, Dim count, Dim size)
{
    Buffer *buffer = new_buffer(compiler, count, size);
    return checked(compiler, buffer,
                   buffer &&
                       LIST_PUSH(compiler->arena, &compiler->planned, buffer, compiler->error));
}

Buffer *compiler_keep(Compiler *compiler, Dim count, Dim size)
{
    Buffer *buffer = new_buffer(compiler, count, size);
    if (buffer)
        buffer->data = buffer_memory(compiler->arena, buffer->bytes, compiler->error);
    return checked(compiler, buffer, buffer && buffer->data);
}

Buffer *compiler_use(Compiler *compiler, const Value *value)
{
    Buffer **buffer = &compiler->values[value->index];
    if (!*buffer)
        *buffer = compiler_scratch(compiler, tensor_count(&value->tensor),
                                   (Dim)dtype_size(value->tensor.type));
    if (*buffer)
        (*buffer)->last_step = compiler->steps.count;
    return *buffer;
}

void *compiler_emit(Compiler *compiler, bool (*run)(void *, const Machine *, Error *),
                    const void *state, size_t size)
{
    if (compiler->failed)
        return NULL;
    const Step step = {run, arena_copy(compiler->arena, state, 1, size, compiler->error)};
    if (!step.state || !LIST_PUSH(compiler->arena, &compiler->steps, step, compiler->error))
        return NULL;
    return step.state;
}
