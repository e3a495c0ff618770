/* Turns each elementwise operator into stages: fetch and widen its operands, compute, narrow.
 * A result gets both its elements and its lanes, and whichever nothing reads is dropped later. */
#include "runtime/chain/ramps.h"
#include "runtime/kernels/floats.h"

/* The stages of a value that has as many elements as the chain. */
typedef struct {
    const Value *value;
    size_t elements, lanes;
    DType type; /* as which the lanes have read the elements */
} Result;

typedef struct {
    Compiler *compiler;
    Chain *chain;
    const Maps *maps;
    LIST(Result) results;
} ChainBuilder;

/* An operator has at most this many, so that adding one cannot fail: two for each operand, and
 * its kernel, its elements and its lanes. */
enum { MAX_OPERATOR_STAGES = 2 * MAX_MAP_OPERANDS + 3 };

static size_t add_stage(ChainBuilder *builder, Stage stage)
{
    builder->chain->stages.items[builder->chain->stages.count] = stage;
    return builder->chain->stages.count++;
}

static size_t add_conversion(ChainBuilder *builder, Map *map, size_t operand, Dim size)
{
    return add_stage(builder,
                     (Stage){.size = size, .map = map, .operands = {operand}, .operand_count = 1});
}

static Result from_elements(ChainBuilder *builder, size_t elements, DType type)
{
    Map *widen = builder->maps->widen[type];
    return (Result){.elements = elements,
                    .lanes =
                        widen ? add_conversion(builder, widen, elements, LANE_BYTES) : elements,
                    .type = type};
}

/* `fits` says that every lane is a value of the type already. */
static Result from_lanes(ChainBuilder *builder, size_t lanes, DType type, bool fits)
{
    const Maps *maps = builder->maps;
    const Dim size = (Dim)dtype_size(type);
    if (size >= LANE_BYTES)
        return from_elements(builder, lanes, type);
    Stage ramp;
    const size_t elements = type == DTYPE_INT8 && ramp_for_int8(builder->chain, lanes, &ramp)
                                ? add_stage(builder, ramp)
                                : add_conversion(builder, maps->narrow[type], lanes, size);
    if (!fits && !maps->round[type])
        return from_elements(builder, elements, type);
    return (Result){.elements = elements,
                    .lanes = fits ? lanes
                                  : add_conversion(builder, maps->round[type], lanes, LANE_BYTES),
                    .type = type};
}

static void remember(ChainBuilder *builder, const Value *value, Result result)
{
    result.value = value;
    builder->results.items[builder->results.count++] = result;
}

/* The elements of `value`, broadcast to `shape`. A lower rank stands for the last axes. */
static size_t add_tensor(ChainBuilder *builder, const Value *value, const Shape *shape)
{
    const Shape *own = &value->tensor.shape;
    Stride axes[MAX_RANK];
    dense_strides(shape, axes);
    Dim pitch = 1;
    for (int axis = shape->rank - 1, own_axis = own->rank - 1; axis >= 0; axis--, own_axis--) {
        const Dim size = own_axis < 0 ? 1 : own->dims[own_axis];
        axes[axis].from = size == 1 ? 0 : pitch;
        pitch *= size;
    }
    return add_stage(builder, (Stage){.size = element_size(value),
                                      .tensor = compiler_use(builder->compiler, value),
                                      .walk = walk_create(builder->compiler, axes, shape->rank)});
}

static size_t lanes_of_value(ChainBuilder *builder, const Value *value, DType type,
                             const Shape *shape)
{
    for (size_t i = 0; i < builder->results.count; i++) {
        const Result *known = &builder->results.items[i];
        if (known->value->index == value->index)
            return known->type == type ? known->lanes
                                       : from_elements(builder, known->elements, type).lanes;
    }
    const Result result = from_elements(builder, add_tensor(builder, value, shape), type);
    if (tensor_count(&value->tensor) == shape_size(shape))
        remember(builder, value, result);
    return result.lanes;
}

static DType unsigned_type(DType type)
{
    if (type == DTYPE_INT8)
        return DTYPE_UINT8;
    return type == DTYPE_INT16 ? DTYPE_UINT16 : type;
}

/* SELECT moves bits, so it takes floats for integers. */
static DType selected_type(DType type)
{
    if (!dtype_is_float(type))
        return type;
    return type == DTYPE_FP32 ? DTYPE_INT32 : DTYPE_INT16;
}

/* The type as which an operator reads input `index`. */
static DType input_type(const Node *node, size_t index)
{
    const DType type = node->inputs.items[index]->tensor.type;
    if (index == 0 && (node->op == OP_LOGICAL_RIGHT_SHIFT ||
                       (node->op == OP_RESCALE && node->attributes.input_unsigned)))
        return unsigned_type(type);
    return node->op == OP_SELECT ? selected_type(type) : type;
}

static DType output_type(const Node *node)
{
    const DType type = node->outputs.items[0]->tensor.type;
    if (node->op == OP_RESCALE && node->attributes.output_unsigned)
        return unsigned_type(type);
    return node->op == OP_SELECT ? selected_type(type) : type;
}

static size_t lanes_of(ChainBuilder *builder, const Node *node, size_t index)
{
    return lanes_of_value(builder, node->inputs.items[index], input_type(node, index),
                          &node->outputs.items[0]->tensor.shape);
}

static int32_t clamp_operand(DType type, double value)
{
    return (int32_t)fp32_result(rounded(type, (float)value));
}

static size_t add_clamp(ChainBuilder *builder, const Node *node)
{
    const DType type = input_type(node, 0);
    const size_t operand = lanes_of(builder, node, 0);
    const double low = node->attributes.min_val, high = node->attributes.max_val;
    if (!dtype_is_float(type))
        return add_stage(builder,
                         ramp_for_clamp(builder->chain, operand, (int32_t)low, (int32_t)high));
    /* An ignored NaN becomes `low`, which then meets `high`: that picks between two zeros. */
    const double raised = low < high ? low : high;
    const double nan = node->attributes.nan_mode == NAN_IGNORE ? raised : (double)NAN;
    return add_stage(builder, (Stage){.size = LANE_BYTES,
                                      .map = builder->maps->f32[OP_CLAMP],
                                      .operands = {operand},
                                      .operand_count = 1,
                                      .setting = {.low = clamp_operand(type, low),
                                                  .high = clamp_operand(type, high),
                                                  .nan = clamp_operand(type, nan)}});
}

static size_t add_lookup(ChainBuilder *builder, const Value *table, size_t operand)
{
    const Dim last = min_dim(tensor_count(&table->tensor) - 1, INT32_MAX);
    return add_stage(builder, (Stage){.size = element_size(table),
                                      .map = builder->chain->kernels->look_up[element_size(table)],
                                      .operands = {operand},
                                      .operand_count = 1,
                                      .setting = {.high = (int32_t)last},
                                      .table = compiler_use(builder->compiler, table)});
}

/* From one row of single elements. Short indices, from a pass, are read as bits. */
static size_t add_gather(ChainBuilder *builder, const Node *node)
{
    const Value *indices = node->inputs.items[1];
    const Dim size = element_size(indices);
    const DType type = size == LANE_BYTES ? DTYPE_INT32 : size == 2 ? DTYPE_UINT16 : DTYPE_UINT8;
    return add_lookup(builder, node->inputs.items[0],
                      lanes_of_value(builder, indices, type, &indices->tensor.shape));
}

static size_t add_int8_table(ChainBuilder *builder, const Node *node)
{
    const Stage indices = ramp_for_add(builder->chain, lanes_of(builder, node, 0), -INT8_MIN);
    return add_lookup(builder, node->inputs.items[1], add_stage(builder, indices));
}

static Shifts shifts_of(const Tensor *shifts)
{
    bool are_low = shifts->data, are_high = shifts->data;
    for (Dim i = 0; shifts->data && i < tensor_count(shifts); i++) {
        are_low &= tensor_int(shifts, i) < 32;
        are_high &= tensor_int(shifts, i) > 32;
    }
    return are_low ? SHIFTS_LOW : are_high ? SHIFTS_HIGH : SHIFTS_ANY;
}

static Setting setting_of(const Node *node)
{
    const Attributes *attributes = &node->attributes;
    const DType result = output_type(node);
    return (Setting){
        .type = input_type(node, 0),
        .low = (int32_t)DTYPES[result].min,
        .high = (int32_t)DTYPES[result].max,
        .shifts = node->op == OP_RESCALE ? shifts_of(&node->inputs.items[RESCALE_SHIFT]->tensor)
                                         : SHIFTS_ANY,
        .rounds = (node->op == OP_RESCALE && attributes->rounding_mode == ROUND_DOUBLE) ||
                  (node->op == OP_ARITHMETIC_RIGHT_SHIFT && attributes->round) ||
                  (node->op == OP_CAST && result == DTYPE_FP32),
        .ignores_nan = attributes->nan_mode == NAN_IGNORE,
    };
}

/* RESCALE's multiplier and shift may differ by channel, and so are operands of its kernel. */
static bool has_lanes(const Node *node, size_t index)
{
    return OPERATORS[node->op].inputs[index].kind == OPERAND_DATA ||
           (node->op == OP_RESCALE && index < MAX_MAP_OPERANDS);
}

static void add_parameters(ChainBuilder *builder, const Node *node, Stage *stage)
{
    Parameter *next = stage->parameters;
    for (size_t i = (size_t)stage->operand_count; i < node->inputs.count; i++) {
        const Buffer *buffer = compiler_use(builder->compiler, node->inputs.items[i]);
        const TypeRole role = OPERATORS[node->op].inputs[i].type;
        const DType type = role == TYPE_IN    ? input_type(node, 0)
                           : role == TYPE_OUT ? output_type(node)
                                              : input_type(node, i);
        if (node->op == OP_TABLE)
            stage->table = buffer;
        else if (!dtype_is_float(type)) /* a float's zero point is 0 */
            *next++ = (Parameter){buffer, type};
    }
}

/* Whether input `index` is one constant integer, and which when read as `type`. */
static bool is_scalar(const Node *node, size_t index, DType type, int32_t *scalar)
{
    const Tensor *tensor = &node->inputs.items[index]->tensor;
    if (!tensor->data || tensor_count(tensor) != 1)
        return false;
    *scalar = (int32_t)tensor_int(&(Tensor){.type = type, .data = tensor->data}, 0);
    return true;
}

/* Whether a ramp can stand for the node's `general` stage. */
static bool find_ramp(const Chain *chain, const Node *node, const Stage *general, Stage *ramp)
{
    const DType from = input_type(node, 0), to = output_type(node);
    const size_t operand = general->operands[0];
    Setting setting = general->setting;
    int32_t scalar, shift;
    if (node->op == OP_CAST && (to == DTYPE_INT8 || to == DTYPE_INT16)) {
        *ramp = ramp_for_floats(chain, operand, setting.low, setting.high);
        return true;
    }
    if (node->op == OP_ADD && from == DTYPE_INT32 && is_scalar(node, 1, from, &scalar)) {
        *ramp = ramp_for_add(chain, operand, scalar);
        return true;
    }
    return node->op == OP_RESCALE && from != DTYPE_INT48 &&
           is_scalar(node, RESCALE_MULTIPLIER, input_type(node, RESCALE_MULTIPLIER), &scalar) &&
           is_scalar(node, RESCALE_SHIFT, input_type(node, RESCALE_SHIFT), &shift) &&
           is_scalar(node, RESCALE_INPUT_ZP, from, &setting.parameters[0]) &&
           is_scalar(node, RESCALE_OUTPUT_ZP, to, &setting.parameters[1]) &&
           ramp_for_rescale(chain, operand, &setting, scalar, shift, ramp);
}

static size_t add_kernel(ChainBuilder *builder, const Node *node)
{
    const DType type = input_type(node, 0);
    Map *const *maps = dtype_is_float(type)            ? builder->maps->f32
                       : dtype_size(type) > LANE_BYTES ? builder->maps->i64
                                                       : builder->maps->i32;
    Stage stage = {.size = max_dim(element_size(node->outputs.items[0]), LANE_BYTES),
                   .map = maps[node->op],
                   .setting = setting_of(node)};
    for (size_t i = 0; i < node->inputs.count && has_lanes(node, i); i++)
        stage.operands[stage.operand_count++] = lanes_of(builder, node, i);
    add_parameters(builder, node, &stage);
    Stage ramp;
    return add_stage(builder, find_ramp(builder->chain, node, &stage, &ramp) ? ramp : stage);
}

static Result add_operator(ChainBuilder *builder, const Node *node)
{
    const DType type = output_type(node);
    if (node->op == OP_GATHER)
        return from_elements(builder, add_gather(builder, node), type);
    if (node->op == OP_TABLE && type == DTYPE_INT8)
        return from_elements(builder, add_int8_table(builder, node), type);
    if (node->op == OP_CLAMP)
        return from_lanes(builder, add_clamp(builder, node), type, true);
    if (node->op != OP_CAST)
        return from_lanes(builder, add_kernel(builder, node), type,
                          node->op == OP_RESCALE || type == DTYPE_BOOL);
    const bool from_float = dtype_is_float(input_type(node, 0));
    if (from_float == dtype_is_float(type))
        return from_lanes(builder, lanes_of(builder, node, 0), type, false);
    return from_lanes(builder, add_kernel(builder, node), type, from_float);
}

Chain *chain_create(Compiler *compiler, const Value *head)
{
    const Group *group = &compiler->group;
    const Value *output = group->items[group->count - 1]->outputs.items[0];
    Stage stages[MAX_GROUP * MAX_OPERATOR_STAGES];
    Result results[MAX_GROUP * (MAX_MAP_OPERANDS + 1)];
    Chain chain = {.kernels = &compiler->machine->kernels,
                   .stages = {.items = stages},
                   .largest_piece = min_dim(tensor_count(&output->tensor), MAX_PIECE)};
    ChainBuilder builder = {compiler, &chain, chain.kernels->maps, .results = {.items = results}};
    Result result = {0};
    for (size_t i = 0; i < group->count; i++) {
        if (i == 0 && head)
            result =
                from_elements(&builder, add_stage(&builder, (Stage){.size = element_size(head)}),
                              head->tensor.type);
        else
            result = add_operator(&builder, group->items[i]);
        remember(&builder, group->items[i]->outputs.items[0], result);
    }
    chain.output = compiler_use(compiler, output);
    if (compiler->failed || !chain_lay_out(compiler, &chain, result.elements, head))
        return NULL;

    Chain *kept = compiler_allocate(compiler, 1, sizeof *kept);
    chain.stages.items = compiler_allocate(compiler, chain.stages.count, sizeof *stages);
    if (compiler->failed)
        return NULL;
    memcpy(chain.stages.items, stages, chain.stages.count * sizeof *stages);
    *kept = chain;
    return kept;
}
