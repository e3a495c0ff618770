/* IREE on the CPU: iree-compile makes one module of the graphs, and iree-run-module runs each. */
#include <inttypes.h>

#include "base/file.h"
#include "formats/mlir/dialect.h"
#include "formats/mlir/print.h"
#include "harness/backends/adapters.h"
#include "harness/backends/compiler.h"

#define SETTING "TOSACHECK_IREE"
#define PACKAGE "lib/python3*/site-packages/iree/"

typedef struct {
    Compiler compiler;
    const char *compile, *run;
} Iree;

typedef LIST(const char *) Arguments;

/* Variables last only as long as iree-run-module, so one function does all invocations. */
static void write_caller(const Unit *unit, FILE *stream)
{
    const size_t count = unit->entry->buffers.invocation_count;
    if (count == 1)
        return;
    const Block *block = graph_main(unit->entry->graph);
    const ValueList *inputs = &block->inputs, *outputs = &block->outputs;
    const size_t first_output = count * inputs->count;
    fprintf(stream, "func.func @repeat_%s(", unit->function);
    for (size_t i = 0; i < first_output; i++) {
        fprintf(stream, "%s%%t%zu: ", i ? ", " : "", i);
        mlir_print_type(stream, &inputs->items[i % inputs->count]->tensor);
    }
    fputs(") -> (", stream);
    compiler_print_types(stream, outputs, count);
    fputs(") {\n", stream);
    for (size_t i = 0; i < count; i++)
        compiler_print_call(stream, unit, i * inputs->count, first_output + i * outputs->count);
    fputs("  return ", stream);
    compiler_print_values(stream, first_output, count * outputs->count);
    fputs(outputs->count ? " : " : "", stream);
    compiler_print_types(stream, outputs, count);
    fputs("\n}\n", stream);
}

static bool add_argument(const Build *build, Arguments *arguments, const char *argument)
{
    return argument && LIST_PUSH(build->arena, arguments, argument, build->error);
}

static const char *tensor_path(const Build *build, const Unit *unit, const char *role, size_t n)
{
    return arena_printf(build->arena, build->error, "%s/%s-%s%zu.bin", build->folder,
                        unit->function, role, n);
}

/* "--input=2x3xi8=@path" */
static const char *pass_input(const Build *build, const Tensor *tensor, const char *path)
{
    if (!path || !file_write(path, (Bytes){tensor->data, tensor_bytes(tensor)}, build->error))
        return NULL;
    const char *text = "--input=";
    for (int i = 0; text && i < tensor->shape.rank; i++)
        text =
            arena_printf(build->arena, build->error, "%s%" PRId64 "x", text, tensor->shape.dims[i]);
    /* Only as i64 does it take 8 bytes for an i48, as the compiled code does. */
    const char *type = tensor->type == DTYPE_INT48 ? "i64" : MLIR_ELEMENT_TYPES[tensor->type];
    return text ? arena_printf(build->arena, build->error, "%s%s=@%s", text, type, path) : NULL;
}

static const char *ask_for_output(const Build *build, const char *path)
{
    return path ? arena_printf(build->arena, build->error, "--output=@%s", path) : NULL;
}

static bool read_output(const Build *build, Tensor *tensor, const char *path)
{
    Bytes written;
    if (!path || !file_map(build->arena, path, &written, build->error))
        return false;
    if (written.size != tensor_bytes(tensor))
        return FAIL(build->error, STATUS_FAULTY, "an output has %zu bytes instead of %zu",
                    written.size, tensor_bytes(tensor));
    compiler_take_output(tensor, written.data);
    return true;
}

static bool run_unit(Build *build, const Unit *unit, const char *module_option)
{
    const Iree *iree = build->backend->settings;
    const Buffers *buffers = &unit->entry->buffers;
    const Block *block = graph_main(unit->entry->graph);
    const size_t count = buffers->invocation_count;
    const size_t inputs = block->inputs.count, outputs = block->outputs.count;
    Arguments argv = {0};
    bool ok = add_argument(build, &argv, iree->run) && add_argument(build, &argv, module_option) &&
              add_argument(build, &argv, "--device=local-sync") &&
              add_argument(build, &argv,
                           arena_printf(build->arena, build->error, "--function=%s%s",
                                        count > 1 ? "repeat_" : "", unit->function));
    for (size_t n = 0; ok && n < count * inputs; n++)
        ok = add_argument(build, &argv,
                          pass_input(build, &buffers->inputs[n / inputs][n % inputs],
                                     tensor_path(build, unit, "input", n)));
    for (size_t n = 0; ok && n < count * outputs; n++)
        ok = add_argument(build, &argv,
                          ask_for_output(build, tensor_path(build, unit, "output", n)));
    ok = ok && LIST_PUSH(build->arena, &argv, NULL, build->error) &&
         build_run_tool(build, (Subprocess){.argv = argv.items}, STATUS_SYSTEM);
    for (size_t n = 0; ok && n < count * outputs; n++)
        ok = read_output(build, &buffers->outputs[n / outputs][n % outputs],
                         tensor_path(build, unit, "output", n));
    return ok;
}

static bool run(Build *build)
{
    const Iree *iree = build->backend->settings;
    const char *compiled = path_join(build->arena, build->folder, "graphs.vmfb", build->error);
    const char *module_option =
        compiled ? arena_printf(build->arena, build->error, "--module=%s", compiled) : NULL;
    const char *const compile[] = {iree->compile,
                                   build->module,
                                   "--iree-input-type=tosa",
                                   "--iree-hal-target-device=local",
                                   "--iree-hal-local-target-device-backends=llvm-cpu",
                                   "--iree-llvmcpu-target-cpu=generic", /* alike on every machine */
                                   "--mlir-print-op-on-diagnostic=false",
                                   "-o",
                                   compiled,
                                   NULL};
    if (!module_option || !build_run_tool(build, (Subprocess){.argv = compile}, STATUS_ILLEGAL))
        return false;
    bool ok = true;
    for (Unit *unit = build->units; unit < build->units + build->count; unit++) {
        BatchEntry *entry = unit->entry;
        entry->has_run =
            entry->buffers.invocation_count == 0 || run_unit(build, unit, module_option);
        unit->is_blamed = !entry->has_run;
        ok &= entry->has_run;
    }
    return ok;
}

/* What pip puts on PATH is a Python script, which takes longer to start than its program to run. */
static const char *find_tool(Arena *arena, const char *name, const char *in_package, Error *error)
{
    const char *script = compiler_find_tool(arena, name, SETTING, NULL, error);
    const char *program = script ? compiler_find_beside(arena, script, in_package, error) : NULL;
    return program ? program : script;
}

bool iree_adapter_open(Arena *arena, Backend *backend, Error *error)
{
    Iree *iree = arena_allocate(arena, 1, sizeof *iree, error);
    if (!iree)
        return false;
    iree->compiler = (Compiler){.write_caller = write_caller, .run = run};
    *backend = (Backend){
        .name = "iree",
        .is_outside = true,
        .version = TOSA_1_0,
        .graph_file = COMPILER_MODULE_NAME,
        .batch_size = 32,
        /* docs/reference/adapters.md says why. */
        .features = ALL_FEATURES & ~(EXT_INT4 | EXT_FP8E4M3 | EXT_FP8E5M2 | EXT_INEXACTROUND),
        .level = LEVEL_8K,
        .calls = &COMPILER_CALLS,
        .settings = iree,
    };
    Error search;
    iree->compile =
        find_tool(arena, "iree-compile", PACKAGE "compiler/_mlir_libs/iree-compile", &search);
    if (iree->compile)
        iree->run =
            find_tool(arena, "iree-run-module", PACKAGE "_runtime_libs/iree-run-module", &search);
    if (!iree->run)
        return compiler_is_missing(arena, backend, &search,
                                   "pip install iree-base-compiler iree-base-runtime, or "
                                   "set " SETTING " to the folder of iree-compile",
                                   error);
    backend->description = arena_printf(arena, error, "IREE on the CPU, with %s", iree->compile);
    return backend->description && LIST_PUSH(arena, &backend->files, iree->compile, error) &&
           LIST_PUSH(arena, &backend->files, iree->run, error);
}
