/* The public library, through its header alone. */
#include <fenv.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include <tosacheck/tosacheck.h>

#include "tests/support/testing.h"

static tc_error error;

#define ASSERT_STATUS(call, status, text)                                \
    do {                                                                 \
        ck_assert_int_eq(call, status);                                  \
        ck_assert_msg(strstr(error.message, text), "%s", error.message); \
    } while (0)
#define ASSERT_TC_OK(call) ASSERT_OK((call) == TC_OK, &error)

/* y = operation(x), both of `type` and shape [size]. */
static tc_graph *load(const char *type, int size, const char *operation)
{
    char text[1024];
    const int length = snprintf(
        text, sizeof text,
        "{version: {_major: 1, _minor: 0, _patch: 0}, regions: [{name: 'main', blocks: [{"
        "name: 'main', inputs: ['x'], outputs: ['y'], operators: [{outputs: ['y'], %s}], tensors: "
        "[{name: 'x', type: '%s', shape: [%d]}, {name: 'y', type: '%s', shape: [%d]}]}]}]}",
        operation, type, size, type, size);
    tc_graph *graph;
    ASSERT_TC_OK(tc_graph_load(text, length, &graph, &error));
    return graph;
}

static tc_session *start_on(const char *backend, tc_graph *graph)
{
    tc_session *session;
    ASSERT_TC_OK(tc_graph_validate(graph, TC_LEVEL_NONE, &error));
    ASSERT_TC_OK(tc_session_create(graph, backend, 2, &session, &error));
    return session;
}

static tc_session *start(tc_graph *graph)
{
    return start_on(NULL, graph);
}

static tc_status run(const tc_graph *graph, tc_session *session, void *x, void *y)
{
    tc_tensor input = tc_graph_input(graph, 0), output = tc_graph_output(graph, 0);
    input.data = x;
    output.data = y;
    return tc_session_run(session, &input, 1, &output, 1, &error);
}

START_TEST(resolves_open_shapes_and_runs)
{
    tc_graph *graph = load("INT32", -1, "op: 'ADD', inputs: ['x', 'x']");
    tc_session *session;
    ck_assert_uint_eq(tc_graph_input(graph, 0).size, 0);
    ASSERT_STATUS(tc_graph_validate(graph, TC_LEVEL_NONE, &error), TC_BAD_INPUT, "[?]");
    ASSERT_STATUS(tc_session_create(graph, NULL, 1, &session, &error), TC_BAD_INPUT,
                  "tc_graph_validate");
    ASSERT_STATUS(tc_graph_set_input_shape(graph, 0, 2, (int64_t[]){1, 2}, &error), TC_BAD_INPUT,
                  "does not fit");
    ASSERT_TC_OK(tc_graph_set_input_shape(graph, 0, 1, (int64_t[]){2}, &error));
    session = start(graph);
    tc_session *crowded;
    ASSERT_STATUS(tc_session_create(graph, NULL, 1025, &crowded, &error), TC_BAD_INPUT,
                  "0 to 1024");
    ck_assert_uint_eq(tc_graph_output(graph, 0).size, 8);
    ck_assert_ptr_null(tc_graph_output(graph, 1).name);

    int32_t x[] = {3, -4}, y[2];
    ASSERT_TC_OK(run(graph, session, x, y));
    ck_assert(y[0] == 6 && y[1] == -8);
    x[1] = INT32_MAX;
    ASSERT_STATUS(run(graph, session, x, y), TC_UNPREDICTABLE, "overflows");
    ASSERT_STATUS(run(graph, session, NULL, y), TC_BAD_INPUT, "input 'x': the data is NULL");
    ASSERT_STATUS(tc_session_run(session, NULL, 0, NULL, 0, &error), TC_BAD_INPUT,
                  "1 inputs, not 0");
    tc_session_free(session);
    tc_graph_free(graph);
}
END_TEST

START_TEST(reports_bad_graphs_and_data)
{
    tc_graph *graph;
    ASSERT_STATUS(tc_graph_load("{version:", 9, &graph, &error), TC_BAD_INPUT, "1:10");
    ck_assert_ptr_null(graph);
    ck_assert_int_eq(tc_graph_load_file(scratch_path("absent"), &graph, NULL), TC_SYSTEM);

    graph = load("INT8", 1, "op: 'ADD', inputs: ['x', 'x']");
    ASSERT_STATUS(tc_graph_validate(graph, TC_LEVEL_8K, &error), TC_ILLEGAL, "no signature");
    tc_graph_free(graph);

    graph = load("BOOL", 1, "op: 'LOGICAL_NOT', inputs: ['x']");
    tc_session *session = start(graph);
    uint8_t x = 2, y;
    ASSERT_STATUS(run(graph, session, &x, &y), TC_BAD_INPUT, "not a value of BOOL");
    tc_session_free(session);
    tc_graph_free(graph);
}
END_TEST

START_TEST(ignores_the_callers_rounding_mode)
{
    tc_graph *graph = load("FP32", 1, "op: 'RECIPROCAL', inputs: ['x']");
    fesetround(FE_TOWARDZERO);
    tc_session *session = start(graph);
    float x = 3;
    uint32_t y;
    ASSERT_TC_OK(run(graph, session, &x, &y));
    ck_assert_int_eq(fegetround(), FE_TOWARDZERO);
    fesetround(FE_TONEAREST);
    ck_assert_uint_eq(y, 0x3eaaaaab);
    tc_session_free(session);
    tc_graph_free(graph);
}
END_TEST

static tc_status add_attribute(void *user, const tc_custom_call *call, tc_error *reason)
{
    const int8_t x = *(int8_t *)call->inputs[0].data;
    if (x < 0) {
        snprintf(reason->message, sizeof reason->message, "negative");
        return TC_UNPREDICTABLE;
    }
    *(int8_t *)call->outputs[0].data =
        (int8_t)(x + *(const int8_t *)call->attributes + *(int *)user);
    return TC_OK;
}

START_TEST(calls_a_registered_custom_operator)
{
    tc_graph *graph =
        load("INT8", 1,
             "op: 'CUSTOM', inputs: ['x'], attribute_type: 'CustomAttribute', attribute: "
             "{domain_name: 'acme', operator_name: 'add', implementation_attrs: [20]}");
    tc_session *session = start_on(_i ? "native" : "ref", graph);
    int8_t x = 3, y;
    int hundred = 100;
    ASSERT_STATUS(run(graph, session, &x, &y), TC_UNSUPPORTED, "operator 'add' of domain 'acme'");
    ASSERT_TC_OK(
        tc_session_register_custom(session, "acme", "add", add_attribute, &hundred, &error));
    ASSERT_STATUS(tc_session_register_custom(session, "acme", "add", add_attribute, NULL, &error),
                  TC_BAD_INPUT, "already");
    ASSERT_TC_OK(run(graph, session, &x, &y));
    ck_assert_int_eq(y, 123);
    x = -1;
    ASSERT_STATUS(run(graph, session, &x, &y), TC_UNPREDICTABLE, "CUSTOM 'y': negative");
    tc_session_free(session);
    tc_graph_free(graph);
}
END_TEST

START_TEST(compares_bits)
{
    float a[] = {1, 0.0F, 3}, b[] = {1, -0.0F, 3.5F};
    const tc_tensor got = {NULL, TC_FP32, 1, (int64_t[]){3}, sizeof a, a};
    tc_tensor expected = got;
    tc_difference difference;
    ASSERT_TC_OK(tc_compare(&got, &expected, &difference, &error));
    ck_assert(difference.count == 0 && difference.first == -1);
    expected.data = b;
    ASSERT_TC_OK(tc_compare(&got, &expected, &difference, &error));
    ck_assert(difference.count == 2 && difference.first == 1 && difference.largest == 0.5);
    expected.type = TC_INT32;
    ASSERT_STATUS(tc_compare(&got, &expected, &difference, &error), TC_BAD_INPUT,
                  "FP32 [3] with INT32 [3]");
}
END_TEST

START_TEST(a_source_model_is_sent_to_convert)
{
    static const char NET[] = "op { type: 'Relu' input: 'x' output: 'y' }";
    tc_graph *graph;
    ASSERT_STATUS(tc_graph_load_file(scratch_file("net.pbtxt", NET), &graph, &error),
                  TC_UNSUPPORTED, "tosacheck convert");
    ASSERT_STATUS(tc_graph_load(NET, sizeof NET - 1, &graph, &error), TC_UNSUPPORTED,
                  "tosacheck convert");
}
END_TEST

START_TEST(takes_limits_from_the_environment)
{
    tc_graph *graph = load("INT8", 2 << 20, "op: 'IDENTITY', inputs: ['x']"), *other;
    tc_session *session;
    ASSERT_TC_OK(tc_graph_validate(graph, TC_LEVEL_NONE, &error));
    setenv("TOSACHECK_LIMITS", "tensor-bytes=1M", 1);
    ASSERT_STATUS(tc_session_create(graph, "portable", 1, &session, &error), TC_LIMIT,
                  "tensor-bytes=1M");
    setenv("TOSACHECK_LIMITS", "nestin=40", 1);
    ASSERT_STATUS(tc_session_create(graph, "ref", 1, &session, &error), TC_BAD_INPUT, "'nesting'?");
    ASSERT_STATUS(tc_graph_load("{}", 2, &other, &error), TC_BAD_INPUT, "'nesting'?");
    ASSERT_STATUS(tc_graph_load_file("absent", &other, &error), TC_BAD_INPUT, "'nesting'?");
    tc_graph_free(graph);
}
END_TEST

static bool use_german_locale(void)
{
    char command[1024];
    snprintf(command, sizeof command, "localedef -i de_DE -f ISO-8859-1 '%s'", scratch_path("de"));
    return system(command) == 0 && // NOLINT(cert-env33-c)
           setenv("LOCPATH", scratch_path("."), 1) == 0 && setlocale(LC_ALL, "de");
}

START_TEST(a_decimal_comma_in_the_locale_changes_nothing)
{
    static const char MLIR[] =
        "func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> { %y = tosa.clamp %x "
        "{min_val = -0.75 : f32, max_val = 1.5e+00 : f32} : (tensor<3xf32>) -> tensor<3xf32> "
        "return %y : tensor<3xf32> }";
    if (!use_german_locale()) {
        fputs("SKIPPED: no German locale can be built; install the package 'locales'\n", stderr);
        return;
    }
    tc_graph *graphs[] = {NULL,
                          load("FP32", 3,
                               "op: 'CLAMP', inputs: ['x'], attribute_type: 'ClampAttribute', "
                               "attribute: {min_val: [0, 0, 6.4e1, 1.91e2], max_val: [0, 0, "
                               "1.92e2, 6.3e1], nan_mode: 'PROPAGATE'}")};
    ASSERT_TC_OK(tc_graph_load(MLIR, strlen(MLIR), &graphs[0], &error));
    for (int i = 0; i < 2; i++) {
        tc_session *session = start(graphs[i]);
        float x[] = {-9, 0.25f, 9}, y[3];
        ASSERT_TC_OK(run(graphs[i], session, x, y));
        ck_assert(y[0] == -0.75f && y[1] == 0.25f && y[2] == 1.5f);
        tc_session_free(session);
        tc_graph_free(graphs[i]);
    }
    ck_assert_str_eq(localeconv()->decimal_point, ",");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, takes_limits_from_the_environment);
    tcase_add_test(tests, a_decimal_comma_in_the_locale_changes_nothing);
    tcase_add_test(tests, resolves_open_shapes_and_runs);
    tcase_add_test(tests, reports_bad_graphs_and_data);
    tcase_add_test(tests, ignores_the_callers_rounding_mode);
    tcase_add_loop_test(tests, calls_a_registered_custom_operator, 0, 2);
    tcase_add_test(tests, compares_bits);
    tcase_add_test(tests, a_source_model_is_sent_to_convert);
}
