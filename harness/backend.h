/* What the harness asks of anything that can run a graph. */
#pragma once

#include <stdio.h>

#include "base/file.h"
#include "base/threads.h"
#include "harness/cases/case.h"
#include "tosa/custom.h"

enum { DEFAULT_TIMEOUT = 60 }; /* seconds, for a backend on one case */

typedef struct Backend Backend;

/* What a backend reads and writes on one case, indexed by invocation and then by operand. */
typedef struct {
    size_t invocation_count;
    Tensor **inputs;  /* the case's own, until buffers_copy_inputs */
    Tensor **outputs; /* not initialized */
    bool need_no_run; /* the graph is illegal whatever its inputs, so checking it is enough */
} Buffers;

/* One of several valid cases that a backend is given at once. It must not change the inputs. */
typedef struct {
    const Graph *graph;
    Buffers buffers;
    bool has_run; /* set once the outputs are filled */
} BatchEntry;

/* Graphs have passed validation, unless the backend `is_outside`, and outlive what is compiled
 * from them. A failure's status gives the verdict: STATUS_ILLEGAL if the graph is refused as
 * illegal, STATUS_UNSUPPORTED if it is declined, STATUS_SYSTEM for a crash, STATUS_LATE for a
 * time-out and STATUS_FAULTY for a missing result. STATUS_LIMIT is one of ours, and gives none. */
typedef struct {
    /* STATUS_UNSUPPORTED for a graph that is not claimed, although its features and level are.
     * May be NULL. */
    bool (*supports)(const Backend *backend, const Graph *graph, Error *error);
    /* NULL on failure. The result keeps the graph's state from one run to the next. */
    void *(*compile)(const Backend *backend, const Graph *graph, Threads *threads, Error *error);
    /* The tensors follow the main block's inputs and outputs, and the caller allocates them. */
    bool (*run)(void *compiled, const Tensor *inputs, Tensor *outputs, Error *error);
    void (*release)(void *compiled);
    /* Prints the plan, or after runs with `profile` set, where their time went. May be NULL. */
    void (*describe)(const Backend *backend, const Graph *graph, void *compiled, FILE *stream);
    /* In place of compile, run and release: every invocation in one call. */
    bool (*execute)(const Backend *backend, const Graph *graph, const Buffers *buffers,
                    Error *error);
    bool executes_here; /* and not in another program, so a crash takes this process with it */
    /* Runs as many of the entries as it can; each of the others then gets a call of its own. May
     * be NULL. */
    void (*execute_batch)(const Backend *backend, BatchEntry *entries, size_t count);
    /* Its own decoder of DFloat11, like ref_decode_group. May be NULL. */
    bool (*decode)(const Backend *backend, const CodedGroup *group, Threads *threads,
                   uint16_t *weights, Error *error);
} BackendCalls;

struct Backend {
    const char *name;
    const char *choice; /* the value of --backend that gives it, if that is not its name */
    const char *description;
    const char *obstacle; /* NULL if it is available; otherwise what is missing, in words */
    bool is_reference;
    bool is_bit_exact; /* held to the reference's bits, and not only to the precision rules */

    /* Not our code: it is given graphs in its own `version`, and illegal ones too. */
    bool is_outside;
    Version version;
    const char *graph_file; /* such as "test.mlir": a graph that it cannot hold is unsupported */
    double timeout;         /* its own limit for one case, in seconds; or 0 */
    size_t batch_size;      /* the most entries for `execute_batch`; 0 without that call */
    FileList files;         /* that tell one build of it from another; some may not exist */
    FILE *log;              /* for what its programs print; or NULL */

    Features features; /* the profiles and extensions that it claims */
    Level level;

    const BackendCalls *calls;
    const void *settings; /* for the calls */
    Custom custom;
    FILE *profile; /* where backend_execute describes its runs, or NULL; needs `describe` */
};

/* Whether the backend claims a validated graph. If not, STATUS_UNSUPPORTED says what is outside. */
bool backend_claims(const Backend *backend, Graph *graph, Error *error);

/* Whether it has no `obstacle`. */
bool backend_is_available(const Backend *backend, Error *error);

/* Whether it has `describe`. */
bool backend_has_plan(const Backend *backend, Error *error);

/* Without any tensors yet. */
bool buffers_allocate(Arena *arena, size_t invocation_count, Buffers *buffers, Error *error);

/* The case is valid. */
bool buffers_create(Arena *arena, const Case *test, Buffers *buffers, Error *error);

/* Keeps a backend from spoiling the case for another. */
bool buffers_copy_inputs(Arena *arena, const Graph *graph, const Buffers *buffers, Error *error);

/* Makes every float output FP64, as the reference's precise mode needs. */
bool buffers_widen_outputs(Arena *arena, const Graph *graph, const Buffers *buffers, Error *error);

static inline bool backend_runs_here(const Backend *backend)
{
    return !backend->calls->execute || backend->calls->executes_here;
}

/* Whether a result could not be read for want of room, and not because of what its file holds. */
bool result_lacks_room(const Tensor *result, const Error *failure);

/* Compiles the graph and runs each invocation, up to the first that fails. */
bool backend_execute(const Backend *backend, const Graph *graph, Threads *threads,
                     const Buffers *buffers, Error *error);
