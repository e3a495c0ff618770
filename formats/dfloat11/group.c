#include "formats/dfloat11/group.h"

#include <inttypes.h>

static bool check_lengths(const CodedGroup *group, Error *error)
{
    const uint8_t *lengths = coded_group_lengths(group);
    for (int exponent = 0; exponent < TABLE_ENTRIES; exponent++) {
        if (exponent >= FIRST_POINTER && lengths[exponent])
            return FAIL(error, STATUS_BAD_INPUT,
                        "luts: the exponent %d has a code, but from %d on it reads back as a "
                        "pointer: a weight was infinite, NaN, or 2^113 or more in magnitude",
                        exponent, FIRST_POINTER);
        if (lengths[exponent] > MAX_CODE_BITS)
            return FAIL(error, STATUS_BAD_INPUT,
                        "luts: the code of exponent %d has %d bits, and the most is %d", exponent,
                        lengths[exponent], MAX_CODE_BITS);
    }
    return true;
}

int coded_group_carried_slots(const CodedGroup *group, size_t table)
{
    const uint8_t *row = group->luts.data + table * TABLE_ENTRIES;
    int count = 0;
    while (table > 0 && count < TABLE_ENTRIES / 2 && row[count] == row[-1])
        count++;
    return count;
}

static bool check_pointers(const CodedGroup *group, Error *error)
{
    const size_t tables = coded_group_tables(group);
    uint32_t targets[MAX_TABLES] = {0}; /* sets of tables */
    for (size_t table = 0; table < tables; table++) {
        const int carried = coded_group_carried_slots(group, table);
        for (int slot = 0; slot < TABLE_ENTRIES; slot++) {
            const int entry = group->luts.data[table * TABLE_ENTRIES + (size_t)slot];
            const size_t target = (size_t)(TABLE_ENTRIES - entry);
            if (entry >= FIRST_POINTER && target >= tables)
                return FAIL(error, STATUS_BAD_INPUT,
                            "luts: slot %d of table %zu points to table %zu, and the last is %zu",
                            slot, table, target, tables - 1);
            if (entry >= FIRST_POINTER && slot >= carried)
                targets[table] |= UINT32_C(1) << target;
        }
    }
    uint32_t reached = 1;
    for (int lookup = 0; lookup < MAX_LOOKUPS; lookup++) {
        uint32_t next = 0;
        for (size_t table = 0; table < tables; table++)
            next |= reached >> table & 1 ? targets[table] : 0;
        reached = next;
    }
    return !reached || FAIL(error, STATUS_BAD_INPUT,
                            "luts: the pointers loop, or lead to table %d after %d lookups",
                            __builtin_ctz(reached), MAX_LOOKUPS);
}

static bool check_tables(const CodedGroup *group, Error *error)
{
    const size_t rows = group->luts.size / TABLE_ENTRIES;
    if (group->luts.size % TABLE_ENTRIES != 0 || rows < 2)
        return FAIL(error, STATUS_BAD_INPUT, "luts: %zu bytes are not two or more rows of %d",
                    group->luts.size, TABLE_ENTRIES);
    if (rows - 1 > MAX_TABLES)
        return FAIL(error, STATUS_BAD_INPUT,
                    "luts: there are %zu tables, but pointers reach only %d: those to the others "
                    "read back as exponents",
                    rows - 1, MAX_TABLES);
    return check_lengths(group, error) && check_pointers(group, error);
}

static bool check_index_sizes(const CodedGroup *group, Error *error)
{
    const size_t blocks = coded_group_blocks(group), weights = coded_group_weights(group);
    const size_t gap_bytes = (GAP_BITS * (size_t)group->threads_per_block * blocks + 7) / 8;
    if (group->gaps.size != gap_bytes)
        return FAIL(error, STATUS_BAD_INPUT,
                    "gaps: has %zu bytes, but %zu bytes of codes need %zu with threads_per_block "
                    "%d and bytes_per_thread %d",
                    group->gaps.size, group->encoded_exponent.size, gap_bytes,
                    group->threads_per_block, group->bytes_per_thread);
    const size_t size = group->output_positions.size;
    if (size != 4 * (blocks + 1) && (size != 4 * blocks || blocks < 2))
        return FAIL(error, STATUS_BAD_INPUT,
                    "output_positions: has %zu bytes, but %zu blocks of codes need %zu", size,
                    blocks, 4 * (blocks + 1));
    const uint32_t last = coded_group_position(group, size / 4 - 1);
    return last == weights ||
           FAIL(error, STATUS_BAD_INPUT,
                "output_positions: ends with %" PRIu32 ", but sign_mantissa has %zu weights", last,
                weights);
}

bool coded_group_check(const CodedGroup *group, Error *error)
{
    const size_t weights = coded_group_weights(group), bytes = group->encoded_exponent.size;
    if (group->threads_per_block < 1 || group->bytes_per_thread < MAX_CODE_BITS / 8)
        return FAIL(error, STATUS_BAD_INPUT,
                    "blocks of %d slices of %d bytes cannot hold every code",
                    group->threads_per_block, group->bytes_per_thread);
    if (weights > 8 * bytes || bytes > weights * (MAX_CODE_BITS / 8))
        return FAIL(error, STATUS_BAD_INPUT,
                    "encoded_exponent: %zu bytes cannot be the codes of %zu weights", bytes,
                    weights);
    return check_tables(group, error) && check_index_sizes(group, error);
}

size_t coded_group_blocks(const CodedGroup *group)
{
    const size_t block = (size_t)group->threads_per_block * (size_t)group->bytes_per_thread;
    return (group->encoded_exponent.size + block - 1) / block;
}

uint32_t coded_group_position(const CodedGroup *group, size_t index)
{
    const uint8_t *at = group->output_positions.data + 4 * index;
    return (uint32_t)at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}
