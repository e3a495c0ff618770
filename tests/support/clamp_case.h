/* Small stored cases for tests of the harness, and ways to read what it writes. */
#pragma once

#include <json-c/json.h>
#include <stdbool.h>

/* CLAMP to [-2, 2] of INT8 [2, 3], into "y". Each field that is NULL has a sound default. */
typedef struct {
    const char *op;          /* "CLAMP" */
    const char *input_name;  /* "x" */
    const char *shape;       /* of both tensors */
    const char *type;        /* INT8, or FP32 */
    const char *output_type; /* any other than `type` is illegal */
    const char *status;      /* that the descriptor states: "valid" */
    const char *golden;      /* "" for none */
} ClampCase;

#define RANK_7 "[1, 1, 1, 1, 1, 2, 3]" /* beyond level 8k */

/* The graph alone, as JSON5. Like the others, it is never freed. */
const char *clamp_graph(ClampCase test);

/* Writes a descriptor to scratch_path(name), and returns that path. */
const char *clamp_case(const char *name, ClampCase test);

const char *file_text(const char *path);

/* Parses strictly, UTF-8 included. */
json_object *json_file(const char *path);

/* The value at a JSON pointer, as text; "" if there is none. */
const char *json_at(json_object *root, const char *pointer);

/* "backend=verdict" for each result of a report, in order, with spaces between. */
const char *report_verdicts(json_object *report);

#define ASSERT_CONTAINS(text, part) \
    ck_assert_msg(strstr(text, part), "no \"%s\" in: %.2000s", part, text)
