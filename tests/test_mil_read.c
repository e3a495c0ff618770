#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "lower/mil/blob.h"
#include "tests/support/testing.h"

static Arena arena;
static Error error;
static MilProgram program;

static void release(void)
{
    arena_release(&arena);
}

static bool read_bytes(const char *name, const void *data, size_t size)
{
    const char *path = scratch_path(name);
    ASSERT_OK(file_write(path, (Bytes){data, size}, &error), &error);
    return mil_read(&arena, path, &program, &error);
}

static bool read_text(const char *text)
{
    return read_bytes("a model/model.mil", text, strlen(text));
}

/* The value begins at column 5 of line 2. */
static bool read_value(const char *value)
{
    return read_text(arena_printf(
        &arena, &error, "program(1.3) { func f<ios18>() { op(\nv = %s); } -> (); }", value));
}

static const MilValue *argument(size_t index)
{
    return program.functions.items[0].operations.items[0].arguments.items[index].values.items;
}

static void assert_elements(const MilValue *value, const void *data, const double *expected)
{
    const Tensor tensor = {MIL_DTYPES[value->type.dtype].held_as, value->type.shape, (void *)data};
    ck_assert_msg(data, "no elements: %s", error.message);
    for (Dim i = 0; i < tensor_count(&tensor); i++) {
        const double found = tensor_real(&tensor, i);
        ck_assert_msg(isnan(expected[i])
                          ? isnan(found)
                          : found == expected[i] && !signbit(found) == !signbit(expected[i]),
                      "element %d is %a, not %a", (int)i, found, expected[i]);
    }
}

static void assert_shape(const Shape *shape, const char *expected)
{
    const ShapeText text = shape_text(shape);
    ck_assert_str_eq(text.text, expected);
}

static const char PROGRAM[] =
    "\xef\xbb\xbf/* two functions */ program(1.0)\r\n"
    "[buildInfo = dict<tensor<string, []>, tensor<string, []>>({{\"a\", \"b\\\"\"}})]\r\n"
    "{ // the first\r\n"
    "func first<ios16>(tensor<fp16, [1, ?]> x, state<tensor<fp16, [2]>> s)"
    " [FlexibleShapeInformation = tuple<tuple<string, dict<string, tensor<int32, [?]>>>, "
    "tuple<string, dict<string, list<tensor<int32, [2]>, ?>>>>(((\"DefaultShapes\", "
    "{{\"x\", [1, 4]}}), (\"RangeDims\", {{\"x\", [[1, 1], [2, -1]]}})))] {\r\n"
    "  tensor<fp16, [?]> a, int32 b=split(x=(x,s),n=tensor<int32, []>(2))"
    "[name=string(\"a\"), mode=string(\"same\")];\r\n"
    "  write_state(data = a, input = s);\r\n"
    "} -> (a, b);\r\n"
    "func second<ios18>(tensor<int32, [?]> x) [FlexibleShapeInformation = tuple<string>("
    "((\"EnumeratedShapes\", {{\"p\", {{\"x\", [3]}}}, {\"q\", {{\"x\", [5]}}}})))] {\r\n"
    "  bool c = cond(pred = x) { bool d = f(); } -> (d);\r\n"
    "} -> (c); }";

START_TEST(reads_a_program)
{
    ASSERT_OK(read_text(PROGRAM), &error);
    ck_assert(is_mil_program(scratch_path("a model")));
    ck_assert(is_mil_program(scratch_file("no suffix", PROGRAM)));
    ck_assert(!is_mil_program(scratch_file("other", "programs: 1")));
    ASSERT_OK(mil_read(&arena, scratch_path("a model"), &program, &error), &error);
    ck_assert_str_eq(program.folder, scratch_path("a model"));
    ck_assert_uint_eq(program.functions.count, 2);

    const MilFunction *first = &program.functions.items[0], *second = first + 1;
    ck_assert(first->opset == 16 && second->opset == 18 && first->outputs.count == 2);
    assert_shape(&first->inputs.items[0].default_shape, "[1, 4]");
    assert_shape(&first->inputs.items[0].least, "[1, 2]");
    assert_shape(&first->inputs.items[0].most, "[1, ?]");
    ck_assert_int_eq(first->inputs.items[1].variable.type.kind, MIL_STATE);
    ck_assert_int_eq(second->inputs.items[0].default_shape.rank, RANK_OPEN);
    assert_shape(&second->inputs.items[0].enumerated_shapes.items[1], "[5]");

    const MilOperation *split = first->operations.items;
    ck_assert(split->line == 5 && split->results.count == 2 && split->arguments.count == 3);
    ck_assert_str_eq(argument(0)[1].variable, "s");
    ck_assert_str_eq(argument(2)->string, "same");
    ck_assert(split[1].results.count == 0 && !split[1].has_blocks);
    ck_assert(second->operations.items[0].has_blocks);
}
END_TEST

START_TEST(refuses_text_cut_anywhere)
{
    for (size_t size = 0; size < strlen(PROGRAM); size++) {
        ASSERT_FAILS(read_bytes("cut.mil", PROGRAM, size), &error, STATUS_BAD_INPUT, "cut.mil:");
        release();
    }
}
END_TEST

/* Worked by hand. The long numbers are so near a tie that a double would land on it. */
static const struct {
    const char *text;
    double elements[6];
} CONSTANTS[] = {
    {"tensor<fp16, [2, 3]>([[0x1.8p+0, -0x0p+0, 0x1p-24], [-inf, nan, 1e-5]])",
     {1.5, -0.0, 0x1p-24, -INFINITY, NAN, 168 * 0x1p-24}},
    {"tensor<fp16, [3]>([1.00048828125, 1.00048828125000000000001, -1.00146484374999999999999])",
     {1, 1 + 0x1p-10, -1 - 0x1p-10}},
    {"tensor<fp16, [3]>([65519.99999999999999999, 65520, 1e-999])", {65504, INFINITY, 0}},
    {"tensor<fp32, [2]>([0x1.00000100000000001p0, 0x1p-149])", {1 + 0x1p-23, 0x1p-149}},
    {"tensor<uint8, [2, 2]>([0, 255, 1, 2])", {0, 255, 1, 2}},
    {"tensor<bool, [2]>([true, false])", {1, 0}},
    {"tensor<int32, [2, 0]>([[], []])", {0}},
    {"int32(-2147483648)", {-2147483648.0}},
};

START_TEST(reads_a_constant)
{
    ASSERT_OK(read_value(CONSTANTS[_i].text), &error);
    assert_elements(argument(0), argument(0)->data, CONSTANTS[_i].elements);
}
END_TEST

START_TEST(holds_no_data_for_a_wide_integer)
{
    ASSERT_OK(read_value("tensor<uint32, [2]>([2147483648, 1])"), &error);
    ck_assert_ptr_null(argument(0)->data);
}
END_TEST

static const struct {
    const char *text, *message;
} BAD_VALUES[] = {
    {"int8(128)", ":2:10: 128 is outside the range of int8"},
    {"int32(1.5)", "expected an integer, not '1.5'"},
    {"fp16(1.5x)", "expected a number, not '1.5x'"},
    {"fp17(1)", ":2:5: unknown type 'fp17'"},
    {"tensor<int8, [2, 2]>([[1, 2], [3]])", ":2:35: a list of 1 where the shape [2, 2] needs 2"},
    {"tensor<int8, [1]>([1, 2, 3])", "a list of 3"},
    {"tensor<int8, [?]>([1])", "a constant cannot have the type"},
    {"tensor<int8, [99999999999]>([1])", "the file is too short"},
    {"string(\"a)", "the string does not end"},
    {"x, v = y", "has the argument 'v' twice"},
    {"x y", ":2:7: expected ',' or ')', not 'y'"},
    {"#", "unexpected character '#'"},
};

START_TEST(refuses_a_bad_value)
{
    ASSERT_FAILS(read_value(BAD_VALUES[_i].text), &error, STATUS_BAD_INPUT, BAD_VALUES[_i].message);
}
END_TEST

START_TEST(limits_nesting)
{
    char text[6000] = "", *end = stpcpy(text, _i ? "list<int8, ?>(" : "");
    for (int i = 0; i < 1000; i++)
        end = stpcpy(end, _i ? "[" : "list<");
    ASSERT_FAILS(read_value(text), &error, STATUS_LIMIT, "nested 201 deep");
}
END_TEST

START_TEST(names_what_it_does_not_read)
{
    ASSERT_FAILS(read_text("program(2.0) {"), &error, STATUS_UNSUPPORTED, "MIL text 2.0");
    ASSERT_FAILS(read_text("program(1.3) { func f<ios99>("), &error, STATUS_UNSUPPORTED, "'ios99'");
    ASSERT_OK(read_bytes("stages/model0/model.mil", PROGRAM, strlen(PROGRAM)), &error);
    ASSERT_FAILS(mil_read(&arena, scratch_path("stages"), &program, &error), &error,
                 STATUS_UNSUPPORTED, "name one of its stages");
    ASSERT_FAILS(read_bytes("a.mlmodel", "\x08\x04\xa2\x1f\x00", 5), &error, STATUS_UNSUPPORTED,
                 "neural network");
    ASSERT_FAILS(read_bytes("a.mlmodel", "\x08\x04\xd2\x0c\x00", 5), &error, STATUS_UNSUPPORTED,
                 "pipeline");
}
END_TEST

typedef struct {
    uint32_t count, version, reserved[14];
    uint32_t mark, type;
    uint64_t size, position, unused[5];
    uint8_t payload[4];
} WeightFile;

enum { WEIGHT_BYTES = offsetof(WeightFile, payload) + 4 };

static const WeightFile WEIGHTS = {.count = 1,
                                   .version = 2,
                                   .mark = 0xdeadbeef,
                                   .type = 1,
                                   .size = 4,
                                   .position = 128,
                                   .payload = {0x78, 0x3e, 0x00, 0xc0}};

static const char *write_weights(const char *name, const WeightFile *file, size_t size)
{
    const char *path = scratch_path(name);
    ASSERT_OK(file_write(path, (Bytes){(const uint8_t *)file, size}, &error), &error);
    return path;
}

static BlobFiles read_blob_value(const char *type, const char *path)
{
    ASSERT_OK(read_value(arena_printf(&arena, &error,
                                      "%s(BLOBFILE(path = string(\"%s\"), offset = uint64(64)))",
                                      type, path)),
              &error);
    return (BlobFiles){.arena = &arena, .program = &program};
}

/* The same four bytes, 0xc0003e78, as each type. */
static const struct {
    const char *type;
    uint32_t code;
    double elements[8];
} BLOBS[] = {
    {"tensor<fp16, [2]>", 1, {1 + 0x278 / 1024.0, -2}},
    {"tensor<uint8, [4]>", 3, {0x78, 0x3e, 0, 0xc0}},
    {"tensor<int8, [4]>", 4, {0x78, 0x3e, 0, -64}},
    {"tensor<uint16, [2]>", 7, {0x3e78, 0xc000}},
    {"tensor<int4, [7]>", 8, {-8, 7, -2, 3, 0, 0, 0}},
    {"tensor<uint4, [8]>", 11, {8, 7, 14, 3, 0, 0, 0, 12}},
    {"tensor<uint6, [5]>", 13, {0x38, 0x39, 3, 0, 0}},
};

START_TEST(reads_a_blob)
{
    WeightFile file = WEIGHTS;
    file.type = BLOBS[_i].code;
    const char *path = write_weights("a model/w.bin", &file, WEIGHT_BYTES);
    BlobFiles files = read_blob_value(BLOBS[_i].type, "@model_path/./w.bin");
    for (int i = 0; i < 2; i++)
        assert_elements(argument(0), blob_read(&files, argument(0), &error), BLOBS[_i].elements);
    ck_assert_uint_eq(files.paths.count, 1);
    ck_assert_str_eq(files.paths.items[0], path);
}
END_TEST

static void assert_weights_fail(const WeightFile *file, size_t size, const char *message)
{
    write_weights("a model/w.bin", file, size);
    BlobFiles files = read_blob_value(BLOBS[0].type, "@model_path/w.bin");
    ck_assert(!blob_is_missing(&files, argument(0)));
    ASSERT_FAILS(blob_read(&files, argument(0), &error), &error, STATUS_BAD_INPUT, message);
    release();
}

START_TEST(refuses_damaged_weights)
{
    static const struct {
        size_t offset;
        const char *bytes, *message;
    } DAMAGE[] = {
        {0, "version https://git-lfs", "Git LFS pointer"},
        {offsetof(WeightFile, version), "\x03", "its header says 3"},
        {offsetof(WeightFile, mark), "x", "no blob begins here"},
        {offsetof(WeightFile, type), "\x02", "4 bytes of fp32, but the program declares"},
        {offsetof(WeightFile, type), "\x63", "type code 99"},
        {offsetof(WeightFile, size), "\x02", "2 bytes of fp16"},
        {offsetof(WeightFile, position), "\x40", "not after its record"},
        {offsetof(WeightFile, position), "\xff\xff\xff\xff\xff\xff\xff\xff", "the file ends"},
    };
    for (size_t i = 0; i < COUNT_OF(DAMAGE); i++) {
        WeightFile file = WEIGHTS;
        memcpy((char *)&file + DAMAGE[i].offset, DAMAGE[i].bytes, strlen(DAMAGE[i].bytes));
        assert_weights_fail(&file, WEIGHT_BYTES, DAMAGE[i].message);
    }
    for (size_t size = 0; size < WEIGHT_BYTES; size++)
        assert_weights_fail(&WEIGHTS, size, "w.bin: ");
}
END_TEST

START_TEST(keeps_weights_inside_the_folder)
{
    /* The other folder's name begins with that of the model's. */
    const char *outside = write_weights("a model too/link.bin", &WEIGHTS, WEIGHT_BYTES);
    write_weights("a model/real.bin", &WEIGHTS, WEIGHT_BYTES);
    ck_assert(symlink(outside, scratch_path("a model/link.bin")) == 0 &&
              symlink("../a model too", scratch_path("a model/folder")) == 0 &&
              symlink("real.bin", scratch_path("a model/near.bin")) == 0 &&
              mkfifo(scratch_path("a model/pipe"), 0600) == 0);
    const char *const refused[][2] = {{"@model_path/../a model too/link.bin", "is outside"},
                                      {outside, "is outside"},
                                      {"@model_path//link.bin", "is outside"},
                                      {"@model_path/pipe", "not a regular file"},
                                      {"@model_path/folder/link.bin", "--weights"},
                                      {"@model_path/link.bin", "--weights"}};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        BlobFiles files = read_blob_value(BLOBS[0].type, refused[i][0]);
        ck_assert(!blob_is_missing(&files, argument(0)));
        ASSERT_FAILS(blob_read(&files, argument(0), &error), &error, STATUS_BAD_INPUT,
                     refused[i][1]);
    }
    const char *const allowed[][2] = {{"@model_path/near.bin", NULL},
                                      {"@model_path/link.bin", scratch_path("a model/link.bin")},
                                      {"@model_path/w/link.bin", scratch_path("a model too")}};
    for (size_t i = 0; i < COUNT_OF(allowed); i++) {
        BlobFiles files = read_blob_value(BLOBS[0].type, allowed[i][0]);
        files.weights = allowed[i][1];
        assert_elements(argument(0), blob_read(&files, argument(0), &error), BLOBS[0].elements);
    }
}
END_TEST

START_TEST(tells_missing_weights)
{
    BlobFiles files = read_blob_value(BLOBS[0].type, "@model_path/weights/none.bin");
    ck_assert(blob_is_missing(&files, argument(0)));
    ASSERT_FAILS(blob_read(&files, argument(0), &error), &error, STATUS_SYSTEM, "none.bin");

    files.weights = write_weights("stand-in", &WEIGHTS, WEIGHT_BYTES);
    ck_assert(!blob_is_missing(&files, argument(0)));
    ASSERT_OK(blob_read(&files, argument(0), &error), &error);
    MilValue other = *argument(0);
    other.blob_path = "@model_path/other.bin";
    ASSERT_FAILS(blob_read(&files, &other, &error), &error, STATUS_BAD_INPUT, "for both");
}
END_TEST

/* Serialized by Python's protobuf, with the messages of coremltools. */
static const char MODEL[] =
    "\x08\x09\x12\x28\xa2\x01\x21\x0a\x01\x66\x12\x1c\x0a\x01\x78\x1a\x17\x2a\x15\x0a\x01\x04\xfa"
    "\x01\x0f\x0a\x0d\x08\x02\x10\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01\xaa\x01\x01\x66\xb2\x1f"
    "\xc8\x02\x08\x01\x12\xc3\x02\x0a\x01\x66\x12\xbd\x02\x0a\x0f\x0a\x01\x78\x12\x0a\x0a\x08\x08"
    "\x0b\x10\x01\x1a\x02\x12\x00\x0a\x15\x0a\x01\x73\x12\x10\x2a\x0e\x0a\x0c\x0a\x0a\x08\x0a\x10"
    "\x01\x1a\x04\x0a\x02\x08\x02\x12\x07\x43\x6f\x72\x65\x4d\x4c\x38\x1a\x89\x02\x0a\x07\x43\x6f"
    "\x72\x65\x4d\x4c\x38\x12\xfd\x01\x12\x01\x79\x1a\xf7\x01\x0a\x02\x6f\x70\x12\x0f\x0a\x01\x61"
    "\x12\x0a\x0a\x03\x0a\x01\x78\x0a\x03\x0a\x01\x73\x12\x23\x0a\x01\x62\x12\x1e\x0a\x1c\x12\x1a"
    "\x12\x0c\x0a\x0a\x08\x0a\x10\x01\x1a\x04\x0a\x02\x08\x02\x1a\x0a\x0a\x08\x3a\x06\x0a\x04\x00"
    "\x3e\x00\xc0\x12\x21\x0a\x01\x63\x12\x1c\x0a\x1a\x12\x18\x12\x0c\x0a\x0a\x08\x19\x10\x01\x1a"
    "\x04\x0a\x02\x08\x03\x1a\x08\x0a\x06\x3a\x04\x0a\x02\x78\x0f\x12\x2b\x0a\x01\x64\x12\x26\x0a"
    "\x24\x12\x22\x12\x0c\x0a\x0a\x08\x16\x10\x01\x1a\x04\x0a\x02\x08\x02\x1a\x12\x0a\x10\x12\x0e"
    "\x0a\x0c\xfd\xff\xff\xff\xff\xff\xff\xff\xff\x01\xac\x02\x12\x1b\x0a\x01\x65\x12\x16\x0a\x14"
    "\x12\x12\x12\x04\x0a\x02\x08\x0b\x1a\x0a\x0a\x08\x0a\x06\x0a\x04\x00\x00\x80\x3e\x12\x1b\x0a"
    "\x01\x66\x12\x16\x0a\x14\x12\x12\x12\x04\x0a\x02\x08\x02\x1a\x0a\x0a\x08\x22\x06\x0a\x04\x73"
    "\x61\x6d\x65\x1a\x09\x0a\x01\x79\x12\x04\x0a\x02\x08\x01\x2a\x26\x0a\x01\x67\x12\x21\x12\x0c"
    "\x0a\x0a\x08\x1f\x10\x01\x1a\x04\x0a\x02\x08\x05\x2a\x11\x0a\x0d\x40\x6d\x6f\x64\x65\x6c\x5f"
    "\x70\x61\x74\x68\x2f\x77\x10\x40";

static bool read_package(const char *root)
{
    const char *manifest =
        arena_printf(&arena, &error,
                     "{\"itemInfoEntries\": {\"W\": {\"path\": \"w\"}, \"M\": {\"path\": \"%s\"}}, "
                     "\"rootModelIdentifier\": \"M\"}",
                     root);
    const Bytes content = {(const uint8_t *)manifest, strlen(manifest)};
    ASSERT_OK(file_write(scratch_path("package/Manifest.json"), content, &error), &error);
    return mil_read(&arena, scratch_path("package"), &program, &error);
}

START_TEST(reads_a_package)
{
    ASSERT_OK(read_bytes("package/Data/c/model.mlmodel", MODEL, sizeof MODEL - 1), &error);
    ASSERT_OK(read_package("c/model.mlmodel"), &error);
    ck_assert(is_mil_program(scratch_path("package")));
    ck_assert_str_eq(program.folder, scratch_path("package/Data/c"));
    ck_assert_str_eq(program.default_function, "f");
    const MilFunction *function = program.functions.items;
    ck_assert_int_eq(function->opset, 18);
    ck_assert_str_eq(function->outputs.items[0], "y");
    assert_shape(&function->inputs.items[0].default_shape, "[4]");
    assert_shape(&function->inputs.items[0].least, "[2]");
    assert_shape(&function->inputs.items[0].most, "[?]");
    ck_assert_int_eq(function->inputs.items[1].variable.type.kind, MIL_STATE);

    static const double ELEMENTS[][3] = {{1.5, -2}, {-8, 7, -1}, {-3, 300}, {0.25}};
    ck_assert_str_eq(argument(0)[1].variable, "s");
    for (size_t i = 0; i < COUNT_OF(ELEMENTS); i++)
        assert_elements(argument(i + 1), argument(i + 1)->data, ELEMENTS[i]);
    ck_assert_str_eq(argument(5)->string, "same");
    ck_assert_str_eq(argument(6)->blob_path, "@model_path/w");
    ck_assert_uint_eq(argument(6)->blob_offset, 64);
}
END_TEST

START_TEST(keeps_the_model_inside_the_package)
{
    ASSERT_OK(read_bytes("outside.mlmodel", MODEL, sizeof MODEL - 1), &error);
    ASSERT_OK(folder_create(scratch_path("package/Data"), &error), &error);
    ck_assert_int_eq(symlink("../../outside.mlmodel", scratch_path("package/Data/link")), 0);
    ASSERT_FAILS(read_package("../../outside.mlmodel"), &error, STATUS_BAD_INPUT,
                 "outside the package");
    ASSERT_FAILS(read_package(scratch_path("outside.mlmodel")), &error, STATUS_BAD_INPUT,
                 "outside the package");
    ASSERT_FAILS(read_package("link"), &error, STATUS_BAD_INPUT, "a symbolic link leads out");
}
END_TEST

START_TEST(survives_a_damaged_model)
{
    char damaged[sizeof MODEL];
    for (size_t i = 0; i < sizeof MODEL - 1; i++) {
        ASSERT_FAILS(read_bytes("cut.mlmodel", MODEL, i), &error, STATUS_BAD_INPUT, "cut.mlmodel");
        for (int bit = 0; bit < 8; bit += 3) {
            memcpy(damaged, MODEL, sizeof MODEL);
            damaged[i] = (char)(damaged[i] ^ 1 << bit);
            ck_assert(read_bytes("cut.mlmodel", damaged, sizeof MODEL - 1) ||
                      strstr(error.message, "cut.mlmodel"));
        }
        release();
    }
    memcpy(damaged, MODEL, sizeof MODEL);
    char *opset = memmem(damaged, sizeof damaged, "CoreML8", strlen("CoreML8"));
    opset[strlen("CoreML")] = 'X';
    ASSERT_FAILS(read_bytes("new.mlmodel", damaged, sizeof MODEL - 1), &error, STATUS_UNSUPPORTED,
                 "the opset 'CoreMLX'");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, release);
    tcase_add_test(tests, reads_a_program);
    tcase_add_test(tests, refuses_text_cut_anywhere);
    tcase_add_loop_test(tests, reads_a_constant, 0, COUNT_OF(CONSTANTS));
    tcase_add_test(tests, holds_no_data_for_a_wide_integer);
    tcase_add_loop_test(tests, refuses_a_bad_value, 0, COUNT_OF(BAD_VALUES));
    tcase_add_loop_test(tests, limits_nesting, 0, 2);
    tcase_add_test(tests, names_what_it_does_not_read);
    tcase_add_loop_test(tests, reads_a_blob, 0, COUNT_OF(BLOBS));
    tcase_add_test(tests, refuses_damaged_weights);
    tcase_add_test(tests, keeps_weights_inside_the_folder);
    tcase_add_test(tests, tells_missing_weights);
    tcase_add_test(tests, reads_a_package);
    tcase_add_test(tests, keeps_the_model_inside_the_package);
    tcase_add_test(tests, survives_a_damaged_model);
}
