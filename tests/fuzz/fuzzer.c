/* libFuzzer's entry points. FUZZ_TARGET names the target. With FUZZ_SHOW set, it prints what became
 * of each input. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "tests/fuzz/mutate.h"
#include "tests/fuzz/targets.h"

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
const char *__asan_default_options(void);
FILE *__real_file_open(const char *path, Error *error);
FILE *__wrap_file_open(const char *path, Error *error);
bool __real_file_map(Arena *arena, const char *path, Bytes *bytes, Error *error);
bool __wrap_file_map(Arena *arena, const char *path, Bytes *bytes, Error *error);

static const Target *target;
static Arena folder_owner;
static const char *folder;

/* Short stack traces, and less memory held back, make more inputs a second. */
const char *__asan_default_options(void)
{
    return "malloc_context_size=8:quarantine_size_mb=32";
}

/* A descriptor may name any file, but a finding must depend on its input alone. */
static bool check_is_ours(const char *path, Error *error)
{
    const size_t length = strlen(folder);
    return (strncmp(path, folder, length) == 0 && !strstr(path + length, "..")) ||
           FAIL(error, STATUS_SYSTEM, "%s: is not part of the input", path);
}

FILE *__wrap_file_open(const char *path, Error *error)
{
    return check_is_ours(path, error) ? __real_file_open(path, error) : NULL;
}

/* ASan sees a read past the end of a copy, but not of a mapping. */
bool __wrap_file_map(Arena *arena, const char *path, Bytes *bytes, Error *error)
{
    if (!check_is_ours(path, error) || !__real_file_map(arena, path, bytes, error))
        return false;
    bytes->data = arena_copy(arena, bytes->data, bytes->size, 1, error);
    return bytes->data != NULL;
}

static void remove_folder(void)
{
    arena_release(&folder_owner);
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argc, (void)argv;
    const char *name = getenv("FUZZ_TARGET");
    Error error = {.message = "FUZZ_TARGET must name a target"};
    target = name ? target_named(name) : NULL;
    folder = target ? folder_temporary(&folder_owner, &error) : NULL;
    if (!folder) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
    return atexit(remove_folder);
}

/* Binary formats have some text too: a header, names, or the files beside them. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    if (seed % 3 == 0 || (!target_reads_text(target) && seed % 8 != 1))
        return LLVMFuzzerMutate(data, size, room);
    return mutate_tokens(data, size, room, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const Outcome outcome = target_run(target, (Bytes){data, size}, folder);
    if (getenv("FUZZ_SHOW"))
        fprintf(stderr, "%d compared; status %d %s\n", outcome.compared, outcome.refusal.status,
                outcome.refusal.message);
    if (outcome.fault.status != STATUS_OK) {
        fprintf(stderr, "FAULT: %s\n", outcome.fault.message);
        abort();
    }
    return 0;
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
