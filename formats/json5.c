#include "formats/json5.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/names.h"
#include "formats/json5_lexer.h"
#include "formats/recognize.h"

enum { SMALL_LIST_BYTES = 4096 };

typedef struct {
    Lexer lexer;
    Buffer pending; /* the Items of every container that is still open */
    Buffer bytes;   /* the elements of the innermost array, while all of them are bytes */
    unsigned depth;
} Parser;

static bool parse_value(Parser *parser, Item *item);

static bool push(Parser *parser, Item *container, const Item *item)
{
    container->count++;
    return buffer_append(&parser->pending, item, sizeof *item, parser->lexer.error);
}

/* Moves the container's items from the pending ones to the arena. */
static bool keep_items(Parser *parser, Item *container)
{
    if (container->count == 0)
        return true;
    parser->pending.size -= container->count * sizeof(Item);
    container->items = arena_copy(parser->lexer.arena, parser->pending.data + parser->pending.size,
                                  container->count, sizeof(Item), parser->lexer.error);
    return container->items;
}

static void free_packed(void *packed)
{
    free(((PackedBytes *)packed)->heap);
}

/* A large list keeps the buffer that it was read into. */
static bool keep_bytes(Parser *parser, Item *array)
{
    Arena *arena = parser->lexer.arena;
    Error *error = parser->lexer.error;
    Buffer *bytes = &parser->bytes;
    PackedBytes *packed = array->packed = arena_allocate(arena, 1, sizeof *packed, error);
    if (!packed)
        return false;
    array->count = bytes->size;
    bytes->size = 0;
    if (array->count <= SMALL_LIST_BYTES) {
        packed->data = arena_copy(arena, bytes->data, array->count, 1, error);
        return packed->data;
    }
    packed->data = packed->heap = memory_resize(bytes->data, array->count, 1, error);
    if (!packed->heap)
        return false;
    *bytes = (Buffer){0};
    return arena_defer(arena, free_packed, packed, error);
}

/* Turns the bytes so far into items, when the array proves to hold something else too. */
static bool unpack(Parser *parser, Item *array)
{
    if (!array->is_packed)
        return true;
    PackedBytes bytes = {.data = parser->bytes.data};
    array->packed = &bytes;
    bool ok = true;
    for (size_t i = 0; ok && i < parser->bytes.size; i++) {
        const Item element = item_at(array, i);
        ok = push(parser, array, &element);
    }
    array->is_packed = false;
    array->items = NULL;
    parser->bytes.size = 0;
    return ok;
}

static bool parse_element(Parser *parser, Item *array)
{
    Item element = lexer_here(&parser->lexer);
    element.key = array->key;
    element.is_element = true;
    const int32_t first = parser->lexer.text.current;
    if (((first == '[' || first == '{') && !unpack(parser, array)) ||
        !parse_value(parser, &element))
        return false;
    if (array->is_packed && element.kind == ITEM_INTEGER && element.integer >= 0 &&
        element.integer <= UINT8_MAX)
        return buffer_append(&parser->bytes, &(uint8_t){(uint8_t)element.integer}, 1,
                             parser->lexer.error);
    return unpack(parser, array) && push(parser, array, &element);
}

/* After an element or a member: passes over a comma, or stops at the closing bracket. */
static bool parse_separator(Lexer *lexer, char closing)
{
    return lexer_skip_space(lexer) &&
           (lexer->text.current == closing || lexer_accept(lexer, ',') ||
            lexer_expected(lexer, closing == ']' ? "',' or ']'" : "',' or '}'"));
}

static bool parse_array(Parser *parser, Item *array)
{
    Lexer *lexer = &parser->lexer;
    array->kind = ITEM_ARRAY;
    array->is_packed = true;
    for (;;) {
        if ((array->is_packed && !lexer_read_bytes(lexer, &parser->bytes)) ||
            !lexer_skip_space(lexer))
            return false;
        if (lexer_accept(lexer, ']'))
            return array->is_packed ? keep_bytes(parser, array) : keep_items(parser, array);
        if (!parse_element(parser, array) || !parse_separator(lexer, ']'))
            return false;
    }
}

static bool check_keys_differ(const Item *object, Error *error)
{
    Arena arena = {0};
    NameTable seen = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < object->count; i++) {
        const Item *member = &object->items[i];
        ok = names_find(&seen, member->key)
                 ? FAIL_AT(member, error, "the key '%.100s' appears twice", member->key)
                 : names_put(&seen, &arena, member->key, (void *)member, error);
    }
    arena_release(&arena);
    return ok;
}

static bool parse_object(Parser *parser, Item *object)
{
    Lexer *lexer = &parser->lexer;
    object->kind = ITEM_OBJECT;
    while (lexer_skip_space(lexer)) {
        if (lexer_accept(lexer, '}'))
            return keep_items(parser, object) && check_keys_differ(object, lexer->error);
        Item member = lexer_here(lexer);
        const bool ok = lexer_read_key(lexer, &member.key) && lexer_skip_space(lexer) &&
                        (lexer_accept(lexer, ':') || lexer_expected(lexer, "':'")) &&
                        lexer_skip_space(lexer) && parse_value(parser, &member) &&
                        push(parser, object, &member) && parse_separator(lexer, '}');
        if (!ok)
            break;
    }
    return false;
}

/* `item` has its place and key already. */
static bool parse_value(Parser *parser, Item *item)
{
    Lexer *lexer = &parser->lexer;
    const bool is_array = lexer_accept(lexer, '[');
    if (!is_array && !lexer_accept(lexer, '{'))
        return lexer_read_scalar(lexer, item);
    if (!limit_admits(LIMIT_NESTING, ++parser->depth)) {
        error_set(lexer->error, STATUS_LIMIT, "brackets are nested %u deep, %s", parser->depth,
                  past_limit(LIMIT_NESTING).text);
        item_locate(item, lexer->error);
        return false;
    }
    const bool ok = is_array ? parse_array(parser, item) : parse_object(parser, item);
    parser->depth--;
    return ok;
}

static bool parse_text(Parser *parser, Item *root)
{
    Lexer *lexer = &parser->lexer;
    if (!lexer_skip_space(lexer))
        return false;
    *root = lexer_here(lexer);
    return parse_value(parser, root) && lexer_skip_space(lexer) &&
           (lexer->text.current == TEXT_END || lexer_expected(lexer, "the end of the text"));
}

/* The parser's text is open. */
static const Item *parse(Parser *parser, const char *source)
{
    Lexer *lexer = &parser->lexer;
    if (source && !(lexer->source = arena_printf(lexer->arena, lexer->error, "%s", source)))
        return NULL;
    Item *root = arena_allocate(lexer->arena, 1, sizeof *root, lexer->error);
    if (!root)
        return NULL;
    lexer->c_locale = newlocale(LC_ALL_MASK, "C", NULL);
    if (!lexer->c_locale) {
        error_set_errno(lexer->error, "cannot create the C locale");
        return NULL;
    }
    const bool ok = parse_text(parser, root);
    freelocale(lexer->c_locale);
    free(lexer->token.data);
    free(parser->pending.data);
    free(parser->bytes.data);
    return ok ? root : NULL;
}

const Item *json5_read_file(Arena *arena, const char *path, Error *error)
{
    FILE *file = file_open(path, error);
    if (!file)
        return NULL;
    Parser parser = {.lexer = {.arena = arena, .error = error}};
    text_open_file(&parser.lexer.text, file);
    const Item *root = parse(&parser, path);
    if (ferror(file)) {
        error_set_errno(error, "%s: cannot read", path);
        root = NULL;
    }
    fclose(file);
    if (!root)
        blame_foreign_format(path, error);
    return root;
}

const Item *json5_read_memory(Arena *arena, Bytes text, const char *source, Error *error)
{
    Parser parser = {.lexer = {.arena = arena, .error = error}};
    text_open_memory(&parser.lexer.text, text);
    return parse(&parser, source);
}
