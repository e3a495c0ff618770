#include "harness/finding.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append(Finding *finding, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

static void append(Finding *finding, const char *format, va_list arguments)
{
    const size_t used = strlen(finding->message);
    vsnprintf(finding->message + used, sizeof finding->message - used, format, arguments);
}

static int gravity(const Finding *finding)
{
    switch (verdict_outcome(finding->verdict)) {
    case OUTCOME_FAILED: return 3;
    case OUTCOME_SKIPPED: return 2;
    default: return finding->verdict == VERDICT_WITHIN_TOLERANCE;
    }
}

bool finding_is_graver(const Finding *finding, const Finding *other)
{
    return gravity(finding) > gravity(other);
}

Finding finding_of(Verdict verdict, const char *format, ...)
{
    Finding finding = {.verdict = verdict};
    va_list arguments;
    va_start(arguments, format);
    append(&finding, format, arguments);
    va_end(arguments);
    return finding;
}

Finding finding_untested(const Error *error)
{
    const bool unsupported = error->status == STATUS_UNSUPPORTED;
    Finding finding =
        finding_of(unsupported ? VERDICT_UNSUPPORTED : VERDICT_INCONCLUSIVE, "%s", error->message);
    finding.is_error = !unsupported;
    return finding;
}

Finding finding_differs(Verdict verdict, const Difference *difference, const char *standard)
{
    const char *hint = difference->unwritten > 0 && difference->unwritten == difference->count
                           ? "; they look unwritten"
                           : "";
    Finding finding = finding_of(
        verdict, "%" PRId64 " of %" PRId64 " elements differ from %s, by at most %.9g%s",
        difference->count, shape_size(&difference->shape), standard, difference->distance, hint);
    finding.difference = *difference;
    return finding;
}

void finding_append(Finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(finding, format, arguments);
    va_end(arguments);
}

void finding_locate(Finding *finding, const char *format, ...)
{
    char cause[sizeof finding->message];
    memcpy(cause, finding->message, sizeof cause);
    finding->message[0] = '\0';
    va_list arguments;
    va_start(arguments, format);
    append(finding, format, arguments);
    va_end(arguments);
    finding_append(finding, ": %s", cause);
}

void finding_locate_invocation(Finding *finding, const Case *test, size_t invocation)
{
    finding->invocation = invocation;
    if (test->invocations.count > 1)
        finding_locate(finding, "invocation %zu", invocation + 1);
}

void finding_locate_tensor(Finding *finding, const Case *test, size_t invocation, const char *role,
                           const Value *value)
{
    if (value->producer && value->producer->origin)
        finding_locate(finding, "%s '%.200s' (from %.200s)", role, value->name,
                       value->producer->origin);
    else
        finding_locate(finding, "%s '%.200s'", role, value->name);
    finding_locate_invocation(finding, test, invocation);
}
