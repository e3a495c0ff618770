#include "harness/report/merge.h"

#include <stdlib.h>
#include <string.h>

#include "base/version.h"

typedef struct {
    const char *path;
    Report report;
    size_t taken; /* of its results */
} Part;

static bool read_part(Arena *arena, Part *part, Error *error)
{
    const Report *report = &part->report;
    if (!report_read_json(arena, part->path, &part->report, error))
        return false;
    if (strcmp(report->written_by, TOSACHECK_VERSION) != 0)
        return FAIL(error, STATUS_BAD_INPUT, "%s: was written by tosacheck %s, and this is %s",
                    part->path, report->written_by, TOSACHECK_VERSION);
    if (report->shard.count == 0)
        return FAIL(error, STATUS_BAD_INPUT, "%s: is not from a run with --shard", part->path);
    return report->complete || FAIL(error, STATUS_BAD_INPUT, "%s: shard %zu/%zu was cut short",
                                    part->path, report->shard.number, report->shard.count);
}

static bool have_same_backends(const Report *a, const Report *b)
{
    bool same = a->backend_count == b->backend_count &&
                a->identity.tests_reference == b->identity.tests_reference;
    for (size_t i = 0; same && i < a->backend_count; i++) {
        const Backend *x = &a->backends[i], *y = &b->backends[i];
        same = strcmp(x->name, y->name) == 0 && x->features == y->features &&
               !x->obstacle == !y->obstacle;
    }
    return same;
}

static bool check_same_run(const Report *own, const Report *other, Error *error)
{
    const RunIdentity *a = &own->identity, *b = &other->identity;
    if (own->shard.count != other->shard.count)
        return FAIL(error, STATUS_BAD_INPUT, "it is one of %zu shards, not of %zu",
                    own->shard.count, other->shard.count);
    if (strcmp(a->settings, b->settings) != 0)
        return FAIL(error, STATUS_BAD_INPUT, "it has '%s', not '%s'", a->settings, b->settings);
    if (a->case_count != b->case_count || strcmp(a->ids.text, b->ids.text) != 0 ||
        own->is_filtered != other->is_filtered)
        return FAIL(error, STATUS_BAD_INPUT,
                    "it has another suite or filter (%zu and %zu cases in all)", a->case_count,
                    b->case_count);
    if (strcmp(a->sources.text, b->sources.text) != 0)
        return FAIL(error, STATUS_BAD_INPUT, "its suite or cases were read from other content");
    return have_same_backends(own, other) ||
           FAIL(error, STATUS_BAD_INPUT, "its backends, or what they claim, differ");
}

static int by_number(const void *a, const void *b)
{
    const size_t x = ((const Part *)a)->report.shard.number;
    const size_t y = ((const Part *)b)->report.shard.number;
    return (x > y) - (x < y);
}

static bool sort_and_check(Part *parts, size_t count, Error *error)
{
    for (size_t i = 1; i < count; i++)
        if (!check_same_run(&parts[i].report, &parts[0].report, error))
            return FAIL_IN(error, "%s: is from another run than %s", parts[i].path, parts[0].path);
    qsort(parts, count, sizeof *parts, by_number);
    const size_t wanted = parts[0].report.shard.count;
    for (size_t i = 1; i < count; i++)
        if (by_number(&parts[i - 1], &parts[i]) == 0)
            return FAIL(error, STATUS_BAD_INPUT, "shard %zu/%zu is repeated: %s and %s",
                        parts[i].report.shard.number, wanted, parts[i - 1].path, parts[i].path);
    size_t present = 0;
    while (present < count && parts[present].report.shard.number == present + 1)
        present++;
    return present == wanted ||
           FAIL(error, STATUS_BAD_INPUT, "shard %zu/%zu is missing; %zu of the %zu were given",
                present + 1, wanted, count, wanted);
}

/* Not an error, since machines of unlike kinds need builds of their own. */
static void note_other_builds(const Part *parts, size_t count, FILE *log)
{
    const Report *known = NULL;
    for (const Part *part = parts; part < parts + count; part++) {
        const char *builds = part->report.identity.builds.text;
        if (*builds && !known)
            known = &part->report;
        else if (*builds && strcmp(builds, known->identity.builds.text) != 0)
            fprintf(log,
                    "note: shard %zu/%zu tested another build of a backend than shard %zu/%zu\n",
                    part->report.shard.number, count, known->shard.number, count);
    }
}

static bool take_case(Part *part, Report *whole, Error *error)
{
    const Report *report = &part->report;
    if (part->taken == report->result_count)
        return FAIL(error, STATUS_BAD_INPUT, "%s: lacks cases of its shard", part->path);
    const char *id = report->results[part->taken].id;
    while (part->taken < report->result_count && strcmp(report->results[part->taken].id, id) == 0) {
        Result *result = &whole->results[whole->result_count++];
        *result = report->results[part->taken++];
        result->id = id;
    }
    return true;
}

/* Takes the cases back in the order in which they were dealt out. */
static bool join(Arena *arena, Part *parts, size_t count, Report *whole, Error *error)
{
    const Report *first = &parts[0].report;
    *whole = (Report){.backends = first->backends,
                      .backend_count = first->backend_count,
                      .is_filtered = first->is_filtered,
                      .complete = true};
    size_t room = 1;
    for (size_t i = 0; i < count; i++) {
        room += parts[i].report.result_count;
        whole->has_baseline |= parts[i].report.has_baseline;
        coverage_merge(&whole->coverage, &parts[i].report.coverage);
    }
    whole->results = arena_allocate(arena, room, sizeof(Result), error);
    if (!whole->results)
        return false;
    for (size_t i = 0; i < first->identity.case_count; i++)
        if (!take_case(&parts[i % count], whole, error))
            return false;
    for (size_t i = 0; i < count; i++)
        if (parts[i].taken < parts[i].report.result_count)
            return FAIL(error, STATUS_BAD_INPUT, "%s: has cases beyond its shard", parts[i].path);
    return true;
}

static bool read_whole(Arena *arena, const PathList *paths, Report *whole, FILE *log, Error *error)
{
    if (paths->count == 0)
        return FAIL(error, STATUS_BAD_INPUT, "there is no report to merge");
    Part *parts = arena_allocate(arena, paths->count, sizeof *parts, error);
    for (size_t i = 0; parts && i < paths->count; i++) {
        parts[i].path = paths->items[i];
        if (!read_part(arena, &parts[i], error))
            return false;
    }
    if (!parts || !sort_and_check(parts, paths->count, error))
        return false;
    note_other_builds(parts, paths->count, log);
    return join(arena, parts, paths->count, whole, error);
}

ExitStatus merge_reports(Arena *arena, const PathList *paths, ReportFiles files, FILE *log,
                         Error *error)
{
    Baseline baseline;
    Report whole;
    if (!conclusion_prepare(arena, &files, paths, &baseline, error) ||
        !read_whole(arena, paths, &whole, log, error))
        return EXIT_TROUBLE;
    Console console = {.stream = log};
    for (size_t i = 0; i < whole.result_count; i++) {
        if (files.baseline_path && !baseline_apply(&baseline, arena, &whole.results[i], error))
            return EXIT_TROUBLE;
        console_print_result(&console, &whole.results[i]);
    }
    return conclude(arena, &files, &baseline, &whole, &console, error);
}
