#include "harness/case.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "formats/checksums.h"

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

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

static bool visit_folder(Arena *arena, FTS *walk, FTSENT *folder, PathList *paths, Error *error)
{
    if (strcmp(folder->fts_name, UNFINISHED_VECTORS_NAME) == 0)
        return FAIL(error, STATUS_BAD_INPUT, "%s: gen has not finished writing these vectors",
                    folder->fts_path);
    const char *descriptor = path_join(arena, folder->fts_path, CASE_DESCRIPTOR_NAME, error);
    if (!descriptor)
        return false;
    if (faccessat(AT_FDCWD, descriptor, F_OK, AT_SYMLINK_NOFOLLOW) != 0)
        return true;
    /* All else in the folder belongs to this case. */
    fts_set(walk, folder, FTS_SKIP);
    return add_path(arena, folder->fts_level == 0 ? folder->fts_path : descriptor, paths, error);
}

static bool visit(Arena *arena, FTS *walk, FTSENT *entry, PathList *paths, Error *error)
{
    switch (entry->fts_info) {
    case FTS_D: return visit_folder(arena, walk, entry, paths, error);
    case FTS_DP:
    case FTS_DC: return true; /* a folder that is done, or a link back to one */
    case FTS_DNR:
    case FTS_ERR:
    case FTS_NS:
        errno = entry->fts_errno;
        return FAIL_ERRNO(error, "%s: cannot open", entry->fts_path);
    default:
        return (entry->fts_level > 0 && !is_wanted(entry->fts_name)) ||
               add_path(arena, entry->fts_path, paths, error);
    }
}

bool case_find(Arena *arena, const char *path, PathList *paths, Error *error)
{
    char *const roots[] = {(char *)path, NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!walk)
        return FAIL_ERRNO(error, "%s: cannot open", path);
    bool ok = true;
    while (ok) {
        errno = 0;
        FTSENT *entry = fts_read(walk);
        if (!entry) {
            ok = errno == 0 || FAIL_ERRNO(error, "%s: cannot list", path);
            break;
        }
        ok = visit(arena, walk, entry, paths, error);
    }
    fts_close(walk);
    return ok;
}
