/* What the body of an operator sees. Validation has applied every rule that needs no data. */
#pragma once

#include "ref/ref.h"

struct Operation {
    Reference *reference;
    const RefOptions *options;
    const Node *node;
    const Attributes *attributes;
    Version version;
    DType acc_t;
    const Tensor *const *in;
    Tensor *const *out; /* allocated, and apart from the inputs */
    Arena *scratch;     /* released when the body returns */
    Error *error;
};

typedef bool Body(const Operation *op);

/* One thread's share of an operation. */
typedef struct {
    const Operation *op;
    const void *context;
    int index;    /* below threads_count() */
    Dim position; /* the element of the first output being computed, for messages */
    bool failed;
    Error error;
} Worker;

/* Does items `begin` to `end`, and may stop once the worker has failed. */
typedef void Work(Worker *worker, Dim begin, Dim end);

/* Spreads `count` items, of about `cost` simple steps each, over the threads. Reports the failure
 * of the lowest item, so that the message too is the same on any number of threads. */
bool for_each_item(const Operation *op, Dim count, Dim cost, Work *work, const void *context);

void worker_fail(Worker *worker, const char *rule, const char *format, ...) PRINTF_LIKE(3)
    __attribute__((cold));

/* As in the specification, followed by a printf message. It does not return: the body goes on with
 * any value, but must not use a bad one as an index, a divisor or a shift. */
#define REQUIRE(worker, condition, ...) \
    ((condition) ? (void)0 : worker_fail(worker, "REQUIRE(" #condition ")", __VA_ARGS__))

/* Runs a branch or part of a loop, with tensors as ref_run takes them. */
bool run_block(Reference *reference, const Block *block, const Tensor *inputs, Tensor *outputs,
               Error *error);

/* False once the invocation has looped more often than the limit allows. */
bool count_iteration(Reference *reference, Error *error);
