/* Runs one graph on the reference and on the fastest runtime backend, and compares the results.
 *
 *     make && cc -Iinclude examples/embed.c build/libtosacheck.a -lmpfr -lm -pthread
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <tosacheck/tosacheck.h>

static const char GRAPH[] =
    "{version: {_major: 0, _minor: 80, _patch: 0, _draft: false},"
    " regions: [{name: 'main', blocks: [{name: 'main', inputs: ['a', 'b'], outputs: ['c'],"
    "   tensors: [{name: 'a', type: 'INT8', shape: [1, 2, 3]},"
    "             {name: 'b', type: 'INT8', shape: [1, 3, 1]},"
    "             {name: 'c', type: 'INT32', shape: [1, 2, 1]}],"
    "   operators: [{op: 'MATMUL', inputs: ['a', 'b'], outputs: ['c'],"
    "                attribute_type: 'MatMulAttribute', attribute: {a_zp: 1}}]}]}]}";

static void check(tc_status status, const tc_error *error)
{
    if (status != TC_OK) {
        fprintf(stderr, "%s\n", error->message);
        exit(EXIT_FAILURE);
    }
}

static tc_tensor run_on(const tc_graph *graph, const char *backend, int32_t result[2])
{
    int8_t a[] = {1, 2, 3, 4, 5, 6}, b[] = {10, 20, 30};
    tc_tensor inputs[] = {tc_graph_input(graph, 0), tc_graph_input(graph, 1)};
    tc_tensor output = tc_graph_output(graph, 0);
    inputs[0].data = a;
    inputs[1].data = b;
    output.data = result;

    tc_error error;
    tc_session *session;
    check(tc_session_create(graph, backend, 1, &session, &error), &error);
    check(tc_session_run(session, inputs, 2, &output, 1, &error), &error);
    tc_session_free(session);
    printf("%s: %s = [%" PRId32 ", %" PRId32 "]\n", backend, output.name, result[0], result[1]);
    return output;
}

int main(void)
{
    tc_error error;
    tc_graph *graph;
    check(tc_graph_load(GRAPH, sizeof GRAPH - 1, &graph, &error), &error);
    check(tc_graph_validate(graph, TC_LEVEL_8K, &error), &error);

    int32_t expected_values[2] = {0}, got_values[2] = {0};
    const tc_tensor expected = run_on(graph, "ref", expected_values);
    const tc_tensor got = run_on(graph, "native", got_values);

    tc_difference difference;
    check(tc_compare(&got, &expected, &difference, &error), &error);
    printf("%" PRId64 " elements differ\n", difference.count);
    tc_graph_free(graph);
    return difference.count == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
