#include "conformance/groups.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/suggest.h"
#include "conformance/built_in.h"
#include "conformance/generator/recipe.h"
#include "formats/yaml.h"

enum {
    FORMAT_VERSION = 1,
    MAX_COUNT = 10000000,
    MAX_GIVEN_RANK = MAX_LIST / 2,
    MAX_GIVEN_ELEMENTS = 1 << 28
};

const char *const KIND_NAMES[] = {"operators", "errors", "chains", "diamonds", "graphs", NULL};
const char *const PATTERN_NAMES[] = {"random",      "small", "special", "sweep", "ties",
                                     "accumulator", "dot-0", "dot-1",   "dot-2", "dot-3",
                                     "dot-4",       "dot-5", NULL};
const char *const STYLE_NAMES[] = {"auto", "vector", "long", "at-level", "beyond-level", NULL};
const char *const FORM_NAMES[] = {"input", "constant", "splat", "dynamic", NULL};

typedef struct {
    Arena *arena;
    Group *group;
    Error *error;
} Reader;

/* One value stands for a list of one. */
static size_t list_length(const Item *list)
{
    return list->kind == ITEM_ARRAY ? list->count : 1;
}

static Item list_element(const Item *list, size_t index)
{
    return list->kind == ITEM_ARRAY ? item_at(list, index) : *list;
}

static bool matches(const char *glob, const char *name)
{
    return fnmatch(strcasecmp(glob, "all") == 0 ? "*" : glob, name, FNM_CASEFOLD) == 0;
}

/* Marks the names that a word or glob matches, of which there must be one. */
static bool choose_by_glob(const Item *item, const char *const *names, size_t count, bool *chosen,
                           Error *error)
{
    const char *glob = "";
    if (!item_string(item, &glob, error))
        return false;
    Suggestion suggestion = {.word = glob};
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        const bool match = matches(glob, names[i]);
        chosen[i] |= match;
        found |= match;
        suggestion_consider(&suggestion, names[i]);
    }
    return found ||
           FAIL_AT(item, error, "'%s' cannot have '%.100s'%s", item->key, glob, suggestion.text);
}

static bool choose_names(const Item *list, const char *const *names, size_t count, bool *chosen,
                         Error *error)
{
    memset(chosen, 0, count * sizeof *chosen);
    for (size_t i = 0; i < list_length(list); i++) {
        const Item element = list_element(list, i);
        if (!choose_by_glob(&element, names, count, chosen, error))
            return false;
    }
    return true;
}

/* The word `extra` stands in OP_UNKNOWN's place. */
static bool choose_operators(const Reader *reader, const Item *list, const char *extra,
                             bool *chosen)
{
    const char *names[OP_COUNT] = {extra};
    for (Op op = 1; op < OP_COUNT; op++)
        names[op] = op_name(op);
    if (!choose_names(list, names, OP_COUNT, chosen, reader->error))
        return false;
    for (size_t i = 0; i < list_length(list); i++) {
        const Item element = list_element(list, i);
        const char *word = "";
        if (!item_string(&element, &word, reader->error))
            return false;
        for (Op op = 1; op < OP_COUNT; op++)
            reader->group->is_named[op] |= strcasecmp(word, names[op]) == 0;
    }
    return true;
}

static bool read_operators(const Reader *reader, const Item *item)
{
    return choose_operators(reader, item, "all", reader->group->operators);
}

static bool read_followers(const Reader *reader, const Item *item)
{
    Group *group = reader->group;
    const bool ok = choose_operators(reader, item, "same", group->followers);
    group->follows_itself = group->followers[OP_UNKNOWN];
    return ok;
}

static bool read_features(const Reader *reader, const Item *item, size_t first, size_t count)
{
    bool chosen[FEATURE_COUNT];
    if (!choose_names(item, FEATURE_NAMES + first, count, chosen, reader->error))
        return false;
    for (size_t i = 0; i < count; i++) {
        const Features feature = (Features)1 << (first + i);
        reader->group->features =
            chosen[i] ? reader->group->features | feature : reader->group->features & ~feature;
    }
    return true;
}

static bool read_profiles(const Reader *reader, const Item *item)
{
    return read_features(reader, item, 0, 2);
}

static bool read_extensions(const Reader *reader, const Item *item)
{
    return read_features(reader, item, 2, FEATURE_COUNT - 2);
}

static bool read_patterns(const Reader *reader, const Item *item)
{
    return choose_names(item, PATTERN_NAMES, DATA_COUNT, reader->group->patterns, reader->error);
}

static bool read_forms(const Reader *reader, const Item *item)
{
    return choose_names(item, FORM_NAMES, FORM_COUNT, reader->group->forms, reader->error);
}

static bool glob_matches_variant(const char *glob, const Variant *variant)
{
    return matches(glob, dtype_name(variant->types.in)) || matches(glob, variant->name);
}

bool group_has_types(const Group *group, const Variant *variant)
{
    if (group->narrowing && !group_has_types(group->narrowing, variant))
        return false;
    for (size_t i = 0; i < group->types.count; i++)
        if (glob_matches_variant(group->types.items[i], variant))
            return true;
    return group->types.count == 0;
}

/* A type that no operator of any version has must be a slip. */
static bool check_type_glob(const Reader *reader, const Item *item, const char *glob)
{
    Arena scratch = {0};
    VariantList variants = {0};
    bool found = false;
    const bool ok = variants_list(&scratch, TOSA_1_0, &variants, reader->error) &&
                    variants_list(&scratch, TOSA_0_80, &variants, reader->error);
    Suggestion suggestion = {.word = glob};
    for (size_t i = 0; ok && !found && i < variants.count; i++) {
        found = glob_matches_variant(glob, variants.items[i]);
        suggestion_consider(&suggestion, dtype_name(variants.items[i]->types.in));
        suggestion_consider(&suggestion, variants.items[i]->name);
    }
    arena_release(&scratch);
    return ok && (found || FAIL_AT(item, reader->error, "'types' cannot have '%.100s'%s", glob,
                                   suggestion.text));
}

static bool read_types(const Reader *reader, const Item *item)
{
    Group *group = reader->group;
    if (list_length(item) == 0)
        return FAIL_AT(item, reader->error, "'types' is empty; 'all' stands for every type");
    memset(&group->types, 0, sizeof group->types);
    for (size_t i = 0; i < list_length(item); i++) {
        const Item element = list_element(item, i);
        const char *glob = "";
        if (!item_string(&element, &glob, reader->error) ||
            !check_type_glob(reader, &element, glob) ||
            !LIST_PUSH(reader->arena, &group->types, glob, reader->error))
            return false;
    }
    return true;
}

static bool read_shape(const Item *item, ShapeChoice *choice, Error *error)
{
    *choice = (ShapeChoice){.style = SHAPES_GIVEN};
    if (item->kind != ITEM_ARRAY) {
        int style = 0;
        const bool ok = item_choice(item, STYLE_NAMES, &style, error);
        choice->style = (ShapeStyle)style;
        return ok;
    }
    if (item->count > MAX_GIVEN_RANK)
        return FAIL_AT(item, error, "a shape may have up to %d sizes, not %zu", MAX_GIVEN_RANK,
                       item->count);
    for (size_t i = 0; i < item->count; i++) {
        const Item size = item_at(item, i);
        if (!item_integer(&size, 1, INT32_MAX, &choice->shape.dims[choice->shape.rank++], error))
            return false;
    }
    const Dim count = shape_size(&choice->shape);
    return (count > 0 && count <= MAX_GIVEN_ELEMENTS) ||
           FAIL_AT(item, error, "%s has more than the limit of %d elements",
                   shape_text(&choice->shape).text, MAX_GIVEN_ELEMENTS);
}

static bool read_shapes(const Reader *reader, const Item *item)
{
    Group *group = reader->group;
    memset(&group->shapes, 0, sizeof group->shapes);
    const ItemKind first =
        item->kind == ITEM_ARRAY && item->count > 0 ? item_at(item, 0).kind : ITEM_NULL;
    const bool is_one_shape = first == ITEM_INTEGER || first == ITEM_REAL;
    for (size_t i = 0; i < (is_one_shape ? 1 : list_length(item)); i++) {
        const Item element = is_one_shape ? *item : list_element(item, i);
        ShapeChoice choice;
        if (!read_shape(&element, &choice, reader->error) ||
            !LIST_PUSH(reader->arena, &group->shapes, choice, reader->error))
            return false;
    }
    return true;
}

static bool read_int32_list(const Reader *reader, const Item *item, Int32List *list)
{
    enum { LARGEST = 1 << 16 };
    if (!item_expect(item, ITEM_ARRAY, reader->error))
        return false;
    if (item->count > MAX_LIST)
        return FAIL_AT(item, reader->error, "'%s' may have up to %d values", item->key, MAX_LIST);
    int32_t *values = arena_allocate(reader->arena, item->count, sizeof *values, reader->error);
    for (size_t i = 0; values && i < item->count; i++) {
        const Item element = item_at(item, i);
        int64_t value = 0;
        if (!item_integer(&element, -LARGEST, LARGEST, &value, reader->error))
            return false;
        values[i] = (int32_t)value;
    }
    *list = (Int32List){values, item->count};
    return values;
}

static bool read_attribute(const Reader *reader, const Item *item, Attribute which)
{
    void *field = attribute_field(&reader->group->pins.values, which);
    reader->group->pins.is_pinned[which] = true;
    int64_t number = 0;
    switch (ATTRIBUTES[which].kind) {
    case KIND_INT32_LIST: return read_int32_list(reader, item, field);
    case KIND_BOOL: return item_bool(item, field, reader->error);
    case KIND_ELEMENT: return item_real(item, field, reader->error);
    case KIND_ENUM: return item_choice(item, ATTRIBUTES[which].choices, field, reader->error);
    default:
        if (!item_integer(item, 0, MAX_RANK - 1, &number, reader->error))
            return false;
        *(int32_t *)field = (int32_t)number;
        return true;
    }
}

/* acc_type and rounding_mode are chosen through `types`, since they decide what a case needs. */
static bool read_attributes(const Reader *reader, const Item *item)
{
    const char *keys[ATTR_COUNT] = {NULL};
    size_t count = 0;
    for (Attribute which = ATTR_PAD; which <= ATTR_MAX_VAL; which++)
        if (which != ATTR_OUT_SHAPE && which != ATTR_ACC_TYPE && which != ATTR_ROUNDING_MODE)
            keys[count++] = ATTRIBUTES[which].name;
    if (!item_expect_keys(item, keys, reader->error))
        return false;
    for (Attribute which = ATTR_PAD; which <= ATTR_MAX_VAL; which++) {
        const Item *value = item_member(item, ATTRIBUTES[which].name);
        if (value && !read_attribute(reader, value, which))
            return false;
    }
    return true;
}

static bool read_kind(const Reader *reader, const Item *item)
{
    int kind = 0;
    const bool ok = item_choice(item, KIND_NAMES, &kind, reader->error);
    reader->group->kind = (CaseKind)kind;
    return ok;
}

static bool read_count(const Reader *reader, const Item *item)
{
    int64_t count = 0;
    const bool ok = item_integer(item, 1, MAX_COUNT, &count, reader->error);
    reader->group->count = (int)count;
    return ok;
}

static bool read_seed(const Reader *reader, const Item *item)
{
    int64_t seed = 0;
    const bool ok = item_integer(item, 0, INT64_MAX, &seed, reader->error);
    reader->group->seed = (uint64_t)seed;
    return ok;
}

/* Unquoted, a version is a number. */
static bool read_version(const Reader *reader, const Item *item)
{
    char spelled[32];
    const char *name = spelled;
    double number = 0;
    if (item->kind == ITEM_STRING ? !item_string(item, &name, reader->error)
                                  : !item_real(item, &number, reader->error))
        return false;
    const long hundredths = number >= 0 && number < 100 ? lround(number * 100) : 0;
    snprintf(spelled, sizeof spelled, hundredths % 100 ? "%ld.%02ld" : "%ld.%ld", hundredths / 100,
             hundredths % 100);
    if (version_named(name, &reader->group->version, reader->error))
        return true;
    item_locate(item, reader->error);
    return false;
}

static const struct {
    const char *key;
    bool (*read)(const Reader *, const Item *);
} FIELDS[] = {
    {"kind", read_kind},           {"version", read_version},       {"seed", read_seed},
    {"count", read_count},         {"profiles", read_profiles},     {"extensions", read_extensions},
    {"operators", read_operators}, {"then", read_followers},        {"types", read_types},
    {"shapes", read_shapes},       {"attributes", read_attributes}, {"data", read_patterns},
    {"operands", read_forms},
};

/* Over what the group already has. */
static bool read_fields(const Reader *reader, const Item *item, bool is_root)
{
    static const char *const ROOT_KEYS[] = {"format_version", "include", "groups"};
    const char *keys[COUNT_OF(FIELDS) + COUNT_OF(ROOT_KEYS) + 1] = {NULL};
    for (size_t i = 0; i < COUNT_OF(FIELDS); i++)
        keys[i] = FIELDS[i].key;
    if (is_root)
        memcpy(keys + COUNT_OF(FIELDS), ROOT_KEYS, sizeof ROOT_KEYS);
    if (!item_expect_keys(item, keys, reader->error))
        return false;
    for (size_t i = 0; i < COUNT_OF(FIELDS); i++) {
        const Item *value = item_member(item, FIELDS[i].key);
        if (value && !FIELDS[i].read(reader, value))
            return false;
    }
    return true;
}

static Group default_group(void)
{
    static const ShapeChoice AUTO = {.style = SHAPES_AUTO};
    Group group = {.version = TOSA_1_0,
                   .features = ALL_FEATURES,
                   .count = 1,
                   .follows_itself = true,
                   .patterns = {[DATA_RANDOM] = true},
                   .forms = {[FORM_INPUT] = true},
                   .shapes = {(ShapeChoice *)&AUTO, 1, 1}};
    memset(group.operators, true, sizeof group.operators);
    return group;
}

static bool read_suite(Arena *arena, const Item *root, Group defaults, GroupList *groups,
                       Error *error);

static bool read_built_in(Arena *arena, const char *name, const Group *defaults, GroupList *groups,
                          Error *error)
{
    const Item *root = yaml_read(arena, built_in_suite(name), name, error);
    return root && read_suite(arena, root, *defaults, groups, error);
}

/* An included suite is narrowed to the operators and types of the one that includes it. */
static bool read_include(Arena *arena, const Item *item, const Group *includer, GroupList *groups,
                         Error *error)
{
    Group defaults = default_group();
    defaults.version = includer->version;
    defaults.seed = includer->seed;
    int which = 0;
    const size_t first = groups->count;
    if (!item_choice(item, BUILT_IN_NAMES, &which, error) ||
        !read_built_in(arena, BUILT_IN_NAMES[which], &defaults, groups, error))
        return false;
    for (Group *group = groups->items + first; group < groups->items + groups->count; group++) {
        group->features &= includer->features;
        group->narrowing = includer;
        for (Op op = 1; op < OP_COUNT; op++) {
            group->operators[op] &= includer->operators[op];
            group->followers[op] &= includer->operators[op];
        }
    }
    return true;
}

static bool read_suite(Arena *arena, const Item *root, Group defaults, GroupList *groups,
                       Error *error)
{
    int64_t format_version = FORMAT_VERSION;
    if (!item_integer(item_member(root, "format_version"), 1, INT64_MAX, &format_version, error))
        return false;
    if (format_version > FORMAT_VERSION)
        return FAIL_AT(root, error,
                       "this suite has format_version %ld; this tosacheck reads up to %d",
                       format_version, FORMAT_VERSION);
    Group *common = arena_copy(arena, &defaults, 1, sizeof defaults, error);
    const Item *include = item_member(root, "include"), *list = item_member(root, "groups");
    if (!common || !read_fields(&(Reader){arena, common, error}, root, true) ||
        !item_expect(list, ITEM_ARRAY, error))
        return false;
    common->place = root;
    if (include && !read_include(arena, include, common, groups, error))
        return false;
    if (!include && list && list->count == 0)
        return FAIL_AT(list, error, "the suite has no groups");
    if (!include && !list)
        return LIST_PUSH(arena, groups, *common, error);
    for (size_t i = 0; i < item_count(list); i++) {
        Group group = *common;
        group.place = &list->items[i];
        if (!read_fields(&(Reader){arena, &group, error}, group.place, false) ||
            !LIST_PUSH(arena, groups, group, error))
            return false;
    }
    return true;
}

const char *groups_unused_key(const GroupList *groups)
{
    static const char *const KEYS[] = {"kind",       "count", "then",    "shapes",
                                       "attributes", "data",  "operands"};
    const Group *includer = groups->items[groups->count - 1].narrowing;
    for (size_t i = 0; includer && i < COUNT_OF(KEYS); i++)
        if (item_member(includer->place, KEYS[i]))
            return KEYS[i];
    return NULL;
}

bool groups_read(Arena *arena, const char *name, GroupList *groups, Error *error)
{
    const Group defaults = default_group();
    if (built_in_suite(name).data)
        return read_built_in(arena, name, &defaults, groups, error);
    const Item *root = yaml_read_file(arena, name, error);
    return root && read_suite(arena, root, defaults, groups, error);
}
