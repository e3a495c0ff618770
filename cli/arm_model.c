#include "cli/arm_model.h"

#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "base/version.h"
#include "cli/command.h"
#include "cli/process.h"
#include "harness/arm/model.h"

/* Arm's model ends so after its help, and after a command line that it cannot parse. */
#define EXIT_USAGE EXIT_UNPREDICTABLE

typedef struct {
    ArmOptions run;
    const char *logfile, *custom_op_lib_path, *unused;
    bool help, version;
} Settings;

/* As in Arm's model, an empty value is no value. */
static bool read_optional(Argument argument, Error *error)
{
    argument.text = argument.text && *argument.text ? argument.text : NULL;
    return read_text(argument, error);
}

static bool read_switch(Argument argument, Error *error)
{
    const char *text = argument.text;
    if (!*text || text[strspn(text, "0123456789")])
        return FAIL(error, STATUS_BAD_INPUT, "expected 0 or 1");
    *(bool *)argument.field = text[strspn(text, "0")];
    return true;
}

static bool read_arm_level(Argument argument, Error *error)
{
    const bool is_8k = strcmp(argument.text, "EIGHTK") == 0;
    *(Level *)argument.field = is_8k ? LEVEL_8K : LEVEL_NONE;
    return is_8k || strcmp(argument.text, "NONE") == 0 ||
           FAIL(error, STATUS_BAD_INPUT, "expected NONE or EIGHTK");
}

static bool read_format(Argument argument, Error *error)
{
    enum { LONGEST = 99 };
    char *end;
    const unsigned long width = strtoul(argument.text, &end, 10);
    const unsigned long precision = *end == '.' ? strtoul(end + 1, &end, 10) : 6;
    if (*end || width > LONGEST || precision > LONGEST)
        return FAIL(error, STATUS_BAD_INPUT, "expected WIDTH.PRECISION, such as 0.5");
    *(struct NumberFormat *)argument.field = (struct NumberFormat){(int)width, (int)precision};
    return true;
}

typedef struct {
    const char *name;
    const char *value_name; /* NULL if it needs no value */
    const char *help;
    ValueReader *read;
    size_t offset; /* in Settings */
    char letter;
} Flag;

#define RUN(name, value, text, reader) \
    "--" #name, value, text, reader, .offset = offsetof(Settings, run.name)
#define OWN(name, value, text, reader) \
    "--" #name, value, text, reader, .offset = offsetof(Settings, name)
#define UNUSED(name, value, text) \
    "--" #name, value, "no effect: " text, read_optional, .offset = offsetof(Settings, unused)

static const Flag FLAGS[] = {
    {RUN(test_desc, "FILE", "the descriptor (default: desc.json)", read_optional)},
    {RUN(flatbuffer_dir, "DIR", "of the graph and inputs (default: the descriptor's)",
         read_optional)},
    {RUN(output_dir, "DIR", "of the outputs (default: the descriptor's)", read_optional)},
    {RUN(tosa_file, "FILE", "the graph, in any format", read_optional)},
    {RUN(ifm_name, "A,B", "the inputs", read_optional)},
    {RUN(ifm_file, "A,B", "their files", read_optional)},
    {RUN(ofm_name, "A,B", "the outputs", read_optional)},
    {RUN(ofm_file, "A,B", "their files", read_optional)},
    {RUN(variable_name, "A,B", "the variables", read_optional)},
    {RUN(variable_file, "A,B", "their files, written after the run", read_optional)},
    {RUN(initialize_variable_tensor_from_numpy, "0|1", "read those files first", read_switch)},
    {RUN(tosa_level, "NONE|EIGHTK", "(default: EIGHTK from TOSA 1.0, NONE before)",
         read_arm_level)},
    {RUN(validate_only, "0|1", "stop before reading the inputs", read_switch)},
    {RUN(eval, "0|1", "0 stops after reading the inputs", read_switch)},
    {RUN(output_tensors, "0|1", "0 writes no files", read_switch)},
    {RUN(precise_mode, "0|1", "compute and write floats as FP64", read_switch), 'p'},
    {RUN(dump_intermediates, "0|1", "print each operator's results in the log", read_switch)},
    {RUN(fp_format, "W.P", "width and precision of floats there (default: 0.5)", read_format)},
    {OWN(logfile, "FILE", "the log (default: standard error)", read_optional), 'o'},
    {OWN(custom_op_lib_path, "FILE", "refused", read_optional)},
    {UNUSED(operator_fbs, "FILE", "the schemas are built in")},
    {UNUSED(terminate_early, NULL, "a broken REQUIRE always ends the run")},
    {UNUSED(loglevel, "LEVEL", "there is no debug log"), 'l'},
    {UNUSED(debugmask, "MASK", "there is no debug log"), 'd'},
    {OWN(version, NULL, "print the version", read_flag), 'v'},
    {OWN(help, NULL, "print this", read_flag), 'h'},
};

/* Sets `value` to what the word holds besides the flag (--name=value, -xvalue), or to NULL. */
static const Flag *find_flag(const char *word, const char **value)
{
    const size_t length = strcspn(word, "=");
    for (const Flag *flag = FLAGS; flag < FLAGS + COUNT_OF(FLAGS); flag++) {
        if (flag->letter && word[0] == '-' && word[1] == flag->letter) {
            *value = word[2] ? word + 2 : NULL;
            return flag;
        }
        if (strlen(flag->name) == length && strncmp(word, flag->name, length) == 0) {
            *value = word[length] ? word + length + 1 : NULL;
            return flag;
        }
    }
    return NULL;
}

static bool report_unknown(const char *word, Error *error)
{
    Suggestion suggestion = {.word = word};
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++)
        suggestion_consider(&suggestion, FLAGS[i].name);
    return FAIL(error, STATUS_BAD_INPUT,
                "unknown option '%s'%s (see 'tosa_reference_model --help')", word, suggestion.text);
}

/* As in Arm's model, the last of a repeated flag counts, and other words are passed over. */
static bool parse(Arena *arena, char *const *words, Settings *settings, Error *error)
{
    while (*words && strcmp(*words, "--") != 0) {
        const char *word = *words++, *value;
        if (word[0] != '-')
            continue;
        const Flag *flag = find_flag(word, &value);
        if (!flag)
            return report_unknown(word, error);
        if (flag->value_name && !value && !*words)
            return FAIL(error, STATUS_BAD_INPUT, "%s needs a value: %s", flag->name,
                        flag->value_name);
        if (flag->value_name && !value)
            value = *words++;
        if (!flag->read((Argument){value, (char *)settings + flag->offset, arena}, error))
            return FAIL_IN(error, "%s '%s'", flag->name, value);
    }
    return true;
}

static void print_help(void)
{
    puts("usage: tosa_reference_model [OPTION]...\n\n"
         "This is tosacheck, taking the arguments of Arm's TOSA reference model.\n");
    for (const Flag *flag = FLAGS; flag < FLAGS + COUNT_OF(FLAGS); flag++) {
        if (flag->letter)
            printf("  -%c,", flag->letter);
        printf("%s %s %s\n          %s\n", flag->letter ? "" : "     ", flag->name,
               flag->value_name ? flag->value_name : "", flag->help);
    }
    puts("\nExit status: 0 valid, 1 unpredictable or bad usage, 2 illegal graph, 3 any other "
         "error.");
}

static ExitStatus run_with_log(Settings *settings, Error *error)
{
    if (!settings->logfile)
        return arm_model_run(&settings->run, error);
    FILE *log = settings->run.log = fopen(settings->logfile, "we");
    const ExitStatus status = log ? arm_model_run(&settings->run, error) : EXIT_OK;
    const bool is_written = log && !ferror(log);
    if ((log && fclose(log) == 0 && is_written) || status != EXIT_OK)
        return status;
    error_set_errno(error, "%s: cannot write the log", settings->logfile);
    return EXIT_TROUBLE;
}

bool arm_model_is_meant(const char *program, const char *first_word)
{
    const char *value;
    const Flag *flag = first_word ? find_flag(first_word, &value) : NULL;
    const bool is_also_ours = flag && flag->read == read_flag; /* --help and --version */
    return strcmp(basename(program), "tosa_reference_model") == 0 || (flag && !is_also_ours);
}

ExitStatus arm_model_main(Arena *arena, char *const *words, Error *error)
{
    Settings settings = {.run = {.tosa_level = LEVEL_COUNT,
                                 .eval = true,
                                 .output_tensors = true,
                                 .fp_format = {0, 5},
                                 .log = stderr}};
    if (!parse(arena, words, &settings, error))
        return EXIT_USAGE;
    if (settings.help) {
        print_help();
        return EXIT_USAGE;
    }
    if (settings.version) {
        puts("Model version 1.0.2 (tosacheck " TOSACHECK_VERSION ")");
        if (!words[1])
            return EXIT_OK;
    }
    if (settings.custom_op_lib_path) {
        error_set(error, STATUS_UNSUPPORTED,
                  "--custom_op_lib_path: such a library needs the C++ classes of Arm's model; "
                  "register the operator through tosacheck's library instead");
        return EXIT_TROUBLE;
    }
    return process_apply_limits(0, error) ? run_with_log(&settings, error) : EXIT_TROUBLE;
}
