/* Paths, and files that are read whole or appear whole. */
#pragma once

#include <stdio.h>

#include "base/memory.h"

/* `name` alone if it is absolute. */
char *path_join(Arena *arena, const char *folder, const char *name, Error *error);

/* The folder that holds `path`; "." for a bare name. */
char *path_parent(Arena *arena, const char *path, Error *error);

/* `path` without "." parts and spare slashes, so that one file has one spelling. */
char *path_tidy(Arena *arena, const char *path, Error *error);

/* Links are not followed. */
char *path_absolute(Arena *arena, const char *path, Error *error);

bool path_is_folder(const char *path);

/* Whether both exist, and are one file under any names. */
bool path_is_same_file(const char *a, const char *b);

/* Whether `name`, joined to any folder, names a file inside it: relative, and without "..". */
bool path_stays_inside(const char *name);

typedef LIST(const char *) FileList;

/* Adds the paths of the entries whose names end with `suffix`, sorted. It leaves out the "._" files
 * in which macOS keeps attributes. */
bool folder_list(Arena *arena, const char *folder, const char *suffix, FileList *paths,
                 Error *error);

/* Like mkdir -p. */
bool folder_create(const char *path, Error *error);

/* A new private folder under TMPDIR, as an absolute path. When this process releases the arena,
 * the folder is removed with all that it holds. */
const char *folder_temporary(Arena *arena, Error *error);

/* The same in `parent`, with a name that starts with `stem`. */
const char *folder_temporary_in(Arena *arena, const char *parent, const char *stem, Error *error);

/* Opens a regular file. Anything else is refused, since a pipe or device could hang the reader. */
FILE *file_open(const char *path, Error *error);

/* Fresh pages, as mmap's `protection` and `sharing` say, until the arena is released. */
uint8_t *pages_map(Arena *arena, size_t size, int protection, int sharing, Error *error);

/* Maps a regular file, read-only, until the arena is released. */
bool file_map(Arena *arena, const char *path, Bytes *bytes, Error *error);

/* For telling formats apart; false if it cannot be read. It allocates nothing itself, so a lack of
 * memory need not make one format pass for another. */
bool file_passes(const char *path, bool (*test)(Bytes content));

/* stdout or stderr, if `path` is a link to it such as /dev/stdout. Otherwise NULL. */
FILE *standard_stream_at(const char *path);

/* Written under a temporary name, and renamed to `path` only when complete. */
typedef struct {
    FILE *stream; /* write errors need no checks: output_commit reports them */
    const char *path;
    char *temporary;
} OutputFile;

/* Creates missing folders. `path` must outlive the file. End with commit or discard. */
bool output_open(OutputFile *file, const char *path, Error *error);
bool output_commit(OutputFile *file, Error *error);
void output_discard(OutputFile *file);

bool file_write(const char *path, Bytes bytes, Error *error);

/* A stream into memory. It must not move while it is open. */
typedef struct {
    FILE *stream; /* write errors need no checks: memory_file_content reports them */
    char *data;
    size_t size, capacity;
    Error error; /* of a write */
} MemoryFile;

bool memory_file_open(MemoryFile *file, Error *error);

/* All that was written, with a zero byte after it. It lasts until the next write, or the close. */
bool memory_file_content(MemoryFile *file, Bytes *content, Error *error);
void memory_file_close(MemoryFile *file);
