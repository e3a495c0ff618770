/* The blocks of control flow, and the uses of variables. */
#include "conformance/generator/assembly.h"

Value *emit_mix(Builder *builder, Value *a, Value *b)
{
    if (builder->failed)
        return NULL;
    const DType type = a->tensor.type;
    if (type == DTYPE_BOOL)
        return build_op(builder, OP_LOGICAL_XOR, OPERANDS(a, b), type, NULL);
    if (type == DTYPE_INT8 || type == DTYPE_INT16 || type == DTYPE_INT32)
        return build_op(builder, OP_BITWISE_XOR, OPERANDS(a, b), type, NULL);
    return type >= DTYPE_FP16 ? build_op(builder, OP_ADD, OPERANDS(a, b), type, NULL) : NULL;
}

/* Starts a block that takes `control`, if there is one, and two of the carried tensors. */
static Block *enter_block(Builder *builder, const char *name, const Tensor *control,
                          const Tensor *carried, Value **parameters)
{
    Block *block =
        builder->failed ? NULL : graph_add_block(builder->block->graph, name, builder->error);
    builder->failed = !block;
    builder->block = block ? block : builder->block;
    if (control)
        *parameters++ = build_input(builder, "n", control->type, &control->shape);
    parameters[0] = build_input(builder, "a", carried->type, &carried->shape);
    parameters[1] = build_input(builder, "b", carried->type, &carried->shape);
    return block;
}

static Value *filled_like(Builder *builder, const Tensor *like, double value)
{
    Value *constant = build_constant(builder, "constant", like->type, &like->shape);
    for (Dim i = 0; constant && i < tensor_count(like); i++)
        tensor_set_real(&constant->tensor, i, value);
    return constant;
}

static Value *emit_nested_mix(Builder *builder, const Tensor *carried, int nesting, Value *a,
                              Value *b);

/* Branches that give mix(a, b) and b. */
static Attributes emit_branches(Builder *builder, const Tensor *carried, int nesting)
{
    Block *caller = builder->block;
    Attributes branches = {0};
    Value *v[2];
    branches.then_graph = enter_block(builder, "then", NULL, carried, v);
    build_output(builder, emit_nested_mix(builder, carried, nesting, v[0], v[1]));
    branches.else_graph = enter_block(builder, "else", NULL, carried, v);
    build_output(builder, build_op(builder, OP_IDENTITY, OPERANDS(v[1]), carried->type, NULL));
    builder->block = caller;
    return branches;
}

/* mix(a, b), inside `nesting` branches that are taken. */
static Value *emit_nested_mix(Builder *builder, const Tensor *carried, int nesting, Value *a,
                              Value *b)
{
    if (nesting == 0)
        return emit_mix(builder, a, b);
    const Attributes branches = emit_branches(builder, carried, nesting - 1);
    Value *condition = filled_like(builder, &(Tensor){.type = DTYPE_BOOL}, 1);
    Value *result = build_value(builder, "result", carried->type, &carried->shape);
    build_node(builder, OP_COND_IF, OPERANDS(condition, a, b), OPERANDS(result), &branches);
    return result;
}

/* while (n > 0) (n, a, b) = (n - 1, b, mix(a, b)), which hands b on unchanged. Some hand a on
 * instead, to a later place: (n - 1, mix(a, b), a). */
static Attributes emit_loop_blocks(Builder *builder, const Recipe *recipe, const Tensor *counter,
                                   int nesting)
{
    Block *caller = builder->block;
    Attributes loop = {0};
    Value *v[3];
    loop.cond_graph = enter_block(builder, "cond", counter, &recipe->carried, v);
    Value *zero = filled_like(builder, counter, 0);
    Value *condition = recipe->flaw == FLAW_CONDITION_TYPE
                           ? zero
                           : build_op(builder, OP_GREATER, OPERANDS(v[0], zero), DTYPE_BOOL, NULL);
    build_output(builder, recipe->flaw == FLAW_CONDITION_SIZE
                              ? filled_like(builder, &(Tensor){DTYPE_BOOL, SHAPE(2), NULL}, 0)
                              : condition);
    if (recipe->flaw == FLAW_TWO_CONDITIONS)
        build_output(builder, zero);

    loop.body_graph = enter_block(builder, "body", counter, &recipe->carried, v);
    Value *one = filled_like(builder, counter, 1);
    build_output(builder, build_op(builder, OP_SUB, OPERANDS(v[0], one), counter->type, NULL));
    const bool hands_on_a = recipe->nesting == 0 && recipe->number % 4 == 0;
    build_output(builder, hands_on_a ? emit_mix(builder, v[1], v[2]) : v[2]);
    if (nesting == 0) {
        build_output(builder, hands_on_a ? v[1] : emit_mix(builder, v[1], v[2]));
    } else { /* the same, as a loop that runs once */
        const Attributes inner = emit_loop_blocks(builder, recipe, counter, nesting - 1);
        Value *results[3];
        for (size_t i = 0; i < COUNT_OF(results); i++) {
            const Tensor *like = i == 0 ? counter : &recipe->carried;
            results[i] = build_value(builder, "result", like->type, &like->shape);
        }
        build_node(builder, OP_WHILE_LOOP, OPERANDS(one, v[1], v[2]),
                   (Operands){results, COUNT_OF(results)}, &inner);
        build_output(builder, results[2]);
    }
    builder->block = caller;
    return loop;
}

void emit_control_flow(Builder *builder, const Recipe *recipe, Value *const *inputs,
                       Value **outputs)
{
    const Attributes blocks =
        recipe->op == OP_COND_IF
            ? emit_branches(builder, &recipe->carried, recipe->nesting)
            : emit_loop_blocks(builder, recipe, &recipe->in[0], recipe->nesting);
    build_node(builder, recipe->op, (Operands){inputs, recipe->input_count},
               (Operands){outputs, recipe->output_count}, &blocks);
}

/* VARIABLE gives a running total, VARIABLE_READ the input of the invocation before, and
 * VARIABLE_WRITE reads back what it wrote to a variable without an initial value. */
Value *emit_variable(Builder *builder, const Recipe *recipe, Value *const *inputs)
{
    Arena *arena = &builder->block->graph->arena;
    Tensor *variable = arena_copy(arena, &recipe->in[1], 1, sizeof *variable, builder->error);
    const Attributes named = {
        .name = arena_printf(arena, builder->error, "state_%zu", builder->block->nodes.count)};
    builder->failed = builder->failed || !variable || !named.name;
    if (builder->failed)
        return NULL;
    const bool writes_first = recipe->op == OP_VARIABLE_WRITE;
    variable->data = writes_first ? NULL : variable->data;
    build_node(builder, OP_VARIABLE, (Operands){0}, (Operands){0},
               &(Attributes){.name = named.name, .variable = variable});

    if (writes_first)
        build_node(builder, OP_VARIABLE_WRITE, OPERANDS(inputs[0]), (Operands){0}, &named);
    Value *state = build_op(builder, OP_VARIABLE_READ, (Operands){0}, variable->type, &named);
    if (writes_first)
        return emit_mix(builder, state, inputs[1]);
    Value *total = recipe->op == OP_VARIABLE ? emit_mix(builder, state, inputs[0]) : inputs[0];
    build_node(builder, OP_VARIABLE_WRITE, OPERANDS(total), (Operands){0}, &named);
    return recipe->op == OP_VARIABLE ? total : state;
}
