#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/random.h"
#include "formats/protobuf.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"

#define BYTES(text)                               \
    {                                             \
        (const uint8_t *)(text), sizeof(text) - 1 \
    }

static const char SCHEMA[] =
    "syntax = 'proto2'; enum Color { RED = 0; BLUE = 7; DARK = -2; }\n"
    "message Node {\n"
    "  optional bool b = 1; optional int32 n = 2; optional int64 i = 3; optional uint64 u = 4;\n"
    "  optional Color e = 5; optional float f = 6; optional double d = 7; optional string s = 8;\n"
    "  optional bytes y = 9; optional Node child = 10; repeated float fs = 11;\n"
    "  repeated int64 is = 12; repeated double ds = 13 [packed = true];\n"
    "  repeated int32 ns = 14 [packed = true]; repeated bytes ys = 15; repeated Node nodes = 16;\n"
    "  map<string, int64> map = 17; oneof choice { int64 left = 18; Node right = 19; }\n"
    "  repeated bool bs = 2000; repeated Node skipped = 2001; }\n";

typedef struct {
    const char *key;
    int64_t value;
} Entry;

typedef struct Node {
    bool has_b, has_n, has_i, has_u, has_e, has_f, has_d, has_s, has_y, has_left;
    bool b;
    int32_t n, e;
    int64_t i, left;
    uint64_t u;
    float f;
    double d;
    const char *s;
    Bytes y;
    struct Node *child, *right;
    LIST(float) fs;
    LIST(int64_t) is;
    LIST(double) ds;
    LIST(int32_t) ns;
    LIST(Bytes) ys;
    LIST(struct Node) nodes;
    LIST(Entry) map;
    LIST(bool) bs;
    uint32_t line;
} Node;

#define OPTIONAL(number, member, kind) \
    PROTO_ONE(number, #member, kind, Node, member), PROTO_FLAG(Node, has_##member)
#define REPEATED(number, member, kind) PROTO_MANY(number, #member, kind, Node, member)

static const ProtoEnumValue COLORS[] = {{"RED", 0}, {"BLUE", 7}, {"DARK", -2}, {0}};
static const ProtoField ENTRY_FIELDS[] = {
    {PROTO_ONE(1, "key", PROTO_STRING, Entry, key)},
    {PROTO_ONE(2, "value", PROTO_INT64, Entry, value)},
};
static const ProtoMessage ENTRY = {PROTO_TABLE("Entry", Entry, ENTRY_FIELDS)};
static const ProtoMessage NODE;
static const ProtoField NODE_FIELDS[] = {
    {OPTIONAL(1, b, PROTO_BOOL)},
    {OPTIONAL(2, n, PROTO_INT32)},
    {OPTIONAL(3, i, PROTO_INT64)},
    {OPTIONAL(4, u, PROTO_UINT64)},
    {OPTIONAL(5, e, PROTO_ENUM), .values = COLORS},
    {OPTIONAL(6, f, PROTO_FLOAT)},
    {OPTIONAL(7, d, PROTO_DOUBLE)},
    {OPTIONAL(8, s, PROTO_STRING)},
    {OPTIONAL(9, y, PROTO_BYTES)},
    {PROTO_ONE(10, "child", PROTO_MESSAGE, Node, child), .message = &NODE},
    {REPEATED(11, fs, PROTO_FLOAT)},
    {REPEATED(12, is, PROTO_INT64)},
    {REPEATED(13, ds, PROTO_DOUBLE)},
    {REPEATED(14, ns, PROTO_INT32)},
    {REPEATED(15, ys, PROTO_COPIED_BYTES)},
    {REPEATED(16, nodes, PROTO_MESSAGE), .message = &NODE},
    {REPEATED(17, map, PROTO_MESSAGE), .message = &ENTRY},
    {OPTIONAL(18, left, PROTO_INT64), .oneof = 1},
    {PROTO_ONE(19, "right", PROTO_MESSAGE, Node, right), .message = &NODE, .oneof = 1},
    {REPEATED(2000, bs, PROTO_BOOL)},
    {PROTO_SKIP(2001, "skipped")},
};
static const ProtoMessage NODE = {PROTO_TABLE("Node", Node, NODE_FIELDS), PROTO_LINE(Node, line)};

static Arena arena;
static Error error;

static void print_bytes(FILE *file, const char *name, Bytes bytes)
{
    fprintf(file, "%s=", name);
    for (size_t i = 0; i < bytes.size; i++)
        fprintf(file, "%02x", bytes.data[i]);
    fputc(' ', file);
}

static void print_node(FILE *file, const char *name, const Node *node)
{
    if (!node)
        return;
    fprintf(file, "%s{", name);
    const struct {
        bool present;
        const char *name;
        int64_t value;
    } integers[] = {{node->has_b, "b", node->b}, {node->has_n, "n", node->n},
                    {node->has_i, "i", node->i}, {node->has_u, "u", (int64_t)node->u},
                    {node->has_e, "e", node->e}, {node->has_left, "left", node->left}};
    for (size_t i = 0; i < COUNT_OF(integers); i++)
        if (integers[i].present)
            fprintf(file, "%s=%" PRId64 " ", integers[i].name, integers[i].value);
    if (node->has_f)
        fprintf(file, "f=%a ", node->f);
    if (node->has_d)
        fprintf(file, "d=%a ", node->d);
    if (node->has_s)
        fprintf(file, "s=%s ", node->s);
    if (node->has_y)
        print_bytes(file, "y", node->y);
    for (size_t i = 0; i < node->fs.count; i++)
        fprintf(file, "fs=%a ", node->fs.items[i]);
    for (size_t i = 0; i < node->is.count; i++)
        fprintf(file, "is=%" PRId64 " ", node->is.items[i]);
    for (size_t i = 0; i < node->ds.count; i++)
        fprintf(file, "ds=%a ", node->ds.items[i]);
    for (size_t i = 0; i < node->ns.count; i++)
        fprintf(file, "ns=%d ", node->ns.items[i]);
    for (size_t i = 0; i < node->bs.count; i++)
        fprintf(file, "bs=%d ", node->bs.items[i]);
    for (size_t i = 0; i < node->ys.count; i++)
        print_bytes(file, "ys", node->ys.items[i]);
    for (size_t i = 0; i < node->map.count; i++)
        fprintf(file, "[%s]=%" PRId64 " ", node->map.items[i].key, node->map.items[i].value);
    for (size_t i = 0; i < node->nodes.count; i++)
        print_node(file, "nodes", &node->nodes.items[i]);
    print_node(file, "child", node->child);
    print_node(file, "right", node->right);
    fputc('}', file);
}

static const char *close_text(MemoryFile *file)
{
    Bytes content;
    ASSERT_OK(memory_file_content(file, &content, &error), &error);
    const char *text = arena_printf(&arena, &error, "%s", (const char *)content.data);
    memory_file_close(file);
    return text;
}

static Bytes bytes_of(const char *text)
{
    return (Bytes){(const uint8_t *)text, strlen(text)};
}

/* Reads a copy of the exact size, so that a sanitizer sees an overrun. NULL on an error. */
static const char *values_of(Bytes content, bool is_text)
{
    content.data = arena_copy(&arena, content.data, content.size, 1, &error);
    Node node;
    if (!(is_text ? proto_read_text : proto_read_binary)(&arena, "m", content, &NODE, &node,
                                                         &error))
        return NULL;
    MemoryFile file;
    ASSERT_OK(memory_file_open(&file, &error), &error);
    print_node(file.stream, "", &node);
    return close_text(&file);
}

static void assert_values(Bytes content, bool is_text, const char *expected)
{
    const char *values = values_of(content, is_text);
    ck_assert_msg(values, "%s", error.message);
    size_t same = 0;
    while (values[same] && values[same] == expected[same])
        same++;
    const size_t from = same < 40 ? 0 : same - 40;
    ck_assert_msg(values[same] == expected[same], "%.120s, not %.120s", values + from,
                  expected + from);
}

/* `action` is "encode" or "decode". */
static Bytes protoc(const char *action, Bytes input)
{
    scratch_file("node.proto", SCHEMA);
    ASSERT_OK(file_write(scratch_path("in"), input, &error), &error);
    shell(arena_printf(&arena, &error,
                       "cd '%s' && rm -f out && protoc --%s=Node node.proto <in >out",
                       scratch_path("."), action));
    Bytes output;
    ASSERT_OK(file_map(&arena, scratch_path("out"), &output, &error), &error);
    return output;
}

static const struct {
    const char *text, *values;
} TEXTS[] = {
    {"", "{}"},
    {"# only\r\n\t# comments", "{}"},
    {"b:t;n:-0x80000000,i:- 017\r\nu:0XFFFFFFFFFFFFFFFF e:DARK",
     "{b=1 n=-2147483648 i=-15 u=-1 e=-2 }"},
    {"i: -9223372036854775808 e: 7 bs: [True, f, 1, 0, false]",
     "{i=-9223372036854775808 e=7 bs=1 bs=0 bs=1 bs=0 bs=0 }"},
    {"fs: [1f, .5, 2., -0, 1E+1F, -Inf, infinity, NaN, 1e39, 1e-46, 1e-45] fs: []",
     "{fs=0x1p+0 fs=0x1p-1 fs=0x1p+1 fs=-0x0p+0 fs=0x1.4p+3 fs=-inf fs=inf fs=nan fs=inf "
     "fs=0x0p+0 fs=0x1p-149 }"},
    /* Just above a tie of floats, and exactly on it once it is a double. */
    {"f: 1.00000005960464477539062500000000000000000000000000000000000000000000001 d: 0.1",
     "{f=0x1p+0 d=0x1.999999999999ap-4 }"},
    {"f: 3.40282347e+38 d: 18446744073709551616", "{f=0x1.fffffep+127 d=0x1p+64 }"},
    {"s: 'a\"#' \"b'\" # c\n '' y: '\\0\\18\\3777\\xa\\x414\\a\\b\\f\\n\\r\\t\\v\\?\\'\\\"\\\\'",
     "{s=a\"#b' y=000138ff370a413407080c0a0d090b3f27225c }"},
    {"y: '\\u00e9\\U0001F600\\ud83d\\ude00\xff'", "{y=c3a9f09f9880f09f9880ff }"},
    {"child: <nodes [{i: 1}, <>] nodes: [] nodes {}>; right {}",
     "{child{nodes{i=1 }nodes{}nodes{}}right{}}"},
    {"map {value: 3 key: 'k'} left: 0", "{left=0 [k]=3 }"},
    {"skipped {s: '}' 'x' fs: [-inf, 1] nodes [<e: RED>]} skipped: [{}] i: 2", "{i=2 }"},
};

START_TEST(reads_text_as_protoc_does)
{
    const Bytes text = bytes_of(TEXTS[_i].text);
    assert_values(text, true, TEXTS[_i].values);
    assert_values(protoc("encode", text), false, TEXTS[_i].values);
}
END_TEST

static void write_random_string(Random *random, FILE *file, const char *name, int low, int high)
{
    static const char *const ESCAPES[] = {"\\%03o", "\\x%02x", "' '\\%o"};
    fprintf(file, "%s: '", name);
    for (int64_t i = random_between(random, 0, 9); i > 0; i--)
        fprintf(file, ESCAPES[random_bits(random) % 3], (int)random_between(random, low, high));
    fputs("'\n", file);
}

static void write_random_node(Random *random, FILE *file, int depth)
{
    for (const ProtoField *field = NODE_FIELDS; field->kind != PROTO_SKIPPED; field++) {
        const bool is_message = field->kind == PROTO_MESSAGE;
        /* protoc orders a map as it likes. */
        const int most = !field->repeated || field->message == &ENTRY ? 1 : depth == 0 ? 300 : 3;
        int64_t count = random_between(random, 0, is_message && most > 3 ? 3 : most);
        if ((is_message && depth == 3) || (field->oneof && is_message == depth % 2))
            count = 0;
        for (; count > 0; count--) {
            const uint64_t bits = random_bits(random) >> random_between(random, 0, 63);
            const int64_t integer = (int64_t)(random_bits(random) % 2 ? bits : ~bits);
            const int range = field->kind == PROTO_FLOAT ? 150 : 1075;
            const double real =
                ldexp(random_real(random, -1, 1), (int)random_between(random, -range, range));
            if (field->kind == PROTO_STRING) {
                write_random_string(random, file, field->name, ' ', '~');
            } else if (field->kind == PROTO_BYTES || field->kind == PROTO_COPIED_BYTES) {
                write_random_string(random, file, field->name, 0, 255);
            } else if (field->message == &ENTRY) {
                fprintf(file, "map {key: 'k%d' value: %" PRId64 "}\n", depth, integer);
            } else if (is_message) {
                fprintf(file, "%s {\n", field->name);
                write_random_node(random, file, depth + 1);
                fputs("}\n", file);
            } else if (field->kind == PROTO_FLOAT || field->kind == PROTO_DOUBLE) {
                fprintf(file, "%s: %.*g\n", field->name, (int)random_between(random, 1, 20), real);
            } else if (field->kind == PROTO_UINT64) {
                fprintf(file, bits % 2 ? "u: %#" PRIx64 "\n" : "u: %#" PRIo64 "\n", bits);
            } else {
                fprintf(file, "%s: %" PRId64 "\n", field->name,
                        field->kind == PROTO_BOOL    ? integer & 1
                        : field->kind == PROTO_ENUM  ? COLORS[bits % 3].value
                        : field->kind == PROTO_INT32 ? (int32_t)integer
                                                     : integer);
            }
        }
    }
}

static Bytes random_text(int seed, int depth)
{
    Random random = random_stream((uint64_t)seed, "protobuf");
    MemoryFile file;
    ASSERT_OK(memory_file_open(&file, &error), &error);
    write_random_node(&random, file.stream, depth);
    return bytes_of(close_text(&file));
}

START_TEST(agrees_with_protoc_on_seeded_messages)
{
    const Bytes text = random_text(_i, 0);
    const char *values = values_of(text, true);
    ck_assert_msg(values, "%s", error.message);
    ck_assert_uint_gt(strlen(values), 1000);
    const Bytes binary = protoc("encode", text);
    assert_values(binary, false, values);
    assert_values(protoc("decode", binary), true, values);
}
END_TEST

static const struct {
    Bytes content;
    const char *values;
} BINARIES[] = {
    {BYTES("\x62\x02\x01\x02\x60\x03\x60\x04\x62\x00\x70\x05\x5a\x04\0\0\x80\x3f"),
     "{fs=0x1p+0 is=1 is=2 is=3 is=4 ns=5 }"},
    {BYTES("\x18\x01\x18\x02\x08\x80\x02\x98\x00\x83\x00"), "{b=1 i=3 }"},
    {BYTES("\x52\x04\x18\x01\x60\x01\x52\x04\x10\x02\x60\x02"), "{child{n=2 i=1 is=1 is=2 }}"},
    {BYTES("\x9a\x01\x02\x18\x01\x90\x01\x05"), "{left=5 }"},
    {BYTES("\x9a\x01\x02\x18\x01\x90\x01\x05\x9a\x01\x00"), "{right{}}"},
    {BYTES("\x8a\x01\x02\x10\x01\x8a\x01\x03\x0a\x01k"), "{[]=1 [k]=0 }"},
    /* Unknown fields of each type, and a group in a group around a number that Node has. */
    {BYTES("\xa0\x06\x01\xa1\x06zzzzzzzz\xa2\x06\x01z\xa5\x06zzzz"
           "\xa3\x06\x0b\x18\x09\x0c\xa4\x06\x10\x01"),
     "{n=1 }"},
};

START_TEST(reads_what_other_writers_may_write)
{
    assert_values(BINARIES[_i].content, false, BINARIES[_i].values);
}
END_TEST

static const struct {
    bool is_text;
    Bytes content;
    const char *message;
} FAULTS[] = {
    {true, BYTES("i: 1\r\n  chlid {}"), "m:2:3: Node has no field 'chlid'; did you mean 'child'?"},
    {true, BYTES("\xef\xbb\xbfs: '\xc3\xa9' s: ''"), "m:1:8: this Node already has the field 's'"},
    {true, BYTES("left: 1 right {}"), "m:1:9: Node cannot have both 'left' and 'right'"},
    {true, BYTES("i 1"), "m:1:3: expected ':', not '1'"},
    {true, BYTES("i: [1]"), "expected an integer of 64 bits, not '['"},
    {true, BYTES("i: 1.0"), "not '1.0'"},
    {true, BYTES("i: 08"), "not '08'"},
    {true, BYTES("i: 0x"), "not '0x'"},
    {true, BYTES("i: 9223372036854775808"), "expected an integer of 64 bits"},
    {true, BYTES("n: -2147483649"), "expected an integer of 32 bits"},
    {true, BYTES("u: 18446744073709551616"), "expected an unsigned integer"},
    {true, BYTES("u: -1"), "not '-'"},
    {true, BYTES("b: 2"), "expected true or false"},
    {true, BYTES("e: GREEN"), "expected a value of the enum, not 'GREEN'"},
    {true, BYTES("f: 0x10"), "expected a decimal number, not '0x10'"},
    {true, BYTES("f: 010"), "not '010'"},
    {true, BYTES("f: 1e+"), "not '1e+'"},
    {true, BYTES("f: 1,5"), "expected a field, not '5'"},
    {true, BYTES("is: [1 2]"), "expected ',' or ']'"},
    {true, BYTES("s: 'a\nb'"), "m:1:4: the string is not closed on its line"},
    {true, BYTES("s: 'a\\0b' i: 1"), "m:1:4: the string has a zero byte after 'a'"},
    {true, BYTES("y: 'a\\q'"), "m:1:6: '\\q' is not a valid escape"},
    {true, BYTES("y: '\\400'"), "'\\400' is not"},
    {true, BYTES("y: '\\u12'"), "'\\u12' is not"},
    {true, BYTES("y: '\\ud83d'"), "'\\ud83d' is not"},
    {true, BYTES("y: '\\U00110000'"), "is not a valid escape"},
    {true, BYTES("child {>"), "expected a field or '}', not '>'"},
    {true, BYTES("skipped {a: }"), "expected a value, not '}'"},
    {true, BYTES("i: 1\0"), "m:1:5: expected a field, not the byte 0x00"},
    {false, BYTES("\x82\x01\x00\x82\x01\x05\x52\x03\x35\0\0"),
     "m: byte 8: field nodes[1].child.f: the value needs 4 bytes, but the file ends after 2"},
    {false, BYTES("\x52\x01\x18\x01"), "field child.i: the enclosing field ends inside a number"},
    {false, BYTES("\x18\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02"), "more than 64 bits"},
    {false, BYTES("\x4a\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"), "needs 18446744073709551615"},
    {false, BYTES("\x18\x01\x00"), "m: byte 2: 0x00 is not the tag of a field"},
    {false, BYTES("\x0e"), "0x0e is not the tag"},
    {false, BYTES("\x30\x01"), "field f: expected a 32-bit value, not a varint"},
    {false, BYTES("\x1a\x01\x01"), "field i: expected a varint, not a string or message"},
    {false, BYTES("\x5a\x03zzz"), "field fs: the value needs 4 bytes"},
    {false, BYTES("\x42\x02z\0"), "field s: the string has a zero byte after 'z'"},
    {false, BYTES("\xa3\x06\x0c"), "field 100.1: a group ends that has not begun"},
    {false, BYTES("\xa3\x06"), "field 100: the file ends inside a group"},
};

START_TEST(tells_the_place_and_cause_of_a_fault)
{
    ASSERT_FAILS(values_of(FAULTS[_i].content, FAULTS[_i].is_text), &error, STATUS_BAD_INPUT,
                 FAULTS[_i].message);
}
END_TEST

/* All is inside one message, so no cut leaves a whole one. */
START_TEST(refuses_each_truncation_and_survives_damage)
{
    const Bytes inner = random_text(1, 2);
    const Bytes text =
        bytes_of(arena_printf(&arena, &error, "child {%s}", (const char *)inner.data));
    const Bytes whole = _i ? text : protoc("encode", text);
    ck_assert(whole.size > 100 && values_of(whole, _i));
    for (size_t size = 1; size < whole.size; size++)
        ASSERT_FAILS(values_of((Bytes){whole.data, size}, _i), &error, STATUS_BAD_INPUT, "m:");

    Random random = random_stream(1, "damage");
    uint8_t *damaged = arena_copy(&arena, whole.data, whole.size, 1, &error);
    for (size_t i = 0; i < whole.size; i++) {
        damaged[i] = (uint8_t)random_bits(&random);
        if (!values_of((Bytes){damaged, whole.size}, _i))
            assert_error(&error, STATUS_BAD_INPUT, "m:");
        damaged[i] = whole.data[i];
    }
}
END_TEST

static Bytes nested(Bytes opener, Bytes closer, size_t depth)
{
    const size_t size = depth * (opener.size + closer.size);
    uint8_t *bytes = arena_allocate(&arena, size, 1, &error);
    for (size_t i = 0; i < depth; i++) {
        memcpy(bytes + i * opener.size, opener.data, opener.size);
        memcpy(bytes + size - (i + 1) * closer.size, closer.data, closer.size);
    }
    return (Bytes){bytes, size};
}

START_TEST(limits_the_depth)
{
    enum { DEPTH = 100 }; /* protoc goes little further */
    setenv(LIMITS_VARIABLE, "nesting=100", 1);
    for (size_t depth = DEPTH; depth <= DEPTH + 1; depth++) {
        const Bytes known = nested(bytes_of("child{"), bytes_of("}"), depth);
        const Bytes contents[] = {known, nested(bytes_of("skipped<"), bytes_of(">"), depth),
                                  protoc("encode", known),
                                  nested(bytes_of("\xa3\x06"), bytes_of("\xa4\x06"), depth)};
        for (size_t i = 0; i < COUNT_OF(contents); i++)
            if (depth == DEPTH)
                ASSERT_OK(values_of(contents[i], i < 2), &error);
            else
                ASSERT_FAILS(values_of(contents[i], i < 2), &error, STATUS_LIMIT,
                             "nested 101 deep");
    }
}
END_TEST

START_TEST(keeps_lines_and_borrows_bytes)
{
    Node node;
    const Bytes text = bytes_of("# c\r\nchild\n{}\nnodes [\n{},\n\n{}]");
    ASSERT_OK(proto_read_text(&arena, "m", text, &NODE, &node, &error), &error);
    ck_assert(node.child->line == 2 && node.nodes.items[0].line == 5);
    ck_assert(node.nodes.items[1].line == 7 && node.s[0] == '\0');

    const Bytes binary = bytes_of("\x7a\x01z\x4a\x01z");
    ASSERT_OK(proto_read_binary(&arena, "m", binary, &NODE, &node, &error), &error);
    ck_assert(node.y.data == binary.data + 5 && node.line == 0 && !node.child);
    ck_assert_str_eq((const char *)node.ys.items[0].data, "z");
}
END_TEST

START_TEST(holds_a_long_list_once)
{
    enum { COUNT = (4 << 20) + 1 };
    const Bytes content = nested((Bytes)BYTES("\x5d\0\0\x80\x3f"), bytes_of(""), COUNT);
    const long before = peak_resident_bytes();
    Node node;
    ASSERT_OK(proto_read_binary(&arena, "m", content, &NODE, &node, &error), &error);
    size_t ones = 0;
    for (size_t i = 0; i < node.fs.count; i++)
        ones += node.fs.items[i] == 1;
    ck_assert(node.fs.count == COUNT && ones == COUNT);
    if (!ALLOCATOR_IS_SANITIZED)
        ck_assert_int_lt(peak_resident_bytes() - before, 2 * sizeof(float) * COUNT);
}
END_TEST

static void release(void)
{
    arena_release(&arena);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, release);
    tcase_add_loop_test(tests, reads_text_as_protoc_does, 0, COUNT_OF(TEXTS));
    tcase_add_loop_test(tests, agrees_with_protoc_on_seeded_messages, 0, 12);
    tcase_add_loop_test(tests, reads_what_other_writers_may_write, 0, COUNT_OF(BINARIES));
    tcase_add_loop_test(tests, tells_the_place_and_cause_of_a_fault, 0, COUNT_OF(FAULTS));
    tcase_add_loop_test(tests, refuses_each_truncation_and_survives_damage, 0, 2);
    tcase_add_test(tests, limits_the_depth);
    tcase_add_test(tests, keeps_lines_and_borrows_bytes);
    tcase_add_test(tests, holds_a_long_list_once);
}
