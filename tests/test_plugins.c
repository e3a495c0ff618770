#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "conformance/suite.h"
#include "formats/model.h"
#include "harness/backends/built_in.h"
#include "harness/backends/claims.h"
#include "harness/backends/plugin/plugin.h"
#include "harness/judge.h"
#include "ref/ref.h"
#include "tests/support/clamp_case.h"
#include "tests/support/notation.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"
#include "tosa/validate.h"

/* Through the program */

static void set_up(void)
{
    program_set_up();
    shell("rm -f loaded-by && cp \"${TOSACHECK%/*}/tests/plugins/faulty.so\" .");
    clamp_case("a.json5", (ClampCase){0});
    clamp_case("illegal.json5",
               (ClampCase){.output_type = "INT16", .status = "illegal", .golden = ""});
}

static const struct {
    const char *fault, *verdicts, *message;
} FAULTS[] = {
    {"none", "faulty=exact faulty=rejected", ""},
    {"accepts-all", "faulty=exact faulty=accepted-illegal", ""},
    {"stops-short", "faulty=wrong faulty=rejected",
     "1 of 6 elements are unwritten, the first at [1, 2]"},
    {"overruns", "faulty=wrong faulty=rejected", "output 'y': the plugin wrote past its end"},
    {"underruns", "faulty=wrong faulty=rejected", "output 'y': the plugin wrote before its start"},
    {"changes-input", "faulty=wrong faulty=rejected", "input 'x': the plugin changed it"},
    {"declines", "faulty=refused-legal faulty=unsupported", "TC_UNSUPPORTED: no, thanks"},
    {"has-a-limit", "faulty=crash faulty=rejected", "TC_LIMIT"},
    {"bad-status", "faulty=crash faulty=rejected", "no tc_status"},
    {"aborts", "faulty=crash faulty=rejected", "signal 6"},
    {"exits", "faulty=crash faulty=rejected", "exited with status 0"},
    {"hangs", "faulty=timeout faulty=rejected", "took more than"},
};

START_TEST(each_fault_has_its_verdict)
{
    setenv("FAULT", FAULTS[_i].fault, 1);
    char line[256];
    snprintf(line, sizeof line,
             "test a.json5 illegal.json5 --backend faulty.so --json r.json --timeout %s",
             strcmp(FAULTS[_i].fault, "hangs") == 0 ? "2" : "200");
    ck_assert_int_eq(tosacheck(line), _i > 0);
    json_object *report = json_file("r.json");
    ck_assert_str_eq(report_verdicts(report), FAULTS[_i].verdicts);
    ASSERT_CONTAINS(json_at(report, "/cases/0/message"), FAULTS[_i].message);
    if (strstr(FAULTS[_i].verdicts, "crash"))
        ASSERT_CONTAINS(json_at(report, "/cases/0/stderr"), "last words");
}
END_TEST

static const char *const REFUSALS[][2] = {
    {"dies-on-load", "faulty.so: the plugin was killed by signal 6"},
    {"nothing", "tc_backend_describe returned NULL"},
    {"too-new", "its abi is 2"},
    {"cannot-run", "has no 'run'"},
    {"cannot-reset", "has no 'reset'"},
    {"misspelt", "did you mean 'EXT-INT16'?"},
};

START_TEST(a_bad_plugin_is_refused)
{
    setenv("FAULT", REFUSALS[_i][0], 1);
    ck_assert_int_eq(tosacheck("test a.json5 --backend faulty.so"), 3);
    ASSERT_CONTAINS(err, REFUSALS[_i][1]);
}
END_TEST

START_TEST(a_crash_is_traced)
{
#define T "tensor<4xi8>"
#define CLAMP " {min_val = -2 : i8, max_val = 2 : i8} : (" T ") -> " T "\n"
    scratch_file("two.mlir", "func.func @main(%x: " T ") -> " T " {\n%a = tosa.clamp %x" CLAMP
                             "%b = tosa.clamp %a" CLAMP "return %b : " T "\n}\n");
    setenv("FAULT", "aborts", 1);
    expect_exit("test two.mlir --backend faulty.so", 1, "operator 1 of 2, crashes when run alone");
}
END_TEST

START_TEST(a_plugin_is_free_of_the_memory_limit)
{
    setenv("FAULT", "needs-all-memory", 1);
    succeed("test a.json5 --backend faulty.so");
}
END_TEST

START_TEST(the_first_process_never_loads_a_plugin)
{
    succeed("test a.json5 --backend faulty.so");
    char *parents = strdup(file_text("loaded-by"));
    ck_assert(*parents);
    for (const char *parent = strtok(parents, "\n"); parent; parent = strtok(NULL, "\n"))
        ck_assert_int_ne(strtol(parent, NULL, 10), getpid());
    free(parents);
}
END_TEST

START_TEST(a_plugins_rounding_mode_does_not_reach_the_reference)
{
    setenv("FAULT", "rounds-upward", 1);
    scratch_file(
        "tenth.json5",
        "{format_version: 1, inputs: {a: [1], b: [9.313225746154785e-10]}, outputs: {c: [1]},"
        " graph: {version: {_major: 1, _minor: 0, _patch: 0}, regions: [{name: 'main', blocks: [{"
        "  name: 'main', inputs: ['a', 'b'], outputs: ['c'],"
        "  operators: [{op: 'ADD', inputs: ['a', 'b'], outputs: ['c']}],"
        "  tensors: [{name: 'a', type: 'FP32', shape: [1]}, {name: 'b', type: 'FP32', shape: [1]},"
        "            {name: 'c', type: 'FP32', shape: [1]}]}]}]}}");
    succeed(
        "test a.json5 tenth.json5 --backend faulty.so --backend ref --backend portable --jobs 1");
}
END_TEST

START_TEST(run_takes_a_plugin)
{
    succeed("run a.json5 --backend ./faulty.so --output-dir got");
    ASSERT_CONTAINS(out, "wrote got/y.npy");
    succeed("run a.json5 --output-dir expected");
    shell("cmp got/y.npy expected/y.npy");

    setenv("FAULT", "stops-short", 1);
    ck_assert_int_eq(tosacheck("run a.json5 --backend ./faulty.so --output-dir none"), 3);
    ASSERT_CONTAINS(err, "unwritten");
    setenv("FAULT", "aborts", 1);
    ck_assert_int_eq(tosacheck("run a.json5 --backend ./faulty.so --output-dir none"), 3);
    ASSERT_CONTAINS(err, "last words");
    ck_assert_int_ne(access("none", F_OK), 0);
}
END_TEST

/* In this process: a plugin that has the reference run the serialized graph */

static Graph *loaded;
static Reference *reference;
static bool forgets_to_reset;
static void (*look_at)(const tc_backend_graph *graph);
static Error error;

static tc_status reset(void *compiled, tc_error *said)
{
    if (!reference || !forgets_to_reset) {
        ref_destroy(reference);
        ASSERT_OK(reference = ref_create(loaded, &(RefOptions){0}, &error), &error);
    }
    return TC_OK;
}

static tc_status compile(const tc_backend_graph *graph, void **compiled, tc_error *said)
{
    ASSERT_OK(loaded = model_read_memory((Bytes){graph->serialized, graph->serialized_size}, NULL,
                                         &error),
              &error);
    ASSERT_OK(graph_validate(loaded, LEVEL_NONE, &error), &error);
    ck_assert_uint_eq(graph->block_count, loaded->blocks.count);
    if (look_at)
        look_at(graph);
    reference = NULL;
    return reset(NULL, said);
}

static tc_status run(void *compiled, const tc_tensor *inputs, size_t input_count,
                     const tc_tensor *outputs, size_t output_count, tc_error *said)
{
    Tensor in[8], results[8];
    ck_assert(input_count <= 8 && output_count <= 8);
    for (size_t i = 0; i < input_count; i++) {
        in[i] = graph_main(loaded)->inputs.items[i]->tensor;
        in[i].data = inputs[i].data;
    }
    for (size_t i = 0; i < output_count; i++) {
        results[i] = graph_main(loaded)->outputs.items[i]->tensor;
        results[i].data = outputs[i].data;
        ck_assert_uint_eq((uintptr_t)outputs[i].data % 64, 0);
    }
    ASSERT_OK(ref_run(reference, in, results, &error), &error);
    return TC_OK;
}

static void release(void *compiled)
{
    ref_destroy(reference);
    graph_destroy(loaded);
}

static bool execute(const Backend *backend, const Graph *graph, const Buffers *buffers,
                    Error *failure)
{
    static const tc_backend PLUGIN = {
        .compile = compile, .run = run, .reset = reset, .release = release};
    return plugin_execute(&PLUGIN, backend->graph_file, graph, buffers, failure);
}

/* How many of the cases of quick that match get this verdict. */
static int count_verdicts(const char *filter, Verdict verdict, const char *message)
{
    Backend backend = OUTSIDE_BACKEND;
    backend.features = ALL_FEATURES;
    backend.calls = &(BackendCalls){.execute = execute};
    Arena arena = {0};
    CaseStream stream;
    Selection cases;
    ASSERT_OK(suite_open(&arena, "quick", &(SuiteOptions){0}, &stream, &error), &error);
    ASSERT_OK(stream_select(&stream, filter, (Shard){0}, &arena, &cases, &error), &error);
    Judge judge = {.reference = &REFERENCE_BACKEND};
    int count = 0;
    for (size_t i = 0; i < cases.count; i++) {
        judge_reference(&judge, &stream, cases.items[i].index);
        const Finding finding = judge.expected ? judge_backend(&judge, &backend) : (Finding){0};
        count += finding.verdict == verdict && strstr(finding.message, message);
    }
    judge_release(&judge);
    arena_release(&arena);
    return count;
}

START_TEST(reset_is_tested)
{
    ck_assert_int_gt(count_verdicts("variable*", VERDICT_EXACT, ""), 0);
    ck_assert_int_eq(count_verdicts("variable*", VERDICT_WRONG, ""), 0);
    forgets_to_reset = true;
    ck_assert_int_gt(count_verdicts("variable*", VERDICT_WRONG, "after reset"), 0);
}
END_TEST

static bool run_example(const Example *example)
{
    const ExampleGraph built = example_build(example);
    ASSERT_OK(graph_validate(built.graph, LEVEL_NONE, &error), &error);
    int64_t room[8];
    Tensor *inputs = (Tensor *)built.inputs,
           *outputs = &(Tensor){built.expected->type, built.expected->shape, room};
    const bool ok =
        execute(&OUTSIDE_BACKEND, built.graph, &(Buffers){1, &inputs, &outputs}, &error);
    if (ok)
        assert_same_tensor(outputs, built.expected, "the output");
    graph_destroy(built.graph);
    return ok;
}

/* Its result, -91, is the byte with which outputs are filled. */
static const Example POOL = {OP_AVG_POOL2D,
                             "INT8[1,1,2,1] -90 -92; INT8[1] 3; INT8[1] 3",
                             "INT8[1,1,1,1] -91",
                             {.kernel = INT32_LIST(1, 2),
                              .stride = INT32_LIST(1, 1),
                              .pad = INT32_LIST(0, 0, 0, 0),
                              .acc_type = DTYPE_INT32}};

static const tc_operator *last_operator(const tc_backend_graph *graph)
{
    return graph->blocks[0]->operators[graph->blocks[0]->operator_count - 1];
}

static const tc_attribute *attribute_named(const tc_operator *op, const char *name)
{
    for (size_t i = 0; i < op->attribute_count; i++)
        if (strcmp(op->attributes[i]->name, name) == 0)
            return op->attributes[i];
    ck_abort_msg("no attribute %s", name);
}

static void check_pool(const tc_backend_graph *graph)
{
    const tc_block *block = graph->blocks[0];
    const tc_operator *pool = last_operator(graph);
    ck_assert_str_eq(pool->name, "AVG_POOL2D");
    ck_assert_uint_eq(pool->input_count, 3);
    ck_assert(pool->inputs[0] == block->inputs[0] && pool->outputs[0] == block->outputs[0]);
    ck_assert(block->values[pool->inputs[1]->index] == pool->inputs[1]);
    const tc_tensor *input = &pool->inputs[0]->tensor;
    ck_assert(input->type == TC_INT8 && input->rank == 4 && input->shape[2] == 2 && !input->data);
    ck_assert_int_eq(*(const int8_t *)pool->inputs[1]->tensor.data, 3);
    const tc_attribute *kernel = attribute_named(pool, "kernel");
    ck_assert(kernel->count == 2 && kernel->integers[0] == 1 && kernel->integers[1] == 2);
    ck_assert_str_eq(attribute_named(pool, "acc_type")->text, "INT32");
}

START_TEST(the_structures_show_the_graph)
{
    look_at = check_pool;
    ASSERT_OK(run_example(&POOL), &error);
}
END_TEST

static void change_constant(const tc_backend_graph *graph)
{
    *(int8_t *)last_operator(graph)->inputs[1]->tensor.data = 4;
}

START_TEST(a_changed_constant_is_caught)
{
    look_at = change_constant;
    ASSERT_FAILS(run_example(&POOL), &error, STATUS_FAULTY, "the plugin changed it");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_loop_test(tests, each_fault_has_its_verdict, 0, COUNT_OF(FAULTS));
    tcase_add_loop_test(tests, a_bad_plugin_is_refused, 0, COUNT_OF(REFUSALS));
    tcase_add_test(tests, a_crash_is_traced);
    tcase_add_test(tests, a_plugin_is_free_of_the_memory_limit);
    tcase_add_test(tests, the_first_process_never_loads_a_plugin);
    tcase_add_test(tests, a_plugins_rounding_mode_does_not_reach_the_reference);
    tcase_add_test(tests, run_takes_a_plugin);
    tcase_add_test(tests, reset_is_tested);
    tcase_add_test(tests, the_structures_show_the_graph);
    tcase_add_test(tests, a_changed_constant_is_caught);
}
