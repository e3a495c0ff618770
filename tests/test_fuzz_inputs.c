/* The fuzz targets without libFuzzer, on a sample of their seeds and on each input that once found
 * a fault. Run from the project's root. */
#include <stdlib.h>

#include "base/file.h"
#include "tests/fuzz/targets.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"

static Arena arena;

static FileList files_in(const char *folder)
{
    Error error;
    FileList files = {0};
    ASSERT_OK(folder_list(&arena, folder, "", &files, &error), &error);
    ck_assert_msg(files.count > 0, "%s is empty", folder);
    return files;
}

static Outcome replay(const char *folder, const char *path)
{
    const Target *target = target_named(basename(folder));
    ck_assert_msg(target, "%s is not named after a target", folder);
    Error error;
    Bytes input;
    ASSERT_OK(file_map(&arena, path, &input, &error), &error);
    const Outcome outcome = target_run(target, input, scratch_path("."));
    ck_assert_msg(outcome.fault.status == STATUS_OK, "%s: %s", path, outcome.fault.message);
    return outcome;
}

/* A target whose seeds stop in the parser would fuzz nothing behind it. */
START_TEST(the_seeds_of_each_target_run_to_the_end)
{
    const char *seeds = scratch_path("seeds");
    ck_assert_int_eq(setenv("SEEDS", seeds, 1), 0);
    shell("scripts/make-fuzz-seeds \"${TOSACHECK:-build/tosacheck}\" \"$SEEDS\" 1/50");
    const FileList folders = files_in(seeds);
    ck_assert_uint_eq(folders.count, target_count());
    for (size_t i = 0; i < folders.count; i++) {
        const FileList files = files_in(folders.items[i]);
        int compared = 0;
        for (size_t k = 0; k < files.count; k++) {
            const Outcome outcome = replay(folders.items[i], files.items[k]);
            /* Some of the project's cases are unpredictable or illegal on purpose. */
            ck_assert_msg(outcome.refusal.status <= STATUS_ILLEGAL, "%s: %s", files.items[k],
                          outcome.refusal.message);
            compared += outcome.compared;
        }
        ck_assert_msg(compared > 0, "no seed of %s was executed", folders.items[i]);
    }
}
END_TEST

START_TEST(past_findings_stay_fixed)
{
    const FileList folders = files_in("tests/fuzz/findings");
    for (size_t i = 0; i < folders.count; i++) {
        const FileList files = files_in(folders.items[i]);
        for (size_t k = 0; k < files.count; k++)
            replay(folders.items[i], files.items[k]);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, past_findings_stay_fixed);
    tcase_add_test(tests, the_seeds_of_each_target_run_to_the_end);
}
