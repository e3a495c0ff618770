#include "formats/composer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void compose_refuse(Composer *composer, const char *format, ...)
{
    if (composer->failed)
        return;
    composer->failed = true;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(composer->error, STATUS_UNSUPPORTED, format, arguments);
    va_end(arguments);
}

static void push(Composer *composer, Items *items, Item item)
{
    composer->failed =
        composer->failed || !LIST_PUSH(composer->arena, items, item, composer->error);
}

void compose_member(Composer *composer, Items *object, const char *key, Item value)
{
    value.key = key;
    if (value.kind == ITEM_ARRAY && !value.is_packed)
        for (size_t i = 0; i < value.count; i++)
            ((Item *)value.items)[i].key = key;
    push(composer, object, value);
}

void compose_element(Composer *composer, Items *array, Item value)
{
    value.is_element = true;
    push(composer, array, value);
}

Item bool_item(bool value)
{
    return (Item){.kind = ITEM_BOOL, .boolean = value};
}

Item integer_item(int64_t value)
{
    return (Item){.kind = ITEM_INTEGER, .integer = value};
}

Item string_item(const char *text)
{
    return (Item){.kind = ITEM_STRING, .count = strlen(text), .string = text};
}

Item object_item(Items members)
{
    return (Item){.kind = ITEM_OBJECT, .count = members.count, .items = members.items};
}

Item array_item(Items elements)
{
    return (Item){.kind = ITEM_ARRAY, .count = elements.count, .items = elements.items};
}

Item bytes_item(Composer *composer, Bytes bytes)
{
    PackedBytes *packed = arena_copy(composer->arena, &(PackedBytes){.data = bytes.data}, 1,
                                     sizeof *packed, composer->error);
    composer->failed |= !packed;
    return (Item){.kind = ITEM_ARRAY, .is_packed = true, .count = bytes.size, .packed = packed};
}
