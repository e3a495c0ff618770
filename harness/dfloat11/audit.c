#include "harness/dfloat11/audit.h"

#include <inttypes.h>

typedef struct {
    size_t table;
    int depth;       /* the bits that lead to it */
    uint32_t prefix; /* those bits */
} TablePlace;

typedef struct {
    const CodedGroup *group;
    Codewords *codes;
    TablePlace places[MAX_TABLES]; /* of the tables that were found so far */
    size_t found;
} TableWalk;

static const uint8_t *entries_of(const TableWalk *walk, TablePlace place)
{
    return walk->group->luts.data + place.table * TABLE_ENTRIES;
}

static uint32_t bits_of_slot(TablePlace place, int slot)
{
    return place.prefix | (uint32_t)slot << (24 - place.depth);
}

/* Takes what starts at `slot`, and returns its slots. 0 if that is no new code or table. */
static int claim(TableWalk *walk, TablePlace place, int slot)
{
    const uint8_t *entries = entries_of(walk, place);
    const int entry = entries[slot];
    if (slot < coded_group_carried_slots(walk->group, place.table))
        return 0;
    if (entry >= FIRST_POINTER) {
        const size_t target = (size_t)(TABLE_ENTRIES - entry);
        for (size_t i = 0; i < walk->found; i++)
            if (walk->places[i].table == target)
                return 0;
        walk->places[walk->found++] =
            (TablePlace){target, place.depth + 8, bits_of_slot(place, slot)};
        return 1;
    }
    const int length = coded_group_lengths(walk->group)[entry];
    if (length <= place.depth || length > place.depth + 8 || walk->codes->exponents[entry].length)
        return 0;
    const int span = 1 << (place.depth + 8 - length);
    if (slot % span != 0)
        return 0;
    for (int i = 1; i < span; i++)
        if (entries[slot + i] != entry)
            return 0;
    walk->codes->exponents[entry] = (Codeword){bits_of_slot(place, slot), length};
    return span;
}

/* The same for the end-of-data leaf, whose slots repeat the entry before them. */
static int claim_end(TableWalk *walk, TablePlace place, int slot)
{
    const uint8_t *entries = entries_of(walk, place);
    int span = 0;
    /* Nothing comes before the very first slot. */
    const int before = slot > 0 || place.table > 0 ? entries[slot - 1] : entries[0];
    while (slot + span < TABLE_ENTRIES && entries[slot + span] == before)
        span++;
    if (walk->codes->end.length || span == 0 || (span & (span - 1)) != 0 || slot % span != 0)
        return 0;
    walk->codes->end =
        (Codeword){bits_of_slot(place, slot), place.depth + 8 - __builtin_ctz((unsigned)span)};
    return span;
}

bool audit_tables(const CodedGroup *group, Codewords *codes, Error *error)
{
    *codes = (Codewords){0};
    TableWalk walk = {.group = group, .codes = codes, .found = 1};
    for (size_t i = 0; i < walk.found; i++) {
        const TablePlace place = walk.places[i];
        for (int slot = 0, span; slot < TABLE_ENTRIES; slot += span) {
            span = claim(&walk, place, slot);
            span = span ? span : claim_end(&walk, place, slot);
            if (span == 0)
                return FAIL(error, STATUS_BAD_INPUT,
                            "luts: the tables and code lengths are not one prefix code: the entry "
                            "%d does not fit slot %d of table %zu",
                            entries_of(&walk, place)[slot], slot, place.table);
        }
    }
    const uint8_t *lengths = coded_group_lengths(group);
    for (int exponent = 0; exponent < FIRST_POINTER; exponent++)
        if (lengths[exponent] != codes->exponents[exponent].length)
            return FAIL(error, STATUS_BAD_INPUT,
                        "luts: the exponent %d has a code length of %d, but no table has that code",
                        exponent, lengths[exponent]);
    return true;
}

typedef struct {
    const CodedGroup *group;
    StreamAudit *audit;
    size_t bit;           /* where the next code starts */
    size_t slice, block;  /* the first that are not yet compared */
    size_t block_started; /* the weight at which the last compared block starts */
} StreamWalk;

static size_t slice_bits(const CodedGroup *group)
{
    return 8 * (size_t)group->bytes_per_thread;
}

static uint32_t gap_of(const CodedGroup *group, size_t slice)
{
    return bits_from(group->gaps, GAP_BITS * slice) >> (32 - GAP_BITS);
}

static bool compare_gap(StreamWalk *walk, size_t expected, Error *error)
{
    const size_t slice = walk->slice++;
    return gap_of(walk->group, slice) == expected ||
           FAIL(error, STATUS_BAD_INPUT,
                "gaps: slice %zu has the offset %" PRIu32 ", but the codes give %zu", slice,
                gap_of(walk->group, slice), expected);
}

static bool compare_position(StreamWalk *walk, Error *error)
{
    StreamAudit *audit = walk->audit;
    const size_t block = walk->block++, weights = audit->weight - walk->block_started;
    audit->fullest_block = weights > audit->fullest_block ? weights : audit->fullest_block;
    walk->block_started = audit->weight;
    if (block >= walk->group->output_positions.size / 4)
        return FAIL(error, STATUS_BAD_INPUT, "output_positions: has %zu entries, and needs %zu",
                    block, block + 1);
    return coded_group_position(walk->group, block) == audit->weight ||
           FAIL(error, STATUS_BAD_INPUT,
                "output_positions: block %zu starts at weight %" PRIu32 ", but the codes give %zu",
                block, coded_group_position(walk->group, block), audit->weight);
}

/* No code is longer than a slice, so none skips one. */
static bool compare_start(StreamWalk *walk, Error *error)
{
    const size_t slice_start = walk->slice * slice_bits(walk->group);
    if (walk->bit < slice_start)
        return true;
    return (walk->slice % (size_t)walk->group->threads_per_block != 0 ||
            compare_position(walk, error)) &&
           compare_gap(walk, walk->bit - slice_start, error);
}

static bool compare_padding(StreamWalk *walk, Codeword end, Error *error)
{
    const int spare = (int)(-walk->bit % 8);
    const uint32_t padding = bits_from(walk->group->encoded_exponent, walk->bit);
    if (spare == 0 || end.length == 0 || padding >> (32 - spare) == end.bits >> (32 - spare))
        return true;
    walk->audit->is_padded_with_zeros = padding == 0;
    return padding == 0 ||
           FAIL(error, STATUS_BAD_INPUT,
                "encoded_exponent: its last %d bits are not those of the end-of-data code", spare);
}

/* The end of the data is a start like any other if it is inside a byte. At a byte's end it may be
 * one too, or be left out. */
static bool compare_tail(StreamWalk *walk, Error *error)
{
    const CodedGroup *group = walk->group;
    const size_t blocks = coded_group_blocks(group);
    const bool ends_a_byte = walk->bit % 8 == 0;
    if ((!ends_a_byte ||
         (walk->bit > walk->slice * slice_bits(group) && gap_of(group, walk->slice))) &&
        !compare_start(walk, error))
        return false;
    while (GAP_BITS * walk->slice < 8 * group->gaps.size)
        if (!compare_gap(walk, 0, error))
            return false;
    const bool last_block_has_no_start =
        walk->block_started == walk->audit->weight || walk->block < blocks;
    walk->audit->has_short_positions =
        ends_a_byte && last_block_has_no_start && group->output_positions.size == 4 * blocks;
    while (walk->block < blocks + !walk->audit->has_short_positions)
        if (!compare_position(walk, error))
            return false;
    return true;
}

bool audit_stream(const CodedGroup *group, const Codewords *codes, const uint16_t *weights,
                  size_t count, StreamAudit *audit, Error *error)
{
    *audit = (StreamAudit){0};
    StreamWalk walk = {.group = group, .audit = audit};
    for (; audit->weight < count; audit->weight++) {
        const Codeword code = codes->exponents[weights[audit->weight] >> 7 & 0xff];
        if (!compare_start(&walk, error))
            return false;
        if ((bits_from(group->encoded_exponent, walk.bit) ^ code.bits) >> (32 - code.length))
            return FAIL(error, STATUS_BAD_INPUT,
                        "encoded_exponent: the end-of-data code is at bit %zu", walk.bit);
        walk.bit += (size_t)code.length;
    }
    const bool is_whole =
        count == coded_group_weights(group) && (walk.bit + 7) / 8 == group->encoded_exponent.size;
    return !is_whole || (compare_padding(&walk, codes->end, error) && compare_tail(&walk, error));
}
