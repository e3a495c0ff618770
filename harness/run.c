#include "harness/run.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "base/file.h"
#include "formats/npy.h"
#include "harness/case_files.h"
#include "harness/compare.h"
#include "harness/escape.h"
#include "harness/handover.h"
#include "harness/worker.h"
#include "ref/ref.h"

typedef struct {
    const char *path;
    const Tensor *tensor;
} Output;

typedef LIST(Output) OutputList;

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

static bool check_destination(const RunOptions *options, const Case *test, const Output *output,
                              Error *error)
{
    if (!check_not_in_case(test, output->path, error))
        return false;
    /* Arm's test folders keep their goldens where a run puts its outputs. */
    const bool may_be_golden = !test->is_bare && path_is_same_file(".", test->folder);
    if (!options->output_folder && may_be_golden && access(output->path, F_OK) == 0 &&
        !file_holds(output->path, output->tensor))
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: may be a golden, and the new output differs from it; "
                    "give '--output-dir .' to replace it, or another folder",
                    output->path);
    return true;
}

static const char *output_path(const RunOptions *options, Case *test, const char *name,
                               Error *error)
{
    return path_join(&test->arena, options->output_folder ? options->output_folder : ".", name,
                     error);
}

static bool plan_outputs(const RunOptions *options, Case *test, const Buffers *buffers,
                         OutputList *outputs, Error *error)
{
    for (size_t i = 0; i < test->invocations.count; i++) {
        for (size_t k = 0; k < graph_main(test->graph)->outputs.count; k++) {
            const char *name = test->invocations.items[i].output_files[k];
            if (!name)
                continue;
            const Output output = {output_path(options, test, name, error),
                                   &buffers->outputs[i][k]};
            if (!output.path || !check_destination(options, test, &output, error) ||
                !LIST_PUSH(&test->arena, outputs, output, error))
                return false;
        }
    }
    return true;
}

static bool write_outputs(const OutputList *outputs, Version version, FILE *log, Error *error)
{
    for (size_t i = 0; i < outputs->count; i++) {
        const Output *output = &outputs->items[i];
        const bool existed = access(output->path, F_OK) == 0;
        if (!npy_write(output->path, output->tensor, version, error))
            return false;
        fputs(existed ? "replaced " : "wrote ", log);
        escape_print(log, output->path, ESCAPE_TERMINAL);
        fprintf(log, ": %s %s\n", dtype_name(output->tensor->type),
                shape_text(&output->tensor->shape).text);
    }
    return true;
}

typedef struct {
    const RunOptions *options;
    Case *test;
    OutputNames names;
} Dump;

static bool reserve_output_names(Dump *dump, Error *error)
{
    const Case *test = dump->test;
    for (size_t i = 0; i < test->invocations.count; i++) {
        for (size_t k = 0; k < graph_main(test->graph)->outputs.count; k++) {
            const char *name = test->invocations.items[i].output_files[k];
            if (name && !output_names_claim(&dump->names, name, error))
                return false;
        }
    }
    return true;
}

static bool dump_tensor(void *context, const Block *block, const Value *value, const Tensor *tensor,
                        Error *error)
{
    Dump *dump = context;
    Case *test = dump->test;
    if (!is_intermediate(value))
        return true;
    const char *name = output_names_intermediate(&dump->names, block, value, error);
    Output output = {name ? output_path(dump->options, test, name, error) : NULL, tensor};
    return output.path && check_not_in_case(test, output.path, error) &&
           write_outputs(&(OutputList){&output, 1, 1}, test->graph->version, dump->options->log,
                         error);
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

static bool execute(const RunOptions *options, Case *test, const Buffers *buffers, Error *error)
{
    Dump dump = {options, test, {.arena = &test->arena}};
    const RefOptions settings = {.precise = options->precise,
                                 .observer = options->dump ? dump_tensor : NULL,
                                 .observer_context = &dump};
    Backend backend = *options->backend;
    backend.profile = options->profile ? options->log : NULL;
    if (backend.is_reference)
        backend.settings = &settings;
    if ((options->dump && !reserve_output_names(&dump, error)) ||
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
    if (options->weights)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: a TOSA graph holds its own weights, so --weights does not apply",
                    options->path);
    if ((options->precise || options->dump) && !options->backend->is_reference)
        return FAIL(error, STATUS_BAD_INPUT, "%s needs the backend ref, not %s",
                    options->precise ? "--precise" : "--dump", options->backend->name);
    if (options->profile && !backend_has_plan(options->backend, error))
        return FAIL_IN(error, "--profile");
    if (test->validity.status != STATUS_OK) {
        *error = test->validity;
        return false;
    }

    Buffers buffers;
    OutputList outputs = {0};
    return buffers_create(&test->arena, test, &buffers, error) &&
           execute(options, test, &buffers, error) &&
           plan_outputs(options, test, &buffers, &outputs, error) &&
           write_outputs(&outputs, test->graph->version, options->log, error);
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
