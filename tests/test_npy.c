/* The expected headers and bytes are NumPy's, and the element types those of Arm's models. */
#include <stdlib.h>

#include "base/file.h"
#include "formats/npy.h"
#include "tests/support/testing.h"

#define BYTES(text)                               \
    {                                             \
        (const uint8_t *)(text), sizeof(text) - 1 \
    }

static Error error;

static const char *file_with_header(int version, const char *dictionary, Bytes data)
{
    const char *path = scratch_path("array.npy");
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    const size_t length = strlen(dictionary);
    fprintf(file, "\x93NUMPY%c%c", version, 0);
    fwrite(&length, version == 1 ? 2 : 4, 1, file);
    fputs(dictionary, file);
    fwrite(data.data, 1, data.size, file);
    ck_assert_int_eq(fclose(file), 0);
    return path;
}

static const char *array_file(const char *descr, bool fortran, const char *shape, Bytes data)
{
    char dictionary[256];
    snprintf(dictionary, sizeof dictionary, "{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n",
             descr, fortran ? "True" : "False", shape);
    return file_with_header(1, dictionary, data);
}

static void assert_holds(Tensor *tensor, Bytes expected)
{
    ck_assert_uint_eq(tensor_bytes(tensor), expected.size);
    ck_assert_mem_eq(tensor->data, expected.data, expected.size);
    tensor_free(tensor);
}

static const struct {
    const char *descr;
    Bytes file;
    DType type;
    Bytes tensor;
} CONVERSIONS[] = {
    {"|b1", BYTES("\1\0"), DTYPE_BOOL, BYTES("\1\0")},
    {"|b1", BYTES("\1\0"), DTYPE_FP16, BYTES("\0\x3c\0\0")},
    {"|i1", BYTES("\xf9\x07"), DTYPE_INT4, BYTES("\xf9\x07")},
    {"|u1", BYTES("\xff\x01"), DTYPE_INT16, BYTES("\xff\0\x01\0")},
    {">i2", BYTES("\x01\x02\xff\xfe"), DTYPE_INT16, BYTES("\x02\x01\xfe\xff")},
    {"<i4", BYTES("\x80\xff\xff\xff\x7f\0\0\0"), DTYPE_INT8, BYTES("\x80\x7f")},
    {">u4", BYTES("\0\0\xff\xff\0\0\0\1"), DTYPE_UINT16, BYTES("\xff\xff\1\0")},
    {"<i2", BYTES("\xff\xff\2\0"), DTYPE_INT48,
     BYTES("\xff\xff\xff\xff\xff\xff\xff\xff\2\0\0\0\0\0\0\0")},
    {"<f2", BYTES("\0\xc0\0\x80"), DTYPE_INT8, BYTES("\xfe\0")},
    {">f8", BYTES("\x3f\xf8\0\0\0\0\0\0\x80\0\0\0\0\0\0\0"), DTYPE_BF16, BYTES("\xc0\x3f\0\x80")},
    {"<u8", BYTES("\0\0\0\0\0\0\0\x80\1\0\0\0\0\0\0\0"), DTYPE_FP32,
     BYTES("\0\0\0\x5f\0\0\x80\x3f")},
    /* A signalling NaN with a payload, and -0. */
    {"<f4", BYTES("\1\0\x80\xff\0\0\0\x80"), DTYPE_FP32, BYTES("\1\0\x80\xff\0\0\0\x80")},
    {"<f4", BYTES("\0\0\x81\xff\0\0\0\x80"), DTYPE_BF16, BYTES("\x81\xff\0\x80")},
    {">f2", BYTES("\xfc\1\x80\0"), DTYPE_FP16, BYTES("\1\xfc\0\x80")},
    /* Dropping the low half of this NaN would leave an infinity. */
    {"<f4", BYTES("\1\0\x80\x7f\0\0\x80\x7f"), DTYPE_BF16, BYTES("\xc0\x7f\x80\x7f")},
    {"<V2", BYTES("\x81\xff\x80\x3f"), DTYPE_BF16, BYTES("\x81\xff\x80\x3f")},
    {"|V1", BYTES("\xff\x38"), DTYPE_FP8E4M3, BYTES("\xff\x38")},
    {"<f1", BYTES("\xfd\x3c"), DTYPE_FP8E5M2, BYTES("\xfd\x3c")},
    {"|u1", BYTES("\xfd\x3c"), DTYPE_FP8E5M2, BYTES("\xfd\x3c")},
};

START_TEST(converts_exact_values)
{
    Tensor tensor = {CONVERSIONS[_i].type, SHAPE(2)};
    const char *path = array_file(CONVERSIONS[_i].descr, false, "(2,)", CONVERSIONS[_i].file);
    ASSERT_OK(npy_read(path, &tensor, &error), &error);
    assert_holds(&tensor, CONVERSIONS[_i].tensor);
}
END_TEST

static const struct {
    const char *descr;
    Bytes file;
    DType type;
    const char *message;
} MISFITS[] = {
    {"|b1", BYTES("\2"), DTYPE_BOOL, "array.npy: element [0] is 2, which is not a value of BOOL"},
    {"|i1", BYTES("\xf8"), DTYPE_INT4, "is -8,"},
    {"|u1", BYTES("\xc8"), DTYPE_INT8, "is 200,"},
    {"|i1", BYTES("\xff"), DTYPE_UINT8, "is -1,"},
    {"<i8", BYTES("\0\0\0\0\0\x80\0\0"), DTYPE_INT48, "is 140737488355328,"},
    {"<u8", BYTES("\xff\xff\xff\xff\xff\xff\xff\xff"), DTYPE_SHAPE, "is 18446744073709551615,"},
    {"<i8", BYTES("\1\0\0\0\0\0\0\x40"), DTYPE_FP32, "is 4611686018427387905,"},
    {"<i4", BYTES("\1\0\0\1"), DTYPE_FP32, "is 16777217,"},
    {"<f4", BYTES("\0\x80\x80\x43"), DTYPE_BF16, "is 257,"},
    {"<f4", BYTES("\0\0\x80\x47"), DTYPE_FP16, "is 65536,"},
    {"<f2", BYTES("\0\x38"), DTYPE_INT32, "is 0.5,"},
    {"<f2", BYTES("\0\x7e"), DTYPE_INT32, "is nan,"},
    {"<f2", BYTES("\0\x7c"), DTYPE_FP8E4M3, "is inf,"},
    {"<V2", BYTES("\0\0"), DTYPE_FP16, "stand for BF16, not FP16"},
    /* The bits of 1.0, which as integers are values of these types too. */
    {"<u2", BYTES("\x80\x3f"), DTYPE_BF16, "bits of BF16 or numbers; save bits with .view('V2')"},
    {"<i2", BYTES("\0\x3c"), DTYPE_FP16, ".view('f2')"},
    {"|u1", BYTES("\x38"), DTYPE_FP8E4M3, ".view('V1')"},
};

START_TEST(refuses_other_values)
{
    Tensor tensor = {MISFITS[_i].type, SHAPE(1)};
    const char *path = array_file(MISFITS[_i].descr, false, "(1,)", MISFITS[_i].file);
    ASSERT_FAILS(npy_read(path, &tensor, &error), &error, STATUS_BAD_INPUT, MISFITS[_i].message);
    ck_assert_ptr_null(tensor.data);
}
END_TEST

START_TEST(signless_takes_both_readings)
{
    Tensor tensor = {DTYPE_INT8, SHAPE(2)};
    const char *path = array_file("<i2", false, "(2,)", (Bytes)BYTES("\xc8\0\xc8\xff"));
    ASSERT_OK(npy_read_signless(path, &tensor, &error), &error);
    assert_holds(&tensor, (Bytes)BYTES("\xc8\xc8"));
    path = array_file("<i2", false, "(2,)", (Bytes)BYTES("\xff\0\0\1"));
    ASSERT_FAILS(npy_read_signless(path, &tensor, &error), &error, STATUS_BAD_INPUT, "[1] is 256");
    double reals[] = {200, -56};
    const Bytes data = {(const uint8_t *)reals, sizeof reals};
    ASSERT_OK(npy_read_signless(array_file("<f8", false, "(2,)", data), &tensor, &error), &error);
    assert_holds(&tensor, (Bytes)BYTES("\xc8\xc8"));
    reals[0] = 200.5;
    ASSERT_FAILS(npy_read_signless(array_file("<f8", false, "(2,)", data), &tensor, &error), &error,
                 STATUS_BAD_INPUT, "[0] is 200.5");
}
END_TEST

/* Longer than the reader's buffer. */
START_TEST(reorders_fortran_arrays)
{
    enum { A = 7, B = 61, C = 101 };
    static int32_t stored[C][B][A];
    for (int i = 0; i < A * B * C; i++)
        stored[i % C][i / C % B][i / C / B] = i;
    const Bytes data = {(const uint8_t *)stored, sizeof stored};
    Tensor tensor = {_i ? DTYPE_INT32 : DTYPE_UINT16, SHAPE(A, B, C)};
    ASSERT_OK(npy_read(array_file("<i4", true, "(7, 61, 101)", data), &tensor, &error), &error);
    Dim in_place = 0;
    while (in_place < A * B * C && tensor_int(&tensor, in_place) == in_place)
        in_place++;
    ck_assert_int_eq(in_place, A * B * C);
    tensor_free(&tensor);

    stored[99][2][5] = -1;
    tensor.type = DTYPE_UINT16;
    ASSERT_FAILS(npy_read(array_file("<i4", true, "(7, 61, 101)", data), &tensor, &error), &error,
                 STATUS_BAD_INPUT, "element [5, 2, 99] is -1");
}
END_TEST

START_TEST(reads_each_format_version)
{
    const char *path = file_with_header(
        _i, "{ \"shape\":(2L,1L),\"fortran_order\":False,\"descr\":\"i1\"}", (Bytes)BYTES("\1\2"));
    Shape shape;
    ASSERT_OK(npy_read_shape(path, &shape, &error), &error);
    ck_assert_str_eq(shape_text(&shape).text, "[2, 1]");
}
END_TEST

START_TEST(checks_the_shape)
{
    Tensor tensor = {DTYPE_INT8, SHAPE(2, 1)};
    const char *path = array_file("|i1", false, "(1, 2)", (Bytes)BYTES("\1\2"));
    ASSERT_FAILS(npy_read(path, &tensor, &error), &error, STATUS_BAD_INPUT,
                 "shape [1, 2], and the tensor [2, 1]");
    tensor.shape = (Shape){0};
    path = array_file("|i1", true, "(1, 1)", (Bytes)BYTES("\5"));
    ASSERT_OK(npy_read(path, &tensor, &error), &error);
    assert_holds(&tensor, (Bytes)BYTES("\5"));
}
END_TEST

#define WITH_SHAPE(shape) "{'descr': '|i1', 'fortran_order': False, 'shape': " shape "}"

static const char *const BAD_HEADERS[][2] = {
    {"", "not a dictionary"},
    {"{'descr", "malformed"},
    {"{'descr': '|i1' 'shape': (2,)}", "malformed"},
    {"{'descr': '|i1', 'shape': (2,)}", "no 'fortran_order'"},
    {"{'descr': '|i1', 'descr': '|u1'}", "repeated key 'descr'"},
    {"{'descr': '|O'}", "'|O' is not"},
    {"{'descr': '<c8'}", "'<c8' is not"},
    {"{'descr': [('a', '<i4')]}", "records"},
    {"{'fortran_order': 1}", "True or False"},
    {WITH_SHAPE("(-2,)"), "tuple of sizes"},
    {WITH_SHAPE("(1 2)"), "tuple of sizes"},
    {WITH_SHAPE("(18446744073709551618,)"), "tuple of sizes"},
    {WITH_SHAPE("(4294967296, 4294967296)"), "too many elements"},
    {WITH_SHAPE("(1000000000000,)"), "cut short"},
    {WITH_SHAPE("(1,)"), "trailing data"},
    {WITH_SHAPE("(2,)") "x", "goes on"},
};

START_TEST(refuses_bad_headers)
{
    Shape shape;
    const char *path = file_with_header(1, BAD_HEADERS[_i][0], (Bytes)BYTES("\1\2"));
    ASSERT_FAILS(npy_read_shape(path, &shape, &error), &error, STATUS_BAD_INPUT,
                 BAD_HEADERS[_i][1]);
}
END_TEST

START_TEST(refuses_other_files)
{
    Shape shape;
    ASSERT_FAILS(npy_read_shape(scratch_file("a.npz", "PK\3\4 and so on"), &shape, &error), &error,
                 STATUS_BAD_INPUT, "a zip archive, as .npz");
    ASSERT_FAILS(npy_read_shape(scratch_file("a.npy", "\x93NUMPY\1"), &shape, &error), &error,
                 STATUS_BAD_INPUT, "ends inside its header");
    ASSERT_FAILS(npy_read_shape(file_with_header(4, "{}", (Bytes)BYTES("")), &shape, &error),
                 &error, STATUS_UNSUPPORTED, "format 4.0");
    const char *deep =
        WITH_SHAPE("(1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1)");
    ASSERT_FAILS(npy_read_shape(file_with_header(1, deep, (Bytes)BYTES("\1")), &shape, &error),
                 &error, STATUS_LIMIT, "past the limit rank=32");
}
END_TEST

static const struct {
    DType type;
    Version version;
    Bytes tensor;
    const char *descr;
    Bytes file;
} WRITTEN[] = {
    {DTYPE_BOOL, TOSA_0_60, BYTES("\1"), "|b1", BYTES("\1")},
    {DTYPE_INT8, TOSA_0_70, BYTES("\xfe"), "<i4", BYTES("\xfe\xff\xff\xff")},
    {DTYPE_UINT8, TOSA_0_60, BYTES("\xfe"), "<i4", BYTES("\xfe\0\0\0")},
    {DTYPE_INT4, TOSA_0_80, BYTES("\xfe"), "|i1", BYTES("\xfe")},
    {DTYPE_UINT16, TOSA_0_80, BYTES("\1\xfe"), "<u2", BYTES("\1\xfe")},
    {DTYPE_INT48, TOSA_0_60, BYTES("\1\2\3\4\5\6\0\0"), "<i8", BYTES("\1\2\3\4\5\6\0\0")},
    {DTYPE_FP16, TOSA_0_60, BYTES("\1\xfc"), "<f2", BYTES("\1\xfc")},
    {DTYPE_BF16, TOSA_0_80, BYTES("\x81\xff"), "<f4", BYTES("\0\0\x81\xff")},
    {DTYPE_BF16, TOSA_1_0, BYTES("\x81\xff"), "<V2", BYTES("\x81\xff")},
    {DTYPE_FP8E4M3, TOSA_1_0, BYTES("\x38"), "<V1", BYTES("\x38")},
    {DTYPE_FP8E5M2, TOSA_1_0, BYTES("\x3c"), "|u1", BYTES("\x3c")},
    {DTYPE_FP64, TOSA_0_70, BYTES("\1\2\3\4\5\6\7\x40"), "<f8", BYTES("\1\2\3\4\5\6\7\x40")},
};

START_TEST(writes_what_arm_writes)
{
    static const char *const TUPLES[] = {"()", "(1,)", "(1, 1)"};
    int64_t element = 0;
    memcpy(&element, WRITTEN[_i].tensor.data, WRITTEN[_i].tensor.size);
    const Tensor tensor = {WRITTEN[_i].type, {_i % 3, {1, 1}}, &element};
    const char *path = scratch_path("out.npy");
    ASSERT_OK(npy_write(path, &tensor, WRITTEN[_i].version, &error), &error);

    char dictionary[118], header[119];
    snprintf(dictionary, sizeof dictionary,
             "{'descr': '%s', 'fortran_order': False, 'shape': %s, }", WRITTEN[_i].descr,
             TUPLES[_i % 3]);
    snprintf(header, sizeof header, "%-117s\n", dictionary);
    Arena arena = {0};
    Bytes file;
    ASSERT_OK(file_map(&arena, path, &file, &error), &error);
    ck_assert_uint_eq(file.size, 128 + WRITTEN[_i].file.size);
    ck_assert_mem_eq(file.data, "\x93NUMPY\1\0\x76\0", 10);
    ck_assert_mem_eq(file.data + 10, header, 118);
    ck_assert_mem_eq(file.data + 128, WRITTEN[_i].file.data, WRITTEN[_i].file.size);
    arena_release(&arena);
}
END_TEST

START_TEST(every_bf16_survives_a_round_trip)
{
    static uint16_t all[65536 + 1]; /* which leaves a partial buffer */
    for (size_t i = 0; i < COUNT_OF(all); i++)
        all[i] = (uint16_t)i;
    Tensor tensor = {DTYPE_BF16, SHAPE(COUNT_OF(all)), all};
    const char *path = scratch_path("all.npy");
    ASSERT_OK(npy_write(path, &tensor, (Version)_i, &error), &error);
    ASSERT_OK(npy_read(path, &tensor, &error), &error);
    assert_holds(&tensor, (Bytes){(const uint8_t *)all, sizeof all});
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, converts_exact_values, 0, COUNT_OF(CONVERSIONS));
    tcase_add_loop_test(tests, refuses_other_values, 0, COUNT_OF(MISFITS));
    tcase_add_test(tests, signless_takes_both_readings);
    tcase_add_loop_test(tests, reorders_fortran_arrays, 0, 2);
    tcase_add_loop_test(tests, reads_each_format_version, 1, 4);
    tcase_add_test(tests, checks_the_shape);
    tcase_add_loop_test(tests, refuses_bad_headers, 0, COUNT_OF(BAD_HEADERS));
    tcase_add_test(tests, refuses_other_files);
    tcase_add_loop_test(tests, writes_what_arm_writes, 0, COUNT_OF(WRITTEN));
    tcase_add_loop_test(tests, every_bf16_survives_a_round_trip, TOSA_0_80, VERSION_COUNT);
}
