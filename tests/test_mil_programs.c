/* The commands on whole MIL programs. Expected values are worked out by hand. */
#include <math.h>

#include "base/memory.h"
#include "formats/npy.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"

#define PAIR "tensor<fp32, [2]> "
#define BLOB(type, offset)                                                               \
    "const()[val = " type "(BLOBFILE(path = string(\"@model_path/weights/weight.bin\")," \
    "offset = uint64(" #offset ")))];\n"
#define RANGED                                                                                 \
    "[FlexibleShapeInformation = tuple<tuple<string, dict<string, tensor<int32, [?]>>>, "      \
    "tuple<string, dict<string, list<tensor<int32, [2]>, ?>>>>(((\"DefaultShapes\", {{\"x\", " \
    "[3]}}), (\"RangeDims\", {{\"x\", [[2, 4]]}})))]"
#define ENUMERATED                                                                         \
    "[FlexibleShapeInformation = tuple<tuple<string, dict<string, tensor<int32, [?]>>>, "  \
    "tuple<string, dict<string, dict<string, tensor<int32, [?]>>>>>(((\"DefaultShapes\", " \
    "{{\"x\", [3]}}), (\"EnumeratedShapes\", {{\"a\", {{\"x\", [3]}}}, {\"b\", {{\"x\", "  \
    "[5]}}}})))]"
#define OPEN_RELU " { tensor<fp32, [?]> y = relu(x = x); } -> (y);"
#define EMPTY "tensor<fp32, [0]> e = const()[val = tensor<fp32, [0]>([])];\n"

static Arena arena;
static Error error;

/* The first function starts on line 2 of p.mil. */
static void write_program(const char *functions)
{
    scratch_file("p.mil", arena_printf(&arena, &error, "program(1.3) {\n%s}", functions));
}

static void write_main(const char *inputs, const char *body)
{
    write_program(
        arena_printf(&arena, &error, "func main<ios18>(%s) {\n%s} -> (y);", inputs, body));
}

static void save(const char *path, DType type, Dim count, const void *data)
{
    ASSERT_OK(npy_write(path, &(Tensor){type, SHAPE(count), (void *)data}, TOSA_0_80, &error),
              &error);
}

static Tensor load(const char *path, DType type, Shape shape)
{
    Tensor tensor = {type, shape, NULL};
    ASSERT_OK(npy_read(path, &tensor, &error), &error);
    void *data = arena_copy(&arena, tensor.data, tensor_bytes(&tensor), 1, &error);
    tensor_free(&tensor);
    return (Tensor){type, shape, data};
}

static void assert_pair(const char *path, DType type, double first, double second)
{
    const Tensor tensor = load(path, type, SHAPE(2));
    ck_assert_double_eq(tensor_real(&tensor, 0), first);
    ck_assert_double_eq(tensor_real(&tensor, 1), second);
}

static void set_up(void)
{
    program_set_up();
    shell("rm -rf ./*");
    save("x.npy", DTYPE_FP32, 2, (float[]){-1, 2});
}

START_TEST(a_program_runs_and_converts_with_its_origins)
{
    write_main(PAIR "x", PAIR "h = relu(x = x);\n" PAIR "y = add(x = h, y = fp32(1));");
    succeed("run p.mil --input x=x.npy --output-dir out");
    assert_pair("out/y.npy", DTYPE_FP32, 1, 3);
    expect_exit("run p.mil --input image=x.npy", 3, "has no input 'image'; it has 'x'");
    succeed("convert p.mil --output p.mlir");
    shell("grep -q \"relu 'h'\" p.mlir");
    succeed("run p.mlir --input x=x.npy --output-dir converted");
    assert_pair("converted/y.npy", DTYPE_FP32, 1, 3);
}
END_TEST

START_TEST(a_descriptor_chooses_the_function_and_any_variable)
{
    write_program("func a<ios18>(" PAIR "x) {" PAIR "h = abs(x = x); } -> (h);\n"
                  "func b<ios18>(" PAIR "x) {" PAIR "h = relu(x = x);" PAIR
                  "y = unheard_of(x = h); } -> (y);");
    expect_exit("run p.mil", 3, "choose one with --function: a, b");
    scratch_file("desc.json", "{model_file: 'p.mil', function: 'b', ifm_name: 'x', ifm_file: "
                              "'x.npy', ofm_name: ['h', 'x'], ofm_file: ['h.npy', 'same.npy']}");
    succeed("run desc.json --output-dir out");
    assert_pair("out/h.npy", DTYPE_FP32, 0, 2);
    assert_pair("out/same.npy", DTYPE_FP32, -1, 2);
    succeed("run desc.json --function a --output-dir out");
    assert_pair("out/h.npy", DTYPE_FP32, 1, 2);
}
END_TEST

/* The state goes 0, x, 2x. The read before the write sees the old value, and y is old + new. */
START_TEST(a_state_lasts_from_one_invocation_to_the_next)
{
    write_main("state<tensor<fp32, [2]>> s, " PAIR "x",
               PAIR "old = read_state(input = s);" PAIR "sum = add(x = old, y = x);"
                    "write_state(input = s, data = sum);" PAIR "new = read_state(input = s);" PAIR
                    "y = add(x = old, y = new);");
    scratch_file("desc.json",
                 "{model_file: 'p.mil', invocations: ["
                 "{ifm_name: 'x', ifm_file: 'x.npy', ofm_name: 'y', ofm_file: 'first.npy'},"
                 "{ifm_name: 'x', ifm_file: 'x.npy', ofm_name: 'y', ofm_file: 'second.npy'}]}");
    succeed(_i ? "run desc.json --output-dir out --backend native"
               : "run desc.json --output-dir out");
    assert_pair("out/first.npy", DTYPE_FP32, -1, 2);
    assert_pair("out/second.npy", DTYPE_FP32, -3, 6);
}
END_TEST

START_TEST(flexible_shapes_come_from_inputs_or_defaults)
{
    write_program("func main<ios18>(tensor<fp32, [?]> x)" RANGED OPEN_RELU);
    expect_exit("run p.mil --output-dir out", 0, "its default shape [3]");
    load("out/y.npy", DTYPE_FP32, SHAPE(3));
    succeed("run p.mil --input x=x.npy --output-dir out");
    assert_pair("out/y.npy", DTYPE_FP32, 0, 2);
    expect_exit("inspect p.mil --input-shape x=5", 3, "outside its range of [2] to [4]");
    write_program("func main<ios18>(tensor<fp32, [?]> x)" ENUMERATED OPEN_RELU);
    succeed("inspect p.mil --input-shape x=5");
    expect_exit("inspect p.mil --input-shape x=4", 3, "not one of its shapes: [3], [5]");
}
END_TEST

static const struct {
    const char *name;
    DType type;
    double large;
} UNSIGNED_TYPES[] = {{"uint8", DTYPE_UINT8, 255}, {"uint16", DTYPE_UINT16, 65535}};

START_TEST(unsigned_inputs_and_outputs_keep_their_values)
{
    const char *name = UNSIGNED_TYPES[_i].name;
    const DType type = UNSIGNED_TYPES[_i].type;
    Tensor input = {type, SHAPE(2), (uint16_t[2]){0}};
    tensor_set_real(&input, 0, 3);
    tensor_set_real(&input, 1, UNSIGNED_TYPES[_i].large);
    save("u.npy", type, 2, input.data);
    write_program(arena_printf(&arena, &error,
                               "func main<ios18>(tensor<%s, [2]> x) {" PAIR
                               "f = cast(x = x, dtype = string(\"fp32\"));"
                               "tensor<%s, [2]> y = cast(x = f, dtype = string(\"%s\"));"
                               "} -> (f, y);",
                               name, name, name));
    succeed("run p.mil --input x=u.npy --output-dir out");
    assert_pair("out/f.npy", DTYPE_FP32, 3, UNSIGNED_TYPES[_i].large);
    assert_pair("out/y.npy", type, 3, UNSIGNED_TYPES[_i].large);

    shell("cmp u.npy out/y.npy && mkdir expected && cp u.npy expected/y.npy");
    scratch_file("desc.json", "{model_file: 'p.mil', ifm_name: 'x', ifm_file: 'u.npy',"
                              "ofm_name: 'y', ofm_file: 'y.npy'}");
    succeed("test desc.json");
    tensor_set_real(&input, 1, UNSIGNED_TYPES[_i].large - 1);
    save("expected/y.npy", type, 2, input.data);
    expect_exit("test desc.json", 1, "1 of 2 elements differ from the golden");
}
END_TEST

START_TEST(a_name_stands_for_its_latest_definition)
{
    write_main(PAIR "x", PAIR "y = relu(x = x);" PAIR "h = add(x = y, y = y);" PAIR
                              "y = add(x = y, y = fp32(1));" PAIR "y = mul(x = y, y = h);");
    succeed("run p.mil --input x=x.npy --output-dir out");
    assert_pair("out/y.npy", DTYPE_FP32, 0, 12);
}
END_TEST

START_TEST(an_infinite_factor_gets_a_note)
{
    write_main(PAIR "x", PAIR "y = mul(x = x, y = fp32(-inf));");
    expect_exit("run p.mil", 0, "The mul 'y' has an infinite factor");
    succeed("run p.mil --input x=x.npy --synthetic-weights --output-dir out");
    assert_pair("out/y.npy", DTYPE_FP32, INFINITY, -INFINITY);

    write_main(PAIR "x", PAIR "w = " BLOB("tensor<fp32, [2]>", 64) PAIR
               "h = sub(x = w, y = w);" PAIR "y = mul(x = h, y = fp32(-inf));");
    expect_exit("run p.mil --synthetic-weights --output-dir out", 0,
                "largest finite one stands in");
    assert_pair("out/y.npy", DTYPE_FP32, 0, 0);
}
END_TEST

START_TEST(an_empty_tensor_folds_away)
{
    write_main(PAIR "x", EMPTY "tensor<fp32, [0]> f = add(x = e, y = fp32(1));" PAIR
                               "y = concat(values = (f, x), axis = int32(0));");
    succeed("run p.mil --input x=x.npy --output-dir out");
    assert_pair("out/y.npy", DTYPE_FP32, -1, 2);
}
END_TEST

/* The sum is freed once the first reader has transposed it, and the second needs it again. */
START_TEST(a_computed_constant_serves_several_readers)
{
    write_main(PAIR "x",
               "tensor<fp32, [2, 2]> w = add(x = tensor<fp32, [2, 2]>([[0, 1], [2, 3]]), y = "
               "fp32(1));" PAIR "h = linear(x = x, weight = w);" PAIR
               "y = linear(x = h, weight = w);");
    succeed("run p.mil --input x=x.npy --output-dir out");
    assert_pair("out/y.npy", DTYPE_FP32, 13, 29); /* h is [3, 5] */
}
END_TEST

#define CODES "tensor<uint8, [64, 256]>"
#define ROW "tensor<fp32, [1, 64]> "

/* Ways to make w, the weights of a layer with 256 inputs. */
static const char *const WEIGHTS[] = {
    "tensor<fp32, [64, 256]> w = " BLOB("tensor<fp32, [64, 256]>", 64),
    "tensor<fp16, [256, 64]> a = " BLOB(
        "tensor<fp16, [256, 64]>",
        64) "tensor<fp16, [64, 256]> b = transpose(x = a, perm = tensor<int32, [2]>([1, 0]));"
            "tensor<fp32, [64, 256]> w = cast(x = b, dtype = string(\"fp32\"));",
    CODES " a = " BLOB(CODES, 64) "tensor<fp32, [64, 1]> s = " BLOB(
        "tensor<fp32, [64, 1]>",
        128) "tensor<uint8, [64, 1]> z = " BLOB("tensor<uint8, [64, 1]>",
                                                192) "tensor<fp32, [64, 256]> w = "
                                                     "constexpr_blockwise_shift_scale(data = a, "
                                                     "scale = s, offset = z);",
    CODES " a = " BLOB(CODES, 64) "tensor<fp32, [1, 1, 256, 1]> p = " BLOB(
        "tensor<fp32, [1, 1, 256, 1]>",
        128) "tensor<fp32, [64, 256]> w = constexpr_lut_to_dense(indices = a, lut = p);",
    "tensor<uint1, [64, 256]> m = " BLOB(
        "tensor<uint1, [64, 256]>",
        64) "tensor<fp32, [9000]> d = " BLOB("tensor<fp32, [9000]>",
                                             128) "tensor<fp32, [64, 256]> w = "
                                                  "constexpr_sparse_to_dense(nonzero_data = d, "
                                                  "mask = m);",
};

/* An embedding from -1 to 1 has a mean square of 1/3, which a layer should roughly keep. */
START_TEST(synthetic_weights_keep_the_size_of_a_signal)
{
    write_main(
        "tensor<int32, [1]> token",
        arena_printf(&arena, &error, "%s%s", WEIGHTS[_i],
                     "tensor<fp32, [9, 256]> t = " BLOB(
                         "tensor<fp32, [9, 256]>",
                         256) "tensor<fp32, [1, 256]> h = gather(x = t, indices = token);" ROW
                              "y = linear(x = h, weight = w);"));
    expect_exit("run p.mil", 3, "use --synthetic-weights");
    succeed("inspect p.mil");
    expect_exit("run p.mil --synthetic-weights --output-dir out", 0, "the weights are synthetic");
    const Tensor y = load("out/y.npy", DTYPE_FP32, SHAPE(1, 64));
    double squares = 0;
    for (Dim i = 0; i < 64; i++)
        squares += tensor_real(&y, i) * tensor_real(&y, i);
    ck_assert_msg(squares / 64 > 0.08 && squares / 64 < 0.8, "mean square %g", squares / 64);
}
END_TEST

START_TEST(weights_before_a_logarithm_are_positive)
{
    write_main("tensor<fp32, [1, 8]> x",
               "tensor<fp32, [8, 64]> w = " BLOB(
                   "tensor<fp32, [8, 64]>", 64) "tensor<fp32, [1, 8]> p = square(x = x);" ROW
                                                "h = matmul(x = p, y = w);" ROW "y = log(x = h);");
    succeed("run p.mil --synthetic-weights --output-dir out");
    const Tensor y = load("out/y.npy", DTYPE_FP32, SHAPE(1, 64));
    for (Dim i = 0; i < 64; i++)
        ck_assert(isfinite(tensor_real(&y, i)));
}
END_TEST

START_TEST(seeded_integers_suit_their_roles)
{
    write_program("func main<ios18>(tensor<int32, [40]> ids, tensor<int32, [40]> mask, "
                  "tensor<int32, [1]> ids_length) {"
                  "tensor<fp32, [40]> y = gather(x = tensor<fp32, [3]>([5, 6, 7]), indices = ids);"
                  "} -> (y, ids, mask, ids_length);");
    succeed("run p.mil --output-dir out");
    const Tensor ids = load("out/ids__out.npy", DTYPE_INT32, SHAPE(40));
    const Tensor mask = load("out/mask__out.npy", DTYPE_INT32, SHAPE(40));
    const Tensor length = load("out/ids_length__out.npy", DTYPE_INT32, SHAPE(1));
    unsigned seen = 0;
    for (Dim i = 0; i < 40; i++) {
        ck_assert(tensor_int(&ids, i) >= 0 && tensor_int(&ids, i) < 3);
        seen |= 1U << tensor_int(&ids, i);
        ck_assert(tensor_int(&mask, i) == 1 || (i >= 20 && tensor_int(&mask, i) == 0));
    }
    ck_assert_uint_eq(seen, 7);
    ck_assert_int_eq(tensor_int(&length, 0), 40);
}
END_TEST

static const struct {
    const char *body, *options, *text;
} REFUSALS[] = {
    {PAIR "w = " BLOB("tensor<fp32, [2]>", 64) PAIR "a = odd(x = w);\n" PAIR
                                                    "b = odd(x = a);\n" PAIR "y = strange(x = b);",
     "", "3 unsupported operators: odd (lines 4, 5); strange (line 6)"},
    {"tensor<fp32, [3]> y = relu(x = x);", "",
     "p.mil:3: relu 'y': 'y' is declared as tensor<fp32, [3]>, but is tensor<fp32, [2]>"},
    {"tensor<fp16, [2]> y = tanh(x = x);", "", "but is tensor<fp32, [2]>"},
    {"tensor<int32, [2]> y = tanh(x = x);", "", "but is tensor<fp32, [2]>"},
    {PAIR "y, " PAIR "z = relu(x = x);", "", "declares 2 results, but has 1"},
    {PAIR "y = relu(x = x, slope = fp32(1));", "", "the argument 'slope' is not supported"},
    {PAIR "y = relu();", "", "the argument 'x' is missing"},
    {PAIR "y = relu(x = y);", "", "reads 'y', which nothing before it defines"},
    {PAIR "x = relu(x = x);", "", "'x' is defined twice"},
    {PAIR "z = relu(x = x);", "", "nothing defines the output 'y'"},
    {EMPTY "tensor<fp32, [0]> y = relu(x = e);", "", "the output 'y' is tensor<fp32, [0]>"},
    {PAIR "y = read_state(input = x);", "", "must be a state"},
    {PAIR "y = relu(x = x);", "--input-shape x=3", "does not fit its shape [2]"},
    {PAIR "y = relu(x = x);", "--input-shape z=2", "has no input 'z'"},
    {PAIR "y = relu(x = x);", "--function other", "no function 'other'"},
    {PAIR "y = relu(x = x);", "--integer-only", "does not apply to a MIL program"},
};

START_TEST(a_faulty_program_is_refused_with_its_cause)
{
    write_main(PAIR "x", REFUSALS[_i].body);
    expect_exit(arena_printf(&arena, &error, "run p.mil %s", REFUSALS[_i].options), 3,
                REFUSALS[_i].text);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, a_program_runs_and_converts_with_its_origins);
    tcase_add_test(tests, a_descriptor_chooses_the_function_and_any_variable);
    tcase_add_loop_test(tests, a_state_lasts_from_one_invocation_to_the_next, 0, 2);
    tcase_add_test(tests, flexible_shapes_come_from_inputs_or_defaults);
    tcase_add_loop_test(tests, unsigned_inputs_and_outputs_keep_their_values, 0,
                        COUNT_OF(UNSIGNED_TYPES));
    tcase_add_test(tests, a_name_stands_for_its_latest_definition);
    tcase_add_test(tests, an_infinite_factor_gets_a_note);
    tcase_add_test(tests, an_empty_tensor_folds_away);
    tcase_add_test(tests, a_computed_constant_serves_several_readers);
    tcase_add_loop_test(tests, synthetic_weights_keep_the_size_of_a_signal, 0, COUNT_OF(WEIGHTS));
    tcase_add_test(tests, weights_before_a_logarithm_are_positive);
    tcase_add_test(tests, seeded_integers_suit_their_roles);
    tcase_add_loop_test(tests, a_faulty_program_is_refused_with_its_cause, 0, COUNT_OF(REFUSALS));
}
