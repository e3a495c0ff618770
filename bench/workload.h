/* One seeded convolution: compiled by the runtime, evaluated by the reference, and given to the
 * peer if it has the types. */
#pragma once

#include "bench/peer.h"

enum { IMAGE_SIZE = 56, CHANNELS = 64, KERNEL_SIZE = 3 };

typedef struct {
    Graph *graph; /* its arena owns the tensors and the peer */
    Program *program;
    Peer *peer; /* or NULL */
    Tensor input, output, expected, peer_output;
} Workload;

typedef struct {
    DType in, weight, acc, out;
} Types;

/* `workload` starts as zeros, and needs workload_destroy even after a failure. */
bool workload_create(Workload *workload, Types types, Tier tier, bool with_peer, Error *error);
void workload_destroy(Workload *workload);

/* After a run: our output must have the reference's bits. */
bool workload_check(const Workload *workload, Error *error);

/* After a run: the peer's output must be near the reference's, or it solved another problem. */
bool workload_check_peer(const Workload *workload, Error *error);
