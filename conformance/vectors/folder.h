/* The folder that golden vectors go to. They gather in a hidden folder inside it, and appear only
 * when all are written, the manifest last. Nothing that was there is replaced. */
#pragma once

#include "formats/checksums.h"

typedef struct VectorFolder VectorFolder;

/* `path` is missing, empty or holds vectors. In the last case nothing is written, and the commit
 * succeeds only if they are the same. Releasing the arena discards what was not committed. */
VectorFolder *vector_folder_open(Arena *arena, const char *path, Error *error);

/* Several threads may call this at once. */
bool vector_folder_add(VectorFolder *folder, const char *file, Bytes content, Error *error);

typedef struct {
    Digest manifest;
    bool was_there;
} Commit;

bool vector_folder_commit(VectorFolder *folder, Commit *commit, Error *error);
