#include "tests/support/mil_text.h"

#include <stdio.h>

#include "lower/lower.h"
#include "tests/support/lowered_graph.h"
#include "tests/support/testing.h"
#include "tosa/validate.h"

enum { MAX_INPUTS = 16 };

Graph *lower_mil_text(const MilText *text, Error *error)
{
    const char *path = scratch_path("model.mil");
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    fprintf(file, "program(1.3)\n{\n    func main<ios%d>(%s) {\n        %s\n    } -> (%s);\n}\n",
            text->opset ? text->opset : 18, text->inputs, text->body,
            text->outputs ? text->outputs : "y");
    ck_assert_int_eq(fclose(file), 0);

    Lowered lowered;
    if (lower_model(path, &(LowerRequest){0}, &lowered, error))
        ASSERT_OK(graph_validate(lowered.graph, LEVEL_8K, error), error);
    return lowered.graph;
}

const Tensor *run_on_reals(Graph *graph, const double *const *inputs)
{
    const Block *block = graph_main(graph);
    ck_assert_uint_le(block->inputs.count, MAX_INPUTS);
    const void *data[MAX_INPUTS] = {0};
    for (size_t i = 0; i < block->inputs.count; i++) {
        Error error;
        Tensor tensor = block->inputs.items[i]->tensor;
        tensor.data = arena_allocate(&graph->arena, tensor_bytes(&tensor), 1, &error);
        ASSERT_OK(tensor.data, &error);
        for (Dim index = 0; index < tensor_count(&tensor); index++)
            tensor_set_real(&tensor, index, inputs[i][index]);
        data[i] = tensor.data;
    }
    return run_lowered(graph, data);
}
