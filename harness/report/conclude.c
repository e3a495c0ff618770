#include "harness/report/conclude.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "harness/report/html.h"

/* Before the run */

static bool prepare_file(Arena *arena, const char **path, Error *error)
{
    struct stat info;
    /* Trying a pipe would end its reader. */
    if (!*path || standard_stream_at(*path) || (stat(*path, &info) == 0 && S_ISFIFO(info.st_mode)))
        return true;
    /* The report replaces what a link points to, and never the link. */
    char *target = realpath(*path, NULL);
    if (target && !arena_defer(arena, free, target, error))
        return false;
    *path = target ? target : *path;

    OutputFile file;
    if (!output_open(&file, *path, error))
        return false;
    output_discard(&file);
    return true;
}

/* Their folders exist, but the files may not. */
static bool are_one_file(Arena *arena, const char *a, const char *b)
{
    Error error;
    if (!a || !b || strcmp(basename(a), basename(b)) != 0)
        return false;
    const char *first = path_parent(arena, a, &error), *second = path_parent(arena, b, &error);
    return first && second && path_is_same_file(first, second);
}

/* Whether it is a regular file that holds something else than an earlier report. */
static bool is_worth_keeping(const char *path)
{
    struct stat info;
    Error error;
    FILE *stream = stat(path, &info) == 0 && S_ISREG(info.st_mode) ? file_open(path, &error) : NULL;
    if (!stream)
        return false;
    char start[80] = {0};
    const bool is_empty = fread(start, 1, sizeof start - 1, stream) == 0;
    fclose(stream);
    return !is_empty && !strstr(start, "\n  \"tosacheck\": ") &&
           !strstr(start, "<testsuites name=\"tosacheck\"") && !strstr(start, HTML_REPORT_MARK);
}

static bool lies_in(const char *resolved_path, const char *folder)
{
    char resolved[PATH_MAX];
    const size_t length = realpath(folder, resolved) ? strlen(resolved) : 0;
    return length > 0 && strncmp(resolved_path, resolved, length) == 0 &&
           resolved_path[length] == '/';
}

static bool refuse_overwriting(const char *path, Error *error)
{
    return FAIL(error, STATUS_BAD_INPUT, "%s: is an input of this run, and would be overwritten",
                path);
}

static bool spares_inputs(const char *path, const PathList *inputs, Error *error)
{
    for (size_t i = 0; path && i < inputs->count; i++)
        if (path_is_same_file(path, inputs->items[i]))
            return refuse_overwriting(inputs->items[i], error);
    return true;
}

static bool prepare_report(Arena *arena, const char **path, const char *baseline_path,
                           const PathList *inputs, Error *error)
{
    if (!*path)
        return true;
    if (!prepare_file(arena, path, error) || !spares_inputs(*path, inputs, error))
        return false;
    if (baseline_path &&
        (path_is_same_file(*path, baseline_path) || are_one_file(arena, *path, baseline_path)))
        return refuse_overwriting(baseline_path, error);
    for (size_t i = 0; i < inputs->count; i++)
        if (lies_in(*path, inputs->items[i]) && is_worth_keeping(*path))
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s: lies among the inputs in %s, is no report, and would be overwritten",
                        *path, inputs->items[i]);
    return true;
}

static bool prepare_baseline(Arena *arena, ReportFiles *files, const PathList *inputs,
                             Baseline *baseline, Error *error)
{
    *baseline = (Baseline){0};
    if (!files->baseline_path)
        return !files->updates_baseline ||
               FAIL(error, STATUS_BAD_INPUT, "--update-baseline needs --baseline FILE");
    if (!files->updates_baseline)
        return baseline_read(arena, files->baseline_path, baseline, error);
    return spares_inputs(files->baseline_path, inputs, error) &&
           (access(files->baseline_path, F_OK) != 0 ||
            baseline_read(arena, files->baseline_path, baseline, error)) &&
           prepare_file(arena, &files->baseline_path, error);
}

bool conclusion_prepare(Arena *arena, ReportFiles *files, const PathList *inputs,
                        Baseline *baseline, Error *error)
{
    if (!prepare_baseline(arena, files, inputs, baseline, error))
        return false;
    const char **const paths[] = {&files->json_path, &files->junit_path, &files->html_path};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (!prepare_report(arena, paths[i], files->baseline_path, inputs, error))
            return false;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (are_one_file(arena, *paths[earlier], *paths[i]))
                return FAIL(error, STATUS_BAD_INPUT, "%s: cannot hold both reports",
                            *paths[earlier]);
    }
    return true;
}

FILE *report_files_log(const ReportFiles *files)
{
    const char *const paths[] = {files->json_path, files->junit_path, files->html_path};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] && standard_stream_at(paths[i]) == stdout)
            return stderr;
    return stdout;
}

bool report_files_spare(const ReportFiles *files, const Case *test, Error *error)
{
    const char *const paths[] = {files->json_path, files->junit_path, files->html_path};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] && case_has_file(test, paths[i]))
            return refuse_overwriting(paths[i], error);
    return true;
}

/* After it */

static bool write_file(const char *path, ReportWriter *writer, const Report *report, Error *error)
{
    if (!path)
        return true;
    OutputFile file;
    if (!output_open(&file, path, error))
        return false;
    if (writer(file.stream, report, error))
        return output_commit(&file, error);
    output_discard(&file);
    return false;
}

static bool update_baseline(Arena *arena, const char *path, Baseline *baseline, Report *report,
                            FILE *log, Error *error)
{
    const Tally tally = report_tally(report, NULL);
    if (!report->complete || tally.errors > 0 || tally.total == 0) {
        fputs("The baseline was not updated, since not every case could be run.\n", log);
        return true;
    }
    if (!baseline_update(baseline, arena, path, report, error))
        return false;
    fprintf(log, "changes recorded in the baseline: %zu\n", tally.unexpected);
    return true;
}

static void explain_trouble(const Report *report, Error *error)
{
    const Tally tally = report_tally(report, NULL);
    if (tally.errors > 0)
        error_set(error, STATUS_BAD_INPUT, "%zu %s could not be read or run", tally.errors,
                  tally.errors == 1 ? "case" : "cases");
    else
        error_set(error, STATUS_BAD_INPUT, "nothing was tested: %s",
                  tally.total == 0 ? "the filter and shard leave none of the cases"
                                   : "every case was skipped");
}

ExitStatus conclude(Arena *arena, const ReportFiles *files, Baseline *baseline, Report *report,
                    const Console *console, Error *error)
{
    bool ok = report->complete;
    if (files->updates_baseline &&
        !update_baseline(arena, files->baseline_path, baseline, report, console->stream, error))
        ok = false;
    report->has_baseline |= files->baseline_path != NULL;
    if (report->complete && report_is_whole(report))
        report->idle_entries = baseline_count_idle(baseline, report);
    ok = write_file(files->json_path, report_write_json, report, error) && ok;
    ok = write_file(files->junit_path, report_write_junit, report, error) && ok;
    ok = write_file(files->html_path, report_write_html, report, error) && ok;
    console_print_summary(console, report);

    const ExitStatus status = report_exit_status(report);
    if (ok && status == EXIT_TROUBLE)
        explain_trouble(report, error);
    return ok || status == EXIT_CASE_FAILED ? status : EXIT_TROUBLE;
}
