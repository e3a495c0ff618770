#include "harness/arm/model.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/staging.h"
#include "formats/model.h"
#include "formats/npy.h"
#include "harness/arm/bounds.h"
#include "harness/arm/job.h"
#include "harness/escape.h"
#include "harness/run.h"
#include "ref/ref.h"
#include "tosa/validate.h"

typedef struct {
    const ArmOptions *options;
    ArmJob job;
    Case test;
    Buffers buffers;
    Reference *reference;
    const Tensor *bounds; /* of each output */
    Error *error;
} Session;

/* Arm's model checks level 8K unless told otherwise, but did not before 1.0. */
static Level level_for(const ArmOptions *options, const Graph *graph)
{
    if (options->tosa_level != LEVEL_COUNT)
        return options->tosa_level;
    return graph->version >= TOSA_1_0 ? LEVEL_8K : LEVEL_NONE;
}

static void keep_first_error(void *context, const Node *node, const char *rule,
                             const Error *finding)
{
    (void)node;
    Error *first = context;
    const bool is_error = finding->status == STATUS_ILLEGAL ||
                          strcmp(rule, "REQUIRE(1 <= shape[i])") == 0 ||
                          strcmp(rule, "LEVEL_CHECK(rank <= max_rank)") == 0;
    if (is_error && first->status == STATUS_OK) {
        *first = *finding;
        first->status = STATUS_ILLEGAL;
    }
}

/* From 1.0, Arm's model calls a graph illegal if it is also unpredictable, and if it cannot make
 * its tensors. Its runner expects the same, and TOSA allows any outcome for such a graph.
 * Without a graph, `error` holds why reading it failed. */
static bool validate(const Session *session)
{
    Graph *graph = session->test.graph;
    Error first = {0}, *error = session->error;
    if (!graph) {
        error->status = error->status == STATUS_UNPREDICTABLE ? STATUS_ILLEGAL : error->status;
        return false;
    }
    if (graph_validate_each(graph, level_for(session->options, graph), keep_first_error, &first,
                            error))
        return true;
    if (graph->version >= TOSA_1_0 && first.status != STATUS_OK)
        *error = first;
    return false;
}

static bool validate_only(Session *session)
{
    session->test.graph = model_read(session->job.model, session->error);
    return validate(session);
}

static bool check_generated(const ArmJob *job, Error *error)
{
    for (size_t i = 0; job->has_data_gen && i < job->inputs.count; i++)
        if (access(job->inputs.items[i].file, F_OK) != 0)
            return case_report_ungenerated(job->descriptor, job->inputs.items[i].name,
                                           job->input_folder, error);
    return true;
}

static bool load(Session *session)
{
    const ArmJob *job = &session->job;
    Case *test = &session->test;
    Error *error = session->error;
    const CaseOptions loading = {.input_files = job->inputs.items,
                                 .input_file_count = job->inputs.count};
    if (!case_load(test, job->model, &loading, error)) {
        check_generated(job, error); /* which would be the better message */
        return false;
    }
    if (!test->is_bare && test->graph)
        return FAIL(error, STATUS_BAD_INPUT, "%s: is a descriptor, not a graph", job->model);
    *error = test->validity;
    if (!validate(session))
        return false;
    /* Otherwise the rest would be the seeded inputs of a bare model. */
    const size_t count = graph_main(test->graph)->inputs.count;
    return job->inputs.count == count ||
           FAIL(error, STATUS_BAD_INPUT, "%s: the graph has %zu inputs, and ifm_name has %zu",
                job->model, count, job->inputs.count);
}

/* Arm's model knows a variable by the name of its tensor, which the reader keeps as the origin. */
static const Attributes *find_declaration(const Session *session, const char *name)
{
    const Block *block = graph_main(session->test.graph);
    const Attributes *found = NULL;
    for (size_t i = 0; i < block->nodes.count; i++) {
        const Node *node = block->nodes.items[i];
        if (node->op == OP_VARIABLE && node->origin && strcmp(node->origin, name) == 0)
            return &node->attributes;
        if (node->op == OP_VARIABLE && strcmp(node->attributes.name, name) == 0)
            found = &node->attributes;
    }
    if (!found)
        error_set(session->error, STATUS_BAD_INPUT, "%s: the graph has no variable '%s'",
                  session->job.model, name);
    return found;
}

static Variable *find_variable(const Session *session, const char *name)
{
    const Attributes *declaration = find_declaration(session, name);
    return declaration ? ref_variable(session->reference, declaration->name) : NULL;
}

static bool read_variables(const Session *session)
{
    for (size_t i = 0; i < session->job.variables_in.count; i++) {
        const InputFile *named = &session->job.variables_in.items[i];
        Variable *variable = find_variable(session, named->name);
        if (!variable)
            return false;
        Tensor stored = variable->tensor;
        if (!npy_read(named->file, &stored, session->error))
            return FAIL_IN(session->error, "variable '%s'", named->name);
        memcpy(variable->tensor.data, stored.data, tensor_bytes(&stored));
        variable->is_written = true;
        tensor_free(&stored);
    }
    return true;
}

typedef const Tensor *TensorFinder(const Session *session, const char *name);

static const Tensor *find_state(const Session *session, const char *name)
{
    const Variable *variable = find_variable(session, name);
    if (variable && !variable->is_written)
        error_set(session->error, STATUS_BAD_INPUT, "variable '%s' has no value to write", name);
    return variable && variable->is_written ? &variable->tensor : NULL;
}

static const Tensor *find_output(const Session *session, const char *name)
{
    const ValueList *outputs = &graph_main(session->test.graph)->outputs;
    for (size_t i = 0; i < outputs->count; i++)
        if (strcmp(outputs->items[i]->name, name) == 0)
            return &session->buffers.outputs[0][i];
    error_set(session->error, STATUS_BAD_INPUT, "%s: the graph has no output '%s'",
              session->job.model, name);
    return NULL;
}

static const Tensor *find_bounds(const Session *session, const char *name)
{
    const Tensor *output = find_output(session, name);
    return output ? &session->bounds[output - session->buffers.outputs[0]] : NULL;
}

static bool check_files(Session *session, const NamedFiles *files, TensorFinder *find)
{
    for (size_t i = 0; i < files->count; i++) {
        const char *path = path_join(&session->test.arena, session->job.output_folder,
                                     files->items[i].file, session->error);
        if (!path || !find(session, files->items[i].name) ||
            !check_not_in_case(&session->test, path, session->error))
            return false;
    }
    return true;
}

static bool write_files(const Session *session, Staging *staging, const NamedFiles *files,
                        TensorFinder *find)
{
    Error *error = session->error;
    for (size_t i = 0; i < files->count; i++) {
        const char *name = files->items[i].file;
        /* Only a flag can name a file elsewhere. */
        const char *path = path_stays_inside(name)
                               ? staging_add(staging, name, error)
                               : path_join(staging->arena, staging->folder, name, error);
        if (!path || !npy_write(path, find(session, files->items[i].name),
                                session->test.graph->version, error))
            return false;
    }
    return true;
}

static bool plan_bounds(Session *session, NamedFiles *files)
{
    Arena *arena = &session->test.arena;
    Error *error = session->error;
    if (!session->options->precise_mode || !session->job.needs_bounds)
        return true;
    for (size_t i = 0; i < session->job.outputs.count; i++) {
        InputFile named = session->job.outputs.items[i];
        const char *name = basename(named.file);
        named.file =
            arena_printf(arena, error, "%.*sbounds_%s", (int)(name - named.file), named.file, name);
        if (!named.file || !LIST_PUSH(arena, files, named, error))
            return false;
    }
    session->bounds = arm_bounds(arena, session->test.graph, session->buffers.inputs[0],
                                 session->buffers.outputs[0], error);
    return session->bounds && check_files(session, files, find_bounds);
}

static bool write_results(Session *session)
{
    const ArmJob *job = &session->job;
    Case *test = &session->test;
    Error *error = session->error;
    if (!session->options->output_tensors)
        return true;
    if (job->outputs.count == 0 && graph_main(test->graph)->outputs.count > 0)
        return FAIL(error, STATUS_BAD_INPUT, "no output is named; give --ofm_name and --ofm_file");
    NamedFiles bounds = {0};
    Staging staging = {.arena = &test->arena, .folder = job->output_folder};
    return (!job->descriptor || case_add_file(test, job->descriptor, error)) &&
           check_files(session, &job->outputs, find_output) &&
           check_files(session, &job->variables_out, find_state) && plan_bounds(session, &bounds) &&
           write_files(session, &staging, &job->outputs, find_output) &&
           write_files(session, &staging, &job->variables_out, find_state) &&
           write_files(session, &staging, &bounds, find_bounds) && staging_commit(&staging, error);
}

/* As text, a line for each row. */
static bool dump_tensor(void *context, const Block *block, const Value *value, const Tensor *tensor,
                        Error *error)
{
    (void)block, (void)error;
    const ArmOptions *options = ((const Session *)context)->options;
    FILE *log = options->log;
    fputs("Name: ", log);
    escape_print(log, value->name, ESCAPE_TERMINAL);
    fprintf(log, " DType=%s Shape=%s\n", dtype_name(tensor->type), shape_text(&tensor->shape).text);
    const Dim row = tensor->shape.rank ? tensor->shape.dims[tensor->shape.rank - 1] : 1;
    for (Dim i = 0; i < tensor_count(tensor); i++) {
        fputs(i % row == 0 ? "[ " : "", log);
        if (dtype_is_float(tensor->type))
            fprintf(log, "%*.*f ", options->fp_format.width, options->fp_format.precision,
                    tensor_real(tensor, i));
        else
            fprintf(log, "%" PRId64 " ", tensor_int(tensor, i));
        fputs((i + 1) % row == 0 ? "]\n" : "", log);
    }
    return true;
}

static bool evaluate(Session *session)
{
    const ArmOptions *options = session->options;
    Case *test = &session->test;
    Buffers *buffers = &session->buffers;
    Error *error = session->error;
    if (!buffers_create(&test->arena, test, buffers, error) ||
        (options->precise_mode &&
         !buffers_widen_outputs(&test->arena, test->graph, buffers, error)))
        return false;
    const RefOptions settings = {.precise = options->precise_mode,
                                 .observer = options->dump_intermediates ? dump_tensor : NULL,
                                 .observer_context = session};
    session->reference = ref_create(test->graph, &settings, error);
    return session->reference && read_variables(session) &&
           ref_run(session->reference, buffers->inputs[0], buffers->outputs[0], error) &&
           write_results(session);
}

ExitStatus arm_model_run(const ArmOptions *options, Error *error)
{
    Arena arena = {0};
    Session session = {.options = options, .error = error};
    const bool ok =
        arm_job_read(&arena, options, &session.job, error) &&
        (options->validate_only ? validate_only(&session)
                                : load(&session) && (!options->eval || evaluate(&session)));
    ref_destroy(session.reference);
    case_release(&session.test);
    arena_release(&arena);
    return ok ? EXIT_OK : exit_status_of(error);
}
