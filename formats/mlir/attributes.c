#include "formats/mlir/attributes.h"

#include <inttypes.h>
#include <string.h>

#include "formats/mlir/constants.h"
#include "formats/mlir/dialect.h"
#include "tosa/number.h"

/* Locations may refer to each other without end, and a name comes early if there is one. */
enum { MAX_LOCATION_TOKENS = 100 };

/* Those that became operands under their own name are found in the operator table. */
static const char *const RETIRED_ATTRIBUTES[] = {
    "value",   "new_shape", "out_shape",  "quantization_info",
    "min_int", "min_fp",    "identifier", "double_round",
};

MlirPlace mlir_require(MlirLexer *lexer, const MlirOperation *operation, const char *attribute)
{
    const MlirPlace place = mlir_find(&operation->attributes, attribute);
    if (!place.at)
        mlir_fail(lexer, operation->place, STATUS_BAD_INPUT, "%s lacks the attribute '%s'",
                  operation->name, attribute);
    return place;
}

const char *mlir_read_name(MlirLexer *lexer, MlirPlace place)
{
    mlir_open(lexer, place);
    return mlir_take_name(lexer);
}

static int32_t take_int32(MlirLexer *lexer)
{
    const MlirPlace place = lexer->place;
    const int64_t value = mlir_take_element(lexer, &(MlirType){.element = DTYPE_SHAPE});
    if (value < INT32_MIN || value > INT32_MAX)
        mlir_fail(lexer, place, STATUS_UNSUPPORTED, "%" PRId64 " does not fit TOSA's 32 bits",
                  value);
    return (int32_t)value;
}

/* "array<i64: 1, 2>" */
static Int32List take_list(MlirLexer *lexer)
{
    if (mlir_at(lexer, "["))
        mlir_fail(lexer, lexer->place, STATUS_UNSUPPORTED,
                  "a list in square brackets is from before TOSA 1.0");
    mlir_expect(lexer, "array");
    mlir_expect(lexer, "<");
    if (!mlir_accept(lexer, "i32"))
        mlir_expect(lexer, "i64");
    mlir_accept(lexer, ":");
    LIST(int32_t) list = {0};
    for (size_t i = 0; mlir_list_continues(lexer, i, ">"); i++) {
        const int32_t item = take_int32(lexer);
        (void)MLIR_PUSH(lexer, lexer->arena, &list, item);
    }
    return (Int32List){list.items, list.count};
}

/* NAME, #tosa.kind<NAME>, #tosa<kind<NAME>> or, as in MLIR 21, "NAME". */
static unsigned take_choice(MlirLexer *lexer, Attribute which)
{
    if (mlir_accept(lexer, "#tosa")) {
        mlir_expect(lexer, "<");
        mlir_next(lexer);
        mlir_accept(lexer, "<");
    } else if (lexer->kind == MLIR_HASH_NAME) {
        mlir_next(lexer);
        mlir_expect(lexer, "<");
    }
    const MlirPlace place = lexer->place;
    const char *name = mlir_take_name(lexer);
    for (unsigned value = 1; mlir_choice_name(which, value); value++)
        if (strcmp(name, mlir_choice_name(which, value)) == 0)
            return value;
    mlir_fail(lexer, place, STATUS_BAD_INPUT, "'%s' is not a %s such as %s", name,
              ATTRIBUTES[which].name, mlir_choice_name(which, 1));
    return 0;
}

/* "-1.5 : f32" */
static double take_typed_number(MlirLexer *lexer)
{
    const MlirPlace number = lexer->place;
    MlirType type = {.element = DTYPE_BOOL};
    if (lexer->kind != MLIR_WORD) {
        mlir_accept(lexer, "-");
        mlir_next(lexer);
        mlir_expect(lexer, ":");
        type = mlir_read_element_type(lexer, lexer->place);
        mlir_seek(lexer, number);
    }
    const int64_t element = mlir_take_element(lexer, &type);
    return dtype_is_float(type.element) ? float_decode(type.element, (uint32_t)element)
                                        : (double)element;
}

static void take_attribute(MlirLexer *lexer, Attribute which, void *field)
{
    switch (ATTRIBUTES[which].kind) {
    case KIND_INT32_LIST: *(Int32List *)field = take_list(lexer); break;
    case KIND_INT32: *(int32_t *)field = take_int32(lexer); break;
    case KIND_DTYPE: *(DType *)field = mlir_read_element_type(lexer, lexer->place).element; break;
    case KIND_ENUM: *(unsigned *)field = take_choice(lexer, which); break;
    case KIND_BOOL:
        *(bool *)field = mlir_take_element(lexer, &(MlirType){.element = DTYPE_BOOL});
        break;
    case KIND_ELEMENT: *(double *)field = take_typed_number(lexer); break;
    case KIND_STRING: *(const char **)field = mlir_take_name(lexer); break;
    case KIND_BYTES: *(Bytes *)field = mlir_take_bytes(lexer); break;
    case KIND_BLOCK:
    case KIND_TENSOR: break;
    }
}

static void refuse_retired(MlirLexer *lexer, const MlirOperation *operation, const char *attribute)
{
    if (mlir_find(&operation->attributes, attribute).at)
        mlir_fail(lexer, operation->place, STATUS_UNSUPPORTED,
                  "%s with the attribute '%s' is from before TOSA 1.0", operation->name, attribute);
}

static void refuse_older_forms(MlirLexer *lexer, const MlirOperation *operation, Op op)
{
    for (size_t i = 0; i < COUNT_OF(RETIRED_ATTRIBUTES); i++)
        refuse_retired(lexer, operation, RETIRED_ATTRIBUTES[i]);
    const Operand *operands = OPERATORS[op].inputs;
    for (size_t i = 0; operands[i].name; i++) {
        if (operands[i].kind != OPERAND_PARAMETER)
            continue;
        if (i >= operation->operands.count) {
            refuse_retired(lexer, operation, operands[i].name);
            mlir_fail(lexer, operation->place, STATUS_UNSUPPORTED,
                      "%s without the operand '%s' is from before TOSA 1.0", operation->name,
                      operands[i].name);
        }
    }
    const bool has_second = operation->operand_types.count > 1;
    if (has_second && (op == OP_TRANSPOSE ||
                       (op == OP_PAD &&
                        mlir_read_type(lexer, operation->operand_types.items[1]).shape.rank == 2)))
        mlir_fail(lexer, operation->place, STATUS_UNSUPPORTED,
                  "%s with a tensor as its second operand is from before TOSA 1.0",
                  operation->name);
}

/* These are the operators that MLIR runs differently on a type marked unsigned. */
static void refuse_unsigned(MlirLexer *lexer, const MlirOperation *operation, Op op)
{
    if (op != OP_CAST && op != OP_CLAMP && op != OP_MAX_POOL2D)
        return;
    const MlirPlaces *lists[] = {&operation->operand_types, &operation->result_types};
    const MlirPlace flag = mlir_find(&operation->attributes, "input_unsigned");
    bool is_unsigned = flag.at && strcmp(mlir_read_name(lexer, flag), "false") != 0;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        is_unsigned |= lists[i]->count > 0 && mlir_read_type(lexer, lists[i]->items[0]).is_unsigned;
    if (is_unsigned)
        mlir_fail(lexer, operation->place, STATUS_UNSUPPORTED,
                  "%s of unsigned values is not TOSA 1.0, where only tosa.rescale has them",
                  operation->name);
}

Attributes mlir_read_attributes(MlirLexer *lexer, const MlirOperation *operation, Op op)
{
    refuse_older_forms(lexer, operation, op);
    refuse_unsigned(lexer, operation, op);
    Attributes attributes = {0};
    if (op_has_attribute(op, ATTR_NAN_MODE))
        attributes.nan_mode = NAN_PROPAGATE;
    for (const Attribute *which = OPERATORS[op].attributes; *which; which++) {
        const char *name = ATTRIBUTES[*which].name;
        const bool has_default = *which == ATTR_NAN_MODE || *which == ATTR_LOCAL_BOUND;
        if (!mlir_has_attribute(op, *which) ||
            (has_default && !mlir_find(&operation->attributes, name).at))
            continue;
        mlir_open(lexer, mlir_require(lexer, operation, name));
        take_attribute(lexer, *which, attribute_field(&attributes, *which));
    }
    return attributes;
}

/* In "loc(...)", a string is a file if a colon follows it, and otherwise a name. */
static const char *find_origin(MlirLexer *lexer, MlirPlace location, int *tokens_left)
{
    mlir_open(lexer, location);
    mlir_expect(lexer, "loc");
    int depth = 0;
    do {
        const MlirPlace place = lexer->place;
        const char *name = NULL;
        --*tokens_left;
        if (lexer->kind == MLIR_STRING) {
            name = (const char *)mlir_take_bytes(lexer).data;
            name = mlir_at(lexer, ":") || !*name ? NULL : name;
        } else if (mlir_at(lexer, "<")) {
            mlir_skip_group(lexer);
        } else {
            if (lexer->kind == MLIR_HASH_NAME && !memchr(place.at, '.', lexer->length)) {
                name = find_origin(lexer, place, tokens_left);
                mlir_seek(lexer, place);
            }
            depth += mlir_at(lexer, "(") - mlir_at(lexer, ")");
            mlir_next(lexer);
        }
        if (name)
            return name;
    } while (depth > 0 && *tokens_left > 0 && !lexer->failed);
    return NULL;
}

const char *mlir_read_origin(MlirLexer *lexer, MlirPlace location)
{
    return location.at ? find_origin(lexer, location, &(int){MAX_LOCATION_TOKENS}) : NULL;
}

/* The string, or the first of a list of them, that a dictionary has for `key`. NULL if none. */
static const char *read_entry(MlirLexer *lexer, MlirPlace dictionary, const char *key)
{
    if (!dictionary.at)
        return NULL;
    MlirNames entries = {0};
    mlir_open(lexer, dictionary);
    mlir_parse_dictionary(lexer, &entries);
    const MlirPlace place = mlir_find(&entries, key);
    if (!place.at)
        return NULL;
    mlir_open(lexer, place);
    mlir_accept(lexer, "[");
    return lexer->kind == MLIR_STRING ? mlir_take_name(lexer) : NULL;
}

/* Takes the first of names that are separated by commas. NULL if it is empty. */
static const char *split_off(MlirLexer *lexer, const char **list)
{
    const char *start = *list;
    const size_t length = strcspn(start, ",");
    *list += length + (start[length] == ',');
    if (length == 0)
        return NULL;
    const char *name = arena_printf(lexer->arena, lexer->error, "%.*s", (int)length, start);
    mlir_check(lexer, name);
    return name;
}

const char **mlir_read_interface(MlirLexer *lexer, const MlirOperation *function, bool of_results,
                                 size_t count)
{
    static const char *const OTHER_KEYS[] = {"tf_saved_model.index_path", "ml_program.identifier",
                                             "iree.abi.name"};
    const MlirPlaces *dictionaries =
        of_results ? &function->result_attributes : &function->argument_attributes;
    const char *listed = read_entry(lexer, mlir_find(&function->attributes, "tf.entry_function"),
                                    of_results ? "outputs" : "inputs");
    const char **names = arena_allocate(lexer->arena, count, sizeof *names, lexer->error);
    mlir_check(lexer, names);
    for (size_t i = 0; names && i < count; i++) {
        const MlirPlace own = i < dictionaries->count ? dictionaries->items[i] : (MlirPlace){0};
        const char *from_list = listed ? split_off(lexer, &listed) : NULL;
        const char *name = read_entry(lexer, own, MLIR_TENSOR_NAME);
        name = name ? name : from_list;
        for (size_t k = 0; !name && k < COUNT_OF(OTHER_KEYS); k++)
            name = read_entry(lexer, own, OTHER_KEYS[k]);
        names[i] = name ? name
                        : arena_printf(lexer->arena, lexer->error, "%s_%zu",
                                       of_results ? "TosaOutput" : "TosaInput", i);
        mlir_check(lexer, names[i]);
    }
    return lexer->failed ? NULL : names;
}
