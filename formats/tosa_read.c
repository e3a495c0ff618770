/* Regions, blocks, tensors, variables and operators of a document, into a graph. */
#include <string.h>

#include "formats/tosa_document.h"
#include "formats/tosa_reader.h"

static const char *name_of(const Item *object)
{
    return checked_string(item_member(object, "name"));
}

static bool is_variable(const Item *declaration)
{
    return checked_flag(item_member(declaration, "variable"));
}

static const char *variable_name(const Item *declaration)
{
    const char *name = checked_string(item_member(declaration, "variable_name"));
    return name[0] ? name : name_of(declaration);
}

static bool read_shape(Reader *reader, const Item *declaration, Shape *shape)
{
    const Item *sizes = item_member(declaration, "shape");
    if (checked_flag(item_member(declaration, "is_unranked"))) {
        *shape = (Shape){.rank = RANK_OPEN};
        return true;
    }
    if (item_count(sizes) > MAX_RANK) {
        error_set(reader->error, STATUS_UNPREDICTABLE, "'%s' has rank %zu, and TOSA allows %d",
                  name_of(declaration), sizes->count, MAX_RANK);
        item_locate(sizes, reader->error);
        return false;
    }
    *shape = (Shape){.rank = (int)item_count(sizes)};
    for (int axis = 0; axis < shape->rank; axis++) {
        const Item size = item_at(sizes, (size_t)axis);
        shape->dims[axis] = checked_integer(&size);
    }
    return true;
}

/* The type and shape of an entry of `tensors` or `shapes`. */
static bool read_type(Reader *reader, const Item *declaration, Tensor *tensor)
{
    const Version version = reader->graph->version;
    if (strcmp(declaration->key, "shapes") == 0) {
        *tensor = (Tensor){.type = DTYPE_SHAPE,
                           .shape = SHAPE(checked_integer(item_member(declaration, "rank")))};
        return true;
    }
    const Enum *types = tosa_types(version);
    const uint32_t type = checked_enum(item_member(declaration, "type"), types);
    *tensor = (Tensor){.type = dtype_named(types->name(type))};
    if (checked_enum(item_member(declaration, "scale_type"), types)) {
        error_set(reader->error, STATUS_UNSUPPORTED,
                  "the block-scaled tensor '%s' is not part of TOSA 1.0", name_of(declaration));
        item_locate(declaration, reader->error);
        return false;
    }
    if (!read_shape(reader, declaration, &tensor->shape))
        return false;
    if (version >= TOSA_1_0 && tensor->type == DTYPE_SHAPE && tensor->shape.rank == 0)
        tensor->shape = SHAPE(0);
    return true;
}

/* Adds a draft that has its operands and attributes. */
static bool add_node(Reader *reader, const Node *draft)
{
    Node *node =
        block_add_node(reader->builder.block, draft->op, &draft->attributes, reader->error);
    if (!node)
        return false;
    const Attributes owned = node->attributes;
    *node = *draft;
    node->attributes = owned;
    return true;
}

/* Files have no operators for variables. A tensor is marked as one, and is then read or written by
 * being an operand, as a rule of an IDENTITY. */

static bool declare_variable(Reader *reader, const Item *declaration)
{
    Tensor *tensor = arena_allocate(&reader->graph->arena, 1, sizeof *tensor, reader->error);
    Node draft = {.op = OP_VARIABLE, .line = declaration->line};
    draft.attributes = (Attributes){.name = variable_name(declaration), .variable = tensor};
    if (strcmp(name_of(declaration), draft.attributes.name) != 0) {
        draft.origin =
            arena_printf(&reader->graph->arena, reader->error, "%s", name_of(declaration));
        if (!draft.origin)
            return false;
    }
    return tensor && read_type(reader, declaration, tensor) &&
           (!declares_data(declaration) ||
            read_constant(reader, declaration, tensor, &draft.defect)) &&
           add_node(reader, &draft);
}

/* Any block but the main one repeats the declarations of the variables that it shares. */
static bool declare_variables(Reader *reader, const Item *block, bool is_main, NameTable *known)
{
    const Item *tensors = item_member(block, "tensors");
    for (size_t i = 0; i < item_count(tensors); i++) {
        const Item *declaration = &tensors->items[i];
        if (!is_variable(declaration))
            continue;
        const char *name = variable_name(declaration);
        if ((is_main || !names_find(known, name)) &&
            (!declare_variable(reader, declaration) ||
             !names_put(known, &reader->scratch, name, (void *)declaration, reader->error)))
            return false;
    }
    return true;
}

static bool declare_all_variables(Reader *reader, const Item *regions, const Item *main)
{
    NameTable known = {0};
    if (!declare_variables(reader, main, true, &known))
        return false;
    for (size_t r = 0; r < regions->count; r++) {
        const Item *blocks = item_member(&regions->items[r], "blocks");
        for (size_t b = 0; b < item_count(blocks); b++)
            if (!declare_variables(reader, &blocks->items[b], false, &known))
                return false;
    }
    return true;
}

/* The declaration of operand `index`, if it is a variable. */
static const Item *variable_at(const Reader *reader, const Item *names, size_t index)
{
    const Item *declaration = names_find(&reader->declarations, names->items[index].string);
    return is_variable(declaration) ? declaration : NULL;
}

/* A VARIABLE_READ that gives `value`, or a VARIABLE_WRITE that takes it. */
static bool add_access(Reader *reader, Op op, const Item *variable, Value *value, uint32_t line)
{
    Node draft = {.op = op, .attributes.name = variable_name(variable), .line = line};
    ValueList *operands = op == OP_VARIABLE_READ ? &draft.outputs : &draft.inputs;
    return LIST_PUSH(&reader->graph->arena, operands, value, reader->error) &&
           add_node(reader, &draft);
}

/* A value that stands for a variable in one place. */
static Value *add_stand_in(Reader *reader, const Item *variable, const char *suffix)
{
    Tensor tensor;
    const char *name =
        arena_printf(&reader->scratch, reader->error, "%s%s", name_of(variable), suffix);
    return name && read_type(reader, variable, &tensor)
               ? build_value(&reader->builder, name, tensor.type, &tensor.shape)
               : NULL;
}

static bool read_operands(Reader *reader, const Item *names, const char *suffix, ValueList *list)
{
    for (size_t i = 0; i < item_count(names); i++) {
        const Item *variable = variable_at(reader, names, i);
        Value *value = variable ? add_stand_in(reader, variable, suffix)
                                : block_find_value(reader->builder.block, names->items[i].string);
        if (!value || !LIST_PUSH(&reader->graph->arena, list, value, reader->error))
            return false;
    }
    return true;
}

/* Connects the stand-ins among `operands` to their variables. */
static bool add_accesses(Reader *reader, Op op, const Item *names, const ValueList *operands)
{
    for (size_t i = 0; i < item_count(names); i++) {
        const Item *variable = variable_at(reader, names, i);
        if (variable && !add_access(reader, op, variable, operands->items[i], names->line))
            return false;
    }
    return true;
}

/* Whether the operator does nothing but move a tensor from or to a variable. */
static bool is_plain_access(const Reader *reader, Op op, const Item *inputs, const Item *outputs)
{
    if (item_count(inputs) != 1 || item_count(outputs) != 1)
        return false;
    const bool reads = variable_at(reader, inputs, 0), writes = variable_at(reader, outputs, 0);
    return reads != writes &&
           (op == OP_IDENTITY || op == (reads ? OP_VARIABLE_READ : OP_VARIABLE_WRITE));
}

static bool read_plain_access(Reader *reader, const Item *inputs, const Item *outputs)
{
    const Item *read = variable_at(reader, inputs, 0);
    const Item *other = read ? outputs : inputs;
    return add_access(reader, read ? OP_VARIABLE_READ : OP_VARIABLE_WRITE,
                      read ? read : variable_at(reader, outputs, 0),
                      block_find_value(reader->builder.block, other->items[0].string),
                      inputs->line);
}

static bool read_output_data(Reader *reader, const Item *names, Node *node)
{
    for (size_t i = 0; i < item_count(names); i++) {
        Tensor *tensor = &node->outputs.items[i]->tensor;
        const Item *declaration = names_find(&reader->declarations, names->items[i].string);
        if (is_variable(declaration))
            node->defect = "the output of a constant cannot be a variable";
        else if (declaration && !tensor->data &&
                 !read_constant(reader, declaration, tensor, &node->defect))
            return false;
    }
    return true;
}

/* A location that is a whole stack trace would crowd the cause out of a message. */
static bool read_origin(Reader *reader, const Item *item, Node *node)
{
    enum { MAX_ORIGIN = 300 };
    const char *text = checked_string(item_member(item_member(item, "location"), "text"));
    if (!text[0] || strlen(text) > MAX_ORIGIN || strcmp(text, "loc(unknown)") == 0)
        return true;
    node->origin = arena_printf(&reader->graph->arena, reader->error, "%s", text);
    return node->origin;
}

static bool read_operator(Reader *reader, const Item *item)
{
    const Enum *operators = tosa_operators(reader->graph->version);
    const char *name = operators->name(checked_enum(item_member(item, "op"), operators));
    const Item *inputs = item_member(item, "inputs"), *outputs = item_member(item, "outputs");
    Node draft = {.op = op_named(name), .line = item->line};
    if (draft.op == OP_UNKNOWN) {
        error_set(reader->error, STATUS_UNSUPPORTED, "the operator is %s", name);
        item_locate(item, reader->error);
        return false;
    }
    if (draft.op == OP_VARIABLE) /* its tensor has declared it */
        return true;
    if (is_plain_access(reader, draft.op, inputs, outputs))
        return read_plain_access(reader, inputs, outputs);

    const bool is_constant = op_is_constant(draft.op);
    return read_operands(reader, inputs, ".read", &draft.inputs) &&
           read_operands(reader, outputs, ".written", &draft.outputs) &&
           add_accesses(reader, OP_VARIABLE_READ, inputs, &draft.inputs) &&
           read_attributes(reader, item, &draft) && read_origin(reader, item, &draft) &&
           (!is_constant || read_output_data(reader, outputs, &draft)) &&
           add_node(reader, &draft) &&
           add_accesses(reader, OP_VARIABLE_WRITE, outputs, &draft.outputs);
}

static bool declare_tensors(Reader *reader, const Item *declarations)
{
    for (size_t i = 0; i < item_count(declarations); i++) {
        const Item *declaration = &declarations->items[i];
        const char *name = name_of(declaration);
        Tensor tensor;
        if (names_find(&reader->declarations, name))
            return FAIL_AT(declaration, reader->error, "block '%s' declares '%s' twice",
                           reader->builder.block->name, name);
        const bool ok = names_put(&reader->declarations, &reader->scratch, name,
                                  (void *)declaration, reader->error) &&
                        read_type(reader, declaration, &tensor) &&
                        (is_variable(declaration) ||
                         build_value(&reader->builder, name, tensor.type, &tensor.shape));
        if (!ok)
            return false;
    }
    return true;
}

/* Gives a value to each name that an operator or block uses and no tensor has. */
static bool declare_missing(Reader *reader, const Item *user)
{
    const Item *lists[] = {item_member(user, "inputs"), item_member(user, "outputs")};
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < item_count(lists[list]); i++) {
            const char *name = lists[list]->items[i].string;
            if (names_find(&reader->declarations, name) ||
                block_find_value(reader->builder.block, name))
                continue;
            Value *value =
                build_value(&reader->builder, name, DTYPE_UNKNOWN, &(Shape){.rank = RANK_OPEN});
            if (!value)
                return false;
            value->undeclared = true;
        }
    }
    return true;
}

static bool read_block(Reader *reader, const BlockSource *source)
{
    Block *block = reader->builder.block = source->block;
    reader->region = source->region;
    reader->declarations = (NameTable){0};
    const Item *item = source->item, *operators = item_member(item, "operators");
    const Item *inputs = item_member(item, "inputs"), *outputs = item_member(item, "outputs");

    /* All the file's names come first, so that none that we make up can take one. */
    bool ok = declare_tensors(reader, item_member(item, "tensors")) &&
              declare_tensors(reader, item_member(item, "shapes")) && declare_missing(reader, item);
    for (size_t i = 0; ok && i < item_count(operators); i++)
        ok = declare_missing(reader, &operators->items[i]);

    ok = ok && read_operands(reader, inputs, "", &block->inputs) &&
         read_operands(reader, outputs, "", &block->outputs) &&
         add_accesses(reader, OP_VARIABLE_WRITE, inputs, &block->inputs);
    for (size_t i = 0; ok && i < item_count(operators); i++)
        ok = read_operator(reader, &operators->items[i]);
    return ok && add_accesses(reader, OP_VARIABLE_READ, outputs, &block->outputs);
}

Block *reader_find_block(Reader *reader, const char *name)
{
    const Region *region =
        reader->graph->version >= TOSA_0_70 ? names_find(&reader->regions, name) : NULL;
    BlockSource *source = region ? region->first : names_find(&reader->region->blocks, name);
    if (source && source->block)
        return source->block;
    Block *block = graph_add_block(reader->graph, name, reader->error);
    if (!block)
        return NULL;
    block->undeclared = !source;
    if (!source)
        return block;
    source->block = block;
    return LIST_PUSH(&reader->scratch, &reader->queue, source, reader->error) ? block : NULL;
}

static bool index_name(Reader *reader, NameTable *table, const Item *item, void *entry)
{
    if (names_find(table, name_of(item)))
        return FAIL_AT(item, reader->error, "two %s are named '%s'", item->key, name_of(item));
    return names_put(table, &reader->scratch, name_of(item), entry, reader->error);
}

static Region *index_region(Reader *reader, const Item *item)
{
    const Item *blocks = item_member(item, "blocks");
    Region *region = arena_allocate(&reader->scratch, 1, sizeof *region, reader->error);
    BlockSource *sources =
        arena_allocate(&reader->scratch, item_count(blocks), sizeof *sources, reader->error);
    if (!region || !sources || !index_name(reader, &reader->regions, item, region))
        return NULL;
    for (size_t i = 0; i < item_count(blocks); i++) {
        sources[i] = (BlockSource){.item = &blocks->items[i], .region = region};
        if (!index_name(reader, &region->blocks, sources[i].item, &sources[i]))
            return NULL;
    }
    region->first = item_count(blocks) ? sources : NULL;
    return region;
}

/* Block "main" of region "main". The first one stands in for either. */
static BlockSource *find_main(Reader *reader, const Item *root)
{
    const Item *regions = item_member(root, "regions");
    const Region *main = NULL;
    for (size_t i = 0; i < item_count(regions); i++) {
        const Region *region = index_region(reader, &regions->items[i]);
        if (!region)
            return NULL;
        if (!main || strcmp(name_of(&regions->items[i]), "main") == 0)
            main = region;
    }
    if (!main || !main->first) {
        item_error(root, reader->error, "the graph has no main block");
        return NULL;
    }
    BlockSource *named = names_find(&main->blocks, "main");
    return named ? named : main->first;
}

static bool check_closed(const Graph *graph, const ValueList *values, Error *error)
{
    for (size_t i = 0; i < values->count; i++) {
        const Shape *shape = &values->items[i]->tensor.shape;
        if (shape->rank != RANK_OPEN && shape_is_open(shape))
            return FAIL(error, STATUS_UNPREDICTABLE,
                        "%s: REQUIRE(1 <= shape[i]): '%s' has a size of -1, and no input is open",
                        graph->source ? graph->source : "graph", values->items[i]->name);
    }
    return true;
}

/* A size of -1 is open only in a graph with an open input. Elsewhere it is just below 1, as in
 * Arm's illegal graphs, which inference would otherwise repair. */
static bool check_open_sizes(const Graph *graph, Error *error)
{
    const ValueList *inputs = &graph_main(graph)->inputs;
    for (size_t i = 0; i < inputs->count; i++)
        if (shape_is_open(&inputs->items[i]->tensor.shape))
            return true;
    bool ok = true;
    for (size_t b = 0; ok && b < graph->blocks.count; b++) {
        const Block *block = graph->blocks.items[b];
        ok = check_closed(graph, &block->inputs, error);
        for (size_t i = 0; ok && i < block->nodes.count; i++)
            ok = block->nodes.items[i]->defect ||
                 check_closed(graph, &block->nodes.items[i]->outputs, error);
    }
    return ok;
}

static bool read_graph(Reader *reader, const Item *root)
{
    Graph *graph = reader->graph;
    if (root->source &&
        !(graph->source = arena_printf(&graph->arena, reader->error, "%s", root->source)))
        return false;
    BlockSource *main = find_main(reader, root);
    if (!main)
        return false;
    main->block = graph_main(graph);
    reader->builder = (Builder){.block = main->block, .error = reader->error};
    bool ok = declare_all_variables(reader, item_member(root, "regions"), main->item) &&
              LIST_PUSH(&reader->scratch, &reader->queue, main, reader->error);
    for (size_t i = 0; ok && i < reader->queue.count; i++)
        ok = read_block(reader, reader->queue.items[i]);
    return ok && check_open_sizes(graph, reader->error);
}

static bool check_features(const Item *root, Error *error)
{
    const Item *features = item_member(item_member(root, "compatibility"), "features");
    if (checked_integer(features) == 0)
        return true;
    error_set(error, STATUS_UNSUPPORTED, "the file needs features (%#llx) that TOSA 1.0 lacks",
              (unsigned long long)checked_integer(features));
    item_locate(features, error);
    return false;
}

Graph *tosa_document_read(const Item *root, Bytes file, Error *error)
{
    Version version;
    if (!tosa_schema_version(root, &version, error) ||
        !schema_check(root, &TOSA_GRAPH_TABLE, version, error) || !check_features(root, error))
        return NULL;
    Reader reader = {.graph = graph_create(version, error), .file = file, .error = error};
    if (reader.graph)
        reader.graph->is_1_1_draft =
            version == TOSA_1_0 &&
            checked_integer(item_member(item_member(root, "version"), "_minor")) == 1;
    const bool ok = reader.graph && read_graph(&reader, root);
    arena_release(&reader.scratch);
    if (ok)
        return reader.graph;
    graph_destroy(reader.graph);
    return NULL;
}
