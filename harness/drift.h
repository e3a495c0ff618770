/* How far the integer mode of a quantized source model is from its exact mode. */
#pragma once

#include "harness/backend.h"

/* Holds no pointers, so it can be sent between processes. */
typedef struct {
    char origin[256];
    size_t codes, differing; /* over all invocations; there is at least one code */
    int largest;             /* difference, in steps */
} LayerDrift;

typedef LIST(LayerDrift) DriftList;

static inline double drift_share(const LayerDrift *layer)
{
    return (double)layer->differing / (double)layer->codes;
}

/* Runs both modes on the inputs of a valid case, so each layer inherits the drift before it.
 * `drift` lives in the case's arena, and is empty after a failure. */
bool drift_measure(Case *test, const Backend *reference, Threads *threads, DriftList *drift,
                   Error *error);
