#include "harness/backends/manifest.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/file.h"
#include "formats/yaml.h"
#include "harness/backends/claims.h"
#include "harness/backends/exchange.h"
#include "harness/workers/subprocess.h"

enum { FORMAT_VERSION = 1 };

static bool located(const Item *item, Error *error)
{
    error_locate(error, "%s", item->key);
    item_locate(item, error);
    return false;
}

static bool check_keys(const Item *root, Error *error)
{
    static const char *const KEYS[] = {"format_version", "name",    "command",  "graph",
                                       "version",        "tensors", "profiles", "extensions",
                                       "level",          "timeout", NULL};
    const Item *item = item_member(root, "format_version");
    int64_t version = FORMAT_VERSION;
    if (!item_integer(item, 1, INT64_MAX, &version, error))
        return false;
    if (version > FORMAT_VERSION)
        return FAIL_AT(item, error,
                       "format_version %" PRId64
                       " is newer than this tosacheck, which reads version %d",
                       version, FORMAT_VERSION);
    return item_expect_keys(root, KEYS, error) && item_required(root, "name", error) &&
           item_required(root, "command", error) && item_required(root, "profiles", error);
}

static bool read_claim(const Item *item, Claim *claim, Backend *backend, Error *error)
{
    const char *word = NULL;
    return !item || (item_string(item, &word, error) &&
                     (claim(backend, word, error) || located(item, error)));
}

static bool read_claims(const Item *list, Claim *claim, Backend *backend, Error *error)
{
    bool ok = item_expect(list, ITEM_ARRAY, error);
    for (size_t i = 0; ok && i < item_count(list); i++) {
        const Item item = item_at(list, i);
        ok = read_claim(&item, claim, backend, error);
    }
    return ok;
}

/* Without quotes, YAML takes 0.80 for a number. */
static bool read_version(const Item *item, Backend *backend, Error *error)
{
    double number;
    Error not_a_number; /* apart, since the command prints whatever is left in `error` */
    if (!item || !item_real(item, &number, &not_a_number))
        return read_claim(item, claim_version, backend, error);
    char word[32];
    snprintf(word, sizeof word, "%g", number);
    return claim_version(backend, word, error) || located(item, error);
}

static bool read_timeout(const Item *item, Backend *backend, Error *error)
{
    backend->timeout = DEFAULT_TIMEOUT;
    return item_real(item, &backend->timeout, error) &&
           ((backend->timeout > 0 && isfinite(backend->timeout)) ||
            FAIL_AT(item, error, "'timeout' must be a positive number of seconds"));
}

static const char *read_argument(Arena *arena, const Item *item, Error *error)
{
    if (item->kind == ITEM_INTEGER)
        return arena_printf(arena, error, "%" PRId64, item->integer);
    if (item->kind != ITEM_STRING) {
        item_mismatch(item, "a list of strings (put quotes around \"{graph}\" or \"1.0\")", error);
        return NULL;
    }
    const char *text = NULL;
    return item_string(item, &text, error) &&
                   (check_placeholders(text, error) || located(item, error))
               ? text
               : NULL;
}

static const char *find_program(Arena *arena, const char *folder, const char *name, Error *error)
{
    const bool is_bare = !strchr(name, '/');
    const char *found = is_bare ? program_find(arena, name, error) : NULL;
    const char *beside = found ? NULL : path_join(arena, folder, name, error);
    if (beside)
        found = program_find(arena, beside, error);
    if (beside && !found && is_bare)
        error_locate(error, "%s is not on PATH", name);
    return found;
}

static bool read_command(Arena *arena, const Item *list, Runner *runner, Error *error)
{
    if (list->kind != ITEM_ARRAY || list->count == 0)
        return FAIL_AT(list, error, "'command' must be a list: the program, then each argument");
    const char **command = arena_allocate(arena, list->count + 1, sizeof *command, error);
    bool ok = command;
    for (size_t i = 0; ok && i < list->count; i++) {
        const Item item = item_at(list, i);
        ok = (command[i] = read_argument(arena, &item, error));
    }
    runner->command = command;
    return ok && ((command[0] = find_program(arena, runner->folder, command[0], error)) ||
                  located(list, error));
}

static bool read_runner(Arena *arena, const Item *root, const char *path, Backend *backend,
                        Error *error)
{
    static const char *const TENSOR_FORMATS[] = {"npy", "raw", NULL};
    Runner *runner = arena_allocate(arena, 1, sizeof *runner, error);
    const char *folder = runner ? path_parent(arena, path, error) : NULL;
    int tensors = 0;
    if (!folder || !item_choice(item_member(root, "tensors"), TENSOR_FORMATS, &tensors, error))
        return false;
    *runner = (Runner){.folder = path_absolute(arena, folder, error), .raw_tensors = tensors == 1};
    backend->settings = runner;
    return runner->folder && read_command(arena, item_member(root, "command"), runner, error);
}

/* The program may be only an interpreter, so any word of the command may name the backend's code.
 */
static bool list_files(Arena *arena, const char *path, Backend *backend, Error *error)
{
    const Runner *runner = backend->settings;
    for (const char *const *word = runner->command; *word; word++) {
        const char *file = path_join(arena, runner->folder, *word, error);
        if (!file || !LIST_PUSH(arena, &backend->files, file, error))
            return false;
    }
    return LIST_PUSH(arena, &backend->files, path, error);
}

bool manifest_open(Arena *arena, const char *path, Backend *backend, Error *error)
{
    static const BackendCalls CALLS = {.execute = exchange_execute};
    *backend = OUTSIDE_BACKEND;
    backend->description = path;
    backend->calls = &CALLS;
    const Item *root = yaml_read_file(arena, path, error);
    const Item *profiles = item_member(root, "profiles");
    return root && check_keys(root, error) &&
           read_claim(item_member(root, "name"), claim_name, backend, error) &&
           read_claim(item_member(root, "graph"), claim_graph, backend, error) &&
           read_claim(item_member(root, "level"), claim_level, backend, error) &&
           read_version(item_member(root, "version"), backend, error) &&
           read_claims(profiles, claim_profile, backend, error) &&
           (backend->features || FAIL_AT(profiles, error, "'profiles' is empty")) &&
           read_claims(item_member(root, "extensions"), claim_extension, backend, error) &&
           read_timeout(item_member(root, "timeout"), backend, error) &&
           read_runner(arena, root, path, backend, error) &&
           list_files(arena, path, backend, error);
}
