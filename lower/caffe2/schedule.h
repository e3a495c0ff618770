/* Which operators of a net some blobs depend on, and what those read from outside. */
#pragma once

#include "lower/caffe2/workspace.h"

/* A blob that is read before the net writes it. */
typedef struct {
    const char *name;
    const NetOperator *reader; /* the first; NULL if the blob is only wanted as a result */
    bool is_weight;
} FreeBlob;

typedef struct {
    const Net *net;
    const char **origins;      /* how reports name each operator; NULL for one that is not needed */
    LIST(FreeBlob) free_blobs; /* in the order of their first use */
} Schedule;

/* For the last values of `wanted`, or for every operator if that is NULL. */
bool schedule_net(Arena *arena, const Net *net, const BlobNames *wanted, Schedule *schedule,
                  Error *error);

/* If a needed operator is not supported, fails with all of the net's that are not. Also fails if
 * the net overwrites a blob of an Alias. */
bool schedule_check_supported(const Schedule *schedule, Error *error);

/* The external outputs, or else the first results that no operator reads. */
bool net_own_outputs(Arena *arena, const Net *net, BlobNames *outputs, Error *error);

/* Unless it is NULL, `layers` receives the first result of each operator. */
void schedule_lower(const Schedule *schedule, Workspace *workspace, Blob *layers);

/* The same for a net of weights, which is in another file than the graph's source. */
void schedule_lower_weights(const Schedule *schedule, Workspace *workspace);
