/* Runs several cases at once on a backend that is slow to start. A batch never fails a case: what
 * it does not settle is run alone afterwards, so no case takes the blame for another. */
#pragma once

#include "harness/judge.h"

typedef struct {
    const CaseStream *stream;
    const SelectedCase *cases;
    size_t count;
    /* Told of each case that needs no run of its own, with its share of the time. */
    void (*settle)(void *context, size_t which, const Finding *finding, double seconds);
    void *context;
} Batch;

/* `model` lends its settings. The backend has `execute_batch`. */
void batch_judge(const Batch *batch, const Judge *model, const Backend *backend);
