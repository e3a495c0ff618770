/* A plugin that knows one operator, CLAMP of INT8, with any constant that feeds it.
 *
 *     cc -shared -fPIC -I include examples/plugin.c -o plugin.so
 *     tosacheck test quick --backend ./plugin.so --filter 'clamp*'
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tosacheck/backend.h>

typedef struct {
    const int8_t *constant; /* the operand, unless it is the graph's input */
    int8_t low, high;
} Clamp;

static tc_status fail(tc_status status, const char *reason, tc_error *error)
{
    snprintf(error->message, sizeof error->message, "%s", reason);
    return status;
}

static double real_attribute(const tc_operator *op, const char *name)
{
    for (size_t i = 0; i < op->attribute_count; i++)
        if (strcmp(op->attributes[i]->name, name) == 0)
            return op->attributes[i]->real;
    return 0;
}

/* NULL unless the block is one CLAMP, and otherwise only constants. */
static const tc_operator *only_clamp(const tc_block *block)
{
    const tc_operator *clamp = NULL;
    for (size_t i = 0; i < block->operator_count; i++) {
        const tc_operator *op = block->operators[i];
        if (strcmp(op->name, "CLAMP") == 0 && !clamp)
            clamp = op;
        else if (strcmp(op->name, "CONST") != 0)
            return NULL;
    }
    return block->input_count <= 1 && block->output_count == 1 ? clamp : NULL;
}

static int same_type_and_shape(const tc_tensor *a, const tc_tensor *b)
{
    return a->type == b->type && a->rank == b->rank && a->rank >= 0 &&
           memcmp(a->shape, b->shape, (size_t)a->rank * sizeof *a->shape) == 0;
}

static tc_status compile(const tc_backend_graph *graph, void **compiled, tc_error *error)
{
    const tc_operator *op = only_clamp(graph->blocks[0]);
    if (!op)
        return fail(TC_UNSUPPORTED, "only a single CLAMP is implemented", error);
    if (op->input_count != 1 || op->output_count != 1)
        return fail(TC_ILLEGAL, "CLAMP has one input and one output", error);

    const tc_tensor *input = &op->inputs[0]->tensor;
    const double low = real_attribute(op, "min_val"), high = real_attribute(op, "max_val");
    if (!same_type_and_shape(input, &op->outputs[0]->tensor))
        return fail(TC_ILLEGAL, "the output is not like the input", error);
    if (high < low)
        return fail(TC_ILLEGAL, "max_val is less than min_val", error);
    if (input->type != TC_INT8)
        return fail(TC_UNSUPPORTED, "only INT8 is implemented", error);

    Clamp *clamp = malloc(sizeof *clamp);
    if (!clamp)
        return fail(TC_SYSTEM, "out of memory", error);
    *clamp = (Clamp){input->data, (int8_t)low, (int8_t)high};
    *compiled = clamp;
    return TC_OK;
}

static tc_status run(void *compiled, const tc_tensor *inputs, size_t input_count,
                     const tc_tensor *outputs, size_t output_count, tc_error *error)
{
    (void)input_count, (void)output_count, (void)error;
    const Clamp *clamp = compiled;
    const int8_t *input = clamp->constant ? clamp->constant : inputs[0].data;
    int8_t *output = outputs[0].data;
    for (size_t i = 0; i < outputs[0].size; i++)
        output[i] = (int8_t)(input[i] < clamp->low    ? clamp->low
                             : input[i] > clamp->high ? clamp->high
                                                      : input[i]);
    return TC_OK;
}

const tc_backend *tc_backend_describe(uint32_t host_abi)
{
    static const char *const PROFILES[] = {"PRO-INT", NULL};
    static const tc_backend BACKEND = {
        .abi = TC_BACKEND_ABI,
        .name = "example",
        .profiles = PROFILES,
        .compile = compile,
        .run = run,
        .release = free,
    };
    (void)host_abi;
    return &BACKEND;
}
