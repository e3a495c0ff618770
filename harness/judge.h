/* Gives verdicts. This is the part of testing that can crash or hang, so workers run it. */
#pragma once

#include "harness/backend.h"
#include "harness/compare.h"
#include "harness/stream.h"
#include "harness/verdict.h"

/* Holds no pointers, so it can be sent between processes. */
typedef struct {
    Verdict verdict;
    bool is_error;   /* the case could not be read, or the harness could not run it */
    bool noteworthy; /* the message should be shown although nothing failed */
    char message[1024];
    Difference difference; /* if its count is not zero */
} Finding;

Finding finding_of(Verdict verdict, const char *format, ...) PRINTF_LIKE(2);

/* For an error that says nothing about any backend. */
Finding finding_untested(const Error *error);

/* One case at a time. Set `reference` and `threads`, and leave the rest zero. */
typedef struct {
    const Backend *reference;
    Threads *threads;
    Case test;
    Tensor **expected; /* the reference's outputs; NULL unless backends can be judged by them */
} Judge;

/* Turns to another case: loads it, runs the reference, and holds that to what the case stores. */
Finding judge_reference(Judge *judge, const CaseStream *stream, size_t index);

/* Holds a backend to the reference's bits on the current case, which has `expected`. */
Finding judge_backend(Judge *judge, const Backend *backend);

void judge_release(Judge *judge);
