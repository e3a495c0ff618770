#include "harness/inspect.h"

#include "harness/escape.h"
#include "tosa/validate.h"

static void print_tensor(FILE *stream, const char *role, const char *name, const Tensor *tensor)
{
    fprintf(stream, "%-11s", role);
    escape_print(stream, name, ESCAPE_TERMINAL);
    fprintf(stream, ": %s %s\n", dtype_name(tensor->type), shape_text(&tensor->shape).text);
}

static void print_interface(FILE *stream, const Block *block)
{
    for (size_t i = 0; i < block->inputs.count; i++)
        print_tensor(stream, "input", block->inputs.items[i]->name,
                     &block->inputs.items[i]->tensor);
    for (size_t i = 0; i < block->outputs.count; i++)
        print_tensor(stream, "output", block->outputs.items[i]->name,
                     &block->outputs.items[i]->tensor);
    for (size_t i = 0; i < block->nodes.count; i++) {
        const Attributes *attributes = &block->nodes.items[i]->attributes;
        if (attributes->variable)
            print_tensor(stream, "variable", attributes->name, attributes->variable);
    }
}

/* Constants that stand for attributes are not operators of the file. */
static void print_operators(FILE *stream, const Graph *graph)
{
    size_t counts[OP_COUNT] = {0}, total = 0;
    for (size_t b = 0; b < graph->blocks.count; b++) {
        const Block *block = graph->blocks.items[b];
        for (size_t i = 0; block->is_used && i < block->nodes.count; i++) {
            const Node *node = block->nodes.items[i];
            const bool counts_as_one =
                !node->outputs.count || !node->outputs.items[0]->from_attribute;
            counts[node->op] += counts_as_one;
            total += counts_as_one;
        }
    }
    fprintf(stream, "operators  %zu\n", total);
    for (Op op = 0; op < OP_COUNT; op++)
        if (counts[op])
            fprintf(stream, "%11s%zu %s\n", "", counts[op], op_name(op));
}

static void print_features(FILE *stream, const char *title, Features features)
{
    fprintf(stream, "%-10s%s", title, features ? "" : " none");
    for (int bit = 0; bit < FEATURE_COUNT; bit++)
        if (features >> bit & 1)
            fprintf(stream, " %s", FEATURE_NAMES[bit]);
    fputc('\n', stream);
}

static void print_needs(FILE *stream, const Graph *graph)
{
    const Features profiles = ALL_PROFILES, needs = graph_needs(graph, 0);
    if (!(graph_needs(graph, PRO_INT) & profiles) && !(graph_needs(graph, PRO_FP) & profiles))
        fputs("profiles   PRO-INT or PRO-FP\n", stream);
    else
        print_features(stream, "profiles", needs & profiles);
    print_features(stream, "extensions", needs & ~profiles);
}

typedef struct {
    FILE *stream; /* NULL to count only */
    size_t broken;
} Listing;

static void list_finding(void *context, const Node *node, const char *rule, const Error *finding)
{
    (void)node;
    (void)rule;
    Listing *listing = context;
    const bool is_open_shape = finding->status == STATUS_BAD_INPUT;
    listing->broken += !is_open_shape;
    if (!listing->stream)
        return;
    fputs(is_open_shape ? "unchecked  " : "broken     ", listing->stream);
    escape_print(listing->stream, finding->message, ESCAPE_TERMINAL);
    fputc('\n', listing->stream);
}

static size_t list_findings(FILE *stream, Graph *graph, Level level)
{
    Listing listing = {stream, 0};
    Error gravest;
    graph_validate_each(graph, level, list_finding, &listing, &gravest);
    return listing.broken;
}

static void describe(FILE *stream, Graph *graph, Level level)
{
    fprintf(stream, "version    TOSA %s\n", VERSION_NAMES[graph->version]);
    print_interface(stream, graph_main(graph));
    print_operators(stream, graph);
    print_needs(stream, graph);
    const bool fits_8k =
        list_findings(NULL, graph, LEVEL_8K) == list_findings(NULL, graph, LEVEL_NONE);
    fprintf(stream, "level      %s\n",
            fits_8k ? "8k" : "none (--level 8k lists what exceeds that level)");
    if (list_findings(stream, graph, level) == 0)
        fputs("broken     no rule\n", stream);
}

static void print_source(FILE *stream, const Case *test)
{
    const Lowered *lowered = &test->source.lowered;
    if (test->source.path)
        fprintf(stream, "source     %s, lowered to TOSA%s\n", lowered->format,
                test->source.request.choices.integer_only ? " with --integer-only" : "");
    for (size_t i = 0; i < lowered->files.count; i++) {
        fputs("file       ", stream);
        escape_print(stream, lowered->files.items[i], ESCAPE_TERMINAL);
        fputc('\n', stream);
    }
    case_print_notes(test, "note       ", stream);
}

static bool print_plan(FILE *stream, const Backend *backend, Graph *graph, Error *error)
{
    void *compiled = backend_claims(backend, graph, error)
                         ? backend->calls->compile(backend, graph, NULL, error)
                         : NULL;
    if (!compiled)
        return FAIL_IN(error, "backend %s", backend->name);
    backend->calls->describe(backend, graph, compiled, stream);
    backend->calls->release(compiled);
    return true;
}

ExitStatus inspect_model(const char *path, CaseOptions loading, const Backend *backend,
                         FILE *stream, Error *error)
{
    if (backend && !backend_has_plan(backend, error))
        return EXIT_TROUBLE;
    loading.graph_only = loading.needs_no_weights = true;
    Case test;
    bool ok = case_load(&test, path, &loading, error);
    if (ok && test.graph) {
        print_source(stream, &test);
        describe(stream, test.graph, loading.level);
    }
    /* Only a plan needs every shape. */
    if (ok && test.validity.status != STATUS_OK &&
        (backend || test.validity.status != STATUS_BAD_INPUT)) {
        *error = test.validity;
        ok = false;
    }
    ok = ok && (!backend || print_plan(stream, backend, test.graph, error));
    case_release(&test);
    return ok ? EXIT_OK : exit_status_of(error);
}
