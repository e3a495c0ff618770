#include "harness/report/reproduce.h"

#include <string.h>

#include "base/file.h"
#include "harness/escape.h"

static void print_word(FILE *stream, const char *prefix, const char *word)
{
    static const char PLAIN[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@";
    fputs(prefix, stream);
    if (!word[strspn(word, PLAIN)]) {
        fputs(word, stream);
    } else if (text_is_printable(word)) {
        fputc('\'', stream);
        for (const char *c = word; *c; c++)
            fprintf(stream, *c == '\'' ? "'\\%c'" : "%c", *c);
        fputc('\'', stream);
    } else {
        fputs("$'", stream);
        escape_print(stream, word, ESCAPE_SHELL);
        fputc('\'', stream);
    }
}

static PathList operands_for(const Recipe *recipe, const char *id)
{
    for (size_t i = 0; !recipe->needs_all_operands && i < recipe->operands.count; i++)
        if (path_is_same_file(recipe->operands.items[i], id) &&
            strcmp(basename(recipe->operands.items[i]), basename(id)) == 0)
            return (PathList){.items = &recipe->operands.items[i], .count = 1};
    return recipe->operands;
}

const char *recipe_command(const Recipe *recipe, const char *id, const char *backend, Arena *arena,
                           Error *error)
{
    MemoryFile file;
    if (!memory_file_open(&file, error))
        return NULL;
    print_word(file.stream, "", recipe->program);
    print_word(file.stream, " ", recipe->command);
    const PathList operands = operands_for(recipe, id);
    for (size_t i = 0; i < operands.count; i++)
        print_word(file.stream, operands.items[i][0] == '-' ? " ./" : " ", operands.items[i]);
    for (size_t i = 0; i < recipe->options.count; i++)
        print_word(file.stream, " ", recipe->options.items[i]);
    if (backend)
        print_word(file.stream, " --backend=", backend);
    if (id)
        print_word(file.stream, " --case=", id);

    Bytes text;
    const char *command = memory_file_content(&file, &text, error)
                              ? arena_printf(arena, error, "%s", (const char *)text.data)
                              : NULL;
    memory_file_close(&file);
    return command;
}
