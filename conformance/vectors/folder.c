#include "conformance/vectors/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "harness/cases/case.h"

struct VectorFolder {
    const char *path, *staging, *manifest;
    const char *staged_manifest; /* there only once all else is staged */
    DIR *listing;                /* holds the lock against another gen */
    bool was_missing;            /* so a failure removes it again */
    bool is_staging;
    Checksums existing; /* what it held before */

    pthread_mutex_t mutex; /* for these two */
    Arena arena;
    Checksums added;
};

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)kind, (void)place;
    return remove(path);
}

static bool remove_staging(const VectorFolder *folder)
{
    enum { OPEN_FOLDERS = 16 };
    return nftw(folder->staging, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) ==
               0 ||
           errno == ENOENT;
}

static void release(void *resource)
{
    VectorFolder *folder = resource;
    if (folder->is_staging && remove_staging(folder) && folder->was_missing)
        rmdir(folder->path);
    if (folder->listing)
        closedir(folder->listing);
    arena_release(&folder->arena);
}

/* NULL after the last. */
static const char *next_name(DIR *listing)
{
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            return entry->d_name;
    return NULL;
}

static bool lock(VectorFolder *folder, Error *error)
{
    folder->was_missing = access(folder->path, F_OK) != 0;
    if (!folder_create(folder->path, error))
        return false;
    folder->listing = opendir(folder->path);
    if (!folder->listing)
        return FAIL_ERRNO(error, "%s: cannot open", folder->path);
    /* Some file systems have no locks, which is no reason to stop. */
    return flock(dirfd(folder->listing), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           FAIL(error, STATUS_SYSTEM, "%s: another gen is writing there", folder->path);
}

static bool move_into_place(const VectorFolder *folder, DIR *staged, const char *name, Error *error)
{
    errno = EEXIST;
    return (faccessat(dirfd(folder->listing), name, F_OK, AT_SYMLINK_NOFOLLOW) != 0 &&
            renameat(dirfd(staged), name, dirfd(folder->listing), name) == 0) ||
           FAIL_ERRNO(error, "%s: cannot move '%s' into place", folder->path, name);
}

/* What makes a folder count as a case, or as vectors, goes last. */
static bool move_all_into_place(const VectorFolder *folder, Error *error)
{
    DIR *staged = opendir(folder->staging);
    if (!staged)
        return FAIL_ERRNO(error, "%s: cannot open", folder->staging);
    bool ok = true, has_descriptor = false;
    for (const char *name; ok && (name = next_name(staged));) {
        if (strcmp(name, CASE_DESCRIPTOR_NAME) == 0)
            has_descriptor = true;
        else if (strcmp(name, CHECKSUMS_NAME) != 0)
            ok = move_into_place(folder, staged, name, error);
    }
    ok = ok && (!has_descriptor || move_into_place(folder, staged, CASE_DESCRIPTOR_NAME, error)) &&
         move_into_place(folder, staged, CHECKSUMS_NAME, error);
    closedir(staged);
    return ok;
}

/* An earlier gen may have been stopped while it moved its files. */
static bool finish_earlier_gen(const VectorFolder *folder, Error *error)
{
    struct stat info;
    if (lstat(folder->staging, &info) != 0 || !S_ISDIR(info.st_mode))
        return true;
    if (access(folder->staged_manifest, F_OK) == 0 && !move_all_into_place(folder, error))
        return false;
    if (!remove_staging(folder))
        return FAIL_ERRNO(error, "%s: cannot remove what an earlier gen left", folder->staging);
    rewinddir(folder->listing);
    return true;
}

static bool start_staging(VectorFolder *folder, Error *error)
{
    for (const char *name; (name = next_name(folder->listing));)
        if (strcmp(name, UNFINISHED_VECTORS_NAME) != 0)
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s: is not empty (it holds '%s'); vectors need a folder of their own",
                        folder->path, name);
    if (!remove_staging(folder))
        return FAIL_ERRNO(error, "%s: cannot remove what an earlier gen left", folder->staging);
    folder->is_staging = true;
    return folder_create(folder->staging, error);
}

VectorFolder *vector_folder_open(Arena *arena, const char *path, Error *error)
{
    VectorFolder *folder = arena_allocate(arena, 1, sizeof *folder, error);
    if (!folder)
        return NULL;
    *folder = (VectorFolder){.path = path,
                             .staging = path_join(arena, path, UNFINISHED_VECTORS_NAME, error),
                             .manifest = path_join(arena, path, CHECKSUMS_NAME, error),
                             .mutex = PTHREAD_MUTEX_INITIALIZER};
    folder->staged_manifest =
        path_join(arena, path, UNFINISHED_VECTORS_NAME "/" CHECKSUMS_NAME, error);
    const bool ok = folder->staging && folder->manifest && folder->staged_manifest &&
                    arena_defer(arena, release, folder, error) && lock(folder, error) &&
                    finish_earlier_gen(folder, error) &&
                    (access(folder->manifest, F_OK) != 0 ||
                     checksums_read(arena, folder->manifest, &folder->existing, error)) &&
                    (folder->existing.count > 0 || start_staging(folder, error));
    return ok ? folder : NULL;
}

/* Without the temporary name of file_write, which the staging folder makes needless. */
static bool create_file(Arena *arena, const char *path, Bytes content, Error *error)
{
    FILE *stream = fopen(path, "wbxe");
    if (!stream && errno == ENOENT) {
        const char *parent = path_parent(arena, path, error);
        if (!parent || !folder_create(parent, error))
            return false;
        stream = fopen(path, "wbxe");
    }
    const bool written = stream && fwrite(content.data, 1, content.size, stream) == content.size;
    return (stream && fclose(stream) == 0 && written) ||
           FAIL_ERRNO(error, "%s: cannot write", path);
}

static bool stage(const VectorFolder *folder, const char *file, Bytes content, Error *error)
{
    Arena arena = {0};
    const char *path = path_join(&arena, folder->staging, file, error);
    const bool ok = path && create_file(&arena, path, content, error);
    arena_release(&arena);
    return ok;
}

bool vector_folder_add(VectorFolder *folder, const char *file, Bytes content, Error *error)
{
    if (!path_stays_inside(file) || strpbrk(file, "\\\r\n"))
        return FAIL(error, STATUS_BAD_INPUT, "a manifest cannot list the file '%s'", file);
    if (folder->is_staging && !stage(folder, file, content, error))
        return false;
    Checksum checksum = {.digest = digest_of(content)};
    pthread_mutex_lock(&folder->mutex);
    checksum.file = arena_printf(&folder->arena, error, "%s", file);
    const bool ok = checksum.file && LIST_PUSH(&folder->arena, &folder->added, checksum, error);
    pthread_mutex_unlock(&folder->mutex);
    return ok;
}

static bool is_same(const Checksum *a, const Checksum *b)
{
    return strcmp(a->file, b->file) == 0 && strcmp(a->digest.text, b->digest.text) == 0;
}

static bool check_existing(const VectorFolder *folder, Error *error)
{
    const Checksums *existing = &folder->existing;
    for (size_t i = 0; i < existing->count; i++) {
        if (existing->count != folder->added.count ||
            !is_same(&existing->items[i], &folder->added.items[i]))
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s: holds other vectors; remove them, or choose another folder",
                        folder->path);
        if (!checksum_holds(&existing->items[i], folder->path, error))
            return FAIL_IN(error, "%s: holds damaged vectors, which must be removed first",
                           folder->path);
    }
    return true;
}

static bool publish(VectorFolder *folder, Bytes manifest, Error *error)
{
    if (!file_write(folder->staged_manifest, manifest, error))
        return false;
    /* From here on, a staging folder that stays is what marks the vectors as unfinished. */
    folder->is_staging = false;
    return move_all_into_place(folder, error) &&
           (rmdir(folder->staging) == 0 || FAIL_ERRNO(error, "%s: cannot remove", folder->staging));
}

bool vector_folder_commit(VectorFolder *folder, Commit *commit, Error *error)
{
    MemoryFile text;
    if (!memory_file_open(&text, error))
        return false;
    checksums_print(&folder->added, text.stream);
    Bytes manifest;
    bool ok = memory_file_content(&text, &manifest, error);
    if (ok) {
        *commit = (Commit){digest_of(manifest), .was_there = !folder->is_staging};
        ok = commit->was_there ? check_existing(folder, error) : publish(folder, manifest, error);
    }
    memory_file_close(&text);
    return ok;
}
