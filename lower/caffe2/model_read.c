/* Reads a model's files, and decides what is an input, a weight and an output. */
#include <string.h>

#include "base/suggest.h"
#include "lower/caffe2/model.h"
#include "lower/caffe2/operators.h"

typedef struct {
    NetModel *model;
    Lowering *lowering;
    Arena *arena;
    Error *error;
    NameTable fills; /* the last operator of the weights net to write each blob */
    NameTable inputs, outputs;
    NameTable externals; /* what the net takes from outside, or at least says that it does */
} Reader;

static bool remember_file(Reader *reader, const char *path)
{
    const char *copy = arena_printf(reader->arena, reader->error, "%s", path);
    return copy && LIST_PUSH(reader->arena, &reader->lowering->lowered->files, copy, reader->error);
}

static bool note_name(Reader *reader, NameTable *set, const char *name)
{
    return names_put(set, reader->arena, name, reader, reader->error);
}

/* In blocks of a fixed length, which the compiler vectorizes. */
static void make_signed(uint8_t *codes, size_t count)
{
    enum { BLOCK = 64 };
    for (; count >= BLOCK; count -= BLOCK, codes += BLOCK)
        for (size_t i = 0; i < BLOCK; i++)
            codes[i] ^= CODE_OFFSET;
    for (size_t i = 0; i < count; i++)
        codes[i] ^= CODE_OFFSET;
}

/* Quantized weights become INT8 where they lie, so that the graph needs no second copy. */
static bool read_net(Reader *reader, const char *path, Net *net)
{
    if (!net_read(reader->arena, path, net, reader->error))
        return false;
    for (size_t i = 0; i < net->operators.count; i++) {
        const NetOperator *op = &net->operators.items[i];
        if (strcmp(op->type, "Int8GivenTensorFill") != 0)
            continue;
        for (size_t k = 0; k < op->arguments.count; k++) {
            const NetArgument *argument = &op->arguments.items[k];
            if (strcmp(argument->name, "values") == 0)
                make_signed((uint8_t *)argument->s.data, argument->s.size);
        }
    }
    return remember_file(reader, path);
}

static bool read_predict_net(Reader *reader, const char *path)
{
    NetModel *model = reader->model;
    const LowerRequest *request = model->request;
    Arena *arena = reader->arena;
    Error *error = reader->error;
    if (!read_net(reader, path, &model->net))
        return false;
    if (request->output_count == 0 &&
        (!net_check_supported(&model->net, error) ||
         !net_own_outputs(arena, &model->net, &model->outputs, error)))
        return false;
    for (size_t i = 0; i < request->output_count; i++)
        if (!names_find(&reader->outputs, request->outputs[i]) &&
            !(note_name(reader, &reader->outputs, request->outputs[i]) &&
              LIST_PUSH(arena, &model->outputs, request->outputs[i], error)))
            return false;
    return schedule_net(arena, &model->net, NULL, &model->whole, error) &&
           schedule_net(arena, &model->net, &model->outputs, &model->needed, error) &&
           schedule_check_supported(&model->needed, error);
}

static bool read_weights_net(Reader *reader, const char *path)
{
    Net *net = &reader->model->weights_net;
    if (!read_net(reader, path, net))
        return false;
    for (size_t i = 0; i < net->operators.count; i++) {
        NetOperator *op = &net->operators.items[i];
        for (size_t k = 0; k < op->outputs.count; k++)
            if (!names_put(&reader->fills, reader->arena, op->outputs.items[k], op, reader->error))
                return false;
    }
    return true;
}

static bool is_input(const Reader *reader, const char *name)
{
    return names_find(&reader->inputs, name) != NULL;
}

static bool add_input(Reader *reader, const char *name, const Shape *shape)
{
    if (shape_size(shape) < 1)
        return FAIL(reader->error, STATUS_BAD_INPUT,
                    "%s: the input '%s' needs sizes of at least 1, not the shape %s",
                    reader->model->net.source, name, shape_text(shape).text);
    GivenInput input = {name, DTYPE_FP32, *shape};
    return note_name(reader, &reader->inputs, name) &&
           LIST_PUSH(reader->arena, &reader->model->inputs, input, reader->error);
}

static bool list_externals(Reader *reader)
{
    const NetModel *model = reader->model;
    for (size_t i = 0; i < model->whole.free_blobs.count; i++)
        if (!note_name(reader, &reader->externals, model->whole.free_blobs.items[i].name))
            return false;
    for (size_t i = 0; i < model->net.external_inputs.count; i++)
        if (!note_name(reader, &reader->externals, model->net.external_inputs.items[i]))
            return false;
    return true;
}

/* A mistyped name would otherwise have its shape chosen without a word. */
static void note_unused_shapes(Reader *reader)
{
    const NetModel *model = reader->model;
    const char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < model->shapes.entries.count; i++) {
        const char *name = model->shapes.entries.items[i]->name;
        if (!names_find(&reader->externals, name) && count++ == 0)
            first = name;
    }
    if (first)
        lowering_note(reader->lowering,
                      "The net has no input or weight '%s', which %s names (%zu such in all).",
                      first, model->request->choices.shapes, count);
}

static bool fail_unknown_input(Reader *reader, const char *name)
{
    const NetModel *model = reader->model;
    const char *first = NULL;
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; i < model->whole.free_blobs.count; i++) {
        const FreeBlob *blob = &model->whole.free_blobs.items[i];
        suggestion_consider(&suggestion, blob->name);
        first = first ? first : blob->name;
    }
    if (!first)
        return FAIL(
            reader->error, STATUS_BAD_INPUT,
            "%s: the net has no input '%s', nor any other; give an init net with --weights, "
            "and the predict net as the model",
            model->net.source, name);
    if (!*suggestion.text)
        return FAIL(reader->error, STATUS_BAD_INPUT,
                    "%s: the net has no input '%s'; its first is '%s'", model->net.source, name,
                    first);
    return FAIL(reader->error, STATUS_BAD_INPUT, "%s: the net has no input '%s'%s",
                model->net.source, name, suggestion.text);
}

static bool add_given_inputs(Reader *reader)
{
    const NetModel *model = reader->model;
    for (size_t i = 0; i < model->request->input_count; i++) {
        const GivenInput *given = &model->request->inputs[i];
        if (!names_find(&reader->externals, given->name))
            return fail_unknown_input(reader, given->name);
        if (given->type != DTYPE_UNKNOWN && given->type != DTYPE_FP32)
            return FAIL(reader->error, STATUS_BAD_INPUT,
                        "%s: the data of the input '%s' must be FP32, not %s", model->net.source,
                        given->name, dtype_name(given->type));
        if (!is_input(reader, given->name) && !add_input(reader, given->name, &given->shape))
            return false;
    }
    return true;
}

static bool fail_unknown_output(Reader *reader, const char *name)
{
    const Net *net = &reader->model->net;
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; i < net->operators.count; i++)
        if (net->operators.items[i].outputs.count > 0)
            suggestion_consider(&suggestion, net->operators.items[i].outputs.items[0]);
    return FAIL(reader->error, STATUS_BAD_INPUT, "%s: no operator writes the output '%s'%s",
                net->source, name, suggestion.text);
}

static bool fail_shapeless(Reader *reader, const char *name)
{
    return FAIL(reader->error, STATUS_BAD_INPUT,
                "%s: the input '%s' has no shape; give it with --input-shape %s=SHAPE, such as "
                "1x3x224x224",
                reader->model->net.source, name, name);
}

static bool sort_free_blobs(Reader *reader)
{
    NetModel *model = reader->model;
    for (size_t i = 0; i < model->needed.free_blobs.count; i++) {
        FreeBlob blob = model->needed.free_blobs.items[i];
        if (is_input(reader, blob.name) || names_find(&reader->fills, blob.name))
            continue;
        if (!blob.reader)
            return fail_unknown_output(reader, blob.name);
        const Shape *shape = shapes_find(&model->shapes, blob.name);
        if (blob.is_weight) {
            if (!LIST_PUSH(reader->arena, &model->missing, blob, reader->error))
                return false;
        } else if (shape) {
            if (!add_input(reader, blob.name, shape))
                return false;
        } else if (model->inputs.count > 0) {
            return FAIL(reader->error, STATUS_BAD_INPUT,
                        "%s: nothing defines the blob '%s', which %s reads; give an input its "
                        "data or --input-shape, and a weight in the file of --weights",
                        model->net.source, blob.name, blob.reader->type);
        } else {
            return fail_shapeless(reader, blob.name);
        }
    }
    return true;
}

/* A net has some input. If the weights net fills everything, the first data is only a dummy. */
static bool replace_dummy(Reader *reader)
{
    const NetModel *model = reader->model;
    if (model->inputs.count > 0 || model->needed.free_blobs.count == 0)
        return true;
    const FreeBlob *blob = &model->needed.free_blobs.items[0];
    const NetOperator *fill = names_find(&reader->fills, blob->name);
    if (!fill || !blob->reader || blob->is_weight)
        return true;
    const Shape *known = shapes_find(&model->shapes, blob->name);
    if (known)
        return add_input(reader, blob->name, known);

    const NetArgument *sizes = net_find_argument(fill, "shape");
    if (!sizes || sizes->ints.count < 2 || sizes->ints.count > MAX_RANK)
        return fail_shapeless(reader, blob->name);
    Shape shape = {.rank = (int)sizes->ints.count};
    memcpy(shape.dims, sizes->ints.items, sizes->ints.count * sizeof(Dim));
    lowering_note(reader->lowering,
                  "The input '%s' has the shape %s of its dummy in the weights file.", blob->name,
                  shape_text(&shape).text);
    return add_input(reader, blob->name, &shape);
}

static bool check_missing(Reader *reader)
{
    const NetModel *model = reader->model;
    const ModelChoices *choices = &model->request->choices;
    if (model->missing.count == 0 || choices->synthetic_weights)
        return true;
    const FreeBlob *first = &model->missing.items[0];
    error_set(reader->error, STATUS_BAD_INPUT,
              "%s: the weight '%s' of %s is missing%s%s (%zu in all); give %s with --weights, or "
              "use --synthetic-weights",
              model->net.source, first->name, first->reader->type, choices->weights ? " from " : "",
              choices->weights ? choices->weights : "", model->missing.count,
              choices->weights ? "the net's own init net" : "the init net");
    return false;
}

static bool schedule_weights(Reader *reader)
{
    NetModel *model = reader->model;
    BlobNames wanted = {0};
    for (size_t i = 0; i < model->needed.free_blobs.count; i++) {
        const char *name = model->needed.free_blobs.items[i].name;
        if (!is_input(reader, name) && !LIST_PUSH(reader->arena, &wanted, name, reader->error))
            return false;
    }
    return schedule_net(reader->arena, &model->weights_net, &wanted, &model->weights,
                        reader->error) &&
           schedule_check_supported(&model->weights, reader->error);
}

bool net_model_read(const char *path, const LowerRequest *request, Lowering *lowering,
                    NetModel *model)
{
    *model = (NetModel){.request = request};
    const ModelChoices *choices = &request->choices;
    Reader reader = {.model = model,
                     .lowering = lowering,
                     .arena = &lowering->lowered->graph->arena,
                     .error = lowering->builder.error};
    if (choices->function)
        return FAIL(reader.error, STATUS_BAD_INPUT,
                    "%s: a Caffe2 net has no functions, so --function does not apply", path);
    if (!read_predict_net(&reader, path) || !list_externals(&reader) ||
        (choices->weights && !read_weights_net(&reader, choices->weights)))
        return false;
    if (choices->shapes &&
        (!shapes_read_positive(reader.arena, choices->shapes, &model->shapes, reader.error) ||
         !remember_file(&reader, choices->shapes)))
        return false;
    note_unused_shapes(&reader);
    return add_given_inputs(&reader) && sort_free_blobs(&reader) && replace_dummy(&reader) &&
           schedule_weights(&reader) && check_missing(&reader);
}
