#include "harness/backends/exchange.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/suggest.h"
#include "formats/descriptor.h"
#include "formats/model.h"
#include "formats/npy.h"
#include "formats/raw.h"
#include "harness/exit_status.h"
#include "harness/workers/subprocess.h"

enum { DESCRIPTOR, GRAPH, OUTPUT_FOLDER, PLACEHOLDER_COUNT };
static const char *const PLACEHOLDERS[] = {"{descriptor}", "{graph}", "{output_dir}"};

enum { EXIT_DECLINED = 77 };

typedef struct {
    const Runner *runner;
    const Graph *graph;
    const Buffers *buffers;
    Arena arena;
    Error *error;
    const char *folder;
    const char *paths[PLACEHOLDER_COUNT];
    Descriptor descriptor;
} Exchange;

/* The command */

/* The one that `text` begins with, or -1. */
static int placeholder_at(const char *text)
{
    for (int i = 0; i < PLACEHOLDER_COUNT; i++)
        if (strncmp(text, PLACEHOLDERS[i], strlen(PLACEHOLDERS[i])) == 0)
            return i;
    return -1;
}

/* Other braces are left alone, since an argument may be a script. */
bool check_placeholders(const char *argument, Error *error)
{
    for (const char *brace = argument; (brace = strchr(brace, '{')); brace++) {
        char word[32];
        snprintf(word, sizeof word, "%.*s", (int)strcspn(brace, "}") + 1, brace);
        Suggestion suggestion = {.word = word};
        for (int i = 0; i < PLACEHOLDER_COUNT; i++)
            suggestion_consider(&suggestion, PLACEHOLDERS[i]);
        const bool is_variable = brace > argument && brace[-1] == '$';
        if (*suggestion.text && !is_variable && placeholder_at(brace) < 0)
            return FAIL(error, STATUS_BAD_INPUT, "unknown placeholder '%s'%s", word,
                        suggestion.text);
    }
    return true;
}

static const char *expand(Exchange *exchange, const char *argument)
{
    const char *done = "", *rest = argument;
    for (const char *next = rest; done && *next;) {
        const int which = placeholder_at(next);
        if (which < 0) {
            next++;
            continue;
        }
        done = arena_printf(&exchange->arena, exchange->error, "%s%.*s%s", done, (int)(next - rest),
                            rest, exchange->paths[which]);
        rest = next += strlen(PLACEHOLDERS[which]);
    }
    return done ? arena_printf(&exchange->arena, exchange->error, "%s%s", done, rest) : NULL;
}

static bool run_program(Exchange *exchange, const Backend *backend)
{
    const Runner *runner = exchange->runner;
    Error *error = exchange->error;
    size_t count = 1;
    while (runner->command[count])
        count++;
    const char **argv =
        arena_copy(&exchange->arena, runner->command, count + 1, sizeof *argv, error);
    bool ok = argv;
    for (size_t i = 1; ok && i < count; i++)
        ok = (argv[i] = expand(exchange, argv[i]));

    const Subprocess program = {argv, runner->environment, .folder = runner->folder,
                                .echo = backend->log, .time_limit = backend->timeout};
    Ending ending;
    if (!ok || !subprocess_run(&program, &ending, error))
        return false;
    if (ending.status == EXIT_ILLEGAL)
        return FAIL(error, STATUS_ILLEGAL, "the program %s: it calls the graph illegal",
                    ending.cause);
    if (ending.status == EXIT_DECLINED)
        return FAIL(error, STATUS_UNSUPPORTED, "the program %s: it does not support the graph",
                    ending.cause);
    if (ending.status == EXIT_UNPREDICTABLE && runner->says_unpredictable)
        return FAIL(error, STATUS_UNPREDICTABLE, "the program %s: it calls the graph unpredictable",
                    ending.cause);
    return ending.status == EXIT_OK || FAIL(error, STATUS_SYSTEM, "the program %s", ending.cause);
}

/* What the program reads */

static bool write_tensor(Exchange *exchange, const char *name, const Tensor *tensor)
{
    Error *error = exchange->error;
    const char *path = path_join(&exchange->arena, exchange->folder, name, error);
    return path && (exchange->runner->raw_tensors
                        ? file_write(path, (Bytes){tensor->data, tensor_bytes(tensor)}, error)
                        : npy_write(path, tensor, exchange->graph->version, error));
}

static bool name_files(Exchange *exchange, const char *role, const ValueList *values,
                       NamedTensors *files)
{
    const char *extension = exchange->runner->raw_tensors ? "bin" : "npy";
    for (size_t i = 0; i < values->count; i++)
        if (!descriptor_add_file(&exchange->arena, &exchange->descriptor, files, role,
                                 values->items[i]->name, extension, exchange->error))
            return false;
    return true;
}

static bool write_invocation(Exchange *exchange, const Tensor *inputs)
{
    const Block *block = graph_main(exchange->graph);
    DescribedRun run = {0};
    bool ok = name_files(exchange, "input", &block->inputs, &run.inputs) &&
              name_files(exchange, "result", &block->outputs, &run.outputs);
    for (size_t i = 0; ok && i < run.inputs.count; i++)
        ok = write_tensor(exchange, run.inputs.items[i].file, &inputs[i]);
    return ok && LIST_PUSH(&exchange->arena, &exchange->descriptor.runs, run, exchange->error);
}

static bool write_descriptor(const Exchange *exchange)
{
    OutputFile file;
    if (!output_open(&file, exchange->paths[DESCRIPTOR], exchange->error))
        return false;
    if (descriptor_print(&exchange->descriptor, file.stream, exchange->error))
        return output_commit(&file, exchange->error);
    output_discard(&file);
    return false;
}

static bool write_case(Exchange *exchange)
{
    const char *const names[] = {CASE_DESCRIPTOR_NAME, exchange->descriptor.model_file, "results"};
    Error *error = exchange->error;
    bool ok = (exchange->folder = folder_temporary(&exchange->arena, error));
    for (int i = 0; ok && i < PLACEHOLDER_COUNT; i++)
        ok = (exchange->paths[i] = path_join(&exchange->arena, exchange->folder, names[i], error));
    for (size_t i = 0; ok && i < exchange->buffers->invocation_count; i++)
        ok = write_invocation(exchange, exchange->buffers->inputs[i]);
    return ok && model_write(exchange->graph, exchange->paths[GRAPH], error) &&
           write_descriptor(exchange) && folder_create(exchange->paths[OUTPUT_FOLDER], error);
}

/* What it writes */

static bool read_result(Exchange *exchange, const char *name, const Value *value, Tensor *output)
{
    const char *folder = exchange->paths[OUTPUT_FOLDER];
    const char *path = path_join(&exchange->arena, folder, name, exchange->error);
    if (!path)
        return false;
    if (access(path, F_OK) != 0)
        return FAIL(exchange->error, STATUS_FAULTY, "output '%s': the program did not write %s",
                    value->name, name);
    bool (*read)(const char *, Tensor *, Error *) =
        is_unsigned_result(value) ? npy_read_signless : npy_read;
    Tensor result = {output->type, output->shape, NULL};
    Error fault;
    if (!(exchange->runner->raw_tensors ? raw_read_bytes : read)(path, &result, &fault)) {
        if (fault.is_shortage)
            return FAIL_OUT_OF_MEMORY(exchange->error);
        /* The folder's name is random, and it is about to go. */
        const bool has_path = strncmp(fault.message, path, strlen(path)) == 0;
        return FAIL(exchange->error,
                    result_lacks_room(output, &fault) ? STATUS_LIMIT : STATUS_FAULTY,
                    "output '%s': %s", value->name,
                    fault.message + (has_path ? strlen(path) - strlen(name) : 0));
    }
    memcpy(output->data, result.data, tensor_bytes(output));
    tensor_free(&result);
    return true;
}

static bool read_results(Exchange *exchange)
{
    const ValueList *values = &graph_main(exchange->graph)->outputs;
    for (size_t i = 0; i < exchange->descriptor.runs.count; i++)
        for (size_t k = 0; k < values->count; k++)
            if (!read_result(exchange, exchange->descriptor.runs.items[i].outputs.items[k].file,
                             values->items[k], &exchange->buffers->outputs[i][k]))
                return false;
    return true;
}

bool exchange_execute(const Backend *backend, const Graph *graph, const Buffers *buffers,
                      Error *error)
{
    Exchange exchange = {backend->settings, graph, buffers, .error = error,
                         .descriptor.model_file = backend->graph_file};
    const bool ok =
        write_case(&exchange) && run_program(&exchange, backend) && read_results(&exchange);
    arena_release(&exchange.arena);
    return ok;
}
