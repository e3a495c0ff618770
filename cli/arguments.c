#include "cli/arguments.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/process.h"
#include "harness/backends/built_in.h"

enum { MAX_COUNT = 1024 };

/* Reads decimal digits and moves past them. strtoull alone would accept spaces and a sign. */
static bool scan_number(const char **text, uint64_t low, uint64_t high, uint64_t *number)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    errno = 0;
    *number = strtoull(*text, &end, 10);
    *text = end;
    return errno == 0 && *number >= low && *number <= high;
}

static bool scan_character(const char **text, char wanted)
{
    const bool found = **text == wanted;
    *text += found;
    return found;
}

bool read_flag(Argument argument, Error *error)
{
    (void)error;
    *(bool *)argument.field = true;
    return true;
}

bool read_text(Argument argument, Error *error)
{
    (void)error;
    *(const char **)argument.field = argument.text;
    return true;
}

bool read_text_item(Argument argument, Error *error)
{
    TextList *list = argument.field;
    return LIST_PUSH(argument.arena, list, argument.text, error);
}

bool read_count(Argument argument, Error *error)
{
    uint64_t count;
    if (!scan_number(&argument.text, 1, MAX_COUNT, &count) || *argument.text)
        return FAIL(error, STATUS_BAD_INPUT, "expected a whole number from 1 to %d", MAX_COUNT);
    *(int *)argument.field = (int)count;
    return true;
}

bool read_run_count(Argument argument, Error *error)
{
    uint64_t count;
    if (!scan_number(&argument.text, 1, INT32_MAX, &count) || *argument.text)
        return FAIL(error, STATUS_BAD_INPUT, "expected a whole number from 1 to %d", INT32_MAX);
    *(size_t *)argument.field = (size_t)count;
    return true;
}

bool read_seed(Argument argument, Error *error)
{
    SeedChoice *seed = argument.field;
    seed->is_given = true;
    if (!scan_number(&argument.text, 0, UINT64_MAX, &seed->value) || *argument.text)
        return FAIL(error, STATUS_BAD_INPUT, "expected a whole number from 0 to 2^64 - 1");
    return true;
}

static bool read_positive(Argument argument, const char *unit, Error *error)
{
    char *end;
    const double number = strtod(argument.text, &end);
    const bool is_decimal = !argument.text[strspn(argument.text, "0123456789.")];
    if (!is_decimal || *end || number <= 0 || !isfinite(number))
        return FAIL(error, STATUS_BAD_INPUT, "expected a positive number of %s", unit);
    *(double *)argument.field = number;
    return true;
}

bool read_seconds(Argument argument, Error *error)
{
    return read_positive(argument, "seconds", error);
}

bool read_decibels(Argument argument, Error *error)
{
    return read_positive(argument, "decibels", error);
}

bool read_extras(Argument argument, Error *error)
{
    bool *wanted = argument.field;
    char *rest = arena_printf(argument.arena, error, "%s", argument.text);
    if (!rest)
        return false;
    while (rest) {
        const char *name = strsep(&rest, ",");
        Extra extra = 0;
        while (extra < EXTRA_COUNT && strcasecmp(name, EXTRA_NAMES[extra]) != 0)
            extra++;
        if (extra == EXTRA_COUNT)
            return FAIL(error, STATUS_BAD_INPUT, "expected mlir, bin, c or hex, not '%s'", name);
        wanted[extra] = true;
    }
    return true;
}

bool read_shard(Argument argument, Error *error)
{
    const char *text = argument.text;
    uint64_t number, count;
    if (!scan_number(&text, 1, UINT32_MAX, &number) || !scan_character(&text, '/') ||
        !scan_number(&text, number, UINT32_MAX, &count) || *text)
        return FAIL(error, STATUS_BAD_INPUT, "expected I/N with I from 1 to N, such as 2/8");
    *(Shard *)argument.field = (Shard){number, count};
    return true;
}

bool read_level(Argument argument, Error *error)
{
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        if (strcasecmp(argument.text, LEVEL_NAMES[level]) == 0) {
            *(Level *)argument.field = level;
            return true;
        }
    }
    return FAIL(error, STATUS_BAD_INPUT, "expected none or 8k");
}

bool read_version(Argument argument, Error *error)
{
    Version version;
    if (!version_named(argument.text, &version, error))
        return false;
    *(VersionChoice *)argument.field = (VersionChoice){true, version};
    return true;
}

bool read_limit(Argument argument, Error *error)
{
    return process_set_limits(argument.text, error);
}

/* The text before `equals`, which points into the argument or is NULL. */
static const char *name_before(Argument argument, const char *equals, const char *form,
                               Error *error)
{
    if (equals && equals != argument.text && equals[1])
        return arena_printf(argument.arena, error, "%.*s", (int)(equals - argument.text),
                            argument.text);
    error_set(error, STATUS_BAD_INPUT, "expected %s", form);
    return NULL;
}

bool read_input_file(Argument argument, Error *error)
{
    const char *equals = strchr(argument.text, '=');
    const char *name = name_before(argument, equals, "NAME=FILE.npy", error);
    InputFileList *list = argument.field;
    return name && LIST_PUSH(argument.arena, list, ((InputFile){name, equals + 1}), error);
}

static bool scan_shape(const char *text, Shape *shape)
{
    do {
        uint64_t size;
        if (shape->rank == MAX_RANK || !scan_number(&text, 1, INT64_MAX, &size))
            return false;
        shape->dims[shape->rank++] = (Dim)size;
    } while (scan_character(&text, 'x'));
    return !*text;
}

bool read_input_shape(Argument argument, Error *error)
{
    static const char FORM[] = "a name and positive sizes, such as NAME=1x3x224x224";
    const char *equals = strrchr(argument.text, '=');
    InputShape input = {.name = name_before(argument, equals, FORM, error)};
    if (!input.name)
        return false;
    if (!scan_shape(equals + 1, &input.shape))
        return FAIL(error, STATUS_BAD_INPUT, "expected %s", FORM);
    InputShapeList *list = argument.field;
    return LIST_PUSH(argument.arena, list, input, error);
}

CaseOptions case_options_of(const Arguments *arguments)
{
    return (CaseOptions){.level = arguments->level,
                         .seed = arguments->seed.value,
                         .choices = arguments->choices,
                         .input_files = arguments->input_files.items,
                         .input_file_count = arguments->input_files.count,
                         .input_shapes = arguments->input_shapes.items,
                         .input_shape_count = arguments->input_shapes.count};
}

SuiteOptions suite_options_of(const Arguments *arguments)
{
    return (SuiteOptions){.has_seed = arguments->seed.is_given,
                          .seed = arguments->seed.value,
                          .has_version = arguments->version.is_given,
                          .version = arguments->version.version,
                          .level = arguments->level,
                          .log = stderr};
}

bool check_seed_is_for_weights(const Arguments *arguments, Error *error)
{
    return !arguments->seed.is_given || arguments->choices.synthetic_weights ||
           FAIL(error, STATUS_BAD_INPUT,
                "%s runs nothing, so --seed applies only with --synthetic-weights",
                arguments->command);
}

/* Files are left out, since shards may keep them in different places. */
static const char *with_model_settings(Arena *arena, const char *settings,
                                       const Arguments *arguments, Error *error)
{
    for (size_t i = 0; settings && i < arguments->input_shapes.count; i++) {
        const InputShape *input = &arguments->input_shapes.items[i];
        settings = arena_printf(arena, error, "%s, shape of %s %s", settings, input->name,
                                shape_text(&input->shape).text);
    }
    for (size_t i = 0; settings && i < arguments->input_files.count; i++)
        settings = arena_printf(arena, error, "%s, data for %s", settings,
                                arguments->input_files.items[i].name);
    const ModelChoices *choices = &arguments->choices;
    if (settings && choices->function)
        settings = arena_printf(arena, error, "%s, function %s", settings, choices->function);
    return settings ? arena_printf(arena, error, "%s%s%s%s%s%s", settings,
                                   choices->weights ? ", given weights" : "",
                                   choices->shapes ? ", given shapes" : "",
                                   choices->layers ? ", given layers" : "",
                                   choices->synthetic_weights ? ", synthetic weights" : "",
                                   choices->integer_only ? ", integer only" : "")
                    : NULL;
}

static const char *settings_of(Arena *arena, const Arguments *arguments, Error *error)
{
    char seed[24] = "default";
    if (arguments->seed.is_given)
        snprintf(seed, sizeof seed, "%" PRIu64, arguments->seed.value);
    const VersionChoice choice = arguments->version;
    return arena_printf(arena, error, "seed %s, version %s, level %s, exact %s, min-sqnr %.17g",
                        seed, choice.is_given ? VERSION_NAMES[choice.version] : "default",
                        LEVEL_NAMES[arguments->level], arguments->strictness.exact ? "yes" : "no",
                        arguments->strictness.min_sqnr);
}

static bool list_named_files(Arena *arena, const Arguments *arguments, PathList *files,
                             Error *error)
{
    const ModelChoices *choices = &arguments->choices;
    const char *const chosen[] = {choices->weights, choices->shapes, choices->layers};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(chosen); i++)
        ok = !chosen[i] || LIST_PUSH(arena, files, chosen[i], error);
    for (size_t i = 0; ok && i < arguments->input_files.count; i++)
        ok = LIST_PUSH(arena, files, arguments->input_files.items[i].file, error);
    return ok;
}

bool test_options_of(Arena *arena, const Arguments *arguments, TestOptions *options, Error *error)
{
    *options = (TestOptions){
        .reference = &REFERENCE_BACKEND,
        .strictness = arguments->strictness,
        .filter = arguments->filter,
        .only_case = arguments->only_case,
        .last_report = arguments->last_report,
        .shard = arguments->shard,
        .jobs = arguments->jobs,
        .threads = arguments->threads,
        .timeout = arguments->timeout,
        .reference_timeout = arguments->reference_timeout,
        .log = report_files_log(&arguments->files),
        .progress = stderr,
        .files = arguments->files,
        .recipe = {.program = program_invocation_name,
                   .command = arguments->command,
                   .operands = arguments->operands,
                   .options = arguments->essential_options,
                   .needs_all_operands = arguments->version.is_given},
        .settings =
            with_model_settings(arena, settings_of(arena, arguments, error), arguments, error),
    };
    return options->settings && list_named_files(arena, arguments, &options->named_files, error) &&
           process_catch_interruptions(&options->stop, error);
}
