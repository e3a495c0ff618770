#include "lower/dfloat11/layers.h"

#include <fnmatch.h>
#include <string.h>

#include "base/suggest.h"
#include "formats/yaml.h"

enum { FORMAT_VERSION = 1, MAX_STRIDE = 64, MAX_PADDING = 64, USUAL_KERNEL = 16 };

static const char *const KIND_NAMES[] = {"conv2d", "matmul", "gather", "none", NULL};

/* What ranks and names say */

/* The length of "a.b." in "a.b.weight", or -1 for any other tensor. */
static int module_length(const char *name)
{
    const char *last = dfloat_last_part(name);
    return strcmp(last, "weight") == 0 ? (int)(last - name) : -1;
}

static bool is_named_as_embedding(const char *module)
{
    static const char *const PATTERNS[] = {"*embed*", "*emb",   "wte",
                                           "wpe",     "shared", "relative_attention_bias"};
    for (size_t i = 0; i < COUNT_OF(PATTERNS); i++)
        if (fnmatch(PATTERNS[i], dfloat_last_part(module), 0) == 0)
            return true;
    return false;
}

static bool is_bias_for(const Weight *bias, const Weight *weight)
{
    return bias && bias->type == DTYPE_BF16 && (Dim)bias->count == weight->shape.dims[0];
}

static bool infer_layer(Arena *arena, const WeightStore *store, WeightLayer *layer, Error *error)
{
    const Weight *weight = layer->weight;
    const int length = module_length(weight->name);
    if (length >= 0) {
        const char *bias = arena_printf(arena, error, "%.*sbias", length, weight->name);
        const char *module =
            arena_printf(arena, error, "%.*s", length > 0 ? length - 1 : 0, weight->name);
        if (!bias || !module)
            return false;
        if (is_bias_for(store_find(store, bias), weight))
            layer->bias = store_find(store, bias);
        if (*module && !store_find(store, module))
            layer->name = module;
    }
    if (weight->shape.rank == 2) {
        const bool is_table = !layer->bias && is_named_as_embedding(layer->name);
        layer->kind = is_table ? LAYER_GATHER : LAYER_MATMUL;
        return true;
    }
    /* Any other parameter is more often a table of positions, or a mask. */
    const bool looks_like_kernel = weight->shape.rank == 4 &&
                                   weight->shape.dims[2] <= USUAL_KERNEL &&
                                   weight->shape.dims[3] <= USUAL_KERNEL;
    layer->kind = length >= 0 || looks_like_kernel ? LAYER_CONV2D : LAYER_NONE;
    for (int axis = 0; axis < 2; axis++)
        layer->padding[axis] = (kernel_extent(&weight->shape, axis) - 1) / 2;
    return true;
}

static bool infer_layers(Arena *arena, LayerPlan *plan, Error *error)
{
    for (size_t i = 0; i < plan->store->weights.count; i++) {
        const Weight *weight = &plan->store->weights.items[i];
        if (weight->type != DTYPE_BF16 || weight->count == 0 || weight->shape.rank < 2 ||
            weight->shape.rank > 4)
            continue;
        WeightLayer layer = {.name = weight->name, .weight = weight, .stride = {1, 1}};
        if (!infer_layer(arena, plan->store, &layer, error) ||
            !LIST_PUSH(arena, &plan->layers, layer, error))
            return false;
    }
    return true;
}

/* A weight without a shape would go untested. A bias or a scalar needs none. */
static bool check_shapes(const char *path, const WeightStore *store, Error *error)
{
    for (size_t i = 0; i < store->weights.count; i++) {
        const Weight *weight = &store->weights.items[i];
        if (shape_is_open(&weight->shape) && weight->count > 1 &&
            strcmp(dfloat_last_part(weight->name), "bias") != 0)
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s: the shape of '%s' is not known, since DFloat11 stores none; give it "
                        "with --shapes FILE",
                        path, weight->name);
    }
    return true;
}

/* What the user says */

static bool read_pair(const Item *item, int64_t least, int64_t most, Dim *pair, Error *error)
{
    if (!item)
        return true;
    if (item->kind == ITEM_ARRAY && item->count != 2) {
        item_mismatch(item, "a number, or two for the height and the width", error);
        return false;
    }
    for (size_t axis = 0; axis < 2; axis++) {
        const Item number = item->kind == ITEM_ARRAY ? item_at(item, axis) : *item;
        if (!item_integer(&number, least, most, &pair[axis], error))
            return false;
    }
    return true;
}

static bool apply_entry(const Item *entry, WeightLayer *layer, Error *error)
{
    const Item *stride = item_member(entry, "stride"), *padding = item_member(entry, "padding");
    const Shape *shape = &layer->weight->shape;
    int kind = (int)layer->kind;
    if (!item_choice(item_member(entry, "kind"), KIND_NAMES, &kind, error))
        return false;
    layer->kind = (LayerKind)kind;
    if (layer->kind != LAYER_NONE && (layer->kind == LAYER_CONV2D) != (shape->rank > 2))
        return FAIL_AT(entry, error, "'%s' has the shape %s, which makes no %s", layer->name,
                       shape_text(shape).text, KIND_NAMES[kind]);
    if ((stride || padding) && layer->kind != LAYER_CONV2D)
        return FAIL_AT(entry, error, "'%s' is of kind %s, which has no stride or padding",
                       layer->name, KIND_NAMES[kind]);
    if (!read_pair(stride, 1, MAX_STRIDE, layer->stride, error) ||
        !read_pair(padding, 0, MAX_PADDING, layer->padding, error))
        return false;
    if (shape->rank == 3) {
        layer->stride[0] = 1;
        layer->padding[0] = 0;
    }
    return true;
}

static bool apply_to_matches(const Item *entry, LayerPlan *plan, Error *error)
{
    static const char *const KEYS[] = {"kind", "stride", "padding", NULL};
    if (!item_expect_keys(entry, KEYS, error))
        return false;
    Suggestion suggestion = {.word = entry->key};
    bool found = false;
    for (size_t i = 0; i < plan->layers.count; i++) {
        WeightLayer *layer = &plan->layers.items[i];
        if (strcmp(entry->key, layer->name) != 0 && fnmatch(entry->key, layer->name, 0) != 0) {
            suggestion_consider(&suggestion, layer->name);
            continue;
        }
        if (!apply_entry(entry, layer, error))
            return false;
        found = true;
    }
    return found || FAIL_AT(entry, error, "'%s' matches no layer of the model%s", entry->key,
                            suggestion.text);
}

static bool apply_file(Arena *arena, const char *path, LayerPlan *plan, Error *error)
{
    static const char *const KEYS[] = {"format_version", "layers", NULL};
    const Item *root = yaml_read_file(arena, path, error);
    if (!root || !item_expect_keys(root, KEYS, error))
        return false;
    int64_t number;
    const Item *version = item_required(root, "format_version", error);
    if (!version || !item_integer(version, FORMAT_VERSION, FORMAT_VERSION, &number, error))
        return false;
    const Item *layers = item_required(root, "layers", error);
    if (!layers || !item_expect(layers, ITEM_OBJECT, error))
        return false;
    for (size_t i = 0; i < layers->count; i++)
        if (!apply_to_matches(&layers->items[i], plan, error))
            return false;
    return LIST_PUSH(arena, &plan->store->files, path, error);
}

/* The plan */

static bool settle(Arena *arena, LayerPlan *plan, Error *error)
{
    const Weight *weights = plan->store->weights.items;
    bool *is_used = arena_allocate(arena, plan->store->weights.count, sizeof *is_used, error);
    if (!is_used)
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < plan->layers.count; i++) {
        WeightLayer layer = plan->layers.items[i];
        if (layer.kind == LAYER_NONE)
            continue;
        if (layer.kind == LAYER_GATHER)
            layer.bias = NULL;
        is_used[layer.weight - weights] = true;
        if (layer.bias)
            is_used[layer.bias - weights] = true;
        plan->layers.items[kept++] = layer;
    }
    plan->layers.count = kept;
    for (size_t i = 0; i < plan->store->weights.count; i++)
        if (!is_used[i] && !LIST_PUSH(arena, &plan->left_out, weights[i].name, error))
            return false;
    return true;
}

static bool choose(const char *path, const char *name, LayerPlan *plan, Error *error)
{
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; i < plan->layers.count; i++) {
        if (strcmp(name, plan->layers.items[i].name) != 0) {
            suggestion_consider(&suggestion, plan->layers.items[i].name);
            continue;
        }
        plan->layers.items[0] = plan->layers.items[i];
        plan->layers.count = 1;
        if (i > 0)
            plan->left_out.count = 0;
        return true;
    }
    return FAIL(error, STATUS_BAD_INPUT, "%s: has no layer '%s'%s", path, name, suggestion.text);
}

bool layers_plan(Arena *arena, const char *path, const ModelChoices *choices, LayerPlan *plan,
                 Error *error)
{
    *plan = (LayerPlan){0};
    if (choices->weights)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: a DFloat11 model holds its own weights, so --weights does not apply",
                    path);
    plan->store = store_open(arena, path, choices->shapes, NULL, error);
    if (!plan->store || !check_shapes(path, plan->store, error) ||
        !infer_layers(arena, plan, error) ||
        (choices->layers && !apply_file(arena, choices->layers, plan, error)) ||
        !settle(arena, plan, error))
        return false;
    if (plan->layers.count == 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: none of its %zu tensors makes a layer, which takes BF16 and a rank from 2 "
                    "to 4",
                    path, plan->store->weights.count);
    return !choices->function || choose(path, choices->function, plan, error);
}
