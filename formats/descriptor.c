#include "formats/descriptor.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/composer.h"
#include "formats/json_write.h"

enum { FORMAT_VERSION = 1, LAST_DATA_SET = 5 };

/* Arm's test runner refuses keys that it does not know, so ours go among the tags. */
#define TAG_PREFIX "tosacheck:"
#define VERSION_TAG TAG_PREFIX "format_version="
#define DATA_SET_TAG TAG_PREFIX "data_set="
#define GENERATED_TAG TAG_PREFIX "generated"
#define SYNTHETIC_TAG TAG_PREFIX "synthetic_weights"

/* In the order of Arm's return codes. */
static const Status STATUSES[] = {STATUS_OK, STATUS_UNPREDICTABLE, STATUS_ILLEGAL};
static const char *const STATUS_NAMES[] = {"valid", "unpredictable", "illegal", NULL};

static bool has_any(const Item *object, const char *const *keys)
{
    while (*keys && !item_member(object, *keys))
        keys++;
    return *keys != NULL;
}

static bool is_self_contained(const Item *root)
{
    return has_any(root, (const char *const[]){"format_version", "graph", NULL});
}

bool is_descriptor(const Item *root)
{
    static const char *const ARM_KEYS[] = {"tosa_file", "model_file",  "ifm_name",
                                           "ofm_name",  "invocations", NULL};
    return is_self_contained(root) || has_any(root, ARM_KEYS);
}

/* Reads one invocation from `object`, which is the root if the descriptor lists none. */
typedef bool RunReader(Arena *arena, const Item *root, const Item *object, DescribedRun *run,
                       Error *error);

static bool read_runs(Arena *arena, const Item *root, const char *const *run_keys, RunReader *read,
                      Descriptor *descriptor, Error *error)
{
    const Item *invocations = item_member(root, "invocations");
    if (!item_expect(invocations, ITEM_ARRAY, error))
        return false;
    if (invocations && invocations->count == 0)
        return FAIL_AT(invocations, error, "'invocations' is empty");
    for (size_t i = 0; i < (invocations ? invocations->count : 1); i++) {
        const Item object = invocations ? item_at(invocations, i) : *root;
        DescribedRun run = {0};
        if ((invocations && !item_expect_keys(&object, run_keys, error)) ||
            !read(arena, root, &object, &run, error) ||
            !LIST_PUSH(arena, &descriptor->runs, run, error))
            return false;
    }
    return true;
}

/* A key that an invocation leaves out is taken from the root. */
static const Item *inherited(const Item *root, const Item *object, const char *key)
{
    const Item *own = item_member(object, key);
    return own ? own : item_member(root, key);
}

/* A single string stands for a list of one. */
static size_t string_count(const Item *strings)
{
    return strings && strings->kind != ITEM_ARRAY ? 1 : item_count(strings);
}

static bool string_at(const Item *strings, size_t index, const char **text, Error *error)
{
    const Item item = strings->kind == ITEM_ARRAY ? item_at(strings, index) : *strings;
    return item_string(&item, text, error);
}

static bool read_files(Arena *arena, const Item *root, const Item *object, const char *name_key,
                       const char *file_key, NamedTensors *tensors, Error *error)
{
    const Item *names = inherited(root, object, name_key);
    const Item *files = inherited(root, object, file_key);
    if (string_count(names) != string_count(files))
        return FAIL_AT(files ? files : names, error, "'%s' has %zu entries, and '%s' has %zu",
                       name_key, string_count(names), file_key, string_count(files));
    for (size_t i = 0; names && files && i < string_count(names); i++) {
        NamedTensor tensor = {0};
        if (!string_at(names, i, &tensor.name, error) ||
            !string_at(files, i, &tensor.file, error) || !LIST_PUSH(arena, tensors, tensor, error))
            return false;
    }
    return true;
}

static bool read_arm_run(Arena *arena, const Item *root, const Item *object, DescribedRun *run,
                         Error *error)
{
    return read_files(arena, root, object, "ifm_name", "ifm_file", &run->inputs, error) &&
           read_files(arena, root, object, "ofm_name", "ofm_file", &run->outputs, error);
}

static bool read_arm_status(const Item *root, Descriptor *descriptor, Error *error)
{
    const Item *failure = item_member(root, "expected_failure");
    const Item *return_code = item_member(root, "expected_return_code");
    bool fails = false;
    int64_t code = 0;
    if (!item_bool(failure, &fails, error) || !item_integer(return_code, 0, 2, &code, error))
        return false;
    descriptor->states_status = failure || return_code;
    descriptor->expected_status = fails && code == 0 ? STATUS_ILLEGAL : STATUSES[code];
    return true;
}

static bool check_not_newer(const Item *item, int64_t version, Error *error)
{
    if (version <= FORMAT_VERSION)
        return true;
    error_set(error, STATUS_UNSUPPORTED,
              "format_version %" PRId64 " is newer than this tosacheck, which reads version %d",
              version, FORMAT_VERSION);
    item_locate(item, error);
    return false;
}

/* The number that follows `start` in the tag, or -1. */
static int64_t tag_number(const char *tag, const char *start)
{
    if (strncmp(tag, start, strlen(start)) != 0)
        return -1;
    const char *digits = tag + strlen(start);
    return *digits && !digits[strspn(digits, "0123456789")] ? strtoll(digits, NULL, 10) : -1;
}

static bool read_tag(const Item *tag, Descriptor *descriptor, Error *error)
{
    if (tag->kind != ITEM_STRING || strncmp(tag->string, TAG_PREFIX, strlen(TAG_PREFIX)) != 0)
        return true;
    const int64_t version = tag_number(tag->string, VERSION_TAG);
    const int64_t data_set = tag_number(tag->string, DATA_SET_TAG);
    if (version > 0) {
        descriptor->is_vector = true;
    } else if (data_set >= 0 && data_set <= LAST_DATA_SET) {
        descriptor->has_data_set = true;
        descriptor->data_set = (int)data_set;
    } else if (strcmp(tag->string, GENERATED_TAG) == 0) {
        descriptor->is_generated = true;
    } else if (strcmp(tag->string, SYNTHETIC_TAG) == 0) {
        descriptor->has_synthetic_weights = true;
    } else {
        return FAIL_AT(tag, error, "unknown tag '%s'", tag->string);
    }
    return check_not_newer(tag, version, error);
}

static bool read_tags(const Item *tags, Descriptor *descriptor, Error *error)
{
    for (size_t i = 0; tags && tags->kind == ITEM_ARRAY && i < tags->count; i++) {
        const Item tag = item_at(tags, i);
        if (!read_tag(&tag, descriptor, error))
            return false;
    }
    return true;
}

/* Arm's tools name the data set beside each output's rule, and give -1 for other data. */
static bool read_arm_data_set(const Item *meta, Descriptor *descriptor, Error *error)
{
    const Item *rules = item_member(item_member(meta, "compliance"), "tensors");
    if (!rules || rules->kind != ITEM_OBJECT || rules->count == 0)
        return true;
    const Item *set = item_member(item_member(&rules->items[0], "dot_product_info"), "s");
    int64_t number = -1;
    if (set && !item_integer(set, -1, LAST_DATA_SET, &number, error))
        return false;
    descriptor->has_data_set = number >= 0;
    descriptor->data_set = number >= 0 ? (int)number : 0;
    return true;
}

static bool read_bound(const Item *item, double *bound, Error *error)
{
    return item_real(item, bound, error) &&
           ((isfinite(*bound) && *bound >= 0) ||
            FAIL_AT(item, error, "a tolerance must be finite and not negative"));
}

static bool read_float_goldens(const Item *item, Descriptor *descriptor, Error *error)
{
    static const char *const KEYS[] = {"absolute", "relative", NULL};
    if (!item)
        return true;
    descriptor->floats_are_exact = item->kind == ITEM_STRING && strcmp(item->string, "exact") == 0;
    if (descriptor->floats_are_exact)
        return true;
    if (item->kind != ITEM_OBJECT || item->count == 0)
        return FAIL_AT(item, error,
                       "'float_goldens' must be \"exact\", or give 'absolute', 'relative' or both");
    GoldenTolerance *tolerance = &descriptor->tolerance;
    tolerance->is_stated = true;
    return item_expect_keys(item, KEYS, error) &&
           read_bound(item_member(item, "absolute"), &tolerance->absolute, error) &&
           read_bound(item_member(item, "relative"), &tolerance->relative, error);
}

static bool read_arm_descriptor(Arena *arena, const Item *root, Descriptor *descriptor,
                                Error *error)
{
    static const char *const RUN_KEYS[] = {"ifm_name", "ifm_file", "ofm_name", "ofm_file", NULL};
    const Item *tosa_file = item_member(root, "tosa_file");
    const Item *model_file = item_member(root, "model_file");
    if (!tosa_file == !model_file)
        return FAIL_AT(root, error,
                       "a descriptor needs exactly one of 'tosa_file' and 'model_file'");
    descriptor->has_data_gen = item_member(item_member(root, "meta"), "data_gen") != NULL;
    return item_string(tosa_file ? tosa_file : model_file, &descriptor->model_file, error) &&
           item_string(item_member(root, "weights_file"), &descriptor->weights_file, error) &&
           item_string(item_member(root, "function"), &descriptor->function, error) &&
           read_float_goldens(item_member(root, "float_goldens"), descriptor, error) &&
           read_arm_data_set(item_member(root, "meta"), descriptor, error) &&
           read_tags(item_member(root, "tag"), descriptor, error) &&
           read_arm_status(root, descriptor, error) &&
           read_runs(arena, root, RUN_KEYS, read_arm_run, descriptor, error);
}

static bool read_inline_tensors(Arena *arena, const Item *by_name, NamedTensors *tensors,
                                Error *error)
{
    if (!item_expect(by_name, ITEM_OBJECT, error))
        return false;
    for (size_t i = 0; by_name && i < by_name->count; i++) {
        const NamedTensor tensor = {by_name->items[i].key, .values = &by_name->items[i]};
        if (!LIST_PUSH(arena, tensors, tensor, error))
            return false;
    }
    return true;
}

static bool read_own_run(Arena *arena, const Item *root, const Item *object, DescribedRun *run,
                         Error *error)
{
    return read_inline_tensors(arena, inherited(root, object, "inputs"), &run->inputs, error) &&
           read_inline_tensors(arena, inherited(root, object, "outputs"), &run->outputs, error);
}

static bool check_format_version(const Item *root, Error *error)
{
    const Item *item = item_required(root, "format_version", error);
    int64_t version = 0;
    return item && item_integer(item, 1, INT64_MAX, &version, error) &&
           check_not_newer(item, version, error);
}

static bool read_own_descriptor(Arena *arena, const Item *root, Descriptor *descriptor,
                                Error *error)
{
    static const char *const RUN_KEYS[] = {"inputs", "outputs", NULL};
    static const char *const KEYS[] = {"format_version", "description", "status",      "graph",
                                       "inputs",         "outputs",     "invocations", NULL};
    int status = 0;
    if (!check_format_version(root, error) || !item_expect_keys(root, KEYS, error) ||
        !item_expect(item_member(root, "description"), ITEM_STRING, error) ||
        !item_choice(item_member(root, "status"), STATUS_NAMES, &status, error) ||
        !read_runs(arena, root, RUN_KEYS, read_own_run, descriptor, error))
        return false;
    descriptor->states_status = true;
    descriptor->expected_status = STATUSES[status];
    for (size_t i = 0; i < descriptor->runs.count; i++) {
        const NamedTensors *outputs = &descriptor->runs.items[i].outputs;
        if (descriptor->expected_status != STATUS_OK && outputs->count > 0)
            return FAIL_AT(outputs->items[0].values, error, "an %s case has no outputs",
                           STATUS_NAMES[status]);
    }
    descriptor->graph = item_required(root, "graph", error);
    return descriptor->graph != NULL;
}

bool descriptor_read(Arena *arena, const Item *root, Descriptor *descriptor, Error *error)
{
    *descriptor = (Descriptor){0};
    return is_self_contained(root) ? read_own_descriptor(arena, root, descriptor, error)
                                   : read_arm_descriptor(arena, root, descriptor, error);
}

/* Writing */

const char *descriptor_add_file(Arena *arena, const Descriptor *descriptor, NamedTensors *files,
                                const char *role, const char *tensor, const char *extension,
                                Error *error)
{
    char run[32] = "";
    if (descriptor->runs.count > 0)
        snprintf(run, sizeof run, "-run%zu", descriptor->runs.count + 1);
    const NamedTensor named = {tensor, .file = arena_printf(arena, error, "%s-%zu%s.%s", role,
                                                            files->count, run, extension)};
    return named.file && LIST_PUSH(arena, files, named, error) ? named.file : NULL;
}

static void compose_files(Composer *composer, Items *object, const char *name_key,
                          const char *file_key, const NamedTensors *tensors)
{
    Items names = {0}, files = {0};
    for (size_t i = 0; i < tensors->count; i++) {
        compose_element(composer, &names, string_item(tensors->items[i].name));
        compose_element(composer, &files, string_item(tensors->items[i].file));
    }
    compose_member(composer, object, name_key, array_item(names));
    compose_member(composer, object, file_key, array_item(files));
}

static void compose_run(Composer *composer, Items *object, const DescribedRun *run)
{
    compose_files(composer, object, "ifm_name", "ifm_file", &run->inputs);
    compose_files(composer, object, "ofm_name", "ofm_file", &run->outputs);
}

static Item invocations_item(Composer *composer, const Descriptor *descriptor)
{
    Items runs = {0};
    for (size_t i = 0; i < descriptor->runs.count; i++) {
        Items run = {0};
        compose_run(composer, &run, &descriptor->runs.items[i]);
        compose_element(composer, &runs, object_item(run));
    }
    return array_item(runs);
}

static void compose_numbered_tag(Composer *composer, Items *tags, const char *start, int number)
{
    const char *tag = arena_printf(composer->arena, composer->error, "%s%d", start, number);
    composer->failed |= !tag;
    if (tag)
        compose_element(composer, tags, string_item(tag));
}

static Item tags_item(Composer *composer, const Descriptor *descriptor)
{
    Items tags = {0};
    compose_numbered_tag(composer, &tags, VERSION_TAG, FORMAT_VERSION);
    if (descriptor->is_generated)
        compose_element(composer, &tags, string_item(GENERATED_TAG));
    if (descriptor->has_synthetic_weights)
        compose_element(composer, &tags, string_item(SYNTHETIC_TAG));
    if (descriptor->has_data_set)
        compose_numbered_tag(composer, &tags, DATA_SET_TAG, descriptor->data_set);
    return array_item(tags);
}

/* Arm's model runs the invocation at the top level. Keys beyond Arm's appear only where needed. */
bool descriptor_print(const Descriptor *descriptor, FILE *stream, Error *error)
{
    Arena arena = {0};
    Composer composer = {.arena = &arena, .error = error};
    Items root = {0};
    compose_member(&composer, &root, "tosa_file", string_item(descriptor->model_file));
    compose_run(&composer, &root, &descriptor->runs.items[0]);
    if (descriptor->states_status)
        compose_member(&composer, &root, "expected_failure",
                       bool_item(descriptor->expected_status != STATUS_OK));
    if (descriptor->expected_status == STATUS_UNPREDICTABLE)
        compose_member(&composer, &root, "expected_return_code", integer_item(1));
    if (descriptor->is_vector)
        compose_member(&composer, &root, "tag", tags_item(&composer, descriptor));
    if (descriptor->runs.count > 1)
        compose_member(&composer, &root, "invocations", invocations_item(&composer, descriptor));
    const Item document = object_item(root);
    const bool ok = !composer.failed && json_write(&document, stream, error);
    arena_release(&arena);
    return ok;
}
