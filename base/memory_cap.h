/* Has the kernel hold a process to LIMIT_MEMORY, so that an allocation fails where the process
 * would otherwise be killed. Files that are mapped for reading do not count. Only the program sets
 * the cap: a library must not, since it would bind its user's code too. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* A little under what the machine and this process's control groups have, swap included. */
uint64_t memory_of_machine(void);

/* Allows LIMIT_MEMORY, which must be set, and the stacks of so many threads. A lower cap stays. */
bool memory_cap(int thread_count, Error *error);

/* Brings back the cap that the program inherited. Call it before code that is not ours runs. */
void memory_uncap(void);

/* Says why `bytes` could not be allocated. */
void memory_explain_failure(size_t bytes, Error *error);
