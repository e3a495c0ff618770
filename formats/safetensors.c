#include "formats/safetensors.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "formats/json5.h"
#include "formats/recognize.h"

enum { LENGTH_BYTES = 8, MAX_HEADER_BYTES = 100000000 /* the format's own limit */ };

static const char METADATA[] = "__metadata__";

static const struct {
    const char *name;
    int bits;
} STORED_TYPES[] = {
    {"BOOL", 8},    {"F4", 4},      {"F6_E2M3", 6}, {"F6_E3M2", 6},     {"U8", 8},
    {"I8", 8},      {"F8_E5M2", 8}, {"F8_E4M3", 8}, {"F8_E5M2FNUZ", 8}, {"F8_E4M3FNUZ", 8},
    {"F8_E8M0", 8}, {"I16", 16},    {"U16", 16},    {"F16", 16},        {"BF16", 16},
    {"I32", 32},    {"U32", 32},    {"F32", 32},    {"C64", 64},        {"F64", 64},
    {"I64", 64},    {"U64", 64},
};

int stored_tensor_bits(const StoredTensor *tensor)
{
    for (size_t i = 0; i < COUNT_OF(STORED_TYPES); i++)
        if (stored_tensor_is(tensor, STORED_TYPES[i].name))
            return STORED_TYPES[i].bits;
    return 0;
}

bool stored_tensor_is(const StoredTensor *tensor, const char *dtype)
{
    return strcmp(tensor->dtype, dtype) == 0;
}

static bool data_size(const StoredTensor *tensor, int64_t *size, Error *error)
{
    const int bits = stored_tensor_bits(tensor);
    const Dim count = shape_size(&tensor->shape);
    int64_t total;
    if (bits == 0)
        return FAIL(error, STATUS_UNSUPPORTED, "the dtype '%.40s' is not known", tensor->dtype);
    if (count < 0 || __builtin_mul_overflow(count, bits, &total))
        return FAIL(error, STATUS_BAD_INPUT, "the shape %s has too many elements",
                    shape_text(&tensor->shape).text);
    *size = total / 8;
    return total % 8 == 0 || FAIL(error, STATUS_BAD_INPUT, "%s %s does not fill whole bytes",
                                  tensor->dtype, shape_text(&tensor->shape).text);
}

bool starts_like_safetensors(Bytes content)
{
    return content.size > LENGTH_BYTES && memcmp(content.data + 4, "\0\0\0\0{", 5) == 0;
}

typedef struct {
    StoredTensor tensor;
    int64_t begin, end; /* from the end of the header */
} Entry;

static bool read_integers(const Item *object, const char *key, size_t most, int64_t *values,
                          size_t *count, Error *error)
{
    const Item *list = item_required(object, key, error);
    if (!list || !item_expect(list, ITEM_ARRAY, error))
        return false;
    if (list->count > most)
        return FAIL(error, STATUS_BAD_INPUT, "'%s' has %zu numbers, and the most is %zu", key,
                    list->count, most);
    for (*count = 0; *count < list->count; ++*count) {
        const Item element = item_at(list, *count);
        if (!item_integer(&element, 0, INT64_MAX, &values[*count], error))
            return false;
    }
    return true;
}

static bool read_entry(const Item *item, Entry *entry, Error *error)
{
    StoredTensor *tensor = &entry->tensor;
    const Item *dtype =
        item_expect(item, ITEM_OBJECT, error) ? item_required(item, "dtype", error) : NULL;
    int64_t offsets[2], size;
    size_t rank, offset_count;
    if (!dtype || !item_string(dtype, &tensor->dtype, error) ||
        !read_integers(item, "shape", MAX_RANK, tensor->shape.dims, &rank, error) ||
        !read_integers(item, "data_offsets", 2, offsets, &offset_count, error))
        return false;
    tensor->shape.rank = (int)rank;
    if (offset_count != 2)
        return FAIL(error, STATUS_BAD_INPUT, "'data_offsets' must be a start and an end");
    if (!data_size(tensor, &size, error))
        return false;
    entry->begin = offsets[0];
    entry->end = offsets[1];
    tensor->data.size = (size_t)size;
    return entry->end - entry->begin == size ||
           FAIL(error, STATUS_BAD_INPUT,
                "%s %s takes %" PRId64 " bytes, but the offsets are %" PRId64 " and %" PRId64,
                tensor->dtype, shape_text(&tensor->shape).text, size, entry->begin, entry->end);
}

static int compare_places(const void *left, const void *right)
{
    const Entry *a = left, *b = right;
    if (a->begin != b->begin)
        return a->begin < b->begin ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
}

/* The format allows no byte that belongs to two tensors, or to none. */
static bool check_places(Entry *entries, size_t count, int64_t *end, Error *error)
{
    qsort(entries, count, sizeof *entries, compare_places);
    *end = 0;
    for (size_t i = 0; i < count; i++) {
        if (entries[i].begin < *end)
            return FAIL(error, STATUS_BAD_INPUT, "the tensors '%s' and '%s' overlap",
                        entries[i - 1].tensor.name, entries[i].tensor.name);
        if (entries[i].begin > *end)
            return FAIL(error, STATUS_BAD_INPUT,
                        "no tensor has the %" PRId64 " bytes before tensor '%s'",
                        entries[i].begin - *end, entries[i].tensor.name);
        *end = entries[i].end;
    }
    return true;
}

static bool split_file(Bytes content, Bytes *header, Bytes *data, Error *error)
{
    const char *foreign = starts_like_safetensors(content) ? NULL : foreign_format(content);
    if (foreign)
        return FAIL(error, STATUS_BAD_INPUT, "is not a safetensors file: it is %s", foreign);
    if (!starts_like_safetensors(content))
        return FAIL(error, STATUS_BAD_INPUT,
                    "is not a safetensors file, which starts with a length and a JSON header");
    size_t length = 0;
    for (int i = 3; i >= 0; i--)
        length = length << 8 | content.data[i];
    const size_t rest = content.size - LENGTH_BYTES;
    if (length > MAX_HEADER_BYTES)
        return FAIL(error, STATUS_BAD_INPUT, "the header has %zu bytes, and the most is %d", length,
                    MAX_HEADER_BYTES);
    if (length > rest)
        return FAIL(error, STATUS_BAD_INPUT, "is cut short: it has %zu of the header's %zu bytes",
                    rest, length);
    *header = (Bytes){content.data + LENGTH_BYTES, length};
    *data = (Bytes){header->data + length, rest - length};
    return true;
}

static bool add_tensors(Arena *arena, const char *path, Bytes content, bool needs_data,
                        Checkpoint *checkpoint, Error *error)
{
    Bytes header, data;
    if (!split_file(content, &header, &data, error))
        return false;
    const Item *root = json5_read_memory(arena, header, "header", error);
    Entry *entries = root ? arena_allocate(arena, root->count + 1, sizeof *entries, error) : NULL;
    if (!entries)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < root->count; i++) {
        const Item member = item_at(root, i);
        if (strcmp(member.key, METADATA) == 0)
            continue;
        entries[count].tensor = (StoredTensor){.name = member.key, .file = path};
        if (!read_entry(&member, &entries[count++], error))
            return FAIL_IN(error, "tensor '%s'", member.key);
    }
    int64_t end;
    if (!check_places(entries, count, &end, error))
        return false;
    if (needs_data && (uint64_t)end != data.size)
        return FAIL(error, STATUS_BAD_INPUT,
                    "is %s: the tensors take %" PRId64 " bytes, and %zu follow the header",
                    (uint64_t)end > data.size ? "cut short" : "too long", end, data.size);
    for (size_t i = 0; i < count; i++) {
        entries[i].tensor.data.data = needs_data ? data.data + entries[i].begin : NULL;
        if (!LIST_PUSH(arena, &checkpoint->tensors, entries[i].tensor, error))
            return false;
    }
    return true;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const StoredTensor *)a)->name, ((const StoredTensor *)b)->name);
}

bool checkpoint_sort(Checkpoint *checkpoint, Error *error)
{
    StoredTensor *tensors = checkpoint->tensors.items;
    if (checkpoint->tensors.count > 1)
        qsort(tensors, checkpoint->tensors.count, sizeof *tensors, compare_names);
    for (size_t i = 1; i < checkpoint->tensors.count; i++)
        if (compare_names(&tensors[i - 1], &tensors[i]) == 0)
            return FAIL(error, STATUS_BAD_INPUT, "the tensor '%s' is in both %s and %s",
                        tensors[i].name, tensors[i - 1].file, tensors[i].file);
    return true;
}

static bool read_checkpoint(Arena *arena, const char *path, bool needs_data, Checkpoint *checkpoint,
                            Error *error)
{
    *checkpoint = (Checkpoint){0};
    if (!(path_is_folder(path) ? folder_list(arena, path, ".safetensors", &checkpoint->files, error)
                               : LIST_PUSH(arena, &checkpoint->files, path, error)))
        return false;
    if (checkpoint->files.count == 0)
        return FAIL(error, STATUS_BAD_INPUT, "%s: holds no .safetensors file", path);
    for (size_t i = 0; i < checkpoint->files.count; i++) {
        const char *file = checkpoint->files.items[i];
        Bytes content;
        if (!file_map(arena, file, &content, error))
            return false;
        if (!add_tensors(arena, file, content, needs_data, checkpoint, error))
            return FAIL_IN(error, "%s", file);
    }
    return checkpoint_sort(checkpoint, error);
}

bool safetensors_read(Arena *arena, const char *path, Checkpoint *checkpoint, Error *error)
{
    return read_checkpoint(arena, path, true, checkpoint, error);
}

bool safetensors_read_header(Arena *arena, const char *path, Checkpoint *checkpoint, Error *error)
{
    return read_checkpoint(arena, path, false, checkpoint, error);
}

const StoredTensor *checkpoint_find(const Checkpoint *checkpoint, const char *name)
{
    const StoredTensor key = {.name = name};
    return checkpoint->tensors.count ? bsearch(&key, checkpoint->tensors.items,
                                               checkpoint->tensors.count, sizeof key, compare_names)
                                     : NULL;
}

static void print_entry(FILE *stream, const StoredTensor *tensor, uint64_t begin, uint64_t end)
{
    fputs(",\"", stream);
    for (const unsigned char *c = (const unsigned char *)tensor->name; *c; c++)
        if (*c < ' ' || *c == '"' || *c == '\\')
            fprintf(stream, "\\u%04x", *c);
        else
            fputc(*c, stream);
    fprintf(stream, "\":{\"dtype\":\"%s\",\"shape\":[", tensor->dtype);
    for (int i = 0; i < tensor->shape.rank; i++)
        fprintf(stream, "%s%" PRId64, i ? "," : "", tensor->shape.dims[i]);
    fprintf(stream, "],\"data_offsets\":[%" PRIu64 ",%" PRIu64 "]}", begin, end);
}

static bool print_header(FILE *stream, const StoredTensor *tensors, size_t count, uint64_t *end,
                         Error *error)
{
    Arena arena = {0};
    NameTable taken = {0};
    bool ok = names_put(&taken, &arena, METADATA, &taken, error);
    /* transformers refuses a file that does not name its framework. */
    fprintf(stream, "{\"%s\":{\"format\":\"pt\"}", METADATA);
    for (size_t i = 0; ok && i < count; i++) {
        const char *name = tensors[i].name;
        int64_t size = 0;
        ok = (!names_find(&taken, name) ||
              FAIL(error, STATUS_BAD_INPUT, "two entries are named '%s'", name)) &&
             names_put(&taken, &arena, name, &taken, error) &&
             (data_size(&tensors[i], &size, error) || FAIL_IN(error, "tensor '%s'", name));
        print_entry(stream, &tensors[i], *end, *end + (uint64_t)size);
        *end += (uint64_t)size;
    }
    fputc('}', stream);
    arena_release(&arena);
    return ok;
}

bool safetensors_begin(SafetensorsWriter *writer, const char *path, const StoredTensor *tensors,
                       size_t count, Error *error)
{
    *writer = (SafetensorsWriter){0};
    MemoryFile text;
    if (!memory_file_open(&text, error))
        return false;
    Bytes header;
    const bool ok = (print_header(text.stream, tensors, count, &writer->expected, error) ||
                     FAIL_IN(error, "%s", path)) &&
                    memory_file_content(&text, &header, error) &&
                    output_open(&writer->file, path, error);
    if (ok) {
        const size_t padding = -header.size % 8; /* so that the data is aligned */
        for (int i = 0; i < LENGTH_BYTES; i++)
            fputc((uint8_t)((uint64_t)(header.size + padding) >> 8 * i), writer->file.stream);
        fwrite(header.data, 1, header.size, writer->file.stream);
        fprintf(writer->file.stream, "%*s", (int)padding, "");
    }
    memory_file_close(&text);
    return ok;
}

void safetensors_append(SafetensorsWriter *writer, Bytes data)
{
    if (data.size > 0)
        fwrite(data.data, 1, data.size, writer->file.stream);
    writer->written += data.size;
}

bool safetensors_commit(SafetensorsWriter *writer, Error *error)
{
    if (writer->written == writer->expected)
        return output_commit(&writer->file, error);
    safetensors_discard(writer);
    return FAIL(error, STATUS_BAD_INPUT,
                "%s: the tensors take %" PRIu64 " bytes, but %" PRIu64 " were given",
                writer->file.path, writer->expected, writer->written);
}

void safetensors_discard(SafetensorsWriter *writer)
{
    output_discard(&writer->file);
}

bool safetensors_write(const char *path, const StoredTensor *tensors, size_t count, Error *error)
{
    SafetensorsWriter writer;
    if (!safetensors_begin(&writer, path, tensors, count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        safetensors_append(&writer, tensors[i].data);
    return safetensors_commit(&writer, error);
}
