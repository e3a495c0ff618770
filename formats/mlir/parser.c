#include "formats/mlir/parser.h"

#include <inttypes.h>
#include <string.h>

#include "base/names.h"
#include "base/suggest.h"
#include "formats/mlir/dialect.h"
#include "formats/tosa_schema.h"

#define PUSH(lexer, list, item) ((void)MLIR_PUSH(lexer, (lexer)->arena, list, item))

static void parse_region(MlirLexer *lexer, MlirOperation *operation, MlirRegion region);

static void add_name(MlirLexer *lexer, MlirNames *names, const char *name, MlirPlace place)
{
    PUSH(lexer, names, ((MlirNamed){name, place}));
}

static void add_place(MlirLexer *lexer, MlirPlaces *places, MlirPlace place)
{
    PUSH(lexer, places, place);
}

MlirPlace mlir_find(const MlirNames *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i].name, name) == 0)
            return names->items[i].place;
    return (MlirPlace){0};
}

/* Types and attributes */

static MlirPlace skip_type(MlirLexer *lexer)
{
    const MlirPlace place = lexer->place;
    while (mlir_at(lexer, "(")) {
        mlir_skip_group(lexer);
        if (!mlir_accept(lexer, "->"))
            return place;
    }
    if (lexer->kind != MLIR_WORD && lexer->kind != MLIR_TYPE_NAME)
        mlir_fail_expected(lexer, "a type");
    mlir_next(lexer);
    if (mlir_at(lexer, "<"))
        mlir_skip_group(lexer);
    return place;
}

static MlirPlace skip_attribute(MlirLexer *lexer)
{
    const MlirPlace place = lexer->place;
    mlir_accept(lexer, "-");
    if (mlir_at(lexer, "(")) {
        skip_type(lexer);
    } else if (mlir_accept(lexer, "loc") || mlir_accept(lexer, "distinct") || mlir_at(lexer, "[") ||
               mlir_at(lexer, "{")) {
        mlir_skip_group(lexer);
    } else {
        if (lexer->kind == MLIR_PUNCTUATION || lexer->kind == MLIR_END)
            mlir_fail_expected(lexer, "an attribute");
        mlir_next(lexer);
    }
    if (mlir_at(lexer, "<"))
        mlir_skip_group(lexer);
    while (mlir_accept(lexer, ":")) {
        if (mlir_accept(lexer, ":"))
            mlir_take(lexer, MLIR_SYMBOL, "a nested symbol");
        else
            skip_type(lexer);
    }
    return place;
}

static MlirPlace skip_location(MlirLexer *lexer)
{
    return mlir_at(lexer, "loc") ? skip_attribute(lexer) : (MlirPlace){0};
}

void mlir_parse_dictionary(MlirLexer *lexer, MlirNames *entries)
{
    Arena scratch = {0};
    NameTable seen = {0};
    mlir_expect(lexer, "{");
    for (size_t i = 0; mlir_list_continues(lexer, i, "}"); i++) {
        const MlirPlace key = lexer->place;
        const char *name = mlir_take_name(lexer);
        if (names_find(&seen, name))
            mlir_fail(lexer, key, STATUS_BAD_INPUT, "the attribute '%s' is given twice", name);
        if (!lexer->failed)
            mlir_check(lexer, names_put(&seen, &scratch, name, entries, lexer->error));
        add_name(lexer, entries, name, mlir_accept(lexer, "=") ? skip_attribute(lexer) : key);
    }
    arena_release(&scratch);
}

static void parse_attributes(MlirLexer *lexer, MlirOperation *operation)
{
    if (mlir_at(lexer, "{"))
        mlir_parse_dictionary(lexer, &operation->attributes);
}

static void parse_keyword_attributes(MlirLexer *lexer, MlirOperation *operation)
{
    if (mlir_accept(lexer, "attributes"))
        mlir_parse_dictionary(lexer, &operation->attributes);
}

static void parse_properties(MlirLexer *lexer, MlirOperation *operation)
{
    if (mlir_accept(lexer, "<")) {
        mlir_parse_dictionary(lexer, &operation->attributes);
        mlir_expect(lexer, ">");
    }
}

/* One type, or any number in parentheses. */
static void parse_types(MlirLexer *lexer, MlirPlaces *types)
{
    if (!mlir_accept(lexer, "(")) {
        add_place(lexer, types, skip_type(lexer));
        return;
    }
    for (size_t i = 0; mlir_list_continues(lexer, i, ")"); i++)
        add_place(lexer, types, skip_type(lexer));
}

static void parse_function_type(MlirLexer *lexer, MlirPlaces *inputs, MlirPlaces *results)
{
    const MlirPlace type = skip_type(lexer), after = lexer->place;
    mlir_open(lexer, type);
    if (!mlir_at(lexer, "("))
        mlir_fail_expected(lexer, "types in the form (operands) -> results");
    parse_types(lexer, inputs);
    mlir_expect(lexer, "->");
    parse_types(lexer, results);
    mlir_seek(lexer, after);
}

static void parse_signature(MlirLexer *lexer, MlirOperation *operation)
{
    mlir_expect(lexer, ":");
    parse_function_type(lexer, &operation->operand_types, &operation->result_types);
}

/* Values */

static void add_value(MlirLexer *lexer, MlirNames *values, MlirNamed group, uint64_t index)
{
    const char *name =
        index ? arena_printf(lexer->arena, lexer->error, "%s#%" PRIu64, group.name, index)
              : group.name;
    if (mlir_check(lexer, name))
        add_name(lexer, values, name, group.place);
}

static MlirNamed take_value(MlirLexer *lexer)
{
    const MlirPlace place = lexer->place;
    return (MlirNamed){mlir_take(lexer, MLIR_VALUE, "a value such as %0"), place};
}

static void parse_operand(MlirLexer *lexer, MlirOperation *operation)
{
    const MlirNamed group = take_value(lexer);
    uint64_t index = 0;
    if (lexer->kind == MLIR_HASH_NAME) {
        mlir_seek(lexer, (MlirPlace){lexer->place.at + 1, lexer->place.line});
        index = mlir_take_unsigned(lexer);
    }
    add_value(lexer, &operation->operands, group, index);
}

static void parse_operands(MlirLexer *lexer, MlirOperation *operation)
{
    for (bool more = lexer->kind == MLIR_VALUE; more; more = mlir_accept(lexer, ","))
        parse_operand(lexer, operation);
}

static void parse_argument(MlirLexer *lexer, MlirRegion *region)
{
    add_value(lexer, &region->arguments, take_value(lexer), 0);
    mlir_expect(lexer, ":");
    add_place(lexer, &region->argument_types, skip_type(lexer));
}

/* "(%argument = %operand, ...)" */
static void parse_assignments(MlirLexer *lexer, MlirOperation *operation, MlirRegion *region)
{
    if (!mlir_accept(lexer, "("))
        return;
    for (size_t i = 0; mlir_list_continues(lexer, i, ")"); i++) {
        add_value(lexer, &region->arguments, take_value(lexer), 0);
        mlir_expect(lexer, "=");
        parse_operand(lexer, operation);
    }
}

/* Forms of operations, each from just after the name */

static void parse_generic(MlirLexer *lexer, MlirOperation *operation)
{
    mlir_expect(lexer, "(");
    parse_operands(lexer, operation);
    mlir_expect(lexer, ")");
    parse_properties(lexer, operation);
    if (mlir_accept(lexer, "("))
        for (size_t i = 0; mlir_list_continues(lexer, i, ")"); i++)
            parse_region(lexer, operation, (MlirRegion){0});
    parse_attributes(lexer, operation);
    parse_signature(lexer, operation);
}

static void parse_operator(MlirLexer *lexer, MlirOperation *operation)
{
    parse_operands(lexer, operation);
    parse_properties(lexer, operation);
    parse_attributes(lexer, operation);
    parse_signature(lexer, operation);
}

static void parse_symbol(MlirLexer *lexer, MlirOperation *operation, const char *attribute)
{
    add_name(lexer, &operation->attributes, attribute, lexer->place);
    mlir_take(lexer, MLIR_SYMBOL, "a name such as @main");
}

static void parse_module(MlirLexer *lexer, MlirOperation *operation)
{
    if (lexer->kind == MLIR_SYMBOL)
        mlir_next(lexer);
    parse_keyword_attributes(lexer, operation);
    parse_region(lexer, operation, (MlirRegion){0});
}

static MlirPlace skip_dictionary(MlirLexer *lexer)
{
    return mlir_at(lexer, "{") ? skip_attribute(lexer) : (MlirPlace){0};
}

static void parse_function_results(MlirLexer *lexer, MlirOperation *function)
{
    if (!mlir_accept(lexer, "(")) {
        parse_types(lexer, &function->result_types);
        return;
    }
    for (size_t i = 0; mlir_list_continues(lexer, i, ")"); i++) {
        add_place(lexer, &function->result_types, skip_type(lexer));
        add_place(lexer, &function->result_attributes, skip_dictionary(lexer));
    }
}

static void parse_function(MlirLexer *lexer, MlirOperation *function)
{
    if (lexer->kind == MLIR_WORD)
        add_name(lexer, &function->attributes, "sym_visibility", skip_attribute(lexer));
    parse_symbol(lexer, function, "sym_name");
    MlirRegion body = {0};
    mlir_expect(lexer, "(");
    for (size_t i = 0; mlir_list_continues(lexer, i, ")"); i++) {
        if (lexer->kind == MLIR_VALUE)
            parse_argument(lexer, &body);
        else
            skip_type(lexer);
        add_place(lexer, &function->argument_attributes, skip_dictionary(lexer));
        skip_location(lexer);
    }
    if (mlir_accept(lexer, "->"))
        parse_function_results(lexer, function);
    parse_keyword_attributes(lexer, function);
    if (mlir_at(lexer, "{"))
        parse_region(lexer, function, body);
}

static void unpack_array(MlirLexer *lexer, MlirPlace array, MlirPlaces *elements)
{
    if (!array.at)
        return;
    mlir_open(lexer, array);
    mlir_expect(lexer, "[");
    for (size_t i = 0; mlir_list_continues(lexer, i, "]"); i++)
        add_place(lexer, elements, skip_attribute(lexer));
}

/* The generic form of a function has its signature in attributes. */
static void unpack_function(MlirLexer *lexer, MlirOperation *function)
{
    const MlirPlace after = lexer->place, type = mlir_find(&function->attributes, "function_type");
    if (!type.at)
        mlir_fail(lexer, function->place, STATUS_BAD_INPUT, "the function lacks 'function_type'");
    mlir_seek(lexer, type);
    parse_function_type(lexer, &(MlirPlaces){0}, &function->result_types);
    unpack_array(lexer, mlir_find(&function->attributes, "arg_attrs"),
                 &function->argument_attributes);
    unpack_array(lexer, mlir_find(&function->attributes, "res_attrs"),
                 &function->result_attributes);
    mlir_seek(lexer, after);
}

/* An empty tosa.yield is printed with its colon. */
static void parse_terminator(MlirLexer *lexer, MlirOperation *operation)
{
    parse_attributes(lexer, operation);
    parse_operands(lexer, operation);
    parse_attributes(lexer, operation);
    for (bool more = mlir_accept(lexer, ":") && operation->operands.count > 0; more;
         more = mlir_accept(lexer, ","))
        add_place(lexer, &operation->operand_types, skip_type(lexer));
}

static void parse_arith_constant(MlirLexer *lexer, MlirOperation *operation)
{
    parse_attributes(lexer, operation);
    const MlirPlace value = skip_attribute(lexer), after = lexer->place;
    add_name(lexer, &operation->attributes, "value", value);
    mlir_open(lexer, value);
    while (lexer->kind != MLIR_END && lexer->place.at != after.at && !mlir_at(lexer, ":"))
        mlir_next(lexer);
    mlir_expect(lexer, ":");
    add_place(lexer, &operation->result_types, lexer->place);
    mlir_seek(lexer, after);
}

/* The end of an operation with one type: "{attributes} : type". */
static void parse_one_type(MlirLexer *lexer, MlirOperation *operation, MlirPlaces *types)
{
    parse_attributes(lexer, operation);
    mlir_expect(lexer, ":");
    add_place(lexer, types, skip_type(lexer));
}

static void parse_tensor_cast(MlirLexer *lexer, MlirOperation *operation)
{
    parse_operand(lexer, operation);
    parse_one_type(lexer, operation, &operation->operand_types);
    mlir_expect(lexer, "to");
    add_place(lexer, &operation->result_types, skip_type(lexer));
}

static void parse_cond_if(MlirLexer *lexer, MlirOperation *operation)
{
    MlirRegion branch = {0};
    parse_operand(lexer, operation);
    parse_assignments(lexer, operation, &branch);
    if (!mlir_at(lexer, ":"))
        mlir_fail(lexer, operation->place, STATUS_UNSUPPORTED,
                  "tosa.cond_if without its condition's type is from before MLIR 22; print it "
                  "with --mlir-print-op-generic");
    mlir_next(lexer);
    add_place(lexer, &operation->operand_types, skip_type(lexer));
    if (mlir_at(lexer, "("))
        parse_types(lexer, &branch.argument_types);
    for (size_t i = 0; i < branch.argument_types.count; i++)
        add_place(lexer, &operation->operand_types, branch.argument_types.items[i]);
    if (mlir_accept(lexer, "->"))
        parse_types(lexer, &operation->result_types);
    parse_region(lexer, operation, branch);
    if (mlir_accept(lexer, "else"))
        parse_region(lexer, operation, branch);
    parse_attributes(lexer, operation);
}

static void parse_while_loop(MlirLexer *lexer, MlirOperation *operation)
{
    MlirRegion condition = {0};
    parse_assignments(lexer, operation, &condition);
    parse_signature(lexer, operation);
    condition.argument_types = operation->operand_types;
    parse_region(lexer, operation, condition);
    mlir_expect(lexer, "do");
    parse_region(lexer, operation, (MlirRegion){0});
    parse_keyword_attributes(lexer, operation);
}

/* Here "type" is that of the whole tensor. The generic form has "var_shape" beside it. */
static void parse_variable(MlirLexer *lexer, MlirOperation *operation)
{
    parse_symbol(lexer, operation, "sym_name");
    parse_attributes(lexer, operation);
    if (mlir_accept(lexer, "=")) {
        add_name(lexer, &operation->attributes, "initial_value", skip_attribute(lexer));
        return;
    }
    mlir_expect(lexer, ":");
    add_name(lexer, &operation->attributes, "type", skip_type(lexer));
}

static void parse_variable_read(MlirLexer *lexer, MlirOperation *operation)
{
    parse_symbol(lexer, operation, "name");
    parse_one_type(lexer, operation, &operation->result_types);
}

static void parse_variable_write(MlirLexer *lexer, MlirOperation *operation)
{
    parse_symbol(lexer, operation, "name");
    parse_attributes(lexer, operation);
    mlir_expect(lexer, ",");
    parse_operand(lexer, operation);
    parse_one_type(lexer, operation, &operation->operand_types);
}

/* Every other operator has the form of parse_operator. */
static const struct {
    const char *name;
    void (*parse)(MlirLexer *lexer, MlirOperation *operation);
    const char *short_name;
} CUSTOM_FORMS[] = {
    {"builtin.module", parse_module, "module"},
    {"func.func", parse_function, NULL},
    {"func.return", parse_terminator, "return"},
    {"arith.constant", parse_arith_constant, NULL},
    {"tensor.cast", parse_tensor_cast, NULL},
    {"tosa.yield", parse_terminator, NULL},
    {"tosa.cond_if", parse_cond_if, NULL},
    {"tosa.while_loop", parse_while_loop, NULL},
    {"tosa.variable", parse_variable, NULL},
    {"tosa.variable_read", parse_variable_read, NULL},
    {"tosa.variable_write", parse_variable_write, NULL},
};

/* A misspelling is bad input rather than unsupported, or `test` would skip the case. */
static void refuse_tosa_operation(MlirLexer *lexer, const MlirOperation *operation, size_t prefix)
{
    Suggestion suggestion = {.word = operation->name + prefix};
    for (Op op = 0; op < OP_COUNT && !is_draft_operator(suggestion.word); op++)
        if (op_exists_in(op, TOSA_1_0))
            suggestion_consider(&suggestion, mlir_op_name(op).text + prefix);
    mlir_fail(lexer, operation->place, suggestion.text[0] ? STATUS_BAD_INPUT : STATUS_UNSUPPORTED,
              "'%s' is not an operator of TOSA 1.0%s", operation->name, suggestion.text);
}

void mlir_refuse_operation(MlirLexer *lexer, const MlirOperation *operation)
{
    static const char *const RETIRED[] = {"tosa.fully_connected", "tosa.div", "tosa.int_div",
                                          "tosa.variable.read", "tosa.variable.write"};
    const size_t prefix = strlen("tosa.");
    const char *reason = strncmp(operation->name, "tosa.", prefix) == 0
                             ? NULL
                             : "is not of the TOSA dialect; lower the function to TOSA first";
    for (size_t i = 0; i < COUNT_OF(RETIRED); i++)
        if (strcmp(operation->name, RETIRED[i]) == 0)
            reason = "is from before TOSA 1.0";
    if (reason)
        mlir_fail(lexer, operation->place, STATUS_UNSUPPORTED, "'%s' %s", operation->name, reason);
    else
        refuse_tosa_operation(lexer, operation, prefix);
}

static void parse_custom(MlirLexer *lexer, MlirOperation *operation)
{
    operation->name = mlir_take(lexer, MLIR_WORD, "an operation");
    for (size_t i = 0; i < COUNT_OF(CUSTOM_FORMS); i++) {
        const char *short_name = CUSTOM_FORMS[i].short_name;
        if (strcmp(operation->name, CUSTOM_FORMS[i].name) == 0 ||
            (short_name && strcmp(operation->name, short_name) == 0)) {
            operation->name = CUSTOM_FORMS[i].name;
            CUSTOM_FORMS[i].parse(lexer, operation);
            return;
        }
    }
    if (mlir_op_named(operation->name))
        parse_operator(lexer, operation);
    else
        mlir_refuse_operation(lexer, operation);
}

/* Operations and regions */

/* "%a, %b:2 =". It is read after the types, which limit how many names it can ask for. */
static void parse_results(MlirLexer *lexer, MlirOperation *operation)
{
    const size_t types = operation->result_types.count;
    const MlirNames *results = &operation->results;
    for (size_t i = 0; mlir_list_continues(lexer, i, "="); i++) {
        const MlirNamed group = take_value(lexer);
        const uint64_t count = mlir_accept(lexer, ":") ? mlir_take_unsigned(lexer) : 1;
        for (uint64_t index = 0; index < count && results->count <= types && !lexer->failed;
             index++)
            add_value(lexer, &operation->results, group, index);
    }
    if (results->count != types)
        mlir_fail(lexer, operation->place, STATUS_BAD_INPUT,
                  "%s has %zu result types, but another number of names", operation->name, types);
}

static void parse_operation(MlirLexer *lexer, MlirRegion *region)
{
    MlirOperation *operation = arena_allocate(lexer->arena, 1, sizeof *operation, lexer->error);
    if (!mlir_check(lexer, operation))
        return;
    const MlirPlace start = lexer->place;
    while (lexer->kind == MLIR_VALUE || lexer->kind == MLIR_INTEGER || mlir_at(lexer, ":") ||
           mlir_at(lexer, ","))
        mlir_next(lexer);
    const bool names_results = lexer->place.at != start.at;
    if (names_results)
        mlir_expect(lexer, "=");

    operation->place = lexer->place;
    if (lexer->kind == MLIR_STRING) {
        operation->name = mlir_take_name(lexer);
        parse_generic(lexer, operation);
        if (strcmp(operation->name, "func.func") == 0)
            unpack_function(lexer, operation);
    } else {
        parse_custom(lexer, operation);
    }
    operation->location = skip_location(lexer);
    if (names_results) {
        const MlirPlace after = lexer->place;
        mlir_seek(lexer, start);
        parse_results(lexer, operation);
        mlir_seek(lexer, after);
    }
    PUSH(lexer, &region->operations, operation);
}

static void parse_block_header(MlirLexer *lexer, MlirRegion *region)
{
    mlir_next(lexer);
    if (mlir_accept(lexer, "(")) {
        *region = (MlirRegion){0};
        for (size_t i = 0; mlir_list_continues(lexer, i, ")"); i++) {
            parse_argument(lexer, region);
            skip_location(lexer);
        }
    }
    mlir_expect(lexer, ":");
}

/* `region` has the arguments that apply if the block does not list its own. */
static void parse_region(MlirLexer *lexer, MlirOperation *operation, MlirRegion region)
{
    mlir_descend(lexer);
    mlir_expect(lexer, "{");
    if (lexer->kind == MLIR_LABEL)
        parse_block_header(lexer, &region);
    if (region.arguments.count != region.argument_types.count)
        mlir_fail(lexer, operation->place, STATUS_BAD_INPUT, "%s has %zu arguments, but %zu types",
                  operation->name, region.arguments.count, region.argument_types.count);
    while (lexer->kind != MLIR_END && lexer->kind != MLIR_LABEL && !mlir_at(lexer, "}"))
        parse_operation(lexer, &region);
    if (lexer->kind == MLIR_LABEL)
        mlir_fail(lexer, lexer->place, STATUS_UNSUPPORTED, "a region of TOSA has only one block");
    mlir_expect(lexer, "}");
    lexer->depth--;
    PUSH(lexer, &operation->regions, region);
}

/* The file */

/* Records the attribute at the current token as what `key` stands for. */
static void define(MlirLexer *lexer, NameTable *table, MlirNamed key)
{
    const MlirPlace value = skip_attribute(lexer);
    if (names_find(table, key.name))
        mlir_fail(lexer, key.place, STATUS_BAD_INPUT, "'%s' is defined twice", key.name);
    MlirPlace *kept = arena_copy(lexer->arena, &value, 1, sizeof value, lexer->error);
    mlir_check(lexer, kept && names_put(table, lexer->arena, key.name, kept, lexer->error));
}

static void parse_alias(MlirLexer *lexer)
{
    const MlirPlace place = lexer->place;
    const char *name = mlir_take(lexer, lexer->kind, "an alias");
    mlir_expect(lexer, "=");
    define(lexer, &lexer->aliases, (MlirNamed){name, place});
}

/* Follows the keys of `path` down to the resources, and passes over the rest. */
static void parse_metadata(MlirLexer *lexer, const char *const *path, const char *closing)
{
    for (size_t i = 0; mlir_list_continues(lexer, i, closing); i++) {
        const MlirPlace place = lexer->place;
        const char *key = mlir_take_name(lexer);
        mlir_expect(lexer, ":");
        if (!*path)
            define(lexer, &lexer->resources, (MlirNamed){key, place});
        else if (strcmp(key, *path) == 0 && mlir_accept(lexer, "{"))
            parse_metadata(lexer, path + 1, "}");
        else
            mlir_skip_group(lexer);
    }
}

void mlir_parse_file(MlirLexer *lexer, MlirRegion *file)
{
    static const char *const RESOURCES[] = {"dialect_resources", "builtin", NULL};
    mlir_seek(lexer, (MlirPlace){lexer->start, 1});
    while (lexer->kind != MLIR_END) {
        if (lexer->kind == MLIR_HASH_NAME || lexer->kind == MLIR_TYPE_NAME)
            parse_alias(lexer);
        else if (mlir_accept(lexer, "{-#"))
            parse_metadata(lexer, RESOURCES, "#-}");
        else
            parse_operation(lexer, file);
    }
}
