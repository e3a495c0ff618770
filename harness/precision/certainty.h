/* Works out, from a graph and its data, how far a correct backend may be from the reference. */
#pragma once

#include "harness/compare.h"
#include "harness/precision/step.h"

typedef enum {
    CERTAINTY_FIXED, /* every step towards the value is exact */
    CERTAINTY_CLOSE, /* a float that has been rounded on the way */
    CERTAINTY_OPEN,  /* a rounding may tip a decision, an overflow or a conversion to integers */
} Certainty;

/* What follows for one value from the steps that lead to it. */
typedef struct {
    Certainty certainty;
    double limit; /* in dB: the one given, or that of the coarsest type that is rounded */
} Standing;

typedef struct {
    Standing **outputs;   /* by invocation, then by output */
    bool has_open_choice; /* by a comparison or ARGMAX, so an integer may not be a quantity */
} Survey;

/* `limit` is in dB, or 0 for the default. */
bool case_survey(const Case *test, Threads *threads, double limit, Arena *arena, Survey *survey,
                 Error *error);

/* The largest error in one element that a limit in dB allows, relative to the tensor's peak. */
double peak_error_ratio(double limit);

/* The highest limit that both the SQNR and the largest error meet. */
double deviation_quality(const Deviation *deviation);
