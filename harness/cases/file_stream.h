/* The cases that are stored under some paths. */
#pragma once

#include "harness/cases/stream.h"

/* A case's id is its path: tidied, from the current folder if it is below it, and without a final
 * desc.json. The stream is sorted by id, has each case once, and lives in `arena`. */
bool file_stream_open(Arena *arena, const char *const *paths, size_t path_count,
                      const CaseOptions *options, CaseStream *stream, Error *error);
