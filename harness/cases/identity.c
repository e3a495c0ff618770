/* Which files are part of a case. */
#include "harness/cases/case.h"

#include <stdio.h>
#include <sys/stat.h>

typedef struct {
    char text[40];
} Identity;

static bool identify(const char *path, Identity *identity)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return false;
    snprintf(identity->text, sizeof identity->text, "%jx:%jx", (uintmax_t)info.st_dev,
             (uintmax_t)info.st_ino);
    return true;
}

bool case_add_file(Case *test, const char *path, Error *error)
{
    Identity identity;
    if (!identify(path, &identity))
        return true;
    char *key = arena_printf(&test->arena, error, "%s", identity.text);
    return key && names_put(&test->files, &test->arena, key, key, error);
}

bool case_has_file(const Case *test, const char *path)
{
    Identity identity;
    return identify(path, &identity) && names_find(&test->files, identity.text);
}
