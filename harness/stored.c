#include "harness/stored.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

typedef struct {
    Arena *arena;
    const char *path;
    const char *folder; /* that `path` names or describes, resolved; NULL for any other file */
    NameTable listed;   /* the descriptors, from `path`, that came from manifests */
    StoredCases *cases;
    Error *error;
} Search;

static bool is_named(const char *path, const char *name)
{
    return strcmp(basename(path), name) == 0;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *without_extension(const Search *search, const char *file)
{
    const char *last_part = basename(file), *dot = strrchr(last_part, '.');
    return dot && dot > last_part
               ? arena_printf(search->arena, search->error, "%.*s", (int)(dot - file), file)
               : file;
}

/* `file` is the descriptor, from the folder that is searched; "" if that is a file. */
static bool add_case(Search *search, const char *file, StoredCase stored)
{
    stored.is_alone = !*file || strcmp(file, CASE_DESCRIPTOR_NAME) == 0;
    stored.path = stored.is_alone ? search->path
                                  : path_join(search->arena, search->path, file, search->error);
    if (stored.is_alone)
        stored.name = search->folder ? basename(search->folder)
                                     : without_extension(search, basename(search->path));
    else if (is_named(file, CASE_DESCRIPTOR_NAME))
        stored.name = path_parent(search->arena, file, search->error);
    else
        stored.name = without_extension(search, file);
    return stored.path && stored.name &&
           LIST_PUSH(search->arena, search->cases, stored, search->error);
}

/* The files in the folder of a descriptor, which lie around it since the list is sorted. */
static StoredCase listed_case(const Checksums *all, const Checksum *descriptor, const char *folder)
{
    const size_t length = strlen(descriptor->file) - strlen(CASE_DESCRIPTOR_NAME);
    const Checksum *first = descriptor, *end = descriptor;
    while (first > all->items && strncmp(first[-1].file, descriptor->file, length) == 0)
        first--;
    while (end < all->items + all->count && strncmp(end->file, descriptor->file, length) == 0)
        end++;
    return (StoredCase){
        .manifest_folder = folder, .checksums = first, .checksum_count = (size_t)(end - first)};
}

/* Adds the cases that the manifest in `folder` lists. A file's path from the folder that is
 * searched has `added` in place of `removed` at its start; without that start, it is elsewhere. */
static bool add_listed(Search *search, const char *folder, const char *removed, const char *added)
{
    Arena *arena = search->arena;
    Checksums all;
    const char *manifest = path_join(arena, folder, CHECKSUMS_NAME, search->error);
    if (!manifest || !checksums_read(arena, manifest, &all, search->error))
        return false;
    for (size_t i = 0; i < all.count; i++) {
        const Checksum *entry = &all.items[i];
        if (!is_named(entry->file, CASE_DESCRIPTOR_NAME) || !starts_with(entry->file, removed))
            continue;
        char *file = path_join(arena, added, entry->file + strlen(removed), search->error);
        if (file && names_find(&search->listed, file))
            continue;
        if (!file || !names_put(&search->listed, arena, file, file, search->error) ||
            !add_case(search, file, listed_case(&all, entry, folder)))
            return false;
    }
    return true;
}

static bool add_listed_above(Search *search)
{
    Arena *arena = search->arena;
    const char *whole = arena_printf(arena, search->error, "%s/", search->folder);
    for (const char *slash = whole; slash && slash[1]; slash = strchr(slash + 1, '/')) {
        const char *folder =
            arena_printf(arena, search->error, "%.*s", (int)(slash + 1 - whole), whole);
        const char *manifest =
            folder ? path_join(arena, folder, CHECKSUMS_NAME, search->error) : NULL;
        if (!manifest ||
            (access(manifest, R_OK) == 0 && !add_listed(search, folder, slash + 1, "")))
            return false;
    }
    return whole != NULL;
}

static const char *from_search(const Search *search, const char *found)
{
    const char *rest = found + strlen(search->path);
    rest += strspn(rest, "/");
    return !*rest && search->folder ? CASE_DESCRIPTOR_NAME : rest;
}

static bool add_listed_below(Search *search, const char *manifest)
{
    const char *folder = path_parent(search->arena, manifest, search->error);
    const char *added = path_parent(search->arena, from_search(search, manifest), search->error);
    return folder && added && add_listed(search, folder, "", added);
}

static bool add_found(Search *search, const PathList *found)
{
    for (size_t i = 0; i < found->count; i++)
        if (is_named(from_search(search, found->items[i]), CHECKSUMS_NAME) &&
            !add_listed_below(search, found->items[i]))
            return false;
    for (size_t i = 0; i < found->count; i++) {
        const char *file = from_search(search, found->items[i]);
        if (!is_named(file, CHECKSUMS_NAME) && !names_find(&search->listed, file) &&
            !add_case(search, file, (StoredCase){0}))
            return false;
    }
    return true;
}

static bool resolve_folder(Search *search)
{
    const char *folder = search->path;
    if (!path_is_folder(folder)) {
        if (!is_named(folder, CASE_DESCRIPTOR_NAME))
            return true;
        folder = path_parent(search->arena, folder, search->error);
        if (!folder)
            return false;
    }
    char *resolved = realpath(folder, NULL);
    search->folder = resolved;
    return resolved ? arena_defer(search->arena, free, resolved, search->error)
                    : FAIL_ERRNO(search->error, "%s", folder);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const StoredCase *)a)->name, ((const StoredCase *)b)->name);
}

bool stored_find(Arena *arena, const char *path, StoredCases *cases, Error *error)
{
    *cases = (StoredCases){0};
    if (access(path, F_OK) != 0)
        return FAIL_ERRNO(error, "%s", path);
    Search search = {.arena = arena, .path = path, .cases = cases, .error = error};
    PathList found = {0};
    if (!case_find(arena, path, &found, error) || !resolve_folder(&search) ||
        (search.folder && !add_listed_above(&search)) || !add_found(&search, &found))
        return false;
    if (cases->count == 0)
        return FAIL(error, STATUS_BAD_INPUT, "%s: holds no desc.json or .json5 descriptor", path);
    qsort(cases->items, cases->count, sizeof(StoredCase), by_name);
    return true;
}

bool stored_load(const StoredCase *stored, const CaseOptions *options, Case *test, Error *error)
{
    *test = (Case){0};
    for (size_t i = 0; i < stored->checksum_count; i++)
        if (!checksum_holds(&stored->checksums[i], stored->manifest_folder, error))
            return false;
    CaseOptions loading = *options;
    loading.read_goldens = true;
    return case_load(test, stored->path, &loading, error);
}
