#include "formats/recognize.h"

#include <string.h>

#define MAGIC(text) (text), sizeof(text) - 1

static const struct {
    size_t offset;
    const char *magic;
    size_t size;
    const char *description;
} SIGNATURES[] = {
    {0, MAGIC("version https://git-lfs"), "a Git LFS pointer; fetch the file with 'git lfs pull'"},
    {0, MAGIC("PK\x03\x04"), "a zip archive; unpack it first"},
    {0, MAGIC("\x1f\x8b"), "a gzip archive; unpack it first"},
    {0, MAGIC("\xfd\x37zXZ"), "an xz archive; unpack it first"},
    {0, MAGIC("BZh"), "a bzip2 archive; unpack it first"},
    {0, MAGIC("\x28\xb5\x2f\xfd"), "a zstd archive; unpack it first"},
    {257, MAGIC("ustar\0"), "a tar archive; unpack it first"},
    {257, MAGIC("ustar  \0"), "a tar archive; unpack it first"},
    {0, MAGIC("ML\xefR"), "MLIR bytecode; convert it with 'mlir-opt model.mlirbc -o model.mlir'"},
    {0, MAGIC("\x93NUMPY"), "a NumPy array, not a graph"},
};

static bool has_at(Bytes start, size_t offset, const char *magic, size_t size)
{
    return start.size >= offset + size && memcmp(start.data + offset, magic, size) == 0;
}

/* Text can have the same letters there, but not the high byte of the root's offset before them. */
bool is_flatbuffer_of(Bytes start, const char *identifier)
{
    return has_at(start, 4, identifier, 4) && start.data[3] < '\t';
}

/* ONNX has no magic number. It starts with a small ir_version, and then a later field. */
static bool is_onnx(Bytes start)
{
    static const uint8_t LATER_TAGS[] = {0x12, 0x1a, 0x22, 0x28, 0x32, 0x3a, 0x42};
    return start.size >= 3 && start.data[0] == 0x08 && start.data[1] < 0x20 &&
           memchr(LATER_TAGS, start.data[2], sizeof LATER_TAGS);
}

const char *foreign_format(Bytes start)
{
    if (start.size == 0)
        return "empty";
    if (is_flatbuffer_of(start, "TFL3"))
        return "a TFLite model; convert it to TOSA first";
    if (is_onnx(start))
        return "an ONNX model; convert it to TOSA first";
    for (size_t i = 0; i < COUNT_OF(SIGNATURES); i++)
        if (has_at(start, SIGNATURES[i].offset, SIGNATURES[i].magic, SIGNATURES[i].size))
            return SIGNATURES[i].description;
    return NULL;
}
