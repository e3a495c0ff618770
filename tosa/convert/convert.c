/* Copies a graph block by block, and hands each operator to its rewrite. */
#include "tosa/convert/convert.h"

#include <stdarg.h>
#include <stdio.h>

#include "tosa/convert/rewrites.h"
#include "tosa/validate.h"

typedef struct {
    Value *copy;
    /* A constant that is a parameter somewhere. Before 1.0 each such use needs a copy of its own,
     * so it is made where it is used. */
    bool on_demand;
    bool is_unsigned; /* as a RESCALE sees it */
} Mapping;

typedef struct {
    Converter converter;
    const Graph *source;
    Graph *target;
    bool rewrites;
    Arena scratch;
    Mapping *mappings; /* by value of the current block */
} Copier;

void refuse(Converter *converter, const char *format, ...)
{
    if (converter->builder.failed)
        return;
    Error *error = converter->builder.error;
    converter->builder.failed = true;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(error, STATUS_UNSUPPORTED, format, arguments);
    va_end(arguments);
    error_locate(error, "no faithful form in TOSA %s", VERSION_NAMES[converter->to]);
}

Value *as_parameter(const Converter *converter, Value *constant)
{
    if (constant)
        constant->from_attribute = converter->to < TOSA_1_0;
    return constant;
}

void emit_call(Converter *converter, const Call *call)
{
    Node *node = build_node(&converter->builder, call->op, (Operands){call->in, call->input_count},
                            (Operands){call->out, call->output_count}, &call->attributes);
    if (node)
        node->defect = call->source->defect;
}

/* 1.0 has only signless integers, and 0.70 only types to say that one is unsigned. */
static DType converted_type(const Converter *converter, DType type, bool is_unsigned)
{
    if (converter->to >= TOSA_1_0)
        return type == DTYPE_UINT8 ? DTYPE_INT8 : type == DTYPE_UINT16 ? DTYPE_INT16 : type;
    if (is_unsigned && converter->from != converter->to)
        return type == DTYPE_INT8 ? DTYPE_UINT8 : type == DTYPE_INT16 ? DTYPE_UINT16 : type;
    return type;
}

static bool is_parameter(const Node *node, size_t index)
{
    const Operand *operand = operand_at(OPERATORS[node->op].inputs, index);
    const Value *value = node->inputs.items[index];
    return value->from_attribute || (operand && operand->kind == OPERAND_PARAMETER);
}

static bool is_sound_constant(const Value *value)
{
    return value->tensor.data && value->producer && value->producer->signature;
}

static void survey_node(Mapping *mappings, const Node *node)
{
    for (size_t i = 0; i < node->inputs.count; i++)
        if (is_parameter(node, i) && is_sound_constant(node->inputs.items[i]))
            mappings[node->inputs.items[i]->index].on_demand = true;
    if (node->attributes.input_unsigned && node->inputs.count > 0)
        mappings[node->inputs.items[0]->index].is_unsigned = true;
    if (node->attributes.output_unsigned && node->outputs.count > 0)
        mappings[node->outputs.items[0]->index].is_unsigned = true;
}

static Tensor converted_tensor(const Copier *copier, const Value *value, bool is_unsigned)
{
    Tensor tensor = value->tensor;
    tensor.type = converted_type(&copier->converter, tensor.type, is_unsigned);
    return tensor;
}

/* These come first, so that no value which a rewrite adds can take one of their names. */
static void copy_values(Copier *copier, const Block *block)
{
    for (size_t i = 0; i < block->values.count; i++) {
        const Value *value = block->values.items[i];
        Mapping *mapping = &copier->mappings[i];
        const Tensor tensor = converted_tensor(copier, value, mapping->is_unsigned);
        if (mapping->on_demand)
            continue;
        mapping->copy =
            build_value(&copier->converter.builder, value->name, tensor.type, &tensor.shape);
        if (mapping->copy) {
            mapping->copy->tensor.data = tensor.data;
            mapping->copy->undeclared = value->undeclared;
        }
    }
}

static Value *copy_of(Copier *copier, const Value *value)
{
    Mapping *mapping = &copier->mappings[value->index];
    if (copier->converter.unshaped[value->index])
        refuse(&copier->converter,
               "'%s' is the INT48 result of a FULLY_CONNECTED, which becomes a CONV2D whose result "
               "no operator can reshape; only a RESCALE may follow it",
               value->name);
    if (!mapping->copy) {
        const Tensor tensor = converted_tensor(copier, value, mapping->is_unsigned);
        mapping->copy = build_borrowed_constant(&copier->converter.builder, value->name, &tensor);
    }
    return mapping->copy;
}

static Value *input_of(Copier *copier, const Node *node, size_t index)
{
    Converter *converter = &copier->converter;
    const Value *value = node->inputs.items[index];
    if (node->op == OP_RESCALE && converter->unshaped[value->index])
        return converter->unshaped[value->index];
    if (converter->to >= TOSA_1_0 || !is_parameter(node, index))
        return copy_of(copier, value);
    if (!value->tensor.data) {
        refuse(converter, "'%s' would be an attribute, but it is not a constant", value->name);
        return NULL;
    }
    const bool is_unsigned = (index == RESCALE_INPUT_ZP && node->attributes.input_unsigned) ||
                             (index == RESCALE_OUTPUT_ZP && node->attributes.output_unsigned);
    const Tensor tensor = converted_tensor(copier, value, is_unsigned);
    return as_parameter(converter,
                        build_borrowed_constant(&converter->builder, value->name, &tensor));
}

/* TRANSPOSE_CONV2D has this attribute before 1.0. */
static Int32List out_shape_of(Copier *copier, const Node *node)
{
    Builder *builder = &copier->converter.builder;
    const Shape *shape = &node->outputs.items[0]->tensor.shape;
    if (shape_is_open(shape))
        return (Int32List){0};
    int32_t *sizes =
        arena_allocate(&copier->scratch, (size_t)shape->rank, sizeof *sizes, builder->error);
    builder->failed |= !sizes;
    for (int i = 0; sizes && i < shape->rank; i++)
        sizes[i] = (int32_t)shape->dims[i];
    return (Int32List){sizes, (size_t)shape->rank};
}

static Attributes converted_attributes(Copier *copier, const Node *node)
{
    Attributes attributes = node->attributes;
    for (const Attribute *which = OPERATORS[node->op].attributes; *which; which++) {
        Block **block = attribute_field(&attributes, *which);
        if (ATTRIBUTES[*which].kind == KIND_BLOCK && *block)
            *block = copier->target->blocks.items[(*block)->index];
    }
    if (attributes.nan_mode == NAN_UNKNOWN && op_has_attribute(node->op, ATTR_NAN_MODE))
        attributes.nan_mode = NAN_PROPAGATE;
    if (copier->converter.to >= TOSA_1_0)
        attributes.out_shape = (Int32List){0};
    else if (node->op == OP_TRANSPOSE_CONV2D && node->outputs.count == 1 &&
             (copier->rewrites || copier->converter.from >= TOSA_1_0))
        attributes.out_shape = out_shape_of(copier, node);
    return attributes;
}

static void copy_node(Copier *copier, const Node *node)
{
    Converter *converter = &copier->converter;
    Builder *builder = &converter->builder;
    const bool is_constant = op_is_constant(node->op) && node->signature;
    if (is_constant && copier->mappings[node->outputs.items[0]->index].on_demand)
        return;

    Call call = {node,
                 is_constant ? constant_op(node->outputs.items[0]->tensor.type, converter->to)
                             : node->op,
                 .input_count = node->inputs.count, .output_count = node->outputs.count,
                 .attributes = converted_attributes(copier, node)};
    call.in = arena_allocate(&copier->scratch, call.input_count + call.output_count,
                             sizeof(Value *), builder->error);
    if (!call.in) {
        builder->failed = true;
        return;
    }
    call.out = call.in + call.input_count;
    for (size_t i = 0; i < call.input_count; i++)
        call.in[i] = input_of(copier, node, i);
    for (size_t i = 0; i < call.output_count; i++)
        call.out[i] = copy_of(copier, node->outputs.items[i]);

    const size_t first_new = builder->block->nodes.count;
    if (!builder->failed && copier->rewrites && node->signature)
        rewrite_call(converter, &call);
    else
        emit_call(converter, &call);
    for (size_t i = first_new; i < builder->block->nodes.count; i++) {
        builder->block->nodes.items[i]->line = node->line;
        builder->block->nodes.items[i]->origin = node->origin;
    }
    if (builder->failed)
        node_locate(copier->source, node, builder->error);
}

static void copy_list(Copier *copier, const ValueList *values, ValueList *copies)
{
    Builder *builder = &copier->converter.builder;
    for (size_t i = 0; !builder->failed && i < values->count; i++) {
        Value *copy = copy_of(copier, values->items[i]);
        builder->failed =
            builder->failed || !LIST_PUSH(&copier->target->arena, copies, copy, builder->error);
    }
}

static bool copy_block(Copier *copier, const Block *block)
{
    Converter *converter = &copier->converter;
    Builder *builder = &converter->builder;
    builder->block = copier->target->blocks.items[block->index];
    builder->block->undeclared = block->undeclared;
    copier->mappings =
        arena_allocate(&copier->scratch, block->values.count, sizeof(Mapping), builder->error);
    converter->unshaped =
        arena_allocate(&copier->scratch, block->values.count, sizeof(Value *), builder->error);
    if (!copier->mappings || !converter->unshaped)
        return false;

    for (size_t i = 0; i < block->nodes.count; i++)
        survey_node(copier->mappings, block->nodes.items[i]);
    for (size_t i = 0; i < block->outputs.count; i++) /* an output must keep its name */
        copier->mappings[block->outputs.items[i]->index].on_demand = false;
    copy_values(copier, block);
    copy_list(copier, &block->inputs, &builder->block->inputs);
    for (size_t i = 0; !builder->failed && i < block->nodes.count; i++)
        copy_node(copier, block->nodes.items[i]);
    copy_list(copier, &block->outputs, &builder->block->outputs);
    return !builder->failed && (!copier->rewrites || block_prune(builder->block, builder->error));
}

static bool copy_blocks(Copier *copier, Error *error)
{
    const Graph *source = copier->source;
    for (size_t i = 1; i < source->blocks.count; i++)
        if (!graph_add_block(copier->target, source->blocks.items[i]->name, error))
            return false;
    for (size_t i = 0; i < source->blocks.count; i++)
        if (!copy_block(copier, source->blocks.items[i]))
            return false;
    return true;
}

/* Validation finds what the version lacks, so a rewrite need not. */
static bool keeps_validity(Copier *copier, Status validity, Error *error)
{
    Error finding = {0};
    graph_validate(copier->target, copier->source->level, &finding);
    if (finding.status == validity)
        return true;
    if (finding.status == STATUS_LIMIT)
        *error = finding;
    else
        refuse(&copier->converter, "%s",
               finding.status == STATUS_OK
                   ? "the graph breaks a rule that this version does not have"
                   : finding.message);
    return false;
}

typedef struct {
    Copier *copier;
    NameTable known; /* those of the source */
} Faults;

/* The copy of a node has the same names of results. NULL after a failure. */
static const char *fault_key(Copier *copier, const Node *node, const char *rule)
{
    Builder *builder = &copier->converter.builder;
    const char *result = node && node->outputs.count > 0 ? node->outputs.items[0]->name : "";
    const char *key = builder->failed
                          ? NULL
                          : arena_printf(&copier->scratch, builder->error, "%s %s", rule, result);
    builder->failed = !key;
    return key;
}

static void note_fault(void *context, const Node *node, const char *rule, const Error *finding)
{
    (void)finding;
    Faults *faults = context;
    Builder *builder = &faults->copier->converter.builder;
    const char *key = fault_key(faults->copier, node, rule);
    builder->failed =
        !key || !names_put(&faults->known, &faults->copier->scratch, key, faults, builder->error);
}

static void refuse_new_fault(void *context, const Node *node, const char *rule,
                             const Error *finding)
{
    Faults *faults = context;
    const char *key = fault_key(faults->copier, node, rule);
    if (key && !names_find(&faults->known, key))
        refuse(&faults->copier->converter, "it would gain a fault: %s", finding->message);
}

static bool visit_faults(Faults *faults, Graph *graph, FindingSink *sink)
{
    Builder *builder = &faults->copier->converter.builder;
    Error finding = {0};
    graph_validate_each(graph, faults->copier->source->level, sink, faults, &finding);
    if (finding.status != STATUS_LIMIT)
        return !builder->failed;
    *builder->error = finding;
    return false;
}

/* A backend could reject the graph for a new fault, and never look at the one under test. */
static bool gains_no_fault(Copier *copier, Status validity, Error *error)
{
    const Graph *source = copier->source;
    if (copier->rewrites || copier->target->version == source->version)
        return true;
    Faults faults = {.copier = copier};
    Graph *twin = graph_convert(source, validity, source->version, error); /* to validate */
    const bool ok = twin && visit_faults(&faults, twin, note_fault) &&
                    visit_faults(&faults, copier->target, refuse_new_fault);
    graph_destroy(twin);
    return ok;
}

Graph *graph_convert(const Graph *source, Status validity, Version version, Error *error)
{
    Graph *target = graph_create(version, error);
    if (!target)
        return NULL;
    target->source = source->source;
    Copier copier = {
        .converter = {.builder = {.error = error}, .from = source->version, .to = version},
        .source = source,
        .target = target,
        /* Open input shapes are all that is wrong with a graph that gives STATUS_BAD_INPUT. */
        .rewrites = validity == STATUS_OK || validity == STATUS_BAD_INPUT,
    };
    const bool ok = copy_blocks(&copier, error) && keeps_validity(&copier, validity, error) &&
                    gains_no_fault(&copier, validity, error);
    arena_release(&copier.scratch);
    if (ok)
        return target;
    graph_destroy(target);
    return NULL;
}

const char *conversion_caveat(const Graph *source, Version version)
{
    for (size_t b = 0;
         source->version < TOSA_1_0 && version >= TOSA_1_0 && b < source->blocks.count; b++) {
        const Block *block = source->blocks.items[b];
        for (size_t i = 0; i < block->nodes.count; i++)
            if (block->nodes.items[i]->op == OP_POW)
                return "from TOSA 1.0, POW is unpredictable for a negative base, for zero to a "
                       "power that is not positive, and for an infinity or a NaN";
    }
    return NULL;
}
