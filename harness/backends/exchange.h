/* Has a program run a case, by way of files in a temporary folder. */
#pragma once

#include "harness/backend.h"

typedef struct {
    /* Ends with NULL. {descriptor}, {graph} and {output_dir} stand for paths. */
    const char *const *command;
    const char *const *environment; /* as in Subprocess, like the next */
    const char *folder;
    bool raw_tensors;        /* not .npy */
    bool says_unpredictable; /* by exiting with 1, as Arm's model does */
} Runner;

/* Refuses a word in braces that looks like a placeholder, but is none. */
bool check_placeholders(const char *argument, Error *error);

/* BackendCalls.execute for a backend whose settings are a Runner. */
bool exchange_execute(const Backend *backend, const Graph *graph, const Buffers *buffers,
                      Error *error);
