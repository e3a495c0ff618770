/* Backends that differ from the reference, rightly or wrongly, on `quick` and on small networks. */
#include <stdlib.h>

#include "conformance/suite.h"
#include "harness/backends/built_in.h"
#include "harness/explain/explain.h"
#include "harness/judge.h"
#include "harness/precision/allowance.h"
#include "harness/precision/step.h"
#include "harness/test.h"
#include "ref/ref.h"
#include "tests/support/clamp_case.h"
#include "tests/support/faulty_backend.h"
#include "tests/support/notation.h"
#include "tests/support/testing.h"
#include "tosa/builder.h"
#include "tosa/validate.h"

static Arena arena;
static Error error;

/* Backends: the reference, with a change to the results of each operator */

typedef struct {
    void (*change)(const Step *step, Tensor *results); /* or NULL */
    bool forgets;                                      /* its variables, between invocations */
    bool writes_zeros;
    double skew; /* for skew_joined */
} Habits;

static Habits habits;

static bool change_results(void *graph, const Block *block, const Node *node,
                           const Tensor *const *operands, Error *failure)
{
    if (!habits.change || !node->outputs.count || op_is_control_flow(node->op) ||
        node->op == OP_VARIABLE_READ)
        return true;
    Arena scratch = {0};
    const size_t count = node->inputs.count + node->outputs.count;
    Tensor *in = arena_allocate(&scratch, count, sizeof *in, failure);
    for (size_t i = 0; i < count; i++)
        in[i] = *operands[i];
    Tensor *out = in + node->inputs.count;
    habits.change(&(Step){graph, node, in, out, .arena = &scratch, .error = failure}, out);
    arena_release(&scratch);
    return true;
}

typedef struct {
    const Graph *graph;
    Reference *reference;
} Compiled;

static void *compile(const Backend *backend, const Graph *graph, Threads *threads, Error *failure)
{
    Compiled *compiled = memory_zeroed(1, sizeof *compiled, failure);
    compiled->graph = graph;
    return compiled;
}

static bool run(void *context, const Tensor *inputs, Tensor *outputs, Error *failure)
{
    Compiled *compiled = context;
    if (habits.writes_zeros) {
        for (size_t k = 0; k < graph_main(compiled->graph)->outputs.count; k++)
            memset(outputs[k].data, 0, tensor_bytes(&outputs[k]));
        return true;
    }
    if (habits.forgets || !compiled->reference) {
        const RefOptions options = {.node_observer = change_results,
                                    .observer_context = (void *)compiled->graph};
        ref_destroy(compiled->reference);
        compiled->reference = ref_create(compiled->graph, &options, failure);
    }
    return ref_run(compiled->reference, inputs, outputs, failure);
}

static void release(void *context)
{
    ref_destroy(((Compiled *)context)->reference);
    free(context);
}

static const Backend BACKEND = {.name = "changed",
                                .features = ALL_FEATURES,
                                .calls = &(const BackendCalls){NULL, compile, run, release}};

/* Errs only where one operator takes the result of another. */
static void skew_joined(const Step *step, Tensor *results)
{
    const Node *source = step->node->inputs.count ? step->node->inputs.items[0]->producer : NULL;
    if (!source || op_is_constant(source->op) || !dtype_is_float(results->type))
        return;
    for (Dim i = 0; i < tensor_count(results); i++)
        tensor_set_real(results, i, tensor_real(results, i) * (1 + habits.skew));
}

static double sum_backwards(const Step *step, Dim line)
{
    const int axis = step->node->attributes.axis;
    const Lines lines = lines_along(&step->in->shape, axis, axis);
    double sum = 0;
    for (Dim k = lines.length; k-- > 0;)
        sum = float_round(step->node->signature->acc,
                          sum + tensor_real(step->in, lines_offset(&lines, line, k)));
    return sum;
}

static double truncate_to(DType type, double value)
{
    const double ulp = float_ulp(type, value);
    return ulp > 0 ? trunc(value / ulp) * ulp : value;
}

/* Flushes subnormal inputs and results, sums backwards or in FP64, and truncates in CAST. */
static void be_sloppy(const Step *step, Tensor *results)
{
    Step flushed = *step;
    const Tensor *wide = step_flush_inputs(&flushed) ? step_evaluate(&flushed, true) : NULL;
    const bool has_floats = dtype_is_float(step->in->type) && dtype_is_float(results->type);
    for (size_t k = 0; wide && k < step->node->outputs.count; k++) {
        for (Dim i = 0; i < tensor_count(&results[k]); i++) {
            double value = tensor_real(&wide[k], i);
            if (has_floats && step->node->op == OP_REDUCE_SUM)
                value = sum_backwards(&flushed, i);
            if (has_floats && step->node->op == OP_CAST)
                value = truncate_to(results->type, value);
            tensor_set_real(&results[k], i, value);
            if (may_flush(results[k].type, tensor_real(&results[k], i)))
                tensor_set_real(&results[k], i, copysign(0, value));
        }
    }
}

/* The suite */

typedef void CaseCheck(const char *id, const Judge *judge, const Finding *finding);

/* Returns how many cases got `counted`. */
static size_t run_quick(CaseCheck *expect, Verdict counted)
{
    CaseStream stream;
    ASSERT_OK(suite_open(&arena, "quick", &(SuiteOptions){0}, &stream, &error), &error);
    Judge judge = {.reference = &REFERENCE_BACKEND};
    size_t count = 0;
    for (size_t i = 0; i < stream.count; i++) {
        judge_reference(&judge, &stream, i);
        if (!judge.expected)
            continue;
        const Finding finding = judge_backend(&judge, &BACKEND);
        expect(stream.id(stream.source, i, &arena, &error), &judge, &finding);
        count += finding.verdict == counted;
    }
    judge_release(&judge);
    arena_release(&arena);
    return count;
}

static void passes_only_zeros(const char *id, const Judge *judge, const Finding *finding)
{
    if (verdict_outcome(finding->verdict) != OUTCOME_PASSED)
        return;
    for (size_t i = 0; i < judge->test.invocations.count; i++)
        for (size_t k = 0; k < graph_main(judge->test.graph)->outputs.count; k++)
            for (Dim e = 0; e < tensor_count(&judge->expected[i][k]); e++)
                if (tensor_real(&judge->expected[i][k], e) != 0)
                    ck_abort_msg("%s: zeros pass: %s", id, finding->message);
}

START_TEST(a_backend_that_writes_zeros_passes_nothing_else)
{
    habits = (Habits){.writes_zeros = true};
    ck_assert_uint_gt(run_quick(passes_only_zeros, VERDICT_WRONG), 1000);
}
END_TEST

static void fails_only_with_state(const char *id, const Judge *judge, const Finding *finding)
{
    ck_assert_msg(!finding_fails(finding) || judge->test.invocations.count > 1, "%s", id);
}

START_TEST(a_backend_that_forgets_its_variables_fails)
{
    habits = (Habits){.forgets = true};
    ck_assert_uint_gt(run_quick(fails_only_with_state, VERDICT_WRONG), 0);
}
END_TEST

static void fails_only_when_joined(const char *id, const Judge *judge, const Finding *finding)
{
    ck_assert_msg(!finding_fails(finding) || !graph_only_operator(judge->test.graph), "%s", id);
}

/* The error is far within any end-to-end limit. */
START_TEST(a_backend_that_errs_where_operators_meet_fails)
{
    habits = (Habits){skew_joined, .skew = 0x1p-22};
    ck_assert_uint_gt(run_quick(fails_only_when_joined, VERDICT_WRONG), 10);
}
END_TEST

static void never_fails(const char *id, const Judge *judge, const Finding *finding)
{
    ck_assert_msg(!finding_fails(finding) && !finding->is_error, "%s: %s", id, finding->message);
}

START_TEST(a_sloppy_backend_fails_nothing)
{
    habits = (Habits){be_sloppy};
    ck_assert_uint_gt(run_quick(never_fails, VERDICT_WITHIN_TOLERANCE), 100);
}
END_TEST

/* Graphs of our own */

static Builder builder;
static Tensor inputs[2];

static void start_graph(void)
{
    builder = (Builder){graph_main(graph_create(TOSA_1_0, &error)), &error};
}

static Value *input(const char *text)
{
    Graph *graph = builder.block->graph;
    const Tensor *tensor = &inputs[builder.block->inputs.count];
    inputs[builder.block->inputs.count] = tensor_parse(&graph->arena, text);
    return build_input(&builder, "x", tensor->type, &tensor->shape);
}

static Value *unary(Op op, Value *x)
{
    return build_op(&builder, op, OPERANDS(x), x->tensor.type, NULL);
}

static Value *binary(Op op, Value *x, Value *y)
{
    return build_op(&builder, op, OPERANDS(x, y), op == OP_GREATER ? DTYPE_BOOL : x->tensor.type,
                    NULL);
}

static bool load_built(const void *source, size_t index, Case *test, Error *failure)
{
    *test = (Case){.graph = builder.block->graph};
    ASSERT_OK(!builder.failed && graph_validate(test->graph, LEVEL_NONE, failure), failure);
    return LIST_PUSH(&test->arena, &test->invocations, (Invocation){inputs}, failure);
}

static Judge judge_of(Value *output)
{
    build_output(&builder, output);
    Judge judge = {.reference = &REFERENCE_BACKEND};
    judge_reference(&judge, &(CaseStream){.count = 1, .load = load_built}, 0);
    ck_assert(judge.expected);
    return judge;
}

static void assert_finding(Finding finding, Verdict verdict, const char *text)
{
    ck_assert_msg(finding.verdict == verdict && strstr(finding.message, text), "%s: %s",
                  verdict_name(finding.verdict), finding.message);
}

static void assert_skewed(Judge *judge, double skew, Verdict verdict, const char *text)
{
    habits = (Habits){skew_joined, .skew = skew};
    assert_finding(judge_backend(judge, &BACKEND), verdict, text);
}

/* Zeroes the last quarter of the output. */
static void skip_the_end(const Step *step, Tensor *results)
{
    for (Dim i = tensor_count(results) * 3 / 4; i < tensor_count(results); i++)
        tensor_set_real(results, i, 0);
}

START_TEST(a_long_convolution_is_also_run_on_sparse_data)
{
    start_graph();
    Value *x = input("BF16[1,3,3,1024] 0.3"), *weights = input("BF16[8,3,3,1024] 0.7");
    for (Dim i = 0; i < tensor_count(&inputs[1]); i += 2)
        tensor_set_real(&inputs[1], i,
                        _i && i < 9216 ? 0.7 : -0.6); /* one channel may not cancel */
    Value *zero = build_scalar(&builder, "zero", DTYPE_BF16, 0);
    const Attributes window = {.pad = INT32_LIST(0, 0, 0, 0),
                               .stride = INT32_LIST(1, 1),
                               .dilation = INT32_LIST(1, 1),
                               .acc_type = DTYPE_FP32};
    Judge judge = judge_of(
        build_op(&builder, OP_CONV2D, OPERANDS(x, weights, zero, zero, zero), DTYPE_BF16, &window));
    habits = (Habits){skip_the_end};
    assert_finding(judge_backend(&judge, &BACKEND), VERDICT_WRONG, "on sparse data");

    Case sparse;
    ASSERT_OK(judge_sparse_companion(&judge, &sparse, &error), &error);
    judge_release(&judge);
    ck_assert(graph_only_operator(sparse.graph)->op == OP_CONV2D);
    ck_assert(tensor_peak(&sparse.invocations.items->inputs[1], false) == 1);
    case_release(&sparse);
}
END_TEST

START_TEST(a_chain_of_exact_steps_has_no_latitude)
{
    start_graph();
    Value *x = input("FP32[3] 1 2 3");
    Judge judge = judge_of(binary(OP_ADD, binary(OP_ADD, x, x), x));
    assert_skewed(&judge, 0x1p-23, VERDICT_WRONG, "no step towards it rounds");
    judge_release(&judge);
}
END_TEST

START_TEST(a_network_has_an_adjustable_limit)
{
    start_graph();
    Judge judge = judge_of(unary(OP_TANH, unary(OP_EXP, input("FP32[3] 0.1 0.2 0.3"))));
    assert_skewed(&judge, 0.00099, VERDICT_WITHIN_TOLERANCE, "passes when replayed alone");
    assert_skewed(&judge, 0.00101, VERDICT_WRONG, "SQNR is 59.9 dB and must be at least 60.0");
    judge.strictness.min_sqnr = 59;
    assert_skewed(&judge, 0.00101, VERDICT_WITHIN_TOLERANCE, "");

    Tensor near = tensor_parse(&judge.test.arena, "FP32[3] 0.8023 0.8401 0.8740");
    assert_finding(judge_outputs(&judge, &(Tensor *){&near}), VERDICT_WITHIN_TOLERANCE,
                   "no operator can be replayed");
    judge_release(&judge);
}
END_TEST

START_TEST(a_coarse_type_lowers_only_the_limit_of_what_follows_it)
{
    start_graph();
    Value *x = input("FP32[3] 0.1 0.2 0.3");
    Value *coarse = build_op(&builder, OP_CAST, OPERANDS(x), DTYPE_FP8E4M3, NULL);
    Value *widened = build_op(&builder, OP_CAST, OPERANDS(coarse), DTYPE_FP32, NULL);
    Judge judge = judge_of(unary(OP_EXP, _i ? widened : x));
    Tensor off = tensor_parse(&judge.test.arena, "FP32[3] 1.2 1.3 1.45");
    assert_finding(judge_outputs(&judge, &(Tensor *){&off}),
                   _i ? VERDICT_WITHIN_TOLERANCE : VERDICT_WRONG, _i ? "" : "at least 60.0 dB");
    judge_release(&judge);
}
END_TEST

static void skew_exp(const Step *step, Tensor *results)
{
    if (step->node->op == OP_EXP)
        tensor_set_real(results, 0, tensor_real(results, 0) * (1 + habits.skew));
}

START_TEST(replay_finds_what_the_limit_would_hide)
{
    start_graph();
    Judge judge = judge_of(unary(OP_TANH, unary(OP_EXP, input("FP32[3] 0.1 0.2 0.3"))));
    habits = (Habits){skew_exp, .skew = 1e-5};
    assert_finding(judge_backend(&judge, &BACKEND), VERDICT_WRONG, "EXP 'result', replayed alone");
    judge_release(&judge);
}
END_TEST

START_TEST(cancellation_lowers_the_limit)
{
    start_graph();
    Value *x = input("FP32[1] 0.00001"), *one = build_scalar(&builder, "one", DTYPE_FP32, 1);
    Judge judge = judge_of(binary(OP_SUB, unary(OP_EXP, x), one));
    assert_skewed(&judge, 0.003, VERDICT_WITHIN_TOLERANCE, "");
    assert_skewed(&judge, 0.03, VERDICT_WRONG, "beyond the end-to-end limit");
    judge_release(&judge);
}
END_TEST

START_TEST(a_decision_is_demanded_only_if_it_is_clear)
{
    start_graph();
    Value *x = input("FP32[1] 0.5"), *threshold = input(_i ? "FP32[1] 1.64" : "FP32[1] 1.648");
    Judge judge = judge_of(binary(OP_GREATER, unary(OP_ABS, unary(OP_EXP, x)), threshold));
    assert_skewed(&judge, -0.1, _i ? VERDICT_WRONG : VERDICT_INCONCLUSIVE, "");
    judge_release(&judge);
}
END_TEST

START_TEST(a_branch_is_as_certain_as_what_it_ran)
{
    start_graph();
    Block *main = builder.block;
    Value *x = input("FP32[1] 3");
    Block *branch = builder.block = graph_add_block(main->graph, "branch", &error);
    Value *inner = build_input(&builder, "x", DTYPE_FP32, &SHAPE(1));
    build_output(&builder, unary(OP_ABS, unary(_i ? OP_EXP : OP_FLOOR, inner)));
    builder.block = main;
    Value *always = build_scalar(&builder, "always", DTYPE_BOOL, 1);
    Judge judge = judge_of(build_op(&builder, OP_COND_IF, OPERANDS(always, x), DTYPE_FP32,
                                    &(Attributes){.then_graph = branch, .else_graph = branch}));
    assert_skewed(&judge, 1e-6, _i ? VERDICT_WITHIN_TOLERANCE : VERDICT_WRONG, "");
    assert_skewed(&judge, 1e-2, VERDICT_WRONG, "COND_IF 'result', replayed alone");
    judge_release(&judge);
}
END_TEST

static const char *name_built(const void *source, size_t index, Arena *own, Error *failure)
{
    return "network";
}

/* Through a worker, as `tosacheck test` does it. */
static const char *report_on_network(double timeout)
{
    start_graph();
    build_output(&builder, unary(OP_ABS, unary(OP_EXP, input("FP32[2] 0 -inf"))));
    const TestOptions options = {.reference = &REFERENCE_BACKEND,
                                 .backends = &BACKEND,
                                 .backend_count = 1,
                                 .timeout = timeout,
                                 .stop = -1,
                                 .log = fopen(scratch_path("log"), "w"),
                                 .files.json_path = scratch_path("report.json")};
    test_stream(&(CaseStream){1, NULL, name_built, load_built}, &options, &error);
    fclose(options.log);
    graph_destroy(builder.block->graph);
    return file_text(options.files.json_path);
}

START_TEST(reports_give_the_end_to_end_error)
{
    habits = (Habits){skew_joined, .skew = 0x1p-20};
    const char *report = report_on_network(0);
    ck_assert_msg(strstr(report, "\"verdict\": \"within-tolerance\"") &&
                      strstr(report, "\"end_to_end\": { \"largest_absolute\": 9.53674316e-07, "
                                     "\"largest_ulp\": 8, \"sqnr_db\": 120.41"),
                  "%s", report);
    ck_assert(strstr(file_text(scratch_path("log")), "largest in ulp 8, SQNR 120.4 dB"));
}
END_TEST

static void hang_alone(const Step *step, Tensor *results)
{
    fault_strike(graph_only_operator(step->graph) ? FAULT_HANG : FAULT_NONE);
    skew_joined(step, results);
}

START_TEST(a_replay_has_the_time_limit_of_the_backend)
{
    habits = (Habits){hang_alone, .skew = 0x1p-20};
    ck_assert(strstr(report_on_network(0.2), "\"verdict\": \"timeout\""));
}
END_TEST

static bool load_residual_net(const void *source, size_t index, Case *test, Error *failure)
{
    return case_load(test, "conformance/tests/caffe2_residual_int8", &(CaseOptions){0}, failure);
}

static void spoil_max_pool(const Step *step, Tensor *results)
{
    if (step->node->op == OP_MAX_POOL2D)
        skip_the_end(step, results);
}

START_TEST(wrong_bits_in_a_lowered_net_name_its_layer)
{
    Judge judge = {.reference = &REFERENCE_BACKEND, .strictness.exact = true};
    judge_reference(&judge, &(CaseStream){.count = 1, .load = load_residual_net}, 0);
    ck_assert(judge.expected);
    habits = (Habits){spoil_max_pool};
    const Finding finding = judge_backend(&judge, &BACKEND);
    Explanation explanation;
    ck_assert(
        explain_failure(&(Inquest){&judge, &finding, &BACKEND, true, INFINITY}, &explanation));
    ck_assert_uint_eq(explanation.suspect_count, 1);
    ck_assert_str_eq(explanation.suspects->op, "MAX_POOL2D");
    ck_assert(strstr(explanation.where, "from Int8MaxPool '"));
    judge_release(&judge);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, wrong_bits_in_a_lowered_net_name_its_layer);
    tcase_add_test(tests, a_backend_that_writes_zeros_passes_nothing_else);
    tcase_add_test(tests, a_backend_that_forgets_its_variables_fails);
    tcase_add_test(tests, a_backend_that_errs_where_operators_meet_fails);
    tcase_add_test(tests, a_sloppy_backend_fails_nothing);
    tcase_add_loop_test(tests, a_long_convolution_is_also_run_on_sparse_data, 0, 2);
    tcase_add_test(tests, a_chain_of_exact_steps_has_no_latitude);
    tcase_add_test(tests, reports_give_the_end_to_end_error);
    tcase_add_test(tests, a_replay_has_the_time_limit_of_the_backend);
    tcase_add_test(tests, a_network_has_an_adjustable_limit);
    tcase_add_loop_test(tests, a_coarse_type_lowers_only_the_limit_of_what_follows_it, 0, 2);
    tcase_add_test(tests, replay_finds_what_the_limit_would_hide);
    tcase_add_test(tests, cancellation_lowers_the_limit);
    tcase_add_loop_test(tests, a_decision_is_demanded_only_if_it_is_clear, 0, 2);
    tcase_add_loop_test(tests, a_branch_is_as_certain_as_what_it_ran, 0, 2);
}
