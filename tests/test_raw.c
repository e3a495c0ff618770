/* Raw bytes, C arrays and hex, read back by the C compiler and by Icarus Verilog. The bytes and the
 * words are worked out by hand. */
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"
#include "formats/raw.h"
#include "tests/support/clamp_case.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"

static const struct {
    DType type;
    int bits;
    double values[3];
    const char *bytes; /* in hex */
    const char *words; /* as signed decimals */
} EXAMPLES[] = {
    {DTYPE_BOOL, 1, {0, 1, 0}, "000100", "0 -1 0 "},
    {DTYPE_INT4, 4, {-7, 7, -1}, "f907ff", "-7 7 -1 "},
    {DTYPE_INT8, 8, {-128, 127, -1}, "807fff", "-128 127 -1 "},
    {DTYPE_UINT8, 8, {200, 0, 255}, "c800ff", "-56 0 -1 "},
    {DTYPE_INT16, 16, {-32768, 258, -2}, "00800201feff", "-32768 258 -2 "},
    {DTYPE_UINT16, 16, {65535, 258, 0}, "ffff02010000", "-1 258 0 "},
    {DTYPE_INT32, 32, {-0x1p31, 1, -2}, "0000008001000000feffffff", "-2147483648 1 -2 "},
    {DTYPE_INT48,
     48,
     {-0x1p47, 0x1p40, -1},
     "000000000080ffff0000000000010000ffffffffffffffff",
     "-140737488355328 1099511627776 -1 "},
    {DTYPE_SHAPE,
     64,
     {-0x1p63, 3, 0},
     "000000000000008003000000000000000000000000000000",
     "-9223372036854775808 3 0 "},
    {DTYPE_FP8E4M3, 8, {1, -0.0, 448}, "38807e", "56 -128 126 "},
    {DTYPE_FP8E5M2, 8, {1, -2, INFINITY}, "3cc07c", "60 -64 124 "},
    {DTYPE_FP16, 16, {1, -0.0, 0x1p-24}, "003c00800100", "15360 -32768 1 "},
    {DTYPE_BF16, 16, {1, -2, INFINITY}, "803f00c0807f", "16256 -16384 32640 "},
    {DTYPE_FP32, 32, {1, -0.0, 0x1p-149}, "0000803f0000008001000000", "1065353216 -2147483648 1 "},
};

static Error error;
static Tensor tensor;

/* Makes the example's tensor, and opens a file for it in the scratch folder. */
static FILE *start(int example, const char *name)
{
    ck_assert(chdir(scratch_path(".")) == 0);
    tensor = (Tensor){EXAMPLES[example].type, SHAPE(1, 3)};
    ASSERT_OK(tensor_allocate(&tensor, &error), &error);
    for (Dim i = 0; i < 3; i++)
        tensor_set_real(&tensor, i, EXAMPLES[example].values[i]);
    FILE *stream = fopen(name, "w");
    ck_assert(stream);
    return stream;
}

START_TEST(raw_bytes_are_little_endian_and_read_back)
{
    FILE *stream = start(_i, "t.bin");
    raw_print_bytes(&tensor, stream);
    fclose(stream);
    shell("od -An -v -tx1 t.bin | tr -d ' \\n' >printed");
    ck_assert_str_eq(file_text("printed"), EXAMPLES[_i].bytes);

    Tensor read = {tensor.type, tensor.shape};
    ASSERT_OK(raw_read_bytes("t.bin", &read, &error), &error);
    ck_assert_mem_eq(read.data, tensor.data, tensor_bytes(&tensor));
    tensor_free(&read);
}
END_TEST

START_TEST(c_arrays_compile_to_the_same_bytes)
{
    FILE *stream = start(_i, "t.h");
    raw_print_c(&tensor, "2d/in */-0", stream);
    raw_print_c(&(Tensor){DTYPE_SHAPE, SHAPE(0)}, "empty", stream);
    fclose(stream);
    scratch_file("main.c", "#include <stdio.h>\n"
                           "#include \"t.h\"\n"
                           "int main(void) {\n"
                           "    const unsigned char *bytes = (const void *)tosa_2d_in____0;\n"
                           "    for (size_t i = 0; i < sizeof tosa_2d_in____0; i++)\n"
                           "        printf(\"%02x\", bytes[i]);\n"
                           "    return (int)tosa_empty[0];\n"
                           "}\n");
    shell("$(command -v cc || echo clang) -std=c99 -pedantic -Wall -Wconversion -Werror main.c &&"
          "./a.out >printed");
    ck_assert_str_eq(file_text("printed"), EXAMPLES[_i].bytes);
}
END_TEST

START_TEST(verilog_loads_the_hex)
{
    FILE *stream = start(_i, "t.hex");
    raw_print_hex(&tensor, stream);
    fclose(stream);
    char bench[512];
    snprintf(bench, sizeof bench,
             "module bench;\n"
             "  reg signed [%d:0] word [0:2];\n"
             "  initial begin\n"
             "    $readmemh(\"t.hex\", word);\n"
             "    $write(\"%%0d %%0d %%0d \", word[0], word[1], word[2]);\n"
             "  end\n"
             "endmodule\n",
             EXAMPLES[_i].bits - 1);
    scratch_file("bench.v", bench);
    shell("iverilog -o bench bench.v && vvp bench >printed 2>&1"); /* a warning would show too */
    ck_assert_str_eq(file_text("printed"), EXAMPLES[_i].words);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, raw_bytes_are_little_endian_and_read_back, 0, COUNT_OF(EXAMPLES));
    tcase_add_loop_test(tests, c_arrays_compile_to_the_same_bytes, 0, COUNT_OF(EXAMPLES));
    tcase_add_loop_test(tests, verilog_loads_the_hex, 0, COUNT_OF(EXAMPLES));
}
