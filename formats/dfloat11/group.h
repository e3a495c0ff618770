/* A group of a DFloat11 model: BF16 weights whose exponents share one Huffman code.
 * docs/reference/dfloat11.md has the format. */
#pragma once

#include "base/memory.h"

enum {
    TABLE_ENTRIES = 256,
    FIRST_POINTER = 240, /* an entry v from here on means: go on in table 256 - v */
    MAX_TABLES = 17,     /* that pointers can reach, the first included */
    MAX_CODE_BITS = 32,
    MAX_LOOKUPS = 4,
    GAP_BITS = 5,
};

/* The fields point into a mapped file, so they have no alignment and no slack at their ends. */
typedef struct {
    Bytes sign_mantissa; /* a byte for each weight */
    Bytes encoded_exponent;
    Bytes luts; /* the tables, and then a row with each exponent's code length */
    Bytes gaps;
    Bytes output_positions; /* little-endian, 32 bits each */
    int threads_per_block;  /* slices in a block */
    int bytes_per_thread;   /* in a slice */
} CodedGroup;

/* Checks what a decoder must know before it starts, without reading the codes: the fields' sizes
 * agree, and the tables' pointers stay inside them and end within four lookups. Carried slots
 * (see below) may loop even in a sound file, so a decoder must still stop after four lookups. */
bool coded_group_check(const CodedGroup *group, Error *error);

static inline size_t coded_group_weights(const CodedGroup *group)
{
    return group->sign_mantissa.size;
}

static inline size_t coded_group_tables(const CodedGroup *group)
{
    return group->luts.size / TABLE_ENTRIES - 1;
}

static inline const uint8_t *coded_group_lengths(const CodedGroup *group)
{
    return group->luts.data + group->luts.size - TABLE_ENTRIES;
}

size_t coded_group_blocks(const CodedGroup *group);
uint32_t coded_group_position(const CodedGroup *group, size_t index);

/* The slots at a table's start that repeat the last entry of the table before. They belong to the
 * end-of-data leaf, so no weight's code leads to them. */
int coded_group_carried_slots(const CodedGroup *group, size_t table);

/* The 32 bits from `bit` on, the first of them highest. Those past the end are 0. */
static inline uint32_t bits_from(Bytes bytes, uint64_t bit)
{
    uint64_t window = 0;
    for (size_t i = bit / 8; i < bit / 8 + 5; i++)
        window = window << 8 | (i < bytes.size ? bytes.data[i] : 0);
    return (uint32_t)(window >> (8 - bit % 8));
}
