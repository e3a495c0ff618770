#include "tests/fuzz/targets.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/limits.h"
#include "formats/npy.h"
#include "formats/safetensors.h"
#include "harness/compare.h"
#include "harness/dfloat11/compress.h"
#include "harness/dfloat11/decode.h"
#include "harness/dfloat11/verify.h"
#include "tests/fuzz/blob_program.h"
#include "tests/fuzz/exercise.h"

enum { MOST_FILES = 4 };

typedef struct {
    Arena arena;
    const char *folder;
    Bytes input;
    const char *files[MOST_FILES]; /* NULL for one that the input leaves out or empty */
    FileList written;
    Outcome outcome;
} Trial;

struct Target {
    const char *name;
    void (*run)(Trial *trial);
    enum { BINARY, TEXT } form;
    const char *files[MOST_FILES];
};

/* A folder that cannot be written says nothing about the input. */
static void require(bool holds, const Error *error)
{
    if (holds)
        return;
    fprintf(stderr, "cannot prepare the input: %s\n", error->message);
    abort();
}

/* The file is removed when the trial ends. */
static const char *path_of(Trial *trial, const char *name)
{
    Error error;
    const char *path = path_join(&trial->arena, trial->folder, name, &error);
    require(path && LIST_PUSH(&trial->arena, &trial->written, path, &error), &error);
    return path;
}

static const char *put_file(Trial *trial, const char *name, Bytes content)
{
    Error error;
    const char *path = path_of(trial, name);
    require(file_write(path, content, &error), &error);
    return path;
}

static const char *put_text(Trial *trial, const char *name, const char *text)
{
    return put_file(trial, name, (Bytes){(const uint8_t *)text, strlen(text)});
}

static void exercise(Trial *trial, const char *path, CaseOptions options)
{
    exercise_model(path, options, trial->input.size, &trial->outcome);
}

static FILE *open_sink(void)
{
    Error error;
    FILE *sink = fopen("/dev/null", "we");
    require(sink || FAIL_ERRNO(&error, "/dev/null"), &error);
    return sink;
}

static void run_graph(Trial *trial)
{
    exercise(trial, trial->files[0], (CaseOptions){0});
}

/* What was read must survive being written. */
static void reread_array(Trial *trial, const Tensor *tensor)
{
    Error error;
    const char *path = path_of(trial, "copy.npy");
    Tensor copy = {tensor->type, tensor->shape, NULL};
    if (!npy_write(path, tensor, TOSA_1_0, &error) || !npy_read(path, &copy, &error))
        outcome_fault(&trial->outcome, "an array cannot be written and read", error.message);
    else if (tensor_compare(&copy, tensor).count > 0)
        outcome_fault(&trial->outcome, "an array changes when written", dtype_name(tensor->type));
    tensor_free(&copy);
}

static void run_npy(Trial *trial)
{
    Error error = {0};
    Shape shape;
    if (!npy_read_shape(trial->files[0], &shape, &error)) {
        outcome_refuse(&trial->outcome, &error);
        return;
    }
    for (DType type = DTYPE_BOOL; type < DTYPE_COUNT; type++) {
        Tensor tensor = {type, shape, NULL};
        if (npy_read(trial->files[0], &tensor, &error))
            reread_array(trial, &tensor);
        tensor_free(&tensor);
        if ((type == DTYPE_INT8 || type == DTYPE_INT16) &&
            npy_read_signless(trial->files[0], &tensor, &error))
            tensor_free(&tensor);
    }
    const char *graph = put_text(trial, "model.mlir",
                                 "func.func @main(%x: tensor<*xf32>) -> tensor<*xi8> {\n"
                                 "  %y = tosa.cast %x : (tensor<*xf32>) -> tensor<*xi8>\n"
                                 "  return %y : tensor<*xi8>\n}\n");
    const InputFile input = {"TosaInput_0", trial->files[0]};
    exercise(trial, graph, (CaseOptions){.input_files = &input, .input_file_count = 1});
}

static void run_net(Trial *trial)
{
    const ModelChoices choices = {.shapes = trial->files[1],
                                  .weights = trial->files[2],
                                  .synthetic_weights = !trial->files[2],
                                  .integer_only = trial->input.size % 7 == 0};
    exercise(trial, trial->files[0], (CaseOptions){.choices = choices});
}

static void exercise_program(Trial *trial, const char *path, const char *weights)
{
    const ModelChoices choices = {.weights = weights, .synthetic_weights = !weights};
    exercise(trial, path, (CaseOptions){.choices = choices});
}

static void run_mil(Trial *trial)
{
    exercise_program(trial, trial->files[0], trial->files[1]);
}

/* A Core ML model begins with its version, and a NetDef does not. */
static void run_protobuf(Trial *trial)
{
    enum { VERSION_TAG = 0x08 };
    if (trial->input.size == 0 || trial->input.data[0] != VERSION_TAG) {
        run_net(trial);
        return;
    }
    Error error;
    const char *model = path_of(trial, "model.mlmodel");
    require(rename(trial->files[0], model) == 0 || FAIL_ERRNO(&error, "%s", model), &error);
    exercise_program(trial, model, trial->files[1]);
}

static void run_blob(Trial *trial)
{
    Error error;
    MemoryFile text;
    Bytes program;
    require(memory_file_open(&text, &error), &error);
    print_blob_program(trial->input, text.stream);
    require(memory_file_content(&text, &program, &error), &error);
    const char *path = put_file(trial, "model.mil", program);
    memory_file_close(&text);
    exercise(trial, path, (CaseOptions){0});
}

/* Whatever the encoder accepts must decode to the same weights. */
static void compress_and_verify(Trial *trial, const char *source, FILE *sink)
{
    const char *config = put_text(trial, "plain.json",
                                  "{\"dfloat11_config\": {\"version\": \"0.5.0\", "
                                  "\"threads_per_block\": [2], \"bytes_per_thread\": 8, "
                                  "\"pattern_dict\": {\"fc\": []}}}");
    path_of(trial, "coded/config.json");
    path_of(trial, "coded/model.safetensors");
    const char *coded = path_of(trial, "coded");
    Error error = {0};
    if (!dfloat_compress(&trial->arena, &(CompressOptions){source, config, coded, sink}, &error))
        return;
    const AuditOptions audit = {.model = coded, .original = source, .threads = 1, .log = sink};
    if (dfloat_verify(&trial->arena, &audit, &error) == EXIT_CASE_FAILED)
        outcome_fault(&trial->outcome, "the encoder's own model fails its audit", source);
}

static void run_safetensors(Trial *trial)
{
    const char *weights = trial->files[0];
    Error error = {0};
    ShapesFile shapes = {0};
    Checkpoint checkpoint = {0};
    shapes_read(&trial->arena, weights, &shapes, &error);
    if (!safetensors_read(&trial->arena, weights, &checkpoint, &error)) {
        outcome_refuse(&trial->outcome, &error);
        return;
    }
    const char *graph =
        put_text(trial, "model.mlir",
                 "func.func @main(%w: tensor<*xbf16> {tosa.tensor_name = \"fc.weight\"},\n"
                 "    %x: tensor<1x1xbf16>) -> tensor<*xbf16> {\n"
                 "  %y = tosa.add %w, %x\n"
                 "    : (tensor<*xbf16>, tensor<1x1xbf16>) -> tensor<*xbf16>\n"
                 "  return %y : tensor<*xbf16>\n}\n");
    exercise(trial, graph, (CaseOptions){.choices.weights = weights});
    FILE *sink = open_sink();
    compress_and_verify(trial, weights, sink);
    fclose(sink);
}

static bool decode_with(Trial *trial, const char *backend, Bytes *decoded, FILE *sink, Error *error)
{
    const DecodeOptions options = {
        trial->folder, trial->files[2], path_of(trial, backend), backend, 1, sink};
    return dfloat_decode(&trial->arena, &options, error) &&
           file_map(&trial->arena, options.output, decoded, error);
}

/* On damaged files the decoders may differ, since only the runtime's follows the indexes. */
static void compare_decoders(Trial *trial, bool is_sound, FILE *sink)
{
    Error error = {0};
    Bytes ours, theirs;
    const bool has_ours = decode_with(trial, "ref", &ours, sink, &error);
    if (!has_ours)
        outcome_refuse(&trial->outcome, &error);
    const bool has_theirs = decode_with(trial, "native", &theirs, sink, &error);
    if (has_ours && is_sound && !has_theirs)
        outcome_fault(&trial->outcome, "the runtime refuses a sound model", error.message);
    if (!has_ours || !has_theirs)
        return;
    if (ours.size == theirs.size && memcmp(ours.data, theirs.data, ours.size) == 0)
        trial->outcome.compared++;
    else if (is_sound)
        outcome_fault(&trial->outcome, "the decoders differ on a sound model", trial->folder);
}

static void run_dfloat11(Trial *trial)
{
    FILE *sink = open_sink();
    Error error = {0};
    const AuditOptions audit = {trial->folder, trial->files[2], .threads = 1, .log = sink};
    const ExitStatus status = dfloat_verify(&trial->arena, &audit, &error);
    if (status == EXIT_TROUBLE) {
        outcome_refuse(&trial->outcome, &error);
    } else if (trial->files[2]) {
        compare_decoders(trial, status == EXIT_OK, sink);
        const ModelChoices choices = {.shapes = trial->files[2], .layers = trial->files[3]};
        exercise(trial, trial->folder, (CaseOptions){.choices = choices});
    }
    fclose(sink);
}

static const Target TARGETS[] = {
    {"json5", run_graph, TEXT, {"case.json5", "test.json", "input-0.npy", "input-1.npy"}},
    {"flatbuffer", run_graph, BINARY, {"model.tosa"}},
    {"mlir", run_graph, TEXT, {"model.mlir"}},
    {"npy", run_npy, BINARY, {"x.npy"}},
    {"protobuf-text", run_net, TEXT, {"predict_net.pbtxt", "shapes.json", "init_net.pbtxt"}},
    {"protobuf", run_protobuf, BINARY, {"predict_net.pb", "second", "init_net.pb"}},
    {"mil", run_mil, TEXT, {"model.mil", "weight.bin"}},
    {"blob", run_blob, BINARY, {"weight.bin"}},
    {"safetensors", run_safetensors, BINARY, {"weights.safetensors"}},
    {"dfloat11",
     run_dfloat11,
     BINARY,
     {"model.safetensors", "config.json", "shapes.json", "layers.yaml"}},
};

const Target *target_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++)
        if (strcmp(TARGETS[i].name, name) == 0)
            return &TARGETS[i];
    return NULL;
}

size_t target_count(void)
{
    return COUNT_OF(TARGETS);
}

bool target_reads_text(const Target *target)
{
    return target->form == TEXT;
}

/* The last file that the target names takes all that is left. */
static void put_files(Trial *trial, const Target *target)
{
    const size_t width = strlen(FILE_BREAK);
    Bytes rest = trial->input;
    for (size_t i = 0; i < MOST_FILES && target->files[i]; i++) {
        const bool is_last = i + 1 == MOST_FILES || !target->files[i + 1];
        const uint8_t *end = is_last ? NULL : memmem(rest.data, rest.size, FILE_BREAK, width);
        const size_t size = end ? (size_t)(end - rest.data) : rest.size;
        if (i == 0 || size > 0)
            trial->files[i] = put_file(trial, target->files[i], (Bytes){rest.data, size});
        if (!end)
            return;
        rest = (Bytes){end + width, rest.size - size - width};
    }
}

Outcome target_run(const Target *target, Bytes input, const char *folder)
{
    /* Under these, whatever is still slow or large has escaped the limits. */
    setenv(LIMITS_VARIABLE,
           "tensor-bytes=2M,constant-bytes=1M,loop-iterations=50,nested-operators=2000,"
           "pattern-steps=100000,alias-bytes=64K",
           false);
    Trial trial = {.folder = folder, .input = input};
    put_files(&trial, target);
    target->run(&trial);
    for (size_t i = 0; i < trial.written.count; i++)
        remove(trial.written.items[i]);
    arena_release(&trial.arena);
    return trial.outcome;
}
