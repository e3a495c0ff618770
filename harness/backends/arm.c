/* Arm's tosa_reference_model, from the PyPI package tosa-tools. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "harness/backends/adapters.h"
#include "harness/backends/claims.h"
#include "harness/backends/exchange.h"
#include "harness/workers/subprocess.h"

#define MODEL "tosa_reference_model"
#define SETTING "TOSACHECK_ARM"

static bool file_contains(const char *path, const char *text)
{
    Arena arena = {0};
    Error error;
    Bytes content;
    const bool found = file_map(&arena, path, &content, &error) && content.size > 0 &&
                       memmem(content.data, content.size, text, strlen(text));
    arena_release(&arena);
    return found;
}

/* Our drop-in has the same name. Any copy of it holds this very text. */
static bool is_not_ours(const char *path)
{
    return !file_contains(path, "a program with this text is tosacheck");
}

/* pip installs a Python script that takes far longer to start than the program that it runs. */
static const char *behind_script(Arena *arena, const char *path, Error *error)
{
    char *script = file_contains(path, "tosa_tools_cli") ? realpath(path, NULL) : NULL;
    if (!script)
        return path;
    *strrchr(script, '/') = '\0';
    const char *pattern =
        arena_printf(arena, error, "%s/../lib/python3*/*-packages/bin/" MODEL, script);
    free(script);
    if (!pattern)
        return NULL;
    glob_t found;
    if (glob(pattern, 0, NULL, &found) == 0 && found.gl_pathc == 1)
        path = arena_printf(arena, error, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

/* The model runs only one invocation, and cannot save its variables for the next. */
static bool execute(const Backend *backend, const Graph *graph, const Buffers *buffers,
                    Error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < buffers->invocation_count; i++)
        ok = exchange_execute(
            backend, graph,
            &(Buffers){1, &buffers->inputs[i], &buffers->outputs[i], buffers->need_no_run}, error);
    return ok;
}

static bool set_runner(Arena *arena, const char *program, Backend *backend, Error *error)
{
    static const char *const ENVIRONMENT[] = {"TOSA_MODEL_NO_BACKTRACE=1",
                                              NULL}; /* or it starts gdb */
    const char *const command[] = {behind_script(arena, program, error), "--test_desc={descriptor}",
                                   "--output_dir={output_dir}", "--tosa_level=EIGHTK", NULL};
    const Runner runner = {arena_copy(arena, command, COUNT_OF(command), sizeof *command, error),
                           ENVIRONMENT, .says_unpredictable = true};
    backend->settings = arena_copy(arena, &runner, 1, sizeof runner, error);
    return command[0] && runner.command && backend->settings &&
           LIST_PUSH(arena, &backend->files, command[0], error);
}

bool arm_adapter_open(Arena *arena, Backend *backend, Error *error)
{
    static const BackendCalls CALLS = {.execute = execute};
    *backend = OUTSIDE_BACKEND;
    backend->name = "arm";
    backend->description = "Arm's " MODEL;
    backend->features = ALL_FEATURES & ~EXT_VARIABLE;
    backend->calls = &CALLS;

    const char *setting = getenv(SETTING);
    Error absence;
    const char *program =
        program_choose(arena, setting && *setting ? setting : MODEL, is_not_ours, &absence);
    if (program && is_not_ours(program))
        return set_runner(arena, program, backend, error);
    backend->obstacle = arena_printf(
        arena, error, "%s; run 'pip install tosa-tools', or set " SETTING " to Arm's " MODEL,
        program ? SETTING " names tosacheck itself" : absence.message);
    return backend->obstacle;
}
