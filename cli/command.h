/* A command is a table of options and a function. Parsing and help both read the table. */
#pragma once

#include "cli/arguments.h"
#include "harness/exit_status.h"

typedef struct {
    const char *name;       /* with its dashes */
    const char *value_name; /* NULL if it takes no value */
    const char *help;
    ValueReader *read;
    size_t offset; /* of its field in Arguments */
    bool repeats;
    bool is_incidental; /* left out of the command that reproduces a failure */
} Option;

#define INTO(field) .offset = offsetof(Arguments, field)
#define INCIDENTAL .is_incidental = true

typedef struct Command {
    const char *name; /* a subcommand's has both words */
    const char *summary;
    const char *operands; /* as the usage line shows them */
    size_t min_operands, max_operands;
    const Option *options;
    size_t option_count; /* at most 64 */
    const char *details; /* what --help says after the options, with an example */
    /* Whatever it puts in `error` is shown to the user. */
    ExitStatus (*execute)(Arena *arena, const Arguments *arguments, Error *error);
    /* In place of operands, options and `execute`. NULL ends them. */
    const struct Command *const *subcommands;
} Command;

extern const Command RUN_COMMAND, TEST_COMMAND, GEN_COMMAND, VERIFY_COMMAND, CONVERT_COMMAND,
    REDUCE_COMMAND, MERGE_COMMAND, INSPECT_COMMAND, BACKENDS_COMMAND, DFLOAT11_COMMAND;

/* Every command has it, besides those of its table. */
extern const Option LIMIT_OPTION;

/* `words` follow the command's name, and end with NULL. The limits then hold. */
bool command_parse(const Command *command, char *const *words, Arena *arena, Arguments *arguments,
                   Error *error);

bool asks_for_help(const char *word);

/* Options that several commands have. */
#define LEVEL_OPTION                                                                      \
    {                                                                                     \
        "--level", "none|8k", "the level whose limits apply (default: none)", read_level, \
            INTO(level)                                                                   \
    }
#define INPUT_SHAPE_OPTION                                                          \
    {                                                                               \
        "--input-shape", "NAME=1x8x8x3", "an input's open shape", read_input_shape, \
            INTO(input_shapes), .repeats = true                                     \
    }
// clang-format off
#define INPUT_OPTION \
    {"--input", "NAME=FILE.npy", "an input's data", read_input_file, INTO(input_files), \
     .repeats = true}
#define MODEL_SEED_OPTION \
    {"--seed", "N", "for seeded inputs and synthetic weights (default: 0)", read_seed, INTO(seed)}
#define SOURCE_MODEL_OPTIONS \
    {"--weights", "PATH", "an init net or MIL weight file; for TOSA, DFloat11 or safetensors", \
     read_text, INTO(choices.weights)}, \
    {"--function", "NAME", "one function of a MIL program, or one layer of a DFloat11 model", \
     read_text, INTO(choices.function)}, \
    {"--layers", "FILE", "the kind, stride and padding of a DFloat11 model's layers", read_text, \
     INTO(choices.layers)}, \
    {"--synthetic-weights", NULL, "seeded values stand in for the weights that are missing", \
     read_flag, INTO(choices.synthetic_weights)}, \
    {"--shapes", "FILE", "the shapes of missing or compressed weights, by name", read_text, \
     INTO(choices.shapes)}, \
    {"--integer-only", NULL, "keep quantized layers in PRO-INT; they are no longer exact", \
     read_flag, INTO(choices.integer_only)}
#define SUITE_SEED_OPTION \
    {"--seed", "N", "for generated data (default: a suite's own, or 0)", read_seed, INTO(seed)}
#define SUITE_VERSION_OPTION \
    {"--tosa-version", "V", "of a suite's cases: 0.60, 0.70, 0.80 or 1.0 (default: its own)", \
     read_version, INTO(version)}
#define THREADS_OPTION \
    {"--threads", "N", "threads to use (default: one for each CPU)", read_count, INTO(threads)}
#define SELECTION_OPTIONS \
    {"--filter", "GLOB", "only cases whose id, or a part between slashes, matches", read_text, \
     INTO(filter), INCIDENTAL}, \
    {"--shard", "I/N", "only part I of N, counted from 1", read_shard, INTO(shard), INCIDENTAL}, \
    {"--jobs", "N", "cases at a time (default: one for each CPU)", read_count, INTO(jobs), INCIDENTAL}
#define REPORT_OPTIONS \
    {"--json", "FILE", "write a JSON report", read_text, INTO(files.json_path), INCIDENTAL}, \
    {"--junit", "FILE", "write a JUnit XML report", read_text, INTO(files.junit_path), \
     INCIDENTAL}, \
    {"--html", "FILE", "write a report as one web page", read_text, INTO(files.html_path), \
     INCIDENTAL}, \
    {"--baseline", "FILE", "known failures: only a change fails the run", read_text, \
     INTO(files.baseline_path), INCIDENTAL}, \
    {"--update-baseline", NULL, "make the baseline expect this run's verdicts", read_flag, \
     INTO(files.updates_baseline), INCIDENTAL}
#define STRICTNESS_OPTIONS \
    {"--exact", NULL, "demand the reference's bits, floats included", read_flag, \
     INTO(strictness.exact)}, \
    {"--min-sqnr", "DB", "the end-to-end limit for a float network (default: by type)", \
     read_decibels, INTO(strictness.min_sqnr)}
#define JUDGING_OPTIONS \
    {"--case", "ID", "only the case with this id", read_text, INTO(only_case), INCIDENTAL}, \
    {"--rerun-failed", "REPORT.json", "only the cases that failed the run of this report", \
     read_text, INTO(last_report), INCIDENTAL}, \
    STRICTNESS_OPTIONS, \
    REPORT_OPTIONS, \
    {"--threads", "N", "threads in each job (default: its share of the CPUs)", read_count, \
     INTO(threads)}, \
    {"--reference-timeout", "SECONDS", "to load a case and run the reference (default: 1800)", \
     read_seconds, INTO(reference_timeout)}, \
    {"--level", "none|8k", "skip graphs beyond this level (default: none)", read_level, INTO(level)}
// clang-format on
