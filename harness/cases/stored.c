#include "harness/cases/stored.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "harness/cases/output_names.h"
#include "lower/dfloat11/layers.h"

typedef struct {
    Arena *arena;
    const char *path;
    const char *folder; /* that `path` names or describes, resolved; NULL for any other file */
    NameTable listed;   /* the descriptors, from `path`, that came from manifests */
    const char *blank_manifest;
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
    if (all.count == 0)
        search->blank_manifest = manifest;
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
            !add_case(search, file, (StoredCase){.blank_manifest = search->blank_manifest}))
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

bool stored_check_names(const StoredCases *cases, Error *error)
{
    for (size_t i = 1; i < cases->count; i++) {
        const StoredCase *a = &cases->items[i - 1], *b = a + 1;
        if (by_name(a, b) == 0)
            return FAIL(error, STATUS_BAD_INPUT, "%s and %s: both are named '%s'; rename one",
                        a->path, b->path, a->name);
    }
    return true;
}

/* As in a URL, so that a name from a file makes exactly one folder, and no other name makes it. */
static const char *as_path_part(Arena *arena, const char *name, Error *error)
{
    char *part = arena_allocate(arena, strlen(name) + 1, sizeof "%2F", error);
    size_t length = 0;
    for (const char *c = name; part && *c; c++) {
        const unsigned char byte = (unsigned char)*c;
        const bool is_plain = byte >= ' ' && !strchr("/\\%", byte) && (byte != '.' || c > name);
        length += (size_t)snprintf(part + length, sizeof "%2F", is_plain ? "%c" : "%%%02X", byte);
    }
    return part;
}

/* A number sets apart a name that is too long, or that differs from another only by capitals. */
static const char *layer_id(Arena *arena, NameTable *taken, const char *name, size_t number,
                            Error *error)
{
    enum { KEPT_BYTES = 200, MOST_BYTES = NAME_MAX - sizeof "-sparse" }; /* which gen adds */
    const char *part = as_path_part(arena, name, error);
    char *lower = part ? name_in_lower_case(arena, part, error) : NULL;
    if (!lower)
        return NULL;
    const size_t length = strlen(part);
    if (length > 0 && length <= MOST_BYTES && !names_find(taken, lower))
        return names_put(taken, arena, lower, lower, error) ? part : NULL;
    size_t kept = length < KEPT_BYTES ? length : KEPT_BYTES;
    while (kept > 0 && (part[kept] & 0xc0) == 0x80) /* inside a character */
        kept--;
    return arena_printf(arena, error, "%.*s%%-%zu", (int)kept, part, number);
}

static bool add_layers(Arena *arena, const StoredCase *model, const ModelChoices *choices,
                       StoredCases *cases, Error *error)
{
    Arena scratch = {0};
    LayerPlan plan;
    NameTable ids = {0};
    bool ok = layers_plan(&scratch, model->path, choices, &plan, error);
    for (size_t i = 0; ok && i < plan.layers.count; i++) {
        StoredCase one = *model;
        one.layer = arena_printf(arena, error, "%s", plan.layers.items[i].name);
        one.layer_id = one.layer ? layer_id(arena, &ids, one.layer, i + 1, error) : NULL;
        one.name = one.layer_id ? path_join(arena, model->name, one.layer_id, error) : NULL;
        ok = one.name && LIST_PUSH(arena, cases, one, error);
    }
    arena_release(&scratch);
    return ok;
}

bool stored_split_layers(Arena *arena, StoredCases *cases, const ModelChoices *choices,
                         Error *error)
{
    const StoredCase *only = cases->items;
    if (cases->count != 1 || !only->is_alone || !is_dfloat_model(only->path) ||
        (path_is_folder(only->path) && !is_bare_model_folder(only->path)))
        return true;
    *cases = (StoredCases){0};
    return add_layers(arena, only, choices, cases, error);
}

bool stored_load(const StoredCase *stored, const CaseOptions *options, Case *test, Error *error)
{
    *test = (Case){0};
    for (size_t i = 0; i < stored->checksum_count; i++)
        if (!checksum_holds(&stored->checksums[i], stored->manifest_folder, error))
            return false;
    CaseOptions loading = *options;
    loading.read_goldens = true;
    if (stored->layer)
        loading.choices.function = stored->layer;
    if (!case_load(test, stored->path, &loading, error))
        return false;
    /* Another program's file of that name is no concern, unless our vectors lie with it. */
    return !test->is_vector || !stored->blank_manifest || stored->is_alone ||
           FAIL(error, STATUS_BAD_INPUT, "%s: has lost its first line, so cases may be lost too",
                stored->blank_manifest);
}
