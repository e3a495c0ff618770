#include "conformance/built_in.h"

#include <string.h>

#define EMBED(name)                                                                                \
    __asm__(".pushsection .rodata\n.global suite_" #name "\n.hidden suite_" #name "\nsuite_" #name \
            ":\n"                                                                                  \
            ".incbin \"conformance/suites/" #name ".yaml\"\n.byte 0\n.popsection");                \
    extern const char suite_##name[] __attribute__((visibility("hidden")))

EMBED(quick);
EMBED(standard);
EMBED(full);
EMBED(graphs);

const char *const BUILT_IN_NAMES[] = {"quick", "standard", "full", "graphs", NULL};
static const char *const TEXTS[] = {suite_quick, suite_standard, suite_full, suite_graphs};

Bytes built_in_suite(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        if (strcmp(BUILT_IN_NAMES[i], name) == 0)
            return (Bytes){(const uint8_t *)TEXTS[i], strlen(TEXTS[i])};
    return (Bytes){0};
}
