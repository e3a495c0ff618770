/* Decodes several blocks side by side, a byte of each at a time. Each starts at its gap and its
 * position, and each slice's gap is compared with where the codes before it ended. */
#include "runtime/dfloat11/decoder.h"

enum { MAX_PIECE_SLICES = PIECE_BYTES * 8 / MAX_CODE_BITS, GAPS_AT_ONCE = 8 };

typedef struct {
    size_t slice, weight, end_weight;
    size_t state; /* x 256 */
} Stream;

typedef struct {
    uint8_t codes[STREAMS][PIECE_BYTES];
    uint16_t first_steps[STREAMS][MAX_PIECE_SLICES]; /* of each slice */
    uint8_t exponents[STREAMS][8 * PIECE_BYTES];
    size_t counts[STREAMS];
} Piece;

/* Unrolled, so that each stream's state and output stay in registers. */
__attribute__((always_inline)) static inline void
run_machine(const CodeMachine *machine, Stream *streams, Piece *piece, size_t slices, size_t width)
{
    size_t states[STREAMS];
    uint8_t *to[STREAMS];
#pragma GCC unroll 4
    for (int i = 0; i < STREAMS; i++) {
        states[i] = streams[i].state;
        to[i] = piece->exponents[i];
    }
    for (size_t slice = 0; slice < slices; slice++) {
#pragma GCC unroll 8
        for (size_t byte = 0; byte < width; byte++) {
#pragma GCC unroll 4
            for (int i = 0; i < STREAMS; i++) {
                const size_t step = states[i] + piece->codes[i][slice * width + byte];
                if (byte == 0)
                    piece->first_steps[i][slice] = (uint16_t)step;
                states[i] = machine->next[step];
                memcpy(to[i], &machine->exponents[step], sizeof machine->exponents[step]);
                to[i] += machine->counts[step];
            }
        }
    }
#pragma GCC unroll 4
    for (int i = 0; i < STREAMS; i++) {
        streams[i].state = states[i];
        piece->counts[i] = (size_t)(to[i] - piece->exponents[i]);
    }
}

__attribute__((noinline)) static void decode_piece(const CodeMachine *machine, Stream *streams,
                                                   Piece *piece, size_t slices, size_t width)
{
    if (width == 8)
        run_machine(machine, streams, piece, slices, 8);
    else
        run_machine(machine, streams, piece, slices, width);
}

/* Whether the code that is open in `state` ends where the slice's gap says. If so, `exponent` is
 * that code's. */
static bool gap_holds(const Decoder *decoder, size_t slice, size_t state, uint8_t *exponent)
{
    const CodedGroup *group = decoder->group;
    uint64_t bits = window_at(group->encoded_exponent, 8 * slice * (size_t)group->bytes_per_thread);
    for (int taken = 0; taken < MAX_CODE_BITS; taken += 8, bits <<= 8) {
        const size_t step = state + (bits >> 56);
        if (decoder->machine->gaps[step] >= 0) {
            memcpy(exponent, &decoder->machine->exponents[step], 1);
            return taken + decoder->machine->gaps[step] == (int)gap_of_slice(group, slice);
        }
        state = decoder->machine->next[step];
    }
    return false;
}

/* A gap of more than a byte sets the high bits of `found`, and so is checked alone. */
static bool short_gaps_hold(const Decoder *decoder, size_t slice, const uint16_t *steps)
{
    uint64_t found = 0;
#pragma GCC unroll 8
    for (int i = 0; i < GAPS_AT_ONCE; i++)
        found = found << GAP_BITS | (uint64_t)(int64_t)decoder->machine->gaps[steps[i]];
    return found ==
           window_at(decoder->group->gaps, slice * GAP_BITS) >> (64 - GAPS_AT_ONCE * GAP_BITS);
}

static bool gaps_hold(const Decoder *decoder, size_t slice, const uint16_t *steps, size_t count)
{
    for (size_t i = 0; i < count;) {
        uint8_t exponent;
        if (count - i >= GAPS_AT_ONCE && short_gaps_hold(decoder, slice + i, steps + i)) {
            i += GAPS_AT_ONCE;
            continue;
        }
        for (const size_t end = i + GAPS_AT_ONCE; i < end && i < count; i++) {
            if (!gap_holds(decoder, slice + i, steps[i] & 0xff00U, &exponent))
                return false;
        }
    }
    return true;
}

static bool emit(const Decoder *decoder, Stream *stream, const uint8_t *exponents, size_t count)
{
    if (count > stream->end_weight - stream->weight)
        return false;
    decoder->join(decoder->weights + stream->weight, exponents,
                  decoder->group->sign_mantissa.data + stream->weight, count);
    stream->weight += count;
    return true;
}

/* A block's last code may end in the next block. */
static bool finish_block(const Decoder *decoder, Stream *stream)
{
    uint8_t exponent;
    return gap_holds(decoder, stream->slice, stream->state, &exponent) &&
           emit(decoder, stream, &exponent, stream->state != 0) &&
           stream->weight == stream->end_weight;
}

bool decode_streams(const Decoder *decoder, const size_t blocks[STREAMS])
{
    const CodedGroup *group = decoder->group;
    const size_t width = (size_t)group->bytes_per_thread;
    const size_t block_slices = (size_t)group->threads_per_block;
    Stream streams[STREAMS];
    for (int i = 0; i < STREAMS; i++) {
        const size_t slice = blocks[i] * block_slices;
        streams[i] = (Stream){slice, first_weight_of_block(group, blocks[i]),
                              first_weight_of_block(group, blocks[i] + 1),
                              256 * (size_t)gap_of_slice(group, slice)};
    }
    _Alignas(CACHE_LINE) Piece piece;
    for (size_t left = block_slices; left > 0;) {
        const size_t slices = left < PIECE_BYTES / width ? left : PIECE_BYTES / width;
        for (int i = 0; i < STREAMS; i++)
            memcpy(piece.codes[i], group->encoded_exponent.data + streams[i].slice * width,
                   slices * width);
        decode_piece(decoder->machine, streams, &piece, slices, width);
        for (int i = 0; i < STREAMS; i++) {
            if (!gaps_hold(decoder, streams[i].slice, piece.first_steps[i], slices) ||
                !emit(decoder, &streams[i], piece.exponents[i], piece.counts[i]))
                return false;
            streams[i].slice += slices;
        }
        left -= slices;
    }
    for (int i = 0; i < STREAMS; i++) {
        if (!finish_block(decoder, &streams[i]))
            return false;
    }
    return true;
}
