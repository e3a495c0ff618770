#include "tests/support/witness.h"

#include <stdio.h>
#include <stdlib.h>

#include "ref/ref.h"
#include "tests/support/notation.h"
#include "tests/support/testing.h"

enum { POISON = 0xA5 };

static Error error;

Tensor *tensors_like(Arena *arena, const ValueList *values)
{
    Tensor *tensors = arena_allocate(arena, values->count, sizeof *tensors, &error);
    for (size_t i = 0; i < values->count; i++) {
        tensors[i] = values->items[i]->tensor;
        if (!tensor_allocate(&tensors[i], &error) ||
            !arena_defer(arena, free, tensors[i].data, &error))
            ck_abort_msg("%s", error.message);
        memset(tensors[i].data, POISON, tensor_bytes(&tensors[i]));
    }
    return tensors;
}

Program *compile_or_abort(const Graph *graph, RuntimeOptions options)
{
    Program *program = runtime_compile(graph, &options, &error);
    ASSERT_OK(program, &error);
    return program;
}

/* A first run on other data must leave nothing behind. */
static void check_program(const Graph *graph, RuntimeOptions options, const Tensor *given,
                          const Tensor *expected, const char *what)
{
    const Block *block = graph_main(graph);
    Arena arena = {0};
    Program *program = compile_or_abort(graph, options);
    Tensor *outputs = NULL;
    for (int is_real = 0; is_real <= 1; is_real++) {
        Tensor *inputs = tensors_like(&arena, &block->inputs);
        outputs = tensors_like(&arena, &block->outputs);
        for (size_t i = 0; i < block->inputs.count; i++)
            if (is_real || inputs[i].shape.rank == 1) /* parameters must stay legal */
                memcpy(inputs[i].data, given[i].data, tensor_bytes(&inputs[i]));
        const bool ran = runtime_run(program, inputs, outputs, &error);
        ASSERT_OK(ran || (!expected && error.status == STATUS_UNPREDICTABLE), &error);
    }
    char place[200];
    snprintf(place, sizeof place, "%s on %s, %d threads", what, tier_name(options.tier),
             threads_count(options.threads));
    for (size_t i = 0; expected && i < block->outputs.count; i++)
        assert_same_tensor(&outputs[i], &expected[i], place);
    runtime_destroy(program);
    arena_release(&arena);
}

void check_every_tier(const Graph *graph, const Tensor *inputs, const Tensor *expected,
                      const char *what)
{
    static Threads *two_threads;
    if (!two_threads)
        ASSERT_OK(two_threads = threads_create(2, &error), &error);
    for (Tier tier = 0; tier < TIER_COUNT; tier++) {
        if (tier_obstacle(tier))
            continue;
        check_program(graph, (RuntimeOptions){tier, NULL}, inputs, expected, what);
        check_program(graph, (RuntimeOptions){tier, two_threads}, inputs, expected, what);
    }
}

bool check_against_reference(const Graph *graph, const Tensor *inputs, const char *what)
{
    Arena arena = {0};
    Tensor *expected = tensors_like(&arena, &graph_main(graph)->outputs);
    Reference *reference = ref_create(graph, &(RefOptions){0}, &error);
    ASSERT_OK(reference, &error);
    const bool is_valid = ref_run(reference, inputs, expected, &error);
    ASSERT_OK(is_valid || error.status == STATUS_UNPREDICTABLE, &error);
    ref_destroy(reference);
    check_every_tier(graph, inputs, is_valid ? expected : NULL, what);
    arena_release(&arena);
    return is_valid;
}
