/* Keeps the program linking until tosa/coverage.c lands, which then takes precedence. */
#include "tosa/coverage.h"

__attribute__((weak)) void coverage_add_graph(Coverage *coverage, Graph *graph)
{
    (void)coverage, (void)graph;
}

__attribute__((weak)) void coverage_merge(Coverage *coverage, const Coverage *other)
{
    (void)coverage, (void)other;
}

__attribute__((weak)) CoverageSummary coverage_summarize(const Coverage *coverage)
{
    (void)coverage;
    return (CoverageSummary){0};
}
