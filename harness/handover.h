/* Puts a case into the form in which one backend takes it. */
#pragma once

#include "harness/backend.h"

/* Set the first two members. */
typedef struct {
    Status status; /* how the case ends: STATUS_OK or STATUS_ILLEGAL */
    Buffers buffers;
    const Graph *graph;
} Handover;

/* An outside backend gets the graph in its own version of TOSA, if the case ends the same way
 * there. The buffers keep their data, but get that graph's types. STATUS_UNSUPPORTED says what is
 * not claimed, or has no form for this backend. */
bool handover_prepare(Arena *arena, const Backend *backend, const Case *test, Threads *threads,
                      Handover *handover, Error *error);

/* Buffers for a case that is illegal. Zeros stand in for inputs that it lacks. */
bool buffers_for_illegal(Arena *arena, const Case *test, Buffers *buffers, Error *error);
