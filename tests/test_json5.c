/* Expected values follow from the JSON5 grammar. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/limits.h"
#include "base/random.h"
#include "formats/json5.h"
#include "tests/support/testing.h"

static Arena arena;
static Error error;

static void release(void)
{
    arena_release(&arena);
}

static const Item *parse_bytes(const char *text, size_t size)
{
    return json5_read_memory(&arena, (Bytes){(const uint8_t *)text, size}, "t", &error);
}

static const Item *parse(const char *text)
{
    const Item *root = parse_bytes(text, strlen(text));
    ck_assert_msg(root, "%s: %s", text, error.message);
    return root;
}

static const struct {
    const char *text;
    ItemKind kind;
    double value;
} NUMBERS[] = {
    {"0", ITEM_INTEGER, 0},
    {"+17", ITEM_INTEGER, 17},
    {"-0xfF", ITEM_INTEGER, -255},
    {"0X1e3", ITEM_INTEGER, 0x1e3},
    {"-0", ITEM_REAL, -0.0},
    {".5", ITEM_REAL, 0.5},
    {"5.", ITEM_REAL, 5},
    {"-1.25E+2", ITEM_REAL, -125},
    {"5.e-1", ITEM_REAL, 0.5},
    {"-Infinity", ITEM_REAL, -INFINITY},
    {"+NaN", ITEM_REAL, NAN},
    {"9223372036854775808", ITEM_REAL, 0x1p63},
    {"0x10000000000000000", ITEM_REAL, 0x1p64},
};

START_TEST(reads_numbers)
{
    const Item *item = parse(NUMBERS[_i].text);
    double value = 1;
    ASSERT_OK(item_real(item, &value, &error), &error);
    ck_assert_int_eq(item->kind, NUMBERS[_i].kind);
    ck_assert_mem_eq(&value, &NUMBERS[_i].value, sizeof value);
}
END_TEST

static const char *const STRINGS[][2] = {
    {"'a\"b'", "a\"b"},
    {"\"\\b\\f\\n\\r\\t\\v\\'\\\\\\/\\q\"", "\b\f\n\r\t\v'\\/q"},
    {"'\\x41\\xe9\\u20ac\\ud83d\\uDE00'", "Aé€😀"},
    {"'a\\\r\nb\\\nc\\\u2028d\u2028'", "abcd\u2028"},
    {"\ufeff/* * / **/\u00a0\u3000\v'é' // end", "é"},
};

START_TEST(reads_strings)
{
    ck_assert_str_eq(parse(STRINGS[_i][0])->string, STRINGS[_i][1]);
}
END_TEST

static const char *const MISTAKES[][2] = {
    {"", "t:1:1: expected a value, but the text ends"},
    {"[1,\r\n 2,\r\n  3 4]", "t:3:5: expected ',' or ']', not '4'"},
    {"[1,\r2,\n,]", "t:3:1: expected a value, not ','"},
    {"[007, 1, 2]", "'007' is not a number"},
    {"[1e]", "'1e' is not a number"},
    {"[.]", "'.' is not a number"},
    {"0x", "'0x' is not a number"},
    {"{a: CONV2D}", "a string needs quotes"},
    {"{a: 1, 'a': 2}", "t:1:8: the key 'a' appears twice"},
    {"{1a: 1}", "this key needs quotes"},
    {"{é 1}", "t:1:4: expected ':'"},
    {"'a\nb'", "expected a closing quote, but the line ends"},
    {"'\\1'", "expected an escape"},
    {"'\\01'", "no digit after"},
    {"'\\ud800x'", "half of a surrogate pair"},
    {"'\xc0\x80'", "not valid UTF-8"},
    {"1 /* ", "to end the comment"},
    {"{} {}", "expected the end of the text"},
};

START_TEST(locates_mistakes)
{
    const char *text = MISTAKES[_i][0];
    ASSERT_FAILS(parse_bytes(text, strlen(text)), &error, STATUS_BAD_INPUT, MISTAKES[_i][1]);
}
END_TEST

START_TEST(reads_containers)
{
    const Item *root = parse("{$é_1: [1, 2, [3,], 256,], \\u0061b: null,\n 'c d': [0, 0xff],}");
    const Item *mixed = item_member(root, "$é_1"), *bytes = item_member(root, "c d");
    const Item inner = item_at(mixed, 2);
    ck_assert_uint_eq(mixed->count, 4);
    ck_assert_int_eq(item_at(mixed, 1).integer, 2);
    ck_assert_int_eq(item_at(&inner, 0).integer, 3);
    ck_assert_int_eq(item_at(mixed, 3).integer, 256);
    ck_assert_int_eq(item_member(root, "ab")->kind, ITEM_NULL);
    ck_assert(bytes->is_packed && bytes->line == 2 && bytes->column == 2);
    ck_assert_int_eq(item_at(bytes, 1).integer, 255);
}
END_TEST

START_TEST(reads_utf16)
{
    static const char little[] = "\xff\xfe'\0\x3d\xd8\x00\xde'\0", big[] = "\0[\0007\0,\0]";
    ck_assert_str_eq(parse_bytes(little, sizeof little - 1)->string, "😀");
    ck_assert_int_eq(item_at(parse_bytes(big, sizeof big - 1), 0).integer, 7);
    ASSERT_FAILS(parse_bytes(little, 7), &error, STATUS_BAD_INPUT, "not valid UTF-16");
}
END_TEST

START_TEST(limits_depth)
{
    char text[DEEPEST_NESTING + 1];
    memset(text, '[', sizeof text);
    ASSERT_FAILS(parse_bytes(text, sizeof text), &error, STATUS_LIMIT, "nested 201 deep");
}
END_TEST

/* Long enough that numbers, comments and line ends straddle the reader's buffer. */
START_TEST(streams_a_long_byte_list)
{
    enum { COUNT = 100000 };
    static const char *const gaps[] = {",", ", ", " ,\t", ",/*€*/", ",\r\n", ",\n  "};
    static uint8_t expected[COUNT];
    Random random = random_stream(1, "byte list");
    const char *path = scratch_path("long list.json");
    FILE *file = fopen(path, "w");
    uint32_t line = 2;
    fputs("{data: [", file);
    for (size_t i = 0; i < COUNT; i++) {
        const int64_t gap = random_between(&random, 0, 5);
        expected[i] = (uint8_t)random_bits(&random);
        fprintf(file, "%d%s", expected[i], gaps[gap]);
        line += gap >= 4;
    }
    fputs("\n1, 2], last: 0}", file);
    fclose(file);

    const Item *root = json5_read_file(&arena, path, &error);
    ASSERT_OK(root, &error);
    ck_assert_uint_eq(item_member(root, "data")->count, COUNT + 2);
    ck_assert(memcmp(item_member(root, "data")->packed->data, expected, COUNT) == 0);
    ck_assert_uint_eq(item_member(root, "last")->line, line);
    ck_assert_uint_eq(item_member(root, "last")->column, 8);
}
END_TEST

START_TEST(accessors_check_and_locate)
{
    const Item *root = parse("{a: 1.0, b: 1.5, c: 'x\\0', d: 'no'}");
    const char *const keys[] = {"a", "b", "c", NULL}, *text;
    int64_t number = 9;
    int choice;
    ck_assert(item_integer(NULL, 0, 1, &number, &error) && number == 9);
    ck_assert(item_integer(item_member(root, "a"), 0, 1, &number, &error) && number == 1);
    ASSERT_FAILS(item_integer(item_member(root, "b"), 0, 2, &number, &error), &error,
                 STATUS_BAD_INPUT, "t:1:10: 'b' must be an integer from 0 to 2, not 1.5");
    ASSERT_FAILS(item_string(item_member(root, "c"), &text, &error), &error, STATUS_BAD_INPUT,
                 "holds a NUL");
    ASSERT_FAILS(item_choice(item_member(root, "d"), keys, &choice, &error), &error,
                 STATUS_BAD_INPUT, "one of a, b, c, not \"no\"");
    ASSERT_FAILS(item_expect_keys(root, keys, &error), &error, STATUS_BAD_INPUT, "unknown key 'd'");
    ASSERT_FAILS(item_required(root, "e", &error), &error, STATUS_BAD_INPUT, "has no 'e'");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, release);
    tcase_add_loop_test(tests, reads_numbers, 0, COUNT_OF(NUMBERS));
    tcase_add_loop_test(tests, reads_strings, 0, COUNT_OF(STRINGS));
    tcase_add_loop_test(tests, locates_mistakes, 0, COUNT_OF(MISTAKES));
    tcase_add_test(tests, reads_containers);
    tcase_add_test(tests, reads_utf16);
    tcase_add_test(tests, limits_depth);
    tcase_add_test(tests, streams_a_long_byte_list);
    tcase_add_test(tests, accessors_check_and_locate);
}
