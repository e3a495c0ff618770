#include "harness/backends/built_in.h"

#include <string.h>

#include "base/suggest.h"

Backend built_in_backend(int index)
{
    return index == 0 ? REFERENCE_BACKEND : runtime_backend((Tier)(index - 1));
}

bool backend_find(const char *name, Backend *backend, Error *error)
{
    if (strcmp(name, NATIVE_BACKEND) == 0)
        name = tier_name(tier_native());
    Suggestion suggestion = {.word = name};
    suggestion_consider(&suggestion, NATIVE_BACKEND);
    for (int i = 0; i < BUILT_IN_COUNT; i++) {
        *backend = built_in_backend(i);
        if (strcmp(name, backend->name) == 0)
            return backend_is_available(backend, error);
        suggestion_consider(&suggestion, backend->name);
    }
    return FAIL(error, STATUS_BAD_INPUT, "unknown backend '%s'%s (see 'tosacheck backends')", name,
                suggestion.text);
}
