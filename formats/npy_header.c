#include "formats/npy_header.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/limits.h"
#include "base/memory.h"
#include "formats/recognize.h"

#define MAGIC "\x93NUMPY"

enum { MAGIC_BYTES = sizeof MAGIC - 1, LONGEST_HEADER = 65535, DATA_ALIGNMENT = 64 };

/* The header is a Python dictionary. Each take_ function moves `*at` past what it recognizes. */
static bool take(const char **at, const char *token)
{
    *at += strspn(*at, " \t\r\n");
    if (strncmp(*at, token, strlen(token)) != 0)
        return false;
    *at += strlen(token);
    return true;
}

typedef struct {
    char text[32];
} Word;

static bool take_string(const char **at, Word *word)
{
    if (!take(at, "'") && !take(at, "\""))
        return false;
    const char *end = strchr(*at, (*at)[-1]);
    if (!end)
        return false;
    snprintf(word->text, sizeof word->text, "%.*s", (int)(end - *at), *at);
    *at = end + 1;
    return true;
}

static bool take_dimension(const char **at, Dim *size)
{
    const char *start = *at;
    for (*size = 0; **at >= '0' && **at <= '9'; (*at)++)
        if (__builtin_mul_overflow(*size, 10, size) ||
            __builtin_add_overflow(*size, **at - '0', size))
            return false;
    if (*at == start)
        return false;
    take(at, "L"); /* from Python 2 */
    return true;
}

static bool take_shape(const char **at, Shape *shape, Error *error)
{
    bool ok = take(at, "(");
    for (bool more = true; ok && !take(at, ")"); more = take(at, ",")) {
        if (shape->rank == MAX_RANK)
            return FAIL(error, STATUS_LIMIT, "the rank is %s", past_limit(LIMIT_RANK).text);
        ok = more && take_dimension(at, &shape->dims[shape->rank++]);
    }
    return ok || FAIL(error, STATUS_BAD_INPUT, "the header's 'shape' is not a tuple of sizes");
}

static bool take_type(const char **at, NpyHeader *header, Error *error)
{
    static const char *const KNOWN[] = {"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4",
                                        "u8", "f1", "f2", "f4", "f8", "V1", "V2"};
    Word word;
    if (!take_string(at, &word))
        return FAIL(error, STATUS_BAD_INPUT, "the elements are records, not numbers");
    const char *code = word.text + (word.text[0] && strchr("<>|=", word.text[0]));
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++) {
        if (strcmp(code, KNOWN[i]) == 0) {
            header->type = (NpyType){code[0], (size_t)(code[1] - '0')};
            header->big_endian = word.text[0] == '>';
            return true;
        }
    }
    return FAIL(error, STATUS_BAD_INPUT,
                "the element type '%s' is not a bool, an integer or a float of up to 64 bits",
                word.text);
}

static bool take_order(const char **at, NpyHeader *header, Error *error)
{
    header->fortran_order = take(at, "True");
    return header->fortran_order || take(at, "False") ||
           FAIL(error, STATUS_BAD_INPUT, "the header's 'fortran_order' is not True or False");
}

static bool parse_dictionary(const char *at, NpyHeader *header, Error *error)
{
    enum { DESCR, FORTRAN_ORDER, DIMENSIONS, KEY_COUNT };
    static const char *const KEYS[KEY_COUNT] = {"descr", "fortran_order", "shape"};
    bool seen[KEY_COUNT] = {false};

    if (!take(&at, "{"))
        return FAIL(error, STATUS_BAD_INPUT, "the header is not a dictionary");
    for (bool more = true; !take(&at, "}"); more = take(&at, ",")) {
        Word word;
        if (!more || !take_string(&at, &word) || !take(&at, ":"))
            return FAIL(error, STATUS_BAD_INPUT, "the header is malformed at \"%.20s\"", at);
        int key = 0;
        while (key < KEY_COUNT && strcmp(KEYS[key], word.text) != 0)
            key++;
        if (key == KEY_COUNT || seen[key])
            return FAIL(error, STATUS_BAD_INPUT, "the header has an unknown or repeated key '%s'",
                        word.text);
        seen[key] = true;
        if ((key == DESCR && !take_type(&at, header, error)) ||
            (key == FORTRAN_ORDER && !take_order(&at, header, error)) ||
            (key == DIMENSIONS && !take_shape(&at, &header->shape, error)))
            return false;
    }
    for (int key = 0; key < KEY_COUNT; key++)
        if (!seen[key])
            return FAIL(error, STATUS_BAD_INPUT, "the header has no '%s'", KEYS[key]);
    return (take(&at, "") && *at == '\0') ||
           FAIL(error, STATUS_BAD_INPUT, "the header goes on after its dictionary");
}

static bool read_part(FILE *stream, void *part, size_t size, Error *error)
{
    return fread(part, 1, size, stream) == size ||
           FAIL(error, STATUS_BAD_INPUT, "the file ends inside its header");
}

static bool read_dictionary_length(FILE *stream, size_t *length, Error *error)
{
    uint8_t start[RECOGNIZED_BYTES];
    size_t size = fread(start, 1, MAGIC_BYTES, stream);
    if (size != MAGIC_BYTES || memcmp(start, MAGIC, MAGIC_BYTES) != 0) {
        size += fread(start + size, 1, sizeof start - size, stream);
        const char *foreign = foreign_format((Bytes){start, size});
        return FAIL(error, STATUS_BAD_INPUT, "not a .npy file%s%s", foreign ? ": it is " : "",
                    foreign ? foreign : "");
    }
    uint8_t version[2];
    if (!read_part(stream, version, sizeof version, error))
        return false;
    if (version[0] < 1 || version[0] > 3 || version[1] != 0)
        return FAIL(error, STATUS_UNSUPPORTED, ".npy format %d.%d is not one of 1.0, 2.0 and 3.0",
                    version[0], version[1]);
    *length = 0;
    if (!read_part(stream, length, version[0] == 1 ? 2 : 4, error))
        return false;
    return *length <= LONGEST_HEADER ||
           FAIL(error, STATUS_LIMIT, "a header of %zu bytes exceeds the limit of %d", *length,
                LONGEST_HEADER);
}

static bool check_data_length(FILE *stream, const NpyHeader *header, Error *error)
{
    struct stat info;
    if (fstat(fileno(stream), &info) != 0)
        return FAIL_ERRNO(error, "cannot read");
    const int64_t present = info.st_size - ftello(stream);
    int64_t needed = shape_size(&header->shape);
    if (needed < 0 || __builtin_mul_overflow(needed, header->type.size, &needed))
        return FAIL(error, STATUS_BAD_INPUT, "the shape %s has too many elements to count",
                    shape_text(&header->shape).text);
    return present == needed ||
           FAIL(error, STATUS_BAD_INPUT,
                "%s: shape %s needs %" PRId64 " bytes, and there are %" PRId64,
                present < needed ? "the data is cut short" : "there is trailing data",
                shape_text(&header->shape).text, needed, present);
}

bool npy_header_read(FILE *stream, NpyHeader *header, Error *error)
{
    *header = (NpyHeader){0};
    size_t length;
    if (!read_dictionary_length(stream, &length, error))
        return false;
    char *text = memory_zeroed(length + 1, 1, error);
    const bool ok =
        text && read_part(stream, text, length, error) && parse_dictionary(text, header, error);
    free(text);
    return ok && check_data_length(stream, header, error);
}

void npy_header_write(FILE *stream, NpyType type, const Shape *shape)
{
    enum { PREAMBLE_BYTES = MAGIC_BYTES + 4, LONGEST_DIMENSION = 24 };
    char text[128 + MAX_RANK * LONGEST_DIMENSION];
    const char order = type.size == 1 && type.kind != 'V' ? '|' : '<';
    int used =
        snprintf(text, sizeof text, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
                 order, type.kind, type.size);
    for (int i = 0; i < shape->rank; i++)
        used +=
            snprintf(text + used, LONGEST_DIMENSION, "%s%" PRId64, i ? ", " : "", shape->dims[i]);
    used = (int)(stpcpy(text + used, shape->rank == 1 ? ",), }" : "), }") - text);

    /* Spaces and a newline pad it so that the data is aligned. */
    const int length =
        (PREAMBLE_BYTES + used + DATA_ALIGNMENT) / DATA_ALIGNMENT * DATA_ALIGNMENT - PREAMBLE_BYTES;
    fprintf(stream, MAGIC "%c%c%c%c%-*s\n", 1, 0, length & 0xff, length >> 8, length - 1, text);
}
