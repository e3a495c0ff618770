#include "conformance/built_in.h"

#include <string.h>

#include "base/embed.h"

EMBED_TEXT(suite_quick, "conformance/suites/quick.yaml");
EMBED_TEXT(suite_standard, "conformance/suites/standard.yaml");
EMBED_TEXT(suite_full, "conformance/suites/full.yaml");
EMBED_TEXT(suite_graphs, "conformance/suites/graphs.yaml");

const char *const BUILT_IN_NAMES[] = {"quick", "standard", "full", "graphs", NULL};
static const char *const TEXTS[] = {suite_quick, suite_standard, suite_full, suite_graphs};

Bytes built_in_suite(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        if (strcmp(BUILT_IN_NAMES[i], name) == 0)
            return (Bytes){(const uint8_t *)TEXTS[i], strlen(TEXTS[i])};
    return (Bytes){0};
}
