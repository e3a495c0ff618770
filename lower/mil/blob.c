#include "lower/mil/blob.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "formats/recognize.h"
#include "lower/mil/read/elements.h"
#include "lower/mil/read/folder.h"

enum { HEADER_BYTES = 64, RECORD_BYTES = 64, BLOB_VERSION = 2 };
#define RECORD_MARK UINT32_C(0xdeadbeef)

/* By the code in a record. */
static const MilDType BLOB_TYPES[] = {
    MIL_NO_TYPE, MIL_FP16,  MIL_FP32,  MIL_UINT8, MIL_INT8,  MIL_BF16,  MIL_INT16, MIL_UINT16,
    MIL_INT4,    MIL_UINT1, MIL_UINT2, MIL_UINT4, MIL_UINT3, MIL_UINT6, MIL_INT32, MIL_UINT32};

typedef struct BlobFile {
    const char *name; /* within the model's folder */
    const char *path;
    Bytes content;
} BlobFile;

typedef struct {
    uint32_t mark, type;
    uint64_t size, position;
} Record;

/* The name of the value's file within the model's folder. */
static const char *name_inside(Arena *arena, const MilValue *value, Error *error)
{
    static const char PREFIX[] = "@model_path/";
    const size_t length = strlen(PREFIX);
    if (strncmp(value->blob_path, PREFIX, length) == 0 &&
        path_stays_inside(value->blob_path + length))
        return path_tidy(arena, value->blob_path + length, error);
    error_set(error, STATUS_BAD_INPUT,
              "the weight file '%s' is outside the model's folder; its path must begin with '%s' "
              "and have no '..'",
              value->blob_path, PREFIX);
    return NULL;
}

bool blob_is_missing(const BlobFiles *files, const MilValue *value)
{
    Arena arena = {0};
    Error ignored;
    const char *name = files->weights ? NULL : name_inside(&arena, value, &ignored);
    const char *path = name ? path_join(&arena, files->program->folder, name, &ignored) : NULL;
    const bool is_missing = path && !mil_path_is_taken(path);
    arena_release(&arena);
    return is_missing;
}

/* The user chose `weights`, so links in it are followed. */
static const char *find_stand_in(const BlobFiles *files, const char *name, Error *error)
{
    const char *slash = strrchr(name, '/'), *path = files->weights;
    if (path_is_folder(path))
        path = path_join(files->arena, path, slash ? slash + 1 : name, error);
    for (size_t i = 0; path && i < files->files.count; i++) {
        if (strcmp(files->files.items[i].path, path) == 0) {
            error_set(error, STATUS_BAD_INPUT,
                      "%s: cannot stand in for both '%s' and '%s'; give --weights a folder that "
                      "holds each file",
                      path, files->files.items[i].name, name);
            return NULL;
        }
    }
    return path;
}

static const char *find_file(const BlobFiles *files, const char *name, Error *error)
{
    if (files->weights)
        return find_stand_in(files, name, error);
    const char *folder = files->program->folder;
    const char *path = path_join(files->arena, folder, name, error);
    const char *advice = "if you trust the link, name it with --weights";
    return path && mil_check_inside(folder, path, advice, error) ? path : NULL;
}

static bool check_header(Bytes content, Error *error)
{
    uint32_t version = 0;
    if (content.size >= HEADER_BYTES)
        memcpy(&version, content.data + sizeof(uint32_t), sizeof version);
    if (version == BLOB_VERSION)
        return true;
    const char *foreign = foreign_format(content);
    if (foreign)
        return FAIL(error, STATUS_BAD_INPUT, "this is %s", foreign);
    if (content.size < HEADER_BYTES)
        return FAIL(error, STATUS_BAD_INPUT,
                    "the file has %zu bytes, but the header of a weight file takes %d",
                    content.size, HEADER_BYTES);
    return FAIL(error, STATUS_BAD_INPUT,
                "this is not a Core ML weight file of version %d: its header says %" PRIu32,
                BLOB_VERSION, version);
}

static const BlobFile *open_file(BlobFiles *files, const MilValue *value, Error *error)
{
    BlobFile file = {.name = name_inside(files->arena, value, error)};
    if (!file.name)
        return NULL;
    for (size_t i = 0; i < files->files.count; i++)
        if (strcmp(files->files.items[i].name, file.name) == 0)
            return &files->files.items[i];
    file.path = find_file(files, file.name, error);
    const bool ok = file.path && file_map(files->arena, file.path, &file.content, error) &&
                    (check_header(file.content, error) || FAIL_IN(error, "%s", file.path)) &&
                    LIST_PUSH(files->arena, &files->paths, file.path, error) &&
                    LIST_PUSH(files->arena, &files->files, file, error);
    return ok ? &files->files.items[files->files.count - 1] : NULL;
}

static bool read_record(Bytes content, const MilValue *value, Record *record, Error *error)
{
    const uint64_t offset = value->blob_offset;
    if (offset > content.size - RECORD_BYTES)
        return FAIL(error, STATUS_BAD_INPUT, "the file ends after %zu bytes", content.size);
    memcpy(record, content.data + offset, sizeof *record);
    if (offset < HEADER_BYTES || record->mark != RECORD_MARK)
        return FAIL(error, STATUS_BAD_INPUT,
                    "no blob begins here; the file is damaged or belongs to another model");

    const MilDType dtype =
        record->type < COUNT_OF(BLOB_TYPES) ? BLOB_TYPES[record->type] : MIL_NO_TYPE;
    if (dtype == MIL_NO_TYPE)
        return FAIL(error, STATUS_BAD_INPUT,
                    "the blob has the type code %" PRIu32 ", but the program declares %s",
                    record->type, mil_type_text(&value->type).text);
    if (dtype != value->type.dtype || record->size != mil_packed_size(&value->type))
        return FAIL(error, STATUS_BAD_INPUT,
                    "the blob holds %" PRIu64 " bytes of %s, but the program declares %s",
                    record->size, MIL_DTYPES[dtype].name, mil_type_text(&value->type).text);
    if (record->position < offset + RECORD_BYTES)
        return FAIL(error, STATUS_BAD_INPUT,
                    "the blob's data is at %" PRIu64 ", which is not after its record",
                    record->position);
    if (record->position > content.size || record->size > content.size - record->position)
        return FAIL(error, STATUS_BAD_INPUT,
                    "the blob has %" PRIu64 " bytes at %" PRIu64
                    ", but the file ends after %zu bytes",
                    record->size, record->position, content.size);
    return true;
}

const void *blob_read(BlobFiles *files, const MilValue *value, Error *error)
{
    const BlobFile *file = open_file(files, value, error);
    if (!file)
        return NULL;
    Record record;
    const void *elements = NULL;
    if (read_record(file->content, value, &record, error) &&
        mil_unpack(files->arena, &value->type, file->content.data + record.position, &elements,
                   error) &&
        !elements)
        error_set(error, STATUS_UNSUPPORTED, "an element of the blob is too large for int32");
    if (!elements)
        error_locate(error, "%s: offset %" PRIu64, file->path, value->blob_offset);
    return elements;
}
