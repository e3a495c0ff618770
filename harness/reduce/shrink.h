/* Shrinks a case for as long as a backend fails on it in the same way. */
#pragma once

#include "harness/reduce/attempt.h"
#include "harness/reduce/draft.h"

typedef struct {
    Case *test;      /* the smallest that fails; the original if none is smaller */
    Attempt attempt; /* on that */
    size_t runs;     /* of the backend */
    bool is_spent;   /* the runs were used up */
    Error trouble;   /* what ended the work early, such as an interruption */
} Shrunk;

/* `shrunk` comes in with a case that fails and the attempt that showed it. No smaller case is tried
 * after `max_runs` further runs. The result lives in `arena`, and shares data with the original. */
void shrink_case(Arena *arena, const TestOptions *options, size_t max_runs, Shrunk *shrunk);

/* "2 operators, at most 9 elements in a tensor" */
void case_size_print(CaseSize size, FILE *stream);
