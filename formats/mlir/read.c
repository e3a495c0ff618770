/* Finds the function to read in a file. */
#include <string.h>

#include "formats/mlir/attributes.h"
#include "formats/mlir/function.h"
#include "formats/mlir/mlir.h"
#include "formats/text.h"

typedef struct {
    MlirOperations functions, variables;
} Module;

/* A comment may hold bytes that are not UTF-8. */
static void pass_line(Text *text)
{
    while (text->current != '\n' && text->current != '\r') {
        if (text->current >= 0)
            text_advance(text);
        else if (text->current == TEXT_INVALID && text->encoding == ENCODING_UTF8)
            text_resume(text, text->at + 1);
        else
            return;
    }
}

/* False at a comment that only JSON5 has. */
static bool pass_comments(Text *text)
{
    for (;;) {
        const int32_t c = text->current;
        if (c != '/' && c != ' ' && c != '\t' && c != '\n' && c != '\r')
            return true;
        text_advance(text);
        if (c == '/' && text->current != '/')
            return false;
        if (c == '/')
            pass_line(text);
    }
}

bool mlir_recognize(Bytes content)
{
    static const char *const OPENINGS[] = {"module", "builtin.", "func.", "tosa.", "{-#"};
    Text text;
    text_open_memory(&text, content);
    if (!pass_comments(&text))
        return false;
    if (text.current == '"')
        text_advance(&text);
    char start[16] = {0};
    for (size_t i = 0; i + 1 < sizeof start && text.current > ' ' && text.current <= '~'; i++) {
        start[i] = (char)text.current;
        text_advance(&text);
    }
    for (size_t i = 0; i < COUNT_OF(OPENINGS); i++)
        if (strncmp(start, OPENINGS[i], strlen(OPENINGS[i])) == 0)
            return true;
    return (start[0] == '#' || start[0] == '!') && start[1] >= 'A';
}

static void collect(MlirLexer *lexer, const MlirRegion *region, Module *module)
{
    for (size_t i = 0; i < region->operations.count; i++) {
        const MlirOperation *operation = region->operations.items[i];
        const MlirRegion *body = operation->regions.count ? &operation->regions.items[0] : NULL;
        if (strcmp(operation->name, "builtin.module") == 0 && body) {
            collect(lexer, body, module);
        } else if (strcmp(operation->name, "tosa.variable") == 0) {
            (void)MLIR_PUSH(lexer, lexer->arena, &module->variables, operation);
        } else if (strcmp(operation->name, "func.func") != 0) {
            mlir_fail(lexer, operation->place, STATUS_UNSUPPORTED,
                      "a module of TOSA holds functions and variables, not '%s'", operation->name);
        } else if (body && body->operations.count > 0) {
            (void)MLIR_PUSH(lexer, lexer->arena, &module->functions, operation);
        }
    }
}

static const char *function_name(MlirLexer *lexer, const MlirOperation *function)
{
    return mlir_read_name(lexer, mlir_require(lexer, function, "sym_name"));
}

/* The higher, the more likely the function is the model. */
static int prominence(MlirLexer *lexer, const MlirOperation *function)
{
    const MlirPlace visibility = mlir_find(&function->attributes, "sym_visibility");
    if (strcmp(function_name(lexer, function), "main") == 0)
        return 2;
    return !visibility.at || strcmp(mlir_read_name(lexer, visibility), "public") == 0;
}

static const MlirOperation *choose_function(MlirLexer *lexer, const MlirOperations *functions)
{
    const MlirOperation *chosen = NULL, *rival = NULL;
    int best = -1;
    for (size_t i = 0; i < functions->count; i++) {
        const int rank = prominence(lexer, functions->items[i]);
        if (rank > best) {
            best = rank;
            chosen = functions->items[i];
            rival = NULL;
        } else if (rank == best && !rival) {
            rival = functions->items[i];
        }
    }
    if (!chosen)
        mlir_fail(lexer, (MlirPlace){lexer->start, 1}, STATUS_BAD_INPUT,
                  "there is no function with a body");
    else if (rival)
        mlir_fail(lexer, rival->place, STATUS_BAD_INPUT,
                  "either @%s or @%s could be the graph; call one function @main",
                  function_name(lexer, chosen), function_name(lexer, rival));
    return lexer->failed ? NULL : chosen;
}

static bool read_text(Bytes content, Graph *graph, Error *error)
{
    Arena scratch = {0};
    const char *start = content.size ? (const char *)content.data : "";
    MlirLexer lexer = {.source = graph->source,
                       .start = start,
                       .end = start + content.size,
                       .arena = &scratch,
                       .error = error};
    MlirRegion file = {0};
    Module module = {0};
    mlir_parse_file(&lexer, &file);
    collect(&lexer, &file, &module);
    const MlirOperation *function = choose_function(&lexer, &module.functions);
    if (function)
        mlir_read_function(&lexer, function, &module.variables, graph);
    arena_release(&scratch);
    return !lexer.failed;
}

Graph *mlir_read(Bytes content, const char *source, Error *error)
{
    Graph *graph = graph_create(TOSA_1_0, error);
    if (!graph)
        return NULL;
    graph->reshape_infers = true;
    graph->source = source ? arena_printf(&graph->arena, error, "%s", source) : NULL;
    Arena converted = {0};
    const bool ok = (graph->source || !source) &&
                    text_as_utf8(&converted, &content, source ? source : "the model", error) &&
                    read_text(content, graph, error);
    arena_release(&converted);
    if (ok)
        return graph;
    graph_destroy(graph);
    return NULL;
}
