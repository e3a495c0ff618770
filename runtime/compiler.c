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
        !limit_admits(LIMIT_TENSOR_BYTES, buffer.bytes)) {
        error_set(compiler->error, STATUS_LIMIT, "%" PRId64 " x %" PRId64 " bytes are %s", count,
                  size, past_limit(LIMIT_TENSOR_BYTES).text);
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

void *compiler_allocate(Compiler *compiler, size_t count, size_t size)
{
    void *memory = arena_allocate(compiler->arena, count, size, compiler->error);
    compiler->failed = compiler->failed || !memory;
    return memory;
}

Buffer *compiler_use_outside(Compiler *compiler, const Value *value)
{
    Buffer **buffer = &compiler->values[value->index];
    if (!*buffer) {
        *buffer = compiler_allocate(compiler, 1, sizeof **buffer);
        if (*buffer)
            **buffer = (Buffer){.data = value->tensor.data,
                                .bytes = tensor_bytes(&value->tensor),
                                .is_constant = is_constant(value)};
    }
    return *buffer;
}

Buffer *compiler_use(Compiler *compiler, const Value *value)
{
    if (is_constant(value))
        return compiler_use_outside(compiler, value);
    Buffer **buffer = &compiler->values[value->index];
    if (!*buffer)
        *buffer = compiler_scratch(compiler, tensor_count(&value->tensor), element_size(value));
    if (*buffer)
        (*buffer)->last_step = compiler->steps.count;
    return *buffer;
}

bool compiler_emit(Compiler *compiler, Work work, const void *state, size_t size)
{
    if (compiler->failed)
        return false;
    const Step step = {work, arena_copy(compiler->arena, state, 1, size, compiler->error),
                       (StepReport){.kernel = work.kernel, .group = compiler->group}};
    return step.state && LIST_PUSH(compiler->arena, &compiler->steps, step, compiler->error);
}
