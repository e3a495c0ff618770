/* What comparing with Arm's model has shown. The specification gives the expected results. */
#include "base/memory.h"
#include "tests/support/graph_files.h"
#include "tests/support/testing.h"
#include "tosa/validate.h"

#define DRAFT "_major: 1, _minor: 1, _draft: true"

static const struct {
    const char *version, *in, *out;
    Status status;
} CASTS[] = {
    {DRAFT, "BOOL", "FP32", STATUS_UNSUPPORTED},
    {DRAFT, "FP32", "BOOL", STATUS_UNSUPPORTED},
    {DRAFT, "FP16", "BOOL", STATUS_ILLEGAL},
    {V1_0, "BOOL", "FP32", STATUS_ILLEGAL},
};

START_TEST(a_signature_of_the_draft_is_unsupported_only_in_a_draft_file)
{
    Error error;
    Graph *graph = read_main_block(
        CASTS[_i].version, &error,
        "operators: [{op: 'CAST', inputs: ['x'], outputs: ['y']}], inputs: ['x'], outputs: ['y'],"
        "tensors: [{name: 'x', type: '%s', shape: [2]}, {name: 'y', type: '%s', shape: [2]}]",
        CASTS[_i].in, CASTS[_i].out);
    ASSERT_OK(graph, &error);
    ASSERT_FAILS(graph_validate(graph, LEVEL_NONE, &error), &error, CASTS[_i].status, CASTS[_i].in);
    graph_destroy(graph);
}
END_TEST

static Graph *read_abs(int input_size, Error *error)
{
    return read_main_block(
        V1_0, error,
        "operators: [{op: 'ABS', inputs: ['x'], outputs: ['y']}], inputs: ['x'], outputs: ['y'],"
        "tensors: [{name: 'x', type: 'INT32', shape: [%d]}, {name: 'y', type: 'INT32', shape: "
        "[-1]}]",
        input_size);
}

START_TEST(a_size_of_minus_one_is_open_only_beside_an_open_input)
{
    Error error;
    ASSERT_FAILS(read_abs(2, &error), &error, STATUS_UNPREDICTABLE, "'y' has a size of -1");
    Graph *graph = read_abs(-1, &error);
    ASSERT_OK(graph, &error);
    graph_destroy(graph);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_size_of_minus_one_is_open_only_beside_an_open_input);
    tcase_add_loop_test(tests, a_signature_of_the_draft_is_unsupported_only_in_a_draft_file, 0,
                        COUNT_OF(CASTS));
}
