/* A tree of values, as JSON5 or a flatbuffer holds them, each with its place in the file. */
#pragma once

#include "base/memory.h"

typedef enum {
    ITEM_NULL,
    ITEM_BOOL,
    ITEM_INTEGER, /* written without a fraction or exponent, and within int64_t */
    ITEM_REAL,
    ITEM_STRING,
    ITEM_ARRAY,
    ITEM_OBJECT,
} ItemKind;

/* The elements of an array that holds only integers from 0 to 255. */
typedef struct {
    const uint8_t *data;
    void *heap; /* `data` if the document allocated it: whoever clears this must free it */
} PackedBytes;

typedef struct Item Item;
struct Item {
    ItemKind kind;
    bool is_packed;        /* an array held in `packed`; item_at hides the difference */
    bool is_element;       /* of an array, whose key it shares */
    uint32_t line, column; /* from 1; 0 in a binary file */
    const char *source;    /* the file's name, or NULL */
    const char *key;       /* NULL for the root */
    size_t count;          /* elements, members or bytes of a string */
    union {
        bool boolean;
        int64_t integer;
        double real;
        const char *string; /* UTF-8, terminated */
        const Item *items;  /* elements or members, in the file's order */
        PackedBytes *packed;
    };
};

/* An element of an array or a member of an object; `index` is below its `count`. */
Item item_at(const Item *container, size_t index);

/* NULL if `object` is NULL, is not an object or has no such member. */
const Item *item_member(const Item *object, const char *key);

/* 0 for NULL, so that an array that is left out reads as empty. */
static inline size_t item_count(const Item *item)
{
    return item ? item->count : 0;
}

/* Puts "file:line:column" in front of the error's message. */
void item_locate(const Item *item, Error *error);

/* A STATUS_BAD_INPUT located at the item. */
void item_error(const Item *item, Error *error, const char *format, ...) PRINTF_LIKE(3);
#define FAIL_AT(item, error, ...) (item_error(item, error, __VA_ARGS__), false)

/* The same, with the message "'key' must be <wanted>, not <its value>". */
void item_mismatch(const Item *item, const char *wanted, Error *error);

/* Like item_member, but a missing member is an error. */
const Item *item_required(const Item *object, const char *key, Error *error);

/* The checks below fail with a located message. Each takes a NULL item as a member that was left
 * out: it succeeds, and `value` keeps its default. */
bool item_expect(const Item *item, ItemKind kind, Error *error);

/* An object with no keys but these. NULL ends `keys`. */
bool item_expect_keys(const Item *item, const char *const *keys, Error *error);

bool item_bool(const Item *item, bool *value, Error *error);

/* Also takes a whole real, such as 1.0. */
bool item_integer(const Item *item, int64_t min, int64_t max, int64_t *value, Error *error);

/* Also takes an integer. */
bool item_real(const Item *item, double *value, Error *error);

/* Refuses a string that holds a NUL. `value` lives as long as the document. */
bool item_string(const Item *item, const char **value, Error *error);

/* A string that is one of `choices`, which NULL ends. `value` is its index. */
bool item_choice(const Item *item, const char *const *choices, int *value, Error *error);
