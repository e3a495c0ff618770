/* Linked into a copy of the program, so that one call goes wrong. make/mishaps.mk wraps them. */
#include "tests/programs/mishaps.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static MishapPlan *plan;

static void spare_the_exit_handlers(void)
{
    plan = NULL;
}

__attribute__((constructor)) static void map_plan(void)
{
    const char *path = getenv(MISHAP_VARIABLE);
    const int file = path ? open(path, O_RDWR) : -1;
    void *mapping = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapping == MAP_FAILED || close(file) != 0 || atexit(spare_the_exit_handlers) != 0)
        abort();
    plan = mapping;
}

static bool strikes(Mishap mishap, int cause)
{
    if (!plan || plan->mishap != mishap || ++plan->occasions != plan->victim)
        return false;
    errno = cause;
    return true;
}

static bool has_memory(void)
{
    return !strikes(MISHAP_ALLOCATION, ENOMEM);
}

static bool may_change_disk(bool needs_room)
{
    if (strikes(MISHAP_KILL, 0))
        raise(SIGKILL);
    return !needs_room || !strikes(MISHAP_DISK, ENOSPC);
}

static bool is_new(int folder, const char *path)
{
    return faccessat(folder, path, F_OK, AT_SYMLINK_NOFOLLOW) != 0;
}

static bool writes_to_disk(FILE *stream)
{
    return stream && __fwritable(stream) && fileno(stream) > STDERR_FILENO;
}

/* NOLINTBEGIN(readability-*,bugprone-reserved-identifier,cert-dcl*): the linker's and glibc's */

/* A sanitizer owns malloc, so there only our own calls fail. Elsewhere the libraries' do too. */
#ifdef WRAP_ALLOCATOR
#define OURS(name) __wrap_##name
#define REAL(name) __real_##name
int __real_posix_memalign(void **memory, size_t alignment, size_t size);
#else
#define OURS(name) name
#define REAL(name) __libc_##name
void *__libc_memalign(size_t alignment, size_t size);

static int __libc_posix_memalign(void **memory, size_t alignment, size_t size)
{
    *memory = __libc_memalign(alignment, size);
    return *memory ? 0 : ENOMEM;
}
#endif

void *REAL(malloc)(size_t size), *REAL(calloc)(size_t count, size_t size);
void *REAL(realloc)(void *memory, size_t size);
FILE *__real_fopen(const char *path, const char *mode);
int __real_fflush(FILE *stream), __real_fclose(FILE *stream);
int __real_mkdir(const char *path, mode_t mode), __real_rmdir(const char *path);
char *__real_mkdtemp(char *pattern);
int __real_renameat(int from_folder, const char *from, int to_folder, const char *to);

void *OURS(malloc)(size_t size)
{
    return has_memory() ? REAL(malloc)(size) : NULL;
}

void *OURS(calloc)(size_t count, size_t size)
{
    return has_memory() ? REAL(calloc)(count, size) : NULL;
}

void *OURS(realloc)(void *memory, size_t size)
{
    return has_memory() ? REAL(realloc)(memory, size) : NULL;
}

int OURS(posix_memalign)(void **memory, size_t alignment, size_t size)
{
    return has_memory() ? REAL(posix_memalign)(memory, alignment, size) : ENOMEM;
}

FILE *__wrap_fopen(const char *path, const char *mode)
{
    return *mode == 'r' || may_change_disk(true) ? __real_fopen(path, mode) : NULL;
}

int __wrap_fflush(FILE *stream)
{
    if (writes_to_disk(stream))
        may_change_disk(false);
    return __real_fflush(stream);
}

/* As on NFS, where a full disk shows only now. */
int __wrap_fclose(FILE *stream)
{
    if (!writes_to_disk(stream) || may_change_disk(true))
        return __real_fclose(stream);
    __fpurge(stream);
    __real_fclose(stream);
    errno = ENOSPC;
    return EOF;
}

int __wrap_mkdir(const char *path, mode_t mode)
{
    return !is_new(AT_FDCWD, path) || may_change_disk(true) ? __real_mkdir(path, mode) : -1;
}

char *__wrap_mkdtemp(char *pattern)
{
    return may_change_disk(true) ? __real_mkdtemp(pattern) : NULL;
}

int __wrap_rmdir(const char *path)
{
    may_change_disk(false);
    return __real_rmdir(path);
}

int __wrap_renameat(int from_folder, const char *from, int to_folder, const char *to)
{
    return may_change_disk(is_new(to_folder, to))
               ? __real_renameat(from_folder, from, to_folder, to)
               : -1;
}

int __wrap_rename(const char *from, const char *to)
{
    return __wrap_renameat(AT_FDCWD, from, AT_FDCWD, to);
}

/* NOLINTEND(readability-*,bugprone-reserved-identifier,cert-dcl*) */
