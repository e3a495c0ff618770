#include "harness/arm/job.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "formats/json5.h"
#include "harness/cases/output_names.h"

typedef struct {
    Arena *arena;
    const Item *root; /* of the descriptor, or NULL */
    Error *error;
} Source;

/* A flag, and the descriptor's key of the same name. */
typedef struct {
    const char *key, *given;
} Setting;

#define SETTING(options, name) ((Setting){#name, (options)->name})

static bool split(const Source *source, const char *text, PathList *list)
{
    char *rest = arena_printf(source->arena, source->error, "%s", text);
    bool ok = rest;
    while (ok && rest)
        ok = LIST_PUSH(source->arena, list, strsep(&rest, ","), source->error);
    return ok;
}

static bool read_list(const Source *source, Setting setting, PathList *list)
{
    if (setting.given)
        return split(source, setting.given, list);
    const Item *strings = item_member(source->root, setting.key);
    if (!item_expect(strings, ITEM_ARRAY, source->error))
        return false;
    for (size_t i = 0; i < item_count(strings); i++) {
        const Item item = item_at(strings, i);
        const char *text;
        if (!item_string(&item, &text, source->error) ||
            !LIST_PUSH(source->arena, list, text, source->error))
            return false;
    }
    return true;
}

/* `claimed` is NULL for files that are only read. A flag may name any file to write, but a
 * descriptor is untrusted. */
static bool read_files(const Source *source, Setting name, Setting file, const char *folder,
                       OutputNames *claimed, NamedFiles *result)
{
    Error *error = source->error;
    PathList names = {0}, files = {0};
    if (!read_list(source, name, &names) || !read_list(source, file, &files))
        return false;
    if (names.count != files.count)
        return FAIL(error, STATUS_BAD_INPUT, "%s has %zu entries, and %s has %zu", name.key,
                    names.count, file.key, files.count);
    for (size_t i = 0; i < names.count; i++) {
        if (claimed && !file.given && !output_names_claim(claimed, files.items[i], error))
            return FAIL_IN(error, "the descriptor's %s", file.key);
        const InputFile named = {names.items[i],
                                 path_join(source->arena, folder, files.items[i], error)};
        if (!named.file || !LIST_PUSH(source->arena, result, named, error))
            return false;
    }
    return true;
}

static bool read_tensor_files(const Source *source, const ArmOptions *options, ArmJob *job)
{
    const Setting variable_name = SETTING(options, variable_name);
    const Setting variable_file = SETTING(options, variable_file);
    OutputNames claimed = {.arena = source->arena};
    if (!read_files(source, SETTING(options, ifm_name), SETTING(options, ifm_file),
                    job->input_folder, NULL, &job->inputs))
        return false;
    if (options->initialize_variable_tensor_from_numpy &&
        !read_files(source, variable_name, variable_file, job->input_folder, NULL,
                    &job->variables_in))
        return false;
    return !options->output_tensors ||
           (read_files(source, SETTING(options, ofm_name), SETTING(options, ofm_file), ".",
                       &claimed, &job->outputs) &&
            read_files(source, variable_name, variable_file, ".", &claimed, &job->variables_out));
}

static bool read_model_path(const Source *source, const ArmOptions *options, ArmJob *job)
{
    const char *file = options->tosa_file;
    if (!file) {
        const Item *item = item_required(source->root, "tosa_file", source->error);
        if (!item || !item_string(item, &file, source->error))
            return false;
    }
    job->model = path_join(source->arena, job->input_folder, file, source->error);
    return job->model;
}

bool arm_job_read(Arena *arena, const ArmOptions *options, ArmJob *job, Error *error)
{
    *job = (ArmJob){0};
    Source source = {arena, NULL, error};
    const char *path = options->test_desc ? options->test_desc : CASE_DESCRIPTOR_NAME;
    if (options->test_desc || !options->tosa_file || access(path, F_OK) == 0) {
        job->descriptor = path;
        source.root = json5_read_file(arena, path, error);
        if (!source.root)
            return false;
    }
    const char *folder = path_parent(arena, path, error);
    if (!folder)
        return false;
    job->input_folder = options->flatbuffer_dir ? options->flatbuffer_dir : folder;
    job->output_folder = options->output_dir ? options->output_dir : folder;
    job->has_data_gen = item_member(item_member(source.root, "meta"), "data_gen");
    const Item *requirements = item_member(source.root, "test_requirements");
    return item_bool(item_member(requirements, "bounds_file_required"), &job->needs_bounds,
                     error) &&
           read_model_path(&source, options, job) &&
           (options->validate_only || read_tensor_files(&source, options, job));
}
