#include "harness/cases/choose.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "harness/escape.h"

static bool keep_only(Selection *cases, const char *id, Error *error)
{
    for (size_t i = 0; i < cases->count; i++) {
        if (strcmp(cases->items[i].id, id) == 0) {
            *cases = (Selection){.items = &cases->items[i], .count = 1};
            return true;
        }
    }
    return FAIL(error, STATUS_BAD_INPUT, "no case has the id '%s'", id);
}

/* By id, as the JSON report spells it. */
static bool index_cases(const Selection *cases, Arena *arena, NameTable *table, Error *error)
{
    for (size_t i = 0; i < cases->count; i++) {
        const char *id = escape_copy(arena, cases->items[i].id, ESCAPE_UTF8, error);
        if (!id || !names_put(table, arena, id, &cases->items[i], error))
            return false;
    }
    return true;
}

static bool keep_failures(Selection *cases, const TestOptions *options, Arena *arena, Error *error)
{
    const char *path = options->last_report;
    Report last;
    NameTable table = {0};
    bool *wanted = arena_allocate(arena, cases->count + 1, sizeof *wanted, error);
    if (!wanted || !report_read_json(arena, path, &last, error) ||
        !index_cases(cases, arena, &table, error))
        return false;
    for (size_t i = 0; i < last.result_count; i++) {
        const Result *result = &last.results[i];
        if (!result_is_unexpected(result) && !result->is_error)
            continue;
        const SelectedCase *found = names_find(&table, result->id);
        if (found)
            wanted[found - cases->items] = true;
        else if (!options->filter && !options->only_case)
            return FAIL(error, STATUS_BAD_INPUT, "%s: its case '%s' is not among those given", path,
                        result->id);
    }
    size_t kept = 0;
    for (size_t i = 0; i < cases->count; i++)
        if (wanted[i])
            cases->items[kept++] = cases->items[i];
    cases->count = kept;
    return kept > 0 || FAIL(error, STATUS_BAD_INPUT, "%s: has no failure to run again", path);
}

static void add_digest(Digest *sum, Bytes content)
{
    const Digest both[] = {*sum, digest_of(content)};
    *sum = digest_of((Bytes){(const uint8_t *)both, sizeof both});
}

/* A file counts by its content, and a folder by its manifest if it has one. */
static bool add_source(Digest *sum, const char *operand, Error *error)
{
    Arena arena = {0};
    Bytes content;
    const char *path =
        path_is_folder(operand) ? path_join(&arena, operand, CHECKSUMS_NAME, error) : operand;
    const bool is_absent = path && access(path, F_OK) != 0;
    const bool is_read = path && !is_absent && file_map(&arena, path, &content, error);
    if (is_read)
        add_digest(sum, content);
    arena_release(&arena);
    return is_absent || is_read;
}

/* A file that cannot be read counts as absent: a program need only be executable. */
static void add_build(Digest *sum, const Backend *backend)
{
    for (size_t i = 0; i < backend->files.count; i++) {
        Arena arena = {0};
        Bytes content;
        Error ignored;
        if (file_map(&arena, backend->files.items[i], &content, &ignored))
            add_digest(sum, content);
        arena_release(&arena);
    }
}

static bool identify(const Selection *cases, const TestOptions *options, RunIdentity *identity,
                     Error *error)
{
    *identity = (RunIdentity){.case_count = cases->count, .settings = options->settings};
    for (size_t i = 0; i < cases->count; i++) {
        const char *id = cases->items[i].id;
        add_digest(&identity->ids, (Bytes){(const uint8_t *)id, strlen(id)});
    }
    for (size_t i = 0; i < options->backend_count; i++)
        add_build(&identity->builds, &options->backends[i]);
    for (size_t i = 0; i < options->recipe.operands.count; i++)
        if (!add_source(&identity->sources, options->recipe.operands.items[i], error))
            return false;
    return true;
}

bool choose_cases(const CaseStream *stream, const TestOptions *options, Arena *arena,
                  Selection *cases, RunIdentity *identity, Error *error)
{
    if (!stream_select(stream, options->filter, (Shard){0}, arena, cases, error) ||
        (options->only_case && !keep_only(cases, options->only_case, error)) ||
        (options->last_report && !keep_failures(cases, options, arena, error)) ||
        (options->shard.count > 0 && !identify(cases, options, identity, error)))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < cases->count; i++)
        if (shard_takes(options->shard, i))
            cases->items[kept++] = cases->items[i];
    cases->count = kept;
    return true;
}
