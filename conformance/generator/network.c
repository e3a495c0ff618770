/* Graphs of several operators. Each step is run as it is added, so the next one can suit its data
 * and nothing unpredictable, constant or infinite gets in. */
#include "conformance/generator/attempts.h"

enum {
    MAX_ELEMENTS = 2048,
    MAX_STEPS = 50,
    MOST_OPERATORS_IN_A_STEP = 6,
    TRIES_FOR_A_STEP = 8,
    TRIES_FOR_A_WISH = 40
};

/* A tensor of the graph, with the data that it has in the first invocation. */
typedef struct {
    Value *value;
    Tensor tensor;
    bool is_result, is_used;
} Known;

typedef struct {
    const Attempt *attempt;
    Assembly assembly;
    Known known[MAX_STEPS * 8];
    size_t known_count;
    const Recipe *last;
    bool has_state;
} Network;

/* What is asked of one step. */
typedef struct {
    const Variant *variant;
    Known *source;             /* for the main operand, or NULL for new data */
    const Shape *result_shape; /* of a RESHAPE */
    int rank;                  /* that new data should have, or -1 */
} Step;

static int64_t draw(const Network *network, int64_t low, int64_t high)
{
    return random_between(network->attempt->random, low, high);
}

static bool is_chain(const Network *network)
{
    return network->attempt->plan->kind != CASE_GRAPH;
}

static Known *remember(Network *network, Value *value, Tensor tensor, bool is_result)
{
    Known *known = &network->known[network->known_count++];
    *known = (Known){value, tensor, is_result, false};
    return known;
}

/* A known tensor of this type (and shape, unless NULL), more often a recent one; or NULL. */
static Known *find_known(Network *network, DType type, const Shape *shape)
{
    Known *found = NULL;
    for (size_t i = network->known_count; i-- > 0;) {
        Known *known = &network->known[i];
        if (known->tensor.type != type || (shape && !shape_equal(&known->tensor.shape, shape)))
            continue;
        found = known;
        if (draw(network, 0, known->is_used ? 2 : 0) == 0)
            break;
    }
    return found;
}

bool can_be_exact(Op op)
{
    static const Op INEXACT[] = {OP_FFT2D, OP_RFFT2D, OP_ERF, OP_SIGMOID,    OP_TANH,  OP_POW,
                                 OP_COS,   OP_EXP,    OP_LOG, OP_RECIPROCAL, OP_RSQRT, OP_SIN};
    for (size_t i = 0; i < COUNT_OF(INEXACT); i++)
        if (op == INEXACT[i])
            return false;
    return true;
}

static bool is_exact(Case *trial, const Tensor *results, size_t count, Error *error)
{
    const Tensor *precise = evaluate(trial, true, error);
    for (size_t k = 0; precise && k < count; k++)
        for (Dim i = 0, size = tensor_count(&results[k]); i < size; i++)
            if (tensor_real(&results[k], i) != tensor_real(&precise[k], i))
                return FAIL(error, STATUS_BAD_INPUT, "the results are not exact");
    return precise;
}

/* Runs the recipe alone, and leaves its results in its outputs if they will do. */
static bool try_recipe(const Network *network, Recipe *recipe)
{
    Error *error = network->attempt->error;
    Case trial = {0};
    Assembly assembly;
    assembly_start(&assembly, &trial, recipe->version, error);
    assemble_alone(&assembly, recipe, 0, false);
    const Tensor *results = assembly.builder.failed ? NULL : evaluate(&trial, false, error);
    /* One rounding at the very end leaves nothing for a later step to magnify. */
    const bool is_patient = network->attempt->tries < TRIES_FOR_A_WISH;
    const bool must_be_exact = is_chain(network) && (is_patient || !network->last);
    bool ok = results && (!must_be_exact || is_exact(&trial, results, recipe->output_count, error));
    if (ok) {
        const Tensor *last = &results[recipe->output_count - 1];
        const bool may_be_dull = is_chain(network) && !is_patient;
        ok = (tensor_count(last) <= MAX_ELEMENTS && (may_be_dull || is_lively(last))) ||
             FAIL(error, STATUS_BAD_INPUT, "the results are too many or do not vary");
    }
    for (size_t i = 0; ok && i < recipe->output_count; i++) {
        recipe->out[i] = results[i];
        recipe->out[i].data = arena_copy(&network->attempt->test->arena, results[i].data, 1,
                                         tensor_bytes(&results[i]), error);
        ok = recipe->out[i].data;
    }
    case_release(&trial);
    return ok;
}

/* Often what a compiler would merge with the step before: the TRANSPOSE that undoes another, or a
 * pool that could take over the padding of a PAD. */
static const Pins *pin_mergeable(const Network *network, const Step *step, Pins *pins,
                                 int32_t *inverse)
{
    static const int32_t NO_PAD[4] = {0}, KERNEL[] = {2, 3}, STRIDE[] = {1, 1};
    const Recipe *last = network->last;
    const Op op = step->variant->op;
    const bool is_pool = op_has_attribute(op, ATTR_KERNEL);
    if (!last || !(is_pool ? last->op == OP_PAD : op == OP_TRANSPOSE && last->op == op) ||
        step->source != &network->known[network->known_count - 1] || draw(network, 0, 2) == 0)
        return NULL;
    if (is_pool) {
        *pins =
            (Pins){.values = {.pad = {NO_PAD, 4}, .kernel = {KERNEL, 2}, .stride = {STRIDE, 2}},
                   .is_pinned = {[ATTR_PAD] = true, [ATTR_KERNEL] = true, [ATTR_STRIDE] = true}};
        return pins;
    }
    const Int32List perms = last->attributes.perms;
    for (size_t axis = 0; axis < perms.count; axis++)
        inverse[perms.items[axis]] = (int32_t)axis;
    *pins = (Pins){.values.perms = {inverse, perms.count}, .is_pinned[ATTR_PERMS] = true};
    return pins;
}

static Pattern draw_pattern(const Network *network, const Variant *variant)
{
    const Plan *plan = network->attempt->plan;
    if (!is_chain(network))
        return DATA_RANDOM;
    if (dtype_is_float(variant->types.in) || dtype_is_float(variant->types.out) ||
        dtype_is_float(plan->second->types.out))
        return DATA_SMALL;
    /* The ends of a range are where rewriting a pair of operators goes wrong. */
    if (network->attempt->tries < TRIES_FOR_A_WISH)
        return plan->number % 2 == 0 ? DATA_SPECIAL : DATA_RANDOM;
    return DATA_SMALL;
}

/* Sets `sources` to the known tensors that the recipe's inputs are. */
static Recipe *draw_step(Network *network, const Step *step, Known **sources)
{
    const Attempt *attempt = network->attempt;
    Arena *arena = &attempt->test->arena;
    Recipe *recipe =
        recipe_start(arena, attempt->plan, step->variant, attempt->random, attempt->error);
    if (!recipe)
        return NULL;
    Pins pins;
    int32_t inverse[MAX_LIST];
    Shape shape = recipe_draw_factors(recipe, recipe->op, draw(network, 2, 6) * 12);
    if (step->rank >= 0 && fixed_rank(recipe->op) < 0)
        shape = recipe_draw_factors(recipe, step->rank == 4 ? OP_CONV2D : recipe->op,
                                    shape_size(&shape));
    recipe->number = is_chain(network) ? attempt->plan->number : (int)draw(network, 0, 11);
    recipe->pattern = draw_pattern(network, step->variant);
    recipe->style = step->source || is_chain(network) ? SHAPES_GIVEN
                    : draw(network, 0, 3)             ? SHAPES_AUTO
                                                      : SHAPES_VECTOR;
    recipe->shape = step->source ? &step->source->tensor.shape : &shape;
    recipe->result_shape = step->result_shape;
    recipe->pins = pin_mergeable(network, step, &pins, inverse);
    recipe_draw_shapes(recipe);

    for (size_t i = 0; i < recipe->input_count; i++) {
        Tensor *input = &recipe->in[i];
        const bool may_share = !is_chain(network) && !must_be_constant(recipe, i) &&
                               !(recipe->op == OP_WHILE_LOOP && i == 0);
        sources[i] = may_share && draw(network, 0, 2)
                         ? find_known(network, input->type, &input->shape)
                         : NULL;
        if (i == main_operand(recipe->op))
            sources[i] = step->source;
        if (sources[i])
            input->data = sources[i]->tensor.data;
    }
    const bool ok = recipe_fill(recipe, arena, attempt->error) && try_recipe(network, recipe);
    recipe->shape = NULL;
    recipe->pins = NULL;
    return ok ? recipe : NULL;
}

static Value *new_operand(Network *network, const Recipe *recipe, size_t index)
{
    const bool is_main = index == main_operand(recipe->op);
    const bool prefers_constant =
        is_main ? !is_chain(network) && network->known_count > 0 && draw(network, 0, 3) == 0
                : draw(network, 0, 2) > 0;
    Value *value = assembly_operand(&network->assembly, recipe, index,
                                    must_be_constant(recipe, index) || prefers_constant);
    if (is_main && value && recipe->op != OP_CONST)
        remember(network, value, recipe->in[index], false)->is_used = true;
    return value;
}

/* The step's last result, or NULL with the reason. */
static Known *add_step(Network *network, const Step *step)
{
    Known *sources[MAX_INPUTS] = {NULL};
    Recipe *recipe = NULL;
    for (int tries = 0; !recipe && tries < TRIES_FOR_A_STEP; tries++)
        recipe = draw_step(network, step, sources);
    if (!recipe)
        return NULL;

    Value *inputs[MAX_INPUTS] = {NULL}, *outputs[COUNT_OF(recipe->out)] = {NULL};
    for (size_t i = 0; i < recipe->input_count; i++) {
        inputs[i] = sources[i] ? sources[i]->value : new_operand(network, recipe, i);
        if (sources[i])
            sources[i]->is_used = true;
    }
    assembly_emit(&network->assembly, recipe, inputs, outputs);
    Known *result = NULL;
    for (size_t i = 0; !network->assembly.builder.failed && i < recipe->output_count; i++)
        result =
            remember(network, outputs[i], recipe->out[i], recipe->op != OP_WHILE_LOOP || i > 0);
    network->last = recipe;
    network->has_state |= op_uses_variable(recipe->op);
    return result;
}

/* Reshapes the source first, if the operator cannot take it as it is. */
static Known *add_step_after(Network *network, const Variant *variant, Known *source)
{
    const Attempt *attempt = network->attempt;
    if (source && !shape_suits(variant->op, attempt->plan->version, &source->tensor.shape)) {
        const Recipe *dice = network->last;
        const Shape shape = recipe_draw_factors(dice, variant->op, tensor_count(&source->tensor));
        const Variant reshape = {.op = OP_RESHAPE,
                                 .types = {.in = source->tensor.type, .out = source->tensor.type}};
        source = add_step(network, &(Step){&reshape, source, &shape, -1});
        if (!source)
            return NULL;
    }
    return add_step(network, &(Step){variant, source, NULL, -1});
}

static bool finish(Network *network)
{
    Assembly *assembly = &network->assembly;
    const Attempt *attempt = network->attempt;
    for (int n = 0; n < (network->has_state ? 2 : 1); n++)
        assembly_invoke(assembly);
    return !assembly->builder.failed && block_prune(assembly->builder.block, attempt->error) &&
           evaluate(attempt->test, false, attempt->error);
}

bool attempt_chain(const Attempt *attempt)
{
    const Plan *plan = attempt->plan;
    Network network = {.attempt = attempt};
    Builder *builder = &network.assembly.builder;
    assembly_start(&network.assembly, attempt->test, plan->version, attempt->error);
    Known *first =
        add_step(&network, &(Step){plan->variant, NULL, NULL, fixed_rank(plan->second->op)});
    const Known *second = first ? add_step_after(&network, plan->second, first) : NULL;
    if (!second)
        return false;

    build_output(builder, second->value);
    if (plan->kind == CASE_DIAMOND) { /* the first result must outlive the second operator */
        const bool can_join = first->tensor.type == second->tensor.type &&
                              shape_equal(&first->tensor.shape, &second->tensor.shape);
        Value *joined = can_join ? emit_mix(builder, first->value, second->value) : NULL;
        if (joined)
            build_output(builder, joined);
        if (!joined || draw(&network, 0, 1) == 0) /* and sometimes the whole graph */
            build_output(builder, first->value);
    }
    return finish(&network);
}

static size_t operator_count(const Graph *graph)
{
    const Block *block = graph_main(graph);
    size_t count = 0;
    for (size_t i = 0; i < block->nodes.count; i++)
        count += !op_is_constant(block->nodes.items[i]->op);
    return count;
}

/* What compilers fuse with, or cancel against, the last step. */
static Op draw_follower(const Network *network)
{
    static const Op FOLLOWERS[] = {OP_RESCALE, OP_RESCALE, OP_CLAMP, OP_CAST, OP_ADD, OP_MUL};
    return network->last->op == OP_TRANSPOSE ? OP_TRANSPOSE : PICK_FROM(network->last, FOLLOWERS);
}

/* Each operator is as likely as any other, however many variants it has. */
static const Variant *draw_variant(const Network *network, Op wanted, DType type)
{
    const VariantList *variants = network->attempt->plan->variants;
    const Variant *chosen = NULL;
    Op op = OP_UNKNOWN;
    int64_t ops = 0, alike = 0;
    bool takes_op = false;
    for (size_t i = 0; i < variants->count; i++) {
        const Variant *variant = variants->items[i];
        if ((wanted && variant->op != wanted) || (type && variant->types.in != type))
            continue;
        if (variant->op != op) {
            op = variant->op;
            takes_op = draw(network, 0, ops++) == 0;
            alike = 0;
        }
        if (takes_op && draw(network, 0, alike++) == 0)
            chosen = variant;
    }
    return chosen;
}

static void add_random_step(Network *network)
{
    Known *last = network->known_count ? &network->known[network->known_count - 1] : NULL;
    const int64_t choice = last ? draw(network, 0, 9) : 9;
    const Variant *variant =
        choice < 7 ? draw_variant(network, choice < 2 ? draw_follower(network) : OP_UNKNOWN,
                                  last->tensor.type)
                   : NULL;
    Known *source = last;
    if (!variant) {
        variant = draw_variant(network, OP_UNKNOWN, DTYPE_UNKNOWN);
        source = choice < 9 ? find_known(network, variant->types.in, NULL) : NULL;
    }
    const bool is_exhausted = source && tensor_count(&source->tensor) < 4;
    add_step_after(network, variant, variant->op == OP_CONST || is_exhausted ? NULL : source);
}

bool attempt_graph(const Attempt *attempt)
{
    Network network = {.attempt = attempt};
    Builder *builder = &network.assembly.builder;
    assembly_start(&network.assembly, attempt->test, attempt->plan->version, attempt->error);
    const size_t most = MAX_STEPS - MOST_OPERATORS_IN_A_STEP + 1;
    const size_t wanted = (size_t)draw(&network, 2, draw(&network, 0, 1) ? 12 : (int64_t)most);
    for (int tries = 0; !builder->failed && operator_count(attempt->test->graph) < wanted;
         tries++) {
        if (tries == 10 * MAX_STEPS || network.known_count + 8 > COUNT_OF(network.known))
            return FAIL(attempt->error, STATUS_BAD_INPUT, "the operators allowed do not combine");
        add_random_step(&network);
    }

    /* Most results that nothing uses, which leaves the rest as dead code, and a few that are used.
     */
    for (size_t i = 0; i < network.known_count; i++) {
        const Known *known = &network.known[i];
        const bool is_rare = draw(&network, 0, 9) == 0;
        if (known->is_result && (i + 1 == network.known_count || known->is_used == is_rare))
            build_output(builder, known->value);
    }
    return finish(&network);
}
