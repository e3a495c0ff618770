/* Tells what a file is from its first bytes. */
#pragma once

#include "base/memory.h"

enum { RECOGNIZED_BYTES = 512 }; /* enough to tell */

/* Whether it is a flatbuffer with this identifier of four letters. */
bool is_flatbuffer_of(Bytes start, const char *identifier);

/* For a file that is often mistaken for a graph, what it is and what to do. Otherwise NULL. */
const char *foreign_format(Bytes start);
