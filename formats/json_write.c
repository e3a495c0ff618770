#include "formats/json_write.h"

#include <inttypes.h>
#include <string.h>

#include "formats/text.h"

enum { LINE_WIDTH = 100, INDENT = 2 };

typedef struct {
    FILE *stream;
    size_t column;
    Error *error;
} Printer;

static void print(Printer *printer, const char *text, size_t length)
{
    fwrite(text, 1, length, printer->stream);
    printer->column += length;
}

static void print_text(Printer *printer, const char *text)
{
    print(printer, text, strlen(text));
}

static void start_line(Printer *printer, int indent)
{
    fprintf(printer->stream, "\n%*s", indent, "");
    printer->column = (size_t)indent;
}

static bool print_string(Printer *printer, const char *text, size_t length)
{
    print_text(printer, "\"");
    for (size_t at = 0, width; at < length; at += width) {
        const int32_t c = utf8_decode((Bytes){(const uint8_t *)text + at, length - at}, &width);
        char escape[16];
        if (c == TEXT_INVALID)
            return FAIL(printer->error, STATUS_UNSUPPORTED,
                        "the name that starts '%.*s' is not UTF-8, which JSON needs", (int)at,
                        text);
        if (c < ' ')
            print(printer, escape, (size_t)snprintf(escape, sizeof escape, "\\u%04x", (unsigned)c));
        else if (c == '"' || c == '\\')
            print(printer, (char[]){'\\', (char)c}, 2);
        else
            print(printer, text + at, width);
    }
    print_text(printer, "\"");
    return true;
}

/* A line at a time and without printf, since there can be millions. */
static void print_bytes(Printer *printer, const uint8_t *bytes, size_t count, int indent)
{
    for (size_t i = 0; i < count;) {
        char line[LINE_WIDTH + 4];
        size_t length = 0;
        do {
            if (bytes[i] >= 100)
                line[length++] = (char)('0' + bytes[i] / 100);
            if (bytes[i] >= 10)
                line[length++] = (char)('0' + bytes[i] / 10 % 10);
            line[length++] = (char)('0' + bytes[i] % 10);
            line[length++] = ',';
        } while (++i < count && (size_t)indent + length + 4 <= LINE_WIDTH);
        start_line(printer, indent);
        print(printer, line, length - (i == count));
    }
}

/* The columns that the item takes on one line; it stops counting once they exceed a line. */
static size_t width_of(const Item *item)
{
    if (item->kind == ITEM_INTEGER)
        return (size_t)snprintf(NULL, 0, "%" PRId64, item->integer);
    if (item->kind == ITEM_STRING)
        return item->count + 2;
    if (item->kind != ITEM_ARRAY && item->kind != ITEM_OBJECT)
        return strlen("false");
    size_t width = 2;
    for (size_t i = 0; i < item->count && width <= LINE_WIDTH; i++) {
        const Item inner = item_at(item, i);
        width += width_of(&inner) + 2 + (item->kind == ITEM_OBJECT ? strlen(inner.key) + 4 : 0);
    }
    return width;
}

static bool print_item(Printer *printer, const Item *item, int indent);

static bool print_contents(Printer *printer, const Item *container, bool is_flat, int indent)
{
    for (size_t i = 0; i < container->count; i++) {
        const Item item = item_at(container, i);
        const bool fills_lines = container->kind == ITEM_ARRAY && item.kind == ITEM_INTEGER;
        if (i > 0)
            print_text(printer, ",");
        if (!is_flat &&
            (i == 0 || !fills_lines || printer->column + width_of(&item) + 2 > LINE_WIDTH))
            start_line(printer, indent);
        else if (i > 0)
            print_text(printer, " ");
        if (container->kind == ITEM_OBJECT) {
            if (!print_string(printer, item.key, strlen(item.key)))
                return false;
            print_text(printer, ": ");
        }
        if (!print_item(printer, &item, indent))
            return false;
    }
    return true;
}

static bool print_container(Printer *printer, const Item *container, int indent)
{
    const bool is_flat = !container->count || printer->column + width_of(container) <= LINE_WIDTH;
    print_text(printer, container->kind == ITEM_ARRAY ? "[" : "{");
    if (container->is_packed && !is_flat)
        print_bytes(printer, container->packed->data, container->count, indent + INDENT);
    else if (!print_contents(printer, container, is_flat, indent + INDENT))
        return false;
    if (!is_flat)
        start_line(printer, indent);
    print_text(printer, container->kind == ITEM_ARRAY ? "]" : "}");
    return true;
}

static bool print_item(Printer *printer, const Item *item, int indent)
{
    char number[24];
    switch (item->kind) {
    case ITEM_NULL: print_text(printer, "null"); return true;
    case ITEM_BOOL: print_text(printer, item->boolean ? "true" : "false"); return true;
    case ITEM_INTEGER:
        print(printer, number, (size_t)snprintf(number, sizeof number, "%" PRId64, item->integer));
        return true;
    case ITEM_REAL: return FAIL(printer->error, STATUS_UNSUPPORTED, "a real cannot be written");
    case ITEM_STRING: return print_string(printer, item->string, item->count);
    default: return print_container(printer, item, indent);
    }
}

bool json_write(const Item *document, FILE *stream, Error *error)
{
    const bool ok = print_item(&(Printer){.stream = stream, .error = error}, document, 0);
    fputc('\n', stream);
    return ok;
}
