/* Writes one case as golden vectors, in the layout of Arm's tests. */
#pragma once

#include "conformance/vectors/folder.h"
#include "harness/backend.h"

/* What can be written beside the JSON, flatbuffer and .npy files. */
typedef enum { EXTRA_MLIR, EXTRA_BIN, EXTRA_C, EXTRA_HEX, EXTRA_COUNT } Extra;

/* "mlir" ... */
extern const char *const EXTRA_NAMES[EXTRA_COUNT];

typedef struct {
    bool extras[EXTRA_COUNT];
    bool layers; /* what each operator produces */
} Contents;

typedef struct {
    const char *id; /* also its folder; NULL for a case that has the whole folder */
    const Case *test;
    Status status;            /* STATUS_OK, STATUS_UNPREDICTABLE or STATUS_ILLEGAL */
    Tensor *const *expected;  /* by invocation and output; NULL unless the status is STATUS_OK */
    const Backend *reference; /* these two compute the layers */
    Threads *threads;
} Vector;

/* STATUS_UNSUPPORTED means that no file can hold the graph, and that nothing was written. A graph
 * that only MLIR cannot hold goes without it, and `omission` says why. */
bool vector_write(const Vector *vector, const Contents *contents, VectorFolder *folder,
                  Error *omission, Error *error);
