#include "formats/mlir/types.h"

#include <string.h>

#include "base/limits.h"
#include "formats/mlir/dialect.h"

/* Beside the signless spellings. Those without an "i" are storage of quantized types. */
static const struct {
    const char *name;
    DType element;
} SIGNED_OR_UNSIGNED[] = {
    {"ui8", DTYPE_INT8},   {"ui16", DTYPE_INT16}, {"u8", DTYPE_INT8},
    {"u16", DTYPE_INT16},  {"si4", DTYPE_INT4},   {"si8", DTYPE_INT8},
    {"si16", DTYPE_INT16}, {"si32", DTYPE_INT32}, {"si48", DTYPE_INT48},
};

MlirType mlir_read_element_type(MlirLexer *lexer, MlirPlace place)
{
    mlir_open(lexer, place);
    if (mlir_accept(lexer, "!quant.uniform") || mlir_accept(lexer, "!quant.any"))
        mlir_expect(lexer, "<");
    for (DType type = 0; type < DTYPE_COUNT; type++)
        if (MLIR_ELEMENT_TYPES[type] && mlir_at(lexer, MLIR_ELEMENT_TYPES[type]))
            return (MlirType){.element = type};
    for (size_t i = 0; i < COUNT_OF(SIGNED_OR_UNSIGNED); i++)
        if (mlir_at(lexer, SIGNED_OR_UNSIGNED[i].name))
            return (MlirType){.element = SIGNED_OR_UNSIGNED[i].element,
                              .is_unsigned = *lexer->place.at == 'u'};

    if (lexer->kind != MLIR_WORD && lexer->kind != MLIR_TYPE_NAME)
        mlir_fail_expected(lexer, "an element type");
    mlir_fail(lexer, lexer->place, STATUS_UNSUPPORTED, "'%.*s' is not an element type of TOSA 1.0",
              (int)lexer->length, lexer->place.at);
    return (MlirType){.element = DTYPE_INT8};
}

static Dim take_size(MlirLexer *lexer)
{
    const MlirPlace place = lexer->place;
    if (mlir_accept(lexer, "?"))
        return DIM_OPEN;
    if (lexer->length > 1 && place.at[1] == 'x') /* "0xf32" is not a hexadecimal number */
        lexer->length = 1;
    const uint64_t size = mlir_take_unsigned(lexer);
    if (size > INT64_MAX)
        mlir_fail(lexer, place, STATUS_BAD_INPUT, "the size does not fit 63 bits");
    return (Dim)(size & INT64_MAX);
}

/* The "x" after a size is only the start of its token. */
static void take_separator(MlirLexer *lexer)
{
    if (lexer->kind == MLIR_WORD && *lexer->place.at == 'x')
        lexer->length = 1;
    mlir_expect(lexer, "x");
}

static Shape take_shape(MlirLexer *lexer)
{
    Shape shape = {0};
    if (mlir_accept(lexer, "*")) {
        take_separator(lexer);
        return (Shape){.rank = RANK_OPEN};
    }
    while (lexer->kind == MLIR_INTEGER || mlir_at(lexer, "?")) {
        if (shape.rank == MAX_RANK) {
            mlir_fail(lexer, lexer->place, STATUS_LIMIT, "the rank is %s",
                      past_limit(LIMIT_RANK).text);
            break;
        }
        shape.dims[shape.rank++] = take_size(lexer);
        take_separator(lexer);
    }
    return shape;
}

MlirType mlir_read_type(MlirLexer *lexer, MlirPlace place)
{
    mlir_open(lexer, place);
    if (mlir_accept(lexer, "!tosa.shape")) {
        mlir_expect(lexer, "<");
        const Dim rank = take_size(lexer);
        return (MlirType){.element = DTYPE_SHAPE, .shape = SHAPE(rank)};
    }
    if (!mlir_accept(lexer, "tensor"))
        mlir_fail(lexer, lexer->place, STATUS_UNSUPPORTED,
                  "TOSA has only tensors and shapes, not '%.*s'", (int)lexer->length,
                  lexer->place.at);
    mlir_expect(lexer, "<");
    const Shape shape = take_shape(lexer);
    MlirType type = mlir_read_element_type(lexer, lexer->place);
    type.shape = shape;
    return type;
}

void mlir_check_type(MlirLexer *lexer, MlirPlace place, const char *what, const Tensor *actual)
{
    const MlirType written = mlir_read_type(lexer, place);
    if (written.element != actual->type || !shape_equal(&written.shape, &actual->shape))
        mlir_fail(lexer, place, STATUS_BAD_INPUT, "%s is %s %s, not %s %s", what,
                  dtype_name(actual->type), shape_text(&actual->shape).text,
                  dtype_name(written.element), shape_text(&written.shape).text);
}
