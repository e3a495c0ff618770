/* The weight files of a MIL program. */
#pragma once

#include "lower/mil/program.h"

/* Set the first three members and leave the rest zero. */
typedef struct {
    Arena *arena; /* holds the mappings, and so must outlive the elements */
    const MilProgram *program;
    const char *weights;      /* the user's stand-in for the weight file or its folder, or NULL */
    LIST(const char *) paths; /* of the files read so far */
    LIST(struct BlobFile) files;
} BlobFiles;

/* Whether the file that `value` names is not there at all. False for one that is damaged or
 * refused, and whenever `weights` is set: blob_read then says what is wrong. */
bool blob_is_missing(const BlobFiles *files, const MilValue *value);

/* The elements of a value that has a `blob_path`, as its dtype's `held_as`, or NULL on failure.
 * They may be mapped from the file, read-only. */
const void *blob_read(BlobFiles *files, const MilValue *value, Error *error);
