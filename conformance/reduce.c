#include "conformance/reduce.h"

#include <unistd.h>

#include "base/file.h"
#include "conformance/vectors/write_case.h"
#include "formats/npy.h"
#include "harness/cases/choose.h"
#include "harness/decoders.h"
#include "harness/escape.h"
#include "harness/reduce/shrink.h"

enum { DEFAULT_MAX_RUNS = 1000 };

typedef struct {
    Arena arena;
    ReduceOptions options;
    VectorFolder *folder;
    const char *id;
    Case original;
    Shrunk shrunk;
    Error omission; /* why there is no MLIR */
} Reduction;

/* The text */

static void print_line(FILE *stream, const char *label, const char *text)
{
    fputs(label, stream);
    escape_print(stream, text, ESCAPE_TERMINAL);
    fputc('\n', stream);
}

static void print_operators(const Graph *graph, FILE *stream)
{
    enum { MOST_LINES = 20 };
    const Block *block = graph_main(graph);
    for (size_t i = 0, lines = 0; i < block->nodes.count && lines < MOST_LINES; i++) {
        const Node *node = block->nodes.items[i];
        if (op_is_constant(node->op))
            continue;
        lines++;
        fprintf(stream, "  %s", op_name(node->op));
        for (size_t k = 0; k < node->outputs.count; k++) {
            const Tensor *result = &node->outputs.items[k]->tensor;
            fprintf(stream, "%s %s %s", k ? "," : " to", dtype_name(result->type),
                    shape_text(&result->shape).text);
        }
        print_line(stream, node->origin ? ", from " : "", node->origin ? node->origin : "");
    }
}

static void print_finding(const Attempt *attempt, FILE *stream)
{
    const Difference *difference = &attempt->finding.difference;
    fprintf(stream, "Verdict: %s", verdict_name(attempt->finding.verdict));
    print_line(stream, ": ", attempt->finding.message);
    for (int i = 0; i < difference->sample_count; i++) {
        const Sample *sample = &difference->samples[i];
        const Shape place = shape_coordinates(&difference->shape, sample->offset);
        fprintf(stream, "  at %s: got %s, expected %s\n", shape_text(&place).text,
                element_text(difference->type, sample->got).text,
                element_text(difference->type, sample->expected).text);
    }
    if (!attempt->actual && *attempt->cry)
        print_line(stream, "  it printed: ", attempt->cry);
}

static bool print_summary(Reduction *reduction, FILE *stream, Error *error)
{
    const TestOptions *test = &reduction->options.test;
    const Backend *backend = &test->backends[0];
    const char *folder = reduction->options.output_folder;
    const Recipe recipe = {test->recipe.program ? test->recipe.program : "tosacheck",
                           "test",
                           {.items = &folder, .count = 1},
                           test->recipe.options,
                           true};
    const char *command = recipe_command(
        &recipe, NULL, backend->choice ? backend->choice : backend->name, &reduction->arena, error);
    if (!command)
        return false;
    print_line(stream, "Case:    ", reduction->id);
    print_line(stream, "Backend: ", backend->name);
    fputs("Before:  ", stream);
    case_size_print(case_size(&reduction->original), stream);
    fputs("\nAfter:   ", stream);
    case_size_print(case_size(reduction->shrunk.test), stream);
    fputc('\n', stream);
    print_operators(reduction->shrunk.test->graph, stream);
    print_finding(&reduction->shrunk.attempt, stream);
    if (reduction->omission.status != STATUS_OK)
        print_line(stream, "No MLIR: ", reduction->omission.message);
    fprintf(stream, "Run:     %s\n", command);
    return true;
}

/* The folder */

static bool add_printed(Reduction *reduction, const char *name, MemoryFile *file, Error *error)
{
    Bytes content;
    return name && memory_file_content(file, &content, error) &&
           vector_folder_add(reduction->folder, name, content, error);
}

static bool add_summary(Reduction *reduction, Error *error)
{
    MemoryFile file;
    if (!memory_file_open(&file, error))
        return false;
    const bool ok = print_summary(reduction, file.stream, error) &&
                    add_printed(reduction, "README.txt", &file, error);
    memory_file_close(&file);
    return ok;
}

static bool add_actual(Reduction *reduction, const char *name, const Tensor *tensor, Error *error)
{
    MemoryFile file;
    if (!name || !memory_file_open(&file, error))
        return false;
    const bool ok =
        npy_print(tensor, reduction->shrunk.test->graph->version, file.stream, error) &&
        add_printed(reduction, path_join(&reduction->arena, "actual", name, error), &file, error);
    memory_file_close(&file);
    return ok;
}

/* They get the names of the expected outputs. */
static bool add_actuals(Reduction *reduction, Error *error)
{
    Arena *arena = &reduction->arena;
    const Case *test = reduction->shrunk.test;
    Tensor *const *actual = reduction->shrunk.attempt.actual;
    const ValueList *outputs = &graph_main(test->graph)->outputs;
    Descriptor descriptor = {0};
    bool ok = true;
    for (size_t i = 0; ok && actual && i < test->invocations.count; i++) {
        DescribedRun run = {0};
        for (size_t k = 0; ok && k < outputs->count; k++)
            ok = add_actual(reduction,
                            descriptor_add_file(arena, &descriptor, &run.outputs, "result",
                                                outputs->items[k]->name, "npy", error),
                            &actual[i][k], error);
        ok = ok && LIST_PUSH(arena, &descriptor.runs, run, error);
    }
    return ok;
}

static bool write_folder(Reduction *reduction, Error *error)
{
    const Attempt *attempt = &reduction->shrunk.attempt;
    const Vector vector = {.test = reduction->shrunk.test,
                           .status = attempt->is_illegal ? STATUS_ILLEGAL : STATUS_OK,
                           .expected = attempt->expected};
    Commit commit;
    return vector_write(&vector, &(Contents){.extras[EXTRA_MLIR] = true}, reduction->folder,
                        &reduction->omission, error) &&
           add_actuals(reduction, error) && add_summary(reduction, error) &&
           vector_folder_commit(reduction->folder, &commit, error);
}

static bool check_folder_fails(Reduction *reduction, Error *error)
{
    const char *path = reduction->options.output_folder;
    Case written = {0};
    Attempt attempt;
    const bool ok = case_load(&written, path, &(CaseOptions){.level = LEVEL_NONE}, error) &&
                    attempt_case(&reduction->options.test, &written, &attempt, error) &&
                    (attempt.finding.verdict == reduction->shrunk.attempt.finding.verdict ||
                     FAIL(error, STATUS_FAULTY,
                          "%s: is written, but its verdict is %s when it is run again%s%s", path,
                          verdict_name(attempt.finding.verdict),
                          *attempt.finding.message ? ": " : "", attempt.finding.message));
    case_release(&written);
    return ok;
}

/* The whole */

static bool open_folder(Reduction *reduction, Error *error)
{
    const char *path = reduction->options.output_folder;
    const char *manifest = path_join(&reduction->arena, path, CHECKSUMS_NAME, error);
    if (manifest && access(manifest, F_OK) == 0)
        return FAIL(error, STATUS_BAD_INPUT, "%s: is not empty; choose another folder", path);
    reduction->folder = manifest ? vector_folder_open(&reduction->arena, path, error) : NULL;
    return reduction->folder;
}

static bool choose_case(Reduction *reduction, const CaseStream *stream, size_t *index, Error *error)
{
    Selection cases = {0};
    RunIdentity identity;
    if (!choose_cases(stream, &reduction->options.test, &reduction->arena, &cases, &identity,
                      error))
        return false;
    if (cases.count != 1)
        return FAIL(error, STATUS_BAD_INPUT,
                    "reduce takes one case, but there are %zu; choose one with --case ID",
                    cases.count);
    reduction->id = cases.items[0].id;
    *index = cases.items[0].index;
    return true;
}

static ExitStatus reduce(Reduction *reduction, const CaseStream *stream, Error *error)
{
    const ReduceOptions *options = &reduction->options;
    Shrunk *shrunk = &reduction->shrunk;
    shrunk->test = &reduction->original;
    size_t index;
    if (!choose_case(reduction, stream, &index, error) || !open_folder(reduction, error) ||
        !stream->load(stream->source, index, shrunk->test, error))
        return EXIT_TROUBLE;
    if (options->test.progress)
        print_line(options->test.progress, "judging ", reduction->id);
    if (!attempt_case(&options->test, shrunk->test, &shrunk->attempt, error))
        return EXIT_TROUBLE;
    const Finding *finding = &shrunk->attempt.finding;
    Finding decoding;
    if (!decoders_agree(shrunk->test, options->test.backends, NULL, &decoding)) {
        error_set(error, STATUS_BAD_INPUT,
                  "%s: fails before its graph runs, and only graphs can be reduced: %s",
                  reduction->id, decoding.message);
        return EXIT_TROUBLE;
    }
    if (!finding_fails(finding)) {
        error_set(error, STATUS_BAD_INPUT, "%s: %s on %s, so there is nothing to reduce: %s%s%s",
                  reduction->id, finding->is_error ? "cannot be judged" : "does not fail",
                  options->test.backends[0].name, verdict_name(finding->verdict),
                  *finding->message ? ": " : "", finding->message);
        return finding->is_error ? EXIT_TROUBLE : EXIT_NOT_FAILING;
    }

    shrunk->runs = shrunk->attempt.runs;
    shrink_case(&reduction->arena, &options->test, options->max_runs, shrunk);
    if (!write_folder(reduction, error) || !print_summary(reduction, options->test.log, error))
        return EXIT_TROUBLE;
    fprintf(options->test.log, "%zu run%s of the backend%s\n", shrunk->runs,
            shrunk->runs == 1 ? "" : "s",
            shrunk->is_spent ? "; a higher --max-runs may give a smaller case" : "");
    if (shrunk->trouble.status == STATUS_OK)
        return check_folder_fails(reduction, error) ? EXIT_OK : EXIT_TROUBLE;
    error_set(error, shrunk->trouble.status, "%s; %s holds the smallest case so far",
              shrunk->trouble.message, options->output_folder);
    return EXIT_TROUBLE;
}

ExitStatus reduce_stream(const CaseStream *stream, const ReduceOptions *options, Error *error)
{
    Reduction reduction = {.options = *options};
    TestOptions *test = &reduction.options.test;
    if (options->max_runs == 0)
        reduction.options.max_runs = DEFAULT_MAX_RUNS;
    if (test->threads == 0)
        test->threads = cpu_count();
    if (test->timeout <= 0)
        test->timeout = test->backends[0].timeout > 0 ? test->backends[0].timeout : DEFAULT_TIMEOUT;
    if (test->reference_timeout <= 0)
        test->reference_timeout = DEFAULT_REFERENCE_TIMEOUT;
    const ExitStatus status = reduce(&reduction, stream, error);
    arena_release(&reduction.arena);
    case_release(&reduction.original);
    return status;
}
