/* What the adapters for compilers of MLIR text share: finding and running their tools, putting
 * graphs into one module, and getting past the graphs that make a batch fail. */
#pragma once

#include "harness/backend.h"
#include "harness/workers/subprocess.h"

#define COMPILER_MODULE_NAME "graphs.mlir"

typedef struct {
    BatchEntry *entry;
    char function[16]; /* its graph's name in the module */
    Bytes text;        /* its part of the module */
    bool is_blamed;    /* a tool's error points into that text */
} Unit;

/* One try at compiling and running some graphs together. */
typedef struct {
    const Backend *backend;
    Unit *units;
    size_t count;
    const char *folder; /* for files, until the try ends */
    const char *module; /* the file with the text of the units */
    FILE *log;          /* for what the tools print; or NULL */
    Arena *arena;
    Error *error;
} Build;

/* The backend's settings start with this. */
typedef struct {
    /* Writes the code that calls the unit's graph. */
    void (*write_caller)(const Unit *unit, FILE *stream);
    /* Writes what the module needs after all units. May be NULL. */
    void (*write_ending)(const Build *build, FILE *stream);
    /* Fills the outputs and sets `has_run`. A graph without invocations is only checked. */
    bool (*run)(Build *build);
    /* Only graphs that agree in this may share a module. May be NULL. */
    bool (*stands_apart)(const Graph *graph);
} Compiler;

extern const BackendCalls COMPILER_CALLS;

/* An exit status of 1 is reported as `refusal`, and any other failure as a crash. */
bool build_run_tool(Build *build, Subprocess tool, Status refusal);

/* Prints the types of the values, `repeats` times over, with commas between them. */
void compiler_print_types(FILE *stream, const ValueList *values, size_t repeats);

/* Prints the names of `count` values, which are %t and a number from `first` on. */
void compiler_print_values(FILE *stream, size_t first, size_t count);

/* Prints a line that calls the unit's graph, on values that are named as above. */
void compiler_print_call(FILE *stream, const Unit *unit, size_t first_input, size_t first_output);

/* Takes the tensor's bytes from a tool's result, where the bits beyond a type's width are garbage.
 */
void compiler_take_output(Tensor *tensor, const uint8_t *bytes);

/* The program in the folder that the environment variable `setting` names. If that is not set, the
 * one on PATH, or else in `usual_folder` unless that is NULL. */
const char *compiler_find_tool(Arena *arena, const char *name, const char *setting,
                               const char *usual_folder, Error *error);

/* The first file that matches `pattern` from the folder above that of `program`, after links are
 * followed. If there is none, STATUS_UNSUPPORTED. */
const char *compiler_find_beside(Arena *arena, const char *program, const char *pattern,
                                 Error *error);

/* Turns a failure to find a tool into the backend's obstacle. False for any other failure. */
bool compiler_is_missing(Arena *arena, Backend *backend, const Error *search, const char *advice,
                         Error *error);
