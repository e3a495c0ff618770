/* Needs flow backwards: each rule turns what is needed of an operator's result into what it needs
 * of one operand. */
#include "harness/cases/input_ranges.h"

#include <math.h>

static const Interval ANYTHING = {-INFINITY, INFINITY};

/* One operand of one operator. */
typedef struct {
    const Node *node;
    size_t index;
    const Tensor *tensor;
    Need result;         /* of the operator's first output */
    Need *const *blocks; /* the needs of each block's values */
} Use;

typedef void Rule(const Use *use, Need *need);

Interval interval_narrow(Interval a, Interval b)
{
    const Interval overlap = {fmax(a.low, b.low), fmin(a.high, b.high)};
    return overlap.low <= overlap.high ? overlap : a;
}

static Interval around(double centre, double reach)
{
    return (Interval){centre - reach, centre + reach};
}

static double magnitude(Interval interval)
{
    return fmax(fabs(interval.low), fabs(interval.high));
}

static void require(Need *need, Interval interval)
{
    need->valid = interval_narrow(need->valid, interval);
}

static void prefer(Need *need, Interval interval)
{
    need->lively = interval_narrow(need->lively, interval);
}

static void include(Need *need, const Need *other)
{
    require(need, other->valid);
    prefer(need, other->lively);
    need->nonzero |= other->nonzero;
    need->whole |= other->whole;
    if (other->true_chance > 0)
        need->true_chance = other->true_chance;
    need->sets_a_shape |= other->sets_a_shape;
    if (other->distinct_run > need->distinct_run)
        need->distinct_run = other->distinct_run;
}

static Interval type_range(DType type)
{
    return dtype_is_float(type) ? around(0, DTYPES[type].largest)
                                : (Interval){(double)DTYPES[type].min, (double)DTYPES[type].max};
}

static const Tensor *operand(const Use *use, size_t index)
{
    return &use->node->inputs.items[index]->tensor;
}

static const Tensor *result(const Use *use)
{
    return &use->node->outputs.items[0]->tensor;
}

/* The range of a constant's finite values; `otherwise` for a tensor that is computed. */
static Interval constant_range(const Tensor *tensor, Interval otherwise)
{
    Interval range = {INFINITY, -INFINITY};
    const Dim count = tensor->data ? tensor_count(tensor) : 0;
    for (Dim i = 0; i < count; i++) {
        const double value = tensor_real(tensor, i);
        if (isfinite(value))
            range = (Interval){fmin(range.low, value), fmax(range.high, value)};
    }
    return range.low <= range.high ? range : otherwise;
}

static double constant_or_zero(const Tensor *tensor)
{
    return constant_range(tensor, around(0, 0)).low;
}

/* How far the result may be from zero, with either sign. */
static double result_room(const Use *use)
{
    const Interval valid = use->result.valid;
    return valid.low < 0 && valid.high > 0 ? fmin(-valid.low, valid.high) : magnitude(valid);
}

/* The result is made of the operand's values. */
static void moved(const Use *use, Need *need)
{
    include(need, &use->result);
}

static void negated(const Use *use, Need *need)
{
    require(need, (Interval){-use->result.valid.high, -use->result.valid.low});
}

/* The result is no larger than the operand, and the operand's negation must exist. */
static void bounded(const Use *use, Need *need)
{
    require(need, around(0, result_room(use)));
}

static void addend(const Use *use, Need *need)
{
    const double sign = use->node->op == OP_SUB ? -1 : 1;
    const Interval sum = use->result.valid;
    const Tensor *other = operand(use, 1 - use->index);
    Interval term = {sum.low / 2, sum.high / 2};
    if (other->data) {
        const Interval known = constant_range(other, around(0, 0));
        const bool is_subtracted = sign < 0 && use->index == 0;
        term = is_subtracted ? (Interval){sum.low + known.high, sum.high + known.low}
                             : (Interval){sum.low - known.low, sum.high - known.high};
    }
    require(need, sign < 0 && use->index == 1 ? (Interval){-term.high, -term.low} : term);
    prefer(need, around(0, magnitude(use->result.lively)));
}

static void summed(const Use *use, Need *need)
{
    const double terms = (double)use->tensor->shape.dims[use->node->attributes.axis];
    require(need, (Interval){use->result.valid.low / terms, use->result.valid.high / terms});
}

/* How far one factor may be from its zero point, if products must stay within `room`. Two factors
 * that are both computed share the room. */
static double factor_reach(const Tensor *other, double other_zero_point, double room)
{
    const Interval range = constant_range(other, type_range(other->type));
    const double largest =
        magnitude((Interval){range.low - other_zero_point, range.high - other_zero_point});
    return largest == 0 ? (double)INFINITY
                        : room / (other->data ? largest : fmin(largest, sqrt(room)));
}

static void factor(const Use *use, Need *need)
{
    const double room = ldexp(result_room(use), (int)constant_or_zero(operand(use, 2)));
    require(need, around(0, factor_reach(operand(use, 1 - use->index), 0, room / 2)));
}

static double dot_product_terms(const Use *use)
{
    const Tensor *weight = operand(use, 1);
    const Dim *dims = weight->shape.dims;
    switch (use->node->op) {
    case OP_MATMUL: return (double)dims[1];
    case OP_DEPTHWISE_CONV2D: return (double)(dims[0] * dims[1]);
    default: return (double)tensor_count(weight) / (double)dims[0];
    }
}

/* The products get half of the accumulator's room, and the bias the other half. */
static void dot_product_factor(const Use *use, Need *need)
{
    const size_t zero_points = use->node->inputs.count - 2, other = 1 - use->index;
    const double centre = constant_or_zero(operand(use, zero_points + use->index));
    const double other_centre = constant_or_zero(operand(use, zero_points + other));
    const double terms = dot_product_terms(use);
    double room = result_room(use) / 2;
    if (use->node->op != OP_MATMUL)
        room = fmin(room, 2 * room - magnitude(constant_range(operand(use, 2), around(0, 0))));
    require(need, around(centre, factor_reach(operand(use, other), other_centre, room / terms)));

    /* A sum of random products grows with the square root of their number. */
    const double usual_room = 3 * magnitude(use->result.lively) / sqrt(terms);
    if (!dtype_is_float(use->tensor->type) && isfinite(usual_room))
        prefer(need,
               around(centre, 2 + factor_reach(operand(use, other), other_centre, usual_room)));
}

static void bias(const Use *use, Need *need)
{
    require(need, around(0, result_room(use) / 2));
    /* No larger than a product, or it would drown the sum. */
    const int bits = DTYPES[operand(use, 0)->type].bits + DTYPES[operand(use, 1)->type].bits;
    if (!dtype_is_float(use->tensor->type))
        prefer(need, around(0, fmin(ldexp(1, bits - 2), magnitude(use->result.lively) / 4)));
}

static void zero_point(const Use *use, Need *need)
{
    if (use->tensor->type != DTYPE_INT8 && use->tensor->type != DTYPE_UINT8)
        require(need, around(0, 0));
    prefer(need, around(0, 16));
}

static int multiplier_bits(const Use *use)
{
    return use->node->attributes.scale32 ? 30 : 14;
}

static Interval usual_multipliers(const Use *use)
{
    return (Interval){ldexp(1, multiplier_bits(use) - 1), ldexp(1, multiplier_bits(use))};
}

/* With the usual multipliers, these map the input's type onto the output's. */
static Interval usual_shifts(const Use *use)
{
    const int narrowing = DTYPES[operand(use, 0)->type].bits - DTYPES[result(use)->type].bits;
    const int shift = multiplier_bits(use) + (narrowing > 0 ? narrowing : 0);
    return (Interval){shift, shift + 1};
}

static void rescale_multiplier(const Use *use, Need *need)
{
    require(need, usual_multipliers(use));
}

static void rescale_shift(const Use *use, Need *need)
{
    require(need, usual_shifts(use));
}

static void rescaled(const Use *use, Need *need)
{
    const Interval multipliers = constant_range(operand(use, 1), usual_multipliers(use));
    const Interval shifts = constant_range(operand(use, 2), usual_shifts(use));
    const double centre = constant_or_zero(operand(use, 3));
    /* The input that gives a result of 1, in the channel that scales it most. */
    const double step = ldexp(1, (int)shifts.low) / fmax(multipliers.high, 1);
    const double reach =
        use->node->attributes.scale32 ? ldexp(1, (int)shifts.low - 2) - 1 : 0x1p30 * step;
    const Interval type = type_range(use->tensor->type);
    if (reach < type.high - type.low) {
        require(need, around(centre, reach));
        /* Unsigned values in a signed type wrap at zero, so stay on the zero point's side. */
        if (use->node->attributes.input_unsigned)
            require(need, centre < 0 ? (Interval){type.low, -1} : (Interval){0, type.high});
    }
    /* A little beyond what the output's type holds. */
    const double unsaturated = 0.6 * ldexp(step, DTYPES[result(use)->type].bits);
    prefer(need, around(centre, fmax(unsaturated, 2)));
}

static void clamped(const Use *use, Need *need)
{
    const Attributes *limits = &use->node->attributes;
    const Interval type = type_range(use->tensor->type);
    if (limits->min_val < use->result.valid.low || limits->max_val > use->result.valid.high)
        require(need, use->result.valid);
    const double width = limits->max_val - limits->min_val;
    if (limits->min_val > type.low && limits->max_val < type.high)
        prefer(need, around(limits->min_val + width / 2, width > 0 ? width : 1));
    prefer(need, use->result.lively);
}

static void converted(const Use *use, Need *need)
{
    const DType to = result(use)->type;
    if (to == DTYPE_BOOL) {
        prefer(need, around(0, 1));
        return;
    }
    include(need, &use->result);
    if (dtype_is_float(use->tensor->type) && !dtype_is_float(to))
        prefer(need, around(0, 100));
}

static void shift_count(const Use *use, Need *need)
{
    require(need, (Interval){0, DTYPES[use->tensor->type].bits - 1});
}

static void product_shift(const Use *use, Need *need)
{
    require(need, (Interval){0, operand(use, 0)->type == DTYPE_INT32 ? 8 : 0});
}

static void divisor(const Use *use, Need *need)
{
    need->nonzero = true;
    prefer(need, around(0, dtype_is_float(use->tensor->type) ? 4 : 100));
}

static void equated(const Use *use, Need *need)
{
    need->whole = true;
    prefer(need, around(constant_or_zero(operand(use, 1 - use->index)), 1));
}

/* One element decides the result, so it must be rare. */
static void voted(const Use *use, Need *need)
{
    const double rare = 0.5 / (double)use->tensor->shape.dims[use->node->attributes.axis];
    need->true_chance = use->node->op == OP_REDUCE_ANY ? rare : 1 - rare;
}

static void table_entries(const Use *use, Need *need)
{
    if (use->tensor->type == DTYPE_INT16)
        require(need, around(0, INT16_MAX / 2.0)); /* so that each slope fits 16 bits */
}

static void row_index(const Use *use, Need *need)
{
    require(need, (Interval){0, (double)operand(use, 0)->shape.dims[1] - 1});
    if (use->node->op == OP_SCATTER)
        need->distinct_run = use->tensor->shape.dims[1];
}

static void passed_to(const Use *use, const Block *block, size_t index, Need *need)
{
    include(need, &use->blocks[block->index][block->inputs.items[index]->index]);
}

static void branch_input(const Use *use, Need *need)
{
    passed_to(use, use->node->attributes.then_graph, use->index - 1, need);
    passed_to(use, use->node->attributes.else_graph, use->index - 1, need);
}

static void loop_input(const Use *use, Need *need)
{
    /* A single number may count the iterations. Other integers may grow with each. */
    if (tensor_count(use->tensor) == 1 && use->tensor->type != DTYPE_BOOL)
        require(need, (Interval){1, 4});
    else if (!dtype_is_float(use->tensor->type))
        prefer(need, around(0, 100));
    passed_to(use, use->node->attributes.cond_graph, use->index, need);
    passed_to(use, use->node->attributes.body_graph, use->index, need);
}

enum { MOST_OPERANDS = 5 };

/* By operator and operand. An operand without a rule may have any value. */
static Rule *const RULES[OP_COUNT][MOST_OPERANDS] = {
    [OP_AVG_POOL2D] = {moved, zero_point, zero_point},
    [OP_CONV2D] = {dot_product_factor, dot_product_factor, bias, zero_point, zero_point},
    [OP_CONV3D] = {dot_product_factor, dot_product_factor, bias, zero_point, zero_point},
    [OP_DEPTHWISE_CONV2D] = {dot_product_factor, dot_product_factor, bias, zero_point, zero_point},
    [OP_TRANSPOSE_CONV2D] = {dot_product_factor, dot_product_factor, bias, zero_point, zero_point},
    [OP_FULLY_CONNECTED] = {dot_product_factor, dot_product_factor, bias, zero_point, zero_point},
    [OP_MATMUL] = {dot_product_factor, dot_product_factor, zero_point, zero_point},
    [OP_MAX_POOL2D] = {moved},
    [OP_CLAMP] = {clamped},
    [OP_ADD] = {addend, addend},
    [OP_ARITHMETIC_RIGHT_SHIFT] = {bounded, shift_count},
    [OP_INTDIV] = {bounded, divisor},
    [OP_LOGICAL_LEFT_SHIFT] = {NULL, shift_count},
    [OP_LOGICAL_RIGHT_SHIFT] = {NULL, shift_count},
    [OP_MAXIMUM] = {moved, moved},
    [OP_MINIMUM] = {moved, moved},
    [OP_MUL] = {factor, factor, product_shift},
    [OP_SUB] = {addend, addend},
    [OP_TABLE] = {NULL, table_entries},
    [OP_ABS] = {bounded},
    [OP_NEGATE] = {negated, zero_point, zero_point},
    [OP_RECIPROCAL] = {divisor},
    [OP_SELECT] = {NULL, moved, moved},
    [OP_EQUAL] = {equated, equated},
    [OP_REDUCE_ALL] = {voted},
    [OP_REDUCE_ANY] = {voted},
    [OP_REDUCE_MAX] = {moved},
    [OP_REDUCE_MIN] = {moved},
    [OP_REDUCE_SUM] = {summed},
    [OP_CONCAT] = {moved},
    [OP_PAD] = {moved, NULL, moved},
    [OP_RESHAPE] = {moved},
    [OP_REVERSE] = {moved},
    [OP_SLICE] = {moved},
    [OP_TILE] = {moved},
    [OP_TRANSPOSE] = {moved},
    [OP_GATHER] = {moved, row_index},
    [OP_SCATTER] = {moved, row_index, moved},
    [OP_RESIZE] = {moved},
    [OP_CAST] = {converted},
    [OP_RESCALE] = {rescaled, rescale_multiplier, rescale_shift, zero_point, zero_point},
    [OP_IDENTITY] = {moved},
    [OP_COND_IF] = {NULL, branch_input},
    [OP_WHILE_LOOP] = {loop_input},
};

/* Ranges that do not depend on the graph. */
static const struct {
    Op op;
    size_t operand;
    void (*apply)(Need *need, Interval interval);
    Interval interval;
} FIXED_RANGES[] = {
    {OP_POW, 0, require, {0.125, 4}},
    {OP_POW, 1, require, {-3, 3}},
    {OP_LOG, 0, require, {0.0625, 16}},
    {OP_RSQRT, 0, require, {0.0625, 16}},
    {OP_EXP, 0, prefer, {-4, 4}},
    {OP_SIGMOID, 0, prefer, {-6, 6}},
    {OP_TANH, 0, prefer, {-3, 3}},
    {OP_ERF, 0, prefer, {-3, 3}},
    {OP_SIN, 0, prefer, {-7, 7}},
    {OP_COS, 0, prefer, {-7, 7}},
    {OP_CEIL, 0, prefer, {-16, 16}},
    {OP_FLOOR, 0, prefer, {-16, 16}},
    {OP_REDUCE_PRODUCT, 0, prefer, {0.875, 1.125}},
};

static void apply_rules(const Node *node, Need *values, Need *const *blocks)
{
    const Operand *operands = OPERATORS[node->op].inputs;
    for (size_t i = 0; i < node->inputs.count; i++) {
        const Value *value = node->inputs.items[i];
        if (value->tensor.data)
            continue;
        Need *need = &values[value->index];
        const Operand *described = operand_at(operands, i);
        need->sets_a_shape |= described->type == TYPE_SHAPE;
        Rule *rule = RULES[node->op][described - operands];
        if (rule) {
            const Need of_result =
                node->outputs.count ? values[node->outputs.items[0]->index] : *need;
            rule(&(Use){node, i, &value->tensor, of_result, blocks}, need);
        }
        for (size_t j = 0; j < COUNT_OF(FIXED_RANGES); j++)
            if (FIXED_RANGES[j].op == node->op && FIXED_RANGES[j].operand == i)
                FIXED_RANGES[j].apply(need, FIXED_RANGES[j].interval);
    }
}

/* Fills blocks[block->index], after those of the blocks that it calls. */
static bool find_needs(Arena *arena, const Block *block, Need **blocks, Error *error)
{
    if (!block || blocks[block->index])
        return true;
    Need *values = arena_allocate(arena, block->values.count, sizeof *values, error);
    if (!values)
        return false;
    blocks[block->index] = values;
    for (size_t i = 0; i < block->values.count; i++)
        values[i] = (Need){type_range(block->values.items[i]->tensor.type), .lively = ANYTHING};

    for (size_t i = block->nodes.count; i-- > 0;) {
        const Node *node = block->nodes.items[i];
        const Attributes *calls = &node->attributes;
        if (!find_needs(arena, calls->then_graph, blocks, error) ||
            !find_needs(arena, calls->else_graph, blocks, error) ||
            !find_needs(arena, calls->cond_graph, blocks, error) ||
            !find_needs(arena, calls->body_graph, blocks, error))
            return false;
        apply_rules(node, values, blocks);
    }
    return true;
}

const Need *graph_value_needs(Arena *arena, const Graph *graph, Error *error)
{
    Need **blocks = arena_allocate(arena, graph->blocks.count, sizeof(Need *), error);
    return blocks && find_needs(arena, graph_main(graph), blocks, error) ? blocks[0] : NULL;
}
