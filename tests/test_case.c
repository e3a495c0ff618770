#include <math.h>
#include <unistd.h>

#include "base/file.h"
#include "formats/npy.h"
#include "harness/backend.h"
#include "harness/cases/output_names.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"

/* x is clamped to `mid`, and that to `y`; `z` is only passed through. */
#define GRAPH_OF(type, x_fields, max, y)                                                 \
    "{version: {_major: 0, _minor: 80, _patch: 0}, regions: [{name: 'main', blocks: [{"  \
    " name: 'main', inputs: ['x', 'z'], outputs: ['" y "', 'z'], operators: ["           \
    "  {op: 'CLAMP', inputs: ['x'], outputs: ['mid'], attribute_type: 'ClampAttribute'," \
    "   attribute: {max_int: " max ", min_fp: [0,0,0,0], max_fp: [0,0,0,64]}},"          \
    "  {op: 'IDENTITY', inputs: ['mid'], outputs: ['" y "']}],"                          \
    " tensors: [{name: 'x', type: '" type "', " x_fields "},"                            \
    "  {name: 'mid', type: '" type "', is_unranked: true}, {name: 'z', type: 'INT8'},"   \
    "  {name: '" y "', type: '" type "', is_unranked: true}]}]}]}"
#define GRAPH GRAPH_OF("INT8", "shape: [2, 1]", "5", "y")
#define BF16_GRAPH GRAPH_OF("BF16", "shape: [2, 1]", "0", "y")
#define OPEN_GRAPH GRAPH_OF("INT8", "is_unranked: true", "5", "y")
#define ILLEGAL_GRAPH GRAPH_OF("INT8", "shape: [2, 1]", "-5", "y")

#define ARM(fields) "{tosa_file: 'graph.json', " fields "}"
#define INPUTS "ifm_name: ['z', 'x'], ifm_file: ['z.npy', 'x.npy'], "
#define OWN(graph, fields) "{format_version: 1, graph: " graph ", " fields "}"

static Case test;
static Error error;
static CaseOptions options;

static const char *npy_file(const char *name, Tensor tensor)
{
    const char *path = scratch_path(name);
    ASSERT_OK(npy_write(path, &tensor, TOSA_0_80, &error), &error);
    return path;
}

static const char *pair_file(const char *name, int8_t first)
{
    return npy_file(name, (Tensor){DTYPE_INT8, SHAPE(2, 1), (int8_t[]){first, 9}});
}

/* Loads a file of this text, beside graph.json, x.npy and z.npy. */
static bool load(const char *graph, const char *text)
{
    case_release(&test);
    scratch_file("graph.json", graph);
    pair_file("x.npy", 3);
    npy_file("z.npy", (Tensor){DTYPE_INT8, {0}, (int8_t[]){7}});
    return case_load(&test, scratch_file("any name", text), &options, &error);
}

static const Invocation *invocation(size_t index)
{
    ck_assert_msg(test.invocations.count > index, "no invocation: %s", test.validity.message);
    return &test.invocations.items[index];
}

static double first_of(const Tensor *tensor)
{
    ck_assert_ptr_nonnull(tensor->data);
    return tensor_real(tensor, 0);
}

START_TEST(binds_by_name)
{
    ASSERT_OK(load(GRAPH, ARM(INPUTS "ofm_name: 'mid', ofm_file: './a//mid.npy', other: 1")),
              &error);
    ck_assert(first_of(&invocation(0)->inputs[0]) == 3 && first_of(&invocation(0)->inputs[1]) == 7);
    ck_assert_str_eq(graph_main(test.graph)->outputs.items[2]->name, "mid");
    ck_assert_ptr_null(invocation(0)->output_files[0]);
    ck_assert_str_eq(invocation(0)->output_files[2], "a/mid.npy");
    ck_assert(!test.states_status && !test.goldens_are_exact);
    ck_assert_uint_eq(test.files.count, 4);
}
END_TEST

START_TEST(a_folder_stands_for_its_descriptor)
{
    scratch_file("case/graph.json", ILLEGAL_GRAPH);
    scratch_file("case/desc.json", "\xef\xbb\xbf{\"model_file\": \"graph.json\"}\r\n");
    ASSERT_OK(case_load(&test, scratch_path("case/"), &options, &error), &error);
    ck_assert_str_eq(test.folder, scratch_path("case"));
    ck_assert_int_eq(test.validity.status, STATUS_ILLEGAL);
}
END_TEST

START_TEST(invocations_inherit_from_the_root)
{
    pair_file("x2.npy", 4);
    ASSERT_OK(load(GRAPH, ARM(INPUTS "ofm_name: 'y', invocations: [{ofm_file: '1.npy'},"
                                     "{ifm_file: ['z.npy', 'x2.npy'], ofm_file: '2.npy'}]")),
              &error);
    ck_assert(first_of(&invocation(0)->inputs[0]) == 3 && first_of(&invocation(1)->inputs[0]) == 4);
    ck_assert_str_eq(invocation(1)->output_files[0], "2.npy");
}
END_TEST

#define OUTPUT_FILES(y, z) ARM(INPUTS "ofm_name: ['y', 'z'], ofm_file: ['" y "', '" z "']")

static const char *const REFUSED[][2] = {
    {"{ifm_name: []}", "exactly one of 'tosa_file' and 'model_file'"},
    {ARM("ifm_name: 'x', ifm_file: 'x.npy'"), "input 'z' is missing"},
    {ARM("ifm_name: 'w', ifm_file: 'x.npy'"), "no input 'w'; it has 'x', 'z'"},
    {ARM("ifm_name: ['x', 'x'], ifm_file: ['x.npy', 'x.npy']"), "input 'x' is given twice"},
    {ARM("ifm_name: ['x', 'z'], ifm_file: 'x.npy'"), "'ifm_name' has 2 entries"},
    {ARM("ifm_name: ['x', 'z'], ifm_file: ['z.npy', 'z.npy']"), "input 'x': "},
    {ARM("ifm_name: 'x', ifm_file: 'no.npy', meta: {data_gen: {}}"), "tosa_verif_run_tests"},
    {ARM(INPUTS "ofm_name: 'w', ofm_file: 'w.npy'"), "computes no tensor 'w'"},
    {ARM(INPUTS "ofm_name: ['y', 'y'], ofm_file: ['a', 'b']"), "output 'y' is named twice"},
    {ARM(INPUTS "invocations: []"), "is empty"},
    {ARM(INPUTS "invocations: [{ofm_nmae: 'y'}]"), "ofm_nmae"},
    {ARM(INPUTS "ofm_name: 'y', ofm_file: 'y', invocations: [{}, {}]"), "invocation 2: "},
    {OUTPUT_FILES("a/../../y", "z"), "inside the output folder"},
    {OUTPUT_FILES("/y", "z"), "inside the output folder"},
    {OUTPUT_FILES("y/", "z"), "inside the output folder"},
    {OUTPUT_FILES(".", "z"), "inside the output folder"},
    {OUTPUT_FILES("a/y", "./a//y"), "collides"},
    {OUTPUT_FILES("a", "a/z"), "collides"},
    {OUTPUT_FILES("a/y", "a"), "collides"},
    {"{graph: " GRAPH "}", "format_version"},
    {OWN(GRAPH, "output: {}"), "output"},
    {OWN(GRAPH, "status: 'wrong'"), "wrong"},
    {OWN(GRAPH, "status: 'illegal', outputs: {z: 1}"), "an illegal case has no outputs"},
    {OWN(GRAPH, "inputs: {x: [1, 2]}"), "input 'z' is missing"},
    {OWN(GRAPH, "inputs: {x: [1, 2, 3], z: 0}"), "a list of 3 where the shape [2, 1] needs 2"},
    {OWN(GRAPH, "inputs: {x: [[1], [2, 3]], z: 0}"), "a list of 2 where the shape [2, 1] needs 1"},
    {OWN(GRAPH, "inputs: {x: [1, 128], z: 0}"), "128"},
    {OWN(BF16_GRAPH, "inputs: {x: [1, 257], z: 0}"), "not a value of BF16; the nearest is 256"},
};

START_TEST(refuses_bad_descriptors)
{
    ASSERT_FAILS(load(GRAPH, REFUSED[_i][0]), &error, STATUS_BAD_INPUT, REFUSED[_i][1]);
}
END_TEST

START_TEST(refuses_a_newer_format)
{
    ASSERT_FAILS(load("", "{format_version: 2, new_key: 1}"), &error, STATUS_UNSUPPORTED,
                 "format_version 2 is newer");
}
END_TEST

static const struct {
    const char *descriptor;
    Status status;
} STATED[] = {
    {ARM("expected_failure: false"), STATUS_OK},
    {ARM("expected_failure: true"), STATUS_ILLEGAL},
    {ARM("expected_failure: false, expected_return_code: 1"), STATUS_UNPREDICTABLE},
    {ARM("expected_return_code: 2, ifm_name: 'w', ifm_file: 'w', ofm_name: 'w', ofm_file: '/'"),
     STATUS_ILLEGAL},
    {OWN(ILLEGAL_GRAPH, "status: 'unpredictable'"), STATUS_UNPREDICTABLE},
    {OWN(ILLEGAL_GRAPH, ""), STATUS_OK},
};

START_TEST(an_illegal_graph_needs_no_inputs)
{
    ASSERT_OK(load(ILLEGAL_GRAPH, STATED[_i].descriptor), &error);
    assert_error(&test.validity, STATUS_ILLEGAL, "CLAMP 'mid'");
    ck_assert_uint_eq(test.invocations.count, 0);
    ck_assert(test.states_status);
    ck_assert_int_eq(test.expected_status, STATED[_i].status);
}
END_TEST

START_TEST(finds_stored_outputs)
{
    const char *descriptor = OUTPUT_FILES("y.npy", "out-z.npy");
    pair_file("y.npy", 1);
    ASSERT_OK(load(GRAPH, descriptor), &error);
    ck_assert_ptr_null(invocation(0)->goldens[0].data);

    options.read_goldens = true;
    ASSERT_OK(load(GRAPH, descriptor), &error);
    ck_assert(first_of(&invocation(0)->goldens[0]) == 1 && !invocation(0)->goldens[1].data);
    pair_file("expected/y.npy", 2);
    ASSERT_OK(load(GRAPH, descriptor), &error);
    ck_assert(first_of(&invocation(0)->goldens[0]) == 2);

    pair_file("expected/out-z.npy", 2);
    ASSERT_FAILS(load(GRAPH, descriptor), &error, STATUS_BAD_INPUT, "expected output 'z'");
}
END_TEST

START_TEST(a_stored_bf16_output_may_be_too_precise)
{
    options.read_goldens = true;
    npy_file("y.npy", (Tensor){DTYPE_FP32, SHAPE(2, 1), (float[]){259, 0}});
    ASSERT_OK(load(BF16_GRAPH, OUTPUT_FILES("y.npy", "out-z.npy")), &error);
    ck_assert(first_of(&invocation(0)->goldens[0]) == 260);
}
END_TEST

START_TEST(reads_inline_tensors)
{
    options.read_goldens = true;
    ASSERT_OK(load("", OWN(BF16_GRAPH, "invocations: ["
                                       "{inputs: {x: [NaN, -0.0], z: 1}, outputs: {z: [1]}},"
                                       "{inputs: {x: [[-Infinity], [1]], z: 2}}]")),
              &error);
    ck_assert(test.goldens_are_exact);
    ck_assert_mem_eq(invocation(0)->inputs[0].data, "\xc0\x7f\0\x80", 4);
    ck_assert(first_of(&invocation(0)->goldens[1]) == 1 && !invocation(0)->goldens[0].data);
    ck_assert(first_of(&invocation(1)->inputs[0]) == -INFINITY);
    ck_assert_str_eq(invocation(1)->output_files[0], "2/y.npy");
}
END_TEST

START_TEST(input_files_replace_inputs_and_goldens)
{
    const InputFile file = {"x", pair_file("other.npy", 8)};
    options = (CaseOptions){.input_files = &file, .input_file_count = 1, .read_goldens = true};
    ASSERT_OK(load("", OWN(GRAPH, "inputs: {x: [1, 2], z: 0}, outputs: {y: [1, 2]}")), &error);
    ck_assert(first_of(&invocation(0)->inputs[0]) == 8 && !invocation(0)->goldens[0].data);
    ASSERT_OK(load("", GRAPH), &error);
    ck_assert(first_of(&invocation(0)->inputs[0]) == 8 && invocation(0)->inputs[1].data);
    options = (CaseOptions){0};
}
END_TEST

START_TEST(resolves_open_shapes)
{
    ASSERT_OK(load(OPEN_GRAPH, ARM(INPUTS)), &error);
    ck_assert_str_eq(shape_text(&invocation(0)->goldens[0].shape).text, "[2, 1]");
    ASSERT_OK(load("", OWN(OPEN_GRAPH, "inputs: {x: [[1, 2, 3]], z: 0}")), &error);
    ck_assert_str_eq(shape_text(&invocation(0)->goldens[0].shape).text, "[1, 3]");
    ASSERT_FAILS(load("", OPEN_GRAPH), &error, STATUS_BAD_INPUT, "--input-shape");

    const InputShape shape = {"x", SHAPE(4)};
    options = (CaseOptions){.input_shapes = &shape, .input_shape_count = 1};
    ASSERT_OK(load("", OPEN_GRAPH), &error);
    ck_assert_str_eq(shape_text(&invocation(0)->inputs[0].shape).text, "[4]");
    ASSERT_FAILS(load("", GRAPH), &error, STATUS_BAD_INPUT, "[4], which does not fit its shape");
    options = (CaseOptions){0};
}
END_TEST

START_TEST(names_the_outputs_of_a_bare_model)
{
    ASSERT_OK(load("", GRAPH_OF("INT8", "shape: [2]", "5", "../a b:0")), &error);
    ck_assert_str_eq(invocation(0)->output_files[0], "_._a_b_0.npy");
    ck_assert_str_eq(invocation(0)->output_files[1], "z.npy");

    Arena arena = {0};
    OutputNames names = {.arena = &arena};
    ck_assert_str_eq(output_names_invent(&names, "", "a/b", &error), "a_b.npy");
    ck_assert_str_eq(output_names_invent(&names, "", "a_b-3", &error), "a_b-3.npy");
    ck_assert_str_eq(output_names_invent(&names, "", "a:b", &error), "a_b-4.npy");
    arena_release(&arena);
}
END_TEST

START_TEST(finds_cases_in_order)
{
    const char *const found[] = {"all/a.json5", "all/b/desc.json", "all/c/d/e.json5"};
    for (size_t i = COUNT_OF(found); i-- > 0;)
        scratch_file(found[i], "");
    scratch_file("all/b/graph.json5", "");
    scratch_file("all/notes.json", "");
    scratch_file("all/model.mil", "program(1.0) {}");
    scratch_file("all/._a.json5", "");
    ck_assert_int_eq(symlink("..", scratch_path("all/c/loop")), 0);

    Arena arena = {0};
    PathList paths = {0};
    ASSERT_OK(case_find(&arena, scratch_path("all"), &paths, &error), &error);
    ASSERT_OK(case_find(&arena, scratch_path("all/notes.json"), &paths, &error), &error);
    ck_assert_uint_eq(paths.count, COUNT_OF(found) + 1);
    for (size_t i = 0; i < COUNT_OF(found); i++)
        ck_assert_str_eq(paths.items[i], scratch_path(found[i]));
    ASSERT_FAILS(case_find(&arena, scratch_path("none"), &paths, &error), &error, STATUS_SYSTEM,
                 "none: cannot open");

    paths.count = 0;
    ck_assert_int_eq(chdir(scratch_path("all")), 0);
    ASSERT_OK(case_find(&arena, ".", &paths, &error), &error);
    ck_assert_str_eq(paths.items[0], "./a.json5");
    arena_release(&arena);
}
END_TEST

START_TEST(links_cannot_multiply_the_walk)
{
    ck_assert_int_eq(chdir(scratch_path("")), 0);
    shell("mkdir d0 && for i in $(seq 30); do "
          "mkdir d$i && ln -s ../d$i d$((i - 1))/a && ln -s ../d$i d$((i - 1))/b; done");
    Arena arena = {0};
    ASSERT_FAILS(case_find(&arena, "d0", &(PathList){0}, &error), &error, STATUS_LIMIT,
                 "more than 100 times");
    arena_release(&arena);
}
END_TEST

START_TEST(holds_each_constant_and_input_once)
{
    enum { BYTES = 16 << 20 };
    const char *path = scratch_path("large.json");
    FILE *file = fopen(path, "w");
    fprintf(file,
            "{version: {}, regions: [{blocks: [{operators: [{op: 'CONST', outputs: ['c']}],"
            "tensors: [{name: 'c', type: 'INT8', shape: [%d], data: [",
            BYTES);
    for (int i = 0; i < BYTES; i += 8)
        fputs("1,2,3,4,5,6,7,8,", file);
    fputs("]}]}]}]}", file);
    fclose(file);
    const long before = peak_resident_bytes();
    ASSERT_OK(case_load(&test, path, &options, &error), &error);
    if (!ALLOCATOR_IS_SANITIZED)
        ck_assert_int_lt(peak_resident_bytes() - before, BYTES + BYTES / 2);

    Buffers buffers;
    ASSERT_OK(load(GRAPH, ARM(INPUTS)) && buffers_create(&test.arena, &test, &buffers, &error),
              &error);
    ck_assert_ptr_eq(buffers.inputs[0][0].data, invocation(0)->inputs[0].data);
}
END_TEST

static void release_case(void)
{
    case_release(&test);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, release_case);
    tcase_add_test(tests, binds_by_name);
    tcase_add_test(tests, a_folder_stands_for_its_descriptor);
    tcase_add_test(tests, invocations_inherit_from_the_root);
    tcase_add_loop_test(tests, refuses_bad_descriptors, 0, COUNT_OF(REFUSED));
    tcase_add_test(tests, refuses_a_newer_format);
    tcase_add_loop_test(tests, an_illegal_graph_needs_no_inputs, 0, COUNT_OF(STATED));
    tcase_add_test(tests, finds_stored_outputs);
    tcase_add_test(tests, a_stored_bf16_output_may_be_too_precise);
    tcase_add_test(tests, reads_inline_tensors);
    tcase_add_test(tests, input_files_replace_inputs_and_goldens);
    tcase_add_test(tests, resolves_open_shapes);
    tcase_add_test(tests, names_the_outputs_of_a_bare_model);
    tcase_add_test(tests, finds_cases_in_order);
    tcase_add_test(tests, links_cannot_multiply_the_walk);
    tcase_add_test(tests, holds_each_constant_and_input_once);
}
