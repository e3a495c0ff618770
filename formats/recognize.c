#include "formats/recognize.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"

#define MAGIC(text) (text), sizeof(text) - 1
#define LFS_POINTER "version https://git-lfs"

static const struct {
    size_t offset;
    const char *magic;
    size_t size;
    const char *description;
} SIGNATURES[] = {
    {0, MAGIC(LFS_POINTER), "a Git LFS pointer; fetch the file with 'git lfs pull'"},
    {0, MAGIC("PK\x03\x04"), "a zip archive, as .npz and .pt files are too; unpack it first"},
    {0, MAGIC("7z\xbc\xaf\x27\x1c"), "a 7z archive; unpack it first"},
    {0, MAGIC("Rar!\x1a\x07"), "a RAR archive; unpack it first"},
    {0, MAGIC("\x1f\x8b"), "a gzip archive; unpack it first"},
    {0, MAGIC("\xfd\x37zXZ"), "an xz archive; unpack it first"},
    {4, MAGIC("1AY&SY"), "a bzip2 archive; unpack it first"},
    {0, MAGIC("\x28\xb5\x2f\xfd"), "a zstd archive; unpack it first"},
    {257, MAGIC("ustar\0"), "a tar archive; unpack it first"},
    {257, MAGIC("ustar  \0"), "a tar archive; unpack it first"},
    {0, MAGIC("ML\xefR"), "MLIR bytecode; convert it with 'mlir-opt model.mlirbc -o model.mlir'"},
    {0, MAGIC("\x93NUMPY"), "a NumPy array"},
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

bool starts_like_lfs_pointer(Bytes start)
{
    return has_at(start, 0, MAGIC(LFS_POINTER));
}

/* ONNX has no magic number. It starts with a small ir_version, and then a later field. */
static bool is_onnx(Bytes start)
{
    static const uint8_t LATER_TAGS[] = {0x12, 0x1a, 0x22, 0x28, 0x32, 0x3a, 0x42};
    return start.size >= 3 && start.data[0] == 0x08 && start.data[1] < 0x20 &&
           memchr(LATER_TAGS, start.data[2], sizeof LATER_TAGS);
}

static bool is_web_page(Bytes start)
{
    static const char DOCTYPE[] = "<!doctype html";
    size_t at = 0;
    while (at < start.size && isspace(start.data[at]))
        at++;
    return start.size - at >= strlen(DOCTYPE) &&
           strncasecmp((const char *)start.data + at, DOCTYPE, strlen(DOCTYPE)) == 0;
}

const char *foreign_format(Bytes start)
{
    if (start.size == 0)
        return "empty";
    if (is_flatbuffer_of(start, "TFL3"))
        return "a TFLite model; convert it to TOSA first";
    if (is_onnx(start))
        return "an ONNX model; convert it to TOSA first";
    if (is_web_page(start))
        return "a web page; download the raw file";
    for (size_t i = 0; i < COUNT_OF(SIGNATURES); i++)
        if (has_at(start, SIGNATURES[i].offset, SIGNATURES[i].magic, SIGNATURES[i].size))
            return SIGNATURES[i].description;
    return NULL;
}

bool check_not_foreign(Bytes start, const char *source, Error *error)
{
    const char *foreign = foreign_format(start);
    return !foreign || FAIL(error, STATUS_BAD_INPUT, "%s: is %s", source, foreign);
}

void blame_foreign_format(const char *path, Error *error)
{
    Arena arena = {0};
    Error ignored;
    Bytes content;
    if (error->status == STATUS_BAD_INPUT && file_map(&arena, path, &content, &ignored) &&
        content.size > 0)
        check_not_foreign(content, path, error);
    arena_release(&arena);
}
