/* Tells what a file is from its first bytes. */
#pragma once

#include "base/memory.h"

enum { RECOGNIZED_BYTES = 512 }; /* enough to tell */

/* Whether it is a flatbuffer with this identifier of four letters. */
bool is_flatbuffer_of(Bytes start, const char *identifier);

bool starts_like_lfs_pointer(Bytes start);

/* For a file that is often given in place of another, what it is and what to do. Otherwise NULL. */
const char *foreign_format(Bytes start);

/* Fails with that. */
bool check_not_foreign(Bytes start, const char *source, Error *error);

/* After a reader has found `path` malformed: if it is such a file, the message now says so. */
void blame_foreign_format(const char *path, Error *error);
