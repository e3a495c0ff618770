#include "base/file.h"
#include "lower/caffe2/net.h"
#include "tests/support/testing.h"

#define BYTES(text)                               \
    {                                             \
        (const uint8_t *)(text), sizeof(text) - 1 \
    }

/* One net in both forms. The binary one starts with a line break and a '#', as text may. */
static const Bytes FORMS[] = {
    BYTES("\n#a name of just thirty-five letters."
          "\x12\x29\x0a\x01x\x12\x01y\x22\x04Relu"
          "\x2a\x17\x0a\x01k\x15\0\0\0\x3f\x22\x01z\x30\x03\x30\x04\x3a\x01w\x42\x03\x0a\x01n"
          "\x32\x00\x48\x00\x3a\x01x\x42\x01y"),
    BYTES("\xef\xbb\xbf# A net\r\nname: 'a name of just thirty-five letters.'\r\n"
          "op { input: 'x' output: 'y' type: 'Relu' device_option {} is_gradient_op: false\r\n"
          "  arg { name: 'k' f: 0.5 s: 'z' ints: [3, 4] strings: 'w' n { name: 'n' } } }\r\n"
          "external_input: 'x' external_output: 'y'"),
};

static bool read_content(Arena *arena, Bytes content, Net *net, Error *error)
{
    const char *path = scratch_path("a net");
    ASSERT_OK(file_write(path, content, error), error);
    return net_read(arena, path, net, error);
}

/* Of ASCII after a byte order mark. */
static Bytes as_utf16(Arena *arena, Bytes text, Error *error)
{
    uint8_t *wide = arena_allocate(arena, text.size, 2, error);
    size_t size = 2;
    wide[0] = 0xff;
    wide[1] = 0xfe;
    for (size_t i = 3; i < text.size; i++, size += 2)
        wide[size] = text.data[i];
    return (Bytes){wide, size};
}

START_TEST(reads_both_forms)
{
    Arena arena = {0};
    Error error;
    Net net;
    const Bytes content = _i < 2 ? FORMS[_i] : as_utf16(&arena, FORMS[1], &error);
    ck_assert(is_net(content));
    ASSERT_OK(read_content(&arena, content, &net, &error), &error);
    ck_assert_str_eq(net.name, "a name of just thirty-five letters.");
    ck_assert(net.operators.count == 1 && net.external_inputs.count == 1);
    ck_assert_str_eq(net.external_outputs.items[0], "y");

    const NetOperator *op = net.operators.items;
    ck_assert_str_eq(op->type, "Relu");
    ck_assert_str_eq(op->engine, "");
    ck_assert_str_eq(op->inputs.items[0], "x");
    ck_assert_str_eq(op->outputs.items[0], "y");
    ck_assert_int_eq(op->line, _i ? 3 : 0);
    ck_assert_ptr_null(net_find_argument(op, "n"));

    const NetArgument *k = net_find_argument(op, "k");
    ck_assert(k->has_f && k->f == 0.5f && !k->has_i && k->has_s);
    ck_assert(k->ints.count == 2 && k->ints.items[1] == 4 && k->strings.count == 1);
    ck_assert_str_eq((const char *)k->s.data, "z");
    arena_release(&arena);
}
END_TEST

static const struct {
    bool is_net;
    Bytes content;
} CONTENTS[] = {
    {true, BYTES("\n\x04init")},
    {true, BYTES("\n\x00\x12")},
    {true, BYTES("\x12\x7f\x0a\x01")},
    {true, BYTES("name: \"init\"\n")},
    {true, BYTES("external_input: 'x'")},
    {true, BYTES("op: [{")},
    {true, BYTES("name: 'n' opp { input: 'x' }")},
    {false, BYTES("")},
    {false, BYTES("\n")},
    {false, BYTES("\n\n{version: {_major: 1}}")},
    {false, BYTES("// op {\n{}")},
    {false, BYTES("module {\n}")},
    {false, BYTES("\"builtin.module\"() ({")},
    {false, BYTES("name: quick\nop: {a: 1}")},
    {false, BYTES("name: \"quick\"\ncases: {input: x}")},
    {false, BYTES("op: [ADD, SUB]")},
    {false, BYTES("name: \"caffe\" layer { name: \"x\" }")},
    {false, BYTES("program(1.0)\n[buildInfo = dict<")},
    {false, BYTES("\x20\0\0\0TOSA")},
    {false, BYTES("\x93NUMPY\x01\0")},
    {false, BYTES("\x08\x07\x12\x07pytorch")},
    {false, BYTES("\x08\x06\x12\x04\x0a\x02\x0a\x00")},
    {false, BYTES("\x0a\x06\x0a\x01x\x12\x01y")},
};

START_TEST(tells_nets_from_other_files)
{
    ck_assert_int_eq(is_net(CONTENTS[_i].content), CONTENTS[_i].is_net);
}
END_TEST

static const struct {
    Bytes content;
    const char *message;
} FAULTS[] = {
    {BYTES("op {\n  inptu: 'x'\n}"), "a net:2:3: OperatorDef has no field 'inptu'"},
    {BYTES("nmae: 'x'"), "a net:1:1: NetDef has no field 'nmae'"},
    {BYTES("op { output: 'x\\000y' }"), "a zero byte after 'x'"},
    {BYTES("\x12\x04\x0a\x02x\0"), "a net: byte 2: field op[0].input: the string has a zero byte"},
    {BYTES("\n\x04in"), "field name: the value needs 4 bytes, but the file ends after 2"},
    {BYTES("version https://git-lfs.github.com/spec/v1\n"), "this is a Git LFS pointer"},
    {BYTES("\xff\xfeo\0p\0 \0{\0x\0"), "a net:1:5: OperatorDef has no field 'x'"},
    {BYTES("\xff\xfeo\0p\0 \0{\0}"), "a net:1:5: the text is not valid UTF-16"},
};

START_TEST(refuses_a_damaged_net)
{
    Arena arena = {0};
    Error error;
    Net net;
    ASSERT_FAILS(read_content(&arena, FAULTS[_i].content, &net, &error), &error, STATUS_BAD_INPUT,
                 FAULTS[_i].message);
    arena_release(&arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reads_both_forms, 0, COUNT_OF(FORMS) + 1);
    tcase_add_loop_test(tests, tells_nets_from_other_files, 0, COUNT_OF(CONTENTS));
    tcase_add_loop_test(tests, refuses_a_damaged_net, 0, COUNT_OF(FAULTS));
}
