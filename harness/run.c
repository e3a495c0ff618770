#include "harness/run.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "base/staging.h"
#include "formats/npy.h"
#include "harness/cases/output_names.h"
#include "harness/compare.h"
#include "harness/escape.h"
#include "harness/handover.h"
#include "harness/workers/worker.h"
#include "ref/ref.h"
#include "tosa/number.h"

typedef struct {
    const char *name, *path; /* in the output folder, and from the current one */
    Tensor tensor;           /* whose data lasts only until it is staged */
    bool existed;
} Output;

/* What a run writes. */
typedef struct {
    const RunOptions *options;
    Case *test;
    Staging staging;
    LIST(Output) staged;
    OutputNames names; /* with --dump */
} Outputs;

static bool file_holds(const char *path, const Tensor *tensor)
{
    Error error;
    Tensor stored = {tensor->type, tensor->shape, NULL};
    const bool equal =
        npy_read(path, &stored, &error) && tensor_compare(&stored, tensor).count == 0;
    tensor_free(&stored);
    return equal;
}

bool check_not_in_case(const Case *test, const char *path, Error *error)
{
    return !case_has_file(test, path) ||
           FAIL(error, STATUS_BAD_INPUT,
                "%s: is part of the case, and an output would replace it; "
                "choose another --output-dir",
                path);
}

static bool check_not_golden(const Outputs *outputs, const Output *output, Error *error)
{
    const Case *test = outputs->test;
    /* Arm's test folders keep their goldens where a run puts its outputs. */
    const bool may_be_golden = !test->is_bare && path_is_same_file(".", test->folder);
    if (!outputs->options->output_folder && may_be_golden && output->existed &&
        !file_holds(output->path, &output->tensor))
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: may be a golden, and the new output differs from it; "
                    "give '--output-dir .' to replace it, or another folder",
                    output->path);
    return true;
}

/* `name` and `tensor` are NULL if they could not be made. */
static bool plan_output(const Outputs *outputs, const char *name, const Tensor *tensor,
                        Output *output, Error *error)
{
    const Staging *staging = &outputs->staging;
    const char *path =
        name && tensor ? path_join(staging->arena, staging->folder, name, error) : NULL;
    if (!path)
        return false;
    *output = (Output){name, path, *tensor, access(path, F_OK) == 0};
    return check_not_in_case(outputs->test, path, error);
}

static bool stage_output(Outputs *outputs, const Output *output, Error *error)
{
    const char *staged = staging_add(&outputs->staging, output->name, error);
    return staged && npy_write(staged, &output->tensor, outputs->test->graph->version, error) &&
           LIST_PUSH(outputs->staging.arena, &outputs->staged, *output, error);
}

static bool all_fit(const Tensor *tensor, DType type)
{
    const Dim count = tensor_count(tensor);
    for (Dim i = 0; i < count; i++)
        if (!dtype_holds(type, tensor_real(tensor, i)))
            return false;
    return true;
}

static const Tensor *narrowed(Arena *arena, const Tensor *tensor, DType type, Error *error)
{
    const Dim count = tensor_count(tensor);
    Tensor narrow = {type, tensor->shape,
                     arena_allocate(arena, (size_t)count, dtype_size(type), error)};
    if (!narrow.data)
        return NULL;
    for (Dim i = 0; i < count; i++)
        tensor_set_int(&narrow, i, tensor_int(tensor, i));
    return arena_copy(arena, &narrow, 1, sizeof narrow, error);
}

/* A source model's unsigned output gets its own type back, unless that would hide a backend's
 * wrong value. */
static const Tensor *as_in_source(Case *test, size_t index, const Tensor *tensor, Error *error)
{
    const Lowered *lowered = &test->source.lowered;
    for (size_t i = 0; i < lowered->unsigned_outputs.count; i++) {
        const UnsignedOutput *known = &lowered->unsigned_outputs.items[i];
        if (known->output == graph_main(test->graph)->outputs.items[index] &&
            all_fit(tensor, known->type))
            return narrowed(&test->arena, tensor, known->type, error);
    }
    return tensor;
}

static bool stage_results(Outputs *outputs, const Buffers *buffers, Error *error)
{
    Case *test = outputs->test;
    for (size_t i = 0; i < test->invocations.count; i++) {
        for (size_t k = 0; k < graph_main(test->graph)->outputs.count; k++) {
            const char *name = test->invocations.items[i].output_files[k];
            if (!name)
                continue;
            const Tensor *tensor = as_in_source(test, k, &buffers->outputs[i][k], error);
            Output output;
            if (!plan_output(outputs, name, tensor, &output, error) ||
                !check_not_golden(outputs, &output, error) ||
                !stage_output(outputs, &output, error))
                return false;
        }
    }
    return true;
}

static bool commit_outputs(Outputs *outputs, Error *error)
{
    if (!staging_commit(&outputs->staging, error))
        return false;
    FILE *log = outputs->options->log;
    for (size_t i = 0; i < outputs->staged.count; i++) {
        const Output *output = &outputs->staged.items[i];
        fputs(output->existed ? "replaced " : "wrote ", log);
        escape_print(log, output->path, ESCAPE_TERMINAL);
        fprintf(log, ": %s %s\n", dtype_name(output->tensor.type),
                shape_text(&output->tensor.shape).text);
    }
    return true;
}

static bool reserve_output_names(Outputs *outputs, Error *error)
{
    const Case *test = outputs->test;
    for (size_t i = 0; i < test->invocations.count; i++) {
        for (size_t k = 0; k < graph_main(test->graph)->outputs.count; k++) {
            const char *name = test->invocations.items[i].output_files[k];
            if (name && !output_names_claim(&outputs->names, name, error))
                return false;
        }
    }
    return true;
}

static bool dump_tensor(void *context, const Block *block, const Value *value, const Tensor *tensor,
                        Error *error)
{
    Outputs *outputs = context;
    if (!is_intermediate(value))
        return true;
    const char *name = output_names_intermediate(&outputs->names, block, value, error);
    Output output;
    return plan_output(outputs, name, tensor, &output, error) &&
           stage_output(outputs, &output, error);
}

static bool hand_over(const Backend *backend, Case *test, const Buffers *buffers, Threads *threads,
                      Error *error)
{
    Handover handover = {STATUS_OK, *buffers, NULL};
    if (!handover_prepare(&test->arena, backend, test, threads, &handover, error))
        return FAIL_IN(error, "backend %s", backend->name);
    return backend_execute(backend, handover.graph, threads, &handover.buffers, error) ||
           (backend->is_outside && FAIL_IN(error, "backend %s", backend->name));
}

static bool execute(Outputs *outputs, const Buffers *buffers, Error *error)
{
    const RunOptions *options = outputs->options;
    Case *test = outputs->test;
    const RefOptions settings = {.precise = options->precise,
                                 .observer = options->dump ? dump_tensor : NULL,
                                 .observer_context = outputs};
    Backend backend = *options->backend;
    backend.profile = options->profile ? options->log : NULL;
    if (backend.is_reference)
        backend.settings = &settings;
    if ((options->dump && !reserve_output_names(outputs, error)) ||
        (options->precise && !buffers_widen_outputs(&test->arena, test->graph, buffers, error)))
        return false;

    Threads *threads = threads_create(options->threads, error);
    if (!threads)
        return false;
    const bool ok = hand_over(&backend, test, buffers, threads, error);
    threads_destroy(threads);
    return ok;
}

static bool run_loaded(const RunOptions *options, Case *test, Error *error)
{
    if ((options->precise || options->dump) && !options->backend->is_reference)
        return FAIL(error, STATUS_BAD_INPUT, "%s needs the backend ref, not %s",
                    options->precise ? "--precise" : "--dump", options->backend->name);
    if (options->profile && !backend_has_plan(options->backend, error))
        return FAIL_IN(error, "--profile");
    if (test->validity.status != STATUS_OK) {
        *error = test->validity;
        return false;
    }

    case_print_notes(test, "note: ", options->log);
    Buffers buffers;
    Outputs outputs = {
        options,
        test,
        {&test->arena, .folder = options->output_folder ? options->output_folder : "."},
        .names.arena = &test->arena};
    if (!buffers_create(&test->arena, test, &buffers, error))
        return false;
    if (execute(&outputs, &buffers, error))
        return stage_results(&outputs, &buffers, error) && commit_outputs(&outputs, error);
    /* A dump shows how the graph came to fail. */
    if (error->status == STATUS_UNPREDICTABLE || error->status == STATUS_ILLEGAL ||
        error->status == STATUS_UNSUPPORTED)
        commit_outputs(&outputs, error);
    return false;
}

static ExitStatus run_here(const RunOptions *options, Error *error)
{
    Case test;
    const bool ok = case_load(&test, options->path, &options->loading, error) &&
                    run_loaded(options, &test, error);
    case_release(&test);
    return ok ? EXIT_OK : exit_status_of(error);
}

typedef struct {
    ExitStatus status;
    Error error;
} Conclusion;

static void run_in_worker(const void *context, void *reply)
{
    const RunOptions *options = context;
    Conclusion *conclusion = reply;
    conclusion->status = run_here(options, &conclusion->error);
    if (fflush(options->log) != 0 && conclusion->status == EXIT_OK) {
        error_set_errno(&conclusion->error, "cannot list the outputs");
        conclusion->status = EXIT_TROUBLE;
    }
}

/* The worker's own standard streams go to the backend's log, so ours needs another descriptor. */
static bool run_apart(const RunOptions *options, Conclusion *conclusion, Error *error)
{
    RunOptions own = *options;
    const int log = fcntl(fileno(options->log), F_DUPFD_CLOEXEC, 0);
    own.log = fdopen(log, "w");
    const Errand errand = {"the backend", run_in_worker, &own,
                           INFINITY,      options->stop, options->backend->log};
    if (!own.log) {
        error_set_errno(error, "cannot list the outputs");
        close(log);
        return false;
    }
    const bool ok = worker_run_errand(&errand, conclusion, sizeof *conclusion, error);
    fclose(own.log);
    return ok;
}

ExitStatus run_case(const RunOptions *options, Error *error)
{
    if (!options->backend->is_outside)
        return run_here(options, error);
    Conclusion conclusion = {0};
    if (!run_apart(options, &conclusion, error))
        return EXIT_TROUBLE;
    *error = conclusion.error;
    return conclusion.status;
}
