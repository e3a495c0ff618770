/* Where a failure starts, and why. Faults are planted, so the right answers are known. */
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>

#include "base/random.h"
#include "conformance/suite.h"
#include "harness/backends/built_in.h"
#include "harness/explain/explain.h"
#include "harness/faults/variant.h"
#include "tests/support/clamp_case.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"

#define CAFFE2_NET "conformance/tests/caffe2_residual_int8"
#define MIL_NET "conformance/tests/mil_convolution_fp16"

static Judge judge = {.reference = &REFERENCE_BACKEND};
static Explanation explanation;
static Error error;

/* Seeded inputs would keep away from the limits of INT8. */
static bool load(const void *path, size_t index, Case *test, Error *failure)
{
    if (!case_load(test, path, &(CaseOptions){0}, failure))
        return false;
    Tensor *input = test->invocations.items[0].inputs;
    const bool is_int8 = graph_main(test->graph)->inputs.count > 0 && input->type == DTYPE_INT8;
    Random random = random_stream(1, "input");
    for (Dim i = 0; is_int8 && i < tensor_count(input); i++)
        tensor_set_int(input, i, random_between(&random, INT8_MIN, INT8_MAX));
    return true;
}

static void turn_to(const char *path)
{
    const Finding finding = judge_reference(&judge, &(CaseStream){1, path, .load = load}, 0);
    ck_assert_msg(judge.expected, "%s", finding.message);
}

static void explain_finding(Finding finding, const Backend *backend)
{
    ck_assert(finding_fails(&finding));
    ck_assert(explain_failure(&(Inquest){&judge, &finding, backend, true, INFINITY}, &explanation));
}

static void explain(const char *path, const Fault *fault)
{
    turn_to(path);
    const Backend backend = backend_with_fault(fault);
    explain_finding(judge_backend(&judge, &backend), &backend);
    judge_release(&judge);
}

/* One operator of a network */

static bool is_victim(const Node *node)
{
    return strcmp(node->outputs.items[0]->name, "a_conv2d") == 0;
}

/* By bisection, and by the judge's replay. The Int8ConvRelu is on line 24 of its file. */
START_TEST(a_fault_in_one_layer_is_traced_and_named)
{
    Fault fault = *fault_named("conv-pad-zero");
    fault.applies = is_victim;
    judge.strictness.exact = _i;
    explain(CAFFE2_NET, &fault);
    ck_assert_uint_eq(explanation.suspect_count, 1);
    ASSERT_CONTAINS(explanation.where, "from Int8ConvRelu 'a' (operator 3), line 24)");
    ASSERT_CONTAINS(explanation.pattern, "only the border");
    ASSERT_CONTAINS(explanation.working, "5 of 9 kernel positions have no input");
    ck_assert_uint_eq(explanation.cause_count, 1);
    ck_assert_str_eq(explanation.causes->name, "conv-pad-zero");
    const DepthError *last = &explanation.depths[explanation.depth_count - 1];
    ck_assert(last->depth == explanation.operator_count && last->share > 0);
    const DepthError *onset = explanation.depths;
    while (onset->share == 0)
        onset++;
    ck_assert_uint_eq(onset->depth, explanation.suspects->depth);
    ck_assert(onset > explanation.depths && onset[-1].depth == onset->depth - 1);
}

/* Only the convolution on line 10 has a group for each channel. */
START_TEST(a_mil_operation_is_named_with_its_line)
{
    Fault fault = *fault_named("accumulator-not-cleared");
    fault.ops = FAULT_OPS(OP_DEPTHWISE_CONV2D);
    explain(MIL_NET, &fault);
    ASSERT_CONTAINS(explanation.where, "from conv 'c', line 10)");
    ck_assert_str_eq(explanation.causes->name, "accumulator-not-cleared");
}

static bool scribble(const Operation *op)
{
    Random random = random_stream(1, "scribble");
    const bool ok = fault_named("conv-pad-zero")->compute(op);
    for (int i = 0; i < 100; i++)
        tensor_set_int(op->out[0], random_between(&random, 0, tensor_count(op->out[0]) - 1),
                       random_between(&random, -9999, 9999));
    return ok;
}

START_TEST(random_damage_on_top_of_a_fault_has_no_cause)
{
    judge.strictness.exact = true;
    explain(CAFFE2_NET, &(Fault){"scribble", "", FAULT_OPS(OP_CONV2D), false, is_victim, scribble});
    ck_assert_str_eq(explanation.suspects->output, "a_conv2d");
    ck_assert_uint_eq(explanation.cause_count, 0);
    ck_assert_str_eq(explanation.pattern, "");
}

/* Small graphs. The names of MLIR's values are not kept, so operators are known by their lines. */

#define T "tensor<64x64xi8>"
#define UNARY " : (" T ") -> " T "\n"
#define NEGATE ", %z, %z : (" T ", tensor<1xi8>, tensor<1xi8>) -> " T "\n"

static const char CHAIN[] =
    "func.func @main(%x: " T ") -> (" T ", " T ") {\n"
    "%z = \"tosa.const\"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>\n"
    "%a = tosa.reverse %x {axis = 0 : i32}" UNARY /* line 3 */
    "%b = tosa.negate %a" NEGATE                  /* 4 */
    "%c = tosa.bitwise_not %x" UNARY              /* 5 */
    "%d = tosa.negate %b" NEGATE                  /* 6 */
    "%e = tosa.reverse %d {axis = 1 : i32}" UNARY /* 7 */
    "return %c, %e : " T ", " T "\n}\n";

START_TEST(operators_that_fail_only_together_are_found)
{
    explain(scratch_file("chain.mlir", CHAIN), fault_named("negate-pair-cancelled"));
    ck_assert_uint_eq(explanation.suspect_count, 2);
    ck_assert_uint_eq(explanation.suspects[0].line, 4);
    ck_assert_uint_eq(explanation.suspects[1].line, 6);
    ASSERT_CONTAINS(explanation.where, "are wrong together, but not alone");
    ck_assert_str_eq(explanation.pattern, "all are one step too low");
    ck_assert_uint_eq(explanation.cause_count, 1); /* negate-wraps would show in one alone */
    ck_assert_str_eq(explanation.causes->name, "negate-pair-cancelled");
}

static bool compute_zeros(const Operation *op)
{
    memset(op->out[0]->data, 0, tensor_bytes(op->out[0]));
    return true;
}

/* In the whole graph the backend only truncates the CAST, which is legal and is not the failure. */
START_TEST(a_deviation_elsewhere_is_no_cause)
{
#define WIDE "tensor<8x16xf32>"
#define SHORT "tensor<8x16xbf16>"
    turn_to(scratch_file("cast.mlir", "func.func @main(%x: " WIDE ") -> " SHORT " {\n"
                                      "%a = tosa.abs %x : (" WIDE ") -> " WIDE "\n"
                                      "%b = tosa.cast %a : (" WIDE ") -> " SHORT "\n"
                                      "return %b : " SHORT "\n}\n"));
    const Backend truncating = backend_with_fault(fault_named("cast-bf16-truncates"));
    const Trial trial = {&judge.test, judge.expected, &truncating};
    Finding finding;
    judge.got = trial_run(&trial, &judge.got_arena, &finding);
    const Fault fault = {"zeros", "", FAULT_OPS(OP_ABS), .compute = compute_zeros};
    const Backend backend = backend_with_fault(&fault);
    explain_finding((Finding){VERDICT_WRONG}, &backend);
    ASSERT_CONTAINS(explanation.where, "operator 1 of 2, is wrong when run alone");
    ck_assert_uint_eq(explanation.cause_count, 0);
    judge_release(&judge);
}

static bool kill_process(const Operation *op)
{
    return raise(SIGKILL);
}

/* The worker that explains has taken the place of the one that died. */
START_TEST(a_crash_in_this_process_is_traced)
{
    const Fault fault = {"dies", "", FAULT_OPS(OP_BITWISE_NOT), .compute = kill_process};
    const Backend backend = backend_with_fault(&fault);
    turn_to(scratch_file("chain.mlir", CHAIN));
    explain_finding((Finding){VERDICT_CRASH}, &backend);
    ASSERT_CONTAINS(explanation.where, "line 5), operator 3 of 5, crashes when run alone");
    judge_release(&judge);
}

/* The first output is only rounded in another way, and so is most of the second. */
START_TEST(rounding_does_not_hide_a_pattern)
{
#define F "tensor<8x16xf32>"
    turn_to(scratch_file("floats.mlir", "func.func @main(%x: " F ") -> (" F ", " F ") {\n"
                                        "%a = tosa.sigmoid %x : (" F ") -> " F "\n"
                                        "%b = tosa.exp %a : (" F ") -> " F "\n"
                                        "return %a, %b : " F ", " F "\n}\n"));
    Buffers buffers;
    ASSERT_OK(buffers_create(&judge.test.arena, &judge.test, &buffers, &error), &error);
    Tensor *got = buffers.outputs[0];
    for (Dim i = 0; i < 128; i++) {
        tensor_set_int(&got[0], i, tensor_int(&judge.expected[0][0], i) + 1);
        tensor_set_int(&got[1], i, i / 16 == 5 ? 0 : tensor_int(&judge.expected[0][1], i) + 1);
    }
    explain_finding(judge_outputs(&judge, buffers.outputs), NULL);
    ck_assert_str_eq(explanation.pattern, "only position 5 of axis 0; all are zero");
    judge_release(&judge);
}

/* The commands */

/* The backend does `trouble` if `condition` holds for the text of its graph, which is in $3. */
static void set_up_runner(const char *condition, const char *trouble)
{
    program_set_up();
    char script[256];
    snprintf(script, sizeof script,
             "if %s; then %s; fi; exec \"$TOSACHECK\" run \"$1\" --output-dir \"$2\"", condition,
             trouble);
    scratch_file("runner", script);
    scratch_file("chain.mlir", CHAIN);
    scratch_file("npu.yaml", "name: npu\ngraph: mlir\nprofiles: [PRO-INT]\n"
                             "command: [sh, runner, '{descriptor}', '{output_dir}', '{graph}']\n");
}

#define HAS(op) "grep -q tosa." op " \"$3\""
#define TEST_CHAIN "test chain.mlir --backend npu.yaml"

static const struct {
    const char *condition, *trouble, *command, *verdict, *where;
} TROUBLES[] = {
    {HAS("bitwise_not"), "exit 9", TEST_CHAIN, "crash", "line 5), operator 3 of 5, crashes when"},
    {HAS("bitwise_not"), "exit 77", TEST_CHAIN, "refused-legal", "3 of 5, is refused when"},
    {HAS("bitwise_not") " && " HAS("reverse"), "exit 9", TEST_CHAIN, "crash",
     "line 5) crash together, but not alone"},
    {"mkdir once", "exit 9", TEST_CHAIN, "crash", "did not fail in this way"},
    /* The first operator hangs, so a busy machine cannot make another late before it. */
    {HAS("reverse"), "sleep 600", TEST_CHAIN " --timeout 0.3", "timeout",
     "line 3), operator 1 of 5, takes too long when run alone"},
};

START_TEST(a_program_that_gives_no_result_is_traced)
{
    set_up_runner(TROUBLES[_i].condition, TROUBLES[_i].trouble);
    ck_assert_int_eq(tosacheck(TROUBLES[_i].command), 1);
    ASSERT_CONTAINS(out, TROUBLES[_i].verdict);
    ASSERT_CONTAINS(out, TROUBLES[_i].where);
}

START_TEST(a_hang_during_the_search_leaves_the_verdict)
{
    set_up_runner("mkdir once", "exit 9; else sleep 600");
    ck_assert_int_eq(tosacheck(TEST_CHAIN " --timeout 3 --json report.json"), 1);
    json_object *report = json_file("report.json");
    ck_assert_str_eq(report_verdicts(report), "npu=crash");
    ck_assert_str_eq(json_at(report, "/cases/0/explanation/where"), "");
}

START_TEST(verify_names_a_cause_that_merge_keeps)
{
    char path[PATH_MAX];
    setenv("NET", realpath(CAFFE2_NET, path), 1);
    program_set_up();
    shell("\"$TOSACHECK\" gen \"$NET\" --output-dir v >/dev/null && "
          "\"${TOSACHECK%/*}/tests/planted\" v/*/desc.json r conv-pad-zero");
    ck_assert_int_eq(
        tosacheck("verify v/caffe2_residual_int8 --results r --exact --shard 1/1 --json a.json"),
        1);
    ASSERT_CONTAINS(out, "why:     matches padding filled with 0 instead of the input zero point");
    ck_assert(!strstr(out, "where:"));
    ck_assert_int_eq(tosacheck("merge a.json --json b.json"), 1);
    json_object *before = json_file("a.json"), *after = json_file("b.json");
    ASSERT_CONTAINS(json_at(after, "/cases/0/explanation"), "heat_map");
    ck_assert_str_eq(json_at(after, "/cases/0/explanation"),
                     json_at(before, "/cases/0/explanation"));
}

/* Random corruption */

typedef enum { FLIP, NUDGE, REPLACE, CLEAR, NEGATED, EXTREME, COPY, DAMAGE_COUNT } Damage;
typedef enum { ONE, FEW, STRETCH, HALF, ALL, EXTENT_COUNT } Extent;

static void damage_element(Tensor *tensor, Dim i, Damage damage, Random *random)
{
    const DTypeInfo *type = &DTYPES[tensor->type];
    const bool is_float = dtype_is_float(tensor->type);
    const uint64_t old = tensor_bits(tensor, i), choice = random_bits(random);
    const uint64_t sign = UINT64_C(1) << (type->bits - 1);
    const uint64_t bits[DAMAGE_COUNT] = {
        [FLIP] = old ^ (sign >> choice % type->bits),
        [NUDGE] = choice % 2 ? old + 1 : old - 1,
        [REPLACE] = choice,
        [NEGATED] = is_float ? old ^ sign : -old,
        [EXTREME] = sign - choice % 2,
        [COPY] = tensor_bits(tensor, (Dim)(choice % (uint64_t)tensor_count(tensor))),
    };
    const int spare = 64 - type->bits;
    const int64_t value = (int64_t)(bits[damage] << spare) >> spare;
    tensor_set_int(tensor, i, type->min == 0 && !is_float ? value & type->max : value);
}

static void damage_tensor(Tensor *tensor, Damage damage, Extent extent, Random *random)
{
    const Dim count = tensor_count(tensor), start = random_between(random, 0, count - 1);
    const Dim end = random_between(random, start + 1, count);
    for (Dim i = 0; i < count; i++) {
        const bool hits[EXTENT_COUNT] = {
            [ONE] = i == start,
            [FEW] = random_between(random, 0, count) < 4,
            [STRETCH] = start <= i && i < end,
            [HALF] = random_bits(random) % 2,
            [ALL] = true,
        };
        if (hits[extent])
            damage_element(tensor, i, damage, random);
    }
}

/* Whether the damage made the current case fail. */
static bool explain_damage(Damage damage, Extent extent, Random *random)
{
    Buffers buffers;
    ASSERT_OK(buffers_create(&judge.test.arena, &judge.test, &buffers, &error), &error);
    for (size_t i = 0; i < buffers.invocation_count; i++)
        for (size_t k = 0; k < graph_main(judge.test.graph)->outputs.count; k++)
            tensor_copy(&buffers.outputs[i][k], &judge.expected[i][k]);
    if (tensor_count(buffers.outputs[0]) > 0)
        damage_tensor(buffers.outputs[0], damage, extent, random);
    const Finding finding = judge_outputs(&judge, buffers.outputs);
    if (finding_fails(&finding))
        explain_finding(finding, NULL);
    return finding_fails(&finding);
}

/* The last 4 of 100 elements are what whole vectors of 16 leave, but any stretch may be lost. */
START_TEST(a_short_stretch_of_zeros_has_no_cause)
{
#define SMALL "tensor<100xi8>"
    explain(scratch_file("not.mlir", "func.func @main(%x: " SMALL ") -> " SMALL " {\n"
                                     "%a = tosa.bitwise_not %x : (" SMALL ") -> " SMALL "\n"
                                     "return %a : " SMALL "\n}\n"),
            fault_named("vector-tail-skipped"));
    ASSERT_CONTAINS(explanation.pattern, "only the last 4 of 100 elements");
    ck_assert_uint_eq(explanation.cause_count, 0);
}

/* 1e-30 is much nearer to a flushed 0 than 0 is to the right value, but so are most floats. */
START_TEST(a_tiny_float_is_no_sign_of_flushing)
{
    turn_to(scratch_file("cast.mlir", "func.func @main() -> tensor<2xf32> {\n"
                                      "%x = \"tosa.const\"() <{values = dense<[1.0e-6, 1.0]> : "
                                      "tensor<2xf16>}> : () -> tensor<2xf16>\n"
                                      "%a = tosa.cast %x : (tensor<2xf16>) -> tensor<2xf32>\n"
                                      "return %a : tensor<2xf32>\n}\n"));
    Tensor *got = &(Tensor){DTYPE_FP32, SHAPE(2), (float[]){1e-30F, 1}};
    explain_finding(judge_outputs(&judge, &got), NULL);
    ck_assert_uint_eq(explanation.cause_count, 0);
    judge_release(&judge);
}

START_TEST(random_corruption_has_no_cause)
{
    Arena arena = {0};
    CaseStream quick;
    ASSERT_OK(suite_open(&arena, "quick", &(SuiteOptions){0}, &quick, &error), &error);
    Random random = random_stream(1, "corruption");
    size_t failures = 0;
    for (size_t i = 0; i < quick.count; i += 2) {
        judge_reference(&judge, &quick, i);
        const Damage damage = random_bits(&random) % DAMAGE_COUNT;
        const Extent extent = random_bits(&random) % EXTENT_COUNT;
        const bool is_random = damage != NEGATED || extent != ALL;
        if (!judge.expected || !is_random || !explain_damage(damage, extent, &random))
            continue;
        failures++;
        ck_assert_msg(explanation.cause_count == 0, "%s, damage %d, extent %d: %s",
                      quick.id(quick.source, i, &arena, &error), damage, extent, explanation.key);
    }
    ck_assert_uint_gt(failures, quick.count / 4);
    judge_release(&judge);
    arena_release(&arena);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_fault_in_one_layer_is_traced_and_named, 0, 2);
    tcase_add_test(tests, a_mil_operation_is_named_with_its_line);
    tcase_add_test(tests, random_damage_on_top_of_a_fault_has_no_cause);
    tcase_add_test(tests, operators_that_fail_only_together_are_found);
    tcase_add_test(tests, a_deviation_elsewhere_is_no_cause);
    tcase_add_test(tests, a_crash_in_this_process_is_traced);
    tcase_add_test(tests, rounding_does_not_hide_a_pattern);
    tcase_add_loop_test(tests, a_program_that_gives_no_result_is_traced, 0, COUNT_OF(TROUBLES));
    tcase_add_test(tests, a_hang_during_the_search_leaves_the_verdict);
    tcase_add_test(tests, verify_names_a_cause_that_merge_keeps);
    tcase_add_test(tests, a_short_stretch_of_zeros_has_no_cause);
    tcase_add_test(tests, a_tiny_float_is_no_sign_of_flushing);
    tcase_add_test(tests, random_corruption_has_no_cause);
}
