#include "base/memory_cap.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/memory.h"

/* Set while the cap is ours, to the one that it replaced. */
static const char INHERITED_CAP[] = "TOSACHECK_INHERITED_CAP";

enum { MIB = 1 << 20 };

typedef struct {
    char text[4096];
} SmallFile;

/* Empty if it cannot be read. It allocates nothing, since memory may have run out. */
static SmallFile read_small_file(const char *path)
{
    SmallFile file = {""};
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return file;
    const ssize_t size = read(descriptor, file.text, sizeof file.text - 1);
    file.text[size > 0 ? size : 0] = '\0';
    close(descriptor);
    return file;
}

/* What RLIMIT_DATA is compared with. */
static uint64_t bytes_in_use(void)
{
    static const char KEY[] = "\nVmData:";
    const SmallFile status = read_small_file("/proc/self/status");
    const char *line = strstr(status.text, KEY);
    return line ? strtoull(line + strlen(KEY), NULL, 10) << 10 : 0;
}

typedef struct {
    const char *marker; /* before the group's path in /proc/self/cgroup */
    const char *root, *file;
} Hierarchy;

/* The least of `bytes` and the caps of this process's group and of those above it. */
static uint64_t within_groups(const Hierarchy *hierarchy, uint64_t bytes)
{
    const SmallFile groups = read_small_file("/proc/self/cgroup");
    const char *group = strstr(groups.text, hierarchy->marker);
    if (!group)
        return bytes;
    group += strlen(hierarchy->marker);
    for (int length = (int)strcspn(group, "\n"); length >= 0; length--) {
        if (!strchr("/\n", group[length]))
            continue;
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%.*s/%s", hierarchy->root, length, group, hierarchy->file);
        const uint64_t cap = strtoull(read_small_file(path).text, NULL, 10); /* 0 for "max" */
        bytes = cap > 0 && cap < bytes ? cap : bytes;
    }
    return bytes;
}

uint64_t memory_of_machine(void)
{
    static const Hierarchy HIERARCHIES[] = {
        {"0::", "/sys/fs/cgroup", "memory.max"},
        {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes"},
    };
    const LimitRow *row = &LIMITS[LIMIT_MEMORY];
    struct sysinfo machine;
    if (sysinfo(&machine) != 0)
        return row->most;
    uint64_t bytes = (uint64_t)machine.totalram * machine.mem_unit;
    for (size_t i = 0; i < COUNT_OF(HIERARCHIES); i++)
        bytes = within_groups(&HIERARCHIES[i], bytes);
    bytes += (uint64_t)machine.totalswap * machine.mem_unit;
    bytes = (bytes - bytes / 16) / MIB * MIB;
    return bytes < row->least ? row->least : bytes > row->most ? row->most : bytes;
}

static size_t thread_stack_bytes(void)
{
    size_t bytes = 0;
    pthread_attr_t usual;
    if (pthread_getattr_default_np(&usual) == 0) {
        pthread_attr_getstacksize(&usual, &bytes);
        pthread_attr_destroy(&usual);
    }
    return bytes;
}

bool memory_cap(int thread_count, Error *error)
{
    /* What is in use already may be terabytes: the shadow memory of a sanitizer. Stacks count in
     * full, although they are hardly touched. */
    const uint64_t allowed = limit_of(LIMIT_MEMORY) + bytes_in_use() +
                             (uint64_t)(thread_count - 1) * thread_stack_bytes();
    struct rlimit cap;
    unsetenv(INHERITED_CAP);
    if (getrlimit(RLIMIT_DATA, &cap) != 0 || cap.rlim_cur <= allowed)
        return true;
    char inherited[24];
    snprintf(inherited, sizeof inherited, "%" PRIu64, (uint64_t)cap.rlim_cur);
    cap.rlim_cur = allowed;
    return (setenv(INHERITED_CAP, inherited, 1) == 0 && setrlimit(RLIMIT_DATA, &cap) == 0) ||
           FAIL_ERRNO(error, "cannot limit the memory");
}

void memory_uncap(void)
{
    const char *inherited = getenv(INHERITED_CAP);
    struct rlimit cap;
    if (!inherited || getrlimit(RLIMIT_DATA, &cap) != 0)
        return;
    cap.rlim_cur = strtoull(inherited, NULL, 10);
    setrlimit(RLIMIT_DATA, &cap);
    unsetenv(INHERITED_CAP);
}

void memory_explain_failure(size_t bytes, Error *error)
{
    /* malloc asks the kernel for up to a MiB more than it was asked for. */
    const uint64_t used = bytes_in_use();
    struct rlimit cap;
    if (getenv(INHERITED_CAP) && getrlimit(RLIMIT_DATA, &cap) == 0 &&
        used + bytes + MIB > cap.rlim_cur)
        error_set(error, STATUS_LIMIT, "out of memory: %zu bytes on top of %" PRIu64 "M are %s",
                  bytes, used / MIB, past_limit(LIMIT_MEMORY).text);
    else
        error_set(error, STATUS_LIMIT, "out of memory allocating %zu bytes", bytes);
    error->is_shortage = true;
}
