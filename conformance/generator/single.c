/* Cases of one operator, legal or not. */
#include <string.h>

#include "base/limits.h"
#include "conformance/generator/attempts.h"
#include "formats/tosa_document.h"
#include "tosa/validate.h"

enum { INVOCATIONS_WITH_STATE = 3, TRIES_FOR_A_WISH = 12, TRIES_FOR_ONE_FAULT = 400 };

/* Of all attributes, only the lists bear on sizes. */
static bool pins_sizes(const Plan *plan)
{
    for (const Attribute *which = OPERATORS[plan->variant->op].attributes; plan->pins && *which;
         which++)
        if (plan->pins->is_pinned[*which] && ATTRIBUTES[*which].kind == KIND_INT32_LIST)
            return true;
    return false;
}

/* A few digits of a stride or a padding can ask for minutes of work. */
static bool admits_pinned(const Attempt *attempt, const Shape *shape)
{
    const Plan *plan = attempt->plan;
    const Dim given = plan->style == SHAPES_GIVEN ? shape_size(plan->shape) : 0;
    const Dim count = shape_size(shape);
    return (count >= 0 &&
            (count <= given || limit_admits(LIMIT_PINNED_ELEMENTS, (uint64_t)(count - given)))) ||
           FAIL(attempt->error, STATUS_LIMIT, "the attributes make a tensor %s, %s",
                shape_text(shape).text, past_limit(LIMIT_PINNED_ELEMENTS).text);
}

static Recipe *draw_recipe(const Attempt *attempt, const Variant *variant)
{
    Arena *arena = &attempt->test->arena;
    Recipe *recipe = recipe_start(arena, attempt->plan, variant, attempt->random, attempt->error);
    if (!recipe)
        return NULL;
    if (attempt->plan->kind == CASE_ERROR)
        recipe->number = (int)pick(recipe, 0, 11);
    recipe_draw_shapes(recipe);
    for (size_t i = 0; i < recipe->input_count; i++)
        if (attempt->plan->kind == CASE_OPERATOR && pins_sizes(attempt->plan) &&
            !admits_pinned(attempt, &recipe->in[i].shape))
            return NULL;
    return recipe_fill(recipe, arena, attempt->error) ? recipe : NULL;
}

/* Compilers simplify around 0 and 1, so those meet the special values of the other operand. */
static void make_splat(const Attempt *attempt, const Recipe *recipe, Tensor *tensor)
{
    const Plan *plan = attempt->plan;
    const Dim count = tensor_count(tensor);
    const size_t size = dtype_size(tensor->type);
    char *data = tensor->data;
    memmove(data, data + (size_t)pick(recipe, 0, count - 1) * size, size);
    if (plan->pattern == DATA_SPECIAL && plan->number < 2 && attempt->tries < 2)
        tensor_set_real(tensor, 0, plan->number);
    for (Dim i = 1; i < count; i++)
        memcpy(data + (size_t)i * size, data, size);
}

static uint64_t apply_form(const Attempt *attempt, Recipe *recipe)
{
    const Plan *plan = attempt->plan;
    if (plan->form != FORM_CONSTANT && plan->form != FORM_SPLAT)
        return 0;
    for (size_t i = 0; plan->form == FORM_SPLAT && i < recipe->input_count; i++)
        if (!recipe_is_parameter(recipe, i) &&
            (plan->operand == EVERY_OPERAND || (size_t)plan->operand == i))
            make_splat(attempt, recipe, &recipe->in[i]);
    return plan->operand == EVERY_OPERAND ? UINT64_MAX : UINT64_C(1) << plan->operand;
}

/* More invocations with new inputs, so that state shows. */
static bool invoke_again(Assembly *assembly, Recipe *recipe, const Attempt *attempt)
{
    for (int n = 1; n < INVOCATIONS_WITH_STATE; n++) {
        if (assembly->inputs.count > 0 && assembly->inputs.items[0].data == recipe->in[0].data) {
            recipe->in[0].data = NULL;
            if (!recipe_fill(recipe, &attempt->test->arena, attempt->error))
                return false;
            assembly->inputs.items[0] = recipe->in[0];
        }
        assembly_invoke(assembly);
    }
    return !assembly->builder.failed;
}

bool attempt_operator(const Attempt *attempt)
{
    const Plan *plan = attempt->plan;
    Recipe *recipe = draw_recipe(attempt, plan->variant);
    if (!recipe)
        return false;
    Assembly assembly;
    assembly_start(&assembly, attempt->test, plan->version, attempt->error);
    assemble_alone(&assembly, recipe, apply_form(attempt, recipe), plan->form == FORM_DYNAMIC);
    if (assembly.builder.failed ||
        (op_uses_variable(recipe->op) && !invoke_again(&assembly, recipe, attempt)))
        return false;

    Graph *graph = attempt->test->graph;
    if (pins_sizes(plan) &&
        (!graph_validate(graph, LEVEL_NONE, attempt->error) ||
         !admits_pinned(attempt, &graph_main(graph)->outputs.items[0]->tensor.shape)))
        return false;

    const Tensor *outputs = evaluate(attempt->test, false, attempt->error);
    if (!outputs)
        return false;
    const bool wishes_life = plan->pattern <= DATA_SMALL && attempt->tries < TRIES_FOR_A_WISH &&
                             plan->form != FORM_SPLAT;
    return !wishes_life || is_lively(&outputs[recipe->output_count - 1]) ||
           FAIL(attempt->error, STATUS_BAD_INPUT, "the results do not vary");
}

/* Illegal graphs */

typedef struct {
    const Plan *plan;
    bool has_wanted;
    size_t others;
} Broken;

static void note_rule(void *context, const Node *node, const char *rule, const Error *finding)
{
    (void)finding;
    Broken *broken = context;
    const bool is_wanted = strcmp(rule, broken->plan->rule->text) == 0;
    broken->has_wanted |= is_wanted && node && node->op == broken->plan->variant->op;
    broken->others += !is_wanted;
}

static bool breaks_rule(const Attempt *attempt, Graph *graph, bool accepts_others)
{
    Broken broken = {.plan = attempt->plan};
    Error finding = {0};
    graph_validate_each(graph, LEVEL_NONE, note_rule, &broken, &finding);
    return (finding.status == STATUS_ILLEGAL && broken.has_wanted &&
            (accepts_others || broken.others == 0)) ||
           FAIL(attempt->error, STATUS_BAD_INPUT, "nothing broke %s", attempt->plan->rule->text);
}

/* A backend gets the graph as a file, which cannot hold every fault. */
static bool survives_a_file(const Attempt *attempt, const Graph *graph, bool accepts_others)
{
    Arena arena = {0};
    const Item *document = tosa_document_write(graph, &arena, attempt->error);
    Graph *copy = document ? tosa_document_read(document, (Bytes){0}, attempt->error) : NULL;
    const bool survives = copy && breaks_rule(attempt, copy, accepts_others);
    graph_destroy(copy);
    arena_release(&arena);
    return survives;
}

/* Declares the outputs' shapes as validation infers them, where it can. */
static bool settle_outputs(Recipe *recipe, bool must_be_valid, Error *error)
{
    Shape declared[COUNT_OF(recipe->out)];
    for (size_t i = 0; i < recipe->output_count; i++) {
        declared[i] = recipe->out[i].shape;
        recipe->out[i].shape.rank = RANK_OPEN;
    }
    Case trial = {0};
    Assembly assembly;
    assembly_start(&assembly, &trial, recipe->version, error);
    assemble_alone(&assembly, recipe, 0, false);
    const bool ok = !assembly.builder.failed &&
                    (graph_validate(trial.graph, LEVEL_NONE, error) || !must_be_valid);
    for (size_t i = 0; ok && i < recipe->output_count; i++) {
        const Shape *inferred = &graph_main(trial.graph)->outputs.items[i]->tensor.shape;
        recipe->out[i].shape = shape_size(inferred) > 0 ? *inferred : declared[i];
    }
    for (size_t axis = 0; ok && must_be_valid && axis < recipe->attributes.out_shape.count; axis++)
        recipe->lists[ATTR_OUT_SHAPE][axis] = (int32_t)recipe->out[0].shape.dims[axis];
    case_release(&trial);
    return ok;
}

bool attempt_error(const Attempt *attempt)
{
    const Plan *plan = attempt->plan;
    const VariantList *variants = plan->variants;
    const Variant *variant =
        variants->items[random_between(attempt->random, 0, (int64_t)variants->count - 1)];
    Recipe *recipe = draw_recipe(attempt, variant);
    if (!recipe || !settle_outputs(recipe, true, attempt->error))
        return false;
    /* A few rules take two changes to reach. */
    const bool accepts_others = attempt->tries >= TRIES_FOR_ONE_FAULT;
    for (int64_t changes = pick(recipe, 1, accepts_others ? 3 : 2); changes > 0; changes--)
        if (!recipe_mutate(recipe, &attempt->test->arena, attempt->error))
            return false;
    if (one_in(recipe, 2) && !settle_outputs(recipe, false, attempt->error))
        return false;

    Assembly assembly;
    assembly_start(&assembly, attempt->test, plan->version, attempt->error);
    assemble_alone(&assembly, recipe, 0, false);
    if (assembly.builder.failed)
        return false;
    Graph *graph = attempt->test->graph;
    if (!breaks_rule(attempt, graph, accepts_others) ||
        !survives_a_file(attempt, graph, accepts_others))
        return false;
    Error finding = {0};
    /* Or a backend of that level would never see the case. */
    graph_validate(graph, LEVEL_8K, &finding);
    return finding.status == STATUS_ILLEGAL || accepts_others ||
           FAIL(attempt->error, STATUS_BAD_INPUT, "it is beyond level 8K");
}
