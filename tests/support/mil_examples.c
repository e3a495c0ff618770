#include "tests/support/mil_examples.h"

#include "tests/support/testing.h"

void assert_mil_example(const MilExample *example)
{
    double counting[MIL_EXAMPLE_SIZE];
    bool is_given = false;
    for (int i = 0; i < MIL_EXAMPLE_SIZE; i++) {
        counting[i] = i;
        is_given |= example->data[0][i] != 0;
    }
    Error error;
    Graph *graph = lower_mil_text(&example->text, &error);
    ck_assert_msg(graph, "%s: %s", example->text.body, error.message);
    const Tensor *result = run_on_reals(
        graph, (const double *[]){is_given ? example->data[0] : counting, example->data[1]});
    ck_assert_int_eq(tensor_count(result), example->count);
    for (int i = 0; i < example->count; i++)
        ck_assert_msg(tensor_real(result, i) == example->expected[i],
                      "%s: element %d is %.9g, not %.9g", example->text.body, i,
                      tensor_real(result, i), example->expected[i]);
    graph_destroy(graph);
}

void assert_mil_refusal(const MilRefusal *refusal)
{
    const MilText text = {.inputs = "tensor<fp32, [2, 3]> x", .body = refusal->body};
    Error error;
    ck_assert_msg(!lower_mil_text(&text, &error), "%s was not refused", refusal->body);
    ck_assert_msg(strstr(error.message, refusal->message), "%s: %s", refusal->body, error.message);
}
