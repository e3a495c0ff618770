#include <dlfcn.h>
#include <fenv.h>
#include <string.h>

#include "base/file.h"
#include "base/memory_cap.h"
#include "formats/recognize.h"
#include "harness/backends/claims.h"
#include "harness/backends/plugin/export.h"
#include "harness/backends/plugin/plugin.h"
#include "harness/workers/worker.h"

enum { DESCRIBE_SECONDS = 60 };

/* It stays loaded, since not every library can be unloaded. */
static const tc_backend *load(const char *path, Error *error)
{
    memory_uncap(); /* for good, since the plugin may keep what it has mapped */
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const tc_backend *(*describe)(uint32_t) =
        library ? dlsym(library, "tc_backend_describe") : NULL;
    const tc_backend *plugin = describe ? describe(TC_BACKEND_ABI) : NULL;
    if (!library)
        error_set(error, STATUS_SYSTEM, "cannot be loaded: %s", dlerror());
    else if (!plugin)
        error_set(error, STATUS_SYSTEM, "tc_backend_describe %s",
                  describe ? "returned NULL" : "is not defined");
    else if (plugin->abi < 1 || plugin->abi > TC_BACKEND_ABI)
        error_set(error, STATUS_SYSTEM, "its abi is %u, and this tosacheck knows 1 to %d",
                  plugin->abi, TC_BACKEND_ABI);
    else
        return plugin;
    return NULL;
}

static bool supports(const Backend *backend, const Graph *graph, Error *error)
{
    (void)backend;
    return graph_can_be_exported(graph, error);
}

/* A plugin may flush subnormals from the moment that it is loaded, and the reference runs next. */
static bool execute(const Backend *backend, const Graph *graph, const Buffers *buffers,
                    Error *error)
{
    const tc_backend *plugin = load(backend->settings, error);
    const bool ok = plugin && plugin_execute(plugin, backend->graph_file, graph, buffers, error);
    fesetenv(FE_DFL_ENV);
    return ok;
}

/* What the plugin says of itself */

typedef struct {
    Error error;
    Backend backend; /* points only to constants, which a forked process shares */
    char name[BACKEND_NAME_SIZE];
} Description;

static bool take(const char *member, const char *word, Claim *claim, Backend *backend, Error *error)
{
    return !word || claim(backend, word, error) || FAIL_IN(error, "%s", member);
}

static bool take_each(const char *member, const char *const *words, Claim *claim, Backend *backend,
                      Error *error)
{
    for (; words && *words; words++)
        if (!take(member, *words, claim, backend, error))
            return false;
    return true;
}

static bool has(bool is_present, const char *member, Error *error)
{
    return is_present || FAIL(error, STATUS_BAD_INPUT, "its tc_backend has no '%s'", member);
}

static bool take_claims(const tc_backend *plugin, Backend *backend, Error *error)
{
    return has(plugin->name, "name", error) &&
           has(plugin->profiles && *plugin->profiles, "profiles", error) &&
           has(plugin->compile, "compile", error) && has(plugin->run, "run", error) &&
           take("name", plugin->name, claim_name, backend, error) &&
           take_each("profiles", plugin->profiles, claim_profile, backend, error) &&
           take_each("extensions", plugin->extensions, claim_extension, backend, error) &&
           take("level", plugin->level, claim_level, backend, error) &&
           take("version", plugin->version, claim_version, backend, error) &&
           take("graph", plugin->graph, claim_graph, backend, error) &&
           has(plugin->reset || !(backend->features & EXT_VARIABLE), "reset", error);
}

static void describe(const void *path, void *reply)
{
    Description *description = reply;
    description->backend = OUTSIDE_BACKEND;
    const tc_backend *plugin = load(path, &description->error);
    if (plugin && take_claims(plugin, &description->backend, &description->error))
        snprintf(description->name, sizeof description->name, "%s", plugin->name);
}

bool plugin_open(Arena *arena, const char *path, Backend *backend, Error *error)
{
    static const BackendCalls CALLS = {
        .supports = supports, .execute = execute, .executes_here = true};
    Description *description = arena_allocate(arena, 1, sizeof *description, error);
    const char *absolute = description ? path_absolute(arena, path, error) : NULL;
    const Errand errand = {"the plugin",     describe,   absolute,
                           DESCRIBE_SECONDS, .stop = -1, .echo = stderr};
    if (!absolute || !worker_run_errand(&errand, description, sizeof *description, error))
        return FAIL_IN(error, "%s", path);
    if (description->error.status != STATUS_OK) {
        error_set(error, STATUS_BAD_INPUT, "%s: %s", path, description->error.message);
        blame_foreign_format(path, error);
        return false;
    }
    *backend = description->backend;
    backend->name = description->name;
    backend->description = path;
    backend->calls = &CALLS;
    backend->settings = absolute;
    return LIST_PUSH(arena, &backend->files, absolute, error);
}
