/* Shares a group's blocks among threads. What streams.c cannot vouch for is decoded again here,
 * code by code, which finds the error if there is one. */
#include <stdatomic.h>
#include <stdlib.h>

#include "runtime/dfloat11/decoder.h"

enum { TASK_BYTES = 1 << 16 }; /* of codes */

typedef struct {
    Decoder decoder;
    size_t inner_blocks; /* those before the one where the last weight's code starts */
    _Atomic size_t first_bad_block;
} Job;

/* The exponent whose code leads `window`, or -1. */
static int leading_exponent(const CodedGroup *group, uint64_t window)
{
    size_t entry = TABLE_ENTRIES;
    for (int shift = 56; entry >= FIRST_POINTER && shift >= 64 - MAX_CODE_BITS; shift -= 8)
        entry = group->luts.data[(TABLE_ENTRIES - entry) * TABLE_ENTRIES + (window >> shift & 255)];
    return entry < FIRST_POINTER && coded_group_lengths(group)[entry] ? (int)entry : -1;
}

static bool check_gap(const CodedGroup *group, size_t slice, uint64_t gap, Error *error)
{
    return gap_of_slice(group, slice) == gap ||
           FAIL(error, STATUS_BAD_INPUT,
                "gaps: slice %zu has %u, but the codes before it give a gap of %u", slice,
                gap_of_slice(group, slice), (unsigned)gap);
}

static bool decode_block(const Decoder *decoder, size_t block, Error *error)
{
    const CodedGroup *group = decoder->group;
    const Bytes codes = group->encoded_exponent;
    const size_t count = coded_group_weights(group), end = first_weight_of_block(group, block + 1);
    const uint64_t slice_bits = 8 * (uint64_t)group->bytes_per_thread;
    size_t weight = first_weight_of_block(group, block);
    size_t slice = block * (size_t)group->threads_per_block;
    uint64_t bit = slice * slice_bits + gap_of_slice(group, slice);
    for (int left = group->threads_per_block; left > 0 && weight < count; left--) {
        for (slice++; bit < slice * slice_bits && weight < count; weight++) {
            const int exponent = leading_exponent(group, window_at(codes, bit));
            if (exponent < 0)
                return FAIL(error, STATUS_BAD_INPUT,
                            "encoded_exponent: the bits of weight %zu are no code", weight);
            bit += coded_group_lengths(group)[exponent];
            if (bit > 8 * codes.size)
                return FAIL(error, STATUS_BAD_INPUT, "encoded_exponent: ends at weight %zu of %zu",
                            weight, count);
            if (weight < end)
                decoder->weights[weight] =
                    joined_weight((uint8_t)exponent, group->sign_mantissa.data[weight]);
        }
        if (weight < count && !check_gap(group, slice, bit - slice * slice_bits, error))
            return false;
    }
    if (weight != end)
        return FAIL(error, STATUS_BAD_INPUT,
                    "output_positions: entry %zu is %zu, but the codes before it give %zu",
                    block + 1, end, weight);
    return weight < count || (bit + 7) / 8 == codes.size ||
           FAIL(error, STATUS_BAD_INPUT, "encoded_exponent: goes on after the last of %zu weights",
                count);
}

static void decode_or_note(Job *job, size_t block)
{
    Error error;
    if (decode_block(&job->decoder, block, &error))
        return;
    size_t first = job->first_bad_block;
    while (block < first && !atomic_compare_exchange_weak(&job->first_bad_block, &first, block))
        continue;
}

static void decode_blocks(void *context, int worker, int64_t begin, int64_t end)
{
    (void)worker;
    Job *job = context;
    const size_t inner_end = (size_t)end < job->inner_blocks ? (size_t)end : job->inner_blocks;
    for (size_t first = (size_t)begin; first < inner_end; first += STREAMS) {
        size_t blocks[STREAMS]; /* spare streams repeat the first */
        for (size_t i = 0; i < STREAMS; i++)
            blocks[i] = first + i < inner_end ? first + i : first;
        if (job->decoder.machine && decode_streams(&job->decoder, blocks))
            continue;
        for (size_t block = first; block < first + STREAMS && block < inner_end; block++)
            decode_or_note(job, block);
    }
    if ((size_t)end > job->inner_blocks)
        decode_or_note(job, job->inner_blocks);
}

/* After this, no two blocks can write the same weight. */
static bool check_starts(const CodedGroup *group, size_t *inner_blocks, Error *error)
{
    if (first_weight_of_block(group, 0) != 0)
        return FAIL(error, STATUS_BAD_INPUT, "output_positions: starts with %zu, not 0",
                    first_weight_of_block(group, 0));
    const size_t blocks = coded_group_blocks(group);
    for (size_t block = 1; block <= blocks; block++) {
        const size_t before = first_weight_of_block(group, block - 1);
        const size_t position = first_weight_of_block(group, block);
        if (position < before)
            return FAIL(error, STATUS_BAD_INPUT,
                        "output_positions: falls from %zu to %zu at entry %zu", before, position,
                        block);
        if (position < coded_group_weights(group))
            *inner_blocks = block;
    }
    return check_gap(group, 0, 0, error);
}

bool runtime_decode_group(const CodedGroup *group, Tier tier, Threads *threads, uint16_t *weights,
                          Error *error)
{
    Job job = {.decoder = {.group = group, .join = kernels_for(tier).join_weights},
               .first_bad_block = SIZE_MAX};
    job.decoder.weights = weights;
    if (!check_starts(group, &job.inner_blocks, error))
        return false;
    CodeMachine *machine = NULL;
    if (job.inner_blocks > 0 && group->bytes_per_thread <= PIECE_BYTES) {
        if (!(machine = memory_aligned(1, sizeof *machine, error)))
            return false;
        code_machine_build(machine, group);
        job.decoder.machine = machine;
    }
    const int64_t block_bytes = (int64_t)group->threads_per_block * group->bytes_per_thread;
    const int64_t grain = STREAMS * (1 + (TASK_BYTES - 1) / (STREAMS * block_bytes));
    threads_for(threads, (int64_t)job.inner_blocks + 1, grain, decode_blocks, &job);
    free(machine);
    /* Once more, for a message that does not depend on the threads. */
    return job.first_bad_block == SIZE_MAX ||
           decode_block(&job.decoder, job.first_bad_block, error);
}
