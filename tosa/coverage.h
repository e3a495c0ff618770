/* How much of the operator table some graphs exercise. */
#pragma once

#include "tosa/graph.h"
#include "tosa/rules/catalog.h"

/* All zeros is none. It holds no pointers, so it can be sent between processes. */
typedef struct {
    uint8_t versions;              /* a bit for each Version seen */
    uint64_t signatures[OP_COUNT]; /* a bit for each row of the operator's signatures */
    uint64_t rules[OP_COUNT][MAX_ERROR_RULES / 64]; /* a bit for each of ERROR_RULES */
} Coverage;

/* Validates the graph again. A valid one adds its signatures, an illegal one the rules it breaks.
 */
void coverage_add_graph(Coverage *coverage, Graph *graph);
void coverage_merge(Coverage *coverage, const Coverage *other);

typedef struct {
    size_t covered, total;
} Share;

/* Totals are those of the versions seen. CUSTOM, whose results TOSA does not define, is left out.
 */
typedef struct {
    Share operators, signatures, rules;
} CoverageSummary;

CoverageSummary coverage_summarize(const Coverage *coverage);
