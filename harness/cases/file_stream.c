#include "harness/cases/file_stream.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "harness/cases/stored.h"

typedef struct {
    const char *id;
    const StoredCase *stored;
} Entry;

typedef struct {
    LIST(Entry) cases;
    CaseOptions options;
} Source;

static const char *below_folder(const char *path, const char *folder)
{
    const size_t length = strlen(folder);
    if (length < 2 || strncmp(path, folder, length) != 0 || (path[length] && path[length] != '/'))
        return path;
    return path + length + strspn(path + length, "/");
}

static const char *id_of(Arena *arena, const char *path, const char *current_folder, Error *error)
{
    path = below_folder(path, current_folder);
    if (strcmp(basename(path), CASE_DESCRIPTOR_NAME) == 0)
        path = path_parent(arena, path, error);
    return path ? path_tidy(arena, path, error) : NULL;
}

static int compare_ids(const void *a, const void *b)
{
    return strcmp(((const Entry *)a)->id, ((const Entry *)b)->id);
}

static void sort_and_drop_repeats(Source *source)
{
    Entry *cases = source->cases.items;
    if (source->cases.count == 0)
        return;
    qsort(cases, source->cases.count, sizeof *cases, compare_ids);
    size_t kept = 1;
    for (size_t i = 1; i < source->cases.count; i++)
        if (compare_ids(&cases[i], &cases[kept - 1]) != 0)
            cases[kept++] = cases[i];
    source->cases.count = kept;
}

static bool add_cases(Arena *arena, Source *source, const char *path, const char *current_folder,
                      Error *error)
{
    StoredCases found;
    if (!stored_find(arena, path, &found, error) ||
        !stored_split_layers(arena, &found, &source->options.choices, error))
        return false;
    for (size_t i = 0; i < found.count; i++) {
        Entry entry = {id_of(arena, found.items[i].path, current_folder, error), &found.items[i]};
        if (entry.id && entry.stored->layer)
            entry.id = path_join(arena, entry.id, entry.stored->layer_id, error);
        if (!entry.id || !LIST_PUSH(arena, &source->cases, entry, error))
            return false;
    }
    return true;
}

static const char *id(const void *source, size_t index, Arena *arena, Error *error)
{
    (void)arena, (void)error;
    return ((const Source *)source)->cases.items[index].id;
}

static bool load(const void *source, size_t index, Case *test, Error *error)
{
    const Source *files = source;
    return stored_load(files->cases.items[index].stored, &files->options, test, error);
}

bool file_stream_open(Arena *arena, const char *const *paths, size_t path_count,
                      const CaseOptions *options, CaseStream *stream, Error *error)
{
    Source *source = arena_allocate(arena, 1, sizeof *source, error);
    if (!source)
        return false;
    source->options = *options;

    char buffer[PATH_MAX];
    const char *current_folder = getcwd(buffer, sizeof buffer) ? buffer : "";
    for (size_t i = 0; i < path_count; i++)
        if (!add_cases(arena, source, paths[i], current_folder, error))
            return false;
    sort_and_drop_repeats(source);
    *stream = (CaseStream){source->cases.count, source, id, load};
    return true;
}
