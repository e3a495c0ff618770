/* What the parts of the runtime's DFloat11 decoder share. */
#pragma once

#include <endian.h>
#include <string.h>

#include "runtime/dfloat11.h"
#include "runtime/kernels/kernels.h"

enum {
    STREAMS = 4,       /* blocks that one thread decodes side by side */
    PIECE_BYTES = 256, /* of each stream at a time, so that the exponents stay in the cache */
    MAX_STATES = 256,
    STEPS = MAX_STATES * 256,
    /* A state g below MAX_CODE_BITS skips a gap of g bits, so state 0 is between two codes. */
    STATE_LOST = MAX_CODE_BITS, /* never left: the bits are no code, or the states ran out */
};

/* The code's tree as a machine that takes a byte at each step, whatever the codes' lengths.
 * A step's index is 256 x state + byte. */
typedef struct {
    uint64_t exponents[STEPS]; /* of the codes that end in the byte, in memory order */
    uint16_t next[STEPS];      /* 256 x state */
    uint8_t counts[STEPS];
    int8_t gaps[STEPS]; /* the bits before the next code starts; -1 if more than the byte has */
} CodeMachine;

void code_machine_build(CodeMachine *machine, const CodedGroup *group);

typedef struct {
    const CodedGroup *group;
    const CodeMachine *machine;
    JoinWeights *join;
    uint16_t *weights;
} Decoder;

/* Decodes blocks that are not the last with a weight. False if anything is amiss. */
bool decode_streams(const Decoder *decoder, const size_t blocks[STREAMS]);

/* At least 57 bits from `bit` on, the first of them highest. Those past the end are 0. */
static inline uint64_t window_at(Bytes bytes, uint64_t bit)
{
    uint64_t word = 0;
    if (bit / 8 + sizeof word <= bytes.size)
        memcpy(&word, bytes.data + bit / 8, sizeof word);
    else if (bit / 8 < bytes.size)
        memcpy(&word, bytes.data + bit / 8, bytes.size - bit / 8);
    return be64toh(word) << bit % 8;
}

static inline unsigned gap_of_slice(const CodedGroup *group, size_t slice)
{
    return (unsigned)(window_at(group->gaps, slice * GAP_BITS) >> (64 - GAP_BITS));
}

/* The short form of the list leaves out its last entry. */
static inline size_t first_weight_of_block(const CodedGroup *group, size_t block)
{
    return block < group->output_positions.size / 4 ? coded_group_position(group, block)
                                                    : coded_group_weights(group);
}
