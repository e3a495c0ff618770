#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

char *path_join(Arena *arena, const char *folder, const char *name, Error *error)
{
    const size_t length = strlen(folder);
    if (name[0] == '/' || length == 0 || strcmp(folder, ".") == 0)
        return arena_printf(arena, error, "%s", name);
    return arena_printf(arena, error, "%s%s%s", folder, folder[length - 1] == '/' ? "" : "/", name);
}

char *path_parent(Arena *arena, const char *path, Error *error)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return arena_printf(arena, error, ".");
    return arena_printf(arena, error, "%.*s", slash == path ? 1 : (int)(slash - path), path);
}

char *path_tidy(Arena *arena, const char *path, Error *error)
{
    char *tidy = arena_allocate(arena, strlen(path) + sizeof ".", 1, error);
    if (!tidy)
        return NULL;
    *tidy = *path == '/' ? '/' : '.'; /* the "." stays only if no part follows */
    char *const start = tidy + (*path == '/');
    char *end = start;
    for (const char *part = path; *part; part += strspn(part, "/")) {
        const size_t length = strcspn(part, "/");
        if (length > 1 || (length == 1 && *part != '.'))
            end = mempcpy(end == start ? end : stpcpy(end, "/"), part, length);
        part += length;
    }
    return tidy;
}

char *path_absolute(Arena *arena, const char *path, Error *error)
{
    char *current = *path == '/' ? NULL : getcwd(NULL, 0);
    if (!current && *path != '/') {
        error_set_errno(error, "cannot find the current folder");
        return NULL;
    }
    const char *joined = path_join(arena, current ? current : "", path, error);
    free(current);
    return joined ? path_tidy(arena, joined, error) : NULL;
}

bool path_is_folder(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

static bool is_same_inode(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool path_is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && is_same_inode(&first, &second);
}

bool path_stays_inside(const char *name)
{
    if (name[0] == '/' || name[0] == '\0')
        return false;
    for (const char *part = name; *part; part += strspn(part, "/")) {
        const size_t length = strcspn(part, "/");
        if (length == 2 && part[0] == '.' && part[1] == '.')
            return false;
        part += length;
    }
    return true;
}

/* Creates each folder that `path` names before a slash. `path` is changed and restored. */
static bool create_parents(char *path, Error *error)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0777) != 0) {
            const int cause = errno;
            if (!path_is_folder(path)) {
                errno = cause == EEXIST ? ENOTDIR : cause;
                return FAIL_ERRNO(error, "%s: cannot create the folder", path);
            }
        }
        *slash = '/';
    }
    return true;
}

bool folder_create(const char *path, Error *error)
{
    Arena arena = {0};
    char *slashed = arena_printf(&arena, error, "%s/", path);
    const bool ok = slashed && create_parents(slashed, error);
    arena_release(&arena);
    return ok;
}

static int open_regular(const char *path, size_t *size, Error *error)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat info;
    if (descriptor < 0 || fstat(descriptor, &info) != 0) {
        error_set_errno(error, "%s: cannot open", path);
    } else if (!S_ISREG(info.st_mode)) {
        error_set(error, STATUS_BAD_INPUT, "%s: is %s, not a regular file", path,
                  S_ISDIR(info.st_mode) ? "a folder" : "a pipe, socket or device");
    } else {
        *size = (size_t)info.st_size;
        return descriptor;
    }
    if (descriptor >= 0)
        close(descriptor);
    return -1;
}

static int compare_entries(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static int is_content(const struct dirent *entry)
{
    const char *name = entry->d_name;
    return strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && strncmp(name, "._", 2) != 0;
}

bool folder_list(Arena *arena, const char *folder, const char *suffix, FileList *paths,
                 Error *error)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_content, compare_entries);
    if (count < 0)
        return FAIL_ERRNO(error, "%s: cannot list", folder);
    bool ok = true;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (ok && strlen(name) >= strlen(suffix) &&
            strcmp(name + strlen(name) - strlen(suffix), suffix) == 0) {
            const char *path = path_join(arena, folder, name, error);
            ok = path && LIST_PUSH(arena, paths, path, error);
        }
        free(entries[i]);
    }
    free(entries);
    return ok;
}

typedef struct {
    char *path;
    pid_t owner; /* a forked child has a copy of the arena */
} TemporaryFolder;

static int unlock_folder(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)place;
    if (kind == FTW_D || kind == FTW_DNR)
        chmod(path, S_IRWXU);
    return 0;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)kind, (void)place;
    remove(path);
    return 0;
}

static void remove_temporary(void *resource)
{
    enum { OPEN_FOLDERS = 16 };
    const TemporaryFolder *folder = resource;
    if (folder->owner != getpid())
        return;
    /* A backend may leave read-only folders, such as copies of installed ones. */
    nftw(folder->path, unlock_folder, OPEN_FOLDERS, FTW_PHYS);
    nftw(folder->path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *folder_temporary_in(Arena *arena, const char *parent, const char *stem, Error *error)
{
    const char *name = arena_printf(arena, error, "%s-XXXXXX", stem);
    TemporaryFolder *folder = name ? arena_allocate(arena, 1, sizeof *folder, error) : NULL;
    if (!folder)
        return NULL;
    *folder = (TemporaryFolder){path_join(arena, parent, name, error), getpid()};
    const bool created =
        folder->path && (mkdtemp(folder->path) ||
                         FAIL_ERRNO(error, "%s: cannot create a temporary folder", parent));
    return created && arena_defer(arena, remove_temporary, folder, error) ? folder->path : NULL;
}

const char *folder_temporary(Arena *arena, Error *error)
{
    const char *setting = getenv("TMPDIR");
    const char *parent = path_absolute(arena, setting && *setting ? setting : "/tmp", error);
    return parent ? folder_temporary_in(arena, parent, "tosacheck", error) : NULL;
}

FILE *file_open(const char *path, Error *error)
{
    size_t size;
    const int descriptor = open_regular(path, &size, error);
    if (descriptor < 0)
        return NULL;
    FILE *stream = fdopen(descriptor, "rb");
    if (!stream) {
        error_set_errno(error, "%s: cannot open", path);
        close(descriptor);
    }
    return stream;
}

static void unmap(void *resource)
{
    const Bytes *mapping = resource;
    if (mapping->size > 0)
        munmap((void *)mapping->data, mapping->size);
}

uint8_t *pages_map(Arena *arena, size_t size, int protection, int sharing, Error *error)
{
    Bytes *mapping = arena_allocate(arena, 1, sizeof *mapping, error);
    if (!mapping)
        return NULL;
    uint8_t *pages = mmap(NULL, size, protection, sharing | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) {
        error_set_errno(error, "cannot map %zu bytes", size);
        return NULL;
    }
    *mapping = (Bytes){pages, size};
    return arena_defer(arena, unmap, mapping, error) ? pages : NULL;
}

static bool map(const char *path, Bytes *mapping, Error *error)
{
    const int descriptor = open_regular(path, &mapping->size, error);
    if (descriptor < 0)
        return false;
    mapping->data = mapping->size == 0 /* which mmap refuses */
                        ? (const void *)""
                        : mmap(NULL, mapping->size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    const bool ok = mapping->data != MAP_FAILED || FAIL_ERRNO(error, "%s: cannot map", path);
    close(descriptor);
    return ok;
}

bool file_map(Arena *arena, const char *path, Bytes *bytes, Error *error)
{
    Bytes *mapping = arena_allocate(arena, 1, sizeof *mapping, error);
    if (!mapping || !map(path, mapping, error))
        return false;
    *bytes = *mapping;
    return arena_defer(arena, unmap, mapping, error);
}

bool file_passes(const char *path, bool (*test)(Bytes content))
{
    Error ignored;
    Bytes mapping;
    if (!map(path, &mapping, &ignored))
        return false;
    const bool passes = test(mapping);
    unmap(&mapping);
    return passes;
}

FILE *standard_stream_at(const char *path)
{
    FILE *const streams[] = {stdout, stderr};
    struct stat entry, target, open;
    if (lstat(path, &entry) != 0 || !S_ISLNK(entry.st_mode) || stat(path, &target) != 0)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        if (fstat(fileno(streams[i]), &open) == 0 && is_same_inode(&open, &target))
            return streams[i];
    return NULL;
}

/* Opening its file afresh would empty a log, and write from the start. */
static FILE *continue_stream(FILE *stream)
{
    fflush(stream);
    const int descriptor = fcntl(fileno(stream), F_DUPFD_CLOEXEC, 0);
    FILE *copy = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!copy && descriptor >= 0)
        close(descriptor);
    return copy;
}

bool output_open(OutputFile *file, const char *path, Error *error)
{
    *file = (OutputFile){.path = path};
    /* Renaming would replace a device, a pipe, or a link such as /dev/stdout. */
    FILE *standard = standard_stream_at(path);
    struct stat info;
    if (standard || (stat(path, &info) == 0 && !S_ISREG(info.st_mode))) {
        file->stream = standard ? continue_stream(standard) : fopen(path, "wbe");
        return file->stream || FAIL_ERRNO(error, "%s: cannot write", path);
    }

    const char *slash = strrchr(path, '/');
    const int folder_length = slash ? (int)(slash - path) + 1 : 0;
    const size_t size = (size_t)folder_length + 64;
    file->temporary = memory_zeroed(size, 1, error);
    if (!file->temporary)
        return false;
    for (unsigned attempt = 0; !file->stream; attempt++) {
        snprintf(file->temporary, size, "%.*s.partial-%ld-%u", folder_length, path, (long)getpid(),
                 attempt);
        file->stream = fopen(file->temporary, "wbxe");
        if (file->stream || errno == EEXIST)
            continue;
        if (attempt > 0 || (errno != ENOENT && errno != ENOTDIR))
            error_set_errno(error, "%s: cannot write", path);
        else if (create_parents(file->temporary, error))
            continue;
        free(file->temporary);
        return false;
    }
    return true;
}

bool output_commit(OutputFile *file, Error *error)
{
    bool ok = fflush(file->stream) == 0 && !ferror(file->stream);
    ok = fclose(file->stream) == 0 && ok;
    ok = ok && (!file->temporary || rename(file->temporary, file->path) == 0);
    if (!ok) {
        error_set_errno(error, "%s: cannot write", file->path);
        if (file->temporary)
            unlink(file->temporary);
    }
    free(file->temporary);
    return ok;
}

void output_discard(OutputFile *file)
{
    fclose(file->stream);
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
}

bool file_write(const char *path, Bytes bytes, Error *error)
{
    OutputFile file;
    if (!output_open(&file, path, error))
        return false;
    if (bytes.size > 0)
        fwrite(bytes.data, 1, bytes.size, file.stream);
    return output_commit(&file, error);
}

static ssize_t append_to_memory(void *cookie, const char *bytes, size_t size)
{
    MemoryFile *file = cookie;
    if (size >= file->capacity - file->size) {
        const size_t capacity = file->size + file->size / 2 + size + 1;
        char *data = memory_resize(file->data, capacity, 1, &file->error);
        if (!data)
            return 0;
        file->data = data;
        file->capacity = capacity;
    }
    *(char *)mempcpy(file->data + file->size, bytes, size) = '\0';
    file->size += size;
    return (ssize_t)size;
}

/* Not open_memstream, which drops what it has no memory for and does not tell ferror. */
bool memory_file_open(MemoryFile *file, Error *error)
{
    *file = (MemoryFile){0};
    file->stream = fopencookie(file, "w", (cookie_io_functions_t){.write = append_to_memory});
    return file->stream || FAIL_OUT_OF_MEMORY(error);
}

bool memory_file_content(MemoryFile *file, Bytes *content, Error *error)
{
    fflush(file->stream);
    if (file->error.status != STATUS_OK) {
        *error = file->error;
        return false;
    }
    *content = (Bytes){(const uint8_t *)(file->data ? file->data : ""), file->size};
    return true;
}

void memory_file_close(MemoryFile *file)
{
    fclose(file->stream);
    free(file->data);
}
