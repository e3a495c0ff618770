#include "tests/support/testing.h"

#include <ftw.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"

static Arena paths;
static char *scratch_folder;

void assert_error(const Error *error, Status status, const char *text)
{
    ck_assert_msg(error->status == status, "status %d, not %d: %s", error->status, status,
                  error->message);
    ck_assert_msg(strstr(error->message, text), "no \"%s\" in: %s", text, error->message);
}

const char *scratch_path(const char *name)
{
    Error error;
    /* Each test is a process of its own, and so gets a folder of its own. */
    const char *folder = arena_printf(&paths, &error, "%s/%ld", scratch_folder, (long)getpid());
    ASSERT_OK(folder && folder_create(folder, &error), &error);
    return path_join(&paths, folder, name, &error);
}

const char *scratch_file(const char *name, const char *text)
{
    Error error;
    const char *path = scratch_path(name);
    ASSERT_OK(file_write(path, (Bytes){(const uint8_t *)text, strlen(text)}, &error), &error);
    return path;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info, (void)kind, (void)walk;
    return remove(path);
}

int main(int argc, char **argv)
{
    (void)argc;
    Error error;
    const char *temporary = getenv("TMPDIR");
    scratch_folder = path_join(&paths, temporary ? temporary : "/tmp", "tosacheck-XXXXXX", &error);
    if (!scratch_folder || !mkdtemp(scratch_folder)) {
        perror("cannot create a scratch folder");
        return EXIT_FAILURE;
    }

    const char *name = basename(argv[0]);
    TCase *tests = tcase_create(name);
    tcase_set_timeout(tests, 300); /* only to end a hang */
    add_tests(tests);
    Suite *suite = suite_create(name);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);

    nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

long peak_resident_bytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss * 1024;
}
