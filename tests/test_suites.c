#include <math.h>

#include "base/file.h"
#include "conformance/generator/assembly.h"
#include "conformance/suite.h"
#include "formats/yaml.h"
#include "tests/support/graph_files.h"
#include "tests/support/testing.h"
#include "tosa/coverage.h"
#include "tosa/validate.h"

static Error error;
static Arena arena;

static CaseStream open_suite(const char *name, SuiteOptions options)
{
    CaseStream stream;
    ASSERT_OK(suite_open(&arena, name, &options, &stream, &error), &error);
    return stream;
}

static CaseStream open_text(const char *text)
{
    return open_suite(scratch_file("suite.yaml", text), (SuiteOptions){0});
}

static const char *id_of(const CaseStream *stream, size_t index)
{
    return stream->id(stream->source, index, &arena, &error);
}

/* Not ASSERT_OK, which is slow in a long loop. */
static Case load(const CaseStream *stream, size_t index)
{
    Case test;
    if (!stream->load(stream->source, index, &test, &error))
        ck_abort_msg("%s", error.message);
    return test;
}

static Case load_id(const CaseStream *stream, const char *id)
{
    size_t index = 0;
    while (index < stream->count && strcmp(id_of(stream, index), id) != 0)
        index++;
    ck_assert_msg(index < stream->count, "no case %s", id);
    return load(stream, index);
}

static CoverageSummary coverage_of(const CaseStream *stream)
{
    Coverage coverage = {0};
    for (size_t i = 0; i < stream->count; i++) {
        Case test = load(stream, i);
        if (test.validity.status != test.expected_status)
            ck_abort_msg("%s: %s", id_of(stream, i), test.validity.message);
        coverage_add_graph(&coverage, test.graph);
        case_release(&test);
    }
    return coverage_summarize(&coverage);
}

START_TEST(quick_covers_every_signature)
{
    const CaseStream stream =
        open_suite("quick", (SuiteOptions){.has_version = true, .version = _i});
    const CoverageSummary summary = coverage_of(&stream);
    static const size_t OPERATORS_BUT_CUSTOM[] = {68, 68, 73, 74};
    ck_assert_uint_eq(summary.operators.covered, OPERATORS_BUT_CUSTOM[_i]);
    ck_assert_uint_eq(summary.signatures.covered, summary.signatures.total);
    ck_assert_uint_lt(summary.rules.covered, summary.rules.total);
    arena_release(&arena);
}
END_TEST

START_TEST(breaks_every_rule)
{
    const CaseStream stream = open_suite(scratch_file("errors.yml", "kind: errors"),
                                         (SuiteOptions){.has_version = true, .version = _i});
    const CoverageSummary summary = coverage_of(&stream);
    ck_assert_uint_gt(summary.rules.total, 350);
    ck_assert_uint_eq(summary.rules.covered, summary.rules.total);
    ck_assert_uint_eq(summary.signatures.covered, 0);
    arena_release(&arena);
}
END_TEST

/* Coverage means little unless the catalog has every rule that validation has. */
START_TEST(catalogs_each_rule_that_validation_reports)
{
    Bytes program;
    ASSERT_OK(file_map(&arena, "/proc/self/exe", &program, &error), &error);
    const char prefix[] = {'E', 'R', 'R', 'O', 'R', '_', 'I', 'F', '(', '\0'};
    size_t found = 0;
    const char *at = (const char *)program.data, *end = at + program.size;
    while ((at = memmem(at + 1, end - at - 1, prefix, strlen(prefix)))) {
        const size_t length = strnlen(at, end - at);
        if (at[length - 1] != ')')
            continue;
        size_t i = 0;
        while (i < ERROR_RULE_COUNT && strcmp(ERROR_RULES[i].text, at) != 0)
            i++;
        ck_assert_msg(i < ERROR_RULE_COUNT, "tosa/rules/catalog.c lacks %s", at);
        found++;
    }
    ck_assert_uint_gt(found, 70);
    arena_release(&arena);
}
END_TEST

START_TEST(built_in_suites_have_their_sizes)
{
    ck_assert_uint_ge(open_suite("quick", (SuiteOptions){0}).count, 1800);
    ck_assert_uint_ge(open_suite("standard", (SuiteOptions){0}).count, 18000);
    ck_assert_uint_ge(open_suite("full", (SuiteOptions){0}).count, 100000);
    arena_release(&arena);
}
END_TEST

static bool same_case(Case a, Case b)
{
    bool same = !graph_difference(a.graph, b.graph);
    for (size_t i = 0; same && i < graph_main(a.graph)->inputs.count; i++) {
        const Tensor *input = &a.invocations.items[0].inputs[i];
        same = memcmp(input->data, b.invocations.items[0].inputs[i].data, tensor_bytes(input)) == 0;
    }
    case_release(&a);
    case_release(&b);
    return same;
}

START_TEST(a_case_depends_only_on_its_id_and_the_seed)
{
    const char *id = "conv2d/int8-int32/random/1";
    const CaseStream quick = open_suite("quick", (SuiteOptions){0});
    const CaseStream alone =
        open_text("{operators: CONV2D, types: int8-int32, count: 2, extensions: []}");
    const CaseStream reseeded = open_suite("quick", (SuiteOptions){.has_seed = true, .seed = 1});
    ck_assert_uint_eq(alone.count, 2);
    ck_assert(same_case(load_id(&quick, id), load_id(&alone, id)));
    ck_assert(!same_case(load_id(&quick, id), load_id(&reseeded, id)));
    arena_release(&arena);
}
END_TEST

START_TEST(keeps_to_given_shapes_and_attributes)
{
    const CaseStream stream = open_text(
        "version: 0.80\noperators: [conv2d, ARGMAX]\ntypes: [FP32]\nshapes: [1, 9, 8, 3]\n"
        "attributes: {stride: [2, 1], axis: 3}\n");
    Case test = load_id(&stream, "tosa-0.80/conv2d/fp32/random/1x9x8x3/stride=2x1/0");
    const Block *block = graph_main(test.graph);
    ck_assert(shape_equal(&block->inputs.items[0]->tensor.shape, &SHAPE(1, 9, 8, 3)));
    ck_assert_int_eq(block->outputs.items[0]->producer->attributes.stride.items[0], 2);
    case_release(&test);
    test = load_id(&stream, "tosa-0.80/argmax/fp32-int32/random/1x9x8x3/axis=3/0");
    ck_assert(
        shape_equal(&graph_main(test.graph)->outputs.items[0]->tensor.shape, &SHAPE(1, 9, 8)));
    case_release(&test);

    const CaseStream impossible =
        open_text("{operators: ARGMAX, shapes: [[4]], attributes: {axis: 1}}");
    ASSERT_FAILS(impossible.load(impossible.source, 0, &test, &error), &error, STATUS_BAD_INPUT,
                 "axis is 1 and the rank is 1");
    ck_assert(strstr(error.message, "in 16 tries"));
    arena_release(&arena);
}
END_TEST

START_TEST(a_long_sum_lies_along_the_given_axis)
{
    const CaseStream stream =
        open_text("{operators: REDUCE_SUM, types: INT32, shapes: long, count: 6, groups: "
                  "[{attributes: {axis: 0}}, {attributes: {axis: 1}}, {attributes: {axis: 3}}]}");
    ck_assert_uint_eq(stream.count, 18);
    for (size_t i = 0; i < stream.count; i++) {
        Case test = load(&stream, i);
        const Node *sum = graph_main(test.graph)->outputs.items[0]->producer;
        ck_assert_int_ge(sum->inputs.items[0]->tensor.shape.dims[sum->attributes.axis], 500);
        case_release(&test);
    }
    arena_release(&arena);
}
END_TEST

START_TEST(rounds_given_floats_to_the_type)
{
    const CaseStream stream =
        open_text("{operators: CLAMP, types: FP16, attributes: {min_val: 0.1, max_val: 6}}");
    Case test = load(&stream, 0);
    ck_assert(graph_main(test.graph)->outputs.items[0]->producer->attributes.min_val == 0x666p-14);
    case_release(&test);
    arena_release(&arena);
}
END_TEST

START_TEST(keeps_to_profiles_and_extensions)
{
    static const struct {
        const char *text;
        Features offered;
    } SUITES[] = {
        {"{include: quick, profiles: PRO-INT, extensions: [EXT-INT16, EXT-CONTROLFLOW]}",
         PRO_INT | EXT_INT16 | EXT_CONTROLFLOW},
        {"{include: quick, profiles: PRO-FP, extensions: [EXT-CONTROLFLOW, EXT-VARIABLE]}",
         PRO_FP | EXT_CONTROLFLOW | EXT_VARIABLE},
        {"{kind: graphs, count: 300, profiles: PRO-INT, extensions: []}", PRO_INT},
        {"{kind: graphs, count: 300, profiles: PRO-FP, extensions: []}", PRO_FP},
    };
    const CaseStream stream = open_text(SUITES[_i].text);
    ck_assert_uint_ge(stream.count, 300);
    for (size_t i = 0; i < stream.count; i++) {
        Case test = load(&stream, i);
        if (test.expected_status == STATUS_OK && graph_needs(test.graph, SUITES[_i].offered))
            ck_abort_msg("%s needs more", id_of(&stream, i));
        case_release(&test);
    }
    arena_release(&arena);
}
END_TEST

START_TEST(stays_within_level_8k_unless_asked)
{
    const CaseStream stream =
        open_text("{types: [INT8, INT32], shapes: [at-level, beyond-level], count: 3}");
    for (size_t i = 0; i < stream.count; i++) {
        Case test = load(&stream, i);
        ck_assert_msg(graph_validate(test.graph, LEVEL_8K, &error) ==
                          !strstr(id_of(&stream, i), "beyond"),
                      "%s", id_of(&stream, i));
        case_release(&test);
    }
    arena_release(&arena);
}
END_TEST

START_TEST(sweeps_every_value)
{
    const CaseStream stream = open_text("{operators: TABLE, types: INT16, data: sweep}");
    Case test = load(&stream, 0);
    static bool seen[1 << 16];
    const Tensor *input = &test.invocations.items[0].inputs[0];
    for (Dim i = 0; i < tensor_count(input); i++)
        seen[(uint16_t)tensor_int(input, i)] = true;
    ck_assert(!memchr(seen, false, sizeof seen));
    case_release(&test);
    arena_release(&arena);
}
END_TEST

/* The first values of set_data(15, i), from the appendix's recurrence in exact arithmetic. */
START_TEST(follows_the_appendix_for_test_sets)
{
    static const double SET_15[] = {0.2086989, 0.3979185, 0.7070080, 0.3397452};
    const CaseStream stream = open_text("{operators: MATMUL, types: FP32, data: dot-5}");
    Case test = load(&stream, 0);
    const Tensor *a = &test.invocations.items[0].inputs[0];
    ck_assert(test.has_data_set && test.data_set == 5);
    ck_assert_int_ge(tensor_count(&graph_main(test.graph)->outputs.items[0]->tensor), 1000);
    for (size_t i = 0; i < COUNT_OF(SET_15); i++)
        ck_assert_double_eq_tol(tensor_real(a, i) * sqrt(a->shape.dims[2]) / (0x1p64 - 0x1p40),
                                SET_15[i], 1e-6);
    case_release(&test);
    arena_release(&arena);
}
END_TEST

START_TEST(random_graphs_are_varied_and_lively)
{
    enum { SAMPLE = 1500 };
    const CaseStream stream = open_suite("graphs", (SuiteOptions){0});
    Coverage coverage = {0};
    size_t lively = 0, fewest = SIZE_MAX, most = 0;
    for (size_t i = 0; i < SAMPLE; i++) {
        Case test = load(&stream, i);
        const Block *block = graph_main(test.graph);
        size_t operators = 0, lively_outputs = 0;
        for (size_t k = 0; k < block->nodes.count; k++)
            operators += !op_is_constant(block->nodes.items[k]->op);
        const Tensor *outputs = evaluate(&test, false, &error);
        for (size_t k = 0; outputs && k < block->outputs.count; k++)
            lively_outputs += is_lively(&outputs[k]);
        lively += lively_outputs == block->outputs.count;
        fewest = operators < fewest ? operators : fewest;
        most = operators > most ? operators : most;
        coverage_add_graph(&coverage, test.graph);
        case_release(&test);
    }
    ck_assert_uint_ge(lively, SAMPLE * 9 / 10);
    ck_assert_msg(fewest == 2 && most > 44 && most <= 50, "%zu to %zu operators", fewest, most);
    ck_assert_uint_eq(coverage_summarize(&coverage).operators.covered, 74);
    arena_release(&arena);
}
END_TEST

static const char *const BAD_SUITES[][2] = {
    {"operator: ADD", "did you mean 'operators'"},
    {"groups: [{cuont: 2}]", "suite.yaml:1:18"},
    {"operators: [CONV2]", "did you mean 'CONV2D'"},
    {"types: [float32, INT8]", "'types' cannot have 'float32'"},
    {"types: []", "'types' is empty"},
    {"data: speical", "did you mean 'special'"},
    {"extensions: [EXT-INT61]", "did you mean 'EXT-INT16'"},
    {"attributes: {strides: [1, 1]}", "did you mean 'stride'"},
    {"include: quik", "quick"},
    {"count: 0", "'count' must be"},
    {"version: 0.9", "0.60, 0.70, 0.80 or 1.0"},
    {"format_version: 2", "format_version 2"},
    {"shapes: [[100000, 100000]]", "more than the limit"},
    {"{operators: SIN, types: INT8}", "no operator and type"},
    {"groups: []", "no groups"},
    {"groups: [{seed: 1}, {seed: 2}]", "another seed"},
    {"count: 1\ncount: 2", "appears twice"},
    {"a: [1", "suite.yaml:2:1"},
    {"count: *n", "no anchor 'n'"},
    {"count: 1\n---\ncount: 2", "a second document"},
    {"# nothing", "is empty"},
    {"[ADD]", "must be"},
};

START_TEST(refuses_a_bad_suite)
{
    CaseStream stream;
    ASSERT_FAILS(suite_open(&arena, scratch_file("suite.yaml", BAD_SUITES[_i][0]),
                            &(SuiteOptions){0}, &stream, &error),
                 &error, STATUS_BAD_INPUT, BAD_SUITES[_i][1]);
    arena_release(&arena);
}
END_TEST

START_TEST(reads_yaml_scalars_and_aliases)
{
    const char text[] =
        "\xef\xbb\xbfx: &list [0x10, -1.5, .inf, '1', true, ~, 1.0.2, no]\r\ny: *list\r\n";
    const Item *root =
        yaml_read(&arena, (Bytes){(const uint8_t *)text, sizeof text - 1}, "text", &error);
    ASSERT_OK(root, &error);
    const Item *y = item_member(root, "y")->items;
    ck_assert(y[0].kind == ITEM_INTEGER && y[0].integer == 16);
    ck_assert(y[1].real == -1.5 && y[2].real == INFINITY);
    ck_assert(y[3].kind == ITEM_STRING && y[4].kind == ITEM_BOOL && y[4].boolean &&
              y[5].kind == ITEM_NULL);
    ck_assert(y[6].kind == ITEM_STRING && y[7].kind == ITEM_STRING);
    arena_release(&arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, quick_covers_every_signature, 0, VERSION_COUNT);
    tcase_add_loop_test(tests, breaks_every_rule, 0, VERSION_COUNT);
    tcase_add_test(tests, catalogs_each_rule_that_validation_reports);
    tcase_add_test(tests, built_in_suites_have_their_sizes);
    tcase_add_test(tests, a_case_depends_only_on_its_id_and_the_seed);
    tcase_add_test(tests, keeps_to_given_shapes_and_attributes);
    tcase_add_test(tests, a_long_sum_lies_along_the_given_axis);
    tcase_add_test(tests, rounds_given_floats_to_the_type);
    tcase_add_loop_test(tests, keeps_to_profiles_and_extensions, 0, 4);
    tcase_add_test(tests, stays_within_level_8k_unless_asked);
    tcase_add_test(tests, sweeps_every_value);
    tcase_add_test(tests, follows_the_appendix_for_test_sets);
    tcase_add_test(tests, random_graphs_are_varied_and_lively);
    tcase_add_loop_test(tests, refuses_a_bad_suite, 0, COUNT_OF(BAD_SUITES));
    tcase_add_test(tests, reads_yaml_scalars_and_aliases);
}
