#include "conformance/vectors/gen.h"

#include <pthread.h>

#include "base/clock.h"
#include "conformance/vectors/source.h"
#include "harness/escape.h"
#include "harness/judge.h"
#include "harness/progress.h"

enum { MAX_NOTES = 10 };

typedef struct {
    const GenOptions *options;
    CaseStream stream;
    Selection cases;
    NameTable ids; /* of those cases */
    VectorFolder *folder;
    Threads *case_threads; /* for the reference, where there is only one case */

    pthread_mutex_t mutex; /* for all that follows, and for the log */
    Progress progress;
    size_t done, written, left_out, without_mlir;
    Error failure;
} Generation;

/* What became of one case. */
typedef struct {
    size_t written; /* with its companion, two */
    Error omission;
} Yield;

static bool run_and_write(const Generation *generation, Case *test, Vector vector, Yield *yield,
                          Error *error)
{
    Buffers buffers;
    if (!buffers_create(&test->arena, test, &buffers, error) ||
        !backend_execute(vector.reference, test->graph, vector.threads, &buffers, error))
        return false;
    vector.test = test;
    vector.expected = buffers.outputs;
    const bool ok = vector_write(&vector, &generation->options->contents, generation->folder,
                                 &yield->omission, error);
    yield->written += ok;
    return ok;
}

static bool write_companion(const Generation *generation, Judge *judge, Vector vector, Yield *yield,
                            Error *error)
{
    vector.id = arena_printf(&judge->test.arena, error, "%s-sparse", vector.id);
    if (!vector.id)
        return false;
    if (names_find(&generation->ids, vector.id)) /* as where the source is vectors too */
        return true;
    Case sparse = {0};
    const bool ok = judge_sparse_companion(judge, &sparse, error) &&
                    (!sparse.graph || run_and_write(generation, &sparse, vector, yield, error));
    case_release(&sparse);
    return ok;
}

/* How the reference says that the graph ends. Fails unless that is worth writing down. */
static bool status_of(const Judge *judge, const Finding *finding, Status *status, Error *error)
{
    *status = STATUS_OK;
    if (judge->expected)
        return true;
    if (finding->verdict == VERDICT_UNSUPPORTED)
        return FAIL(error, STATUS_UNSUPPORTED, "%s", finding->message);
    if (finding->verdict != VERDICT_REJECTED && finding->verdict != VERDICT_UNPREDICTABLE)
        return FAIL(error, STATUS_BAD_INPUT, "%s", finding->message);
    *status = finding->verdict == VERDICT_REJECTED ? STATUS_ILLEGAL : STATUS_UNPREDICTABLE;
    return judge->test.states_status || FAIL(error, *status, "%s", finding->message);
}

static void print_notes(Generation *generation, const char *id, const Case *test)
{
    if (!test->has_synthetic_weights && test->source.lowered.notes.count == 0)
        return;
    FILE *log = generation->options->log;
    pthread_mutex_lock(&generation->mutex);
    progress_hide(&generation->progress);
    fputs("NOTE ", log);
    escape_print(log, id, ESCAPE_TERMINAL);
    fputs(":\n", log);
    case_print_notes(test, "    ", log);
    pthread_mutex_unlock(&generation->mutex);
}

static bool write_case(Generation *generation, const SelectedCase *selected, Yield *yield,
                       Error *error)
{
    Judge judge = {.reference = generation->options->reference,
                   .threads = generation->case_threads};
    const Finding finding = judge_reference(&judge, &generation->stream, selected->index);
    Vector vector = {.id = selected->id,
                     .test = &judge.test,
                     .expected = judge.expected,
                     .reference = judge.reference,
                     .threads = judge.threads};
    bool ok = status_of(&judge, &finding, &vector.status, error) &&
              vector_write(&vector, &generation->options->contents, generation->folder,
                           &yield->omission, error);
    yield->written = ok;
    if (ok)
        print_notes(generation, selected->id, &judge.test);
    ok = ok && (!judge.expected || write_companion(generation, &judge, vector, yield, error));
    judge_release(&judge);
    return ok;
}

static void note(Generation *generation, const char *id, const char *what, const Error *cause)
{
    FILE *log = generation->options->log;
    if (generation->left_out + generation->without_mlir > MAX_NOTES)
        return;
    progress_hide(&generation->progress);
    fputs("NOTE ", log);
    escape_print(log, id, ESCAPE_TERMINAL);
    fprintf(log, " %s: ", what);
    escape_print(log, cause->message, ESCAPE_TERMINAL);
    fputc('\n', log);
    fflush(log);
}

/* `error` is NULL for a case that was written. */
static void account(Generation *generation, const char *id, const Yield *yield, const Error *error)
{
    generation->written += yield->written;
    if (yield->omission.status == STATUS_UNSUPPORTED) {
        generation->without_mlir += yield->written;
        note(generation, id, "has no MLIR", &yield->omission);
    }
    if (error && error->status == STATUS_UNSUPPORTED && generation->cases.count > 1) {
        generation->left_out++;
        note(generation, id, "is left out", error);
    } else if (error && generation->failure.status == STATUS_OK) {
        generation->failure = *error;
        error_locate(&generation->failure, "case %s", id);
    }
    progress_update(&generation->progress, ++generation->done, clock_seconds());
}

static bool has_failed(Generation *generation)
{
    pthread_mutex_lock(&generation->mutex);
    const bool failed = generation->failure.status != STATUS_OK;
    pthread_mutex_unlock(&generation->mutex);
    return failed;
}

static void write_range(void *context, int worker, int64_t begin, int64_t end)
{
    (void)worker;
    Generation *generation = context;
    for (int64_t i = begin; i < end && !has_failed(generation); i++) {
        const SelectedCase *selected = &generation->cases.items[i];
        Yield yield = {0};
        Error error;
        const bool ok = write_case(generation, selected, &yield, &error);
        pthread_mutex_lock(&generation->mutex);
        account(generation, selected->id, &yield, ok ? NULL : &error);
        pthread_mutex_unlock(&generation->mutex);
    }
}

static bool write_cases(Generation *generation, Error *error)
{
    const size_t count = generation->cases.count;
    Threads *threads = threads_create(generation->options->jobs, error);
    if (!threads)
        return false;
    generation->case_threads = count == 1 ? threads : NULL;
    generation->progress = progress_start(generation->options->progress, count, clock_seconds());
    threads_for(count == 1 ? NULL : threads, (int64_t)count, 1, write_range, generation);
    progress_hide(&generation->progress);
    threads_destroy(threads);
    *error = generation->failure;
    return error->status == STATUS_OK &&
           (generation->written > 0 ||
            FAIL(error, STATUS_UNSUPPORTED, "nothing was written: every case was left out"));
}

static void print_summary(const Generation *generation, const Commit *commit)
{
    FILE *log = generation->options->log;
    if (generation->left_out > 0)
        fprintf(log, "cases left out: %zu\n", generation->left_out);
    if (generation->without_mlir > 0)
        fprintf(log, "cases without MLIR: %zu\n", generation->without_mlir);
    fprintf(log, "SHA-256 of " CHECKSUMS_NAME ": %s\n%s %zu %s %s ", commit->manifest.text,
            commit->was_there ? "found the same" : "wrote", generation->written,
            generation->written == 1 ? "case" : "cases", commit->was_there ? "in" : "to");
    escape_print(log, generation->options->output_folder, ESCAPE_TERMINAL);
    fputc('\n', log);
}

static bool generate(Arena *arena, const GenOptions *options, Error *error)
{
    Generation generation = {.options = options, .mutex = PTHREAD_MUTEX_INITIALIZER};
    if (!vector_source_open(arena, options->source, &options->suite, &options->loading,
                            &generation.stream, error) ||
        !stream_select(&generation.stream, options->filter, options->shard, arena,
                       &generation.cases, error))
        return false;
    if (generation.cases.count == 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "nothing was written: the filter and shard leave none of the %zu cases",
                    generation.stream.count);
    for (size_t i = 0; i < generation.cases.count; i++) {
        SelectedCase *selected = &generation.cases.items[i];
        if (!names_put(&generation.ids, arena, selected->id, selected, error))
            return false;
    }
    generation.folder = vector_folder_open(arena, options->output_folder, error);
    Commit commit;
    if (!generation.folder || !write_cases(&generation, error) ||
        !vector_folder_commit(generation.folder, &commit, error))
        return false;
    print_summary(&generation, &commit);
    return true;
}

ExitStatus vectors_generate(const GenOptions *options, Error *error)
{
    GenOptions settled = *options;
    if (options->contents.extras[EXTRA_MLIR]) {
        if (options->suite.has_version && options->suite.version != TOSA_1_0) {
            error_set(error, STATUS_BAD_INPUT, "MLIR has only TOSA 1.0, not %s",
                      VERSION_NAMES[options->suite.version]);
            return EXIT_TROUBLE;
        }
        settled.suite.has_version = true;
        settled.suite.version = TOSA_1_0;
    }
    Arena arena = {0};
    const bool ok = generate(&arena, &settled, error);
    arena_release(&arena);
    return ok ? EXIT_OK : exit_status_of(error);
}
