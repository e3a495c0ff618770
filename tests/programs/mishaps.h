/* How a test tells tosacheck-with-mishaps what shall go wrong. The program and its workers map the
 * file that the variable names. */
#pragma once

#include <stdatomic.h>

#define MISHAP_VARIABLE "MISHAP_FILE"

typedef enum {
    MISHAP_ALLOCATION, /* fails */
    MISHAP_DISK,       /* a call that needs room on the disk fails */
    MISHAP_KILL,       /* before a call that changes the disk */
} Mishap;

typedef struct {
    Mishap mishap;
    long victim;           /* which of its occasions, from 1; 0 for none */
    atomic_long occasions; /* so far */
} MishapPlan;
