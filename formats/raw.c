#include "formats/raw.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "formats/recognize.h"

void raw_print_bytes(const Tensor *tensor, FILE *stream)
{
    fwrite(tensor->data, 1, tensor_bytes(tensor), stream);
}

bool raw_read_bytes(const char *path, Tensor *tensor, Error *error)
{
    Arena arena = {0};
    Bytes content;
    const bool ok =
        file_map(&arena, path, &content, error) &&
        (content.size == tensor_bytes(tensor) ||
         FAIL(error, STATUS_BAD_INPUT, "%s: has %zu bytes, but %s %s takes %zu", path, content.size,
              dtype_name(tensor->type), shape_text(&tensor->shape).text, tensor_bytes(tensor))) &&
        tensor_allocate(tensor, error);
    if (ok)
        memcpy(tensor->data, content.data, content.size);
    else
        blame_foreign_format(path, error);
    arena_release(&arena);
    return ok;
}

static void print_identifier(const char *name, FILE *stream)
{
    static const char ALLOWED[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    fputs("tosa_", stream);
    for (const char *c = name; *c; c++)
        fputc(strchr(ALLOWED, *c) ? *c : '_', stream);
}

static void print_c_element(const Tensor *tensor, Dim offset, FILE *stream)
{
    if (dtype_is_float(tensor->type))
        fprintf(stream, "0x%0*" PRIx64 ",", 2 * (int)dtype_size(tensor->type),
                tensor_bits(tensor, offset));
    else if (tensor_int(tensor, offset) == INT64_MIN) /* which no literal can spell */
        fputs("INT64_MIN,", stream);
    else
        fprintf(stream, "%" PRId64 ",", tensor_int(tensor, offset));
}

void raw_print_c(const Tensor *tensor, const char *name, FILE *stream)
{
    enum { PER_LINE = 8 };
    const DType type = tensor->type;
    const Dim count = tensor_count(tensor);
    const bool is_signed = !dtype_is_float(type) && DTYPES[type].min < 0;
    fprintf(stream,
            "/* %s %s%s */\n#pragma once\n\n#include <stdint.h>\n\nstatic const %sint%zu_t ",
            dtype_name(type), shape_text(&tensor->shape).text,
            dtype_is_float(type) ? ", as bits" : "", is_signed ? "" : "u", 8 * dtype_size(type));
    print_identifier(name, stream);
    if (count == 0) {
        fputs("[1] = {0}; /* C has no empty arrays */\n", stream);
        return;
    }
    fprintf(stream, "[%" PRId64 "] = {", count);
    for (Dim i = 0; i < count; i++) {
        fputs(i % PER_LINE ? " " : "\n    ", stream);
        print_c_element(tensor, i, stream);
    }
    fputs("\n};\n", stream);
}

void raw_print_hex(const Tensor *tensor, FILE *stream)
{
    const int bits = DTYPES[tensor->type].bits;
    const Dim count = tensor_count(tensor);
    fprintf(stream, "// %s %s: %" PRId64 " words of %d bits\n", dtype_name(tensor->type),
            shape_text(&tensor->shape).text, count, bits);
    for (Dim i = 0; i < count; i++)
        fprintf(stream, "%0*" PRIx64 "\n", (bits + 3) / 4,
                tensor_bits(tensor, i) & (UINT64_MAX >> (64 - bits)));
}
