/* Finds the program in a file or a folder. */
#include <string.h>

#include "base/file.h"
#include "formats/json5.h"
#include "formats/recognize.h"
#include "lower/mil/read/folder.h"
#include "lower/mil/read/forms.h"

static bool has_suffix(const char *path, const char *suffix)
{
    size_t length = strlen(path);
    while (length > 0 && path[length - 1] == '/')
        length--;
    return length >= strlen(suffix) &&
           strncmp(path + length - strlen(suffix), suffix, strlen(suffix)) == 0;
}

static bool holds(const char *folder, const char *name)
{
    char path[FILENAME_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return mil_path_is_taken(path);
}

static bool starts_like_text(Bytes content)
{
    return mil_looks_like_text(
        (Bytes){content.data, content.size < RECOGNIZED_BYTES ? content.size : RECOGNIZED_BYTES});
}

static bool is_package(const char *folder)
{
    return has_suffix(folder, ".mlpackage") ||
           (holds(folder, "Manifest.json") && holds(folder, "Data"));
}

bool is_mil_program(const char *path)
{
    if (path_is_folder(path))
        return is_package(path) || has_suffix(path, ".mlmodelc") || holds(path, "model.mil") ||
               holds(path, "model0/model.mil");
    return has_suffix(path, ".mil") || has_suffix(path, ".mlmodel") ||
           file_passes(path, starts_like_text);
}

static const char *find_text(Arena *arena, const char *folder, Error *error)
{
    if (holds(folder, "model.mil"))
        return path_join(arena, folder, "model.mil", error);
    if (holds(folder, "model0"))
        error_set(error, STATUS_UNSUPPORTED,
                  "%s: this is a pipeline; name one of its stages, such as the folder model0 in it",
                  folder);
    else if (holds(folder, "model.espresso.net"))
        error_set(error, STATUS_UNSUPPORTED,
                  "%s: this is a compiled Core ML neural network, not an ML program", folder);
    else
        error_set(error, STATUS_BAD_INPUT, "%s: the folder holds no model.mil", folder);
    return NULL;
}

static const Item *member_of(const Item *object, const char *key, ItemKind kind, Error *error)
{
    const Item *member = object ? item_required(object, key, error) : NULL;
    return member && item_expect(member, kind, error) ? member : NULL;
}

/* The path of the root item, within the package's Data folder. */
static bool read_manifest(const Item *manifest, const char **name, Error *error)
{
    const char *identifier = "";
    if (!item_expect(manifest, ITEM_OBJECT, error))
        return false;
    const Item *root = member_of(manifest, "rootModelIdentifier", ITEM_STRING, error);
    if (!root || !item_string(root, &identifier, error))
        return false;
    const Item *entries = member_of(manifest, "itemInfoEntries", ITEM_OBJECT, error);
    const Item *path =
        member_of(member_of(entries, identifier, ITEM_OBJECT, error), "path", ITEM_STRING, error);
    return path && item_string(path, name, error) &&
           (path_stays_inside(*name) ||
            FAIL_AT(path, error, "the path '%s' is outside the package", *name));
}

static const char *find_root_item(Arena *arena, const char *folder, Error *error)
{
    const char *manifest_path = path_join(arena, folder, "Manifest.json", error), *name = "";
    const Item *manifest = manifest_path ? json5_read_file(arena, manifest_path, error) : NULL;
    if (!manifest || !read_manifest(manifest, &name, error))
        return NULL;
    const char *data = path_join(arena, folder, "Data", error);
    const char *path = data ? path_join(arena, data, name, error) : NULL;
    const char *advice = "if you trust the link, name it in place of the package";
    return path && mil_check_inside(folder, path, advice, error) ? path : NULL;
}

bool mil_read(Arena *arena, const char *path, MilProgram *program, Error *error)
{
    enum { VERSION_TAG = 0x08 }; /* with which a Core ML model begins, as an ONNX one does */
    const bool is_folder = path_is_folder(path);
    const bool is_binary = is_folder ? is_package(path) : has_suffix(path, ".mlmodel");
    const char *source = !is_folder  ? arena_printf(arena, error, "%s", path)
                         : is_binary ? find_root_item(arena, path, error)
                                     : find_text(arena, path, error);
    Bytes content;
    if (!source || !file_map(arena, source, &content, error))
        return false;
    *program = (MilProgram){.source = source, .folder = path_parent(arena, source, error)};
    if (!program->folder)
        return false;
    const bool begins_well = is_binary ? content.size > 0 && content.data[0] == VERSION_TAG
                                       : mil_looks_like_text(content);
    const char *foreign = begins_well ? NULL : foreign_format(content);
    if (foreign)
        return FAIL(error, STATUS_BAD_INPUT, "%s: this is %s", source, foreign);
    return (is_binary ? mil_read_spec : mil_read_text)(arena, content, program, error);
}
