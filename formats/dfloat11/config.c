#include "formats/dfloat11/config.h"

#include <string.h>

#include "base/file.h"
#include "formats/json5.h"
#include "formats/recognize.h"
#include "formats/text.h"

static bool check_version(const char *version, Error *error)
{
    if (strncmp(version, "0.1.", 4) == 0)
        return FAIL(
            error, STATUS_UNSUPPORTED,
            "version %.20s is not supported: it keeps its weights in Python pickles and its "
            "tables in GPU code; compress the model again with 0.2.0 or later",
            version);
    const bool is_known = strlen(version) == 5 && strncmp(version, "0.", 2) == 0 &&
                          version[3] == '.' && version[4] >= '0' && version[4] <= '9' &&
                          strcmp(version, "0.2.0") >= 0 && strcmp(version, "0.5.0") <= 0;
    return is_known || FAIL(error, STATUS_UNSUPPORTED,
                            "version '%.20s' is not supported; 0.2.0 to 0.5.0 are", version);
}

static bool read_version(const Item *section, DFloatConfig *config, Error *error)
{
    const Item *item = item_required(section, "version", error);
    return item && item_string(item, &config->version, error) &&
           (check_version(config->version, error) || FAIL_IN(error, "%s", config->path));
}

/* threads_per_block is a CUDA block's shape, and so a list of one number. */
static bool read_size(const Item *section, const char *key, int least, int most, int *size,
                      Error *error)
{
    const Item *member = item_required(section, key, error);
    if (!member)
        return false;
    const Item item =
        member->kind == ITEM_ARRAY && member->count == 1 ? item_at(member, 0) : *member;
    int64_t number = 0;
    const bool ok = item_integer(&item, least, most, &number, error);
    *size = (int)number;
    return ok;
}

static bool read_pattern(Arena *arena, const Item *list, ModulePattern *pattern, Error *error)
{
    bool has_names = list->kind == ITEM_ARRAY;
    for (size_t i = 0; has_names && i < list->count; i++) {
        const Item entry = item_at(list, i);
        const char *name = "";
        has_names = entry.kind == ITEM_STRING;
        if (has_names && (!item_string(&entry, &name, error) ||
                          !LIST_PUSH(arena, &pattern->entries, name, error)))
            return false;
    }
    return has_names ||
           FAIL_AT(list, error, "'%.100s' in 'pattern_dict' must be a list of names", list->key);
}

static bool read_patterns(Arena *arena, const Item *section, DFloatConfig *config, Error *error)
{
    const Item *patterns = item_required(section, "pattern_dict", error);
    if (!patterns || !item_expect(patterns, ITEM_OBJECT, error))
        return false;
    for (size_t i = 0; i < patterns->count; i++) {
        ModulePattern pattern = {.expression = patterns->items[i].key};
        if (!read_pattern(arena, &patterns->items[i], &pattern, error) ||
            !LIST_PUSH(arena, &config->patterns, pattern, error))
            return false;
    }
    return true;
}

const char *dfloat_config_path(Arena *arena, const char *path, Error *error)
{
    return path_is_folder(path) ? path_join(arena, path, DFLOAT_CONFIG_NAME, error) : path;
}

bool dfloat_config_read(Arena *arena, const char *path, DFloatConfig *config, Error *error)
{
    *config = (DFloatConfig){.path = dfloat_config_path(arena, path, error)};
    const Item *root = config->path ? json5_read_file(arena, config->path, error) : NULL;
    const Item *section = root ? item_required(root, DFLOAT_SECTION, error) : NULL;
    return section && read_version(section, config, error) &&
           read_size(section, "threads_per_block", 1, MAX_THREADS_PER_BLOCK,
                     &config->threads_per_block, error) &&
           read_size(section, "bytes_per_thread", 4, MAX_BYTES_PER_THREAD,
                     &config->bytes_per_thread, error) &&
           read_patterns(arena, section, config, error);
}

/* Without parsing, so that a damaged config is still read as one, and gets its own message. */
static bool may_be_config(Bytes text)
{
    Arena arena = {0};
    Error ignored;
    const bool may_be = (text.size > 0 && foreign_format(text)) ||
                        !text_as_utf8(&arena, &text, "", &ignored) ||
                        memmem(text.data, text.size, DFLOAT_SECTION, strlen(DFLOAT_SECTION));
    arena_release(&arena);
    return may_be;
}

bool is_dfloat_model(const char *path)
{
    char file[FILENAME_MAX];
    snprintf(file, sizeof file, "%s%s", path, path_is_folder(path) ? "/" DFLOAT_CONFIG_NAME : "");
    const size_t length = strlen(file), name_length = strlen(DFLOAT_CONFIG_NAME);
    return length >= name_length && strcmp(file + length - name_length, DFLOAT_CONFIG_NAME) == 0 &&
           file_passes(file, may_be_config);
}
