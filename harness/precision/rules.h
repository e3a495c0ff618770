/* The "Precision Requirements" of TOSA 1.0.2, by operator. */
#pragma once

#include "base/elementary.h"
#include "harness/precision/allowance.h"
#include "harness/precision/step.h"

typedef struct Rule Rule;

/* What a rule allows for one step. */
typedef struct {
    const Rule *rule;
    const Step *step;
    const Tensor *got; /* the results to be judged; they only tell a rule where to take most care */
    Dim count;         /* of the elements of one output */
    Allowance *items;  /* one output after another */
    double ksb;        /* of a dot product, otherwise zero */
} Allowances;

/* One element of an elementary function's result. */
typedef struct {
    DType type;
    double x, y, value;
} Point;

struct Rule {
    const char *text; /* for messages */
    bool (*fill)(Allowances *allowances);
    /* Finds whether no step of the computation rounds, in whatever order it is done. NULL if the
     * result is never taken to be known exactly. */
    bool (*is_exact)(const Step *step, bool *exact);
    bool is_strict; /* it leaves no latitude but in flushing, NaN payloads and signs of zero */
    bool is_long;   /* its bound grows with the length of a sum or a product */

    double ulps;
    double (*bound)(const Point *point); /* in place of `ulps` */
    Function function;
    bool has_table; /* the results for zeros and infinities are given exactly */
    enum { ZERO_EITHER_SIGN, ZERO_SIGNED_IF_FLUSHED, ZERO_SIGNED } zero;
};

const Rule *rule_of(const Node *node);

/* Whether any rule allows more than one result anywhere in the graph. */
bool graph_has_latitude(const Graph *graph);

double pow_error_bound(const Point *point, double log_x);

/* For RESCALE with INEXACT_ROUND. An unsigned output is given as such. */
Allowance rescale_allowance(const Step *step, Dim offset);

/* An element of an integer tensor, whose sign may be a matter of an attribute. */
double integer_at(const Tensor *tensor, Dim offset, bool is_unsigned);
