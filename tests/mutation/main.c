/* usage: mutation SUITE...
 *
 * Runs each fault of the catalogue as a backend, and prints what each suite catches. Failures
 * in the first suite are also explained. It fails if that suite lets an illegal fault escape or
 * names too few, or if any suite fails a legal one. */
#include <stdlib.h>
#include <string.h>

#include "conformance/suite.h"
#include "harness/backends/built_in.h"
#include "harness/explain/explain.h"
#include "harness/faults/fault.h"

enum { LEAST_NAMED_PERCENT = 90, SECONDS_TO_EXPLAIN = 600 };

/* One fault on one suite, in cases. */
typedef struct {
    size_t concerned; /* have an operator that the fault concerns */
    size_t tolerated; /* pass, although the fault changes their results */
    size_t failed;
    size_t named;    /* failures for which this fault is the only cause given */
    size_t shared;   /* it is one of several */
    size_t misnamed; /* only others are given */
} Tally;

static void tally_add(Tally *total, const Tally *part)
{
    total->concerned += part->concerned;
    total->tolerated += part->tolerated;
    total->failed += part->failed;
    total->named += part->named;
    total->shared += part->shared;
    total->misnamed += part->misnamed;
}

typedef struct {
    CaseStream stream;
    bool explains;
    Tally *tallies; /* by worker and then by fault */
    Error *errors;  /* by worker */
} Run;

static size_t fault_count(void)
{
    size_t count = 0;
    while (fault_at(count))
        count++;
    return count;
}

static bool is_sound(const Finding *finding, Error *error)
{
    return !finding->is_error || FAIL(error, STATUS_SYSTEM, "%s", finding->message);
}

static void tally_causes(const Judge *judge, const Finding *finding, const Backend *backend,
                         Tally *tally)
{
    /* After a crash each run would fork, which a process with threads must not. */
    const Inquest inquest = {.judge = judge,
                             .finding = finding,
                             .backend = backend,
                             .may_run_backend = finding->verdict != VERDICT_CRASH,
                             .seconds = SECONDS_TO_EXPLAIN};
    Explanation explanation;
    if (!explain_failure(&inquest, &explanation) || explanation.cause_count == 0)
        return;
    bool is_given = false;
    for (size_t i = 0; i < explanation.cause_count && i < MAX_CAUSES; i++)
        is_given |= strcmp(explanation.causes[i].name, backend->name) == 0;
    tally->named += is_given && explanation.cause_count == 1;
    tally->shared += is_given && explanation.cause_count > 1;
    tally->misnamed += !is_given;
}

static bool try_fault(const Run *run, Judge *judge, const Fault *fault, Tally *tally, Error *error)
{
    if (!fault_concerns_graph(fault, judge->test.graph))
        return true;
    const Backend backend = backend_with_fault(fault);
    const Finding finding = judge_backend(judge, &backend);
    tally->concerned++;
    tally->tolerated += finding.verdict == VERDICT_WITHIN_TOLERANCE;
    tally->failed += finding_fails(&finding);
    if (run->explains && finding_fails(&finding))
        tally_causes(judge, &finding, &backend, tally);
    return is_sound(&finding, error) || FAIL_IN(error, "%s", fault->name);
}

static bool try_case(const Run *run, size_t index, Tally *tallies, Error *error)
{
    Judge judge = {.reference = &REFERENCE_BACKEND};
    const Finding finding = judge_reference(&judge, &run->stream, index);
    bool ok = is_sound(&finding, error);
    for (size_t i = 0; ok && judge.expected && fault_at(i); i++)
        ok = try_fault(run, &judge, fault_at(i), &tallies[i], error);
    judge_release(&judge);
    return ok || FAIL_IN(error, "case %zu", index + 1);
}

static void try_cases(void *context, int worker, int64_t begin, int64_t end)
{
    const Run *run = context;
    Error *error = &run->errors[worker];
    for (int64_t i = begin; i < end && error->status == STATUS_OK; i++)
        try_case(run, (size_t)i, run->tallies + (size_t)worker * fault_count(), error);
}

/* By fault. */
static Tally *tally_suite(Arena *arena, const char *name, bool explains, Threads *threads,
                          Error *error)
{
    const size_t workers = (size_t)threads_count(threads), faults = fault_count();
    Run run = {.explains = explains,
               .tallies = arena_allocate(arena, workers * faults, sizeof(Tally), error),
               .errors = arena_allocate(arena, workers, sizeof(Error), error)};
    if (!run.tallies || !run.errors ||
        !suite_open(arena, name, &(SuiteOptions){.level = LEVEL_8K}, &run.stream, error))
        return NULL;
    threads_for(threads, (int64_t)run.stream.count, 1, try_cases, &run);
    for (size_t worker = 0; worker < workers; worker++) {
        if (run.errors[worker].status != STATUS_OK) {
            *error = run.errors[worker];
            return NULL;
        }
    }
    for (size_t i = faults; i < workers * faults; i++)
        tally_add(&run.tallies[i % faults], &run.tallies[i]);
    return run.tallies;
}

static const char *remark_on(const Fault *fault, const Tally *tally)
{
    if (!fault->is_legal)
        return tally->failed ? "" : "  ESCAPES";
    if (tally->failed)
        return "  LEGAL, BUT FAILS";
    return tally->tolerated ? "  legal" : "  legal, and never shows";
}

static void print_table(const char *suite, const Tally *tallies, bool is_explained)
{
    printf("%-34s %6s %9s %6s%s\n", suite, "cases", "tolerated", "failed",
           is_explained ? "  named shared misnamed" : "");
    for (size_t i = 0; fault_at(i); i++) {
        const Tally *tally = &tallies[i];
        printf("  %-32s %6zu %9zu %6zu", fault_at(i)->name, tally->concerned, tally->tolerated,
               tally->failed);
        if (is_explained)
            printf(" %6zu %6zu %8zu", tally->named, tally->shared, tally->misnamed);
        puts(remark_on(fault_at(i), tally));
    }
}

/* Whether the suite is good enough. */
static bool report(const char *suite, const Tally *tallies, bool is_first)
{
    size_t illegal = 0, caught = 0, named = 0, legal = 0, passed = 0;
    Tally total = {0};
    for (size_t i = 0; fault_at(i); i++) {
        const bool is_legal = fault_at(i)->is_legal;
        illegal += !is_legal;
        caught += !is_legal && tallies[i].failed;
        named += !is_legal && tallies[i].named;
        legal += is_legal;
        passed += is_legal && !tallies[i].failed;
        tally_add(&total, &tallies[i]);
    }
    print_table(suite, tallies, is_first);
    printf("%s catches %zu of %zu illegal faults, and passes %zu of %zu legal ones.\n", suite,
           caught, illegal, passed, legal);
    if (!is_first)
        return passed == legal;
    printf("%zu of the %zu are named as the only cause of a failure; %d%% must be.\n", named,
           illegal, LEAST_NAMED_PERCENT);
    printf("Of %zu failures, %zu name the right cause alone, %zu among others, and %zu only wrong "
           "ones.\n",
           total.failed, total.named, total.shared, total.misnamed);
    return passed == legal && caught == illegal && 100 * named >= LEAST_NAMED_PERCENT * illegal;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: mutation SUITE...\n", stderr);
        return EXIT_FAILURE;
    }
    Arena arena = {0};
    Error error = {0};
    Threads *threads = threads_create(0, &error);
    bool ok = threads, is_good = true;
    for (int i = 1; ok && i < argc; i++) {
        const Tally *tallies = tally_suite(&arena, argv[i], i == 1, threads, &error);
        ok = tallies || FAIL_IN(&error, "%s", argv[i]);
        is_good &= ok && report(argv[i], tallies, i == 1);
    }
    if (!ok)
        fprintf(stderr, "mutation: %s\n", error.message);
    threads_destroy(threads);
    arena_release(&arena);
    return ok && is_good ? EXIT_SUCCESS : EXIT_FAILURE;
}
