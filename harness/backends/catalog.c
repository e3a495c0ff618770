#include "harness/backends/catalog.h"

#include <elf.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/suggest.h"
#include "harness/backends/adapters.h"
#include "harness/backends/built_in.h"
#include "harness/backends/manifest.h"
#include "harness/backends/plugin/plugin.h"

static const char ALL[] = "all";

typedef struct {
    const char *name;
    AdapterOpen *open;
} Adapter;

static const Adapter ADAPTERS[] = {
    {"mlir", mlir_adapter_open},
    {"iree", iree_adapter_open},
    {"arm", arm_adapter_open},
};

static bool is_plugin(const char *path)
{
    const char *extension = strrchr(path, '.');
    char start[SELFMAG] = "";
    Error error;
    FILE *file = file_open(path, &error);
    const bool is_elf = file && fread(start, 1, sizeof start, file) == sizeof start &&
                        memcmp(start, ELFMAG, sizeof start) == 0;
    if (file)
        fclose(file);
    return is_elf || (extension && strcmp(extension, ".so") == 0);
}

static bool is_built_in(const char *name)
{
    Backend backend;
    Error error;
    return backend_find(name, &backend, &error) || error.status == STATUS_UNSUPPORTED;
}

static bool open_file(Arena *arena, const char *path, Backend *backend, Error *error)
{
    return (is_plugin(path) ? plugin_open : manifest_open)(arena, path, backend, error) &&
           (!is_built_in(backend->name) ||
            FAIL(error, STATUS_BAD_INPUT, "%s: the name '%s' belongs to a built-in backend", path,
                 backend->name));
}

static bool open_named(Arena *arena, const char *name, Backend *backend, Error *error)
{
    if (strcmp(name, ALL) == 0)
        return FAIL(error, STATUS_BAD_INPUT, "only 'tosacheck test' takes --backend all");
    Suggestion suggestion = {.word = name};
    for (const Adapter *adapter = ADAPTERS; adapter < ADAPTERS + COUNT_OF(ADAPTERS); adapter++) {
        if (strcmp(name, adapter->name) == 0)
            return adapter->open(arena, backend, error) && backend_is_available(backend, error);
        suggestion_consider(&suggestion, adapter->name);
    }
    if (is_built_in(name))
        return backend_find(name, backend, error);
    if (strpbrk(name, "/.") || access(name, F_OK) == 0)
        return open_file(arena, name, backend, error);
    return *suggestion.text
               ? FAIL(error, STATUS_BAD_INPUT, "unknown backend '%s'%s", name, suggestion.text)
               : backend_find(name, backend, error);
}

bool backend_open(Arena *arena, const char *name, Backend *backend, Error *error)
{
    if (!open_named(arena, name, backend, error) || !runtime_check_environment(backend, error))
        return false;
    backend->log = stderr;
    backend->choice = name;
    return true;
}

static bool add_once(Arena *arena, BackendList *backends, Backend backend, Error *error)
{
    for (const Backend *other = backends->items; other && other < backends->items + backends->count;
         other++)
        if (strcmp(other->name, backend.name) == 0)
            return strcmp(other->description, backend.description) == 0 ||
                   FAIL(error, STATUS_BAD_INPUT, "two backends are named '%s': %s and %s",
                        backend.name, other->description, backend.description);
    return LIST_PUSH(arena, backends, backend, error);
}

static bool add_named(Arena *arena, BackendList *backends, const char *name, Error *error)
{
    if (strcmp(name, ALL) != 0) {
        Backend backend;
        return backend_open(arena, name, &backend, error) &&
               add_once(arena, backends, backend, error);
    }
    for (int i = 0; i < BUILT_IN_COUNT; i++) {
        const Backend backend = built_in_backend(i);
        if (!runtime_check_environment(&backend, error) ||
            !add_once(arena, backends, backend, error))
            return false;
    }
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
        backend = built_in_backend(i);
        print_line(stream, &backend);
    }
    fprintf(stream, "%-9s %-12s the fastest of these here: %s\n", NATIVE_BACKEND, "available",
            tier_name(tier_native()));
    for (const Adapter *adapter = ADAPTERS; adapter < ADAPTERS + COUNT_OF(ADAPTERS); adapter++) {
        if (!adapter->open(arena, &backend, error))
            return false;
        print_line(stream, &backend);
    }
    return true;
}
