#include "cli/command.h"

#include <string.h>

#include "base/suggest.h"
#include "cli/process.h"

typedef struct {
    const Command *command;
    char *const *words; /* those still to be read */
    uint64_t given;     /* a bit for each option */
    Arena *arena;
    Arguments *arguments;
} Parser;

const Option LIMIT_OPTION = {"--limit", "NAME=VALUE", "change a limit that a refusal has named",
                             read_limit, .repeats = true};

bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static const Option *find_option(const Command *command, const char *name, Error *error)
{
    Suggestion suggestion = {.word = name};
    if (strcmp(name, LIMIT_OPTION.name) == 0)
        return &LIMIT_OPTION;
    suggestion_consider(&suggestion, LIMIT_OPTION.name);
    suggestion_consider(&suggestion, "--help");
    for (size_t i = 0; i < command->option_count; i++) {
        if (strcmp(name, command->options[i].name) == 0)
            return &command->options[i];
        suggestion_consider(&suggestion, command->options[i].name);
    }
    error_set(error, STATUS_BAD_INPUT, "unknown option '%s'%s (see 'tosacheck %s --help')", name,
              suggestion.text, command->name);
    return NULL;
}

/* `value` comes in as what followed an equals sign, or NULL. */
static bool take_value(Parser *parser, const Option *option, const char **value, Error *error)
{
    if (!option->value_name)
        return !*value || FAIL(error, STATUS_BAD_INPUT, "%s takes no value", option->name);
    /* An option in the value's place means that the value was forgotten. */
    if (!*value && *parser->words && strncmp(*parser->words, "--", 2) != 0)
        *value = *parser->words++;
    if (!*value || !**value)
        return FAIL(error, STATUS_BAD_INPUT, "%s needs a value: %s %s", option->name, option->name,
                    option->value_name);
    return true;
}

static bool keep_option(Parser *parser, const char *name, const char *value, Error *error)
{
    const char *word = value ? arena_printf(parser->arena, error, "%s=%s", name, value) : name;
    return word && LIST_PUSH(parser->arena, &parser->arguments->essential_options, word, error);
}

static bool parse_option(Parser *parser, const char *word, Error *error)
{
    const size_t length = strcspn(word, "=");
    const char *name = arena_printf(parser->arena, error, "%.*s", (int)length, word);
    const Option *option = name ? find_option(parser->command, name, error) : NULL;
    const char *value = word[length] ? word + length + 1 : NULL;
    if (!option || !take_value(parser, option, &value, error))
        return false;

    const uint64_t bit = option->repeats ? 0 : UINT64_C(1) << (option - parser->command->options);
    if (parser->given & bit)
        return FAIL(error, STATUS_BAD_INPUT, "%s is given twice", name);
    parser->given |= bit;

    if (!option->is_incidental && !keep_option(parser, name, value, error))
        return false;

    const Argument argument = {value, (char *)parser->arguments + option->offset, parser->arena};
    return option->read(argument, error) || FAIL_IN(error, "%s '%s'", name, value ? value : "");
}

static bool check_operands(const Command *command, const TextList *operands, Error *error)
{
    if (operands->count < command->min_operands)
        return FAIL(error, STATUS_BAD_INPUT, "%s needs %s (see 'tosacheck %s --help')",
                    command->name, command->operands, command->name);
    if (operands->count > command->max_operands)
        return FAIL(error, STATUS_BAD_INPUT, "unexpected argument '%s' (see 'tosacheck %s --help')",
                    operands->items[command->max_operands], command->name);
    return true;
}

bool command_parse(const Command *command, char *const *words, Arena *arena, Arguments *arguments,
                   Error *error)
{
    Parser parser = {command, words, 0, arena, arguments};
    *arguments = (Arguments){.command = command->name};
    bool options_ended = false;
    while (*parser.words && !arguments->help) {
        const char *word = *parser.words++;
        if (options_ended || word[0] != '-') {
            if (!LIST_PUSH(arena, &arguments->operands, word, error))
                return false;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (asks_for_help(word)) {
            arguments->help = true;
        } else if (!parse_option(&parser, word, error)) {
            return false;
        }
    }
    return arguments->help || (check_operands(command, &arguments->operands, error) &&
                               process_apply_limits(arguments->threads, error));
}
