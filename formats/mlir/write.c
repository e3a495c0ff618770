/* Writes a graph. A refusal is sticky: the first reason is kept, and no later node is written. */
#include <inttypes.h>
#include <locale.h>
#include <string.h>

#include "base/limits.h"
#include "formats/mlir/dialect.h"
#include "formats/mlir/mlir.h"
#include "formats/mlir/print.h"

enum { MAX_BLOCK_COPIES = 1000 }; /* a block is written out wherever it is used */

typedef struct {
    const Graph *graph;
    const char *function;
    MlirForm form;
    FILE *stream;
    Error *error;
    bool failed;
    Arena arena;
    NameTable taken;     /* the names of values, which regions share with what encloses them */
    NameTable variables; /* those that an operator has used so far */
    size_t next_number;
    size_t *copies; /* by block */
    int depth;
} Writer;

/* What each value of a block is called after its '%', by index; NULL until it is defined. */
typedef const char **Names;

#define REFUSE(writer, ...) \
    note(writer, (writer)->failed || FAIL((writer)->error, STATUS_UNSUPPORTED, __VA_ARGS__))

static void write_nodes(Writer *writer, const Block *block, Names names, const char *terminator);

static void note(Writer *writer, bool succeeded)
{
    writer->failed |= !succeeded;
}

static void put(const Writer *writer, const char *text)
{
    fputs(text, writer->stream);
}

static void new_line(const Writer *writer)
{
    fprintf(writer->stream, "\n%*s", 2 * writer->depth, "");
}

static bool can_write_type(Writer *writer, const char *name, const Tensor *tensor)
{
    const Shape *shape = &tensor->shape;
    bool has_form = tensor->type != DTYPE_SHAPE || (shape->rank == 1 && !shape_is_open(shape));
    for (int i = 0; i < shape->rank; i++)
        has_form &= shape->dims[i] >= 0 || shape->dims[i] == DIM_OPEN;
    if (!has_form || !MLIR_ELEMENT_TYPES[tensor->type])
        REFUSE(writer, "MLIR has no type for '%s', which is %s %s", name, dtype_name(tensor->type),
               shape_text(shape).text);
    return !writer->failed;
}

static void write_type(Writer *writer, const Value *value)
{
    if (value->undeclared)
        REFUSE(writer, "'%s' is not declared", value->name);
    if (can_write_type(writer, value->name, &value->tensor))
        mlir_print_type(writer->stream, &value->tensor);
}

static void write_types(Writer *writer, const ValueList *values)
{
    for (size_t i = 0; i < values->count; i++) {
        put(writer, i ? ", " : "");
        write_type(writer, values->items[i]);
    }
}

static void write_definition(Writer *writer, Names names, const Value *value)
{
    if (names[value->index])
        REFUSE(writer, "'%s' has two sources", value->name);
    if (writer->failed)
        return;
    const bool keeps_name =
        mlir_is_plain_name(value->name) && !names_find(&writer->taken, value->name);
    const char *name =
        keeps_name ? value->name
                   : arena_printf(&writer->arena, writer->error, "%zu", writer->next_number++);
    note(writer, name && names_put(&writer->taken, &writer->arena, name, writer, writer->error));
    names[value->index] = name;
    fprintf(writer->stream, "%%%s", name ? name : "");
}

static void write_uses(Writer *writer, Names names, const ValueList *values)
{
    for (size_t i = 0; i < values->count; i++) {
        const Value *value = values->items[i];
        if (names[value->index])
            fprintf(writer->stream, "%s%%%s", i ? ", " : "", names[value->index]);
        else
            REFUSE(writer, "'%s' is used before anything gives it a value", value->name);
    }
}

static void write_tensor_name(const Writer *writer, const Value *value)
{
    put(writer, " {" MLIR_TENSOR_NAME " = ");
    mlir_print_string(writer->stream, value->name);
    put(writer, "}");
}

/* Starts a copy of the block with its list of arguments. NULL on failure. */
static Names write_arguments(Writer *writer, const Block *block)
{
    if (writer->failed)
        return NULL;
    Names names = arena_allocate(&writer->arena, block->values.count, sizeof *names, writer->error);
    note(writer, names);
    put(writer, "(");
    for (size_t i = 0; names && i < block->inputs.count; i++) {
        put(writer, i ? ", " : "");
        write_definition(writer, names, block->inputs.items[i]);
        put(writer, ": ");
        write_type(writer, block->inputs.items[i]);
        if (block->index == 0)
            write_tensor_name(writer, block->inputs.items[i]);
    }
    put(writer, ")");
    return names;
}

static void write_symbol(Writer *writer, const char *name)
{
    put(writer, "@");
    if (mlir_is_plain_name(name))
        put(writer, name);
    else
        mlir_print_string(writer->stream, name);
}

/* Variables and functions share the names of their module. */
static void write_variable_name(Writer *writer, const char *name)
{
    if (writer->failed)
        return;
    if (strcmp(writer->function, "main") != 0 || strcmp(name, "main") == 0)
        name = arena_printf(&writer->arena, writer->error, "%s.%s", writer->function, name);
    note(writer, name);
    if (name)
        write_symbol(writer, name);
}

static void write_origin(const Writer *writer, const Node *node)
{
    if (!node->origin)
        return;
    put(writer, " loc(");
    mlir_print_string(writer->stream, node->origin);
    put(writer, ")");
}

/* Attributes */

static void write_list(const Writer *writer, Attribute which, const Int32List *list)
{
    put(writer, which == ATTR_PERMS ? "array<i32" : "array<i64");
    for (size_t i = 0; i < list->count; i++)
        fprintf(writer->stream, "%s%" PRId32, i ? ", " : ": ", list->items[i]);
    put(writer, ">");
}

static void write_word(Writer *writer, Attribute which, const char *word)
{
    if (word)
        put(writer, word);
    else
        REFUSE(writer, "MLIR cannot express this %s", ATTRIBUTES[which].name);
}

static void write_choice(Writer *writer, Attribute which, unsigned choice)
{
    const bool is_generic = writer->form == MLIR_GENERIC_FORM;
    if (is_generic)
        fprintf(writer->stream, "#tosa.%s<",
                which == ATTR_MODE ? "resize_mode" : ATTRIBUTES[which].name);
    write_word(writer, which, mlir_choice_name(which, choice));
    put(writer, is_generic ? ">" : "");
}

/* It has the type of the node's input. */
static void write_element(Writer *writer, const Node *node, Attribute which, double value)
{
    const DType type = node->inputs.count ? node->inputs.items[0]->tensor.type : DTYPE_UNKNOWN;
    if (!MLIR_ELEMENT_TYPES[type] || !dtype_holds(type, value)) {
        REFUSE(writer, "%s is %g, which is not %s", ATTRIBUTES[which].name, value,
               dtype_name(type));
        return;
    }
    uint8_t *storage = arena_allocate(&writer->arena, 1, dtype_size(type), writer->error);
    note(writer, storage);
    if (!storage)
        return;
    Tensor element = {.type = type, .data = storage};
    tensor_set_real(&element, 0, value);
    mlir_print_element(writer->stream, &element, 0);
    if (type != DTYPE_BOOL)
        fprintf(writer->stream, " : %s", MLIR_ELEMENT_TYPES[type]);
}

static void write_attribute(Writer *writer, const Node *node, Attribute which)
{
    const void *field = attribute_field(&node->attributes, which);
    fprintf(writer->stream, "%s = ", ATTRIBUTES[which].name);
    switch (ATTRIBUTES[which].kind) {
    case KIND_INT32_LIST: write_list(writer, which, field); break;
    case KIND_INT32: fprintf(writer->stream, "%" PRId32 " : i32", *(const int32_t *)field); break;
    case KIND_DTYPE: write_word(writer, which, MLIR_ELEMENT_TYPES[*(const DType *)field]); break;
    case KIND_ENUM: write_choice(writer, which, *(const unsigned *)field); break;
    case KIND_BOOL: put(writer, *(const bool *)field ? "true" : "false"); break;
    case KIND_ELEMENT: write_element(writer, node, which, *(const double *)field); break;
    case KIND_STRING: mlir_print_string(writer->stream, *(const char *const *)field); break;
    case KIND_BYTES: mlir_print_bytes(writer->stream, *(const Bytes *)field); break;
    case KIND_BLOCK:
    case KIND_TENSOR: break;
    }
}

static bool is_default(const Attributes *attributes, Attribute which)
{
    if (which == ATTR_NAN_MODE)
        return attributes->nan_mode == NAN_UNKNOWN || attributes->nan_mode == NAN_PROPAGATE;
    return which == ATTR_LOCAL_BOUND && !attributes->local_bound;
}

static void write_attributes(Writer *writer, const Node *node)
{
    size_t written = 0;
    for (const Attribute *which = OPERATORS[node->op].attributes; *which; which++) {
        if (!mlir_has_attribute(node->op, *which) || is_default(&node->attributes, *which))
            continue;
        put(writer, written++ ? ", " : " {");
        write_attribute(writer, node, *which);
    }
    put(writer, written ? "}" : "");
}

/* Operators */

static void write_values(Writer *writer, const Node *node)
{
    const Value *value = node->outputs.count == 1 ? node->outputs.items[0] : NULL;
    if (!value || !value->tensor.data) {
        REFUSE(writer, "a constant needs one output, with data");
    } else if (can_write_type(writer, value->name, &value->tensor)) {
        put(writer, "{values = ");
        mlir_print_constant(writer->stream, &value->tensor);
        put(writer, "}");
    }
}

static void write_region(Writer *writer, const Block *block)
{
    if (!block || block->undeclared || block->index == 0) {
        REFUSE(writer, "there is no block '%s' that can be a region", block ? block->name : "");
        return;
    }
    /* Twice the depth leaves the reader room for the brackets of types. */
    if (!limit_admits(LIMIT_NESTING, 2 * (uint64_t)writer->depth))
        REFUSE(writer, "block '%s' is nested %d deep, and twice that is %s", block->name,
               writer->depth, past_limit(LIMIT_NESTING).text);
    if (++writer->copies[block->index] > MAX_BLOCK_COPIES)
        REFUSE(writer, "block '%s' is used over %d times", block->name, MAX_BLOCK_COPIES);
    put(writer, "{");
    new_line(writer);
    put(writer, "^bb0");
    Names names = write_arguments(writer, block);
    put(writer, ":");
    /* MLIR cannot parse its own custom form of a tosa.yield of nothing. */
    write_nodes(writer, block, names,
                block->outputs.count ? "tosa.yield" : "\"tosa.yield\"() : () -> ()");
}

static void write_regions(Writer *writer, const Node *node)
{
    const Attribute *blocks = OPERATORS[node->op].attributes;
    for (size_t i = 0; blocks[i]; i++) {
        put(writer, i ? ", " : " (");
        write_region(writer, *(Block *const *)attribute_field(&node->attributes, blocks[i]));
    }
    put(writer, ")");
}

/* CONST has no custom form, and that of control flow cannot say all that an illegal graph can. */
static void write_operator(Writer *writer, Names names, const Node *node)
{
    const bool has_regions = op_is_control_flow(node->op);
    const bool is_generic =
        writer->form == MLIR_GENERIC_FORM || has_regions || node->op == OP_CONST;
    fprintf(writer->stream, is_generic ? "\"%s\"(" : "%s ", mlir_op_name(node->op).text);
    write_uses(writer, names, &node->inputs);
    put(writer, node->op == OP_CONST ? ") <" : is_generic ? ")" : "");
    if (op_is_constant(node->op))
        write_values(writer, node);
    put(writer, node->op == OP_CONST ? ">" : "");
    if (has_regions)
        write_regions(writer, node);
    write_attributes(writer, node);
    put(writer, " : (");
    write_types(writer, &node->inputs);
    put(writer, node->outputs.count == 1 ? ") -> " : ") -> (");
    write_types(writer, &node->outputs);
    put(writer, node->outputs.count == 1 ? "" : ")");
}

static void write_access(Writer *writer, Names names, const Node *node)
{
    const bool writes = node->op == OP_VARIABLE_WRITE;
    if (node->inputs.count != (writes ? 1 : 0) || node->outputs.count != (writes ? 0 : 1))
        REFUSE(writer, "it must have one tensor");
    if (!writer->failed)
        note(writer, names_put(&writer->variables, &writer->arena, node->attributes.name, writer,
                               writer->error));
    fprintf(writer->stream, "%s ", mlir_op_name(node->op).text);
    write_variable_name(writer, node->attributes.name);
    put(writer, writes ? ", " : "");
    write_uses(writer, names, &node->inputs);
    put(writer, " : ");
    write_types(writer, writes ? &node->inputs : &node->outputs);
}

static bool has_free_size(const Node *node)
{
    const Tensor *sizes = node->inputs.count > 1 ? &node->inputs.items[1]->tensor : NULL;
    for (Dim i = 0; sizes && sizes->data && i < tensor_count(sizes); i++)
        if (tensor_int(sizes, i) == -1)
            return true;
    return false;
}

/* Among these are graphs that break a rule of TOSA, but would not as MLIR. */
static void refuse_formless(Writer *writer, const Node *node)
{
    if (node->defect)
        REFUSE(writer, "%s", node->defect);
    else if (!op_exists_in(node->op, TOSA_1_0))
        REFUSE(writer, "it is not an operator of TOSA 1.0");
    else if (node->op == OP_RESHAPE && !writer->graph->reshape_infers && has_free_size(node))
        REFUSE(writer, "a size of -1 is illegal here, but MLIR would infer it");
    else if (node->op == OP_VARIABLE && names_find(&writer->variables, node->attributes.name))
        REFUSE(writer, "it is used before it is declared, but MLIR declares all variables first");
    for (size_t i = 0; i < node->inputs.count; i++)
        for (size_t k = 0; k < node->outputs.count; k++)
            if (node->inputs.items[i] == node->outputs.items[k])
                REFUSE(writer, "'%s' depends on itself", node->inputs.items[i]->name);
}

static void write_node(Writer *writer, Names names, const Node *node)
{
    refuse_formless(writer, node);
    if (writer->failed || node->op == OP_VARIABLE)
        return;
    new_line(writer);
    for (size_t i = 0; i < node->outputs.count; i++) {
        write_definition(writer, names, node->outputs.items[i]);
        put(writer, i + 1 < node->outputs.count ? ", " : " = ");
    }
    if (op_accesses_variable(node->op))
        write_access(writer, names, node);
    else
        write_operator(writer, names, node);
    write_origin(writer, node);
}

static void write_nodes(Writer *writer, const Block *block, Names names, const char *terminator)
{
    writer->depth++;
    for (size_t i = 0; i < block->nodes.count && !writer->failed; i++) {
        write_node(writer, names, block->nodes.items[i]);
        if (writer->failed && block->index == 0)
            node_locate(writer->graph, block->nodes.items[i], writer->error);
    }
    new_line(writer);
    put(writer, terminator);
    if (block->outputs.count > 0 && !writer->failed) {
        put(writer, " ");
        write_uses(writer, names, &block->outputs);
        put(writer, " : ");
        write_types(writer, &block->outputs);
    }
    writer->depth--;
    new_line(writer);
    put(writer, "}");
}

static void write_variable(Writer *writer, const Node *node)
{
    const Tensor *variable = node->attributes.variable;
    if (node->op != OP_VARIABLE || node->defect ||
        !can_write_type(writer, node->attributes.name, variable))
        return;
    put(writer, "tosa.variable ");
    write_variable_name(writer, node->attributes.name);
    put(writer, variable->data ? " = " : " : ");
    (variable->data ? mlir_print_constant : mlir_print_type)(writer->stream, variable);
    write_origin(writer, node);
    new_line(writer);
}

static void write_graph(Writer *writer)
{
    const Graph *graph = writer->graph;
    put(writer, "  ");
    for (size_t b = 0; b < graph->blocks.count; b++)
        for (size_t i = 0; i < graph->blocks.items[b]->nodes.count; i++)
            write_variable(writer, graph->blocks.items[b]->nodes.items[i]);

    const Block *block = graph_main(graph);
    put(writer, "func.func ");
    write_symbol(writer, writer->function);
    Names names = write_arguments(writer, block);
    for (size_t i = 0; i < block->outputs.count; i++) {
        put(writer, i ? ", " : " -> (");
        write_type(writer, block->outputs.items[i]);
        write_tensor_name(writer, block->outputs.items[i]);
    }
    put(writer, block->outputs.count ? ") {" : " {");
    write_nodes(writer, block, names, "return");
    put(writer, "\n");
}

bool mlir_write_function(const Graph *graph, const char *name, MlirForm form, FILE *stream,
                         Error *error)
{
    if (graph->version != TOSA_1_0)
        return FAIL(error, STATUS_UNSUPPORTED, "MLIR holds TOSA 1.0, and the graph is %s",
                    VERSION_NAMES[graph->version]);
    const locale_t c_locale = newlocale(LC_ALL_MASK, "C", NULL);
    if (!c_locale)
        return FAIL_ERRNO(error, "cannot create the C locale");
    const locale_t callers_locale = uselocale(c_locale);
    Writer writer = {.graph = graph,
                     .function = name,
                     .form = form,
                     .stream = stream,
                     .error = error,
                     .depth = 1};
    writer.copies = arena_allocate(&writer.arena, graph->blocks.count, sizeof(size_t), error);
    note(&writer, writer.copies);
    if (writer.copies)
        write_graph(&writer);
    arena_release(&writer.arena);
    uselocale(callers_locale);
    freelocale(c_locale);
    return !writer.failed;
}

bool mlir_write(const Graph *graph, FILE *stream, Error *error)
{
    fputs("module {\n", stream);
    const bool ok = mlir_write_function(graph, "main", MLIR_CUSTOM_FORM, stream, error);
    fputs("}\n", stream);
    return ok;
}
