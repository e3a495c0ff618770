#include "formats/checksums.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "formats/recognize.h"
#include "formats/text.h"

enum { FORMAT_VERSION = 1, DIGITS = 2 * SHA256_DIGEST_SIZE };

/* The first line is a comment to sha256sum. Its count shows when lines have been lost. */
#define SIGNATURE "# tosacheck golden vectors: format_version "
#define HEADER SIGNATURE "%d, %zu files"

Digest digest_of(Bytes content)
{
    struct sha256_ctx context;
    uint8_t bytes[SHA256_DIGEST_SIZE];
    sha256_init(&context);
    sha256_update(&context, content.size, content.data);
    sha256_digest(&context, sizeof bytes, bytes);
    Digest digest = {0};
    base16_encode_update(digest.text, sizeof bytes, bytes);
    return digest;
}

static int by_file(const void *a, const void *b)
{
    return strcmp(((const Checksum *)a)->file, ((const Checksum *)b)->file);
}

static void sort(Checksums *checksums)
{
    if (checksums->count > 0)
        qsort(checksums->items, checksums->count, sizeof(Checksum), by_file);
}

void checksums_print(Checksums *checksums, FILE *stream)
{
    sort(checksums);
    fprintf(stream, HEADER "\n", FORMAT_VERSION, checksums->count);
    for (size_t i = 0; i < checksums->count; i++)
        fprintf(stream, "%s  %s\n", checksums->items[i].digest.text, checksums->items[i].file);
}

static char *take_line(char **rest)
{
    char *line = strsep(rest, "\n");
    char *end = line + strcspn(line, "\r");
    while (end > line && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    *end = '\0';
    return line;
}

static bool read_entry(const char *line, Checksum *checksum)
{
    if (strspn(line, "0123456789abcdef") != DIGITS || strncmp(line + DIGITS, "  ", 2) != 0)
        return false;
    *checksum = (Checksum){.file = line + DIGITS + 2};
    memcpy(checksum->digest.text, line, DIGITS);
    return path_stays_inside(checksum->file);
}

static bool read_text(Arena *arena, char *text, Checksums *checksums, Error *error)
{
    const char *header = strstr(text, SIGNATURE);
    const long version = strtol(header + strlen(SIGNATURE), NULL, 10);
    if (version > FORMAT_VERSION)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "format_version %ld is newer than this tosacheck, which reads version %d",
                    version, FORMAT_VERSION);
    for (size_t number = 1; text; number++) {
        const char *line = take_line(&text);
        Checksum checksum;
        if (!*line || *line == '#')
            continue;
        if (!read_entry(line, &checksum))
            return FAIL(error, STATUS_BAD_INPUT,
                        "line %zu is not a digest, two spaces and a file inside the folder",
                        number);
        if (!LIST_PUSH(arena, checksums, checksum, error))
            return false;
    }
    sort(checksums);
    const char *fitting = arena_printf(arena, error, HEADER, FORMAT_VERSION, checksums->count);
    return fitting &&
           (strcmp(header, fitting) == 0 ||
            FAIL(error, STATUS_BAD_INPUT, "is damaged: it lists %zu files, but begins '%.100s'",
                 checksums->count, header));
}

bool checksums_read(Arena *arena, const char *path, Checksums *checksums, Error *error)
{
    *checksums = (Checksums){0};
    char *text = text_read_string(arena, path, error);
    return text && (!strstr(text, SIGNATURE) || read_text(arena, text, checksums, error) ||
                    FAIL_IN(error, "%s", path));
}

static bool report_change(const char *path, Bytes content, Error *error)
{
    const bool has_crlf =
        !memchr(content.data, '\0', content.size) && memmem(content.data, content.size, "\r\n", 2);
    error_set(error, STATUS_BAD_INPUT, "%s: no longer matches " CHECKSUMS_NAME "%s", path,
              has_crlf ? "; if Git gave it CRLF, mark the vectors '-text' in .gitattributes" : "");
    if (starts_like_lfs_pointer(content))
        check_not_foreign(content, path, error);
    return false;
}

bool checksum_holds(const Checksum *checksum, const char *folder, Error *error)
{
    Arena arena = {0};
    const char *path = path_join(&arena, folder, checksum->file, error);
    Bytes content;
    const bool ok = path &&
                    (file_map(&arena, path, &content, error) ||
                     FAIL_IN(error, "a file that " CHECKSUMS_NAME " lists is lost")) &&
                    (strcmp(digest_of(content).text, checksum->digest.text) == 0 ||
                     report_change(path, content, error));
    arena_release(&arena);
    return ok;
}
