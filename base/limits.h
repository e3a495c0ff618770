/* Limits that keep a damaged or hostile file from exhausting the machine. */
#pragma once

#include <stdint.h>

#define LIMIT_ALLOCATION_BYTES (UINT64_C(16) << 30) /* any one tensor or buffer */
#define LIMIT_SYNTAX_DEPTH 200                      /* brackets inside brackets in a file */
#define LIMIT_THREADS 1024
#define LIMIT_BLOCK_RUNS 1000000       /* from one iteration to the next; blocks may be shared */
#define LIMIT_LOOP_ITERATIONS 10000000 /* of all WHILE_LOOPs in one invocation */
