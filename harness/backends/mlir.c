/* Upstream MLIR: mlir-opt validates and lowers to the LLVM dialect, and mlir-runner runs that. The
 * generated program reads every input from stdin, and writes every output to stdout. */
#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "formats/mlir/dialect.h"
#include "formats/mlir/print.h"
#include "formats/raw.h"
#include "harness/backends/adapters.h"
#include "harness/backends/compiler.h"

#define SETTING "TOSACHECK_MLIR"

/* At level 8K, MLIR 22 refuses every PAD above rank 3. */
#define VALIDATE                                                                       \
    "tosa-attach-target{specification_version=1.0 level=none profiles=pro_int,pro_fp " \
    "extensions=int16,int4,bf16,fp8e4m3,fp8e5m2,fft,variable,controlflow,dynamic,"     \
    "doubleround,inexactround},tosa-validate{strict-op-spec-alignment}"
#define TO_LOOPS                                                                       \
    "func.func(tosa-to-scf,tosa-optional-decompositions,tosa-to-linalg-named,"         \
    "tosa-to-linalg,tosa-to-arith{include-apply-rescale=true},tosa-to-tensor),"        \
    "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops " \
    "function-boundary-type-conversion=identity-layout-map},"                          \
    "convert-linalg-to-loops,expand-strided-metadata,lower-affine"
#define TO_LLVM                                                                                 \
    "arith-expand,convert-scf-to-cf,convert-math-to-llvm,convert-math-to-libm,convert-to-llvm," \
    "reconcile-unrealized-casts"
#define PIPELINE(passes) "--pass-pipeline=builtin.module(" passes ")"

static const char CHECK_ONLY[] = PIPELINE(VALIDATE);
static const char LOWER[] = PIPELINE(VALIDATE "," TO_LOOPS "," TO_LLVM);
/* The pass that FP8 needs also moves other conversions to software, which would hide their faults.
 */
static const char LOWER_FP8[] =
    PIPELINE(VALIDATE "," TO_LOOPS ",convert-arith-to-apfloat," TO_LLVM);

typedef struct {
    Compiler compiler;
    const char *opt, *runner;
    const char *libraries; /* the runner's option */
} Mlir;

static bool uses_fp8(const Graph *graph)
{
    for (size_t b = 0; b < graph->blocks.count; b++) {
        const ValueList *values = &graph->blocks.items[b]->values;
        for (size_t i = 0; i < values->count; i++)
            if (dtype_is_fp8(values->items[i]->tensor.type))
                return true;
    }
    return false;
}

/* The program. Of tensor N, %tN is the value and %mN the memory. */

static void print_memref(FILE *stream, const Tensor *tensor)
{
    fputs("memref<", stream);
    for (int i = 0; i < tensor->shape.rank; i++)
        fprintf(stream, "%" PRId64 "x", tensor->shape.dims[i]);
    fprintf(stream, "%s>", MLIR_ELEMENT_TYPES[tensor->type]);
}

static void write_transfer(FILE *stream, const char *call, const Tensor *tensor, size_t n)
{
    fprintf(stream, "\n  %%p%zu = memref.extract_aligned_pointer_as_index %%m%zu : ", n, n);
    print_memref(stream, tensor);
    fprintf(stream, " -> index\n  %%s%zu = arith.constant %zu : index\n", n, tensor_bytes(tensor));
    fprintf(stream, "  func.call @%s(%%%s, %%p%zu, %%s%zu) : (i32, index, index) -> index\n", call,
            call, n, n);
}

static void write_input(FILE *stream, const Tensor *tensor, size_t n)
{
    fprintf(stream, "  %%m%zu = memref.alloc() : ", n);
    print_memref(stream, tensor);
    write_transfer(stream, "read", tensor, n);
    fprintf(stream, "  %%t%zu = bufferization.to_tensor %%m%zu restrict : ", n, n);
    print_memref(stream, tensor);
    fputs(" to ", stream);
    mlir_print_type(stream, tensor);
    fputc('\n', stream);
}

static void write_output(FILE *stream, const Tensor *tensor, size_t n)
{
    fprintf(stream, "  %%m%zu = bufferization.to_buffer %%t%zu read_only : ", n, n);
    mlir_print_type(stream, tensor);
    fputs(" to ", stream);
    print_memref(stream, tensor);
    write_transfer(stream, "write", tensor, n);
}

/* A function that does one invocation. */
static void write_caller(const Unit *unit, FILE *stream)
{
    const Block *block = graph_main(unit->entry->graph);
    const ValueList *inputs = &block->inputs, *outputs = &block->outputs;
    fprintf(stream, "func.func @invoke_%s() {\n", unit->function);
    fputs("  %read = arith.constant 0 : i32\n  %write = arith.constant 1 : i32\n", stream);
    for (size_t i = 0; i < inputs->count; i++)
        write_input(stream, &inputs->items[i]->tensor, i);
    compiler_print_call(stream, unit, 0, inputs->count);
    for (size_t i = 0; i < outputs->count; i++)
        write_output(stream, &outputs->items[i]->tensor, inputs->count + i);
    fputs("  return\n}\n", stream);
}

static void write_main(const Build *build, FILE *stream)
{
    fputs("func.func private @read(i32, index, index) -> index\n"
          "func.func private @write(i32, index, index) -> index\n"
          "func.func @main() {\n",
          stream);
    for (const Unit *unit = build->units; unit < build->units + build->count; unit++)
        for (size_t i = 0; i < unit->entry->buffers.invocation_count; i++)
            fprintf(stream, "  func.call @invoke_%s() : () -> ()\n", unit->function);
    fputs("  return\n}\n", stream);
}

/* Running it */

/* Validation leaves a TOSA attribute on the module, and mlir-runner does not know that dialect. */
static bool remove_target(const Build *build, const char *path)
{
    static const char START[] = "module attributes {tosa.target_env";
    Bytes text;
    if (!file_map(build->arena, path, &text, build->error))
        return false;
    const uint8_t *end = text.data + text.size;
    const uint8_t *line = memmem(text.data, text.size, START, strlen(START));
    const uint8_t *rest = line ? memchr(line, '\n', (size_t)(end - line)) : NULL;
    if (!rest)
        return true;
    OutputFile file;
    if (!output_open(&file, path, build->error))
        return false;
    fwrite(text.data, 1, (size_t)(line - text.data), file.stream);
    fputs("module {", file.stream);
    fwrite(rest, 1, (size_t)(end - rest), file.stream);
    return output_commit(&file, build->error);
}

static bool write_inputs(const Build *build, const char *path)
{
    OutputFile file;
    if (!output_open(&file, path, build->error))
        return false;
    for (size_t u = 0; u < build->count; u++) {
        const BatchEntry *entry = build->units[u].entry;
        for (size_t i = 0; i < entry->buffers.invocation_count; i++)
            for (size_t k = 0; k < graph_main(entry->graph)->inputs.count; k++)
                raw_print_bytes(&entry->buffers.inputs[i][k], file.stream);
    }
    return output_commit(&file, build->error);
}

static bool read_outputs(const Build *build, const char *path)
{
    Bytes written;
    if (!file_map(build->arena, path, &written, build->error))
        return false;
    size_t due = 0;
    for (size_t u = 0; u < build->count; u++) {
        const BatchEntry *entry = build->units[u].entry;
        for (size_t i = 0; i < entry->buffers.invocation_count; i++) {
            for (size_t k = 0; k < graph_main(entry->graph)->outputs.count; k++) {
                Tensor *output = &entry->buffers.outputs[i][k];
                if (due + tensor_bytes(output) <= written.size)
                    compiler_take_output(output, written.data + due);
                due += tensor_bytes(output);
            }
        }
    }
    if (written.size != due)
        return FAIL(build->error, STATUS_FAULTY, "the program wrote %zu bytes instead of %zu",
                    written.size, due);
    for (size_t u = 0; u < build->count; u++)
        build->units[u].entry->has_run = true;
    return true;
}

static bool run(Build *build)
{
    const Mlir *mlir = build->backend->settings;
    const char *lowered = path_join(build->arena, build->folder, "lowered.mlir", build->error);
    const char *inputs = path_join(build->arena, build->folder, "inputs", build->error);
    const char *outputs = path_join(build->arena, build->folder, "outputs", build->error);
    if (!lowered || !inputs || !outputs)
        return false;
    const BatchEntry *first = build->units[0].entry;
    const bool runs = first->buffers.invocation_count > 0;
    const char *lowering = uses_fp8(first->graph) ? LOWER_FP8 : LOWER;
    const char *const opt[] = {mlir->opt,
                               build->module,
                               runs ? lowering : CHECK_ONLY,
                               "--mlir-print-op-on-diagnostic=false",
                               "-o",
                               lowered,
                               NULL};
    const char *const runner[] = {mlir->runner,    lowered, "-O0", "--entry-point-result=void",
                                  mlir->libraries, NULL};
    if (!build_run_tool(build, (Subprocess){.argv = opt}, STATUS_ILLEGAL))
        return false;
    return !runs ||
           (remove_target(build, lowered) && write_inputs(build, inputs) &&
            build_run_tool(build, (Subprocess){.argv = runner, .input = inputs, .output = outputs},
                           STATUS_UNSUPPORTED) &&
            read_outputs(build, outputs));
}

static bool find_tools(Arena *arena, Mlir *mlir, Error *error)
{
    mlir->opt = compiler_find_tool(arena, "mlir-opt", SETTING, "/usr/lib/llvm-22/bin", error);
    if (!mlir->opt)
        return false;
    const char *utilities, *floats;
    static const char *const FILES[] = {"bin/mlir-runner", "lib/libmlir_c_runner_utils.so*",
                                        "lib/libmlir_apfloat_wrappers.so*"};
    const char **const found[] = {&mlir->runner, &utilities, &floats};
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        *found[i] = compiler_find_beside(arena, mlir->opt, FILES[i], error);
        if (!*found[i])
            return false;
    }
    mlir->libraries = arena_printf(arena, error, "--shared-libs=%s,%s", utilities, floats);
    return mlir->libraries;
}

bool mlir_adapter_open(Arena *arena, Backend *backend, Error *error)
{
    Mlir *mlir = arena_allocate(arena, 1, sizeof *mlir, error);
    if (!mlir)
        return false;
    mlir->compiler = (Compiler){write_caller, write_main, run, uses_fp8};
    *backend = (Backend){
        .name = "mlir",
        .is_outside = true,
        .version = TOSA_1_0,
        .graph_file = COMPILER_MODULE_NAME,
        .batch_size = 64,
        /* docs/reference/adapters.md says why. */
        .features = ALL_FEATURES & ~(EXT_VARIABLE | EXT_INEXACTROUND),
        .level = LEVEL_NONE,
        .calls = &COMPILER_CALLS,
        .settings = mlir,
    };
    Error search;
    if (!find_tools(arena, mlir, &search))
        return compiler_is_missing(
            arena, backend, &search,
            "install mlir-22-tools, or set " SETTING " to the folder of mlir-opt", error);
    backend->description = arena_printf(arena, error, "upstream MLIR, with %s", mlir->opt);
    return backend->description && LIST_PUSH(arena, &backend->files, mlir->opt, error);
}
