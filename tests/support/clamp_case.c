#include "tests/support/clamp_case.h"

#include "base/file.h"
#include "tests/support/testing.h"

static Arena kept;
static Error error;

static const char *or_else(const char *text, const char *fallback)
{
    return text ? text : fallback;
}

const char *clamp_graph(ClampCase test)
{
    const char *input = or_else(test.input_name, "x"), *shape = or_else(test.shape, "[2, 3]");
    const char *type = or_else(test.type, "INT8");
    return arena_printf(
        &kept, &error,
        "{version: {_major: 0, _minor: 80, _patch: 0}, regions: [{name: 'main', blocks: [{"
        "name: 'main', inputs: ['%s'], outputs: ['y'],"
        "tensors: [{name: '%s', shape: %s, type: '%s'}, {name: 'y', shape: %s, type: '%s'}],"
        "operators: [{op: '%s', inputs: ['%s'], outputs: ['y'], attribute_type: 'ClampAttribute',"
        "attribute: {min_int: -2, max_int: 2,"
        "min_fp: [0, 0, 0, 192], max_fp: [0, 0, 0, 64]}}]}]}]}",
        input, input, shape, type, shape, or_else(test.output_type, type),
        or_else(test.op, "CLAMP"), input);
}

const char *clamp_case(const char *name, ClampCase test)
{
    const char *golden = or_else(test.golden, test.status ? "" : "[-2, -1, 0, 1, 2, 0]");
    return scratch_file(name,
                        arena_printf(&kept, &error,
                                     "{format_version: 1, status: '%s', graph: %s,"
                                     "inputs: {'%s': [-9, -1, 0, 1, 9, 0]}, outputs: {%s%s}}",
                                     or_else(test.status, "valid"), clamp_graph(test),
                                     or_else(test.input_name, "x"), *golden ? "y: " : "", golden));
}

const char *file_text(const char *path)
{
    Bytes bytes;
    ASSERT_OK(file_map(&kept, path, &bytes, &error), &error);
    return arena_printf(&kept, &error, "%.*s", (int)bytes.size, (const char *)bytes.data);
}

static void release_json(void *root)
{
    json_object_put(root);
}

json_object *json_file(const char *path)
{
    json_tokener *tokener = json_tokener_new();
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
    const char *text = file_text(path);
    json_object *root = json_tokener_parse_ex(tokener, text, (int)strlen(text));
    json_tokener_free(tokener);
    ck_assert_msg(root, "not JSON: %.2000s", text);
    ASSERT_OK(arena_defer(&kept, release_json, root, &error), &error);
    return root;
}

const char *json_at(json_object *root, const char *pointer)
{
    json_object *value;
    return json_pointer_get(root, pointer, &value) == 0 ? json_object_get_string(value) : "";
}

const char *report_verdicts(json_object *report)
{
    json_object *cases = json_object_object_get(report, "cases");
    const char *text = "";
    for (size_t i = 0; i < json_object_array_length(cases); i++) {
        json_object *result = json_object_array_get_idx(cases, i);
        text = arena_printf(&kept, &error, "%s%s%s=%s", text, i ? " " : "",
                            json_at(result, "/backend"), json_at(result, "/verdict"));
    }
    return text;
}
