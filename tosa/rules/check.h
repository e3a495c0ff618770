/* What a rule sees, and the words in which it reports. */
#pragma once

#include "tosa/validate.h"

typedef struct Validation Validation;

typedef struct {
    FindingSink *sink;
    void *context;
    Error gravest;
    size_t count;
} Findings;

/* When an operator's rule runs, it has the right number of operands, every input's shape is known
 * and fits its pattern, and sizes and SHAPE parameters fit 32 bits. Types may be wrong. */
struct Check {
    Findings *findings;
    Validation *validation; /* NULL when one node is checked alone */
    const Graph *graph;
    Version version;
    LevelLimits level;
    const Node *node; /* NULL for a finding about a block */
    const Attributes *attributes;
    const Tensor *const *in; /* without data where only a run supplies it */
};

/* Records that `rule` is broken, with the values that break it. */
void check_report(Check *check, Status status, const char *rule, const char *format, ...)
    PRINTF_LIKE(4);

static inline bool check_result(bool result)
{
    return result;
}

/* As in the specification, followed by a printf message. Each has the value of its condition, and
 * none returns, so that a graph's other faults are found too. */
#define ERROR_IF(check, condition, ...) \
    check_result(                       \
        (condition) &&                  \
        (check_report(check, STATUS_ILLEGAL, "ERROR_IF(" #condition ")", __VA_ARGS__), true))
#define STATIC_REQUIRE(check, condition, ...)                                          \
    check_result((condition) || (check_report(check, STATUS_UNPREDICTABLE,             \
                                              "REQUIRE(" #condition ")", __VA_ARGS__), \
                                 false))

/* LEVEL_CHECK(value <= limit), where `limit` is a field of LevelLimits. */
#define LEVEL_CHECK(check, value, limit)                                          \
    check_level(check, "LEVEL_CHECK(" #value " <= " #limit ")", (int64_t)(value), \
                (check)->level.limit)
void check_level(Check *check, const char *rule, int64_t value, int64_t limit);

/* Only a list may be empty: an attribute, or a shape_t of 1.0. The SHAPE of 0.80 is a tensor. */
static inline Dim check_smallest_size(const Check *check, const Value *value)
{
    const bool is_shape_t = value->tensor.type == DTYPE_SHAPE && check->version >= TOSA_1_0;
    return value->from_attribute || is_shape_t ? 0 : 1;
}

static inline const Tensor *check_output(const Check *check, size_t index)
{
    return &check->node->outputs.items[index]->tensor;
}

/* Output `index` must have this shape, and takes from it what the file left open. */
void infer_output(Check *check, size_t index, const Shape *shape);

/* These are false, after reporting it, if the rule cannot go on. */
bool check_length(Check *check, const char *name, size_t length, size_t expected);
bool check_axis(Check *check, int rank);

/* Input `index` is a zero point, which only INT8 may have. */
void check_zero_point(Check *check, size_t index);

/* What every operator shares: the number, types and shapes of its operands, and the range of its
 * attributes. Sets the node's signature. False if the operator's own rule cannot run. */
bool check_operands(Check *check, Node *node);

/* The part of that which depends on the values of parameters. */
bool check_shape_parameters(Check *check);

/* The rank and sizes of a tensor, against the level. */
void check_sizes(Check *check, const Value *value);

/* Links each value to its producer, and orders the nodes. */
void check_structure(Check *check, Block *block);

/* Validates a block that the node calls, if no other node has. */
void check_callee(Check *check, Block *block);

/* The variables that have been declared so far. */
const Tensor *check_find_variable(const Check *check, const char *name);
void check_declare_variable(Check *check);

/* Records a failure of the machine, such as no memory, which outranks every finding. */
void check_abort(Check *check, const Error *error);
