#include "ref/dfloat11.h"

/* The exponent whose code starts `bits`, or -1. */
static int look_up(const CodedGroup *group, uint32_t bits)
{
    int table = 0;
    for (int lookup = 0; lookup < MAX_LOOKUPS; lookup++, bits <<= 8) {
        const int entry = group->luts.data[table * TABLE_ENTRIES + (int)(bits >> 24)];
        if (entry < FIRST_POINTER)
            return coded_group_lengths(group)[entry] ? entry : -1;
        table = TABLE_ENTRIES - entry;
    }
    return -1;
}

bool ref_decode_counting(const CodedGroup *group, uint16_t *weights, size_t *decoded, Error *error)
{
    const Bytes codes = group->encoded_exponent;
    const size_t count = coded_group_weights(group);
    size_t bit = 0;
    for (*decoded = 0; *decoded < count; ++*decoded) {
        const int exponent = look_up(group, bits_from(codes, bit));
        if (exponent < 0)
            return FAIL(error, STATUS_BAD_INPUT, "encoded_exponent: no code starts at bit %zu",
                        bit);
        bit += coded_group_lengths(group)[exponent];
        if (bit > 8 * codes.size)
            return FAIL(error, STATUS_BAD_INPUT,
                        "encoded_exponent: the codes end after %zu of %zu weights", *decoded,
                        count);
        const int rest = group->sign_mantissa.data[*decoded];
        weights[*decoded] = (uint16_t)((rest & 0x80) << 8 | exponent << 7 | (rest & 0x7f));
    }
    return (bit + 7) / 8 == codes.size ||
           FAIL(error, STATUS_BAD_INPUT,
                "encoded_exponent: has %zu bytes, but the codes of all %zu weights take %zu",
                codes.size, count, (bit + 7) / 8);
}

bool ref_decode_group(const CodedGroup *group, uint16_t *weights, Error *error)
{
    size_t decoded;
    return ref_decode_counting(group, weights, &decoded, error);
}
