#include "lower/dfloat11/bind.h"

#include <stdlib.h>
#include <string.h>

#include "lower/dfloat11/store.h"
#include "tosa/builder.h"

enum { MOST_NAMES = 12 }; /* in a note */

typedef LIST(const char *) Names;

static bool shapes_of_inputs(Graph *graph, ShapesFile *shapes, Error *error)
{
    const ValueList *inputs = &graph_main(graph)->inputs;
    *shapes = (ShapesFile){0};
    for (size_t i = 0; i < inputs->count; i++) {
        const Value *input = inputs->items[i];
        Shape shape = input->tensor.shape;
        if (shape_size(&shape) < 0) /* the name alone still tells a group's members apart */
            shape.rank = RANK_OPEN;
        if (!shapes_find(shapes, input->name) &&
            !shapes_add(&graph->arena, shapes, input->name, &shape, error))
            return false;
    }
    return true;
}

static Shape without_ones(const Shape *shape)
{
    Shape squeezed = {0};
    for (int i = 0; i < shape->rank; i++)
        if (shape->dims[i] != 1)
            squeezed.dims[squeezed.rank++] = shape->dims[i];
    return squeezed;
}

/* Axes of size 1 may differ, since TOSA broadcasts only between equal ranks. */
static bool fit_shape(Shape *shape, const Weight *weight)
{
    if (shape_is_open(&weight->shape))
        return shape_size(shape) == (Dim)weight->count;
    if (shape_is_open(shape))
        return shape_merge(shape, &weight->shape);
    const Shape wanted = without_ones(shape), stored = without_ones(&weight->shape);
    return shape_equal(&wanted, &stored);
}

static bool check_fits(Tensor *tensor, const Weight *weight, Error *error)
{
    if (weight->type == DTYPE_UNKNOWN || weight->type != tensor->type)
        return FAIL(error, STATUS_BAD_INPUT, "it is %s, but the graph's input is %s", weight->dtype,
                    dtype_name(tensor->type));
    if (fit_shape(&tensor->shape, weight))
        return true;
    if (!shape_is_open(&weight->shape))
        return FAIL(error, STATUS_BAD_INPUT, "it has the shape %s, but the graph's input has %s",
                    shape_text(&weight->shape).text, shape_text(&tensor->shape).text);
    return FAIL(error, STATUS_BAD_INPUT,
                "it has %zu elements, but the graph's input has the shape %s%s", weight->count,
                shape_text(&tensor->shape).text,
                shape_is_open(&tensor->shape) ? "; give its shape with --shapes FILE" : "");
}

static bool make_constant(Graph *graph, WeightStore *store, const Weight *weight, Value *input,
                          Error *error)
{
    Tensor *tensor = &input->tensor;
    const size_t size = tensor_bytes(tensor);
    uint8_t *data = memory_aligned(size, 1, error);
    if (!data || !arena_defer(&graph->arena, free, data, error))
        return false;
    const uint8_t *stored = store_read(store, weight, error);
    if (!stored)
        return false;
    memcpy(data, stored, size);
    for (size_t i = 0; tensor->type == DTYPE_BOOL && i < size; i++)
        data[i] = data[i] != 0;
    tensor->data = data;
    Builder builder = {.block = graph_main(graph), .error = error};
    return build_node(&builder, OP_CONST, (Operands){0}, OPERANDS(input), NULL);
}

/* In the store's order, so that each group is decoded once. */
static bool bind_all(Graph *graph, const char *path, WeightStore *store, const NameTable *wanted,
                     Names *unused, Error *error)
{
    for (size_t i = 0; i < store->weights.count; i++) {
        const Weight *weight = &store->weights.items[i];
        Value *input = names_find(wanted, weight->name);
        if (input && !check_fits(&input->tensor, weight, error))
            return FAIL_IN(error, "%s: tensor '%s'", path, weight->name);
        if (input ? !make_constant(graph, store, weight, input, error)
                  : !LIST_PUSH(&graph->arena, unused, weight->name, error))
            return false;
    }
    return true;
}

/* A PyTorch kernel has the size of a TOSA one, and another order. */
static bool note_assumed_layouts(Arena *arena, const WeightStore *store, const NameTable *wanted,
                                 bool has_shapes, Lowered *record, Error *error)
{
    Names assumed = {0};
    for (size_t i = 0; i < store->weights.count; i++) {
        const Weight *weight = &store->weights.items[i];
        const Value *input = names_find(wanted, weight->name);
        if (input && weight->group && (!has_shapes || shape_is_open(&weight->shape)) &&
            without_ones(&input->tensor.shape).rank > 1 &&
            !LIST_PUSH(arena, &assumed, weight->name, error))
            return false;
    }
    return note_names(arena, record,
                      "tensors that are assumed to have their inputs' layouts; --shapes would "
                      "check that",
                      assumed.items, assumed.count, MOST_NAMES, error);
}

bool bind_weights(Graph *graph, const ModelChoices *choices, const NameTable *given,
                  Lowered *record, Error *error)
{
    Arena *arena = &graph->arena;
    ShapesFile shapes;
    WeightStore *store = shapes_of_inputs(graph, &shapes, error)
                             ? store_open(arena, choices->weights, choices->shapes, &shapes, error)
                             : NULL;
    if (!store)
        return false;

    ValueList *inputs = &graph_main(graph)->inputs, kept = {0};
    NameTable wanted = {0};
    Names unbound = {0}, unused = {0};
    for (size_t i = 0; i < inputs->count; i++) {
        Value *input = inputs->items[i];
        const bool is_given = names_find(given, input->name);
        if (!is_given && store_find(store, input->name)) {
            if (!names_put(&wanted, arena, input->name, input, error))
                return false;
        } else if (!LIST_PUSH(arena, &kept, input, error) ||
                   (!is_given && !LIST_PUSH(arena, &unbound, input->name, error))) {
            return false;
        }
    }
    if (wanted.count == 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: none of its %zu tensors is named like an input of the graph that still "
                    "needs data%s%s%s",
                    choices->weights, store->weights.count, unbound.count ? ", such as '" : "",
                    unbound.count ? unbound.items[0] : "", unbound.count ? "'" : "");
    *inputs = kept;
    return bind_all(graph, choices->weights, store, &wanted, &unused, error) &&
           store_finish(store, record, error) &&
           note_assumed_layouts(arena, store, &wanted, choices->shapes != NULL, record, error) &&
           note_names(arena, record, "inputs that the weights leave unbound", unbound.items,
                      unbound.count, MOST_NAMES, error) &&
           note_names(arena, record, "tensors of the weights that are bound to no input",
                      unused.items, unused.count, MOST_NAMES, error);
}
