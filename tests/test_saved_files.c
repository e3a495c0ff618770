/* Each kind of file that is read, as people and their tools save it, and mistaken for another. */
#include <iconv.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "formats/npy.h"
#include "tests/support/clamp_case.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"

static Arena arena;
static Error error;

#define CAFFE2 "caffe2_branches_fp32"
#define MIL "mil_attention_fp32"
#define GENERATOR "generator_bf16"
#define DFLOAT11 GENERATOR "/compressed/model"
#define ONE_PASSED "1 passed, 0 failed, 0 skipped"
#define TEST "test --backend ref "
#define VERIFY "verify v --results r"

static const char BLOB_PROGRAM[] =
    "program(1.3) { func main<ios18>(tensor<fp16, [2]> x) {\n"
    "tensor<fp16, [2]> w = const()[val = tensor<fp16, [2]>(BLOBFILE(path = "
    "string(\"@model_path/w.bin\"), offset = uint64(64)))];\n"
    "tensor<fp16, [2]> y = add(x = x, y = w); } -> (y); }\n";

static void set_up(void)
{
    char *cases = realpath("conformance/tests", NULL);
    program_set_up();
    ck_assert(cases && setenv("CASES", cases, 1) == 0);
    free(cases);
    shell("for name in " CAFFE2 " " MIL " " GENERATOR " clamp_int8.json5;"
          "do cp -r \"$CASES/$name\" .; done");
    clamp_case("good.json5", (ClampCase){0});
    clamp_case("bad.json5", (ClampCase){.golden = "[0, 0, 0, 0, 0, 0]"});
    scratch_file("graph.json", clamp_graph((ClampCase){0}));
    scratch_file("suite.yaml", "format_version: 1\noperators: ABS\ntypes: INT32\n"
                               "shapes: [2, 3]\ndata: random\ncount: 3\n");
    scratch_file("npu.yaml",
                 arena_printf(&arena, &error,
                              "name: npu\nprofiles: [PRO-INT]\ntimeout: 60\ncommand: ['%s', run, "
                              "'{descriptor}', --output-dir, '{output_dir}']\n",
                              program));
    scratch_file("baseline.yaml", "format_version: 1\nentries:\n  - case: bad.json5\n"
                                  "    backend: ref\n    verdict: wrong\n    reason: größer\n");
    scratch_file("shapes.json", "{\n\"w0\": [1, [4, 3, 3, 3]],\n\"w1\": [4]\n}\n");
    scratch_file("shapes.yaml", "w0: [4, 3, 3, 3]\nw1: [4]\n");
    scratch_file("net.pbtxt", "op {\n input: 'x'\n input: 'w0'\n input: 'w1'\n output: 'y'\n"
                              " type: 'Conv'\n arg { name: 'kernel' i: 3 }\n}\n"
                              "external_input: ['x', 'w0', 'w1']\nexternal_output: 'y'\n");
    scratch_file("layers.yaml", "format_version: 1\nlayers:\n  '*': {kind: none}\n"
                                "  stem: {kind: conv2d, stride: 2}\n");
    scratch_file("p.mlpackage/Manifest.json",
                 "{\n\"itemInfoEntries\": {\"M\": {\"path\": \"größe.mlmodel\"}},\n"
                 "\"rootModelIdentifier\": \"M\"\n}\n");
    scratch_file("blob/model.mil", BLOB_PROGRAM);
    succeed(TEST "good.json5 --shard 1/1 --json report.json");
    succeed("gen good.json5 --output-dir v");
    succeed("run v/good --output-dir r/good");
    scratch_file("r/good/status", "0\n");
}

#define SYNTHETIC "run net.pbtxt --input-shape x=1x3x5x5 --synthetic-weights --output-dir o"

/* What each command shows follows from the file, or from a golden. */
static const struct {
    const char *file, *comment, *line, *shows;
    const char *as_reals; /* a script for sed that writes its integers with a fraction */
} TEXTS[] = {
    {"clamp_int8.json5", "//", TEST "clamp_int8.json5", ONE_PASSED,
     "s/([[ ]-?[0-9]+)([],}]|$)/\\1.0\\2/g"},
    {"graph.json", "//", "run graph.json --output-dir o", "y.npy: INT8 [2, 3]",
     "s/([[ ]-?[0-9]+)([],}])/\\1.0\\2/g"},
    {GENERATOR "/network.mlir", "//", TEST GENERATOR "/plain", ONE_PASSED},
    {GENERATOR "/plain/desc.json", "//", TEST GENERATOR "/plain", ONE_PASSED},
    {DFLOAT11 "/config.json", "//", TEST GENERATOR "/compressed", ONE_PASSED,
     "s/(\\[32|: 8)/&.0/g"},
    {CAFFE2 "/predict_net.pbtxt", "#", TEST CAFFE2, ONE_PASSED},
    {MIL "/model.mil", "//", TEST MIL, ONE_PASSED},
    {"p.mlpackage/Manifest.json", "//", "inspect p.mlpackage", "Data/größe.mlmodel: cannot open"},
    {"suite.yaml", "#", "test suite.yaml --backend portable", "3 passed, 0 failed",
     "s/[[ ][0-9]/&.0/g"},
    {"npu.yaml", "#", "test good.json5 --backend npu.yaml", ONE_PASSED, "s/: 60/&.0/"},
    {"baseline.yaml", "#", TEST "bad.json5 --baseline baseline.yaml --junit /dev/stdout", "größer",
     "s/: 1/&.0/"},
    {"report.json", "//", "merge report.json", ONE_PASSED, "s/(\": [0-9]+)([, ])/\\1.0\\2/g"},
    {"v/manifest.sha256", "#", VERIFY, ONE_PASSED},
    {"r/good/status", NULL, VERIFY, ONE_PASSED},
    {"shapes.json", "//", SYNTHETIC " --shapes shapes.json", "[1, 4, 3, 3]", "s/[[ ][0-9]/&.0/g"},
    {"shapes.yaml", "#", SYNTHETIC " --shapes shapes.yaml", "[1, 4, 3, 3]", "s/[[ ][0-9]/&.0/g"},
    {"layers.yaml", "#",
     "test " DFLOAT11 " --shapes " GENERATOR "/plain/weights.safetensors --layers layers.yaml"
     " --backend portable",
     ONE_PASSED, "s/: [0-9]/&.0/"},
};

static const struct {
    const char *encoding, *mark, *line_end;
    bool has_comment;
} FORMS[] = {
    {"UTF-8", "", "\n"},
    {"UTF-8", "\ufeff", "\n"},
    {"UTF-8", "", "\r\n"},
    {"UTF-8", "", " \n", true},
    {"UTF-16LE", "\ufeff", "\r\n", true},
    {"UTF-16BE", "\ufeff", "\n"},
    {"UTF-16LE", "", "\n"},
};

static void save_as(const char *path, const char *clean, const char *comment, size_t form)
{
    MemoryFile text;
    Bytes narrow;
    ck_assert(memory_file_open(&text, &error));
    fputs(FORMS[form].mark, text.stream);
    for (int i = 0; comment && FORMS[form].has_comment && i < 20; i++)
        fprintf(text.stream, "%s Prüfung für 模型 😀, as long as a licence%s", comment,
                FORMS[form].line_end);
    for (const char *c = clean; *c; c++)
        fputs(*c == '\n' ? FORMS[form].line_end : (char[]){*c, '\0'}, text.stream);
    ck_assert(memory_file_content(&text, &narrow, &error));

    size_t room = 2 * narrow.size;
    uint8_t *saved = arena_allocate(&arena, room, 1, &error);
    char *from = (char *)narrow.data, *to = (char *)saved;
    iconv_t converter = iconv_open(FORMS[form].encoding, "UTF-8");
    ck_assert(iconv(converter, &from, &narrow.size, &to, &room) == 0);
    iconv_close(converter);
    memory_file_close(&text);
    ASSERT_OK(file_write(path, (Bytes){saved, (size_t)(to - (char *)saved)}, &error), &error);
}

static void assert_shows(const char *line, const char *text, const char *occasion)
{
    tosacheck(line);
    ck_assert_msg(strstr(out, text) || strstr(err, text), "%s, with %s: no \"%s\" in: %.900s%s",
                  line, occasion, text, out, err);
}

START_TEST(text_reads_alike_however_it_is_saved)
{
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++) {
        const char *file = TEXTS[i].file, *clean = file_text(file);
        for (size_t form = 0; form < COUNT_OF(FORMS); form++) {
            save_as(file, clean, TEXTS[i].comment, form);
            assert_shows(TEXTS[i].line, TEXTS[i].shows,
                         arena_printf(&arena, &error, "%s in form %zu", file, form));
        }
        scratch_file(file, clean);
    }
}
END_TEST

START_TEST(an_integer_may_have_a_fraction_of_zero)
{
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++) {
        if (!TEXTS[i].as_reals)
            continue;
        const char *file = TEXTS[i].file, *clean = file_text(file);
        shell(arena_printf(&arena, &error, "sed -i -E '%s' %s", TEXTS[i].as_reals, file));
        ck_assert_str_ne(file_text(file), clean);
        assert_shows(TEXTS[i].line, TEXTS[i].shows, file);
    }
}
END_TEST

#define BYTES(text)                               \
    {                                             \
        (const uint8_t *)(text), sizeof(text) - 1 \
    }

static const struct {
    Bytes content;
    const char *name;
} FOREIGN[] = {
    {BYTES("version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"),
     "a Git LFS pointer"},
    {BYTES("PK\3\4\x14\0\0\0\x08\0"), "a zip archive"},
    {BYTES("\x1f\x8b\x08\0\0\0\0\0\0\3"), "a gzip archive"},
    {BYTES("BZh91AY&SY\x19\x93"), "a bzip2 archive"},
    {BYTES("\x08\x07\x12\x07pytorch\x1a\x03"
           "2.1"),
     "an ONNX model"},
    {BYTES("\x1c\0\0\0TFL3\x14\0\x20\0"), "a TFLite model"},
};

static const char *const OTHER_PLACES[][2] = {
    {"model.tosa", "convert model.tosa --output o.mlir"},
    {"model.onnx", "test model.onnx"},
    {CAFFE2 "/init_net.pb", "run " CAFFE2},
    {CAFFE2 "/data0.npy", "run " CAFFE2},
    {CAFFE2 "/expected/logits.npy", TEST CAFFE2},
    {"x.npy", "run graph.json --input x=x.npy"},
    {"blob/w.bin", "run blob/model.mil"},
    {GENERATOR "/plain/weights.safetensors", "run " GENERATOR "/plain"},
    {DFLOAT11 "/model.safetensors", "dfloat11 verify " DFLOAT11},
    {"original", "dfloat11 verify " DFLOAT11 " --original original"},
    {"r/good/result-0.npy", VERIFY},
    {"plugin.so", "test good.json5 --backend plugin.so"},
    {GENERATOR "/plain/desc.json", "--test_desc " GENERATOR "/plain/desc.json"},
};

static void assert_named(const char *file, const char *line, size_t foreign)
{
    const bool exists = rename(file, "kept") == 0;
    ASSERT_OK(file_write(file, FOREIGN[foreign].content, &error), &error);
    const int status = tosacheck(line);
    const char *said = arena_printf(&arena, &error, "%s%s", out, err);
    ck_assert_msg(status != 0 && strstr(said, FOREIGN[foreign].name) &&
                      strstr(said, basename(file)),
                  "%s as %s: %s: %s", FOREIGN[foreign].name, file, line, said);
    ck_assert(!exists || rename("kept", file) == 0);
}

START_TEST(other_formats_are_named_in_every_place)
{
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        assert_named(TEXTS[i].file, TEXTS[i].line, _i);
    for (size_t i = 0; i < COUNT_OF(OTHER_PLACES); i++)
        assert_named(OTHER_PLACES[i][0], OTHER_PLACES[i][1], _i);
}
END_TEST

START_TEST(what_git_does_to_vectors_is_named)
{
    assert_named("v/good/input-0.npy", VERIFY, 0);
    shell("sed -i 's/$/\\r/' v/good/desc.json");
    assert_shows(VERIFY, ".gitattributes", "CRLF");
}
END_TEST

START_TEST(paths_may_have_spaces_and_any_letters)
{
    clamp_case("names.json5", (ClampCase){.input_name = "größe 模型/😀"});
    assert_shows("test names.json5 --backend npu.yaml", ONE_PASSED, "a name beyond ASCII");
    shell("d='my Prüfung, 模型' && mkdir \"$d\" && mv " CAFFE2 " " MIL " " GENERATOR
          " good.json5 npu.yaml suite.yaml \"$d\" && export TMPDIR=\"$PWD/$d\" &&"
          "t=$TOSACHECK && \"$t\" test \"$d\" --backend ref --json \"$d/a b.json\" | grep -q '^5 "
          "passed, 0 f' &&"
          "\"$t\" gen \"$d/suite.yaml\" --output-dir \"$d/v v\" >log &&"
          "\"$t\" test \"$d/v v\" --backend \"$d/npu.yaml\" | grep -q '^3 passed, 0 failed'");
}
END_TEST

/* As np.save writes [[-9, -1, 0], [1, 9, 0]] with this type and order. */
static void save_array(const char *type, bool is_fortran)
{
    static const int VALUES[][6] = {{-9, -1, 0, 1, 9, 0}, {-9, 1, -1, 9, 0, 0}};
    FILE *file = fopen("x.npy", "wb");
    const char *header =
        arena_printf(&arena, &error, "{'descr': '%s', 'fortran_order': %s, 'shape': (2, 3), }",
                     type, is_fortran ? "True" : "False");
    fprintf(file, "\x93NUMPY\1%c%c%c%-117s\n", 0, 118, 0, header);
    for (size_t i = 0; i < 6; i++) {
        uint64_t bits = (uint64_t)VALUES[is_fortran][i];
        if (type[1] == 'f')
            memcpy(&bits, &(double){VALUES[is_fortran][i]}, sizeof bits);
        bits = type[0] == '>' ? __builtin_bswap64(bits) : bits;
        fwrite(&bits, sizeof bits, 1, file);
    }
    fclose(file);
}

#define MIL_CLIP(type)                                                                            \
    "program(1.3) { func main<ios18>(tensor<" type ", [2, 3]> x) { tensor<" type ", [2, 3]> a = " \
    "minimum(x = x, y = " type "(2)); tensor<" type ", [2, 3]> y = maximum(x = a, y = " type      \
    "(-2)); } -> (y); }"

START_TEST(numpys_default_types_fit_every_kind_of_model)
{
    const char *const models[] = {
        clamp_graph((ClampCase){0}), clamp_graph((ClampCase){.type = "FP32"}), MIL_CLIP("fp16"),
        MIL_CLIP("int32"),
        "op { type: 'Clip' input: 'x' output: 'y' arg { name: 'min' f: -2 } "
        "arg { name: 'max' f: 2 } } external_input: 'x' external_output: 'y'"};
    static const char *const TYPES[] = {"<i8", "<f8", ">i8", ">f8"};
    static const float CLAMPED[] = {-2, -1, 0, 1, 2, 0};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        scratch_file("model", models[i]);
        for (size_t k = 0; k < COUNT_OF(TYPES); k++) {
            save_array(TYPES[k], k >= 2);
            succeed("run model --input x=x.npy --output-dir o");
            Tensor result = {DTYPE_FP32, SHAPE(2, 3)};
            ASSERT_OK(npy_read("o/y.npy", &result, &error), &error);
            ck_assert_mem_eq(result.data, CLAMPED, sizeof CLAMPED);
            tensor_free(&result);
        }
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, text_reads_alike_however_it_is_saved);
    tcase_add_test(tests, an_integer_may_have_a_fraction_of_zero);
    tcase_add_loop_test(tests, other_formats_are_named_in_every_place, 0, COUNT_OF(FOREIGN));
    tcase_add_test(tests, what_git_does_to_vectors_is_named);
    tcase_add_test(tests, paths_may_have_spaces_and_any_letters);
    tcase_add_test(tests, numpys_default_types_fit_every_kind_of_model);
}
