/* MIL text, as in a compiled model's model.mil. */
#include <string.h>

#include "base/limits.h"
#include "base/names.h"
#include "lower/mil/read/forms.h"
#include "lower/mil/read/literals.h"

#define PUSH(lexer, list, item) \
    mil_check(lexer, !(lexer)->failed && LIST_PUSH((lexer)->arena, list, item, (lexer)->error))

static MilArgument parse_argument(MilLexer *lexer)
{
    MilArgument argument = {.name = mil_take(lexer, MIL_TOKEN_WORD, "the name of an argument")};
    mil_expect(lexer, "=");
    if (mil_accept(lexer, "(")) {
        while (mil_list_continues(lexer, argument.values.count, ")")) {
            const MilValue value = mil_parse_value(lexer);
            PUSH(lexer, &argument.values, value);
        }
        return argument;
    }
    /* Values are large and most stand alone, so this list gets no room to grow. */
    const MilValue value = mil_parse_value(lexer);
    argument.values.items = arena_copy(lexer->arena, &value, 1, sizeof value, lexer->error);
    argument.values.count = argument.values.capacity = mil_check(lexer, argument.values.items);
    return argument;
}

static void parse_arguments(MilLexer *lexer, MilOperation *operation, bool are_attributes)
{
    for (size_t i = 0; mil_list_continues(lexer, i, are_attributes ? "]" : ")"); i++) {
        const MilPlace place = lexer->place;
        const MilArgument argument = parse_argument(lexer);
        Error error;
        if (!(are_attributes && strcmp(argument.name, "name") == 0) &&
            !mil_add_argument(lexer->arena, operation, argument, &error))
            mil_fail_at(lexer, place, error.status, "%s", error.message);
    }
}

static MilVariable parse_variable(MilLexer *lexer, MilType type)
{
    return (MilVariable){mil_take(lexer, MIL_TOKEN_WORD, "the name of a variable"), type};
}

static void parse_results(MilLexer *lexer, MilOperation *operation, MilType first)
{
    for (MilType type = first;; type = mil_parse_type(lexer)) {
        const MilVariable result = parse_variable(lexer, type);
        PUSH(lexer, &operation->results, result);
        if (!mil_accept(lexer, ","))
            break;
    }
    mil_expect(lexer, "=");
}

static MilOperation parse_operation(MilLexer *lexer)
{
    const MilPlace place = lexer->place;
    MilOperation operation = {.type = mil_take(lexer, MIL_TOKEN_WORD, "an operation or '}'"),
                              .line = place.line};
    if (!mil_sees(lexer, "(")) {
        parse_results(lexer, &operation, mil_parse_type_after(lexer, operation.type, place));
        operation.type = mil_take(lexer, MIL_TOKEN_WORD, "the name of an operator");
    }
    mil_expect(lexer, "(");
    parse_arguments(lexer, &operation, false);
    if (mil_accept(lexer, "["))
        parse_arguments(lexer, &operation, true);
    /* Their blocks are passed over, so that the operators can be refused with all others. */
    operation.has_blocks =
        strcmp(operation.type, "cond") == 0 || strcmp(operation.type, "while_loop") == 0;
    while (operation.has_blocks && lexer->kind != MIL_TOKEN_END && !mil_sees(lexer, ";"))
        mil_skip(lexer);
    mil_expect(lexer, ";");
    return operation;
}

/* "[[1, 1], [1, 2048]]" */
static void parse_ranges(MilLexer *lexer, MilInput *input)
{
    int rank = 0;
    mil_expect(lexer, "[");
    for (; mil_list_continues(lexer, (size_t)rank, "]"); rank++) {
        if (rank == MAX_RANK) {
            mil_fail_at(lexer, lexer->place, STATUS_LIMIT, "the rank is %s",
                        past_limit(LIMIT_RANK).text);
            return;
        }
        mil_expect(lexer, "[");
        input->least.dims[rank] = (Dim)mil_take_unsigned(lexer, INT64_MAX, "a size");
        mil_expect(lexer, ",");
        input->most.dims[rank] =
            mil_accept(lexer, "-1") ? DIM_OPEN : (Dim)mil_take_unsigned(lexer, INT64_MAX, "a size");
        mil_expect(lexer, "]");
    }
    input->least.rank = input->most.rank = rank;
}

typedef enum { DEFAULT_SHAPES, RANGE_DIMS, ENUMERATED_SHAPES } Flexibility;

/* Returns the rank that it describes. */
static int parse_flexibility(MilLexer *lexer, Flexibility kind, MilInput *input)
{
    if (kind == RANGE_DIMS) {
        parse_ranges(lexer, input);
        return input->least.rank;
    }
    const MilPlace place = lexer->place;
    const Shape shape = mil_parse_shape(lexer);
    if (shape_size(&shape) < 0)
        mil_fail_at(lexer, place, STATUS_BAD_INPUT, "%s cannot be the shape of an input",
                    shape_text(&shape).text);
    if (kind == DEFAULT_SHAPES)
        input->default_shape = shape;
    else
        PUSH(lexer, &input->enumerated_shapes, shape);
    return shape.rank;
}

/* {{"input", ...}, ...} */
static void parse_input_table(MilLexer *lexer, const NameTable *inputs, Flexibility kind)
{
    mil_expect(lexer, "{");
    for (size_t i = 0; mil_list_continues(lexer, i, "}"); i++) {
        mil_expect(lexer, "{");
        const MilPlace place = lexer->place;
        const char *name = mil_take(lexer, MIL_TOKEN_STRING, "the name of an input");
        MilInput *input = names_find(inputs, name);
        mil_expect(lexer, ",");
        if (!input)
            mil_fail_at(lexer, place, STATUS_BAD_INPUT, "the function has no input '%.60s'", name);
        else if (parse_flexibility(lexer, kind, input) != input->variable.type.shape.rank)
            mil_fail_at(lexer, place, STATUS_BAD_INPUT, "the rank differs from that of '%.60s', %s",
                        name, mil_type_text(&input->variable.type).text);
        mil_expect(lexer, "}");
    }
}

/* {{"label", {{"input", ...}, ...}}, ...} */
static void parse_enumerated_shapes(MilLexer *lexer, const NameTable *inputs)
{
    mil_expect(lexer, "{");
    for (size_t i = 0; mil_list_continues(lexer, i, "}"); i++) {
        mil_expect(lexer, "{");
        mil_take(lexer, MIL_TOKEN_STRING, "a string");
        mil_expect(lexer, ",");
        parse_input_table(lexer, inputs, ENUMERATED_SHAPES);
        mil_expect(lexer, "}");
    }
}

static void parse_flexible_shapes(MilLexer *lexer, const NameTable *inputs)
{
    mil_expect(lexer, "=");
    mil_parse_type(lexer);
    mil_expect(lexer, "(");
    mil_expect(lexer, "(");
    for (size_t i = 0; mil_list_continues(lexer, i, ")"); i++) {
        mil_expect(lexer, "(");
        const char *key = mil_take(lexer, MIL_TOKEN_STRING, "a string");
        mil_expect(lexer, ",");
        if (strcmp(key, "DefaultShapes") == 0)
            parse_input_table(lexer, inputs, DEFAULT_SHAPES);
        else if (strcmp(key, "RangeDims") == 0)
            parse_input_table(lexer, inputs, RANGE_DIMS);
        else if (strcmp(key, "EnumeratedShapes") == 0)
            parse_enumerated_shapes(lexer, inputs);
        else
            mil_skip(lexer);
        mil_expect(lexer, ")");
    }
    mil_expect(lexer, ")");
}

static void declare(MilLexer *lexer, MilPlace place, NameTable *names, const char *what,
                    const char *name, void *item)
{
    if (names_find(names, name))
        mil_fail_at(lexer, place, STATUS_BAD_INPUT, "there are two %s named '%.60s'", what, name);
    mil_check(lexer, !lexer->failed && names_put(names, lexer->arena, name, item, lexer->error));
}

static void parse_inputs(MilLexer *lexer, MilFunction *function)
{
    const MilPlace place = lexer->place;
    mil_expect(lexer, "(");
    while (mil_list_continues(lexer, function->inputs.count, ")")) {
        const MilInput input = mil_plain_input(parse_variable(lexer, mil_parse_type(lexer)));
        PUSH(lexer, &function->inputs, input);
    }
    NameTable inputs = {0};
    for (size_t i = 0; i < function->inputs.count; i++) {
        MilInput *input = &function->inputs.items[i];
        declare(lexer, place, &inputs, "inputs", input->variable.name, input);
    }
    if (!mil_accept(lexer, "["))
        return;
    for (size_t i = 0; mil_list_continues(lexer, i, "]"); i++) {
        if (mil_accept(lexer, "FlexibleShapeInformation"))
            parse_flexible_shapes(lexer, &inputs);
        else
            parse_argument(lexer);
    }
}

static int parse_opset(MilLexer *lexer)
{
    enum { FIRST_OPSET = 15 };
    static const char *const OPSETS[] = {"ios15", "ios16", "ios17", "ios18"};
    for (size_t i = 0; i < COUNT_OF(OPSETS); i++)
        if (mil_accept(lexer, OPSETS[i]))
            return FIRST_OPSET + (int)i;
    const MilPlace place = lexer->place;
    const char *name = mil_take(lexer, MIL_TOKEN_WORD, "an opset");
    mil_expect(lexer, ">");
    mil_fail_at(lexer, place, STATUS_UNSUPPORTED,
                "the opset '%.60s' is not supported, only ios15 to ios18", name);
    return 0;
}

static MilFunction parse_function(MilLexer *lexer, NameTable *names)
{
    const MilPlace place = lexer->place;
    mil_expect(lexer, "func");
    MilFunction function = {.name = mil_take(lexer, MIL_TOKEN_WORD, "the name of a function"),
                            .line = place.line};
    declare(lexer, place, names, "functions", function.name, names);
    mil_expect(lexer, "<");
    function.opset = parse_opset(lexer);
    mil_expect(lexer, ">");
    parse_inputs(lexer, &function);
    mil_expect(lexer, "{");
    while (!lexer->failed && !mil_accept(lexer, "}")) {
        const MilOperation operation = parse_operation(lexer);
        PUSH(lexer, &function.operations, operation);
    }
    mil_expect(lexer, "->");
    mil_expect(lexer, "(");
    while (mil_list_continues(lexer, function.outputs.count, ")")) {
        const char *output = mil_take(lexer, MIL_TOKEN_WORD, "the name of an output");
        PUSH(lexer, &function.outputs, output);
    }
    mil_expect(lexer, ";");
    return function;
}

static void parse_program(MilLexer *lexer, MilProgram *program)
{
    mil_expect(lexer, "program");
    mil_expect(lexer, "(");
    const MilPlace place = lexer->place;
    const char *version = mil_take(lexer, MIL_TOKEN_WORD, "a version");
    mil_expect(lexer, ")");
    if (strcmp(version, "1.0") != 0 && strcmp(version, "1.3") != 0)
        mil_fail_at(lexer, place, STATUS_UNSUPPORTED,
                    "MIL text %.60s is not supported, only 1.0 and 1.3", version);
    program->format = strcmp(version, "1.0") == 0 ? "MIL text 1.0" : "MIL text 1.3";
    if (mil_accept(lexer, "["))
        for (size_t i = 0; mil_list_continues(lexer, i, "]"); i++)
            parse_argument(lexer);

    NameTable names = {0};
    mil_expect(lexer, "{");
    do {
        const MilFunction function = parse_function(lexer, &names);
        PUSH(lexer, &program->functions, function);
    } while (mil_sees(lexer, "func"));
    mil_expect(lexer, "}");
    if (lexer->kind != MIL_TOKEN_END)
        mil_fail_expected(lexer, "the end of the file");
}

bool mil_read_text(Arena *arena, Bytes content, MilProgram *program, Error *error)
{
    MilLexer lexer = {.arena = arena,
                      .source = program->source,
                      .error = error,
                      .c_locale = newlocale(LC_ALL_MASK, "C", NULL)};
    if (!lexer.c_locale)
        return FAIL_ERRNO(error, "cannot create the C locale");
    mil_lexer_start(&lexer, content);
    parse_program(&lexer, program);
    freelocale(lexer.c_locale);
    return !lexer.failed;
}

bool mil_looks_like_text(Bytes start)
{
    Arena arena = {0};
    Error ignored;
    MilLexer lexer = {.arena = &arena, .source = "", .error = &ignored};
    mil_lexer_start(&lexer, start);
    const bool is_text = mil_accept(&lexer, "program") && mil_sees(&lexer, "(");
    arena_release(&arena);
    return is_text;
}
