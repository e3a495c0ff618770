/* A case is a series of steps in one worker: the reference, then each backend. Every step is a
 * request of its own, so the parent always knows whom a crash or a hang belongs to.
 * For a backend that takes batches, a worker gets a share of several cases, and first tries them
 * together. That can only spare the backend its steps: if the try is lost, nobody is blamed.
 * A failure is recorded first, and then explained in a step of its own, which can only add to it.
 */
#pragma once

#include "harness/explain/budget.h"
#include "harness/workers/schedule.h"

enum { REFERENCE = 0 }; /* its place among the backends */

typedef struct {
    size_t position; /* among the selected cases */
    size_t backend;
    size_t batch;      /* if not 0, the step is the try of this many cases, from `position` on */
    Effort effort;     /* if not EFFORT_NONE, the step explains the backend's failure */
    Verdict verdict;   /* of that failure */
    double time_limit; /* that the backend had */
} Step;

/* The replies to a step that explains. */
typedef struct {
    enum { EXPLAINING_ENDS, REPLAY_STARTS, REPLAY_STOPS, DRAFT_MADE } event;
    Explanation explanation; /* with DRAFT_MADE */
} Dispatch;

typedef struct {
    /* A step may run the backend several times, and each run has a time limit of its own. */
    enum {
        STEP_ENDS,
        BACKEND_STARTS,
        BACKEND_STOPS,
        BATCH_SETTLES,
        CASE_NOTED,
        LAYER_DRIFTS
    } event;
    Finding finding;  /* with CASE_NOTED, its message is the note */
    LayerDrift drift; /* with LAYER_DRIFTS */
    /* After the reference's step: */
    bool backends_can_run;
    bool would_be_overwritten; /* a file of the case, as the finding's message says */
    Coverage coverage;
    Features features;
    bool has_synthetic_weights;
    /* With BATCH_SETTLES: */
    Step settled;
    double seconds;
} Reply;

/* A worker's side: it answers each Step of the Plan that is its context. */
void serve_steps(const void *context, int channel);
