#include "lower/mil/read/folder.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool mil_path_is_taken(const char *path)
{
    struct stat info;
    return lstat(path, &info) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

bool mil_check_inside(const char *folder, const char *path, const char *advice, Error *error)
{
    char real_folder[PATH_MAX], real_path[PATH_MAX];
    if (!realpath(path, real_path) || !realpath(folder, real_folder))
        return FAIL_ERRNO(error, "%s: cannot open", path);
    const size_t length = strcmp(real_folder, "/") == 0 ? 0 : strlen(real_folder);
    if (strncmp(real_path, real_folder, length) == 0 &&
        (real_path[length] == '/' || real_path[length] == '\0'))
        return true;
    return FAIL(error, STATUS_BAD_INPUT,
                "%s: a symbolic link leads out of the model's folder, to %s; %s", path, real_path,
                advice);
}
