/* DFloat11 models as TOSA layers, and weights bound to a graph's inputs. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/random.h"
#include "formats/npy.h"
#include "formats/safetensors.h"
#include "harness/backends/built_in.h"
#include "harness/cases/file_stream.h"
#include "harness/judge.h"
#include "ref/dfloat11.h"
#include "tests/support/clamp_case.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"

#define MODEL "model --shapes plain.safetensors"

enum { CONV, CONV_BIAS, LINEAR, LINEAR_BIAS, TABLE, WIDE, LINE, NORM, EMPTY, TENSOR_COUNT };

static StoredTensor tensors[TENSOR_COUNT] = {
    [CONV] = {"conv.weight", "BF16", {4, {5, 4, 3, 2}}},
    [CONV_BIAS] = {"conv.bias", "BF16", {1, {5}}},
    [LINEAR] = {"fc.weight", "BF16", {2, {6, 40}}},
    [LINEAR_BIAS] = {"fc.bias", "BF16", {1, {6}}}, /* stays plain */
    [TABLE] = {"embed_tokens.weight", "BF16", {2, {30, 7}}},
    [WIDE] = {"wide.weight", "BF16", {4, {4, 1024, 3, 3}}},
    [LINE] = {"a/../line.weight", "BF16", {3, {3, 2, 5}}}, /* plain too */
    [NORM] = {"norm.weight", "BF16", {1, {6}}},
    [EMPTY] = {"empty", "BF16", {2, {0, 3}}},
};

static Error error;
static char generator[PATH_MAX];

static Tensor tensor_of(int index)
{
    return (Tensor){DTYPE_BF16, tensors[index].shape, (void *)tensors[index].data.data};
}

static double stored(int index, Dim offset)
{
    const Tensor tensor = tensor_of(index);
    return tensor_real(&tensor, offset);
}

static void set_up(void)
{
    static uint16_t data[40000];
    ck_assert_ptr_nonnull(realpath("conformance/tests/generator_bf16", generator));
    program_set_up();
    Random random = random_stream(1, "weights");
    uint16_t *next = data;
    for (int i = 0; i < TENSOR_COUNT; i++) {
        Tensor tensor = {DTYPE_BF16, tensors[i].shape, next};
        for (Dim k = 0; k < tensor_count(&tensor); k++)
            tensor_set_real(&tensor, k, random_real(&random, -0.25, 0.25));
        tensors[i].data = (Bytes){tensor.data, tensor_bytes(&tensor)};
        next += tensor_count(&tensor);
    }
    ASSERT_OK(safetensors_write("plain.safetensors", tensors, TENSOR_COUNT, &error), &error);
    scratch_file("encode.json",
                 "{\"dfloat11_config\": {\"version\": \"0.5.0\", \"threads_per_block\": [512],"
                 "\"bytes_per_thread\": 8, \"pattern_dict\": {\"conv\": [\"weight\", \"bias\"],"
                 "\"fc|wide|embed_tokens\": []}}}");
    shell("rm -rf model vectors out");
    succeed("dfloat11 encode plain.safetensors --config encode.json --output-dir model");
    char command[2 * PATH_MAX];
    snprintf(command, sizeof command, "ln -sfn '%s' generator", generator);
    shell(command);
}

/* What each layer computes */

static const CaseOptions OPTIONS = {.level = LEVEL_8K, .choices.shapes = "plain.safetensors"};

static void start_layer(Judge *judge, const char *layer, const char *layers_file)
{
    CaseOptions options = OPTIONS;
    options.choices.function = layer;
    options.choices.layers = layers_file;
    Arena arena = {0};
    CaseStream stream;
    ASSERT_OK(file_stream_open(&arena, (const char *[]){"model"}, 1, &options, &stream, &error),
              &error);
    ck_assert_uint_eq(stream.count, 1);
    *judge = (Judge){.reference = &REFERENCE_BACKEND};
    const Finding finding = judge_reference(judge, &stream, 0);
    ck_assert_msg(judge->expected, "%s", finding.message);
    arena_release(&arena);
}

START_TEST(a_convolution_is_pytorchs)
{
    Judge judge;
    start_layer(&judge, "conv",
                scratch_file("layers.yaml", "format_version: 1\nlayers:\n"
                                            "  'c*': {stride: 3, padding: [2, 1]}\n"
                                            "  conv: {stride: [2, 3]}\n"));
    ck_assert_uint_eq(judge.test.source.lowered.group_count, 1);
    const Tensor *x = judge.test.invocations.items[0].inputs, *y = judge.expected[0];
    const Dim height = x->shape.dims[1], width = x->shape.dims[2];
    ck_assert(shape_equal(&y->shape, &SHAPE(1, (height + 1) / 2 + 1, width / 3 + 1, 5)));
    for (Dim i = 0; i < tensor_count(y); i++) {
        const Shape at = shape_coordinates(&y->shape, i);
        const double bias = stored(CONV_BIAS, at.dims[3]);
        double sum = 0;
        for (Dim k = 0; k < 24; k++) {
            const Dim row = at.dims[1] * 2 - 2 + k / 2 % 3, column = at.dims[2] * 3 - 1 + k % 2;
            if (row >= 0 && row < height && column >= 0 && column < width)
                sum += stored(CONV, at.dims[3] * 24 + k) *
                       tensor_real(x, (row * width + column) * 4 + k / 6);
        }
        ck_assert_double_eq_tol(tensor_real(y, i), sum + bias, (fabs(sum) + fabs(bias)) / 100);
    }
    judge_release(&judge);
}
END_TEST

START_TEST(a_linear_layer_is_pytorchs)
{
    Judge judge;
    start_layer(&judge, "fc", NULL);
    const Tensor *x = judge.test.invocations.items[0].inputs, *y = judge.expected[0];
    ck_assert(shape_equal(&y->shape, &SHAPE(1, 8, 6)));
    for (Dim i = 0; i < tensor_count(y); i++) {
        double sum = stored(LINEAR_BIAS, i % 6);
        for (Dim k = 0; k < 40; k++)
            sum += stored(LINEAR, i % 6 * 40 + k) * tensor_real(x, i / 6 * 40 + k);
        ck_assert_double_eq_tol(tensor_real(y, i), sum, 1e-5);
    }
    judge_release(&judge);
}
END_TEST

START_TEST(an_embedding_looks_up_every_row)
{
    Judge judge;
    start_layer(&judge, "embed_tokens", NULL);
    const Tensor *y = judge.expected[0];
    ck_assert(shape_equal(&y->shape, &SHAPE(1, 30, 7)));
    for (Dim i = 0; i < tensor_count(y); i++)
        ck_assert_double_eq(tensor_real(y, i), stored(TABLE, (29 - i / 7) * 7 + i % 7));
    judge_release(&judge);
}
END_TEST

/* Backends that are wrong */

typedef enum { WRITES_ZEROS, ROUNDS_OTHERWISE, MIRRORS_KERNEL, MISREADS_WEIGHT } Defect;

static Tensor *weights_of(const Graph *graph)
{
    const Block *block = graph_main(graph);
    for (size_t i = 0; i < block->nodes.count; i++) {
        const Node *node = block->nodes.items[i];
        if (node->op == OP_CONV2D || node->op == OP_MATMUL || node->op == OP_GATHER)
            return &node->inputs.items[node->op != OP_GATHER]->tensor;
    }
    return NULL;
}

/* Doing it twice restores the weights. */
static void spoil(Tensor *weights, Defect defect)
{
    uint16_t *bits = weights->data;
    if (defect == MISREADS_WEIGHT)
        bits[3] ^= 0x0100; /* a factor of 4 */
    for (Dim i = 0; defect == MIRRORS_KERNEL && i < tensor_count(weights); i++) {
        const Shape at = shape_coordinates(&weights->shape, i);
        const Dim other = i + (at.dims[2] - at.dims[1]) * 2 * weights->shape.dims[3];
        const uint16_t own = bits[i];
        if (other > i) {
            bits[i] = bits[other];
            bits[other] = own;
        }
    }
}

static bool execute(const Backend *backend, const Graph *graph, const Buffers *buffers,
                    Error *fault)
{
    const Defect defect = *(const Defect *)backend->settings;
    Tensor *weights = weights_of(graph), *y = buffers->outputs[0];
    if (weights)
        spoil(weights, defect);
    const bool ok = backend_execute(&REFERENCE_BACKEND, graph, NULL, buffers, fault);
    if (weights)
        spoil(weights, defect);
    if (defect == WRITES_ZEROS)
        memset(y->data, 0, tensor_bytes(y));
    if (defect == ROUNDS_OTHERWISE && tensor_real(y, 0) != rint(tensor_real(y, 0)))
        *(uint16_t *)y->data ^= 1;
    return ok;
}

static const struct {
    const char *layer;
    Defect defect;
    bool is_exact;
    Verdict verdict;
} DEFECTS[] = {
    {"wide", WRITES_ZEROS, false, VERDICT_WRONG},
    {"conv", WRITES_ZEROS, false, VERDICT_WRONG},
    {"a/../line", WRITES_ZEROS, false, VERDICT_WRONG},
    {"fc", WRITES_ZEROS, false, VERDICT_WRONG},
    {"embed_tokens", WRITES_ZEROS, false, VERDICT_WRONG},
    {"wide", MIRRORS_KERNEL, false, VERDICT_WRONG},
    {"fc", MISREADS_WEIGHT, false, VERDICT_WRONG},
    {"embed_tokens", MISREADS_WEIGHT, false, VERDICT_WRONG},
    {"wide", MISREADS_WEIGHT, true, VERDICT_WRONG},
    {"wide", ROUNDS_OTHERWISE, false, VERDICT_WITHIN_TOLERANCE},
};

START_TEST(a_wrong_backend_fails_on_the_real_weights)
{
    static const BackendCalls CALLS = {.execute = execute};
    const Backend backend = {.name = "defective",
                             .features = ALL_FEATURES,
                             .level = LEVEL_8K,
                             .calls = &CALLS,
                             .settings = &DEFECTS[_i].defect};
    Judge judge;
    start_layer(&judge, DEFECTS[_i].layer, NULL);
    judge.strictness.exact = DEFECTS[_i].is_exact;
    const Finding finding = judge_backend(&judge, &backend);
    ck_assert_msg(finding.verdict == DEFECTS[_i].verdict, "%s", finding.message);
    ck_assert_ptr_null(strstr(finding.message, "on sparse data, since"));
    /* As in `verify`, which cannot run the backend on other data. */
    if (DEFECTS[_i].defect == WRITES_ZEROS) {
        Tensor zeros = *judge.expected[0];
        zeros.data = arena_allocate(&judge.test.arena, tensor_bytes(&zeros), 1, &error);
        ck_assert_int_eq(judge_outputs(&judge, (Tensor *[]){&zeros}).verdict, VERDICT_WRONG);
    }
    judge_release(&judge);
}
END_TEST

static bool misdecode(const Backend *backend, const CodedGroup *group, Threads *threads,
                      uint16_t *weights, Error *fault)
{
    (void)backend, (void)threads;
    const bool ok = ref_decode_group(group, weights, fault);
    weights[122] ^= 1;
    return ok;
}

START_TEST(a_backends_own_decoder_is_compared)
{
    Backend backend = REFERENCE_BACKEND;
    BackendCalls calls = *backend.calls;
    calls.decode = misdecode;
    backend.calls = &calls;
    Judge judge;
    start_layer(&judge, "conv", NULL);
    const Finding finding = judge_backend(&judge, &backend);
    ck_assert_int_eq(finding.verdict, VERDICT_WRONG);
    ASSERT_CONTAINS(finding.message, "weight 2 of 'conv.bias'");
    judge_release(&judge);
}
END_TEST

/* Commands */

START_TEST(each_layer_is_a_case)
{
    succeed("test " MODEL " --backend native --json report.json");
    ASSERT_CONTAINS(out, "5 passed, 0 failed, 0 skipped");
    ASSERT_CONTAINS(out, "in no layer (2): 'empty', 'norm.weight'");
    shell("grep -q 'model/embed_tokens' report.json");
    succeed("gen " MODEL " --output-dir vectors");
    shell("test -f vectors/model/wide/desc.json -a -f vectors/model/a%2F..%2Fline/desc.json");
    succeed("test vectors --backend native");
}
END_TEST

START_TEST(one_graph_holds_all_layers_or_the_chosen_one)
{
    succeed("convert " MODEL " --output all.tosa");
    succeed("inspect all.tosa --level 8k");
    ASSERT_CONTAINS(out, "conv.input");
    ASSERT_CONTAINS(out, "fc.output");
    ASSERT_CONTAINS(out, "EXT-BF16");
    succeed("run all.tosa --output-dir out/all");
    succeed("run " MODEL " --function conv --input-shape conv.input=2x9x9x4 --output-dir out/one");
    Shape shape;
    ASSERT_OK(npy_read_shape("out/one/conv.output.npy", &shape, &error), &error);
    ck_assert(shape_equal(&shape, &SHAPE(2, 9, 8, 5)));
    ck_assert_int_ne(access("out/one/fc.output.npy", F_OK), 0);
}
END_TEST

START_TEST(bound_weights_become_constants)
{
    succeed("test generator --backend ref --backend native");
    ASSERT_CONTAINS(out, "4 passed, 0 failed, 0 skipped");
    succeed("convert generator/network.mlir --weights generator/compressed/model --output a.tosa");
    ASSERT_CONTAINS(out, "leave unbound (2): 'image', 'style'");
    ASSERT_CONTAINS(out, "assumed to have their inputs' layouts");
    succeed("convert generator/network.mlir --weights generator/compressed/model --output b.tosa "
            "--shapes generator/plain/weights.safetensors");
    ck_assert_ptr_null(strstr(out, "assumed"));
    succeed("run a.tosa --input image=generator/image.npy --input style=generator/style.npy "
            "--output-dir out/a");
    succeed("run generator/plain --output-dir out/b");
    shell("cmp out/a/y.npy out/b/y.npy");
    succeed("gen generator/compressed --output-dir vectors");
    succeed("test vectors --backend ref");
}
END_TEST

#define LAYERS(entry) "format_version: 1\nlayers: {" entry "}", "test " MODEL " --layers file"
#define GRAPH(name, type, weights)                                                            \
    "func.func @main(%a: tensor<" type "> {tosa.tensor_name = \"" name "\"}) -> tensor<" type \
    "> { %0 = tosa.abs %a : (tensor<" type ">) -> tensor<" type "> return %0 : tensor<" type  \
    "> }",                                                                                    \
        "run file --weights " weights

static const struct {
    const char *file, *line, *text;
} REFUSALS[] = {
    {"", "test model", "--shapes"},
    {"", "run " MODEL " --function fd", "no layer 'fd'"},
    {"", "run " MODEL " --weights model", "--weights does not apply"},
    {"", "run generator/plain --layers file", "--layers does not apply"},
    {"layers: {}", "test " MODEL " --layers file", "format_version"},
    {LAYERS("conw: {stride: 2}"), "'conw' matches no layer"},
    {LAYERS("conv: {strides: 2}"), "strides"},
    {LAYERS("conv: {stride: 0}"), "stride"},
    {LAYERS("conv: {padding: [1, 1, 1]}"), "the height and the width"},
    {LAYERS("conv: {kind: gather}"), "makes no gather"},
    {LAYERS("fc: {stride: 2}"), "no stride or padding"},
    {LAYERS("'*': {kind: none}"), "none of its 9 tensors"},
    {GRAPH("fc.weight", "6x40xf32", "model"), "'fc.weight': it is BF16"},
    {GRAPH("fc.weight", "6x41xbf16", "model"), "'fc.weight'"},
    {GRAPH("fc.weight", "?x40xbf16", "model"), "--shapes"},
    {GRAPH("fc.weight", "40x6xbf16", MODEL), "'fc.weight': it has the shape [6, 40]"},
    {GRAPH("fc.weight", "40x6xbf16", "plain.safetensors"), "it has the shape [6, 40]"},
    {GRAPH("fc.weight", "6x40xbf16", "model/model.safetensors"), "give the folder"},
    {GRAPH("other", "6xbf16", "model"), "such as 'other'"},
};

START_TEST(bad_input_is_refused)
{
    scratch_file("file", REFUSALS[_i].file);
    ck_assert_int_eq(tosacheck(REFUSALS[_i].line), 3);
    ASSERT_CONTAINS(err, REFUSALS[_i].text);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, a_convolution_is_pytorchs);
    tcase_add_test(tests, a_linear_layer_is_pytorchs);
    tcase_add_test(tests, an_embedding_looks_up_every_row);
    tcase_add_loop_test(tests, a_wrong_backend_fails_on_the_real_weights, 0, COUNT_OF(DEFECTS));
    tcase_add_test(tests, a_backends_own_decoder_is_compared);
    tcase_add_test(tests, each_layer_is_a_case);
    tcase_add_test(tests, one_graph_holds_all_layers_or_the_chosen_one);
    tcase_add_test(tests, bound_weights_become_constants);
    tcase_add_loop_test(tests, bad_input_is_refused, 0, COUNT_OF(REFUSALS));
}
