/* Batches, and what the compilers' adapters share. The tools are stand-ins: CI runs the
 * real ones against their baselines. */
#include <stdlib.h>

#include "harness/backends/adapters.h"
#include "harness/backends/built_in.h"
#include "harness/backends/compiler.h"
#include "harness/cases/file_stream.h"
#include "harness/test.h"
#include "tests/support/clamp_case.h"
#include "tests/support/faulty_backend.h"
#include "tests/support/testing.h"

enum { CASE_COUNT = 8, VICTIM = 2 };

#define GRAPH                                                                              \
    "func.func @main(%%x: tensor<6xi32> {tosa.tensor_name = \"%s\"}) -> tensor<6xi32> {\n" \
    "  %%y = tosa.bitwise_not %%x : (tensor<6xi32>) -> tensor<6xi32>\n"                    \
    "  return %%y : tensor<6xi32>\n}\n"

static Arena arena;
static Error error;
static const char *tries_path;

/* Workers are other processes, so they tell of each try in a file. */
static void note_try(size_t count)
{
    FILE *file = fopen(tries_path, "a");
    fprintf(file, "%zu ", count);
    fclose(file);
}

/* Every case but the victim must be exact. */
static void run_cases(const Backend *backend, TestOptions options, const char *victims_verdict)
{
    const char *paths[CASE_COUNT], *expected = "";
    for (int i = 0; i < CASE_COUNT; i++) {
        paths[i] = scratch_file(arena_printf(&arena, &error, "%d.mlir", i),
                                arena_printf(&arena, &error, GRAPH, i == VICTIM ? "victim" : "x"));
        expected = arena_printf(&arena, &error, "%s%s%s=%s", expected, i ? " " : "", backend->name,
                                i == VICTIM ? victims_verdict : "exact");
    }
    tries_path = scratch_file("tries", "");
    CaseStream stream;
    ASSERT_OK(file_stream_open(&arena, paths, CASE_COUNT, &(CaseOptions){0}, &stream, &error),
              &error);
    options.reference = &REFERENCE_BACKEND;
    options.backends = backend;
    options.backend_count = 1;
    options.stop = -1;
    options.files.json_path = scratch_path("report.json");
    options.log = fopen(scratch_path("log"), "w");
    test_stream(&stream, &options, &error);
    fclose(options.log);
    ck_assert_str_eq(report_verdicts(json_file(options.files.json_path)), expected);
    /* Otherwise a batch's passes would be missing from the summary by profile. */
    ASSERT_CONTAINS(json_at(json_file(options.files.json_path), "/cases/0"), "PRO-INT");
}

/* The harness */

static Backend faulty;

static void execute_each(const Backend *backend, BatchEntry *entries, size_t count)
{
    (void)backend;
    for (size_t i = 0; i < count; i++)
        entries[i].has_run =
            backend_execute(&faulty, entries[i].graph, NULL, &entries[i].buffers, &error);
}

static const struct {
    Fault fault;
    const char *verdict;
} FAULTS[] = {
    {FAULT_NONE, "exact"},   {FAULT_WRONG_ELEMENT, "wrong"},    {FAULT_CRASH, "crash"},
    {FAULT_HANG, "timeout"}, {FAULT_DECLINES, "refused-legal"}, {FAULT_UNSUPPORTED, "unsupported"},
};

START_TEST(a_fault_in_a_batch_costs_only_its_own_case)
{
    const Fault *fault = &FAULTS[_i / 2].fault;
    faulty = faulty_backend(fault);
    BackendCalls calls = *faulty.calls;
    calls.execute_batch = execute_each;
    Backend backend = faulty;
    backend.calls = &calls;
    backend.version = TOSA_1_0;
    backend.batch_size = 3;
    run_cases(&backend,
              (TestOptions){.jobs = _i % 2 ? 3 : 1, .timeout = *fault == FAULT_HANG ? 2 : 0},
              FAULTS[_i / 2].verdict);
}
END_TEST

/* A compiler, whose only tool is a shell command that is given the module */

static const char *command;

static void write_nothing(const Unit *unit, FILE *stream)
{
    (void)unit, (void)stream;
}

static bool run_stand_in(Build *build)
{
    note_try(build->count);
    const char *const argv[] = {"/bin/sh", "-c", command, build->module, NULL};
    if (!build_run_tool(build, (Subprocess){.argv = argv}, STATUS_ILLEGAL))
        return false;
    for (size_t i = 0; i < build->count; i++) {
        BatchEntry *entry = build->units[i].entry;
        entry->has_run =
            backend_execute(&REFERENCE_BACKEND, entry->graph, NULL, &entry->buffers, build->error);
    }
    return true;
}

static const struct {
    const char *command, *verdict, *tries, *text;
} TOOLS[] = {
    {"true", "exact", "8 ", "8 passed"},
    {"! grep -Hn victim \"$0\" | sed 's/: .*/:1: error: no good/' | grep .", "refused-legal",
     "8 7 1 ", "refused-legal: sh: no good\n"},
    {"! grep -q victim \"$0\" || kill -KILL $$", "crash", "8 4 4 2 2 1 1 ",
     "crash: sh was killed by signal 9"},
};

START_TEST(a_failing_batch_drops_the_graph_that_is_named_or_else_is_halved)
{
    command = TOOLS[_i].command;
    const Compiler compiler = {.write_caller = write_nothing, .run = run_stand_in};
    const Backend backend = {.name = "stand-in",
                             .version = TOSA_1_0,
                             .batch_size = CASE_COUNT,
                             .features = ALL_FEATURES,
                             .calls = &COMPILER_CALLS,
                             .settings = &compiler};
    run_cases(&backend, (TestOptions){.jobs = 1}, TOOLS[_i].verdict);
    ck_assert_str_eq(file_text(tries_path), TOOLS[_i].tries);
    ASSERT_CONTAINS(file_text(scratch_path("log")), TOOLS[_i].text);
}
END_TEST

START_TEST(bits_beyond_the_width_of_a_type_are_dropped)
{
    int64_t wide[2];
    const uint64_t given[] = {UINT64_C(0x1234FFFFFFFFFFFE), UINT64_C(0xFFFF7FFFFFFFFFFF)};
    compiler_take_output(&(Tensor){DTYPE_INT48, SHAPE(2), wide}, (const uint8_t *)given);
    ck_assert_int_eq(wide[0], -2);
    ck_assert_int_eq(wide[1], INT64_C(0x7FFFFFFFFFFF));
    int8_t narrow[2];
    compiler_take_output(&(Tensor){DTYPE_INT4, SHAPE(2), narrow}, (const uint8_t[]){0x09, 0xF7});
    ck_assert(narrow[0] == -7 && narrow[1] == 7);
    uint8_t truths[2];
    compiler_take_output(&(Tensor){DTYPE_BOOL, SHAPE(2), truths}, (const uint8_t[]){0xFE, 0xFF});
    ck_assert(truths[0] == 0 && truths[1] == 1);
}
END_TEST

static const struct {
    AdapterOpen *open;
    const char *setting, *advice;
} ADAPTERS[] = {
    {mlir_adapter_open, "TOSACHECK_MLIR", "mlir-opt does not exist; install mlir-22-tools"},
    {iree_adapter_open, "TOSACHECK_IREE", "iree-compile does not exist; pip install iree-base-"},
};

START_TEST(a_missing_tool_is_named_with_what_to_install)
{
    setenv(ADAPTERS[_i].setting, scratch_path("empty"), true);
    Backend backend;
    ASSERT_OK(ADAPTERS[_i].open(&arena, &backend, &error), &error);
    ASSERT_CONTAINS(backend.obstacle, ADAPTERS[_i].advice);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_fault_in_a_batch_costs_only_its_own_case, 0, 2 * COUNT_OF(FAULTS));
    tcase_add_loop_test(tests, a_failing_batch_drops_the_graph_that_is_named_or_else_is_halved, 0,
                        COUNT_OF(TOOLS));
    tcase_add_test(tests, bits_beyond_the_width_of_a_type_are_dropped);
    tcase_add_loop_test(tests, a_missing_tool_is_named_with_what_to_install, 0, COUNT_OF(ADAPTERS));
}
