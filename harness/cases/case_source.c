#include "harness/cases/case_source.h"

#include <string.h>

#include "base/file.h"
#include "formats/npy.h"
#include "harness/escape.h"
#include "lower/dfloat11/bind.h"

typedef struct {
    Case *test;
    const char *model;
    LIST(GivenInput) inputs;
    PathList outputs;
    NameTable output_names;
    Error *error;
} Gatherer;

/* NumPy's defaults, int64 and float64, say nothing of the type that was meant, so the model
 * decides. Reading the data checks that each value survives. */
static const struct {
    NpyType stored;
    DType type;
} INPUT_TYPES[] = {
    {{'b', 1}, DTYPE_BOOL},  {{'i', 1}, DTYPE_INT8},  {{'i', 2}, DTYPE_INT16},
    {{'i', 4}, DTYPE_INT32}, {{'u', 1}, DTYPE_UINT8}, {{'f', 2}, DTYPE_FP16},
    {{'f', 4}, DTYPE_FP32},  {{'V', 2}, DTYPE_BF16},  {{'u', 2}, DTYPE_UINT16},
};

static bool read_layout(const char *path, GivenInput *input, Error *error)
{
    NpyHeader header;
    if (!npy_read_header(path, &header, error))
        return false;
    input->shape = header.shape;
    for (size_t i = 0; i < COUNT_OF(INPUT_TYPES); i++)
        if (INPUT_TYPES[i].stored.kind == header.type.kind &&
            INPUT_TYPES[i].stored.size == header.type.size)
            input->type = INPUT_TYPES[i].type;
    return true;
}

static const GivenInput *find_given(const Gatherer *gatherer, const char *name)
{
    for (size_t i = 0; i < gatherer->inputs.count; i++)
        if (strcmp(gatherer->inputs.items[i].name, name) == 0)
            return &gatherer->inputs.items[i];
    return NULL;
}

/* The first file for a name counts. */
static bool add_file(Gatherer *gatherer, const char *name, const char *folder, const char *file)
{
    Arena *arena = &gatherer->test->arena;
    Error *error = gatherer->error;
    if (find_given(gatherer, name))
        return true;
    GivenInput input = {.name = arena_printf(arena, error, "%s", name), .type = DTYPE_UNKNOWN};
    const char *path = input.name ? path_join(arena, folder, file, error) : NULL;
    if (!path || !case_add_file(gatherer->test, path, error) || !read_layout(path, &input, error))
        return FAIL_IN(error, "input '%s'", name);
    return LIST_PUSH(arena, &gatherer->inputs, input, error);
}

static bool add_shape(Gatherer *gatherer, const InputShape *given)
{
    const GivenInput *known = find_given(gatherer, given->name);
    const GivenInput input = {given->name, DTYPE_UNKNOWN, given->shape};
    if (!known)
        return LIST_PUSH(&gatherer->test->arena, &gatherer->inputs, input, gatherer->error);
    return shape_equal(&known->shape, &given->shape) ||
           FAIL(gatherer->error, STATUS_BAD_INPUT,
                "%s: input '%s' is given the shape %s, which does not fit its shape %s",
                gatherer->model, given->name, shape_text(&given->shape).text,
                shape_text(&known->shape).text);
}

static bool gather_inputs(Gatherer *gatherer, const NamedTensors *described,
                          const CaseOptions *options)
{
    for (size_t i = 0; i < options->input_file_count; i++)
        if (!add_file(gatherer, options->input_files[i].name, ".", options->input_files[i].file))
            return false;
    for (size_t i = 0; i < described->count; i++)
        if (!add_file(gatherer, described->items[i].name, gatherer->test->folder,
                      described->items[i].file))
            return false;
    for (size_t i = 0; i < options->input_shape_count; i++)
        if (!add_shape(gatherer, &options->input_shapes[i]))
            return false;
    return true;
}

static bool add_output(Gatherer *gatherer, const char *name)
{
    Arena *arena = &gatherer->test->arena;
    if (names_find(&gatherer->output_names, name))
        return true;
    char *copy = arena_printf(arena, gatherer->error, "%s", name);
    return copy && names_put(&gatherer->output_names, arena, copy, copy, gatherer->error) &&
           LIST_PUSH(arena, &gatherer->outputs, copy, gatherer->error);
}

static bool gather_outputs(Gatherer *gatherer, const Descriptor *descriptor)
{
    for (size_t i = 0; i < descriptor->runs.count; i++) {
        const NamedTensors *outputs = &descriptor->runs.items[i].outputs;
        for (size_t k = 0; k < outputs->count; k++)
            if (!add_output(gatherer, outputs->items[k].name))
                return false;
    }
    return true;
}

/* --weights, or else the descriptor's. */
static bool choose_weights(Case *test, const Descriptor *descriptor, ModelChoices *choices,
                           Error *error)
{
    if (choices->weights || !descriptor->weights_file)
        return true;
    choices->weights = path_join(&test->arena, test->folder, descriptor->weights_file, error);
    return choices->weights != NULL;
}

static bool make_request(Case *test, const char *model, const Descriptor *descriptor,
                         const CaseOptions *options, Error *error)
{
    Gatherer gatherer = {.test = test, .model = model, .error = error};
    if (!gather_inputs(&gatherer, &descriptor->runs.items[0].inputs, options) ||
        !gather_outputs(&gatherer, descriptor))
        return false;
    LowerRequest *request = &test->source.request;
    *request = (LowerRequest){.choices = options->choices,
                              .inputs = gatherer.inputs.items,
                              .input_count = gatherer.inputs.count,
                              .outputs = gatherer.outputs.items,
                              .output_count = gatherer.outputs.count,
                              .never_runs = options->needs_no_weights};
    request->choices.seed = options->seed;
    if (!request->choices.function && descriptor->function) {
        request->choices.function = arena_printf(&test->arena, error, "%s", descriptor->function);
        if (!request->choices.function)
            return false;
    }
    if (options->needs_no_weights && !request->choices.weights && !descriptor->weights_file)
        request->choices.synthetic_weights = true;
    return choose_weights(test, descriptor, &request->choices, error);
}

static bool add_files_read(Case *test, Error *error)
{
    const Lowered *lowered = &test->source.lowered;
    for (size_t i = 0; i < lowered->files.count; i++)
        if (!case_add_file(test, lowered->files.items[i], error))
            return false;
    return true;
}

static bool check_is_quantized(const SourceModel *source, Error *error)
{
    const ValueList *values = &graph_main(source->lowered.graph)->values;
    for (size_t i = 0; i < values->count; i++)
        if (values->items[i]->tensor.type == DTYPE_INT8)
            return true;
    return FAIL(error, STATUS_BAD_INPUT,
                "%s: no output depends on a quantized layer, so --integer-only does not apply",
                source->path);
}

Graph *case_lower(Case *test, const char *model, const Descriptor *descriptor,
                  const CaseOptions *options, Error *error)
{
    SourceModel *source = &test->source;
    source->path = arena_printf(&test->arena, error, "%s", model);
    if (!source->path || !make_request(test, model, descriptor, options, error) ||
        !lower_model(source->path, &source->request, &source->lowered, error))
        return NULL;
    test->has_synthetic_weights |= source->lowered.has_synthetic_weights;
    if (add_files_read(test, error) &&
        (!options->choices.integer_only || check_is_quantized(source, error)))
        return source->lowered.graph;
    graph_destroy(source->lowered.graph);
    source->lowered = (Lowered){0};
    return NULL;
}

static bool find_given_inputs(Arena *arena, const Descriptor *descriptor,
                              const CaseOptions *options, NameTable *given, Error *error)
{
    for (size_t i = 0; i < options->input_file_count; i++)
        if (!names_put(given, arena, options->input_files[i].name, given, error))
            return false;
    const NamedTensors *described = &descriptor->runs.items[0].inputs;
    for (size_t i = 0; i < described->count; i++)
        if (!names_put(given, arena, described->items[i].name, given, error))
            return false;
    return true;
}

bool case_bind_weights(Case *test, Graph *graph, const Descriptor *descriptor,
                       const CaseOptions *options, Error *error)
{
    ModelChoices choices = options->choices;
    if (!choose_weights(test, descriptor, &choices, error))
        return false;
    if (!choices.weights)
        return true;
    Arena scratch = {0};
    NameTable given = {0};
    const bool ok = find_given_inputs(&scratch, descriptor, options, &given, error) &&
                    bind_weights(graph, &choices, &given, &test->source.lowered, error) &&
                    add_files_read(test, error);
    arena_release(&scratch);
    if (!ok)
        test->source.lowered = (Lowered){0};
    return ok;
}

static const char SYNTHETIC_MARK[] = "(tosacheck:synthetic_weights)";

static bool is_marked(const Node *node)
{
    return node->origin && strstr(node->origin, SYNTHETIC_MARK);
}

bool graph_mark_synthetic(Graph *graph, Error *error)
{
    const ValueList *outputs = &graph_main(graph)->outputs;
    for (size_t i = 0; i < outputs->count; i++) {
        Node *node = outputs->items[i]->producer;
        if (!node || is_marked(node))
            continue;
        node->origin =
            arena_printf(&graph->arena, error, "%s%s%s", node->origin ? node->origin : "",
                         node->origin ? " " : "", SYNTHETIC_MARK);
        if (!node->origin)
            return false;
    }
    return true;
}

bool graph_is_marked_synthetic(const Graph *graph)
{
    const Block *block = graph->blocks.count > 0 ? graph_main(graph) : NULL;
    for (size_t i = 0; block && i < block->nodes.count; i++)
        if (is_marked(block->nodes.items[i]))
            return true;
    return false;
}

void case_print_notes(const Case *test, const char *label, FILE *stream)
{
    if (test->has_synthetic_weights)
        fprintf(stream, "%s" SYNTHETIC_WEIGHTS_NOTE "\n", label);
    const Lowered *lowered = &test->source.lowered;
    for (size_t i = 0; i < lowered->notes.count; i++) {
        fputs(label, stream);
        escape_print(stream, lowered->notes.items[i], ESCAPE_TERMINAL);
        fputc('\n', stream);
    }
}

bool check_no_model_choices(const ModelChoices *choices, const char *subject, const char *what,
                            Error *error)
{
    if (choices->weights)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: %s holds its own weights, so --weights does not apply", subject, what);
    const char *flag = choices->synthetic_weights ? "--synthetic-weights"
                       : choices->function        ? "--function"
                       : choices->shapes          ? "--shapes"
                       : choices->layers          ? "--layers"
                       : choices->integer_only    ? "--integer-only"
                                                  : NULL;
    return !flag || FAIL(error, STATUS_BAD_INPUT, "%s: %s needs no lowering, so %s does not apply",
                         subject, what, flag);
}
