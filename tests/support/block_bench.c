#include "tests/support/block_bench.h"

#include <math.h>

#include "ref/ref.h"
#include "runtime/runtime.h"
#include "tosa/number.h"
#include "tosa/validate.h"

BlockBench bench;

void bench_set_up(void)
{
    bench.random = random_stream(1, "blocks");
}

void bench_tear_down(void)
{
    arena_release(&bench.arena);
}

void bench_begin(void)
{
    arena_release(&bench.arena);
    bench.input_count = 0;
    bench.lowered = (Lowered){0};
    ASSERT_OK(lowering_begin(LOWERING, "model", &bench.lowered, &bench.error), &bench.error);
}

Dim bench_pick(Dim low, Dim high)
{
    return random_between(&bench.random, low, high);
}

Tensor bench_zeros(DType type, Shape shape)
{
    void *data =
        arena_allocate(&bench.arena, (size_t)shape_size(&shape), dtype_size(type), &bench.error);
    ck_assert_ptr_nonnull(data);
    return (Tensor){type, shape, data};
}

Tensor bench_whole_numbers(DType type, Shape shape)
{
    Tensor tensor = bench_zeros(type, shape);
    for (Dim i = 0; i < tensor_count(&tensor); i++)
        tensor_set_real(&tensor, i,
                        (double)(type == DTYPE_INT8 ? bench_pick(-128, 127) : bench_pick(-20, 20)));
    return tensor;
}

Tensor bench_reals(DType type, Shape shape, double low, double high)
{
    Tensor tensor = bench_zeros(type, shape);
    for (Dim i = 0; i < tensor_count(&tensor); i++)
        tensor_set_real(&tensor, i, random_real(&bench.random, low, high));
    return tensor;
}

Value *bench_input(Tensor tensor)
{
    static const char *const NAMES[MAX_INPUTS] = {"a", "b", "c"};
    bench.inputs[bench.input_count] = tensor;
    return emit_input(LOWERING, NAMES[bench.input_count++], tensor.type, &tensor.shape);
}

Value *bench_vector(DType type, Numbers numbers)
{
    Tensor tensor = bench_zeros(type, SHAPE(numbers.count));
    for (Dim i = 0; i < numbers.count; i++)
        tensor_set_real(&tensor, i, numbers.items[i]);
    return bench_input(tensor);
}

Value *bench_constant(Tensor tensor)
{
    return emit_borrowed_constant(LOWERING, "constant", &tensor);
}

Tensor bench_run(Value *result)
{
    Error *error = &bench.error;
    Tensor output = bench_zeros(type_of(result), *shape_of(result));
    Tensor compiled = bench_zeros(output.type, output.shape);
    emit_output(LOWERING, "result", result);
    ASSERT_OK(lowering_finish(LOWERING), error);
    Graph *graph = bench.lowered.graph;
    ASSERT_OK(graph_validate(graph, LEVEL_8K, error), error);
    memset(bench.op_counts, 0, sizeof bench.op_counts);
    for (size_t i = 0; i < graph_main(graph)->nodes.count; i++)
        bench.op_counts[graph_main(graph)->nodes.items[i]->op]++;

    Reference *reference = ref_create(graph, &(RefOptions){0}, error);
    ASSERT_OK(reference && ref_run(reference, bench.inputs, &output, error), error);
    ref_destroy(reference);
    Program *program = runtime_compile(graph, &(RuntimeOptions){.tier = tier_native()}, error);
    ASSERT_OK(program && runtime_run(program, bench.inputs, &compiled, error), error);
    runtime_destroy(program);
    graph_destroy(graph);
    ck_assert(memcmp(output.data, compiled.data, tensor_bytes(&output)) == 0);
    return output;
}

void expect_near(const Tensor *actual, Dim offset, double expected, double tolerance)
{
    const double value = tensor_real(actual, offset);
    const bool is_same = value == expected || (isnan(value) && isnan(expected));
    if (!is_same && !(fabs(value - expected) <= tolerance))
        ck_abort_msg("element %lld of %s %s is %.9g, not %.9g", (long long)offset,
                     dtype_name(actual->type), shape_text(&actual->shape).text, value, expected);
}

void expect_form(const Tensor *actual, DType type, Shape shape)
{
    ck_assert_str_eq(dtype_name(actual->type), dtype_name(type));
    ck_assert_msg(shape_equal(&actual->shape, &shape), "%s is not %s",
                  shape_text(&actual->shape).text, shape_text(&shape).text);
}

void expect_numbers(Value *result, DType type, Numbers expected)
{
    const Tensor actual = bench_run(result);
    ck_assert_int_eq(actual.type, type);
    ck_assert_int_eq(tensor_count(&actual), expected.count);
    for (Dim i = 0; i < expected.count; i++)
        expect_near(&actual, i, expected.items[i], 0);
}

void expect_failure(Status status, const char *text)
{
    ASSERT_FAILS(lowering_finish(LOWERING), &bench.error, status, text);
}

double one_rounding(DType type, double value)
{
    return float_ulp(type, value) / 2 + 8 * float_ulp(DTYPE_FP32, value);
}

double cast_number(double value, DType type)
{
    if (type == DTYPE_BOOL)
        return value != 0;
    return dtype_is_float(type) ? float_round(type, value) : nearbyint(value);
}
