/* What a command line can say, and the readers of each kind of value. */
#pragma once

#include "conformance/suite.h"
#include "conformance/vectors/write_case.h"
#include "harness/convert.h"
#include "harness/test.h"

typedef PathList TextList;
typedef LIST(InputFile) InputFileList;
typedef LIST(InputShape) InputShapeList;

typedef struct {
    bool is_given;
    uint64_t value;
} SeedChoice;

/* Zero stands for an option that was not given. */
typedef struct {
    const char *command;
    TextList operands;
    TextList essential_options; /* those that are not incidental, a word each */
    bool help;

    int threads;
    Level level;
    SeedChoice seed;

    const char *backend, *output_folder;
    bool precise, dump, profile;
    InputFileList input_files;
    InputShapeList input_shapes;
    ModelChoices choices;

    const char *output_file;
    const char *config_file;
    VersionChoice version;

    TextList backends;
    Strictness strictness;
    const char *filter, *only_case, *last_report;
    ReportFiles files;
    Shard shard;
    int jobs;
    double timeout, reference_timeout;

    size_t max_runs;

    Contents contents;
    const char *results_folder;

    const char *original;
} Arguments;

/* One option's value, on its way into a member of Arguments. */
typedef struct {
    const char *text;
    void *field;
    Arena *arena;
} Argument;

/* Each comment gives the type of the field. */
typedef bool ValueReader(Argument argument, Error *error);

ValueReader read_flag;        /* bool */
ValueReader read_text;        /* const char * */
ValueReader read_text_item;   /* TextList */
ValueReader read_count;       /* int, a number of threads or processes */
ValueReader read_run_count;   /* size_t */
ValueReader read_seed;        /* SeedChoice */
ValueReader read_seconds;     /* double */
ValueReader read_decibels;    /* double */
ValueReader read_extras;      /* bool[EXTRA_COUNT] */
ValueReader read_shard;       /* Shard */
ValueReader read_level;       /* Level */
ValueReader read_version;     /* VersionChoice */
ValueReader read_limit;       /* none: it goes into the environment */
ValueReader read_input_file;  /* InputFileList */
ValueReader read_input_shape; /* InputShapeList */

/* What the options say about loading a case, and about generating a suite. */
CaseOptions case_options_of(const Arguments *arguments);
SuiteOptions suite_options_of(const Arguments *arguments);

/* For a command that runs nothing, and so has no other use for a seed. */
bool check_seed_is_for_weights(const Arguments *arguments, Error *error);

/* All but the backends. From here on, an interruption only ends the test. */
bool test_options_of(Arena *arena, const Arguments *arguments, TestOptions *options, Error *error);
