#include "lower/mil/read/literals.h"

#include <errno.h>
#include <fenv.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/limits.h"
#include "tosa/number.h"

Shape mil_parse_shape(MilLexer *lexer)
{
    Shape shape = {0};
    mil_expect(lexer, "[");
    while (mil_list_continues(lexer, (size_t)shape.rank, "]")) {
        if (shape.rank == MAX_RANK)
            mil_fail_at(lexer, lexer->place, STATUS_LIMIT, "the rank is %s",
                        past_limit(LIMIT_RANK).text);
        else if (mil_accept(lexer, "?"))
            shape.dims[shape.rank++] = DIM_OPEN;
        else
            shape.dims[shape.rank++] = (Dim)mil_take_unsigned(lexer, INT64_MAX, "a size");
    }
    return shape;
}

static MilDType dtype_at(MilLexer *lexer, const char *word, MilPlace place)
{
    const MilDType dtype = mil_dtype_named(word);
    if (dtype == MIL_NO_TYPE)
        mil_fail_at(lexer, place, STATUS_BAD_INPUT, "unknown type '%.60s'", word);
    return dtype;
}

static MilType parse_tensor_type(MilLexer *lexer)
{
    const MilPlace place = lexer->place;
    MilType type = {.dtype = dtype_at(lexer, mil_take(lexer, MIL_TOKEN_WORD, "a type"), place)};
    mil_expect(lexer, ",");
    type.shape = mil_parse_shape(lexer);
    if (!shape_is_open(&type.shape) && shape_size(&type.shape) < 0)
        mil_fail_at(lexer, place, STATUS_LIMIT, "the shape %s has too many elements",
                    shape_text(&type.shape).text);
    return type;
}

static MilType parse_type_after(MilLexer *lexer, const char *word, MilPlace place, int depth);

static MilType parse_type(MilLexer *lexer, int depth)
{
    const MilPlace place = lexer->place;
    if (!limit_admits(LIMIT_NESTING, (uint64_t)depth + 1))
        mil_fail_at(lexer, place, STATUS_LIMIT, "types are nested %d deep, %s", depth + 1,
                    past_limit(LIMIT_NESTING).text);
    return parse_type_after(lexer, mil_take(lexer, MIL_TOKEN_WORD, "a type"), place, depth);
}

static MilType parse_type_after(MilLexer *lexer, const char *word, MilPlace place, int depth)
{
    static const char *const KINDS[] = {[MIL_TENSOR] = "tensor",
                                        [MIL_STATE] = "state",
                                        [MIL_LIST] = "list",
                                        [MIL_TUPLE] = "tuple",
                                        [MIL_DICT] = "dict"};
    MilKind kind = MIL_TENSOR;
    while (kind < COUNT_OF(KINDS) && strcmp(KINDS[kind], word) != 0)
        kind++;
    if (kind == COUNT_OF(KINDS))
        return (MilType){.dtype = dtype_at(lexer, word, place)};

    mil_expect(lexer, "<");
    MilType type = kind == MIL_TENSOR ? parse_tensor_type(lexer) : parse_type(lexer, depth + 1);
    if (kind == MIL_STATE && type.kind != MIL_TENSOR)
        mil_fail_at(lexer, place, STATUS_UNSUPPORTED, "a state must hold a tensor");
    if (kind == MIL_LIST || kind == MIL_DICT)
        mil_expect(lexer, ",");
    if (kind == MIL_LIST && !mil_accept(lexer, "?"))
        mil_take_unsigned(lexer, INT64_MAX, "a length");
    if (kind == MIL_DICT)
        parse_type(lexer, depth + 1);
    while (kind == MIL_TUPLE && mil_accept(lexer, ","))
        parse_type(lexer, depth + 1);
    mil_expect(lexer, ">");
    type.kind = kind;
    return kind == MIL_TENSOR || kind == MIL_STATE ? type : (MilType){.kind = kind};
}

MilType mil_parse_type(MilLexer *lexer)
{
    return parse_type(lexer, 0);
}

MilType mil_parse_type_after(MilLexer *lexer, const char *word, MilPlace place)
{
    return parse_type_after(lexer, word, place, 0);
}

static double convert_towards(const MilLexer *lexer, int direction)
{
    const int before = fegetround();
    fesetround(direction);
    const double value = strtod_l(lexer->token.items, NULL, lexer->c_locale);
    fesetround(before);
    return value;
}

/* Of the two doubles around an inexact number, the odd one is never a tie in a narrower type, so
 * rounding it gives what rounding the number itself would. */
static double take_real(MilLexer *lexer)
{
    char *end = NULL;
    if (lexer->kind == MIL_TOKEN_WORD)
        strtod_l(lexer->token.items, &end, lexer->c_locale);
    if (!end || *end != '\0') {
        mil_fail_expected(lexer, "a number");
        return 0;
    }
    const double below = convert_towards(lexer, FE_DOWNWARD);
    const double value = double_to_bits(below) & 1 ? below : convert_towards(lexer, FE_UPWARD);
    mil_next(lexer);
    return value;
}

static int64_t take_integer(MilLexer *lexer, MilDType dtype)
{
    if (dtype == MIL_BOOL && mil_accept(lexer, "true"))
        return 1;
    if (dtype == MIL_BOOL && mil_accept(lexer, "false"))
        return 0;
    const MilDTypeInfo *info = &MIL_DTYPES[dtype];
    char *end = NULL;
    errno = 0;
    const int64_t value = lexer->kind == MIL_TOKEN_WORD ? strtoll(lexer->token.items, &end, 10) : 0;
    if (!end || *end != '\0')
        mil_fail_expected(lexer, dtype == MIL_BOOL ? "true or false" : "an integer");
    else if (errno != 0 || value < info->min || value > info->max)
        mil_fail_at(lexer, lexer->place, STATUS_BAD_INPUT, "%.60s is outside the range of %s",
                    lexer->token.items, info->name);
    mil_next(lexer);
    return value;
}

typedef struct {
    MilLexer *lexer;
    MilValue *value;
    Tensor tensor;
    Dim offset; /* of the next element */
} Filler;

static void parse_element(Filler *filler)
{
    MilLexer *lexer = filler->lexer;
    MilValue *value = filler->value;
    const DType held = filler->tensor.type;
    if (value->type.dtype == MIL_STRING) {
        const char *string = mil_take(lexer, MIL_TOKEN_STRING, "a string");
        value->string = value->type.shape.rank == 0 ? string : NULL;
    } else if (dtype_is_float(held)) {
        tensor_set_real(&filler->tensor, filler->offset++, take_real(lexer));
    } else {
        const int64_t integer = take_integer(lexer, value->type.dtype);
        if (integer < DTYPES[held].min || integer > DTYPES[held].max)
            value->data = NULL;
        tensor_set_int(&filler->tensor, filler->offset++, integer);
    }
}

static void parse_list(Filler *filler, int axis)
{
    MilLexer *lexer = filler->lexer;
    const Shape *shape = &filler->tensor.shape;
    const MilPlace place = lexer->place;
    mil_expect(lexer, "[");
    const bool is_flat = axis == 0 && !mil_sees(lexer, "[");
    const Dim length = is_flat ? shape_size(shape) : shape->dims[axis];
    Dim count = 0;
    for (; mil_list_continues(lexer, (size_t)count, "]"); count++) {
        if (count >= length)
            mil_skip(lexer);
        else if (is_flat || axis + 1 == shape->rank)
            parse_element(filler);
        else
            parse_list(filler, axis + 1);
    }
    if (count != length)
        mil_fail_at(lexer, place, STATUS_BAD_INPUT,
                    "a list of %" PRId64 " where the shape %s needs %" PRId64, count,
                    shape_text(shape).text, length);
}

static void parse_elements(MilLexer *lexer, MilValue *value)
{
    Filler filler = {
        lexer, value, {MIL_DTYPES[value->type.dtype].held_as, value->type.shape, NULL}, 0};
    const Dim count = tensor_count(&filler.tensor);
    if ((uint64_t)count > lexer->size)
        mil_fail_at(lexer, lexer->place, STATUS_BAD_INPUT,
                    "the file is too short for the elements of %s",
                    mil_type_text(&value->type).text);
    if (!lexer->failed && value->type.dtype != MIL_STRING) {
        value->data = filler.tensor.data = arena_allocate(
            lexer->arena, (size_t)count, dtype_size(filler.tensor.type), lexer->error);
        mil_check(lexer, value->data);
    }
    if (lexer->failed)
        return;
    if (value->type.shape.rank == 0)
        parse_element(&filler);
    else
        parse_list(&filler, 0);
}

/* "name = type(" */
static void open_blob_field(MilLexer *lexer, const char *name)
{
    mil_expect(lexer, name);
    mil_expect(lexer, "=");
    mil_parse_type(lexer);
    mil_expect(lexer, "(");
}

static void parse_blob_field(MilLexer *lexer, MilValue *value, bool is_path)
{
    open_blob_field(lexer, is_path ? "path" : "offset");
    if (is_path)
        value->blob_path = mil_take(lexer, MIL_TOKEN_STRING, "a path");
    else
        value->blob_offset = mil_take_unsigned(lexer, UINT64_MAX, "an offset");
    mil_expect(lexer, ")");
}

static void parse_blob(MilLexer *lexer, MilValue *value)
{
    mil_expect(lexer, "(");
    const bool is_path_first = !mil_sees(lexer, "offset");
    parse_blob_field(lexer, value, is_path_first);
    mil_expect(lexer, ",");
    parse_blob_field(lexer, value, !is_path_first);
    mil_expect(lexer, ")");
}

MilValue mil_parse_value(MilLexer *lexer)
{
    const MilPlace place = lexer->place;
    const char *word = mil_take(lexer, MIL_TOKEN_WORD, "a variable or a constant");
    if (!mil_sees(lexer, "<") && !mil_sees(lexer, "("))
        return (MilValue){.variable = word};

    MilValue value = {.type = mil_parse_type_after(lexer, word, place)};
    mil_expect(lexer, "(");
    if (value.type.kind != MIL_TENSOR)
        mil_skip(lexer);
    else if (shape_is_open(&value.type.shape))
        mil_fail_at(lexer, place, STATUS_BAD_INPUT, "a constant cannot have the type %s",
                    mil_type_text(&value.type).text);
    else if (mil_accept(lexer, "BLOBFILE"))
        parse_blob(lexer, &value);
    else
        parse_elements(lexer, &value);
    mil_expect(lexer, ")");
    return value;
}
