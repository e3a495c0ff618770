#include "harness/cases/output_names.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"

enum { LONGEST_STEM = 200 }; /* file systems allow 255 bytes */

static bool is_taken(const OutputNames *names, const char *file)
{
    return names_find(&names->files, file) || names_find(&names->folders, file);
}

char *name_in_lower_case(Arena *arena, const char *file, Error *error)
{
    char *lower = arena_printf(arena, error, "%s", file);
    for (char *c = lower; c && *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return lower;
}

static bool take(OutputNames *names, NameTable *table, char *path, Error *error)
{
    char *lower = name_in_lower_case(names->arena, path, error);
    return lower && names_put(table, names->arena, path, path, error) &&
           names_put(&names->in_any_case, names->arena, lower, path, error);
}

static bool check_free(bool is_free, const char *file, Error *error)
{
    return is_free ||
           FAIL(error, STATUS_BAD_INPUT, "the output file '%s' collides with another", file);
}

static bool claim(OutputNames *names, char *file, Error *error)
{
    for (const char *slash = strchr(file, '/'); slash; slash = strchr(slash + 1, '/')) {
        char *folder = arena_printf(names->arena, error, "%.*s", (int)(slash - file), file);
        if (!folder || !check_free(!names_find(&names->files, folder), file, error) ||
            !take(names, &names->folders, folder, error))
            return false;
    }
    return check_free(!is_taken(names, file), file, error) &&
           take(names, &names->files, file, error);
}

const char *output_names_claim(OutputNames *names, const char *file, Error *error)
{
    const char *last_part = basename(file);
    if (!path_stays_inside(file) || !*last_part || strcmp(last_part, ".") == 0 ||
        strlen(file) >= FILENAME_MAX) {
        error_set(error, STATUS_BAD_INPUT,
                  "the output file '%.200s' does not name a file inside the output folder", file);
        return NULL;
    }
    char *plain = path_tidy(names->arena, file, error);
    return plain && claim(names, plain, error) ? plain : NULL;
}

const char *output_names_invent(OutputNames *names, const char *prefix, const char *tensor,
                                Error *error)
{
    static const char SAFE[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    char stem[LONGEST_STEM + 1];
    snprintf(stem, sizeof stem, "%s", *tensor ? tensor : "output");
    for (char *c = stem; *c; c++)
        if (!strchr(SAFE, *c) || (c == stem && (*c == '.' || *c == '-')))
            *c = '_';

    char *file = arena_printf(names->arena, error, "%s%s.npy", prefix, stem);
    for (size_t number = names->files.count + 1; file; number++) {
        const char *lower = name_in_lower_case(names->arena, file, error);
        if (!lower || !names_find(&names->in_any_case, lower))
            return lower && claim(names, file, error) ? file : NULL;
        file = arena_printf(names->arena, error, "%s%s-%zu.npy", prefix, stem, number);
    }
    return NULL;
}

bool is_intermediate(const Value *value)
{
    return !op_is_constant(value->producer->op);
}

const char *output_names_intermediate(OutputNames *names, const Block *block, const Value *value,
                                      Error *error)
{
    const char *stem = block == graph_main(block->graph)
                           ? value->name
                           : arena_printf(names->arena, error, "%s.%s", block->name, value->name);
    return stem ? output_names_invent(names, "intermediates/", stem, error) : NULL;
}
