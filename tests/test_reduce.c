#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/random.h"
#include "harness/backends/built_in.h"
#include "harness/faults/variant.h"
#include "harness/reduce/shrink.h"
#include "tests/support/clamp_case.h"
#include "tests/support/control_graphs.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"
#include "tests/support/worked_examples.h"
#include "tosa/validate.h"

static Arena arena;
static Error error;
static Case original;
static Builder builder;

static void tear_down(void)
{
    arena_release(&arena);
    case_release(&original);
}

/* Gives `original`, which has its graph, one more invocation on seeded whole numbers. */
static void add_invocation(void)
{
    ASSERT_OK(graph_validate(original.graph, LEVEL_NONE, &error), &error);
    const ValueList *values = &graph_main(original.graph)->inputs;
    Tensor *inputs = arena_allocate(&original.arena, values->count, sizeof *inputs, &error);
    Random random = {original.invocations.count + 1};
    for (size_t k = 0; k < values->count; k++) {
        inputs[k] = values->items[k]->tensor;
        inputs[k].data = arena_allocate(&original.arena, 1, tensor_bytes(&inputs[k]), &error);
        for (Dim i = 0; i < tensor_count(&inputs[k]); i++)
            tensor_set_real(&inputs[k], i, (double)random_between(&random, -128, 127));
    }
    ck_assert(
        LIST_PUSH(&original.arena, &original.invocations, (Invocation){.inputs = inputs}, &error));
}

static Shrunk shrink(const Backend *backend, double timeout, size_t max_runs)
{
    const TestOptions options = {
        &REFERENCE_BACKEND,       backend,   1, .threads = 1, .timeout = timeout,
        .reference_timeout = 600, .stop = -1};
    Shrunk shrunk = {.test = &original, .runs = 1};
    ASSERT_OK(attempt_case(&options, &original, &shrunk.attempt, &error), &error);
    const Finding first = shrunk.attempt.finding;
    ck_assert_msg(finding_fails(&first), "%s: %s", verdict_name(first.verdict), first.message);
    shrink_case(&arena, &options, max_runs, &shrunk);
    ck_assert_str_eq(shrunk.trouble.message, "");
    ck_assert_int_eq(shrunk.attempt.finding.verdict, first.verdict);
    return shrunk;
}

static Shrunk shrink_fault(const char *name, size_t max_runs)
{
    ck_assert_msg(fault_named(name), "no fault is named %s", name);
    const Backend faulty = backend_with_fault(fault_named(name));
    return shrink(&faulty, 600, max_runs);
}

static void assert_size(const Shrunk *shrunk, size_t operators, Dim largest)
{
    ck_assert_uint_eq(case_size(shrunk->test).operators, operators);
    ck_assert_int_le(case_size(shrunk->test).largest, largest);
}

/* One operator. `largest` is worked out from what the fault needs, and from the parameters. */

#define CONVOLUTION .stride = INTS(1, 1), .dilation = INTS(1, 1), .acc_type = DTYPE_INT32

static const struct {
    const char *fault;
    Dim largest;
    Example example;
} SINGLES[] = {
    {"conv-pad-zero",
     2,
     {OP_CONV2D, "INT8[2,7,7,5] 0; INT8[3,3,3,5] 0; INT32[3] 0; INT8[1] 9; INT8[1] 3",
      "INT32[2,4,4,3] 0",
      .attributes = {.pad = INTS(1, 1, 1, 1),
                     .stride = INTS(2, 2),
                     .dilation = INTS(1, 1),
                     .acc_type = DTYPE_INT32}}},
    {"depthwise-channel-order",
     4,
     {OP_DEPTHWISE_CONV2D, "INT8[1,5,5,6] 0; INT8[2,2,6,3] 0; INT32[18] 0; INT8[1] 0; INT8[1] 0",
      "INT32[1,4,4,18] 0", .attributes = {.pad = INTS(0, 0, 0, 0), CONVOLUTION}}},
    {"transpose-conv-flipped",
     2,
     {OP_TRANSPOSE_CONV2D, "INT8[1,4,4,3] 0; INT8[2,3,3,3] 0; INT32[2] 0; INT8[1] 0; INT8[1] 0",
      "INT32[1,9,9,2] 0", .version = "0.80",
      .attributes = {.out_pad = INTS(0, 0, 0, 0),
                     .stride = INTS(2, 2),
                     .out_shape = INTS(1, 9, 9, 2),
                     .acc_type = DTYPE_INT32}}},
    {"weight-zp-ignored",
     1,
     {OP_MATMUL, "INT8[2,5,9] 0; INT8[2,9,7] 0; INT8[1] 4; INT8[1] -70", "INT32[2,5,7] 0",
      .version = "1.0"}},
    {"average-counts-padding",
     1,
     {OP_AVG_POOL2D, "INT8[1,8,8,4] 0; INT8[1] 0; INT8[1] 0", "INT8[1,8,8,4] 0",
      .attributes = {.kernel = INTS(3, 3),
                     .pad = INTS(1, 1, 1, 1),
                     .stride = INTS(1, 1),
                     .acc_type = DTYPE_INT32}}},
    {"rescale-channel-0",
     2,
     {OP_RESCALE,
      "INT32[9,4] 0; INT32[4] 1073741824 1273741824 1473741824 1673741824; INT8[4] 31; "
      "INT32[1] 0; INT8[1] 5",
      "INT8[9,4] 0", .attributes = {SCALE32, .per_channel = true}}},
    {"resize-division-truncates",
     4,
     {OP_RESIZE, "INT8[2,5,5,3] 0; SHAPE[4] 4 2 4 2; SHAPE[2] -1; SHAPE[2] 1", "INT32[2,10,10,3] 0",
      .attributes = {.mode = RESIZE_BILINEAR}}},
    {"intdiv-floors",
     1,
     {OP_INTDIV, "INT32[7,9] 0; =INT32[1,9] 7", "INT32[7,9] 0", .version = "1.0"}},
    {"argmax-last-of-equals",
     2,
     {OP_ARGMAX, "=INT8[5,9,3] 7", "INT32[5,3] 0",
      .attributes = {.axis = 1, .nan_mode = NAN_PROPAGATE}}},
    {"gather-batch-0",
     2,
     {OP_GATHER, "INT8[3,8,5] 0; =INT32[3,4] 6", "INT8[3,4,5] 0", .version = "1.0"}},
    {"operands-cut-to-bf16",
     1,
     {OP_MATMUL, "FP32[1,4,6] 0; =FP32[1,6,3] 1.00390625; FP32[1] 0; FP32[1] 0", "FP32[1,4,3] 0",
      .version = "1.0"}},
};

START_TEST(shrinks_one_operator)
{
    original.graph = example_build(&SINGLES[_i].example).graph;
    add_invocation();
    const Shrunk shrunk = shrink_fault(SINGLES[_i].fault, 1000);
    assert_size(&shrunk, 1, SINGLES[_i].largest);
    ck_assert(!shrunk.is_spent);
}
END_TEST

/* Ranks. The fault spoils the last element of any result that has two, so one axis must stay. */

static bool spoil_last(const Operation *op)
{
    const bool ok = compute_correctly(op);
    const Dim last = tensor_count(op->out[0]) - 1;
    tensor_set_int(op->out[0], last, tensor_int(op->out[0], last) ^ (last > 0));
    return ok;
}

// clang-format off
static const struct {
    int rank; /* of the result, afterwards */
    Example example;
} RANKS[] = {
    {1, {OP_BITWISE_AND, "INT8[2,3,1,4] 0; INT8[2,1,5,4] 0", "INT8[2,3,5,4] 0"}},
    {1, {OP_RESCALE, "INT8[2,3,4] 0; INT32[4] 0x1p30; INT8[4] 31; INT8[1] 0; INT8[1] 0", "INT8[2,3,4] 0",
         {SCALE32, .per_channel = true}}},
    {1, {OP_TRANSPOSE, "INT8[2,3,4] 0", "INT8[4,2,3] 0", {.perms = INTS(2, 0, 1)}}},
    {1, {OP_PAD, "INT8[2,3,4] 0; SHAPE[6] 0 0 1 2 0 1; INT8[1] 0", "INT8[2,6,5] 0"}},
    {1, {OP_SLICE, "INT8[4,5,6] 0; SHAPE[3] 1; SHAPE[3] 2", "INT8[2,2,2] 0", .version = "0.80"}},
    {1, {OP_TILE, "INT8[2,3] 0; SHAPE[2] 2 2", "INT8[4,6] 0"}},
    {2, {OP_REDUCE_MAX, "INT8[2,3,4,5] 0", "INT8[2,3,1,5] 0", {.axis = 2, .nan_mode = NAN_PROPAGATE}}},
    {1, {OP_ARGMAX, "INT8[2,3,4,5] 0", "INT32[2,3,5] 0", {.axis = 2, .nan_mode = NAN_PROPAGATE}}},
    {3, {OP_GATHER, "INT8[2,3,4] 0; =INT32[2,2] 1", "INT8[2,2,4] 0"}},
};
// clang-format on

START_TEST(drops_axes)
{
    original.graph = example_build(&RANKS[_i].example).graph;
    add_invocation();
    const Fault fault = {"spoils-last", "", .compute = spoil_last};
    const Backend faulty = backend_with_fault(&fault);
    const Shrunk shrunk = shrink(&faulty, 600, 1000);
    ck_assert_int_eq(shrunk.attempt.expected[0]->shape.rank, RANKS[_i].rank);
    ck_assert_int_eq(tensor_count(shrunk.attempt.expected[0]), 2);
}
END_TEST

/* Several operators */

static Value *negated(Value *value)
{
    Value *zero = build_scalar(&builder, "zero", DTYPE_INT8, 0);
    return build_op(&builder, OP_NEGATE, OPERANDS(value, zero, zero), DTYPE_INT8, NULL);
}

/* Only one element of the input is -128. */
static void build_chain(void)
{
    original.graph = graph_create(TOSA_1_0, &error);
    builder = (Builder){graph_main(original.graph), &error, false};
    Value *value = build_input(&builder, "x", DTYPE_INT8, &SHAPE(12, 20));
    value = build_op(&builder, OP_REVERSE, OPERANDS(value), DTYPE_INT8, &(Attributes){.axis = 1});
    value = negated(negated(value));
    value = build_op(&builder, OP_CAST, OPERANDS(value), DTYPE_INT32, NULL);
    build_output(&builder, build_op(&builder, OP_ABS, OPERANDS(value), DTYPE_INT32, NULL));
    add_invocation();
    Tensor *input = original.invocations.items[0].inputs;
    for (Dim i = 0; i < tensor_count(input); i++)
        tensor_set_int(input, i, i == 171 ? -128 : i % 100);
}

START_TEST(keeps_operators_that_fail_together)
{
    build_chain();
    const Shrunk shrunk = shrink_fault("negate-pair-cancelled", 1000);
    assert_size(&shrunk, 2, 1);
    ck_assert_int_eq(shrunk.test->invocations.items[0].inputs->shape.rank, 1);
    ck_assert_int_eq(tensor_int(shrunk.test->invocations.items[0].inputs, 0), -128);
    ck_assert_int_eq(tensor_int(shrunk.attempt.expected[0], 0), -127);
    ck_assert_int_eq(tensor_int(shrunk.attempt.actual[0], 0), -128);
    ck_assert_uint_eq(shrink_fault("negate-pair-cancelled", 1000).runs, shrunk.runs);
}
END_TEST

START_TEST(stops_when_the_runs_are_spent)
{
    build_chain();
    const Shrunk shrunk = shrink_fault("negate-pair-cancelled", 3);
    ck_assert(shrunk.is_spent);
    ck_assert_uint_eq(shrunk.runs, 1 + 3);
}
END_TEST

static bool give_seven(const Operation *op)
{
    tensor_set_int(op->out[0], 0, 7);
    return true;
}

START_TEST(takes_an_operator_out_of_a_loop)
{
    original.graph = fibonacci_graph(1);
    add_invocation();
    tensor_set_int(original.invocations.items[0].inputs, 0, 6);
    const Fault fault = {"add-gives-seven", "", FAULT_OPS(OP_ADD), .compute = give_seven};
    const Backend faulty = backend_with_fault(&fault);
    const Shrunk shrunk = shrink(&faulty, 600, 1000);
    assert_size(&shrunk, 1, 1);
    ck_assert_int_eq(graph_main(shrunk.test->graph)->outputs.items[0]->producer->op, OP_ADD);
}
END_TEST

/* Backends that give no result. Each has one trouble with a CAST of 8 elements or more, and another
 * with every other graph. */

typedef enum { DIES, HANGS, REFUSES } Trouble;

static bool has_large_cast(const Graph *graph)
{
    const Block *block = graph_main(graph);
    for (size_t i = 0; i < block->nodes.count; i++)
        if (block->nodes.items[i]->op == OP_CAST &&
            tensor_count(&block->nodes.items[i]->outputs.items[0]->tensor) >= 8)
            return true;
    return false;
}

static bool execute_badly(const Backend *backend, const Graph *graph, const Buffers *buffers,
                          Error *failure)
{
    (void)buffers;
    const Trouble trouble = *(const Trouble *)backend->settings;
    const bool is_large = has_large_cast(graph);
    fprintf(stderr, "/tmp/%d/graph: error: %s\nbye\n", getpid(), is_large ? "no room" : "other");
    if (trouble == HANGS && is_large)
        pause();
    if (trouble == DIES)
        raise(SIGKILL);
    return FAIL(failure, STATUS_UNSUPPORTED, "refused");
}

static const BackendCalls BAD_CALLS = {.execute = execute_badly};

START_TEST(does_not_drift_to_another_trouble)
{
    const Trouble trouble = _i ? REFUSES : DIES;
    build_chain();
    const Shrunk shrunk = shrink(&(Backend){"bad", .features = ALL_FEATURES, .level = LEVEL_NONE,
                                            .calls = &BAD_CALLS, .settings = &trouble},
                                 600, 1000);
    ck_assert_int_eq(shrunk.attempt.finding.verdict, _i ? VERDICT_REFUSED_LEGAL : VERDICT_CRASH);
    assert_size(&shrunk, 1, 15);
    ck_assert(has_large_cast(shrunk.test->graph));
}
END_TEST

/* A run that is late only because the machine is busy is a time-out too, so few are allowed. */
START_TEST(survives_a_hang)
{
    build_chain();
    const Shrunk shrunk = shrink(&(Backend){"bad", .features = ALL_FEATURES, .level = LEVEL_NONE,
                                            .calls = &BAD_CALLS, .settings = &(Trouble){HANGS}},
                                 0.1, 4);
    ck_assert_int_eq(shrunk.attempt.finding.verdict, VERDICT_TIMEOUT);
    ck_assert_uint_lt(case_size(shrunk.test).operators, 5);
}
END_TEST

START_TEST(drops_invocations_of_a_graph_with_state)
{
    original.graph = accumulator_graph(&(Tensor){DTYPE_FP32, SHAPE(1), &(float){0}});
    for (int i = 0; i < 3; i++)
        add_invocation();
    const Shrunk shrunk = shrink(&(Backend){"bad", .features = ALL_FEATURES, .level = LEVEL_NONE,
                                            .calls = &BAD_CALLS, .settings = &(Trouble){REFUSES}},
                                 600, 1000);
    ck_assert_uint_eq(shrunk.test->invocations.count, 1);
    ck_assert_uint_lt(case_size(shrunk.test).operators, case_size(&original).operators);
}
END_TEST

/* The command */

static const char NET[] = "func.func @main(%x: tensor<6x9xi32>) -> tensor<6x9xi32> {\n"
                          "  %a = tosa.bitwise_not %x : (tensor<6x9xi32>) -> tensor<6x9xi32>\n"
                          "  %b = tosa.clz %a : (tensor<6x9xi32>) -> tensor<6x9xi32>\n"
                          "  %c = tosa.abs %b : (tensor<6x9xi32>) -> tensor<6x9xi32>\n"
                          "  return %c : tensor<6x9xi32>\n}\n";

/* The script gets the descriptor, the output folder and the graph. */
static void set_up_command(const char *script)
{
    program_set_up();
    shell("rm -rf bug");
    scratch_file("net.mlir", NET);
    scratch_file("runner", script);
    scratch_file("npu.yaml", "name: npu\ngraph: mlir\nprofiles: [PRO-INT]\n"
                             "command: [sh, runner, '{descriptor}', '{output_dir}', '{graph}']\n");
}

#define RUN "exec \"$TOSACHECK\" run \"$1\" --output-dir \"$2\""
#define REDUCE "reduce net.mlir --backend npu.yaml --output-dir bug"

START_TEST(writes_a_folder_that_fails_alike)
{
    set_up_command("sed -i s/tosa.clz/tosa.abs/ \"$3\"; " RUN);
    succeed(REDUCE " --exact --seed 4");
    ASSERT_CONTAINS(out, "After:   1 operator, at most 1 element in a tensor\n  CLZ to INT32");
    ASSERT_CONTAINS(file_text("bug/README.txt"), "got 0, expected 32");
    ASSERT_CONTAINS(file_text("bug/README.txt"), " test bug --exact --backend=npu.yaml\n");
    ASSERT_CONTAINS(file_text("bug/test.mlir"), "tosa.clz");
    ASSERT_CONTAINS(file_text("bug/test.json"), "CLZ");
    shell("cd bug && test -s actual/result-0.npy && ! cmp -s */result-0.npy");
    succeed("test bug --backend ref");
    ck_assert_int_eq(tosacheck("test bug --backend npu.yaml"), 1);
    ASSERT_CONTAINS(out, "got 0, expected 32");

    ck_assert_int_eq(tosacheck("reduce bug --backend npu.yaml --output-dir bug"), 3);
    ASSERT_CONTAINS(err, "bug: is not empty");
}
END_TEST

START_TEST(says_that_a_case_does_not_fail)
{
    set_up_command(RUN);
    ck_assert_int_eq(tosacheck(REDUCE), 1);
    ASSERT_CONTAINS(err, "net.mlir: does not fail on npu");
    ck_assert_int_eq(tosacheck("reduce quick --backend npu.yaml --output-dir bug"), 3);
    ASSERT_CONTAINS(err, "choose one with --case");
    shell("test ! -e bug");
}
END_TEST

START_TEST(keeps_only_the_illegal_operator)
{
    set_up_command("exit 0");
    shell("sed -i '/%c/s/9xi32>\\( {\\)*$/9xi16>/; 1s/i32> {/i16> {/' net.mlir");
    succeed(REDUCE);
    ASSERT_CONTAINS(out, "After:   1 operator");
    ASSERT_CONTAINS(out, "ABS to INT16");
    ck_assert_int_eq(tosacheck("test bug --backend npu.yaml"), 1);
    ASSERT_CONTAINS(out, "accepted-illegal");
}
END_TEST

START_TEST(writes_the_best_so_far_when_interrupted)
{
    set_up_command("if [ -e second ]; then kill -TERM \"$(cat pid)\"; sleep 600; fi\n"
                   "touch second; exit 5");
    shell("sh -c 'echo $$ >pid; exec \"$TOSACHECK\" " REDUCE "' >said 2>&1; test $? = 3");
    ASSERT_CONTAINS(file_text("said"), "interrupted; bug holds the smallest case so far");
    ASSERT_CONTAINS(file_text("bug/README.txt"), "crash: the program exited with status 5");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, tear_down);
    tcase_add_loop_test(tests, shrinks_one_operator, 0, COUNT_OF(SINGLES));
    tcase_add_loop_test(tests, drops_axes, 0, COUNT_OF(RANKS));
    tcase_add_test(tests, keeps_operators_that_fail_together);
    tcase_add_test(tests, stops_when_the_runs_are_spent);
    tcase_add_test(tests, takes_an_operator_out_of_a_loop);
    tcase_add_loop_test(tests, does_not_drift_to_another_trouble, 0, 2);
    tcase_add_test(tests, survives_a_hang);
    tcase_add_test(tests, drops_invocations_of_a_graph_with_state);
    tcase_add_test(tests, writes_a_folder_that_fails_alike);
    tcase_add_test(tests, says_that_a_case_does_not_fail);
    tcase_add_test(tests, keeps_only_the_illegal_operator);
    tcase_add_test(tests, writes_the_best_so_far_when_interrupted);
}
