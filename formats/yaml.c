#include "formats/yaml.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include <yaml.h>

#include "base/limits.h"
#include "base/names.h"
#include "formats/json5.h"
#include "formats/text.h"

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event;
    Arena *arena;
    const char *source;
    NameTable anchors;
    uint64_t alias_bytes, most_alias_bytes; /* of the text that the aliases so far stand for */
    int deepest;                            /* so far, in the node that is being read */
    Error *error;
} Reader;

/* An alias shares its anchor's items, but whoever walks the tree meets them at each use. */
typedef struct {
    Item item;
    uint64_t bytes; /* with its own aliases written out */
    int height;
} Anchor;

static Item item_here(const Reader *reader, yaml_mark_t mark)
{
    return (Item){.line = (uint32_t)mark.line + 1,
                  .column = (uint32_t)mark.column + 1,
                  .source = reader->source};
}

static bool next_event(Reader *reader)
{
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return true;
    const char *context = reader->parser.context, *problem = reader->parser.problem;
    if (!problem)
        return FAIL_OUT_OF_MEMORY(reader->error);
    const Item place = item_here(reader, reader->parser.problem_mark);
    return FAIL_AT(&place, reader->error, "%s%s%s", problem, context ? " " : "",
                   context ? context : "");
}

static bool is_one_of(const char *text, const char *a, const char *b, const char *c)
{
    return strcmp(text, a) == 0 || strcmp(text, b) == 0 || strcmp(text, c) == 0;
}

/* JSON5 spells numbers as YAML does, and its reader does not depend on the locale. */
static bool read_number(Reader *reader, const char *text, Item *item, Error *not_a_number)
{
    const char *digits = text + (text[0] == '-' || text[0] == '+');
    if (is_one_of(digits, ".inf", ".Inf", ".INF"))
        text = text[0] == '-' ? "-Infinity" : "Infinity";
    else if (is_one_of(text, ".nan", ".NaN", ".NAN"))
        text = "NaN";
    else if (!isdigit((unsigned char)digits[digits[0] == '.']) || strpbrk(text, "/ "))
        return false;
    const Item *number = json5_read_memory(
        reader->arena, (Bytes){(const uint8_t *)text, strlen(text)}, NULL, not_a_number);
    if (!number)
        return false;
    item->kind = number->kind;
    if (number->kind == ITEM_INTEGER)
        item->integer = number->integer;
    else
        item->real = number->real;
    return true;
}

static bool read_scalar(Reader *reader, bool is_key, Item *item)
{
    const char *text = (const char *)reader->event.data.scalar.value;
    if (!is_key && reader->event.data.scalar.plain_implicit) {
        item->boolean = is_one_of(text, "true", "True", "TRUE");
        if (item->boolean || is_one_of(text, "false", "False", "FALSE")) {
            item->kind = ITEM_BOOL;
            return true;
        }
        Error cause = {0};
        if (!text[0] || strcmp(text, "~") == 0 || is_one_of(text, "null", "Null", "NULL") ||
            read_number(reader, text, item, &cause))
            return true;
        if (cause.is_shortage)
            return FAIL_OUT_OF_MEMORY(reader->error);
    }
    item->kind = ITEM_STRING;
    item->count = reader->event.data.scalar.length;
    item->string = arena_copy(reader->arena, text, item->count + 1, 1, reader->error);
    return item->string;
}

static bool read_node(Reader *reader, const char *key, int depth, Item *item);

static bool read_key(Reader *reader, NameTable *seen, const char **key)
{
    Item item = item_here(reader, reader->event.start_mark);
    if (reader->event.type != YAML_SCALAR_EVENT)
        return FAIL_AT(&item, reader->error, "a key must be a word");
    if (!read_scalar(reader, true, &item))
        return false;
    *key = item.string;
    if (names_find(seen, *key))
        return FAIL_AT(&item, reader->error, "the key '%.100s' appears twice", *key);
    return names_put(seen, reader->arena, *key, seen, reader->error) && next_event(reader);
}

static bool reach_depth(Reader *reader, int depth, const Item *place)
{
    reader->deepest = depth > reader->deepest ? depth : reader->deepest;
    if (limit_admits(LIMIT_NESTING, (uint64_t)depth))
        return true;
    error_set(reader->error, STATUS_LIMIT, "values are nested %d deep, %s", depth,
              past_limit(LIMIT_NESTING).text);
    item_locate(place, reader->error);
    return false;
}

static bool read_container(Reader *reader, int depth, Item *container)
{
    const bool is_mapping = reader->event.type == YAML_MAPPING_START_EVENT;
    if (!reach_depth(reader, depth + 1, container))
        return false;
    LIST(Item) children = {0};
    NameTable keys = {0};
    for (;;) {
        if (!next_event(reader))
            return false;
        if (reader->event.type == (is_mapping ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT))
            break;
        const char *key = container->key;
        Item child;
        if ((is_mapping && !read_key(reader, &keys, &key)) ||
            !read_node(reader, key, depth + 1, &child))
            return false;
        child.is_element = !is_mapping;
        if (!LIST_PUSH(reader->arena, &children, child, reader->error))
            return false;
    }
    container->kind = is_mapping ? ITEM_OBJECT : ITEM_ARRAY;
    container->items = children.items;
    container->count = children.count;
    return true;
}

static const char *anchor_of(const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_ALIAS_EVENT: return (const char *)event->data.alias.anchor;
    case YAML_SCALAR_EVENT: return (const char *)event->data.scalar.anchor;
    case YAML_SEQUENCE_START_EVENT: return (const char *)event->data.sequence_start.anchor;
    default: return (const char *)event->data.mapping_start.anchor;
    }
}

static bool read_alias(Reader *reader, const char *name, int depth, Item *item)
{
    const Anchor *anchor = names_find(&reader->anchors, name);
    if (!anchor)
        return FAIL_AT(item, reader->error, "no anchor '%.100s' ends before this alias", name);
    if (!reach_depth(reader, depth + anchor->height, item))
        return false;
    reader->alias_bytes += anchor->bytes;
    if (reader->alias_bytes > reader->most_alias_bytes) {
        error_set(reader->error, STATUS_LIMIT, "the aliases stand for %" PRIu64 " bytes, %s",
                  reader->alias_bytes, past_limit(LIMIT_ALIAS_BYTES).text);
        item_locate(item, reader->error);
        return false;
    }
    const char *key = item->key;
    *item = anchor->item;
    item->key = key;
    return true;
}

static bool read_value(Reader *reader, int depth, Item *item)
{
    return reader->event.type == YAML_SCALAR_EVENT ? read_scalar(reader, false, item)
                                                   : read_container(reader, depth, item);
}

static bool read_anchored(Reader *reader, const char *name, int depth, Item *item)
{
    const uint64_t start = reader->event.start_mark.index + reader->alias_bytes;
    const int deepest_outside = reader->deepest;
    reader->deepest = depth;
    const char *lasting_name = arena_printf(reader->arena, reader->error, "%s", name);
    Anchor *anchor = arena_allocate(reader->arena, 1, sizeof *anchor, reader->error);
    if (!lasting_name || !anchor || !read_value(reader, depth, item))
        return false;
    *anchor = (Anchor){*item, reader->event.end_mark.index + reader->alias_bytes - start,
                       reader->deepest - depth};
    reader->deepest = deepest_outside > reader->deepest ? deepest_outside : reader->deepest;
    return names_put(&reader->anchors, reader->arena, lasting_name, anchor, reader->error);
}

/* From the current event to the node's last. */
static bool read_node(Reader *reader, const char *key, int depth, Item *item)
{
    *item = item_here(reader, reader->event.start_mark);
    item->key = key;
    const char *name = anchor_of(&reader->event);
    if (reader->event.type == YAML_ALIAS_EVENT)
        return read_alias(reader, name, depth, item);
    return name ? read_anchored(reader, name, depth, item) : read_value(reader, depth, item);
}

static bool skip_events(Reader *reader, int count)
{
    while (count-- > 0)
        if (!next_event(reader))
            return false;
    return true;
}

static bool read_stream(Reader *reader, Item *root)
{
    if (!skip_events(reader, 2)) /* the starts of the stream and of the document */
        return false;
    if (reader->event.type == YAML_STREAM_END_EVENT)
        return FAIL(reader->error, STATUS_BAD_INPUT, "%s: is empty", reader->source);
    if (!next_event(reader) || !read_node(reader, NULL, 0, root) || !skip_events(reader, 2))
        return false;
    const Item place = item_here(reader, reader->event.start_mark);
    return reader->event.type == YAML_STREAM_END_EVENT ||
           FAIL_AT(&place, reader->error, "a second document starts here; only one is read");
}

const Item *yaml_read(Arena *arena, Bytes text, const char *source, Error *error)
{
    Reader reader = {.arena = arena,
                     .source = arena_printf(arena, error, "%s", source),
                     .most_alias_bytes = limit_of(LIMIT_ALIAS_BYTES),
                     .error = error};
    Item *root = arena_allocate(arena, 1, sizeof *root, error);
    if (!reader.source || !root)
        return NULL;
    if (!yaml_parser_initialize(&reader.parser)) {
        error_set_out_of_memory(error);
        return NULL;
    }
    yaml_parser_set_input_string(&reader.parser, text.data, text.size);
    const bool ok = read_stream(&reader, root);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return ok ? root : NULL;
}

const Item *yaml_read_file(Arena *arena, const char *path, Error *error)
{
    Bytes text;
    return text_read_file(arena, path, &text, error) ? yaml_read(arena, text, path, error) : NULL;
}
