#include "lower/caffe2/net.h"

#include <string.h>

#include "base/file.h"
#include "formats/protobuf.h"
#include "formats/protobuf_lexer.h"
#include "formats/recognize.h"
#include "formats/text.h"

enum { NET_NAME = 1, NET_OP = 2, NET_NUM_WORKERS = 4, NET_LAST_FIELD = 9, OPERATOR_ENGINE = 7 };

static const ProtoField ARGUMENT_FIELDS[] = {
    {PROTO_ONE(1, "name", PROTO_STRING, NetArgument, name)},
    {PROTO_ONE(2, "f", PROTO_FLOAT, NetArgument, f), PROTO_FLAG(NetArgument, has_f)},
    {PROTO_ONE(3, "i", PROTO_INT64, NetArgument, i), PROTO_FLAG(NetArgument, has_i)},
    {PROTO_ONE(4, "s", PROTO_COPIED_BYTES, NetArgument, s), PROTO_FLAG(NetArgument, has_s)},
    {PROTO_MANY(5, "floats", PROTO_FLOAT, NetArgument, floats)},
    {PROTO_MANY(6, "ints", PROTO_INT64, NetArgument, ints)},
    {PROTO_MANY(7, "strings", PROTO_COPIED_BYTES, NetArgument, strings)},
    {PROTO_SKIP(8, "n")},
    {PROTO_SKIP(9, "nets")},
    {PROTO_SKIP(10, "t")},
    {PROTO_SKIP(11, "tensors")},
    {PROTO_SKIP(12, "qtensors")},
};
static const ProtoMessage ARGUMENT = {PROTO_TABLE("Argument", NetArgument, ARGUMENT_FIELDS)};

static const ProtoField OPERATOR_FIELDS[] = {
    {PROTO_MANY(1, "input", PROTO_STRING, NetOperator, inputs)},
    {PROTO_MANY(2, "output", PROTO_STRING, NetOperator, outputs)},
    {PROTO_ONE(3, "name", PROTO_STRING, NetOperator, name)},
    {PROTO_ONE(4, "type", PROTO_STRING, NetOperator, type)},
    {PROTO_MANY(5, "arg", PROTO_MESSAGE, NetOperator, arguments), .message = &ARGUMENT},
    {PROTO_SKIP(6, "device_option")},
    {PROTO_ONE(OPERATOR_ENGINE, "engine", PROTO_STRING, NetOperator, engine)},
    {PROTO_SKIP(8, "control_input")},
    {PROTO_SKIP(9, "is_gradient_op")},
    {PROTO_SKIP(10, "debug_info")},
    {PROTO_SKIP(11, "domain")},
    {PROTO_SKIP(12, "op_version")},
};
static const ProtoMessage OPERATOR = {PROTO_TABLE("OperatorDef", NetOperator, OPERATOR_FIELDS),
                                      PROTO_LINE(NetOperator, line)};

static const ProtoField NET_FIELDS[] = {
    {PROTO_ONE(NET_NAME, "name", PROTO_STRING, Net, name)},
    {PROTO_MANY(NET_OP, "op", PROTO_MESSAGE, Net, operators), .message = &OPERATOR},
    {PROTO_SKIP(3, "type")},
    {PROTO_SKIP(NET_NUM_WORKERS, "num_workers")},
    {PROTO_SKIP(5, "device_option")},
    {PROTO_SKIP(6, "arg")},
    {PROTO_MANY(7, "external_input", PROTO_STRING, Net, external_inputs)},
    {PROTO_MANY(8, "external_output", PROTO_STRING, Net, external_outputs)},
    {PROTO_SKIP(NET_LAST_FIELD, "partition_info")},
};
static const ProtoMessage NET = {PROTO_TABLE("NetDef", Net, NET_FIELDS)};

/* YAML can start with `name: "x"` too, so this looks on for a field that only a net has. */
static bool is_text_net(Bytes content)
{
    ProtoLexer lexer = proto_lexer_open(content);
    do {
        const ProtoLexer field = lexer;
        if (!proto_lexer_accept(&lexer, PROTO_TOKEN_WORD))
            return false;
        const bool has_colon = proto_lexer_accept(&lexer, ':');
        if (proto_token_is(&field, "op") || proto_token_is(&field, "arg")) {
            proto_lexer_accept(&lexer, '[');
            return lexer.kind == '{' || lexer.kind == '<' || lexer.kind == ']' ||
                   lexer.kind == PROTO_TOKEN_END;
        }
        if (!proto_token_is(&field, "name") && !proto_token_is(&field, "type")) {
            for (size_t i = 0; i < NET.field_count; i++)
                if (proto_token_is(&field, NET_FIELDS[i].name))
                    return true;
            /* A misspelt field: the brace without a colon is not YAML. */
            return !has_colon && proto_lexer_accept(&lexer, '{') &&
                   (proto_token_is(&lexer, "input") || proto_token_is(&lexer, "output"));
        }
        if (lexer.kind != PROTO_TOKEN_STRING)
            return false;
        while (lexer.kind == PROTO_TOKEN_STRING)
            proto_lexer_advance(&lexer);
        if (!proto_lexer_accept(&lexer, ';'))
            proto_lexer_accept(&lexer, ',');
    } while (lexer.kind != PROTO_TOKEN_END);
    return true;
}

/* Not a message, nor a line of JSON or MLIR that follows a line break. */
static bool could_be_name(Bytes name)
{
    for (size_t i = 0; i < name.size; i++)
        if (name.data[i] < ' ' || name.data[i] == '{' || name.data[i] == '"')
            return false;
    return true;
}

/* The tag of an operator is a byte that no text has. A net without any must be whole. */
static bool is_binary_net(Bytes rest)
{
    bool is_named = false;
    for (uint64_t tag, size; proto_take_varint(&rest, &tag);) {
        const uint64_t number = tag >> 3;
        const WireType type = number == NET_NUM_WORKERS ? WIRE_VARINT : WIRE_SIZED;
        if (number == 0 || number > NET_LAST_FIELD || (tag & 7) != type)
            return false;
        const bool has_size = proto_take_varint(&rest, &size);
        if (number == NET_OP)
            return is_named || (has_size && rest.size > 0 && (rest.data[0] & 7) == WIRE_SIZED &&
                                rest.data[0] >> 3 <= OPERATOR_ENGINE);
        if (!has_size || (type == WIRE_SIZED && size > rest.size))
            return false;
        if (type == WIRE_SIZED) {
            is_named |= number == NET_NAME && could_be_name((Bytes){rest.data, (size_t)size});
            rest = (Bytes){rest.data + size, rest.size - (size_t)size};
        }
    }
    return is_named && rest.size == 0;
}

/* A Windows shell writes the output of protoc so. */
static bool is_utf16_net(Bytes content)
{
    Text text;
    text_open_memory(&text, content);
    if (text.encoding == ENCODING_UTF8)
        return false;
    uint8_t start[16 << 10]; /* with room for a licence in comments */
    size_t size = 0;
    for (; text.current >= 0 && size + 4 <= sizeof start; text_advance(&text))
        size += utf8_encode(text.current, start + size);
    return is_text_net((Bytes){start, size});
}

bool is_net(Bytes content)
{
    return is_binary_net(content) || is_text_net(content) || is_utf16_net(content);
}

bool is_net_model(const char *path)
{
    return file_passes(path, is_net);
}

static bool read_utf16(Arena *arena, const char *path, Bytes content, Net *net, Error *error)
{
    Arena converted = {0};
    const bool ok = text_as_utf8(&converted, &content, path, error) &&
                    proto_read_text(arena, path, content, &NET, net, error);
    arena_release(&converted);
    return ok;
}

static bool has_control_byte(Bytes content)
{
    for (size_t i = 0; i < content.size && i < RECOGNIZED_BYTES; i++)
        if (content.data[i] < '\t' || (content.data[i] > '\r' && content.data[i] < ' '))
            return true;
    return false;
}

static bool read_content(Arena *arena, const char *path, Bytes content, Net *net, Error *error)
{
    if (is_binary_net(content))
        return proto_read_binary(arena, path, content, &NET, net, error);
    /* A net without weights may have an empty file of them. */
    if (is_text_net(content) || content.size == 0)
        return proto_read_text(arena, path, content, &NET, net, error);
    if (is_utf16_net(content))
        return read_utf16(arena, path, content, net, error);
    const char *foreign = foreign_format(content);
    if (foreign)
        return FAIL(error, STATUS_BAD_INPUT, "%s: expected a Caffe2 net, but this is %s", path,
                    foreign);
    /* The likelier reader can best say what is wrong. */
    return has_control_byte(content) ? proto_read_binary(arena, path, content, &NET, net, error)
                                     : proto_read_text(arena, path, content, &NET, net, error);
}

bool net_read(Arena *arena, const char *path, Net *net, Error *error)
{
    /* Nothing borrows from the file, so its pages need not stay beside the weights. */
    Arena mapping = {0};
    Bytes content;
    const bool ok =
        file_map(&mapping, path, &content, error) && read_content(arena, path, content, net, error);
    arena_release(&mapping);
    if (!ok)
        return false;
    net->source = arena_printf(arena, error, "%s", path);
    return net->source != NULL;
}

const NetArgument *net_find_argument(const NetOperator *op, const char *name)
{
    for (size_t i = 0; i < op->arguments.count; i++)
        if (strcmp(op->arguments.items[i].name, name) == 0)
            return &op->arguments.items[i];
    return NULL;
}

static bool same_bytes(const void *a, size_t a_size, const void *b, size_t b_size)
{
    return a_size == b_size && (a_size == 0 || memcmp(a, b, a_size) == 0);
}

bool net_arguments_equal(const NetArgument *a, const NetArgument *b)
{
    bool same = a->has_f == b->has_f && a->has_i == b->has_i && a->has_s == b->has_s &&
                a->i == b->i && same_bytes(&a->f, sizeof a->f, &b->f, sizeof b->f) &&
                same_bytes(a->s.data, a->s.size, b->s.data, b->s.size) &&
                same_bytes(a->floats.items, a->floats.count * sizeof(float), b->floats.items,
                           b->floats.count * sizeof(float)) &&
                same_bytes(a->ints.items, a->ints.count * sizeof(int64_t), b->ints.items,
                           b->ints.count * sizeof(int64_t)) &&
                a->strings.count == b->strings.count;
    for (size_t i = 0; same && i < a->strings.count; i++)
        same = same_bytes(a->strings.items[i].data, a->strings.items[i].size,
                          b->strings.items[i].data, b->strings.items[i].size);
    return same;
}
