/* Where a failure starts, what it looks like, and why: see docs/reference/failures.md.
 * Nothing here holds a pointer, so it can be sent between processes. No text is escaped, and each
 * part is all zeros where it is unknown. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    MAX_GROUP = 4,
    MAX_CAUSES = 4,
    HEAT_ROWS = 16,
    HEAT_COLUMNS = 32,
    ULP_BINS = 12,
    MAX_DEPTHS = 32,
};

/* An operator of the failing graph. */
typedef struct {
    char op[24];      /* "CONV2D" */
    char type[32];    /* "INT8 to INT32", or one type if both are the same */
    char output[96];  /* the name of its first result */
    char origin[128]; /* what it stands for in the source model */
    uint32_t line;    /* in the graph's file */
    uint32_t depth;   /* its place among the main block's operators, from 1; constants have none */
} Suspect;

/* A fault of the catalogue that reproduces the backend's output. */
typedef struct {
    char name[48];
    char phrase[144]; /* completes "matches ..." */
} Cause;

/* The failing tensor as a matrix: its last axis runs across, and all the others run down. Each cell
 * covers an equal share of that, and says how many of its elements are wrong: 0 for none, and 1 to
 * 9 for up to that many ninths. */
typedef struct {
    bool is_image; /* instead, it has the rows and columns of all images and channels */
    uint8_t rows, columns;
    uint8_t cells[HEAT_ROWS][HEAT_COLUMNS];
} HeatMap;

/* The error of the backend after the operators up to one depth. */
typedef struct {
    uint32_t depth;
    char op[24];
    float share;   /* of the elements that differ, from 0 to 1 */
    float largest; /* error in ulps, where an integer's is 1; may be infinite */
} DepthError;

typedef struct {
    /* Failures with the same key belong together. It reads as a heading, and is never empty. */
    char key[192];

    /* One operator that fails, or a group whose members pass alone and fail together. */
    uint32_t suspect_count; /* may exceed MAX_GROUP; then these are the last of them */
    Suspect suspects[MAX_GROUP];
    uint32_t operator_count; /* of the main block, without constants */
    char where[512];         /* all of that in words */

    /* These describe the wrong result of the suspects, or else the graph's first wrong output. */
    char tensor[160];   /* "'y', INT8 [1, 8, 8, 3]" */
    char pattern[256];  /* "only the border is wrong; all are off by one step" */
    char working[1024]; /* the reference's, for the first wrong element; each line ends in \n */
    HeatMap heat;
    /* Bin 0 counts the equal elements, bin 1 those off by up to 1 ulp, bin k those off by up to
     * 2^(k-1), and the last bin all the others. */
    uint64_t ulps[ULP_BINS];

    uint32_t cause_count; /* several if this case cannot tell them apart; may exceed MAX_CAUSES */
    Cause causes[MAX_CAUSES];

    uint32_t depth_count;
    DepthError depths[MAX_DEPTHS]; /* by depth; only those at which the backend was run */
} Explanation;
