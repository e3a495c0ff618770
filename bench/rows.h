/* What is measured. A row of the results is a list of items, each a workload and its peer. */
#pragma once

#include "bench/peak.h"
#include "bench/workload.h"

typedef struct Row Row;

typedef struct {
    char text[64];
} ItemName;

typedef struct {
    /* False past the last item. */
    bool (*name)(const Row *row, size_t item, ItemName *name);
    bool (*build)(const Row *row, size_t item, Workload *workload, Error *error);
    /* Leaves `peer` alone if it is missing. */
    bool (*add_peer)(const Row *row, size_t item, Workload *workload, Threads *threads,
                     Contender *peer, Error *error);
    /* After a run, shows that the peer solved the same problem. May be NULL. */
    bool (*check_peer)(const Row *row, const Workload *workload, void *peer, Error *error);
    bool targets_each_item; /* otherwise their geometric mean */
} RowKind;

struct Row {
    const char *name; /* NULL ends a list */
    const char *title, *peer;
    const RowKind *kind;
    const void *details; /* for the kind */
    double target;       /* at most this many times the peer's time; 0 for none */
    Peak peak;
    bool peer_needs_vnni; /* or else it saturates, and so computes something else */
};

extern const Row CONVOLUTION_ROWS[], STREAM_ROWS[];
