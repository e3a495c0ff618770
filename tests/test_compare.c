#include <math.h>

#include "harness/compare.h"
#include "tests/support/testing.h"

START_TEST(signs_of_zero_and_payloads_of_nan_are_differences)
{
    uint16_t got[] = {0x8000, 0x7fc1, 0x7fc0, 0x3fc0}, expected[] = {0, 0x7fc0, 0x7fc0, 0x3fc0};
    const Difference difference = tensor_compare(&(Tensor){DTYPE_BF16, SHAPE(4), got},
                                                 &(Tensor){DTYPE_BF16, SHAPE(4), expected});
    ck_assert_int_eq(difference.count, 2);
    ck_assert(difference.distance == 0);
    ck_assert_str_eq(element_text(DTYPE_BF16, difference.samples[0].got).text, "-0 (0x8000)");
    ck_assert_str_eq(element_text(DTYPE_BF16, difference.samples[1].got).text, "nan (0x7fc1)");
}
END_TEST

START_TEST(a_nan_is_infinitely_far_from_a_number)
{
    float got[] = {1, NAN}, expected[] = {3, 1};
    ck_assert(isinf(tensor_compare(&(Tensor){DTYPE_FP32, SHAPE(2), got},
                                   &(Tensor){DTYPE_FP32, SHAPE(2), expected})
                        .distance));
}
END_TEST

START_TEST(a_wide_integer_must_be_sign_extended)
{
    int64_t got = 0xffffffffffff, expected = -1;
    const Difference difference = tensor_compare(&(Tensor){DTYPE_INT48, .data = &got},
                                                 &(Tensor){DTYPE_INT48, .data = &expected});
    ck_assert_int_eq(difference.count, 1);
    ck_assert_str_eq(element_text(DTYPE_INT48, difference.samples[0].expected).text, "-1");
}
END_TEST

START_TEST(poison_differs_from_every_expected_value)
{
    uint8_t right[256], room[256];
    for (int i = 0; i < 256; i++)
        right[i] = (uint8_t)i;
    Tensor expected = {DTYPE_INT8, SHAPE(256), right}, output = {DTYPE_INT8, SHAPE(256), room};
    tensor_poison(&output, &expected);
    const Difference difference = tensor_compare(&output, &expected);
    ck_assert_int_eq(difference.count, 256);
    ck_assert_int_eq(difference.unwritten, 256);
    ck_assert_int_eq(difference.sample_count, MAX_SAMPLES);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, signs_of_zero_and_payloads_of_nan_are_differences);
    tcase_add_test(tests, a_nan_is_infinitely_far_from_a_number);
    tcase_add_test(tests, a_wide_integer_must_be_sign_extended);
    tcase_add_test(tests, poison_differs_from_every_expected_value);
}
