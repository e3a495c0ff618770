#include "base/staging.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct StagedFile {
    const char *staged, *path;
    bool replaces;
} StagedFile;

/* The last `length` bytes of `path` come from a file. `path` is changed and restored. */
static bool check_folders(char *path, size_t length, Error *error)
{
    char *slash = path + strlen(path) - length;
    for (; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        struct stat info;
        if (lstat(path, &info) == 0 && !S_ISDIR(info.st_mode))
            return FAIL(error, STATUS_BAD_INPUT, "%s: is %s; remove it, or choose another folder",
                        path,
                        S_ISLNK(info.st_mode) ? "a symbolic link, which outputs do not follow"
                                              : "not a folder, so no output can go into it");
    }
    return true;
}

static bool check_place(StagedFile *file, Error *error)
{
    struct stat info;
    file->replaces = lstat(file->path, &info) == 0;
    if (!file->replaces)
        return errno == ENOENT || FAIL_ERRNO(error, "%s: cannot write", file->path);
    return S_ISREG(info.st_mode) || S_ISLNK(info.st_mode) ||
           FAIL(error, STATUS_BAD_INPUT, "%s: is %s, which an output cannot replace", file->path,
                S_ISDIR(info.st_mode) ? "a folder" : "a pipe, socket or device");
}

static bool create_hidden_folder(Staging *staging, Error *error)
{
    if (!staging->hidden && folder_create(staging->folder, error))
        staging->hidden = folder_temporary_in(staging->arena, staging->folder, ".partial", error);
    return staging->hidden;
}

const char *staging_add(Staging *staging, const char *name, Error *error)
{
    if (!path_stays_inside(name)) {
        error_set(error, STATUS_BAD_INPUT, "'%.200s' is outside the output folder", name);
        return NULL;
    }
    char *path = path_join(staging->arena, staging->folder, name, error);
    StagedFile file = {.path = path};
    if (!path || !create_hidden_folder(staging, error) ||
        !check_folders(path, strlen(name), error) || !check_place(&file, error))
        return NULL;
    file.staged = path_join(staging->arena, staging->hidden, name, error);
    const bool ok = file.staged &&
                    (access(file.staged, F_OK) != 0 ||
                     FAIL(error, STATUS_BAD_INPUT,
                          "%s: this file system takes it for the name of another output", path)) &&
                    LIST_PUSH(staging->arena, &staging->files, file, error);
    return ok ? file.staged : NULL;
}

static bool move(const StagedFile *file, Error *error)
{
    return rename(file->staged, file->path) == 0 ||
           FAIL_ERRNO(error, "%s: cannot write", file->path);
}

static bool place_new(Staging *staging, const StagedFile *file, Error *error)
{
    const char *parent = path_parent(staging->arena, file->path, error);
    return parent && folder_create(parent, error) && move(file, error);
}

/* A new name may need room on the disk and a replacement does not, so the new ones go first. */
bool staging_commit(Staging *staging, Error *error)
{
    const StagedFile *files = staging->files.items;
    for (size_t i = 0; i < staging->files.count; i++) {
        if (files[i].replaces || place_new(staging, &files[i], error))
            continue;
        while (i-- > 0)
            if (!files[i].replaces)
                unlink(files[i].path);
        return false;
    }
    for (size_t i = 0; i < staging->files.count; i++)
        if (files[i].replaces && !move(&files[i], error))
            return false;
    return true;
}
