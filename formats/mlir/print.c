#include "formats/mlir/print.h"

#include <ctype.h>
#include <float.h>
#include <inttypes.h>
#include <stdlib.h>

#include "formats/mlir/dialect.h"
#include "tosa/number.h"

enum { MOST_DECIMAL_ELEMENTS = 100 };

void mlir_print_bytes(FILE *stream, Bytes bytes)
{
    fputc('"', stream);
    for (size_t i = 0; i < bytes.size; i++) {
        const uint8_t c = bytes.data[i];
        if (c < ' ' || c > '~' || c == '"' || c == '\\')
            fprintf(stream, "\\%02X", c);
        else
            fputc(c, stream);
    }
    fputc('"', stream);
}

void mlir_print_string(FILE *stream, const char *text)
{
    mlir_print_bytes(stream, (Bytes){(const uint8_t *)text, strlen(text)});
}

bool mlir_is_plain_name(const char *name)
{
    const char *end = name;
    while (*end == '_' || (end == name ? isalpha((uint8_t)*end) : isalnum((uint8_t)*end)))
        end++;
    return end > name && !*end;
}

static void print_tensor_type(FILE *stream, const Tensor *tensor)
{
    fputs(tensor->shape.rank == RANK_OPEN ? "tensor<*x" : "tensor<", stream);
    for (int i = 0; i < tensor->shape.rank; i++) {
        if (tensor->shape.dims[i] == DIM_OPEN)
            fputs("?x", stream);
        else
            fprintf(stream, "%" PRId64 "x", tensor->shape.dims[i]);
    }
    fprintf(stream, "%s>", MLIR_ELEMENT_TYPES[tensor->type]);
}

void mlir_print_type(FILE *stream, const Tensor *tensor)
{
    if (tensor->type == DTYPE_SHAPE)
        fprintf(stream, "!tosa.shape<%" PRId64 ">", tensor_count(tensor));
    else
        print_tensor_type(stream, tensor);
}

static uint64_t element_bits(const Tensor *tensor, Dim offset)
{
    return (uint64_t)tensor_int(tensor, offset) & mlir_element_mask(tensor->type);
}

/* With as many digits as give the same bits back, and the point that MLIR requires. */
static void print_float(FILE *stream, DType type, uint32_t bits)
{
    const double value = float_decode(type, bits);
    if (!isfinite(value)) {
        fprintf(stream, "0x%" PRIX32, bits);
        return;
    }
    char text[32];
    for (int digits = FLT_DIG; digits <= FLT_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (float_encode(type, strtod(text, NULL)) == bits)
            break;
    }
    const int whole = (int)strcspn(text, ".e");
    fprintf(stream, "%.*s%s%s", whole, text, text[whole] == '.' ? "" : ".0", text + whole);
}

void mlir_print_element(FILE *stream, const Tensor *tensor, Dim offset)
{
    if (dtype_is_float(tensor->type))
        print_float(stream, tensor->type, (uint32_t)element_bits(tensor, offset));
    else if (tensor->type == DTYPE_BOOL)
        fputs(tensor_int(tensor, offset) ? "true" : "false", stream);
    else
        fprintf(stream, "%" PRId64, tensor_int(tensor, offset));
}

static void print_nested(FILE *stream, const Tensor *tensor, int axis, Dim *next)
{
    if (axis == tensor->shape.rank) {
        mlir_print_element(stream, tensor, (*next)++);
        return;
    }
    fputc('[', stream);
    for (Dim i = 0; i < tensor->shape.dims[axis]; i++) {
        fputs(i ? ", " : "", stream);
        print_nested(stream, tensor, axis + 1, next);
    }
    fputc(']', stream);
}

static void print_hex(FILE *stream, const Tensor *tensor)
{
    static const char DIGITS[] = "0123456789ABCDEF";
    const size_t width = mlir_element_bytes(tensor->type);
    const Dim count = tensor_count(tensor);
    char buffer[4096];
    size_t used = 0;
    fputs("\"0x", stream);
    for (Dim i = 0; i < count; i++) {
        uint64_t bits = element_bits(tensor, i);
        for (size_t byte = 0; byte < width; byte++, bits >>= 8) {
            buffer[used++] = DIGITS[bits >> 4 & 15];
            buffer[used++] = DIGITS[bits & 15];
        }
        if (i + 1 == count || used + 2 * width > sizeof buffer) {
            fwrite(buffer, 1, used, stream);
            used = 0;
        }
    }
    fputc('"', stream);
}

static bool is_splat(const Tensor *tensor)
{
    const size_t size = dtype_size(tensor->type);
    const uint8_t *data = tensor->data;
    return memcmp(data, data + size, tensor_bytes(tensor) - size) == 0;
}

/* i1 is never hexadecimal, because releases of MLIR disagree on its layout. */
void mlir_print_constant(FILE *stream, const Tensor *tensor)
{
    const Dim count = tensor_count(tensor);
    fputs("dense<", stream);
    if (count > 0 && is_splat(tensor))
        mlir_print_element(stream, tensor, 0);
    else if (count > MOST_DECIMAL_ELEMENTS && tensor->type != DTYPE_BOOL)
        print_hex(stream, tensor);
    else if (count > 0)
        print_nested(stream, tensor, 0, &(Dim){0});
    fputs("> : ", stream);
    print_tensor_type(stream, tensor);
}
