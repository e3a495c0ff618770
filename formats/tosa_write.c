/* Blocks, tensors, variables and operators of a graph, into a document. */
#include "formats/tosa_data.h"
#include "formats/tosa_document.h"
#include "formats/tosa_writer.h"

/* How a block uses a value. A constant that is only ever folded into attributes is left out. */
typedef struct {
    bool is_folded, is_needed, has_constant;
} Usage;

typedef struct {
    Writer *writer;
    Composer *composer;
    const Block *block;
    Usage *usage;               /* by the value's index */
    NameTable made_up;          /* names that the file has and the block lacks */
    NameTable variable_tensors; /* the name of each variable's tensor */
    Items operators, tensors, shapes;
} BlockWriter;

static bool is_constant(const Node *node)
{
    return op_is_constant(node->op) && node->inputs.count == 0 && node->outputs.count == 1 &&
           !node->defect;
}

static void mark_needed(Usage *usage, const ValueList *values)
{
    for (size_t i = 0; i < values->count; i++)
        usage[values->items[i]->index].is_needed = true;
}

static void find_usage(const Block *block, Usage *usage)
{
    mark_needed(usage, &block->inputs);
    mark_needed(usage, &block->outputs);
    for (size_t n = 0; n < block->nodes.count; n++) {
        const Node *node = block->nodes.items[n];
        const size_t written = written_input_count(node, block->graph->version);
        for (size_t i = 0; i < node->inputs.count; i++) {
            Usage *input = &usage[node->inputs.items[i]->index];
            *(i < written ? &input->is_needed : &input->is_folded) = true;
        }
        if (is_constant(node) && !usage[node->outputs.items[0]->index].has_constant)
            usage[node->outputs.items[0]->index].has_constant = true;
        else
            mark_needed(usage, &node->outputs);
    }
}

static bool is_left_out(const BlockWriter *out, const Value *value)
{
    return out->usage[value->index].is_folded && !out->usage[value->index].is_needed;
}

/* Takes `wish`, or it with a number, so that neither table has the name already. */
static const char *claim_name(Composer *composer, const char *wish, NameTable *claimed,
                              const NameTable *reserved)
{
    const char *name = wish;
    for (size_t number = claimed->count;
         name && (names_find(claimed, name) || names_find(reserved, name)); number++)
        name = arena_printf(composer->arena, composer->error, "%s_%zu", wish, number);
    if (name && names_put(claimed, composer->arena, name, (void *)name, composer->error))
        return name;
    composer->failed = true;
    return wish;
}

static void write_data(BlockWriter *out, const Tensor *tensor, Items *members)
{
    Composer *composer = out->composer;
    Bytes stored;
    if (!tensor->data || composer->failed)
        return;
    if (stored_encode(tensor, out->block->graph->version, composer->arena, &stored,
                      composer->error))
        compose_member(composer, members, "data", bytes_item(composer, stored));
    else
        composer->failed = true;
}

static void write_type(BlockWriter *out, const char *name, const Tensor *tensor, Items *members)
{
    Composer *composer = out->composer;
    Items sizes = {0};
    for (int axis = 0; axis < tensor->shape.rank; axis++)
        compose_element(composer, &sizes, integer_item(tensor->shape.dims[axis]));
    compose_member(composer, members, "shape", array_item(sizes));
    compose_member(composer, members, "type", string_item(dtype_name(tensor->type)));
    if (tensor->shape.rank != RANK_OPEN)
        return;
    if (out->block->graph->version < TOSA_0_80)
        compose_refuse(composer, "'%s' has no rank, which a file before TOSA 0.80 must state",
                       name);
    compose_member(composer, members, "is_unranked", bool_item(true));
}

/* `variable` is the name of the variable that the tensor holds, or NULL. */
static void declare(BlockWriter *out, const char *name, const Tensor *tensor, const char *variable)
{
    Composer *composer = out->composer;
    const bool is_shape = out->block->graph->version >= TOSA_1_0 && tensor->type == DTYPE_SHAPE &&
                          tensor->shape.rank == 1 && tensor->shape.dims[0] >= 0 && !variable;
    Items members = {0};
    compose_member(composer, &members, "name", string_item(name));
    if (is_shape)
        compose_member(composer, &members, "rank", integer_item(tensor->shape.dims[0]));
    else
        write_type(out, name, tensor, &members);
    if (variable) {
        compose_member(composer, &members, "variable", bool_item(true));
        compose_member(composer, &members, "variable_name", string_item(variable));
    }
    write_data(out, tensor, &members);
    compose_element(composer, is_shape ? &out->shapes : &out->tensors, object_item(members));
}

/* Without a tensor the name stays undeclared, as the variable is. */
static const char *declare_variable(BlockWriter *out, const char *variable, const Tensor *tensor)
{
    Composer *composer = out->composer;
    const char *name = claim_name(composer, variable, &out->made_up, &out->block->value_names);
    composer->failed |= !names_put(&out->variable_tensors, composer->arena, variable, (void *)name,
                                   composer->error);
    if (tensor)
        declare(out, name, tensor, variable);
    return name;
}

/* A block that shares a variable declares it again, without the initial value. */
static const char *variable_tensor(BlockWriter *out, const char *variable)
{
    const char *name = names_find(&out->variable_tensors, variable);
    if (name)
        return name;
    const Tensor *known = names_find(&out->writer->variables, variable);
    return declare_variable(out, variable,
                            known ? &(Tensor){.type = known->type, .shape = known->shape} : NULL);
}

static Items names_of(Composer *composer, const ValueList *values, size_t count)
{
    Items names = {0};
    for (size_t i = 0; i < count; i++)
        compose_element(composer, &names, string_item(values->items[i]->name));
    return names;
}

static void add_operator(BlockWriter *out, const Node *node, Items inputs, Items outputs)
{
    Composer *composer = out->composer;
    const bool is_access = op_accesses_variable(node->op);
    Items members = {0}, location = {0};
    compose_member(composer, &members, "op",
                   string_item(op_name(is_access ? OP_IDENTITY : node->op)));
    write_attributes(out->writer, node, &members);
    compose_member(composer, &members, "inputs", array_item(inputs));
    compose_member(composer, &members, "outputs", array_item(outputs));
    if (node->origin && out->block->graph->version >= TOSA_1_0) {
        compose_member(composer, &location, "text", string_item(node->origin));
        compose_member(composer, &members, "location", object_item(location));
    }
    compose_element(composer, &out->operators, object_item(members));
}

static bool infers_a_size(const Graph *graph, const Node *node)
{
    if (!graph->reshape_infers || graph->version < TOSA_1_0 || node->op != OP_RESHAPE ||
        node->inputs.count != 2 || node->outputs.count != 1)
        return false;
    const Tensor *sizes = &node->inputs.items[1]->tensor;
    for (Dim i = 0; sizes->data && sizes->type == DTYPE_SHAPE && i < tensor_count(sizes); i++)
        if (tensor_int(sizes, i) == -1)
            return true;
    return false;
}

/* Only MLIR allows a size of -1 in a RESHAPE of 1.0, so a file gets the output's shape instead. */
static const char *add_output_shape(BlockWriter *out, const Node *node)
{
    Composer *composer = out->composer;
    Shape *shape = &node->outputs.items[0]->tensor.shape;
    const char *name =
        claim_name(composer, node->inputs.items[1]->name, &out->made_up, &out->block->value_names);
    if (shape_is_open(shape)) {
        compose_refuse(composer, "a size of -1 needs the output's shape to be known");
        return name;
    }
    Items outputs = {0};
    compose_element(composer, &outputs, string_item(name));
    declare(out, name, &(Tensor){DTYPE_SHAPE, SHAPE(shape->rank), shape->dims}, NULL);
    add_operator(out, &(Node){.op = OP_CONST_SHAPE}, (Items){0}, outputs);
    return name;
}

static void write_operator(BlockWriter *out, const Node *node)
{
    Composer *composer = out->composer;
    const Graph *graph = out->block->graph;
    const bool infers = infers_a_size(graph, node);
    Items inputs =
        names_of(composer, &node->inputs, written_input_count(node, graph->version) - infers);
    Items outputs = names_of(composer, &node->outputs, node->outputs.count);
    if (infers)
        compose_element(composer, &inputs, string_item(add_output_shape(out, node)));
    if (op_accesses_variable(node->op))
        compose_element(composer, node->op == OP_VARIABLE_READ ? &inputs : &outputs,
                        string_item(variable_tensor(out, node->attributes.name)));
    add_operator(out, node, inputs, outputs);
}

static void write_node(BlockWriter *out, const Node *node)
{
    const Graph *graph = out->block->graph;
    if (out->composer->failed || (is_constant(node) && is_left_out(out, node->outputs.items[0])))
        return;
    if (!op_exists_in(node->op, graph->version))
        compose_refuse(out->composer, "TOSA %s has no such operator",
                       VERSION_NAMES[graph->version]);
    else if (node->op != OP_VARIABLE)
        write_operator(out, node);
    else if (node->defect || !node->attributes.variable || node->inputs.count ||
             node->outputs.count)
        compose_refuse(out->composer, "a malformed variable has no form in a file");
    else
        declare_variable(out, node->attributes.name, node->attributes.variable);
    if (out->composer->failed)
        node_locate(graph, node, out->composer->error);
}

static void write_contents(BlockWriter *out)
{
    const Block *block = out->block;
    find_usage(block, out->usage);
    for (size_t i = 0; i < block->values.count; i++) {
        const Value *value = block->values.items[i];
        if (!value->undeclared && !is_left_out(out, value))
            declare(out, value->name, &value->tensor, NULL);
    }
    for (size_t i = 0; i < block->nodes.count; i++)
        if (block->nodes.items[i]->op == OP_VARIABLE)
            write_node(out, block->nodes.items[i]);
    for (size_t i = 0; i < block->nodes.count; i++)
        if (block->nodes.items[i]->op != OP_VARIABLE)
            write_node(out, block->nodes.items[i]);
}

static Item block_item(Writer *writer, const Block *block)
{
    Composer *composer = &writer->composer;
    BlockWriter out = {.writer = writer, .composer = composer, .block = block};
    out.usage =
        arena_allocate(composer->arena, block->values.count, sizeof(Usage), composer->error);
    if (out.usage)
        write_contents(&out);
    else
        composer->failed = true;

    Items members = {0};
    compose_member(composer, &members, "name", string_item(writer->block_names[block->index]));
    compose_member(composer, &members, "inputs",
                   array_item(names_of(composer, &block->inputs, block->inputs.count)));
    compose_member(composer, &members, "outputs",
                   array_item(names_of(composer, &block->outputs, block->outputs.count)));
    compose_member(composer, &members, "operators", array_item(out.operators));
    compose_member(composer, &members, "tensors", array_item(out.tensors));
    if (writer->graph->version >= TOSA_1_0)
        compose_member(composer, &members, "shapes", array_item(out.shapes));
    return object_item(members);
}

/* Names the blocks and finds the variables. */
static bool survey(Writer *writer)
{
    Composer *composer = &writer->composer;
    const Graph *graph = writer->graph;
    NameTable claimed = {0};
    writer->block_names =
        arena_allocate(composer->arena, graph->blocks.count, sizeof(char *), composer->error);
    for (size_t b = 0; writer->block_names && b < graph->blocks.count; b++) {
        const Block *block = graph->blocks.items[b];
        writer->block_names[b] =
            claim_name(composer, b == 0 ? "main" : block->name, &claimed, &(NameTable){0});
        for (size_t n = 0; n < block->nodes.count; n++) {
            const Node *node = block->nodes.items[n];
            if (node->op == OP_VARIABLE &&
                !names_put(&writer->variables, composer->arena, node->attributes.name,
                           (void *)node->attributes.variable, composer->error))
                return false;
        }
    }
    return writer->block_names;
}

static Item region_item(Composer *composer, const char *name, Items blocks)
{
    Items members = {0};
    compose_member(composer, &members, "name", string_item(name));
    compose_member(composer, &members, "blocks", array_item(blocks));
    return object_item(members);
}

/* Arm's model finds a branch of 1.0 only as a region, and one of 0.60 only as a sibling block. */
static Item regions_item(Writer *writer)
{
    Composer *composer = &writer->composer;
    const Graph *graph = writer->graph;
    Items regions = {0}, blocks = {0};
    for (size_t i = 0; i < graph->blocks.count; i++) {
        if (graph->blocks.items[i]->undeclared)
            continue;
        compose_element(composer, &blocks, block_item(writer, graph->blocks.items[i]));
        if (graph->version >= TOSA_1_0) {
            compose_element(composer, &regions,
                            region_item(composer, writer->block_names[i], blocks));
            blocks = (Items){0};
        }
    }
    if (blocks.count > 0)
        compose_element(composer, &regions, region_item(composer, "main", blocks));
    return array_item(regions);
}

static Item version_item(Composer *composer, const VersionStamp *stamp)
{
    Items members = {0};
    compose_member(composer, &members, "_major", integer_item(stamp->major));
    compose_member(composer, &members, "_minor", integer_item(stamp->minor));
    compose_member(composer, &members, "_patch", integer_item(stamp->patch));
    compose_member(composer, &members, "_draft", bool_item(false));
    return object_item(members);
}

const Item *tosa_document_write(const Graph *graph, Arena *arena, Error *error)
{
    Writer writer = {.composer = {.arena = arena, .error = error}, .graph = graph};
    Composer *composer = &writer.composer;
    if (!survey(&writer))
        return NULL;
    Items members = {0};
    compose_member(composer, &members, "version",
                   version_item(composer, &VERSION_STAMPS[graph->version]));
    compose_member(composer, &members, "regions", regions_item(&writer));

    /* The schema finds what is left: a type that the version lacks, a size past 32 bits. */
    const Item root = object_item(members);
    if (!composer->failed && schema_check(&root, &TOSA_GRAPH_TABLE, graph->version, error))
        return arena_copy(arena, &root, 1, sizeof root, error);
    if (error->status == STATUS_BAD_INPUT)
        error->status = STATUS_UNSUPPORTED;
    return NULL;
}
