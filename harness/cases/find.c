/* The walk is our own, since glibc's fts crashes when an allocation fails. */
#include "harness/cases/case.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "formats/checksums.h"

enum { MOST_VISITS = 100 }; /* pairs of links could otherwise double the walk at each level */

typedef struct Entry {
    const char *path;
    const struct Entry *parent; /* NULL where the search began */
    NameTable *visits;          /* to each folder so far */
    struct stat info;
} Entry;

static bool visit(Arena *arena, Entry entry, PathList *paths, Error *error);

static bool add_path(Arena *arena, const char *path, PathList *paths, Error *error)
{
    const char *copy = arena_printf(arena, error, "%s", path);
    return copy && LIST_PUSH(arena, paths, copy, error);
}

static bool is_wanted(const char *name)
{
    const char *dot = strrchr(name, '.');
    return (dot && strcmp(dot, ".json5") == 0) || strcmp(name, CHECKSUMS_NAME) == 0;
}

static bool links_back(const Entry *folder)
{
    for (const Entry *above = folder->parent; above; above = above->parent)
        if (above->info.st_dev == folder->info.st_dev && above->info.st_ino == folder->info.st_ino)
            return true;
    return false;
}

static bool count_visit(Arena *arena, const Entry *folder, Error *error)
{
    const char *key = arena_printf(arena, error, "%jx:%jx", (uintmax_t)folder->info.st_dev,
                                   (uintmax_t)folder->info.st_ino);
    int *count = key ? names_find(folder->visits, key) : NULL;
    if (key && !count)
        count = arena_allocate(arena, 1, sizeof *count, error);
    return count && names_put(folder->visits, arena, key, count, error) &&
           (++*count <= MOST_VISITS ||
            FAIL(error, STATUS_LIMIT, "%s: links lead to this folder more than %d times",
                 folder->path, MOST_VISITS));
}

static bool visit_folder(Arena *arena, const Entry *folder, PathList *paths, Error *error)
{
    if (strcmp(basename(folder->path), UNFINISHED_VECTORS_NAME) == 0)
        return FAIL(error, STATUS_BAD_INPUT, "%s: gen has not finished writing these vectors",
                    folder->path);
    const char *descriptor = path_join(arena, folder->path, CASE_DESCRIPTOR_NAME, error);
    if (!descriptor)
        return false;
    /* All else in the folder belongs to this case. */
    if (faccessat(AT_FDCWD, descriptor, F_OK, AT_SYMLINK_NOFOLLOW) == 0)
        return add_path(arena, folder->parent ? descriptor : folder->path, paths, error);

    FileList entries = {0};
    bool ok =
        count_visit(arena, folder, error) && folder_list(arena, folder->path, "", &entries, error);
    for (size_t i = 0; ok && i < entries.count; i++)
        ok =
            visit(arena, (Entry){entries.items[i], folder, .visits = folder->visits}, paths, error);
    return ok;
}

static bool visit(Arena *arena, Entry entry, PathList *paths, Error *error)
{
    const char *path = entry.path;
    /* A broken link counts as a file, so that a wanted one is reported when it is read. */
    if (stat(path, &entry.info) != 0 && lstat(path, &entry.info) != 0)
        return FAIL_ERRNO(error, "%s: cannot open", path);
    if (S_ISDIR(entry.info.st_mode))
        return links_back(&entry) || visit_folder(arena, &entry, paths, error);
    return (entry.parent && !is_wanted(basename(path))) || add_path(arena, path, paths, error);
}

bool is_bare_model_folder(const char *folder)
{
    char descriptor[FILENAME_MAX];
    snprintf(descriptor, sizeof descriptor, "%s/" CASE_DESCRIPTOR_NAME, folder);
    return faccessat(AT_FDCWD, descriptor, F_OK, AT_SYMLINK_NOFOLLOW) != 0 &&
           is_source_model(folder);
}

bool case_find(Arena *arena, const char *path, PathList *paths, Error *error)
{
    const size_t earlier = paths->count;
    /* Each result must start with `path`, and joining drops a bare ".". */
    const Entry root = {strcmp(path, ".") == 0 ? "./" : path, .visits = &(NameTable){0}};
    if (!visit(arena, root, paths, error))
        return false;
    /* A model that lies beside cases must not hide them. */
    for (size_t i = earlier; i < paths->count; i++)
        if (strcmp(basename(paths->items[i]), CHECKSUMS_NAME) != 0)
            return true;
    return !is_bare_model_folder(path) || add_path(arena, path, paths, error);
}
