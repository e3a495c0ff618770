/* Files that belong together. They gather in a hidden folder inside the output folder, and take
 * their places only when all are written. */
#pragma once

#include "base/file.h"

/* Set the first two. Releasing the arena discards what was not committed. */
typedef struct {
    Arena *arena;
    const char *folder; /* created with the first file */
    const char *hidden;
    LIST(struct StagedFile) files;
} Staging;

/* Where to write, before the next is added, what will be `name` in the folder. NULL if that name
 * leads elsewhere, or if the file system takes it for an earlier one. */
const char *staging_add(Staging *staging, const char *name, Error *error);

/* A symbolic link in a file's place is replaced, and what it points to is left alone. */
bool staging_commit(Staging *staging, Error *error);
