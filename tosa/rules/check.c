#include "tosa/rules/check.h"

#include <stdarg.h>
#include <stdio.h>

static int gravity(Status status)
{
    static const int GRAVITY[] = {
        [STATUS_OK] = 0,      [STATUS_BAD_INPUT] = 1,     [STATUS_UNSUPPORTED] = 2,
        [STATUS_ILLEGAL] = 3, [STATUS_UNPREDICTABLE] = 4, [STATUS_LIMIT] = 5,
        [STATUS_SYSTEM] = 5,
    };
    return GRAVITY[status];
}

static void record(Check *check, const char *rule, const Error *finding)
{
    Findings *findings = check->findings;
    findings->count++;
    if (gravity(finding->status) > gravity(findings->gravest.status))
        findings->gravest = *finding;
    if (findings->sink)
        findings->sink(findings->context, check->node, rule, finding);
}

void check_report(Check *check, Status status, const char *rule, const char *format, ...)
{
    Error finding;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&finding, status, format, arguments);
    va_end(arguments);

    error_locate(&finding, "%s", rule);
    if (check->node)
        node_locate(check->graph, check->node, &finding);
    else if (check->graph->source)
        error_locate(&finding, "%s", check->graph->source);
    record(check, rule, &finding);
}

void check_abort(Check *check, const Error *error)
{
    record(check, "validation could not finish", error);
}

void check_level(Check *check, const char *rule, int64_t value, int64_t limit)
{
    if (check->graph->level != LEVEL_NONE && value > limit)
        check_report(check, STATUS_UNPREDICTABLE, rule, "it is %ld, and level %s allows %ld", value,
                     LEVEL_NAMES[check->graph->level], limit);
}

void infer_output(Check *check, size_t index, const Shape *shape)
{
    Value *output = check->node->outputs.items[index];
    Shape merged = output->tensor.shape;
    if (!shape_merge(&merged, shape))
        check_report(check, STATUS_ILLEGAL, "ERROR_IF(wrong output shape)",
                     "'%s' is declared as %s, but the inputs and attributes give %s", output->name,
                     shape_text(&merged).text, shape_text(shape).text);
    else if (shape_is_open(&output->tensor.shape)) /* a run must not write to a shared graph */
        output->tensor.shape = merged;
}

bool check_length(Check *check, const char *name, size_t length, size_t expected)
{
    return !ERROR_IF(check, length != expected, "%s has %zu values, not %zu", name, length,
                     expected);
}

bool check_axis(Check *check, int rank)
{
    const int32_t axis = check->attributes->axis;
    return !ERROR_IF(check, axis < 0 || axis >= rank, "axis is %d and the rank is %d", axis, rank);
}

void check_zero_point(Check *check, size_t index)
{
    const Tensor *tensor = check->in[index];
    const DType type = tensor->type;
    const double zero_point = tensor->data ? tensor_real(tensor, 0) : 0;
    /* A zero point that does not fit its type has been reported already. */
    if (check->node->inputs.items[index]->from_attribute && type == DTYPE_INT32 &&
        check->in[0]->type != DTYPE_INT32)
        return;
    ERROR_IF(check, type != DTYPE_INT8 && zero_point != 0, "%s is %.10g for %s",
             OPERATORS[check->node->op].inputs[index].name, zero_point, dtype_name(type));
}
