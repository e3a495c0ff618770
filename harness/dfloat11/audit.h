/* Checks the parts of a group that the reference decoder takes on trust. Each group has passed
 * coded_group_check. */
#pragma once

#include "formats/dfloat11/group.h"

typedef struct {
    uint32_t bits; /* the first is the highest, and zeros follow the code */
    int length;    /* 0 if there is no such code */
} Codeword;

typedef struct {
    Codeword exponents[FIRST_POINTER];
    Codeword end; /* the end-of-data leaf, which is the only code that no exponent has */
} Codewords;

/* Recovers the codes, if the tables and lengths describe one prefix code. */
bool audit_tables(const CodedGroup *group, Codewords *codes, Error *error);

typedef struct {
    size_t weight;        /* at which a failure was met */
    size_t fullest_block; /* the most weights in one */
    bool has_short_positions, is_padded_with_zeros;
} StreamAudit;

/* Codes the first `count` weights again, and compares the stream and both indexes with that. */
bool audit_stream(const CodedGroup *group, const Codewords *codes, const uint16_t *weights,
                  size_t count, StreamAudit *audit, Error *error);
