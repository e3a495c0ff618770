#include "harness/cases/case.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "formats/npy.h"
#include "formats/values.h"
#include "harness/cases/case_graph.h"
#include "harness/cases/inputs.h"
#include "harness/cases/output_names.h"
#include "harness/cases/source_inputs.h"
#include "lower/lowering.h"
#include "tosa/validate.h"

typedef struct {
    Case *test;
    const CaseOptions *options;
    const char *path;      /* of the descriptor or the bare model */
    Arena scratch;         /* holds the descriptor */
    Descriptor descriptor; /* for a bare model, one run that names nothing */
    OutputNames output_names;
    NameTable input_places, output_places; /* the first index in the main block's list */
    NameTable unsigned_operands;
    Error *error;
} Loader;

/* Binding inputs by name */

static Block *main_block(const Loader *loader)
{
    return graph_main(loader->test->graph);
}

static bool add_place(Loader *loader, NameTable *places, const Value *value, size_t index)
{
    size_t *place = arena_copy(&loader->scratch, &index, 1, sizeof index, loader->error);
    return place && names_put(places, &loader->scratch, value->name, place, loader->error);
}

static bool add_places(Loader *loader, NameTable *places, const ValueList *values)
{
    for (size_t i = values->count; i-- > 0;)
        if (!add_place(loader, places, values->items[i], i))
            return false;
    return true;
}

static const size_t *find_input(const Loader *loader, const char *name)
{
    const size_t *place = names_find(&loader->input_places, name);
    if (place)
        return place;

    const ValueList *inputs = &main_block(loader)->inputs;
    char known[256] = "";
    for (size_t i = 0; i < inputs->count; i++) {
        const size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s'%s'", i ? ", " : "",
                 inputs->items[i]->name);
    }
    error_set(loader->error, STATUS_BAD_INPUT, "%s: the graph has no input '%s'; it has %s",
              loader->path, name, inputs->count ? known : "none");
    return NULL;
}

/* Sets the sources of the inputs that `given` names. Its files are relative to `folder`. */
static bool bind_inputs(Loader *loader, const NamedTensors *given, const char *folder,
                        NamedTensor *sources)
{
    Error *error = loader->error;
    bool *bound =
        arena_allocate(&loader->scratch, main_block(loader)->inputs.count, sizeof *bound, error);
    for (size_t i = 0; bound && i < given->count; i++) {
        const NamedTensor *source = &given->items[i];
        const size_t *place = find_input(loader, source->name);
        if (!place)
            return false;
        const size_t index = *place;
        if (bound[index])
            return FAIL(error, STATUS_BAD_INPUT, "%s: input '%s' is given twice", loader->path,
                        source->name);
        bound[index] = true;
        sources[index] = *source;
        if (source->file) {
            sources[index].file = path_join(&loader->scratch, folder, source->file, error);
            if (!sources[index].file)
                return false;
        }
    }
    return bound != NULL;
}

/* Where each input of the main block comes from. One that nothing gives has no name. */
static const NamedTensor *input_sources(Loader *loader, const DescribedRun *run)
{
    NamedTensors overrides = {0};
    for (size_t i = 0; i < loader->options->input_file_count; i++) {
        const InputFile *input = &loader->options->input_files[i];
        const NamedTensor source = {.name = input->name, .file = input->file};
        if (!LIST_PUSH(&loader->scratch, &overrides, source, loader->error))
            return NULL;
    }
    NamedTensor *sources = arena_allocate(&loader->scratch, main_block(loader)->inputs.count,
                                          sizeof *sources, loader->error);
    const bool ok = sources && bind_inputs(loader, &run->inputs, loader->test->folder, sources) &&
                    bind_inputs(loader, &overrides, ".", sources);
    return ok ? sources : NULL;
}

bool case_report_ungenerated(const char *descriptor, const char *input, const char *folder,
                             Error *error)
{
    return FAIL(error, STATUS_BAD_INPUT,
                "%s: input '%s' is left to meta.data_gen. Have Arm's tosa-tools write the "
                "inputs first: tosa_verif_run_tests -r -t '%s'",
                descriptor, input, folder);
}

static bool report_absent_input(const Loader *loader, const char *name)
{
    if (loader->descriptor.has_data_gen)
        return case_report_ungenerated(loader->path, name, loader->test->folder, loader->error);
    return FAIL(loader->error, STATUS_BAD_INPUT, "%s: input '%s' is missing", loader->path, name);
}

static bool check_present(const Loader *loader, const NamedTensor *source, const Value *input)
{
    const bool is_ungenerated =
        loader->descriptor.has_data_gen && source->file && access(source->file, F_OK) != 0;
    return (source->name && !is_ungenerated) || report_absent_input(loader, input->name);
}

/* Resolving open shapes */

static bool merge_shape(const Loader *loader, Value *input, const Shape *given)
{
    return shape_merge(&input->tensor.shape, given) ||
           FAIL(loader->error, STATUS_BAD_INPUT,
                "%s: input '%s' is given the shape %s, which does not fit its shape %s",
                loader->path, input->name, shape_text(given).text,
                shape_text(&input->tensor.shape).text);
}

static bool resolve_shape(const Loader *loader, Value *input, const NamedTensor *source)
{
    Error *error = loader->error;
    if (!source->name && loader->options->graph_only)
        return true;
    if (!source->name && loader->test->is_bare)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: input '%s' has the open shape %s; give --input-shape or --input for it",
                    loader->path, input->name, shape_text(&input->tensor.shape).text);
    if (!check_present(loader, source, input))
        return false;
    Shape given;
    if (source->file ? !npy_read_shape(source->file, &given, error)
                     : !values_shape(source->values, &given, error))
        return FAIL_IN(error, "input '%s'", input->name);
    return merge_shape(loader, input, &given);
}

static bool resolve_shapes(Loader *loader)
{
    const ValueList *inputs = &main_block(loader)->inputs;
    for (size_t i = 0; i < loader->options->input_shape_count; i++) {
        const InputShape *given = &loader->options->input_shapes[i];
        const size_t *place = find_input(loader, given->name);
        if (!place || !merge_shape(loader, inputs->items[*place], &given->shape))
            return false;
    }
    const NamedTensor *sources = input_sources(loader, &loader->descriptor.runs.items[0]);
    for (size_t i = 0; sources && i < inputs->count; i++)
        if (shape_is_open(&inputs->items[i]->tensor.shape) &&
            !resolve_shape(loader, inputs->items[i], &sources[i]))
            return false;
    return sources != NULL;
}

/* Reading tensors */

static bool is_short_integer(const Value *value)
{
    return value->tensor.type == DTYPE_INT8 || value->tensor.type == DTYPE_INT16;
}

static bool find_unsigned_operands(Loader *loader)
{
    const Block *block = main_block(loader);
    for (size_t i = 0; i < block->nodes.count; i++) {
        const Node *node = block->nodes.items[i];
        if (node->op != OP_RESCALE || !node->attributes.input_unsigned)
            continue;
        Value *value = node->inputs.items[0];
        if (!names_put(&loader->unsigned_operands, &loader->scratch, value->name, value,
                       loader->error))
            return false;
    }
    return true;
}

bool is_unsigned_result(const Value *value)
{
    const Node *producer = value->producer;
    return is_short_integer(value) && producer && producer->op == OP_RESCALE &&
           producer->attributes.output_unsigned;
}

static bool is_unsigned(const Loader *loader, const Value *value)
{
    if (value->producer)
        return is_unsigned_result(value);
    return is_short_integer(value) && names_find(&loader->unsigned_operands, value->name);
}

static bool read_tensor(const Loader *loader, const NamedTensor *source, const Value *value,
                        Tensor *tensor)
{
    if (!source->file)
        return values_check_shape(source->values, &tensor->shape, loader->error) &&
               tensor_allocate(tensor, loader->error) &&
               values_read(source->values, VALUES_EXACT, tensor, loader->error);
    return is_unsigned(loader, value) ? npy_read_signless(source->file, tensor, loader->error)
                                      : npy_read(source->file, tensor, loader->error);
}

typedef struct {
    Tensor *items;
    size_t count;
} OwnedTensors;

static void free_tensors(void *resource)
{
    const OwnedTensors *tensors = resource;
    for (size_t i = 0; i < tensors->count; i++)
        tensor_free(&tensors->items[i]);
}

/* Tensors like `values`, without data. Data that they are given ends with the case. */
static Tensor *tensors_like(const Loader *loader, const ValueList *values)
{
    Arena *arena = &loader->test->arena;
    OwnedTensors *owned = arena_allocate(arena, 1, sizeof *owned, loader->error);
    Tensor *tensors = arena_allocate(arena, values->count, sizeof *tensors, loader->error);
    if (!owned || !tensors)
        return NULL;
    for (size_t i = 0; i < values->count; i++)
        tensors[i] = (Tensor){values->items[i]->tensor.type, values->items[i]->tensor.shape, NULL};
    *owned = (OwnedTensors){tensors, values->count};
    return arena_defer(arena, free_tensors, owned, loader->error) ? tensors : NULL;
}

static bool load_inputs(Loader *loader, const DescribedRun *run, Invocation *invocation)
{
    const ValueList *inputs = &main_block(loader)->inputs;
    const NamedTensor *sources = input_sources(loader, run);
    invocation->inputs = sources ? tensors_like(loader, inputs) : NULL;
    if (!invocation->inputs)
        return false;
    for (size_t i = 0; i < inputs->count; i++) {
        if (loader->test->is_bare && !sources[i].name)
            continue;
        if (!check_present(loader, &sources[i], inputs->items[i]) ||
            (sources[i].file && !case_add_file(loader->test, sources[i].file, loader->error)))
            return false;
        if (!read_tensor(loader, &sources[i], inputs->items[i], &invocation->inputs[i]))
            return FAIL_IN(loader->error, "input '%s'", sources[i].name);
    }
    if (loader->test->is_bare && loader->test->source.path &&
        !source_inputs_generate(&loader->test->source.lowered, loader->options->seed,
                                invocation->inputs, loader->error))
        return false;
    return !loader->test->is_bare || inputs_generate(loader->test->graph, loader->options->seed,
                                                     invocation->inputs, loader->error);
}

/* Outputs */

/* A source model's output has another name in the graph if it overwrites an input. */
static const char *name_in_graph(const Loader *loader, const char *name)
{
    const Case *test = loader->test;
    const Value *output = test->source.path ? lowered_find_output(test->graph, name) : NULL;
    return output ? output->name : name;
}

static bool expose_output(Loader *loader, const char *name)
{
    Block *block = main_block(loader);
    Value *value = block_find_value(block, name);
    if (!value || (!value->producer && !names_find(&loader->input_places, name)))
        return FAIL(loader->error, STATUS_BAD_INPUT, "%s: the graph computes no tensor '%s'",
                    loader->path, name);
    return names_find(&loader->output_places, name) ||
           (add_place(loader, &loader->output_places, value, block->outputs.count) &&
            LIST_PUSH(&block->graph->arena, &block->outputs, value, loader->error));
}

/* Makes an output of every tensor that the descriptor asks for. */
static bool expose_outputs(Loader *loader)
{
    for (size_t i = 0; i < loader->descriptor.runs.count; i++) {
        const NamedTensors *outputs = &loader->descriptor.runs.items[i].outputs;
        for (size_t j = 0; j < outputs->count; j++)
            if (!expose_output(loader, name_in_graph(loader, outputs->items[j].name)))
                return false;
    }
    return true;
}

/* Before 1.0, Arm's model leaves some BF16 results with the precision of FP32. */
static bool read_rounding(const char *path, Tensor *tensor, Error *error)
{
    Tensor stored = {DTYPE_FP32, tensor->shape, NULL};
    const bool ok = npy_read(path, &stored, error) && tensor_allocate(tensor, error);
    for (Dim i = 0; ok && i < tensor_count(tensor); i++)
        tensor_set_real(tensor, i, tensor_real(&stored, i));
    tensor_free(&stored);
    return ok;
}

/* Sets `found` to the stored output named `file`, or to NULL. One beside the descriptor comes
 * second and is not listed among the case's files, since a run may have written it. */
static bool find_golden(Loader *loader, const char *file, const char **found)
{
    Arena *arena = &loader->scratch;
    const char *folder = path_join(arena, loader->test->folder, CASE_GOLDENS_NAME, loader->error);
    const char *expected = folder ? path_join(arena, folder, file, loader->error) : NULL;
    const char *beside = path_join(arena, loader->test->folder, file, loader->error);
    if (!expected || !beside)
        return false;
    const Case *test = loader->test;
    const bool must_exist = (test->goldens_are_exact || test->tolerance.is_stated) &&
                            test->expected_status == STATUS_OK;
    if (must_exist || access(expected, F_OK) == 0) {
        *found = expected;
        return case_add_file(loader->test, expected, loader->error);
    }
    *found = access(beside, F_OK) == 0 ? beside : NULL;
    return true;
}

/* Stored outputs belong to the descriptor's own inputs and weights, and to the exact lowering. */
static bool wants_goldens(const Loader *loader)
{
    const CaseOptions *options = loader->options;
    return options->read_goldens && !options->input_file_count && !options->choices.weights &&
           !options->choices.integer_only && !loader->test->source.lowered.has_synthetic_weights;
}

static bool read_golden(Loader *loader, NamedTensor source, const Value *value, Tensor *golden)
{
    if (source.file && !find_golden(loader, source.file, &source.file))
        return false;
    if (!wants_goldens(loader) || (!source.file && !source.values) ||
        read_tensor(loader, &source, value, golden))
        return true;
    return source.file && golden->type == DTYPE_BF16 &&
           read_rounding(source.file, golden, loader->error);
}

/* The first output of this name that `taken` does not mark. A block may list a tensor twice. */
static bool take_output(const Loader *loader, const char *name, bool *taken, size_t *index)
{
    const ValueList *outputs = &main_block(loader)->outputs;
    const size_t *first = names_find(&loader->output_places, name);
    for (*index = *first; *index < outputs->count; (*index)++) {
        if (!taken[*index] && strcmp(outputs->items[*index]->name, name) == 0) {
            taken[*index] = true;
            return true;
        }
    }
    return FAIL(loader->error, STATUS_BAD_INPUT, "%s: output '%s' is named twice", loader->path,
                name);
}

static bool bind_outputs(Loader *loader, const DescribedRun *run, Invocation *invocation)
{
    Error *error = loader->error;
    const ValueList *outputs = &main_block(loader)->outputs;
    bool *taken = arena_allocate(&loader->scratch, outputs->count, sizeof *taken, error);
    for (size_t i = 0; taken && i < run->outputs.count; i++) {
        const NamedTensor *output = &run->outputs.items[i];
        size_t index;
        if (!take_output(loader, name_in_graph(loader, output->name), taken, &index))
            return false;
        if (output->file) {
            invocation->output_files[index] =
                output_names_claim(&loader->output_names, output->file, error);
            if (!invocation->output_files[index])
                return FAIL_IN(error, "%s", loader->path);
        }
        if (!read_golden(loader, *output, outputs->items[index], &invocation->goldens[index]))
            return FAIL_IN(error, "expected output '%s'", output->name);
    }
    return taken != NULL;
}

/* For a run that names no files. Each of several runs gets a folder, numbered from 1. */
static bool name_output_files(Loader *loader, size_t run_index, const char **files)
{
    const ValueList *outputs = &main_block(loader)->outputs;
    char prefix[32] = "";
    if (loader->descriptor.runs.count > 1)
        snprintf(prefix, sizeof prefix, "%zu/", run_index + 1);
    for (size_t i = 0; i < outputs->count; i++) {
        files[i] = output_names_invent(&loader->output_names, prefix, outputs->items[i]->name,
                                       loader->error);
        if (!files[i])
            return false;
    }
    return true;
}

static bool load_invocation(Loader *loader, size_t run_index)
{
    Case *test = loader->test;
    const DescribedRun *run = &loader->descriptor.runs.items[run_index];
    const ValueList *outputs = &main_block(loader)->outputs;
    const bool names_files = run->outputs.count > 0 && run->outputs.items[0].file;
    Invocation invocation = {
        .output_files = arena_allocate(&test->arena, outputs->count, sizeof(char *), loader->error),
        .goldens = tensors_like(loader, outputs),
    };
    return invocation.output_files && invocation.goldens && load_inputs(loader, run, &invocation) &&
           bind_outputs(loader, run, &invocation) &&
           (names_files || name_output_files(loader, run_index, invocation.output_files)) &&
           LIST_PUSH(&test->arena, &test->invocations, invocation, loader->error);
}

/* The whole case */

/* An illegal or unpredictable graph is a finding about the case, not a failure to load it. */
static bool record_invalidity(Case *test, const Error *error)
{
    if (error->status != STATUS_ILLEGAL && error->status != STATUS_UNPREDICTABLE)
        return false;
    test->validity = *error;
    return true;
}

static bool load(Loader *loader)
{
    Case *test = loader->test;
    test->graph = case_read_graph(test, loader->path, loader->options, &loader->scratch,
                                  &loader->descriptor, loader->error);
    if (!test->graph)
        return record_invalidity(test, loader->error);
    if (!add_places(loader, &loader->input_places, &main_block(loader)->inputs) ||
        !add_places(loader, &loader->output_places, &main_block(loader)->outputs))
        return false;

    /* The names and files that come with an invalid graph may be arbitrary, so it goes first. */
    const bool resolved = resolve_shapes(loader);
    if (loader->options->graph_only) {
        graph_validate(test->graph, loader->options->level, &test->validity);
        return resolved || record_invalidity(test, &test->validity);
    }
    Error finding;
    if (!graph_validate(test->graph, loader->options->level, &finding)) {
        if (resolved)
            *loader->error = finding;
        return record_invalidity(test, &finding);
    }
    if (!resolved || !expose_outputs(loader) || !find_unsigned_operands(loader))
        return false;
    for (size_t i = 0; i < loader->descriptor.runs.count; i++) {
        if (load_invocation(loader, i))
            continue;
        if (loader->descriptor.runs.count > 1)
            error_locate(loader->error, "invocation %zu", i + 1);
        return false;
    }
    return true;
}

bool case_load(Case *test, const char *path, const CaseOptions *options, Error *error)
{
    *test = (Case){0};
    if (path_is_folder(path) && !is_bare_model_folder(path))
        path = path_join(&test->arena, path, CASE_DESCRIPTOR_NAME, error);
    test->folder = path ? path_parent(&test->arena, path, error) : NULL;
    Loader loader = {.test = test,
                     .options = options,
                     .path = path,
                     .output_names = {.arena = &test->arena},
                     .error = error};
    const bool ok = test->folder && case_add_file(test, path, error) && load(&loader);
    arena_release(&loader.scratch);
    return ok;
}

void case_release(Case *test)
{
    graph_destroy(test->graph);
    arena_release(&test->arena);
    *test = (Case){0};
}
