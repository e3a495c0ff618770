#include "tests/support/control_graphs.h"

#include "tests/support/testing.h"
#include "tosa/builder.h"

static Error error;
static Builder builder;

static Graph *finished(void)
{
    ASSERT_OK(!builder.failed, &error);
    return builder.block->graph;
}

static Value *binary(Op op, Value *a, Value *b)
{
    const DType type = op == OP_GREATER ? DTYPE_BOOL : a->tensor.type;
    return build_op(&builder, op, OPERANDS(a, b), type, NULL);
}

/* Starts a block with inputs n, a and b of open shape. */
static Value **start_loop_block(void)
{
    builder.block = graph_add_block(builder.block->graph, "loop", &error);
    for (int i = 0; i < 3; i++)
        build_input(&builder, "v", DTYPE_INT32, &(Shape){RANK_OPEN});
    return builder.block->inputs.items;
}

Graph *fibonacci_graph(int step)
{
    builder = (Builder){graph_main(graph_create(TOSA_1_0, &error)), &error};
    Attributes loop = {0};
    Value **v = start_loop_block();
    build_output(&builder,
                 binary(OP_GREATER, v[0], build_scalar(&builder, "zero", DTYPE_INT32, 0)));
    loop.cond_graph = builder.block;

    v = start_loop_block();
    build_output(&builder, binary(OP_SUB, v[0], build_scalar(&builder, "step", DTYPE_INT32, step)));
    build_output(&builder, v[2]);
    build_output(&builder, binary(OP_ADD, v[1], v[2]));
    loop.body_graph = builder.block;

    builder.block = graph_main(builder.block->graph);
    Value *results[3];
    for (int i = 0; i < 3; i++)
        results[i] = build_value(&builder, "result", DTYPE_INT32, &(Shape){RANK_OPEN});
    Value *n = build_input(&builder, "n", DTYPE_INT32, &SHAPE(1));
    Value *a = build_scalar(&builder, "a", DTYPE_INT32, 0),
          *b = build_scalar(&builder, "b", DTYPE_INT32, step);
    build_node(&builder, OP_WHILE_LOOP, OPERANDS(n, a, b), (Operands){results, 3}, &loop);
    build_output(&builder, results[1]);
    return finished();
}

Graph *doubling_graph(void)
{
    builder = (Builder){graph_main(graph_create(TOSA_1_0, &error)), &error};
    for (int depth = 0; depth < 60; depth++) {
        Block *callee = graph_add_block(builder.block->graph, "branch", &error);
        Value *condition = build_scalar(&builder, "condition", DTYPE_BOOL, 1);
        for (int i = 0; i < 2; i++)
            build_node(&builder, OP_COND_IF, OPERANDS(condition), (Operands){0},
                       &(Attributes){.then_graph = callee, .else_graph = callee});
        builder.block = callee;
    }
    return finished();
}

Graph *accumulator_graph(const Tensor *variable)
{
    builder = (Builder){graph_main(graph_create(TOSA_1_0, &error)), &error};
    const Attributes total = {.name = "total"};
    Attributes branches = {0};
    branches.else_graph = builder.block = graph_add_block(builder.block->graph, "else", &error);
    build_input(&builder, "x", DTYPE_FP32, &SHAPE(1));
    branches.then_graph = builder.block = graph_add_block(builder.block->graph, "then", &error);
    Value *sum = binary(OP_ADD, build_input(&builder, "x", DTYPE_FP32, &SHAPE(1)),
                        build_op(&builder, OP_VARIABLE_READ, (Operands){0}, DTYPE_FP32, &total));
    build_node(&builder, OP_VARIABLE_WRITE, OPERANDS(sum), (Operands){0}, &total);

    builder.block = graph_main(builder.block->graph);
    build_node(&builder, OP_VARIABLE, (Operands){0}, (Operands){0},
               &(Attributes){.name = "total", .variable = variable});
    Value *x = build_input(&builder, "x", DTYPE_FP32, &SHAPE(1));
    build_node(&builder, OP_COND_IF,
               OPERANDS(binary(OP_GREATER, x, build_scalar(&builder, "zero", DTYPE_FP32, 0)), x),
               (Operands){0}, &branches);
    build_output(&builder, build_op(&builder, OP_VARIABLE_READ, (Operands){0}, DTYPE_FP32, &total));
    return finished();
}
