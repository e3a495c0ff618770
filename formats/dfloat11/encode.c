#include "formats/dfloat11/encode.h"

#include <string.h>

enum {
    END_MARK = FIRST_POINTER, /* the leaf that fills the last byte, and is in no table */
    LEAVES,
    NODES = 2 * LEAVES,
};

typedef struct {
    uint8_t lengths[TABLE_ENTRIES]; /* 0 for a leaf that is not used */
    uint32_t bits[LEAVES];
    uint8_t tables[MAX_TABLES][TABLE_ENTRIES];
    int table_count;
} Code;

static unsigned weight_at(const PlainWeights *member, size_t index)
{
    uint16_t weight;
    memcpy(&weight, (const uint8_t *)member->values + index * sizeof weight, sizeof weight);
    return weight;
}

static unsigned exponent_of(unsigned weight)
{
    return weight >> 7 & 0xff;
}

static bool count_exponents(const PlainWeights *member, uint64_t counts[LEAVES], Error *error)
{
    for (size_t i = 0; i < member->count; i++) {
        const unsigned weight = weight_at(member, i);
        if (exponent_of(weight) >= FIRST_POINTER)
            return FAIL(error, STATUS_UNSUPPORTED,
                        "tensor '%s': weight %zu is 0x%04X, with exponent %u; DFloat11 holds "
                        "exponents up to %d (finite, and below 2^113)",
                        member->name, i, weight, exponent_of(weight), FIRST_POINTER - 1);
        counts[exponent_of(weight)]++;
    }
    return true;
}

/* Removes the lightest node from those that are open. Of equals, it is the oldest. */
static int take_lightest(const uint64_t weights[NODES], bool is_open[NODES])
{
    int lightest = -1;
    for (int node = 0; node < NODES; node++) {
        if (is_open[node] && (lightest < 0 || weights[node] < weights[lightest]))
            lightest = node;
    }
    is_open[lightest] = false;
    return lightest;
}

/* Huffman's lengths, with each count raised to `least`. False if the tables cannot hold them. */
static bool choose_lengths(const uint64_t counts[LEAVES], uint64_t least, Code *code)
{
    uint64_t weights[NODES] = {0};
    bool is_open[NODES] = {[END_MARK] = true};
    int root = LEAVES - 1, parents[NODES] = {0}, depths[NODES] = {0};
    for (int leaf = 0; leaf < END_MARK; leaf++) {
        weights[leaf] = counts[leaf] > least ? counts[leaf] : least;
        is_open[leaf] = counts[leaf] > 0;
        root += is_open[leaf];
    }
    for (int node = LEAVES; node <= root; node++) {
        const int first = take_lightest(weights, is_open), second = take_lightest(weights, is_open);
        parents[first] = parents[second] = node;
        weights[node] = weights[first] + weights[second];
        is_open[node] = true;
    }
    int tables = 1;
    for (int node = root - 1; node >= 0; node--) {
        depths[node] = parents[node] ? depths[parents[node]] + 1 : 0;
        tables += node >= LEAVES && depths[node] % 8 == 0;
        if (node < LEAVES)
            code->lengths[node] = (uint8_t)depths[node];
    }
    /* The end mark weighs nothing, so no leaf is deeper. */
    return tables <= MAX_TABLES && depths[END_MARK] <= MAX_CODE_BITS;
}

/* Fills the rest of the code's last table too. Later codes overwrite that, except in the slots of
 * the end mark, which thus repeat the entry before them. */
static void enter_code(Code *code, int exponent, uint32_t leading_bits)
{
    uint8_t *table = code->tables[0];
    for (int rest = code->lengths[exponent]; rest > 8; rest -= 8, leading_bits <<= 8) {
        uint8_t *entry = &table[leading_bits >> 24];
        if (*entry < FIRST_POINTER)
            *entry = (uint8_t)(TABLE_ENTRIES - code->table_count++);
        table = code->tables[TABLE_ENTRIES - *entry];
    }
    memset(&table[leading_bits >> 24], exponent, TABLE_ENTRIES - (leading_bits >> 24));
}

/* Codes rise with their length, so the end mark is all ones. */
static void build_code(const uint64_t counts[LEAVES], Code *code)
{
    *code = (Code){.table_count = 1};
    /* This ends: equal counts give at most 8 bits. */
    for (uint64_t least = 1; !choose_lengths(counts, least, code);)
        least *= 2;
    code->lengths[END_MARK] = 0;
    uint32_t next = 0;
    for (int length = 1; length <= MAX_CODE_BITS; length++) {
        for (int exponent = 0; exponent < END_MARK; exponent++) {
            if (code->lengths[exponent] != length)
                continue;
            code->bits[exponent] = next >> (MAX_CODE_BITS - length);
            enter_code(code, exponent, next);
            next += UINT32_C(1) << (MAX_CODE_BITS - length);
        }
    }
}

typedef struct {
    uint8_t *sign_mantissa, *stream, *gaps, *positions;
    uint64_t slice_bits, block_slices;
    uint64_t bit, pending; /* the bits so far; the last bit % 32 of them are not stored yet */
    uint64_t slice;        /* the first that has no gap yet */
    uint32_t weight;
} Writer;

static void store_position(Writer *writer, uint64_t block)
{
    memcpy(writer->positions + block * sizeof writer->weight, &writer->weight,
           sizeof writer->weight);
}

/* Records in both indexes that a code starts here. */
static void index_code_start(Writer *writer)
{
    for (; writer->slice * writer->slice_bits <= writer->bit; writer->slice++) {
        const uint64_t gap = writer->bit - writer->slice * writer->slice_bits;
        const uint64_t at = writer->slice * GAP_BITS, pair = gap << (16 - GAP_BITS - at % 8);
        writer->gaps[at / 8] |= (uint8_t)(pair >> 8);
        if (pair & 0xff)
            writer->gaps[at / 8 + 1] = (uint8_t)pair;
        if (writer->slice % writer->block_slices == 0)
            store_position(writer, writer->slice / writer->block_slices);
    }
}

static void write_member(Writer *writer, const Code *code, const PlainWeights *member)
{
    for (size_t i = 0; i < member->count; i++) {
        const unsigned weight = weight_at(member, i), length = code->lengths[exponent_of(weight)];
        index_code_start(writer);
        writer->sign_mantissa[writer->weight++] = (uint8_t)((weight >> 8 & 0x80) | (weight & 0x7f));
        writer->pending = writer->pending << length | code->bits[exponent_of(weight)];
        writer->bit += length;
        if (writer->bit % 32 < length) {
            const uint32_t word =
                __builtin_bswap32((uint32_t)(writer->pending >> writer->bit % 32));
            memcpy(writer->stream + (writer->bit / 32 - 1) * sizeof word, &word, sizeof word);
        }
    }
}

static void write_tail(Writer *writer, const Code *code, uint64_t blocks)
{
    for (uint64_t block = (writer->slice + writer->block_slices - 1) / writer->block_slices;
         block <= blocks; block++)
        store_position(writer, block);
    if (writer->bit % 8 != 0)
        index_code_start(writer);

    unsigned longest = 0;
    for (int exponent = 0; exponent < END_MARK; exponent++)
        longest = code->lengths[exponent] > longest ? code->lengths[exponent] : longest;
    const uint64_t end_mark = ((UINT64_C(1) << longest) - 1) << (32 - longest);
    const uint64_t held = writer->bit % 32;
    const uint64_t word = writer->pending << (32 - held) | end_mark >> held;
    for (uint64_t byte = 0; 8 * byte < held; byte++)
        writer->stream[writer->bit / 32 * 4 + byte] = (uint8_t)(word >> (24 - 8 * byte));
}

static uint8_t *allocate_field(Arena *arena, uint64_t size, Bytes *field, Error *error)
{
    uint8_t *data = arena_allocate(arena, size, 1, error);
    *field = (Bytes){data, size};
    return data;
}

static bool store_tables(Arena *arena, const Code *code, CodedGroup *group, Error *error)
{
    const size_t size = (size_t)code->table_count * TABLE_ENTRIES;
    uint8_t *luts = allocate_field(arena, size + TABLE_ENTRIES, &group->luts, error);
    if (!luts)
        return false;
    memcpy(luts, code->tables, size);
    memcpy(luts + size, code->lengths, TABLE_ENTRIES);
    return true;
}

static bool count_weights(const PlainWeights *members, size_t member_count, size_t *total,
                          Error *error)
{
    *total = 0;
    for (size_t i = 0; i < member_count; i++) {
        if (members[i].count > INT32_MAX - *total)
            return FAIL(error, STATUS_UNSUPPORTED,
                        "tensor '%s': its %zu weights, after %zu others, pass the %d that a "
                        "DFloat11 group can hold",
                        members[i].name, members[i].count, *total, INT32_MAX);
        *total += members[i].count;
    }
    return true;
}

bool encode_group(Arena *arena, const PlainWeights *members, size_t member_count,
                  int threads_per_block, int bytes_per_thread, CodedGroup *group, Error *error)
{
    if (threads_per_block < 1 || bytes_per_thread < 1)
        return FAIL(error, STATUS_BAD_INPUT,
                    "threads_per_block (%d) and bytes_per_thread (%d) must be positive",
                    threads_per_block, bytes_per_thread);
    size_t weights;
    if (!count_weights(members, member_count, &weights, error))
        return false;
    uint64_t counts[LEAVES] = {0};
    for (size_t i = 0; i < member_count; i++) {
        if (!count_exponents(&members[i], counts, error))
            return false;
    }
    Code code; /* Without weights, the table still needs an exponent to name. */
    build_code(weights ? counts : (const uint64_t[LEAVES]){1}, &code);

    uint64_t bits = 0;
    for (int exponent = 0; exponent < END_MARK; exponent++)
        bits += counts[exponent] * code.lengths[exponent];
    Writer writer = {.slice_bits = 8 * (uint64_t)bytes_per_thread,
                     .block_slices = (uint64_t)threads_per_block};
    const uint64_t slices = (bits + writer.slice_bits - 1) / writer.slice_bits;
    const uint64_t blocks = (slices + writer.block_slices - 1) / writer.block_slices;
    const uint64_t gap_bytes = (blocks * writer.block_slices * GAP_BITS + 7) / 8;
    *group =
        (CodedGroup){.threads_per_block = threads_per_block, .bytes_per_thread = bytes_per_thread};
    if (!store_tables(arena, &code, group, error) ||
        !(writer.sign_mantissa = allocate_field(arena, weights, &group->sign_mantissa, error)) ||
        !(writer.stream = allocate_field(arena, (bits + 7) / 8, &group->encoded_exponent, error)) ||
        !(writer.gaps = allocate_field(arena, gap_bytes, &group->gaps, error)) ||
        !(writer.positions = allocate_field(arena, (blocks + 1) * sizeof writer.weight,
                                            &group->output_positions, error)))
        return false;
    for (size_t i = 0; i < member_count; i++)
        write_member(&writer, &code, &members[i]);
    write_tail(&writer, &code, blocks);
    return true;
}
