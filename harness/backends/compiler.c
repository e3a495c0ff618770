#include "harness/backends/compiler.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "formats/mlir/dialect.h"
#include "formats/mlir/mlir.h"
#include "formats/mlir/print.h"

static const char ERROR_MARK[] = "error: ";

/* Finding tools */

const char *compiler_find_tool(Arena *arena, const char *name, const char *setting,
                               const char *usual_folder, Error *error)
{
    const char *chosen = getenv(setting);
    const bool is_chosen = chosen && *chosen;
    const char *found = is_chosen ? NULL : program_find(arena, name, error);
    const char *folder = is_chosen ? chosen : usual_folder;
    if (found || !folder)
        return found;
    const char *path = path_join(arena, folder, name, error);
    return path ? program_find(arena, path, error) : NULL;
}

/* So that glob takes each character of a path as it is. */
static const char *quote_for_glob(Arena *arena, const char *path, Error *error)
{
    char *quoted = arena_allocate(arena, strlen(path) + 1, 2, error);
    for (char *to = quoted; to && *path; *to++ = *path++)
        if (strchr("*?[\\", *path))
            *to++ = '\\';
    return quoted;
}

const char *compiler_find_beside(Arena *arena, const char *program, const char *pattern,
                                 Error *error)
{
    char *real = realpath(program, NULL);
    const char *folder = path_parent(arena, real ? real : program, error);
    free(real);
    const char *root = folder ? path_parent(arena, folder, error) : NULL;
    const char *quoted = root ? quote_for_glob(arena, root, error) : NULL;
    const char *wanted = quoted ? path_join(arena, quoted, pattern, error) : NULL;
    if (!wanted)
        return NULL;
    glob_t matches = {0};
    const char *found = NULL;
    if (glob(wanted, 0, NULL, &matches) == 0)
        found = arena_printf(arena, error, "%s", matches.gl_pathv[0]);
    else
        error_set(error, STATUS_UNSUPPORTED, "there is no %s in %s", pattern, root);
    globfree(&matches);
    return found;
}

bool compiler_is_missing(Arena *arena, Backend *backend, const Error *search, const char *advice,
                         Error *error)
{
    if (search->status == STATUS_UNSUPPORTED)
        backend->obstacle = arena_printf(arena, error, "%s; %s", search->message, advice);
    else
        *error = *search;
    return backend->obstacle;
}

/* Running tools */

static size_t count_lines(Bytes text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == '\n';
    return count;
}

static void blame_line(Build *build, size_t line)
{
    size_t last = 0;
    for (Unit *unit = build->units; unit < build->units + build->count; unit++) {
        const size_t first = last + 1;
        last += count_lines(unit->text);
        unit->is_blamed |= first <= line && line <= last;
    }
}

/* An error reads "graphs.mlir:LINE:COLUMN: error: ...". */
static void blame_units(Build *build, const char *printed)
{
    for (const char *at = printed; (at = strstr(at, COMPILER_MODULE_NAME));) {
        at += strlen(COMPILER_MODULE_NAME);
        const char *rest = at + strspn(at, ":0123456789 ");
        if (*at == ':' && strncmp(rest, ERROR_MARK, strlen(ERROR_MARK)) == 0)
            blame_line(build, strtoul(at + 1, NULL, 10));
    }
}

/* The message leaves out the place, whose temporary path would differ from run to run. */
static void explain(Build *build, const char *tool, const Ending *ending, const char *printed,
                    Status refusal)
{
    const char *name = strrchr(tool, '/') + 1, *mark = strstr(printed, ERROR_MARK);
    if (ending->status == 1 && mark) {
        const char *reason = mark + strlen(ERROR_MARK);
        error_set(build->error, refusal, "%s: %.*s", name, (int)strcspn(reason, "\n"), reason);
    } else {
        error_set(build->error, ending->status == 1 ? refusal : STATUS_SYSTEM, "%s %s", name,
                  ending->cause);
    }
}

bool build_run_tool(Build *build, Subprocess tool, Status refusal)
{
    /* The first errors tell the most, and the stream drops what comes after them. */
    enum { KEPT = 1 << 18 };
    char *printed = arena_allocate(build->arena, KEPT + 1, 1, build->error);
    if (!printed)
        return false;
    tool.time_limit = build->backend->timeout;
    tool.echo = fmemopen(printed, KEPT, "w");
    if (!tool.echo)
        return FAIL_ERRNO(build->error, "cannot keep what %s prints", tool.argv[0]);
    Ending ending;
    const bool ended = subprocess_run(&tool, &ending, build->error);
    fclose(tool.echo);
    if (ended && ending.status == 0)
        return true;
    if (build->log)
        fputs(printed, build->log);
    blame_units(build, printed);
    if (ended)
        explain(build, tool.argv[0], &ending, printed, refusal);
    return false;
}

void compiler_take_output(Tensor *tensor, const uint8_t *bytes)
{
    memcpy(tensor->data, bytes, tensor_bytes(tensor));
    const DTypeInfo *type = &DTYPES[tensor->type];
    if ((size_t)type->bits == 8 * type->size)
        return;
    const uint64_t mask = mlir_element_mask(tensor->type), sign = type->min < 0 ? mask / 2 + 1 : 0;
    const Dim count = tensor_count(tensor);
    for (Dim i = 0; i < count; i++)
        tensor_set_int(tensor, i,
                       (int64_t)((tensor_bits(tensor, i) & mask) ^ sign) - (int64_t)sign);
}

/* Writing a module */

void compiler_print_types(FILE *stream, const ValueList *values, size_t repeats)
{
    for (size_t i = 0; i < repeats * values->count; i++) {
        fputs(i ? ", " : "", stream);
        mlir_print_type(stream, &values->items[i % values->count]->tensor);
    }
}

void compiler_print_values(FILE *stream, size_t first, size_t count)
{
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%s%%t%zu", i ? ", " : "", first + i);
}

void compiler_print_call(FILE *stream, const Unit *unit, size_t first_input, size_t first_output)
{
    const Block *block = graph_main(unit->entry->graph);
    fputs("  ", stream);
    compiler_print_values(stream, first_output, block->outputs.count);
    fprintf(stream, "%sfunc.call @%s(", block->outputs.count ? " = " : "", unit->function);
    compiler_print_values(stream, first_input, block->inputs.count);
    fputs(") : (", stream);
    compiler_print_types(stream, &block->inputs, 1);
    fputs(") -> (", stream);
    compiler_print_types(stream, &block->outputs, 1);
    fputs(")\n", stream);
}

static bool write_unit(const Compiler *compiler, Unit *unit, Arena *arena, Error *error)
{
    MemoryFile file;
    if (!memory_file_open(&file, error))
        return false;
    bool ok = mlir_write_function(unit->entry->graph, unit->function, MLIR_GENERIC_FORM,
                                  file.stream, error);
    if (ok && unit->entry->buffers.invocation_count > 0)
        compiler->write_caller(unit, file.stream);
    Bytes text;
    ok = ok && memory_file_content(&file, &text, error);
    if (ok)
        unit->text = (Bytes){arena_copy(arena, text.data, text.size, 1, error), text.size};
    memory_file_close(&file);
    return ok && unit->text.data;
}

static bool write_module(const Compiler *compiler, Build *build)
{
    build->folder = folder_temporary(build->arena, build->error);
    build->module = build->folder
                        ? path_join(build->arena, build->folder, COMPILER_MODULE_NAME, build->error)
                        : NULL;
    OutputFile file;
    if (!build->module || !output_open(&file, build->module, build->error))
        return false;
    for (size_t i = 0; i < build->count; i++)
        fwrite(build->units[i].text.data, 1, build->units[i].text.size, file.stream);
    if (compiler->write_ending)
        compiler->write_ending(build, file.stream);
    return output_commit(&file, build->error);
}

static bool build_units(const Backend *backend, Unit *units, size_t count, FILE *log, Error *error)
{
    const Compiler *compiler = backend->settings;
    Arena arena = {0};
    Build build = {backend, units, count, .log = log, .arena = &arena, .error = error};
    const bool ok = write_module(compiler, &build) && compiler->run(&build);
    arena_release(&arena);
    return ok;
}

/* The calls */

static bool has_shape(const ValueList *values)
{
    for (size_t i = 0; i < values->count; i++)
        if (values->items[i]->tensor.type == DTYPE_SHAPE)
            return true;
    return false;
}

static bool supports(const Backend *backend, const Graph *graph, Error *error)
{
    const Block *block = graph_main(graph);
    return (!has_shape(&block->inputs) && !has_shape(&block->outputs)) ||
           FAIL(error, STATUS_UNSUPPORTED,
                "the %s adapter cannot pass a shape into or out of a graph", backend->name);
}

static bool execute(const Backend *backend, const Graph *graph, const Buffers *buffers,
                    Error *error)
{
    Arena arena = {0};
    BatchEntry entry = {.graph = graph, .buffers = buffers->need_no_run ? (Buffers){0} : *buffers};
    Unit unit = {.entry = &entry, .function = "graph"};
    const bool ok = write_unit(backend->settings, &unit, &arena, error) &&
                    build_units(backend, &unit, 1, backend->log, error);
    arena_release(&arena);
    return ok;
}

/* After a failure, goes on without the graphs that it names, or else with each half. A graph that
 * is left on its own gets its run from the harness. */
static void bisect(const Backend *backend, Unit *units, size_t count)
{
    Error error;
    while (count > 1 && !build_units(backend, units, count, NULL, &error)) {
        size_t kept = 0;
        for (size_t i = 0; i < count; i++)
            if (!units[i].is_blamed && !units[i].entry->has_run)
                units[kept++] = units[i];
        if (kept == count) {
            kept = count / 2;
            bisect(backend, units + kept, count - kept);
        }
        count = kept;
    }
}

static void execute_group(const Backend *backend, BatchEntry *entries, size_t count, bool apart)
{
    const Compiler *compiler = backend->settings;
    Arena arena = {0};
    Error error;
    Unit *units = arena_allocate(&arena, count, sizeof *units, &error);
    size_t used = 0;
    for (size_t i = 0; units && i < count; i++) {
        if ((compiler->stands_apart && compiler->stands_apart(entries[i].graph)) != apart)
            continue;
        Unit *unit = &units[used];
        *unit = (Unit){.entry = &entries[i]};
        snprintf(unit->function, sizeof unit->function, "graph%u", (unsigned)i);
        used += write_unit(compiler, unit, &arena, &error);
    }
    bisect(backend, units, used);
    arena_release(&arena);
}

static void execute_batch(const Backend *backend, BatchEntry *entries, size_t count)
{
    execute_group(backend, entries, count, false);
    execute_group(backend, entries, count, true);
}

const BackendCalls COMPILER_CALLS = {
    .supports = supports, .execute = execute, .execute_batch = execute_batch};
