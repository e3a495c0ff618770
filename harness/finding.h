/* A verdict, with the reasons for it. */
#pragma once

#include "harness/cases/case.h"
#include "harness/compare.h"
#include "harness/verdict.h"

/* Holds no pointers, so it can be sent between processes. */
typedef struct {
    Verdict verdict;
    bool is_error;   /* the case could not be read, or the harness could not run it */
    bool noteworthy; /* the message should be shown although nothing failed */
    char message[1024];
    Difference difference; /* if its count is not zero */
    Deviation deviation;   /* of the outputs from the reference's, if it is measured */
    size_t invocation;     /* that the message speaks of */
    size_t replayed; /* 1 + the index of a main-block value whose operator failed alone; or 0 */
} Finding;

static inline bool finding_fails(const Finding *finding)
{
    return verdict_outcome(finding->verdict) == OUTCOME_FAILED;
}

/* A failure is graver than a skip, that than a pass within tolerance, and that than an exact one.
 */
bool finding_is_graver(const Finding *finding, const Finding *other);

Finding finding_of(Verdict verdict, const char *format, ...) PRINTF_LIKE(2);

/* For an error that says nothing about any backend. */
Finding finding_untested(const Error *error);

/* "3 of 8 elements differ from `standard`" */
Finding finding_differs(Verdict verdict, const Difference *difference, const char *standard);

void finding_append(Finding *finding, const char *format, ...) PRINTF_LIKE(2);

/* These put a place in front of the message. The invocation is named if the case has several. */
void finding_locate(Finding *finding, const char *format, ...) PRINTF_LIKE(2);
void finding_locate_invocation(Finding *finding, const Case *test, size_t invocation);
void finding_locate_tensor(Finding *finding, const Case *test, size_t invocation, const char *role,
                           const Value *value);
