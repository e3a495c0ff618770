/* The ML program in a Core ML Model message, as in a package's model.mlmodel. */
#include <inttypes.h>
#include <string.h>

#include "base/names.h"
#include "lower/mil/read/forms.h"
#include "lower/mil/read/spec_values.h"

/* CoreML9 allows int8 inputs and outputs, and redefines no operator. */
static const struct {
    const char *name;
    int opset;
} OPSETS[] = {{"CoreML5", 15}, {"CoreML6", 16}, {"CoreML7", 17}, {"CoreML8", 18}, {"CoreML9", 26}};

static bool convert_variable(const SpecVariable *spec, MilVariable *variable, Error *error)
{
    variable->name = spec->name;
    if (spec->name[0] == '\0')
        return FAIL(error, STATUS_BAD_INPUT, "a variable has no name");
    return spec_convert_type(spec->type, &variable->type, error) ||
           FAIL_IN(error, "'%s'", spec->name);
}

static bool add_argument(Arena *arena, MilOperation *operation, const char *name,
                         const SpecBinding *bindings, size_t count, Error *error)
{
    MilValue *values = arena_allocate(arena, count, sizeof *values, error);
    if (!values)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!bindings[i].value && bindings[i].variable && bindings[i].variable[0] != '\0')
            values[i].variable = bindings[i].variable;
        else if (!spec_convert_value(arena, bindings[i].value, &values[i], error))
            return FAIL_IN(error, "argument '%s'", name);
    }
    return mil_add_argument(arena, operation, (MilArgument){name, {values, count, count}}, error);
}

static bool convert_operation(Arena *arena, const SpecOperation *spec, MilOperation *operation,
                              Error *error)
{
    *operation = (MilOperation){.type = spec->type, .has_blocks = spec->blocks.count > 0};
    for (size_t i = 0; i < spec->results.count; i++) {
        MilVariable result;
        if (!convert_variable(&spec->results.items[i], &result, error) ||
            !LIST_PUSH(arena, &operation->results, result, error))
            return false;
    }
    for (size_t i = 0; i < spec->arguments.count; i++) {
        const SpecArgument *argument = &spec->arguments.items[i];
        const SpecBindings list = argument->value ? *argument->value : (SpecBindings){0};
        if (!add_argument(arena, operation, argument->name, list.bindings.items,
                          list.bindings.count, error))
            return false;
    }
    for (size_t i = 0; i < spec->attributes.count; i++) {
        const SpecAttribute *attribute = &spec->attributes.items[i];
        const SpecBinding binding = {.value = attribute->value};
        if (strcmp(attribute->name, "name") != 0 &&
            !add_argument(arena, operation, attribute->name, &binding, 1, error))
            return false;
    }
    return true;
}

static bool convert_block(Arena *arena, const SpecBlock *spec, MilFunction *function, Error *error)
{
    for (size_t i = 0; i < spec->operations.count; i++) {
        const SpecOperation *source = &spec->operations.items[i];
        MilOperation operation;
        if (!convert_operation(arena, source, &operation, error) ||
            !LIST_PUSH(arena, &function->operations, operation, error))
            return operation.results.count > 0
                       ? FAIL_IN(error, "%s '%s'", source->type, operation.results.items[0].name)
                       : FAIL_IN(error, "%s", source->type);
    }
    for (size_t i = 0; i < spec->outputs.count; i++)
        if (!LIST_PUSH(arena, &function->outputs, spec->outputs.items[i], error))
            return false;
    return true;
}

static bool convert_inputs(Arena *arena, const SpecFunction *spec, const SpecSignature *signature,
                           MilFunction *function, Error *error)
{
    NameTable features = {0}, names = {0};
    for (size_t i = 0; signature && i < signature->inputs.count; i++) {
        SpecFeature *feature = &signature->inputs.items[i];
        if (!names_put(&features, arena, feature->name, feature, error))
            return false;
    }
    for (size_t i = 0; i < spec->inputs.count; i++) {
        MilVariable variable;
        if (!convert_variable(&spec->inputs.items[i], &variable, error))
            return false;
        if (names_find(&names, variable.name))
            return FAIL(error, STATUS_BAD_INPUT, "there are two inputs named '%s'", variable.name);
        MilInput input = mil_plain_input(variable);
        const SpecFeature *feature = names_find(&features, variable.name);
        if (feature && !spec_convert_flexibility(arena, feature->type, &input, error))
            return FAIL_IN(error, "'%s'", variable.name);
        if (!names_put(&names, arena, variable.name, function, error) ||
            !LIST_PUSH(arena, &function->inputs, input, error))
            return false;
    }
    return true;
}

static bool convert_function(Arena *arena, const SpecFunction *spec, const SpecSignature *signature,
                             MilFunction *function, Error *error)
{
    if (!spec)
        return FAIL(error, STATUS_BAD_INPUT, "the definition is missing");
    for (size_t i = 0; i < COUNT_OF(OPSETS); i++)
        if (strcmp(OPSETS[i].name, spec->opset) == 0)
            function->opset = OPSETS[i].opset;
    if (function->opset == 0)
        return FAIL(error, STATUS_UNSUPPORTED, "the opset '%s' is not supported, only %s to %s",
                    spec->opset, OPSETS[0].name, OPSETS[COUNT_OF(OPSETS) - 1].name);
    const SpecBlock *block = NULL;
    for (size_t i = 0; i < spec->specializations.count; i++)
        if (strcmp(spec->specializations.items[i].opset, spec->opset) == 0)
            block = spec->specializations.items[i].block;
    if (!block)
        return FAIL(error, STATUS_BAD_INPUT, "there is no block for the opset %s", spec->opset);
    return convert_inputs(arena, spec, signature, function, error) &&
           convert_block(arena, block, function, error);
}

static bool convert_functions(Arena *arena, const SpecProgram *spec,
                              const SpecDescription *description, MilProgram *program, Error *error)
{
    NameTable signatures = {0}, names = {0};
    for (size_t i = 0; i < description->functions.count; i++) {
        SpecSignature *signature = &description->functions.items[i];
        if (!names_put(&signatures, arena, signature->name, signature, error))
            return false;
    }
    for (size_t i = 0; i < spec->functions.count; i++) {
        MilFunction function = {.name = spec->functions.items[i].name};
        if (names_find(&names, function.name))
            return FAIL(error, STATUS_BAD_INPUT, "there are two functions named '%s'",
                        function.name);
        const bool is_only = signatures.count == 0 &&
                             (spec->functions.count == 1 || strcmp(function.name, "main") == 0);
        const SpecSignature *signature =
            is_only ? &description->only : names_find(&signatures, function.name);
        if (!convert_function(arena, spec->functions.items[i].function, signature, &function,
                              error))
            return FAIL_IN(error, "function '%s'", function.name);
        if (!names_put(&names, arena, function.name, program, error) ||
            !LIST_PUSH(arena, &program->functions, function, error))
            return false;
    }
    if (description->default_function[0] == '\0')
        return true;
    program->default_function = description->default_function;
    return names_find(&names, program->default_function) ||
           FAIL(error, STATUS_BAD_INPUT, "the default function '%s' is not in the program",
                program->default_function);
}

static bool check_model(const SpecModel *model, Error *error)
{
    if (model->is_neural_network)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "this is a Core ML neural network, not an ML program; convert the original "
                    "again with convert_to=\"mlprogram\"");
    if (model->is_pipeline)
        return FAIL(
            error, STATUS_UNSUPPORTED,
            "this is a Core ML pipeline; save one of its stages as a package and name that");
    if (!model->program || model->program->functions.count == 0)
        return FAIL(
            error, STATUS_BAD_INPUT,
            "the file holds no ML program; it is another kind of Core ML model, or cut off");
    return model->program->version == 1 ||
           FAIL(error, STATUS_UNSUPPORTED,
                "version %" PRId64 " of ML programs is not supported, only 1",
                model->program->version);
}

bool mil_read_spec(Arena *arena, Bytes content, MilProgram *program, Error *error)
{
    static const SpecDescription UNDESCRIBED = {.default_function = ""};
    SpecModel model;
    if (!proto_read_binary(arena, program->source, content, &CORE_ML_MODEL, &model, error))
        return false;
    program->format = "Core ML package";
    const SpecDescription *description = model.description ? model.description : &UNDESCRIBED;
    return (check_model(&model, error) &&
            convert_functions(arena, model.program, description, program, error)) ||
           FAIL_IN(error, "%s", program->source);
}
