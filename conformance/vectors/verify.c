#include "conformance/vectors/verify.h"

#include "base/file.h"
#include "conformance/vectors/results.h"
#include "harness/cases/stored.h"

typedef struct {
    StoredCases cases;
    const CaseOptions *loading;
    const char *results;
} Verification;

static const char *case_id(const void *source, size_t index, Arena *arena, Error *error)
{
    (void)arena, (void)error;
    const StoredCase *stored = &((const Verification *)source)->cases.items[index];
    return stored->is_alone ? stored->path : stored->name;
}

static bool load_vouched(const void *source, size_t index, Case *test, Error *error)
{
    const Verification *verification = source;
    const StoredCase *stored = &verification->cases.items[index];
    if (!stored_load(stored, verification->loading, test, error))
        return false;
    if (test->is_bare)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: is a model without inputs; 'tosacheck gen' makes vectors of it",
                    stored->path);
    /* Without the manifest, nothing would show that other cases have been lost. */
    return !test->is_vector || stored->manifest_folder || stored->is_alone ||
           FAIL(error, STATUS_BAD_INPUT, "%s: no " CHECKSUMS_NAME " above it lists this case",
                stored->path);
}

static Finding examine(const void *source, size_t index, Judge *judge)
{
    const Verification *verification = source;
    const StoredCase *stored = &verification->cases.items[index];
    Error error;
    const char *folder = stored->is_alone ? verification->results
                                          : path_join(&judge->test.arena, verification->results,
                                                      stored->name, &error);
    return folder ? results_judge(judge, folder) : finding_untested(&error);
}

ExitStatus vectors_verify(const char *vectors, const char *results, const CaseOptions *loading,
                          const TestOptions *options, Error *error)
{
    if (!path_is_folder(results)) {
        error_set(error, STATUS_BAD_INPUT, "%s: is not a folder of results", results);
        return EXIT_TROUBLE;
    }
    TestOptions judging = *options;
    judging.backends = &(Backend){.name = "results", .features = ALL_FEATURES};
    judging.results_folder = results;
    judging.backend_count = 1;
    judging.examine = examine;

    Arena arena = {0};
    Verification verification = {.loading = loading, .results = results};
    ExitStatus status = EXIT_TROUBLE;
    if (stored_find(&arena, vectors, &verification.cases, error) &&
        stored_check_names(&verification.cases, error)) {
        const CaseStream stream = {verification.cases.count, &verification, case_id, load_vouched};
        status = test_stream(&stream, &judging, error);
    }
    arena_release(&arena);
    return status;
}
