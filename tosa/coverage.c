#include "tosa/coverage.h"

#include <string.h>

#include "tosa/rules/catalog.h"
#include "tosa/validate.h"

typedef struct {
    Coverage *coverage;
    Version version;
} Collector;

static void add_rule(void *context, const Node *node, const char *text, const Error *finding)
{
    (void)finding;
    const Collector *collector = context;
    for (size_t i = 0; node && i < ERROR_RULE_COUNT; i++)
        if (strcmp(ERROR_RULES[i].text, text) == 0 &&
            error_rule_applies(&ERROR_RULES[i], node->op, collector->version))
            collector->coverage->rules[node->op][i / 64] |= UINT64_C(1) << i % 64;
}

static void add_signature(Coverage *coverage, const Node *node)
{
    const Signature *rows = OPERATORS[node->op].signatures;
    for (size_t i = 0; rows[i].needs; i++)
        if (node->signature == &rows[i])
            coverage->signatures[node->op] |= UINT64_C(1) << i;
}

void coverage_add_graph(Coverage *coverage, Graph *graph)
{
    Error error;
    Coverage broken = {0};
    coverage->versions |= (uint8_t)(1 << graph->version);
    if (!graph_validate_each(graph, graph->level, add_rule, &(Collector){&broken, graph->version},
                             &error)) {
        if (error.status == STATUS_ILLEGAL)
            coverage_merge(coverage, &broken);
        return;
    }
    for (size_t b = 0; b < graph->blocks.count; b++) {
        const Block *block = graph->blocks.items[b];
        for (size_t i = 0; block->is_used && i < block->nodes.count; i++)
            add_signature(coverage, block->nodes.items[i]);
    }
}

void coverage_merge(Coverage *coverage, const Coverage *other)
{
    coverage->versions |= other->versions;
    for (Op op = 0; op < OP_COUNT; op++) {
        coverage->signatures[op] |= other->signatures[op];
        for (size_t word = 0; word < COUNT_OF(coverage->rules[op]); word++)
            coverage->rules[op][word] |= other->rules[op][word];
    }
}

static void tally(Share *share, bool exists, bool covered)
{
    share->total += exists;
    share->covered += exists && covered;
}

static void tally_operator(const Coverage *coverage, Op op, CoverageSummary *summary)
{
    bool has_signature[64] = {false}, has_rule[MAX_ERROR_RULES] = {false}, exists = false;
    for (Version version = 0; version < VERSION_COUNT; version++) {
        if (!(coverage->versions >> version & 1) || !op_exists_in(op, version))
            continue;
        exists = true;
        for (size_t i = 0; OPERATORS[op].signatures[i].needs; i++)
            has_signature[i] |= signature_exists_in(&OPERATORS[op].signatures[i], version);
        for (size_t i = 0; i < ERROR_RULE_COUNT; i++)
            has_rule[i] |= error_rule_applies(&ERROR_RULES[i], op, version);
    }
    tally(&summary->operators, exists, coverage->signatures[op] != 0);
    for (size_t i = 0; i < COUNT_OF(has_signature); i++)
        tally(&summary->signatures, has_signature[i], coverage->signatures[op] >> i & 1);
    for (size_t i = 0; i < COUNT_OF(has_rule); i++)
        tally(&summary->rules, has_rule[i], coverage->rules[op][i / 64] >> i % 64 & 1);
}

CoverageSummary coverage_summarize(const Coverage *coverage)
{
    CoverageSummary summary = {0};
    for (Op op = 0; op < OP_COUNT; op++)
        if (op != OP_CUSTOM)
            tally_operator(coverage, op, &summary);
    return summary;
}
