/* Turns each elementwise operator into stages: fetch and widen its operands, compute, narrow. */
#include "runtime/chain/stage.h"
#include "runtime/kernels/floats.h"

typedef struct {
    const Value *value;
    size_t stage;
} Result;

typedef struct {
    Compiler *compiler;
    Chain *chain;
    const Maps *maps;
    Result *results; /* of the group's operators so far */
    size_t result_count;
} ChainBuilder;

static size_t add_stage(ChainBuilder *builder, const Stage *stage)
{
    Compiler *compiler = builder->compiler;
    if (!LIST_PUSH(compiler->arena, &builder->chain->stages, *stage, compiler->error))
        compiler->failed = true;
    return builder->chain->stages.count - 1;
}

static size_t add_conversion(ChainBuilder *builder, Map *map, size_t operand, Dim size)
{
    return add_stage(builder,
                     &(Stage){.size = size, .map = map, .operands = {operand}, .operand_count = 1});
}

/* The elements of `value`, broadcast to `shape`. A lower rank stands for the last axes. */
static size_t elements_of(ChainBuilder *builder, const Value *value, const Shape *shape)
{
    for (size_t i = 0; i < builder->result_count; i++)
        if (builder->results[i].value->index == value->index)
            return builder->results[i].stage;

    const Shape *own = &value->tensor.shape;
    Stride axes[MAX_RANK];
    dense_strides(shape, axes);
    Dim pitch = 1;
    for (int axis = shape->rank - 1, own_axis = own->rank - 1; axis >= 0; axis--, own_axis--) {
        const Dim size = own_axis < 0 ? 1 : own->dims[own_axis];
        axes[axis].from = size == 1 ? 0 : pitch;
        pitch *= size;
    }
    return add_stage(builder, &(Stage){.size = element_size(value),
                                       .tensor = compiler_use(builder->compiler, value),
                                       .walk = walk_create(builder->compiler, axes, shape->rank)});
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
    const size_t elements =
        elements_of(builder, node->inputs.items[index], &node->outputs.items[0]->tensor.shape);
    Map *widen = builder->maps->widen[input_type(node, index)];
    return widen ? add_conversion(builder, widen, elements, LANE_BYTES) : elements;
}

static int32_t clamp_operand(DType type, double value)
{
    switch (type) {
    case DTYPE_FP16: return (int32_t)fp16_result((float)value);
    case DTYPE_BF16: return (int32_t)bf16_result((float)value);
    case DTYPE_FP32: return (int32_t)fp32_result((float)value);
    default: return (int32_t)value;
    }
}

static size_t add_clamp(ChainBuilder *builder, const Node *node)
{
    const Value *input = node->inputs.items[0];
    const DType type = input->tensor.type;
    const double low = node->attributes.min_val, high = node->attributes.max_val;
    /* An ignored NaN becomes `low`, which then meets `high`: that picks between two zeros. */
    const double raised = low < high ? low : high;
    const double nan = node->attributes.nan_mode == NAN_IGNORE ? raised : (double)NAN;
    const Stage stage = {
        .size = element_size(input),
        .map = builder->maps->clamp[type],
        .operands = {elements_of(builder, input, &input->tensor.shape)},
        .operand_count = 1,
        .setting = {.low = clamp_operand(type, low),
                    .high = clamp_operand(type, high),
                    .nan = dtype_is_float(type) ? clamp_operand(type, nan) : 0},
    };
    return add_stage(builder, &stage);
}

static Setting setting_of(const Node *node)
{
    const Attributes *attributes = &node->attributes;
    const DType result = output_type(node);
    return (Setting){
        .type = input_type(node, 0),
        .low = (int32_t)DTYPES[result].min,
        .high = (int32_t)DTYPES[result].max,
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
    return add_stage(builder, &stage);
}

/* Returns the stage that has the elements of the result. */
static size_t add_operator(ChainBuilder *builder, const Node *node)
{
    if (node->op == OP_CLAMP)
        return add_clamp(builder, node);
    const DType type = output_type(node);
    const bool only_converts =
        node->op == OP_CAST && dtype_is_float(input_type(node, 0)) == dtype_is_float(type);
    const size_t lanes = only_converts ? lanes_of(builder, node, 0) : add_kernel(builder, node);
    /* Widening keeps a NaN's bits, where a kernel makes it canonical. */
    if (dtype_size(type) >= LANE_BYTES && !(only_converts && type == DTYPE_FP32))
        return lanes;
    return add_conversion(builder, builder->maps->narrow[type], lanes, (Dim)dtype_size(type));
}

/* After how many elements a tensor's broadcast repeats. */
static Dim period_of(const Walk *walk)
{
    Dim period = 1;
    for (int axis = walk->axes[0].from == 0; axis < walk->rank; axis++)
        period *= walk->axes[axis].size;
    return period;
}

/* A whole number of the longest period that fits. */
static Dim best_pitch(const Chain *chain)
{
    Dim longest = 1;
    for (size_t i = 0; i < chain->stages.count; i++) {
        const Stage *stage = &chain->stages.items[i];
        if (stage->tensor && period_of(&stage->walk) <= MAX_PIECE)
            longest = max_dim(longest, period_of(&stage->walk));
    }
    return MAX_PIECE / longest * longest;
}

static Dim aligned(Dim bytes)
{
    return divide_up(bytes, BUFFER_ALIGNMENT) * BUFFER_ALIGNMENT;
}

static void lay_out(Chain *chain, Dim largest_piece)
{
    Stage *stages = chain->stages.items;
    chain->room_bytes = aligned((Dim)(chain->stages.count * sizeof(void *)));
    for (Stage *stage = stages; stage < stages + chain->stages.count; stage++) {
        stage->slot = chain->room_bytes;
        chain->room_bytes += aligned(largest_piece * stage->size);
        stage->is_steady =
            stage->tensor ? chain->pitch % period_of(&stage->walk) == 0 : stage->map != NULL;
        for (int i = 0; i < stage->operand_count; i++)
            stage->is_steady &= stages[stage->operands[i]].is_steady;
    }
}

Chain *chain_create(Compiler *compiler, const Value *head)
{
    const Group *group = &compiler->group;
    const Kernels *kernels = &compiler->machine->kernels;
    Chain *chain = compiler_allocate(compiler, 1, sizeof *chain);
    ChainBuilder builder = {compiler, chain, kernels->maps,
                            .results = compiler_allocate(compiler, group->count, sizeof(Result))};
    if (!chain || !builder.results)
        return NULL;
    for (size_t i = 0; i < group->count; i++) {
        const size_t stage = i == 0 && head
                                 ? add_stage(&builder, &(Stage){.size = element_size(head)})
                                 : add_operator(&builder, group->items[i]);
        builder.results[builder.result_count++] =
            (Result){group->items[i]->outputs.items[0], stage};
    }
    if (compiler->failed)
        return NULL;

    const Value *output = group->items[group->count - 1]->outputs.items[0];
    chain->kernels = kernels;
    chain->output = compiler_use(compiler, output);
    chain->pitch = head ? head->tensor.shape.dims[head->tensor.shape.rank - 1] : best_pitch(chain);
    lay_out(chain, min_dim(tensor_count(&output->tensor), MAX_PIECE));
    chain->rooms =
        compiler_scratch(compiler, threads_count(compiler->machine->threads), chain->room_bytes);
    return compiler->failed ? NULL : chain;
}
