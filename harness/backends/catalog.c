#include "harness/backends/catalog.h"

#include <string.h>

#include "base/suggest.h"
#include "harness/backends/adapters.h"
#include "harness/backends/built_in.h"

enum { BUILT_IN_COUNT = 1 + TIER_COUNT };

static const char NATIVE[] = "native", ALL[] = "all";

typedef struct {
    const char *name;
    AdapterOpen *open;
} Adapter;

static const Adapter ADAPTERS[] = {
    {"mlir", mlir_adapter_open},
    {"iree", iree_adapter_open},
    {NULL, NULL},
};

static bool is_available(const Backend *backend, Error *error)
{
    return !backend->obstacle || FAIL(error, STATUS_UNSUPPORTED, "backend %s is unavailable: %s",
                                      backend->name, backend->obstacle);
}

static Backend built_in(int index)
{
    return index == 0 ? REFERENCE_BACKEND : runtime_backend((Tier)(index - 1));
}

bool backend_find(const char *name, Backend *backend, Error *error)
{
    if (strcmp(name, ALL) == 0)
        return FAIL(error, STATUS_BAD_INPUT, "only 'tosacheck test' takes --backend all");
    if (strcmp(name, NATIVE) == 0)
        name = tier_name(tier_native());
    Suggestion suggestion = {.word = name};
    suggestion_consider(&suggestion, NATIVE);
    for (int i = 0; i < BUILT_IN_COUNT; i++) {
        *backend = built_in(i);
        if (strcmp(name, backend->name) == 0)
            return is_available(backend, error);
        suggestion_consider(&suggestion, backend->name);
    }
    for (const Adapter *adapter = ADAPTERS; adapter->name; adapter++)
        if (strcmp(name, adapter->name) != 0)
            suggestion_consider(&suggestion, adapter->name);
    return FAIL(error, STATUS_BAD_INPUT, "unknown backend '%s'%s (see 'tosacheck backends')", name,
                suggestion.text);
}

static bool open_named(Arena *arena, const char *name, Backend *backend, Error *error)
{
    for (const Adapter *adapter = ADAPTERS; adapter->name; adapter++)
        if (strcmp(name, adapter->name) == 0)
            return adapter->open(arena, backend, error) && is_available(backend, error);
    return backend_find(name, backend, error);
}

bool backend_open(Arena *arena, const char *name, Backend *backend, Error *error)
{
    if (!open_named(arena, name, backend, error))
        return false;
    backend->log = stderr;
    backend->choice = name;
    return true;
}

static bool add_once(Arena *arena, BackendList *backends, Backend backend, Error *error)
{
    for (size_t i = 0; i < backends->count; i++)
        if (strcmp(backends->items[i].name, backend.name) == 0)
            return true;
    return LIST_PUSH(arena, backends, backend, error);
}

static bool add_named(Arena *arena, BackendList *backends, const char *name, Error *error)
{
    if (strcmp(name, ALL) != 0) {
        Backend backend;
        return backend_open(arena, name, &backend, error) &&
               add_once(arena, backends, backend, error);
    }
    for (int i = 0; i < BUILT_IN_COUNT; i++)
        if (!add_once(arena, backends, built_in(i), error))
            return false;
    return true;
}

bool backends_choose(Arena *arena, const char *const *names, size_t count, BackendList *backends,
                     Error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!add_named(arena, backends, names[i], error))
            return false;
    return count > 0 || add_named(arena, backends, ALL, error);
}

static void print_line(FILE *stream, const Backend *backend)
{
    fprintf(stream, "%-9s %-12s %s\n", backend->name,
            backend->obstacle ? "unavailable" : "available",
            backend->obstacle ? backend->obstacle : backend->description);
}

bool backends_print(Arena *arena, FILE *stream, Error *error)
{
    Backend backend;
    for (int i = 0; i < BUILT_IN_COUNT; i++) {
        backend = built_in(i);
        print_line(stream, &backend);
    }
    fprintf(stream, "%-9s %-12s the fastest of these here: %s\n", NATIVE, "available",
            tier_name(tier_native()));
    for (const Adapter *adapter = ADAPTERS; adapter->name; adapter++) {
        if (!adapter->open(arena, &backend, error))
            return false;
        print_line(stream, &backend);
    }
    return true;
}
