#include "harness/report/baseline.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "formats/yaml.h"
#include "harness/escape.h"

enum { FORMAT_VERSION = 1 };

static const char WILDCARDS[] = "*?[";

struct BaselineEntry {
    const char *pattern, *backend;
    const char *id; /* of the one case that the pattern stands for; NULL if it has wildcards */
    Expectation expected;
    BaselineEntry *next; /* with the same id */
    bool is_applied, has_held;
};

/* Patterns */

static bool find_id(Arena *arena, BaselineEntry *entry, Error *error)
{
    char *id = arena_allocate(arena, strlen(entry->pattern) + 1, 1, error), *end = id;
    for (const char *c = entry->pattern; id && *c; c++) {
        if (strchr(WILDCARDS, *c))
            return true;
        c += c[0] == '\\' && c[1];
        *end++ = *c;
    }
    entry->id = id;
    return id != NULL;
}

static const char *pattern_of(Arena *arena, const char *id, Error *error)
{
    char *pattern = arena_allocate(arena, strlen(id) + 1, 2, error);
    for (char *end = pattern; pattern && *id; id++) {
        if (*id == '\\' || strchr(WILDCARDS, *id))
            *end++ = '\\';
        *end++ = *id;
    }
    return pattern;
}

static BaselineEntry *find_single(const Baseline *baseline, const char *id, const char *backend)
{
    BaselineEntry *entry = names_find(&baseline->singles, id);
    while (entry && strcmp(entry->backend, backend) != 0)
        entry = entry->next;
    return entry;
}

static BaselineEntry *find_entry(const Baseline *baseline, const char *id, const char *backend)
{
    BaselineEntry *found = find_single(baseline, id, backend);
    for (size_t i = 0; !found && i < baseline->patterns.count; i++) {
        BaselineEntry *entry = baseline->patterns.items[i];
        if (strcmp(entry->backend, backend) == 0 && fnmatch(entry->pattern, id, 0) == 0)
            found = entry;
    }
    return found;
}

static bool add_entry(Baseline *baseline, Arena *arena, BaselineEntry model, Error *error)
{
    BaselineEntry *entry = arena_copy(arena, &model, 1, sizeof model, error);
    if (!entry || !LIST_PUSH(arena, &baseline->entries, entry, error))
        return false;
    if (!entry->id)
        return LIST_PUSH(arena, &baseline->patterns, entry, error);
    entry->next = names_find(&baseline->singles, entry->id);
    return names_put(&baseline->singles, arena, entry->id, entry, error);
}

/* Reading */

static bool read_words(const Item *object, const char *key, const char **text, Error *error)
{
    const Item *item = item_required(object, key, error);
    return item && item_string(item, text, error) &&
           (**text || FAIL_AT(item, error, "'%s' is empty", key));
}

static bool read_entry(Baseline *baseline, Arena *arena, const Item *item, Error *error)
{
    static const char *const KEYS[] = {"case", "backend", "verdict", "reason", NULL};
    BaselineEntry entry = {0};
    if (!item_expect_keys(item, KEYS, error) || !read_words(item, "case", &entry.pattern, error) ||
        !read_words(item, "backend", &entry.backend, error) ||
        !verdict_read(item, &entry.expected.verdict, error) ||
        !read_words(item, "reason", &entry.expected.reason, error) ||
        !find_id(arena, &entry, error))
        return false;
    if (entry.id && find_single(baseline, entry.id, entry.backend))
        return FAIL_AT(item, error, "case '%s' is listed twice for backend '%s'", entry.id,
                       entry.backend);
    return add_entry(baseline, arena, entry, error);
}

bool baseline_read(Arena *arena, const char *path, Baseline *baseline, Error *error)
{
    static const char *const KEYS[] = {"format_version", "entries", NULL};
    *baseline = (Baseline){0};
    const Item *root = yaml_read_file(arena, path, error);
    if (!root || !item_expect_keys(root, KEYS, error))
        return false;
    const Item *version = item_required(root, "format_version", error);
    int64_t number;
    if (!version || !item_integer(version, FORMAT_VERSION, FORMAT_VERSION, &number, error))
        return false;
    const Item *entries = item_required(root, "entries", error);
    if (!entries || (entries->kind != ITEM_NULL && !item_expect(entries, ITEM_ARRAY, error)))
        return false;
    for (size_t i = 0; i < entries->count; i++) {
        const Item item = item_at(entries, i);
        if (!read_entry(baseline, arena, &item, error))
            return false;
    }
    return true;
}

/* Applying */

bool baseline_apply(const Baseline *baseline, Arena *arena, Result *result, Error *error)
{
    result->expected = (Expectation){0};
    if (baseline->entries.count == 0 || result->is_error)
        return true;
    /* YAML holds only UTF-8, so an id is spelled as in the JSON report. */
    const char *id = escape_copy(arena, result->id, ESCAPE_UTF8, error);
    BaselineEntry *entry = id ? find_entry(baseline, id, result->backend) : NULL;
    if (entry) {
        result->expected = entry->expected;
        entry->is_applied = true;
        entry->has_held |= !result_is_unexpected(result);
    }
    return id != NULL;
}

size_t baseline_count_idle(const Baseline *baseline, const Report *report)
{
    size_t count = 0;
    for (size_t i = 0; i < baseline->entries.count; i++) {
        const BaselineEntry *entry = baseline->entries.items[i];
        for (size_t k = 0; !entry->is_applied && k < report->backend_count; k++)
            count += strcmp(entry->backend, report->backends[k].name) == 0;
    }
    return count;
}

/* Updating */

static void write_member(FILE *stream, const char *prefix, const char *text)
{
    fprintf(stream, "%s: \"", prefix);
    escape_print(stream, text, ESCAPE_YAML);
    fputs("\"\n", stream);
}

static bool write_baseline(const Baseline *baseline, const char *path, Error *error)
{
    OutputFile file;
    if (!output_open(&file, path, error))
        return false;
    fprintf(file.stream, "format_version: %d\nentries:%s\n", FORMAT_VERSION,
            baseline->entries.count ? "" : " []");
    for (size_t i = 0; i < baseline->entries.count; i++) {
        const BaselineEntry *entry = baseline->entries.items[i];
        write_member(file.stream, "  - case", entry->pattern);
        write_member(file.stream, "    backend", entry->backend);
        fprintf(file.stream, "    verdict: %s\n", verdict_name(entry->expected.verdict));
        write_member(file.stream, "    reason", entry->expected.reason);
    }
    return output_commit(&file, error);
}

static const char *reason_for(Arena *arena, const Result *result, Expectation old, Error *error)
{
    if (verdict_outcome(result->verdict) != OUTCOME_FAILED)
        return "an exception to a pattern";
    if (old.reason && verdict_outcome(old.verdict) == OUTCOME_FAILED)
        return old.reason;
    return arena_printf(arena, error, "unexplained: %s", result->message);
}

static bool expect_result(Baseline *baseline, Arena *arena, Result *result, Error *error)
{
    const Expectation old = result->expected;
    if (!baseline_apply(baseline, arena, result, error))
        return false;
    if (!result_is_unexpected(result))
        return true;
    result->expected = (Expectation){result->verdict, reason_for(arena, result, old, error)};
    BaselineEntry entry = {.id = escape_copy(arena, result->id, ESCAPE_UTF8, error),
                           .backend = result->backend,
                           .expected = result->expected,
                           .is_applied = true};
    entry.pattern = entry.id ? pattern_of(arena, entry.id, error) : NULL;
    return entry.pattern && entry.expected.reason && add_entry(baseline, arena, entry, error);
}

bool baseline_update(Baseline *baseline, Arena *arena, const char *path, Report *report,
                     Error *error)
{
    if (report_tally(report, NULL).unexpected == 0 && access(path, F_OK) == 0)
        return true;
    const Baseline old = *baseline;
    *baseline = (Baseline){0};
    for (size_t i = 0; i < old.entries.count; i++) {
        const BaselineEntry *entry = old.entries.items[i];
        const bool covers_more = !entry->is_applied || (!entry->id && !report_is_whole(report));
        if ((entry->has_held || covers_more) && !add_entry(baseline, arena, *entry, error))
            return false;
    }
    for (size_t i = 0; i < report->result_count; i++)
        if (!expect_result(baseline, arena, &report->results[i], error))
            return false;
    return write_baseline(baseline, path, error);
}
