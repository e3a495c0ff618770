/* JUnit XML: a suite for each backend, and in it a test for each case. */
#include <string.h>

#include "harness/escape.h"
#include "harness/report/report.h"

/* Without it, a run that was cut short or tested nothing would look green. */
static const char UNFINISHED_SUITE[] =
    "  <testsuite name=\"tosacheck\" tests=\"1\" failures=\"0\" errors=\"1\" skipped=\"0\">\n"
    "    <testcase classname=\"tosacheck\" name=\"run\">\n"
    "      <error message=\"the run was cut short, or tested nothing\"/>\n"
    "    </testcase>\n"
    "  </testsuite>\n";

static void write_attribute(FILE *stream, const char *name, const char *value)
{
    fprintf(stream, " %s=\"", name);
    escape_print(stream, value, ESCAPE_XML);
    fputc('"', stream);
}

/* A known failure is shown as skipped, and any change as a failure, like the exit status. */
static const char *element_of(const Result *result)
{
    if (result->is_error)
        return "error";
    if (result_is_unexpected(result))
        return "failure";
    return verdict_outcome(result->verdict) == OUTCOME_PASSED ? NULL : "skipped";
}

static void write_counts(FILE *stream, const Report *report, const char *backend,
                         size_t more_errors)
{
    size_t skipped = 0;
    for (size_t i = 0; i < report->result_count; i++) {
        const char *element = element_of(&report->results[i]);
        skipped += element && strcmp(element, "skipped") == 0 &&
                   (!backend || strcmp(report->results[i].backend, backend) == 0);
    }
    const Tally tally = report_tally(report, backend);
    fprintf(stream, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
            tally.total + more_errors, tally.unexpected, tally.errors + more_errors, skipped);
}

static void write_line(FILE *stream, const char *label, const char *text)
{
    fprintf(stream, "    %s: ", label);
    escape_print(stream, text, ESCAPE_XML);
    fputc('\n', stream);
}

static void write_reason(FILE *stream, const char *element, const Result *result)
{
    fprintf(stream, "      <%s", element);
    write_attribute(stream, "type",
                    result_is_known_failure(result) ? "known-failure"
                                                    : verdict_name(result->verdict));
    const bool differs_by_passing = verdict_outcome(result->verdict) == OUTCOME_PASSED;
    write_attribute(stream, "message", differs_by_passing ? "an unexpected pass" : result->message);
    fputc('>', stream);
    if (result->expected.reason) {
        write_line(stream, "the baseline expects", verdict_name(result->expected.verdict));
        write_line(stream, "reason", result->expected.reason);
    }
    deviation_print(stream, &result->deviation);
    if (result->difference)
        difference_print(stream, result->difference);
    if (result->explanation)
        explanation_print(stream, result->explanation, ESCAPE_XML);
    if (result->command)
        write_line(stream, "reproduce", result->command);
    fprintf(stream, "</%s>\n", element);
}

static void write_pass(FILE *stream, const Result *result)
{
    fprintf(stream, "      <system-out>%s", verdict_name(result->verdict));
    if (result->deviation.is_measured) {
        fputs(*result->message ? ": " : "", stream);
        escape_print(stream, result->message, ESCAPE_XML);
        fputc('\n', stream);
        deviation_print(stream, &result->deviation);
    }
    fputs("</system-out>\n", stream);
}

static void write_result(FILE *stream, const Result *result)
{
    fputs("    <testcase", stream);
    write_attribute(stream, "classname", result->backend);
    write_attribute(stream, "name", result->id);
    fprintf(stream, " time=\"%.3f\">\n", result->seconds);
    if (result->has_synthetic_weights)
        fputs("      <properties><property name=\"synthetic_weights\" "
              "value=\"true\"/></properties>\n",
              stream);

    const char *element = element_of(result);
    if (element)
        write_reason(stream, element, result);
    else
        write_pass(stream, result);
    if (*result->printed) {
        fputs("      <system-err>", stream);
        escape_print(stream, result->printed, ESCAPE_XML);
        fputs("</system-err>\n", stream);
    }
    fputs("    </testcase>\n", stream);
}

static void write_suite(FILE *stream, const Report *report, const char *backend)
{
    if (report_tally(report, backend).total == 0)
        return;
    fputs("  <testsuite", stream);
    write_attribute(stream, "name", backend);
    write_counts(stream, report, backend, 0);
    for (size_t i = 0; i < report->result_count; i++)
        if (strcmp(report->results[i].backend, backend) == 0)
            write_result(stream, &report->results[i]);
    fputs("  </testsuite>\n", stream);
}

bool report_write_junit(FILE *stream, const Report *report, Error *error)
{
    (void)error;
    const Tally tally = report_tally(report, NULL);
    const bool unfinished =
        !report->complete || tally.outcomes[OUTCOME_SKIPPED] - tally.errors == tally.total;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"tosacheck\"", stream);
    write_counts(stream, report, NULL, unfinished);
    for (size_t i = 0; i < report->backend_count; i++)
        write_suite(stream, report, report->backends[i].name);
    fprintf(stream, "%s</testsuites>\n", unfinished ? UNFINISHED_SUITE : "");
    return true;
}
