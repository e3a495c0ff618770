/* Seeded random numbers, the same on every machine. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

/* An independent stream for each name, so that adding a user changes no other's numbers. */
Random random_stream(uint64_t seed, const char *name);

uint64_t random_bits(Random *random);

/* From `low` to `high`, both included. */
int64_t random_between(Random *random, int64_t low, int64_t high);

/* From `low` up to `high`. */
double random_real(Random *random, double low, double high);
