/* The manifest of a folder of golden vectors, in the form that `sha256sum -c` reads. */
#pragma once

#include <stdio.h>

#include "base/memory.h"

#define CHECKSUMS_NAME "manifest.sha256"

typedef struct {
    char text[65];
} Digest;

Digest digest_of(Bytes content);

typedef struct {
    const char *file; /* inside the manifest's folder; without backslashes or line ends */
    Digest digest;
} Checksum;

typedef LIST(Checksum) Checksums;

/* Both leave the list sorted by file. Another program's manifest reads as empty. */
void checksums_print(Checksums *checksums, FILE *stream);
bool checksums_read(Arena *arena, const char *path, Checksums *checksums, Error *error);

/* Fails unless the file, inside `folder`, has its digest. */
bool checksum_holds(const Checksum *checksum, const char *folder, Error *error);
