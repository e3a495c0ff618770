#include "formats/mlir/function.h"

#include <string.h>

#include "base/limits.h"
#include "formats/mlir/attributes.h"
#include "formats/mlir/constants.h"
#include "formats/mlir/dialect.h"

enum { REGIONS_OF_CONTROL_FLOW = 2 };

typedef struct {
    MlirLexer *lexer;
    Graph *graph;
    uint64_t constant_bytes_left;
    NameTable interface; /* the names of the graph's inputs and outputs, kept from other values */
    NameTable renamed;   /* those names, by the name of their value in the function's body */
} Reader;

/* The values from outside that the regions of one operation use. */
typedef struct {
    MlirNames in_order;
    NameTable seen;
} Captures;

typedef struct Scope {
    Block *block;
    NameTable values; /* by their name in the text */
    struct Scope *outer;
    Captures *captures;
} Scope;

static void read_region(Reader *reader, Scope *scope, const MlirOperation *owner, size_t index);

static void append(Reader *reader, ValueList *list, Value *value)
{
    (void)MLIR_PUSH(reader->lexer, &reader->graph->arena, list, value);
}

static void remember(Reader *reader, NameTable *table, const char *name, const void *item)
{
    MlirLexer *lexer = reader->lexer;
    if (!lexer->failed)
        mlir_check(lexer, names_put(table, lexer->arena, name, (void *)item, lexer->error));
}

/* These give NULL once the reading has failed. */

static Value *add_value(Reader *reader, Block *block, const char *name, const Tensor *tensor)
{
    MlirLexer *lexer = reader->lexer;
    if (lexer->failed)
        return NULL;
    Value *value = block_add_value(block, name, tensor->type, &tensor->shape, lexer->error);
    return mlir_check(lexer, value) ? value : NULL;
}

static Node *add_node(Reader *reader, Block *block, Op op, const Attributes *attributes,
                      MlirPlace place)
{
    MlirLexer *lexer = reader->lexer;
    Node *node = lexer->failed ? NULL : block_add_node(block, op, attributes, lexer->error);
    mlir_check(lexer, node);
    if (node)
        node->line = place.line;
    return node;
}

/* A value that the text calls `written`, such as "%0" or "%sum". The second is named "sum". */
static Value *add_inner_value(Reader *reader, Block *block, const char *written,
                              const Tensor *tensor)
{
    MlirLexer *lexer = reader->lexer;
    const char *name = written[1] >= '0' && written[1] <= '9' ? written : written + 1;
    for (size_t number = block->values.count;
         name && (names_find(&reader->interface, name) || block_find_value(block, name)); number++)
        name = arena_printf(lexer->arena, lexer->error, "%s_%zu", written + 1, number);
    return mlir_check(lexer, name) ? add_value(reader, block, name, tensor) : NULL;
}

static Value *define(Reader *reader, Scope *scope, MlirNamed written, MlirPlace type_place)
{
    const MlirType type = mlir_read_type(reader->lexer, type_place);
    const Tensor tensor = {.type = type.element, .shape = type.shape};
    for (const Scope *visible = scope; visible; visible = visible->outer)
        if (names_find(&visible->values, written.name))
            mlir_fail(reader->lexer, written.place, STATUS_BAD_INPUT, "%s is defined twice",
                      written.name);
    const char *name = scope->outer ? NULL : names_find(&reader->renamed, written.name);
    Value *value = name ? add_value(reader, scope->block, name, &tensor)
                        : add_inner_value(reader, scope->block, written.name, &tensor);
    if (written.place.at)
        remember(reader, &scope->values, written.name, value);
    return value;
}

/* A block sees only its own values. It repeats a constant from outside, which so stays one, and
 * is passed anything else. */
static Value *resolve(Reader *reader, Scope *scope, MlirNamed written)
{
    MlirLexer *lexer = reader->lexer;
    Value *value = names_find(&scope->values, written.name);
    if (value)
        return value;
    if (!scope->outer) {
        mlir_fail(lexer, written.place, STATUS_BAD_INPUT, "%s is not defined", written.name);
        return NULL;
    }
    const Value *outside = resolve(reader, scope->outer, written);
    value = outside ? add_inner_value(reader, scope->block, written.name, &outside->tensor) : NULL;
    if (!value)
        return NULL;
    remember(reader, &scope->values, written.name, value);
    value->tensor.data = outside->tensor.data;
    if (value->tensor.data) {
        const Op op = value->tensor.type == DTYPE_SHAPE ? OP_CONST_SHAPE : OP_CONST;
        Node *node = add_node(reader, scope->block, op, NULL, written.place);
        if (node)
            append(reader, &node->outputs, value);
    } else if (!names_find(&scope->captures->seen, written.name)) {
        remember(reader, &scope->captures->seen, written.name, outside);
        (void)MLIR_PUSH(lexer, lexer->arena, &scope->captures->in_order, written);
    }
    return value;
}

static void read_operands(Reader *reader, Scope *scope, const MlirOperation *operation,
                          ValueList *values)
{
    MlirLexer *lexer = reader->lexer;
    if (operation->operands.count != operation->operand_types.count)
        mlir_fail(lexer, operation->place, STATUS_BAD_INPUT, "%s has %zu operands, but %zu types",
                  operation->name, operation->operands.count, operation->operand_types.count);
    for (size_t i = 0; i < operation->operands.count && !lexer->failed; i++) {
        const MlirNamed operand = operation->operands.items[i];
        Value *value = resolve(reader, scope, operand);
        if (value)
            mlir_check_type(lexer, operation->operand_types.items[i], operand.name, &value->tensor);
        append(reader, values, value);
    }
}

/* A loop carries what its regions capture through its body, unchanged. */
static void pass_capture(Reader *reader, Scope *scope, Scope *inner, MlirNamed captured, Node *node)
{
    Value *outside = resolve(reader, scope, captured);
    append(reader, &node->inputs, outside);
    for (size_t i = 0; i < REGIONS_OF_CONTROL_FLOW; i++)
        append(reader, &inner[i].block->inputs, resolve(reader, &inner[i], captured));
    if (node->op == OP_WHILE_LOOP && outside) {
        append(reader, &inner[1].block->outputs, resolve(reader, &inner[1], captured));
        append(reader, &node->outputs,
               add_inner_value(reader, scope->block, captured.name, &outside->tensor));
    }
}

/* Makes a block of each region. */
static void read_regions(Reader *reader, Scope *scope, const MlirOperation *operation, Op op,
                         Attributes *attributes, Scope *inner, Captures *captures)
{
    MlirLexer *lexer = reader->lexer;
    for (size_t i = 0; i < operation->regions.count && !lexer->failed; i++) {
        const Attribute which = OPERATORS[op].attributes[i];
        const char *name = arena_printf(lexer->arena, lexer->error, "%s_%zu",
                                        ATTRIBUTES[which].name, reader->graph->blocks.count);
        Block *block = name ? graph_add_block(reader->graph, name, lexer->error) : NULL;
        if (!mlir_check(lexer, block))
            break;
        *(Block **)attribute_field(attributes, which) = block;
        inner[i] = (Scope){.block = block, .outer = scope, .captures = captures};
        read_region(reader, &inner[i], operation, i);
    }
}

static Tensor read_constant(Reader *reader, MlirPlace place)
{
    return mlir_read_constant(reader->lexer, place, &reader->graph->arena,
                              &reader->constant_bytes_left);
}

static void read_values(Reader *reader, const MlirOperation *operation, const char *attribute,
                        Node *node)
{
    MlirLexer *lexer = reader->lexer;
    if (node->outputs.count != 1)
        mlir_fail(lexer, operation->place, STATUS_BAD_INPUT, "%s must have one result",
                  operation->name);
    Tensor values = read_constant(reader, mlir_require(lexer, operation, attribute));
    if (lexer->failed)
        return;
    Tensor *result = &node->outputs.items[0]->tensor;
    /* MLIR lets one element, of any value, stand for the empty shape. */
    if (result->type == DTYPE_SHAPE && tensor_count(result) == 0 && tensor_count(&values) == 1)
        values.shape = result->shape;
    mlir_check_type(lexer, operation->result_types.items[0], "the constant", &values);
    result->data = values.data;
}

static void read_origin(Reader *reader, const MlirOperation *operation, Node *node)
{
    const char *origin = mlir_read_origin(reader->lexer, operation->location);
    if (origin && !reader->lexer->failed) {
        node->origin = arena_printf(&reader->graph->arena, reader->lexer->error, "%s", origin);
        mlir_check(reader->lexer, node->origin);
    }
}

static Op identify(MlirLexer *lexer, const MlirOperation *operation)
{
    const char *name = operation->name;
    const Op op = strcmp(name, "arith.constant") == 0 ? OP_CONST
                  : strcmp(name, "tensor.cast") == 0  ? OP_IDENTITY
                                                      : mlir_op_named(name);
    const size_t regions = op_is_control_flow(op) ? REGIONS_OF_CONTROL_FLOW : 0;
    if (op == OP_VARIABLE || strcmp(name, "tosa.yield") == 0 || strcmp(name, "func.return") == 0)
        mlir_fail(lexer, operation->place, STATUS_BAD_INPUT, "%s belongs %s", name,
                  op == OP_VARIABLE ? "in the module" : "at the end of its block");
    else if (op == OP_UNKNOWN)
        mlir_refuse_operation(lexer, operation);
    else if (operation->regions.count != regions)
        mlir_fail(lexer, operation->place, STATUS_BAD_INPUT, "%s has %zu regions, not %zu", name,
                  operation->regions.count, regions);
    return op;
}

static void read_operation(Reader *reader, Scope *scope, const MlirOperation *operation)
{
    MlirLexer *lexer = reader->lexer;
    const Op op = identify(lexer, operation);
    const bool is_arith = strcmp(operation->name, "arith.constant") == 0;
    Attributes attributes = is_arith ? (Attributes){0} : mlir_read_attributes(lexer, operation, op);
    ValueList inputs = {0};
    read_operands(reader, scope, operation, &inputs);
    Scope inner[REGIONS_OF_CONTROL_FLOW] = {0};
    Captures captures = {0};
    read_regions(reader, scope, operation, op, &attributes, inner, &captures);

    Node *node = add_node(reader, scope->block, op, &attributes, operation->place);
    if (!node)
        return;
    node->inputs = inputs;
    for (size_t i = 0; i < operation->result_types.count; i++) {
        const MlirNamed written =
            operation->results.count ? operation->results.items[i] : (MlirNamed){.name = "%#"};
        append(reader, &node->outputs,
               define(reader, scope, written, operation->result_types.items[i]));
    }
    for (size_t i = 0; i < captures.in_order.count && !lexer->failed; i++)
        pass_capture(reader, scope, inner, captures.in_order.items[i], node);
    if (op_is_constant(op))
        read_values(reader, operation, is_arith ? "value" : "values", node);
    read_origin(reader, operation, node);
}

/* NULL unless the region ends in an operation of this name. */
static const MlirOperation *terminator_of(const MlirRegion *region, const char *name)
{
    const size_t count = region->operations.count;
    const MlirOperation *last = count ? region->operations.items[count - 1] : NULL;
    return last && strcmp(last->name, name) == 0 ? last : NULL;
}

/* A tosa.yield of nothing may be left out. */
static void read_region(Reader *reader, Scope *scope, const MlirOperation *owner, size_t index)
{
    const MlirRegion *region = &owner->regions.items[index];
    const MlirOperation *end = terminator_of(region, scope->outer ? "tosa.yield" : "func.return");
    for (size_t i = 0; i < region->arguments.count; i++)
        append(reader, &scope->block->inputs,
               define(reader, scope, region->arguments.items[i], region->argument_types.items[i]));
    for (size_t i = 0; i < region->operations.count && !reader->lexer->failed; i++)
        if (region->operations.items[i] != end)
            read_operation(reader, scope, region->operations.items[i]);
    if (end)
        read_operands(reader, scope, end, &scope->block->outputs);
}

/* The generic form gives the shape and the element type apart. */
static Tensor read_variable_type(Reader *reader, const MlirOperation *operation)
{
    MlirLexer *lexer = reader->lexer;
    const MlirPlace type_place = mlir_require(lexer, operation, "type");
    const MlirPlace shape_place = mlir_find(&operation->attributes, "var_shape");
    if (!shape_place.at) {
        const MlirType type = mlir_read_type(lexer, type_place);
        return (Tensor){.type = type.element, .shape = type.shape};
    }
    Tensor variable = {.type = mlir_read_element_type(lexer, type_place).element};
    const Tensor sizes = read_constant(reader, shape_place);
    if (sizes.type != DTYPE_SHAPE || tensor_count(&sizes) > MAX_RANK)
        mlir_fail(lexer, shape_place, STATUS_BAD_INPUT, "expected at most %d sizes of type index",
                  MAX_RANK);
    for (Dim i = 0; !lexer->failed && i < tensor_count(&sizes); i++)
        variable.shape.dims[variable.shape.rank++] = tensor_int(&sizes, i);
    return variable;
}

static void read_variable(Reader *reader, const MlirOperation *operation)
{
    MlirLexer *lexer = reader->lexer;
    const MlirPlace initial = mlir_find(&operation->attributes, "initial_value");
    Tensor variable = initial.at ? read_constant(reader, initial) : (Tensor){0};
    if (!initial.at || mlir_find(&operation->attributes, "type").at) {
        const Tensor declared = read_variable_type(reader, operation);
        if (!initial.at)
            variable = declared;
        else if (declared.type != variable.type || !shape_equal(&declared.shape, &variable.shape))
            mlir_fail(lexer, initial, STATUS_BAD_INPUT, "the initial value is not %s %s",
                      dtype_name(declared.type), shape_text(&declared.shape).text);
    }
    Attributes attributes = {.name =
                                 mlir_read_name(lexer, mlir_require(lexer, operation, "sym_name"))};
    attributes.variable =
        arena_copy(&reader->graph->arena, &variable, 1, sizeof variable, lexer->error);
    mlir_check(lexer, attributes.variable);
    Node *node =
        add_node(reader, graph_main(reader->graph), OP_VARIABLE, &attributes, operation->place);
    if (node)
        read_origin(reader, operation, node);
}

/* Gives each of `values` its name, unless it already has one as an argument or an earlier result.
 */
static void name_interface(Reader *reader, const MlirNames *values, const char **names)
{
    for (size_t i = 0; names && i < values->count; i++) {
        const MlirNamed value = values->items[i];
        const char *owner = names_find(&reader->interface, names[i]);
        if (owner && strcmp(owner, value.name) != 0)
            mlir_fail(reader->lexer, value.place, STATUS_BAD_INPUT, "%s and %s are both named '%s'",
                      owner, value.name, names[i]);
        remember(reader, &reader->interface, names[i], value.name);
        if (!names_find(&reader->renamed, value.name))
            remember(reader, &reader->renamed, value.name, names[i]);
    }
}

/* A value that is returned under a second name is copied. */
static void name_output(Reader *reader, Value **output, const char *name, MlirPlace place)
{
    Block *block = graph_main(reader->graph);
    Value *named = block_find_value(block, name);
    if (!named) {
        named = add_value(reader, block, name, &(*output)->tensor);
        Node *copy = add_node(reader, block, OP_IDENTITY, NULL, place);
        if (!copy)
            return;
        append(reader, &copy->inputs, *output);
        append(reader, &copy->outputs, named);
    }
    *output = named;
}

void mlir_read_function(MlirLexer *lexer, const MlirOperation *function,
                        const MlirOperations *variables, Graph *graph)
{
    const MlirRegion *body = &function->regions.items[0];
    const MlirOperation *end = terminator_of(body, "func.return");
    const size_t results = function->result_types.count;
    if (!end || end->operands.count != results) {
        mlir_fail(lexer, end ? end->place : function->place, STATUS_BAD_INPUT,
                  "the function must end by returning its %zu results", results);
        return;
    }
    Reader reader = {
        .lexer = lexer, .graph = graph, .constant_bytes_left = limit_of(LIMIT_CONSTANT_BYTES)};
    const char **outputs = mlir_read_interface(lexer, function, true, results);
    name_interface(&reader, &body->arguments,
                   mlir_read_interface(lexer, function, false, body->arguments.count));
    name_interface(&reader, &end->operands, outputs);
    for (size_t i = 0; i < variables->count; i++)
        read_variable(&reader, variables->items[i]);

    Block *block = graph_main(graph);
    read_region(&reader, &(Scope){.block = block}, function, 0);
    for (size_t i = 0; i < results && !lexer->failed; i++) {
        mlir_check_type(lexer, function->result_types.items[i], end->operands.items[i].name,
                        &block->outputs.items[i]->tensor);
        name_output(&reader, &block->outputs.items[i], outputs[i], end->place);
    }
}
