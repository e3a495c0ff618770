#include "formats/mlir/constants.h"

#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "formats/mlir/dialect.h"
#include "tosa/number.h"

enum { ALIGNMENT_BYTES = 4 }; /* a resource starts with its alignment */

/* The digits of a string such as "0x01FF". */
typedef struct {
    const uint8_t *digits;
    size_t bytes;
    MlirPlace place;
} Hex;

static int64_t sign_extend(DType type, uint64_t bits)
{
    const uint64_t mask = mlir_element_mask(type), sign = mask / 2 + 1;
    return (int64_t)(type == DTYPE_BOOL ? bits & 1 : ((bits & mask) ^ sign) - sign);
}

static double take_decimal(MlirLexer *lexer)
{
    char buffer[64] = {0};
    const char *text = buffer;
    if (lexer->length < sizeof buffer) {
        memcpy(buffer, lexer->place.at, lexer->length);
        mlir_next(lexer);
    } else {
        text = mlir_take(lexer, MLIR_FLOAT, "a float");
    }
    const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain) {
        mlir_check(lexer, FAIL_ERRNO(lexer->error, "cannot create the C locale"));
        return 0;
    }
    const double value = strtod_l(text, NULL, plain);
    freelocale(plain);
    return value;
}

/* MLIR rounds a decimal twice: to a double, and that to the type. */
static int64_t take_float(MlirLexer *lexer, DType type)
{
    const uint64_t mask = mlir_element_mask(type);
    const MlirPlace place = lexer->place;
    const bool is_negative = mlir_accept(lexer, "-");
    if (lexer->kind == MLIR_FLOAT)
        return (int64_t)(float_encode(type, take_decimal(lexer)) |
                         (is_negative ? mask / 2 + 1 : 0));
    if (is_negative || lexer->kind != MLIR_INTEGER || lexer->length < 3 || place.at[1] != 'x')
        mlir_fail_expected(lexer, "a float, with a decimal point or as hexadecimal bits");
    const uint64_t bits = mlir_take_unsigned(lexer);
    if (bits > mask)
        mlir_fail(lexer, place, STATUS_BAD_INPUT, "0x%" PRIX64 " has too many bits for %s", bits,
                  MLIR_ELEMENT_TYPES[type]);
    return (int64_t)bits;
}

/* A signless integer may be written as signed or as unsigned. */
static int64_t take_integer(MlirLexer *lexer, const MlirType *type)
{
    const MlirPlace place = lexer->place;
    const uint64_t mask = mlir_element_mask(type->element);
    const bool is_negative = mlir_accept(lexer, "-");
    const uint64_t magnitude = mlir_take_unsigned(lexer);
    const uint64_t most_negative = type->is_unsigned ? 0 : mask / 2 + 1;
    const uint64_t most_positive = type->element == DTYPE_SHAPE ? mask / 2 : mask;
    if (magnitude > (is_negative ? most_negative : most_positive))
        mlir_fail(lexer, place, STATUS_BAD_INPUT, "%s%" PRIu64 " does not fit %s%s",
                  is_negative ? "-" : "", magnitude, type->is_unsigned ? "u" : "",
                  MLIR_ELEMENT_TYPES[type->element]);
    return sign_extend(type->element, is_negative ? -magnitude : magnitude);
}

int64_t mlir_take_element(MlirLexer *lexer, const MlirType *type)
{
    if (dtype_is_float(type->element))
        return take_float(lexer, type->element);
    if (type->element == DTYPE_BOOL && mlir_accept(lexer, "true"))
        return 1;
    if (type->element == DTYPE_BOOL && mlir_accept(lexer, "false"))
        return 0;
    return take_integer(lexer, type);
}

/* Copies the first element to all others. */
static void spread(Tensor *tensor)
{
    uint8_t *data = tensor->data;
    const size_t size = tensor_bytes(tensor);
    for (size_t done = dtype_size(tensor->type); done < size; done *= 2)
        memcpy(data + done, data, done < size - done ? done : size - done);
}

static void take_nested(MlirLexer *lexer, const MlirType *type, int axis, Tensor *tensor, Dim *next)
{
    if (axis == type->shape.rank) {
        tensor_set_int(tensor, (*next)++, mlir_take_element(lexer, type));
        return;
    }
    const MlirPlace place = lexer->place;
    const size_t size = (size_t)type->shape.dims[axis];
    mlir_expect(lexer, "[");
    size_t count = 0;
    while (mlir_list_continues(lexer, count, "]") && count++ < size)
        take_nested(lexer, type, axis + 1, tensor, next);
    if (count != size)
        mlir_fail(lexer, place, STATUS_BAD_INPUT, "the list is too %s for axis %d of %s",
                  count < size ? "short" : "long", axis, shape_text(&type->shape).text);
}

static Hex take_hex(MlirLexer *lexer)
{
    const MlirPlace place = lexer->place;
    const size_t length = lexer->length, around = strlen("'0x'");
    if (lexer->kind != MLIR_STRING || length < around || length % 2 || place.at[1] != '0' ||
        place.at[2] != 'x') {
        mlir_fail_expected(lexer, "\"0x\" and pairs of hexadecimal digits");
        return (Hex){(const uint8_t *)"", 0, place};
    }
    mlir_next(lexer);
    return (Hex){(const uint8_t *)place.at + 3, (length - around) / 2, place};
}

/* The little-endian number in `size` bytes from byte `start`. */
static uint64_t hex_number(MlirLexer *lexer, const Hex *hex, size_t start, size_t size)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++) {
        const uint8_t *pair = hex->digits + 2 * (start + i);
        const unsigned high = MLIR_DIGITS[pair[0]] - 1U, low = MLIR_DIGITS[pair[1]] - 1U;
        if ((high | low) > 15)
            mlir_fail(lexer, (MlirPlace){(const char *)pair, hex->place.line}, STATUS_BAD_INPUT,
                      "expected two hexadecimal digits");
        number |= (uint64_t)(high << 4 | low) << 8 * i;
    }
    return number;
}

static void decode_elements(MlirLexer *lexer, const Hex *hex, size_t count, Tensor *tensor)
{
    const DType type = tensor->type;
    const size_t width = mlir_element_bytes(type);
    if (hex->bytes != count * width) {
        mlir_fail(lexer, hex->place, STATUS_BAD_INPUT, "%zu bytes are not the data of %s %s",
                  hex->bytes, dtype_name(type), shape_text(&tensor->shape).text);
    } else if ((size_t)DTYPES[type].bits == 8 * dtype_size(type)) {
        uint8_t *data = tensor->data;
        for (size_t i = 0; i < hex->bytes; i++)
            data[i] = (uint8_t)hex_number(lexer, hex, i, 1);
    } else {
        for (size_t i = 0; i < count; i++)
            tensor_set_int(tensor, (Dim)i,
                           sign_extend(type, hex_number(lexer, hex, i * width, width)));
    }
}

/* MLIR 22 packs i1 into bits. Later releases give each a byte, as resources do. */
static void take_dense_hex(MlirLexer *lexer, Tensor *tensor)
{
    const Hex hex = take_hex(lexer);
    const size_t count = (size_t)tensor_count(tensor);
    if (tensor->type == DTYPE_BOOL && hex.bytes == (count + 7) / 8) {
        for (size_t i = 0; i < count; i++)
            tensor_set_int(tensor, (Dim)i, hex_number(lexer, &hex, i / 8, 1) >> i % 8 & 1);
        return;
    }
    const bool is_splat = count > 1 && hex.bytes == mlir_element_bytes(tensor->type);
    decode_elements(lexer, &hex, is_splat ? 1 : count, tensor);
    if (is_splat && !lexer->failed)
        spread(tensor);
}

static void take_dense(MlirLexer *lexer, const MlirType *type, Tensor *tensor)
{
    const Dim count = tensor_count(tensor);
    if (lexer->kind == MLIR_STRING) {
        take_dense_hex(lexer, tensor);
    } else if (mlir_at(lexer, "[")) {
        take_nested(lexer, type, 0, tensor, &(Dim){0});
    } else if (count > 0) {
        tensor_set_int(tensor, 0, mlir_take_element(lexer, type));
        if (!lexer->failed)
            spread(tensor);
    } else if (!mlir_at(lexer, ">")) {
        mlir_take_element(lexer, type);
    }
    mlir_expect(lexer, ">");
}

static void take_resource(MlirLexer *lexer, Tensor *tensor)
{
    const MlirPlace use = lexer->place;
    const char *key = mlir_take_name(lexer);
    const MlirPlace *blob = names_find(&lexer->resources, key);
    if (!blob) {
        mlir_fail(lexer, use, STATUS_BAD_INPUT,
                  "the data of resource '%s' was left out of the file; print the module again "
                  "without --mlir-print-local-scope or any --mlir-elide option",
                  key);
        return;
    }
    mlir_seek(lexer, *blob);
    Hex hex = take_hex(lexer);
    if (hex.bytes < ALIGNMENT_BYTES) {
        mlir_fail(lexer, *blob, STATUS_BAD_INPUT, "resource '%s' lacks its alignment", key);
        return;
    }
    hex.digits += 2 * (size_t)ALIGNMENT_BYTES;
    hex.bytes -= ALIGNMENT_BYTES;
    decode_elements(lexer, &hex, (size_t)tensor_count(tensor), tensor);
}

static bool allocate(MlirLexer *lexer, MlirPlace place, Tensor *tensor, Arena *arena,
                     uint64_t *bytes_left)
{
    const Dim count = tensor_count(tensor);
    const size_t size = dtype_size(tensor->type);
    if (shape_is_open(&tensor->shape))
        mlir_fail(lexer, place, STATUS_BAD_INPUT, "a constant cannot have the open shape %s",
                  shape_text(&tensor->shape).text);
    if (count < 0 || (uint64_t)count > *bytes_left / size)
        mlir_fail(lexer, place, STATUS_LIMIT, "with %s %s, the constants are %s",
                  dtype_name(tensor->type), shape_text(&tensor->shape).text,
                  past_limit(LIMIT_CONSTANT_BYTES).text);
    if (lexer->failed)
        return false;
    *bytes_left -= (uint64_t)count * size;
    tensor->data = arena_allocate(arena, (size_t)count, size, lexer->error);
    return mlir_check(lexer, tensor->data);
}

Tensor mlir_read_constant(MlirLexer *lexer, MlirPlace place, Arena *arena, uint64_t *bytes_left)
{
    mlir_open(lexer, place);
    const bool is_resource = mlir_accept(lexer, "dense_resource");
    if (mlir_at(lexer, "sparse"))
        mlir_fail(lexer, place, STATUS_UNSUPPORTED, "'sparse' constants are not read; use 'dense'");
    if (!is_resource && !mlir_accept(lexer, "dense"))
        mlir_fail_expected(lexer, "'dense' or 'dense_resource'");
    const MlirPlace elements = lexer->place;
    mlir_skip_group(lexer);
    mlir_expect(lexer, ":");
    const MlirType type = mlir_read_type(lexer, lexer->place);

    Tensor tensor = {.type = type.element, .shape = type.shape};
    if (!allocate(lexer, place, &tensor, arena, bytes_left))
        return tensor;
    mlir_seek(lexer, elements);
    mlir_expect(lexer, "<");
    if (is_resource)
        take_resource(lexer, &tensor);
    else
        take_dense(lexer, &type, &tensor);
    return tensor;
}
