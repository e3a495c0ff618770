/* Hostile files, through the program, under caps on its memory and processor time. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/memory.h"
#include "harness/backend.h"
#include "tests/support/clamp_case.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"
#include "tosa/tensor.h"

static Arena arena;
static const char *manual;

static const char *text(const char *format, ...) PRINTF_LIKE(1);
static const char *text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *result;
    ck_assert(vasprintf(&result, format, arguments) >= 0);
    va_end(arguments);
    ck_assert(arena_defer(&arena, free, result, &(Error){0}));
    return result;
}

static const char *repeated(const char *part, int count)
{
    char *all = arena_allocate(&arena, (size_t)count + 1, strlen(part), &(Error){0}), *end = all;
    for (int i = 0; i < count; i++)
        end = stpcpy(end, part);
    return all;
}

/* Each test is a process, and the program inherits its caps. */
static void set_up(void)
{
    enum { BYTES = 1 << 30, SECONDS = 60 };
    manual = file_text("docs/reference/limits.md");
    program_set_up();
    unsetenv(LIMITS_VARIABLE);
    ck_assert(setrlimit(RLIMIT_CPU, &(struct rlimit){SECONDS, SECONDS}) == 0);
    ck_assert(ALLOCATOR_IS_SANITIZED || setrlimit(RLIMIT_AS, &(struct rlimit){BYTES, BYTES}) == 0);
}

static void expect_refusal(const char *line, const char *message)
{
    expect_exit(line, 3, message);
}

/* `line` is refused with the setting `low`, and succeeds with `high`. */
static void expect_boundary(const char *line, const char *low, const char *high)
{
    expect_refusal(text("%s --limit %s", line, low), text("past the limit %s (raise it", low));
    succeed(text("%s --limit %s", line, high));
}

/* A function of one input. */
static void write_mlir(const char *from, const char *to, const char *body)
{
    scratch_file("m.mlir", text("!i = tensor<i32> !b = tensor<i1> !from = %s !to = %s\n"
                                "func.func @main(%%x: !from) -> !to {\n%s\nreturn %%y : !to\n}",
                                from, to, body));
}

/* `body` may use x, and defines y. */
static void write_mil(const char *body)
{
    scratch_file("m.mil", text("program(1.3) { func main<ios18>(tensor<fp32, [1]> x) {\n%s\n"
                               "} -> (y); }",
                               body));
}

/* Settings */

static const char *const BAD_SETTINGS[][2] = {
    {"nestng=40", "unknown limit 'nestng'; did you mean 'nesting'?"},
    {"speed=1", "the limits are nesting, rank, "},
    {"nesting", "nesting must be a whole number from 32 to 1000, not ''"},
    {"nesting=31", "not '31'"},
    {"nesting=1001", "not '1001'"},
    {"nesting=-40", "not '-40'"},
    {"loop-iterations=1K", "not '1K'"},
    {"loop-iterations=18446744073709551617", "not '18446744073709551617'"},
    {"tensor-bytes=1.5G", "from 1M to 1T (bytes, or with K, M, G or T), not '1.5G'"},
    {"tensor-bytes=16777217T", "not '16777217T'"},
    {"rank=64", "rank is fixed at 32"},
    {"nesting=40,,rank=32", "unknown limit ''"},
};

START_TEST(a_bad_setting_is_an_error)
{
    expect_refusal(text("backends --limit %s", BAD_SETTINGS[_i][0]), BAD_SETTINGS[_i][1]);
    setenv(LIMITS_VARIABLE, BAD_SETTINGS[_i][0], 1);
    expect_refusal("merge absent.json", BAD_SETTINGS[_i][1]);
    ASSERT_CONTAINS(err, "tosacheck: TOSACHECK_LIMITS: ");
}

START_TEST(the_option_overrides_the_environment)
{
    scratch_file("deep.json", repeated("{a:", 100));
    setenv(LIMITS_VARIABLE, "nesting=40,memory=1G", 1);
    expect_refusal("inspect deep.json", "nested 41 deep, past the limit nesting=40 ");
    expect_refusal("inspect deep.json --limit nesting=50 --limit=rank=32", "nested 51 deep");
}

START_TEST(the_reproduce_command_keeps_a_limit)
{
    clamp_case("wrong.json5", (ClampCase){.status = "illegal"});
    ck_assert_int_eq(tosacheck("test wrong.json5 --backend ref --threads 1 --limit nesting=40"), 1);
    ASSERT_CONTAINS(out, " --limit=nesting=40");
}

START_TEST(the_manual_has_the_table)
{
    const char *rows = "|---|---|---|---|\n";
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
        const LimitRow *row = &LIMITS[limit];
        const char *range = text("%s to %s", limit_amount_text(limit, row->least).text,
                                 limit_amount_text(limit, row->most).text);
        const LimitText usual = limit_amount_text(limit, row->usual);
        rows = text("%s| `%s` | %s | %s | %s |\n", rows, row->name,
                    row->usual ? usual.text : "by machine",
                    row->least == row->most ? "fixed" : range, row->meaning);
    }
    ASSERT_CONTAINS(manual, text("%s\n", rows));
    ck_assert_uint_eq(LIMITS[LIMIT_RANK].usual, MAX_RANK);
}

/* Nesting and rank */

static const struct {
    const char *command, *file, *start, *level;
} NESTS[] = {
    {"inspect", "a.json", "", "{a:"},
    {"inspect", "a.mlir", "#a = ", "["},
    {"inspect", "a.mlir", "func.func @main(%c: tensor<i1>) {", "tosa.cond_if %c : tensor<i1> {"},
    {"inspect", "a.mlir", "func.func @main() {", "\"tosa.cond_if\"() ({"},
    {"inspect", "a.mil", "program(1.3) { func main<ios18>(", "state<"},
    {"inspect", "a.mil", "program(1.3) { func main<ios18>() { bool a = cond() ", "("},
    {"inspect", "a.pbtxt", "name: 'a' op { type: 'Relu' ", "arg { n { op { "},
    {"test", "a.yaml", "groups: ", "["},
};

/* The most that may be set must fit the stack. */
static void cap_stack(void)
{
    enum { BYTES = (ALLOCATOR_IS_SANITIZED ? 8 : 2) << 20 };
    ck_assert(setrlimit(RLIMIT_STACK, &(struct rlimit){BYTES, BYTES}) == 0);
}

START_TEST(nesting_has_an_end)
{
    cap_stack();
    scratch_file(NESTS[_i].file, text("%s%s", NESTS[_i].start, repeated(NESTS[_i].level, 100000)));
    const char *line = text("%s %s", NESTS[_i].command, NESTS[_i].file);
    expect_refusal(line, "201 deep, past the limit nesting=200 (raise it with --limit nesting=N");
    expect_refusal(text("%s --limit nesting=1000", line), "nesting=1000 (the most that it can be)");
}

static void write_branches(int depth)
{
    write_mlir("!b", "!b",
               text("%s%%y = tosa.identity %%x : (!b) -> !b %s",
                    repeated("%y = tosa.cond_if %x : !b -> !b {\n", depth),
                    repeated("tosa.yield %y : !b } else { tosa.yield %x : !b }\n", depth)));
}

START_TEST(nested_branches_run_once_nesting_allows)
{
    cap_stack();
    write_branches(250);
    expect_boundary("run m.mlir --threads 1", "nesting=200", "nesting=1000");
    write_branches(990);
    ck_assert_int_eq(tosacheck("run m.mlir --threads 1 --limit nesting=1000"), 2);
    ASSERT_CONTAINS(err, "blocks are nested more than 256 deep");
}

START_TEST(rank_has_an_end)
{
    const char *sizes = repeated("1x", MAX_RANK), *copy = "%y = tosa.identity %x : (!from) -> !to";
    write_mlir(text("tensor<%si8>", sizes), "!from", copy);
    succeed("run m.mlir --threads 1");
    write_mlir(text("tensor<1x%si8>", sizes), "!from", copy);
    expect_refusal("run m.mlir --threads 1", "the rank is past the limit rank=32");
}

/* Bytes */

static const char *const BACKENDS[] = {"ref", "portable"};

static const char *run_on(int backend)
{
    return text("run m.mlir --threads 1 --backend %s", BACKENDS[backend]);
}

/* The input, tiled to `count` tensors that are all alive at once, and then reduced. */
static void write_tiles(int rows, int columns, int count)
{
    const char *type = text("tensor<%dx%dxi8>", rows, columns);
    const char *body = text("%%n = tosa.const_shape {values = dense<[%d, %d]> : tensor<2xindex>}"
                            " : () -> !tosa.shape<2>\n"
                            "%%t0 = tosa.tile %%x, %%n : (!from, !tosa.shape<2>) -> %s\n",
                            rows, columns, type);
    for (int i = 1; i < count; i++)
        body = text("%s%%t%d = tosa.reverse %%t%d {axis = 0 : i32} : (%s) -> %s\n", body, i, i - 1,
                    type, type);
    body = text("%s%%s0 = tosa.identity %%t%d : (%s) -> %s\n", body, count - 1, type, type);
    for (int i = 1; i < count; i++)
        body = text("%s%%s%d = tosa.bitwise_xor %%s%d, %%t%d : (%s, %s) -> %s\n", body, i, i - 1,
                    i - 1, type, type, type);
    write_mlir("tensor<1x1xi8>", text("tensor<1x%dxi8>", columns),
               text("%s%%y = tosa.reduce_max %%s%d {axis = 0 : i32} : (%s) -> !to", body, count - 1,
                    type));
}

START_TEST(a_tensor_has_a_limit)
{
    write_tiles(INT32_MAX, 16, 1);
    expect_refusal(run_on(_i), "past the limit tensor-bytes=16G");
    write_tiles(1024, 1025, 1);
    expect_boundary(run_on(_i), "tensor-bytes=1M", "tensor-bytes=4M");
}

/* Emulators and some sandboxes accept the cap, and ignore it. */
static bool kernel_caps_memory(void)
{
    enum { BYTES = 64 << 20 };
    struct rlimit before;
    getrlimit(RLIMIT_DATA, &before);
    setrlimit(RLIMIT_DATA, &(struct rlimit){BYTES, before.rlim_max});
    void *memory = mmap(NULL, BYTES, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    setrlimit(RLIMIT_DATA, &before);
    return memory == MAP_FAILED || munmap(memory, BYTES) != 0;
}

START_TEST(memory_has_a_limit)
{
    write_tiles(1024, 1024, 24);
    expect_boundary(run_on(_i), "memory=16M", "memory=64M");
    write_tiles(1024, 1 << 20, 1);
    expect_refusal(run_on(_i), "out of memory allocating"); /* the cap of this test, and not ours */
}

START_TEST(a_backends_program_is_not_capped)
{
    clamp_case("a.json5", (ClampCase){0});
    scratch_file("m.yaml",
                 "{name: m, profiles: [PRO-INT], command: [sh, -c, 'ulimit -d >inside']}");
    shell("ulimit -d >outside");
    tosacheck("test a.json5 --backend m.yaml --threads 1 --limit memory=64M");
    ck_assert_str_eq(file_text("inside"), file_text("outside"));
}

/* The reference holds each tensor apart, and the runtime holds all in one buffer. */
START_TEST(a_limit_is_no_verdict)
{
    write_tiles(1024, 512, 4);
    const char *line = "test m.mlir --backend portable --threads 1 --json report.json";
    expect_refusal(text("%s --limit tensor-bytes=1M", line), "past the limit tensor-bytes=1M");
    ASSERT_CONTAINS(report_verdicts(json_file("report.json")), "portable=inconclusive");
    succeed(line);
}

START_TEST(a_result_is_not_blamed_for_a_limit)
{
    const Tensor result = {DTYPE_INT8, SHAPE(2 << 20), NULL};
    const Error failure = {.status = STATUS_LIMIT};
    ck_assert(!result_lacks_room(&result, &failure)); /* so the file's header was at fault */
    ck_assert(result_lacks_room(&result, &(Error){STATUS_SYSTEM, .is_shortage = true}));
    setenv(LIMITS_VARIABLE, "tensor-bytes=1M", 1);
    ck_assert(result_lacks_room(&result, &failure));
    ck_assert(!result_lacks_room(&result, &(Error){.status = STATUS_BAD_INPUT}));
}

START_TEST(splats_have_a_limit)
{
    static const char SPLAT[] = "\"tosa.const\"() <{values = dense<1> : !to}> : () -> !to";
    write_mlir("!i", "tensor<999999x999999xi8>", text("%%y = %s", SPLAT));
    expect_refusal("inspect m.mlir", "past the limit constant-bytes=16G");
    write_mlir("!i", "tensor<600000xi8>", text("%%a = %s\n%%y = %s", SPLAT, SPLAT));
    expect_boundary("inspect m.mlir", "constant-bytes=1M", "constant-bytes=2M");
}

START_TEST(folding_has_a_limit)
{
    const char *body = "tensor<fp32, [1]> t0 = const()[val = tensor<fp32, [1]>([1.0])];\n";
    for (int i = 1; i <= 20; i++)
        body = text("%stensor<fp32, [%d]> t%d = concat(values = (t%d, t%d), axis = int32(0));\n",
                    body, 1 << i, i, i - 1, i - 1);
    write_mil(text("%stensor<fp32, [1048576]> y = add(x = x, y = t20);", body));
    expect_boundary("inspect m.mil", "constant-bytes=2M", "constant-bytes=64M");
}

START_TEST(the_runtime_stops_folding_at_the_limit)
{
    const char *body = "%t0 = \"tosa.const\"() <{values = dense<1> : !to}> : () -> !to\n";
    for (int i = 1; i <= 20; i++)
        body = text("%s%%t%d = tosa.concat %%t%d, %%t%d {axis = 0 : i32} : (tensor<%dxi32>, "
                    "tensor<%dxi32>) -> tensor<%dxi32>\n",
                    body, i, i - 1, i - 1, 1 << (i - 1), 1 << (i - 1), 1 << i);
    write_mlir("!to", "tensor<1xi32>",
               text("%s%%y = tosa.reduce_sum %%t20 {axis = 0 : i32} : (tensor<1048576xi32>) -> !to",
                    body));
    succeed("inspect m.mlir --backend portable");
    const char *folded = out;
    succeed("inspect m.mlir --backend portable --limit constant-bytes=1M");
    ck_assert_str_ne(out, folded);
    succeed("test m.mlir --backend portable --threads 1 --limit constant-bytes=1M");
}

/* Sizes whose products and sums leave 64 bits */

START_TEST(a_huge_input_is_not_planned_for)
{
    write_mlir("tensor<1x2147483647x2147483647xi8>", "!from",
               "%y = tosa.reverse %x {axis = 1 : i32} : (!from) -> !to");
    expect_refusal("inspect m.mlir --backend portable", "past the limit tensor-bytes=16G");
}

#define HUGE_AND_EMPTY "tensor<fp32, [0, 4611686018427387904]>"
static const char *const USES_OF_AN_EMPTY_TENSOR[] = {
    "tensor<fp32, [0, 0]> e = tile(x = " HUGE_AND_EMPTY "([]), reps = tensor<int32, [2]>([1, 4]));",
    HUGE_AND_EMPTY " e = add(x = " HUGE_AND_EMPTY "([]), y = x);",
};

START_TEST(an_empty_tensor_has_limited_sizes)
{
    write_mil(text("%s\ntensor<int32, [2]> y = shape(x = e);", USES_OF_AN_EMPTY_TENSOR[_i]));
    expect_refusal("inspect m.mil", "past the limit of 2147483647 for a size");
}

/* Loops */

/* Counts from 0 to `count`. Each iteration runs `work` as well. */
static void write_loop(int count, const char *work)
{
    write_mlir("!b", "!i",
               text("%%0 = \"tosa.const\"() <{values = dense<0> : !i}> : () -> !i\n"
                    "%%y = tosa.while_loop (%%n = %%0) : (!i) -> !i {\n"
                    "  %%end = \"tosa.const\"() <{values = dense<%d> : !i}> : () -> !i\n"
                    "  %%more = tosa.greater %%end, %%n : (!i, !i) -> !b\n"
                    "  tosa.yield %%more : !b\n"
                    "} do { ^bb0(%%n: !i):\n"
                    "  %%1 = \"tosa.const\"() <{values = dense<1> : !i}> : () -> !i\n"
                    "  %%next = tosa.add %%n, %%1 : (!i, !i) -> !i\n%s\n"
                    "  tosa.yield %%next : !i\n}",
                    count, work));
}

START_TEST(loops_have_limits)
{
    write_loop(100, "");
    expect_boundary(run_on(_i), "loop-iterations=99", "loop-iterations=100");
    /* Two operators in each of 101 conditions and 100 bodies. */
    expect_boundary(run_on(_i), "nested-operators=401", "nested-operators=402");
}

/* Few iterations, but much work in each. */
START_TEST(work_in_loops_adds_up)
{
    const char *work = "";
    for (int i = 0; i < 1000; i++)
        work = text("%s%%w%d = tosa.abs %%n : (!i) -> !i\n", work, i);
    write_loop(1000000, work);
    expect_refusal(text("%s --limit nested-operators=100000", run_on(_i)),
                   "come to 100400 operators, past the limit nested-operators=100000");
}

/* Suites and patterns */

START_TEST(aliases_have_a_limit)
{
    const char *bomb = "a0: &a0 [1, 2]\n";
    for (int i = 1; i < 100; i++)
        bomb = text("%sa%d: &a%d [*a%d, *a%d]\n", bomb, i, i, i - 1, i - 1);
    scratch_file("bomb.yaml", bomb);
    expect_refusal("test bomb.yaml", "past the limit alias-bytes=16M");
    expect_refusal("test bomb.yaml --limit alias-bytes=1T --limit nesting=32", "nested 33 deep");

    scratch_file("s.yaml",
                 "groups: [{operators: &o [ABS], types: INT32}, {operators: *o, types: FP32}]");
    expect_boundary("gen s.yaml --output-dir vectors --jobs 1", "alias-bytes=7", "alias-bytes=8");
}

static const char *const HUGE_PINS[] = {
    "{operators: CONV2D, attributes: {pad: [9000, 9000, 9000, 9000]}}",
    "{operators: CONV3D, attributes: {stride: [65536, 65536, 65536], dilation: [65536, 65536, "
    "65536]}, count: 9}",
    "{operators: MAX_POOL2D, attributes: {kernel: [30000, 30000]}}",
    "{operators: TRANSPOSE_CONV2D, shapes: [1, 9, 9, 1], attributes: {stride: [2000, 2000]}}",
};

START_TEST(a_huge_pinned_attribute_is_refused)
{
    scratch_file("s.yaml", text("{types: INT8, groups: [%s]}", HUGE_PINS[_i]));
    expect_refusal("test s.yaml --backend portable --jobs 1 --threads 1",
                   "past the limit pinned-elements=16000000");
}

START_TEST(a_pinned_attribute_passes_under_a_higher_limit)
{
    scratch_file("s.yaml", "{operators: MAX_POOL2D, types: INT8, attributes: {kernel: [40, 40]}}");
    expect_boundary("test s.yaml --backend portable --jobs 1 --threads 1", "pinned-elements=1000",
                    "pinned-elements=100000");
}

START_TEST(a_glob_does_not_backtrack)
{
    clamp_case(text("%s.json5", repeated("a", 200)), (ClampCase){0});
    ck_assert_int_eq(tosacheck(text("test %s.json5 --backend ref --filter %s*b", repeated("a", 200),
                                    repeated("*a", 60))),
                     3);
    ASSERT_CONTAINS(err, "nothing");
}

/* No single match is slow, but there are many. */
START_TEST(patterns_share_a_limit)
{
    shell("cp -r \"$MODEL\" model");
    const char *patterns = "";
    for (int i = 0; i < 50; i++)
        patterns = text("%s\"(?:|){12}[a-z]*[%d]\": [], ", patterns, i);
    scratch_file("model/config.json",
                 text("{\"dfloat11_config\": {\"version\": \"0.5.0\", \"threads_per_block\": [32], "
                      "\"bytes_per_thread\": 8, \"pattern_dict\": {%s\"stem|down|up|head\": "
                      "[\"weight\", \"bias\"], \"block\": [\"conv\", \"style\"]}}}",
                      patterns));
    expect_boundary("dfloat11 verify model --threads 1", "pattern-steps=500000",
                    "pattern-steps=100000000");
}

void add_tests(TCase *tests)
{
    char *model = realpath("conformance/tests/generator_bf16/compressed/model", NULL);
    setenv("MODEL", model ? model : "", 1);
    free(model);
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_loop_test(tests, a_bad_setting_is_an_error, 0, COUNT_OF(BAD_SETTINGS));
    tcase_add_test(tests, the_option_overrides_the_environment);
    tcase_add_test(tests, the_reproduce_command_keeps_a_limit);
    tcase_add_test(tests, the_manual_has_the_table);
    tcase_add_loop_test(tests, nesting_has_an_end, 0, COUNT_OF(NESTS));
    tcase_add_test(tests, nested_branches_run_once_nesting_allows);
    tcase_add_test(tests, rank_has_an_end);
    tcase_add_loop_test(tests, a_tensor_has_a_limit, 0, COUNT_OF(BACKENDS));
    /* A sanitizer ends the process when its allocator fails. */
    if (!ALLOCATOR_IS_SANITIZED && kernel_caps_memory())
        tcase_add_loop_test(tests, memory_has_a_limit, 0, COUNT_OF(BACKENDS));
    if (!ALLOCATOR_IS_SANITIZED)
        tcase_add_test(tests, a_backends_program_is_not_capped);
    tcase_add_test(tests, a_limit_is_no_verdict);
    tcase_add_test(tests, a_result_is_not_blamed_for_a_limit);
    tcase_add_test(tests, splats_have_a_limit);
    tcase_add_test(tests, folding_has_a_limit);
    tcase_add_test(tests, the_runtime_stops_folding_at_the_limit);
    tcase_add_test(tests, a_huge_input_is_not_planned_for);
    tcase_add_loop_test(tests, an_empty_tensor_has_limited_sizes, 0,
                        COUNT_OF(USES_OF_AN_EMPTY_TENSOR));
    tcase_add_loop_test(tests, loops_have_limits, 0, COUNT_OF(BACKENDS));
    tcase_add_loop_test(tests, work_in_loops_adds_up, 0, COUNT_OF(BACKENDS));
    tcase_add_test(tests, aliases_have_a_limit);
    tcase_add_loop_test(tests, a_huge_pinned_attribute_is_refused, 0, COUNT_OF(HUGE_PINS));
    tcase_add_test(tests, a_pinned_attribute_passes_under_a_higher_limit);
    tcase_add_test(tests, a_glob_does_not_backtrack);
    tcase_add_test(tests, patterns_share_a_limit);
}
