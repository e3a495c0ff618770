/* Where cases come from. Only their ids are ever all in memory: each is loaded where it runs. */
#pragma once

#include "harness/cases/case.h"

typedef struct {
    size_t count;
    const void *source;
    /* Readable, unique, and the same from run to run. It may be allocated in `arena`. */
    const char *(*id)(const void *source, size_t index, Arena *arena, Error *error);
    /* Like case_load, with goldens. Called in a worker process, in any order, maybe repeatedly. */
    bool (*load)(const void *source, size_t index, Case *test, Error *error);
} CaseStream;

/* Part `number`, counted from 1, of `count`. All zeros is the whole. */
typedef struct {
    size_t number, count;
} Shard;

/* Cases are dealt out to the shards in turn. */
static inline bool shard_takes(Shard shard, size_t position)
{
    return shard.count == 0 || position % shard.count + 1 == shard.number;
}

typedef struct {
    size_t index; /* in the stream */
    const char *id;
} SelectedCase;

typedef LIST(SelectedCase) Selection;

/* Keeps the cases in whose id `filter` (a glob, or NULL) matches a run of whole parts between
 * slashes, and of those the shard's. */
bool stream_select(const CaseStream *stream, const char *filter, Shard shard, Arena *arena,
                   Selection *selection, Error *error);
