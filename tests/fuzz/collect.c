/* Linked into the front ends' tests, this keeps each model that they lower as a seed in FUZZ_SEEDS.
 * So the fuzzer starts from every operator that has a test. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "lower/lower.h"
#include "tests/fuzz/targets.h"
#include "tests/support/testing.h"

static void print_file(const char *path, FILE *seed)
{
    Arena arena = {0};
    Error error;
    Bytes content;
    if (path && file_map(&arena, path, &content, &error))
        fwrite(content.data, 1, content.size, seed);
    arena_release(&arena);
}

static void print_input_shapes(const Graph *graph, FILE *seed)
{
    const ValueList *inputs = &graph_main(graph)->inputs;
    fputc('{', seed);
    for (size_t i = 0; i < inputs->count; i++)
        fprintf(seed, "%s\"%s\": %s", i ? ", " : "", inputs->items[i]->name,
                shape_text(&inputs->items[i]->tensor.shape).text);
    fputc('}', seed);
}

static void keep(const char *path, const ModelChoices *choices, const Graph *graph)
{
    const char *suffix = strrchr(path, '.');
    const bool is_net = suffix && strcmp(suffix, ".pbtxt") == 0;
    if (!is_net && !(suffix && strcmp(suffix, ".mil") == 0))
        return;
    Arena arena = {0};
    Error error;
    char *name = arena_printf(&arena, &error, "%s/%s/tested-XXXXXX", getenv("FUZZ_SEEDS"),
                              is_net ? "protobuf-text" : "mil");
    ASSERT_OK(name, &error);
    FILE *seed = fdopen(mkstemp(name), "w");
    ck_assert_msg(seed, "cannot write %s", name);
    print_file(path, seed);
    if (is_net) {
        fputs(FILE_BREAK, seed);
        print_input_shapes(graph, seed);
    }
    fputs(FILE_BREAK, seed);
    print_file(choices->weights, seed);
    ck_assert_int_eq(fclose(seed), 0);
    arena_release(&arena);
}

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
bool __real_lower_model(const char *path, const LowerRequest *request, Lowered *lowered,
                        Error *error);

bool __wrap_lower_model(const char *path, const LowerRequest *request, Lowered *lowered,
                        Error *error)
{
    if (!__real_lower_model(path, request, lowered, error))
        return false;
    keep(path, &request->choices, lowered->graph);
    return true;
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
