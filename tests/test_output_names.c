/* No name in a file, and no link in the output folder, sends an output astray. */
#include <stdlib.h>
#include <unistd.h>

#include "base/staging.h"
#include "formats/safetensors.h"
#include "tests/support/clamp_case.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"

static Arena arena;
static Error error;

static void set_up(void)
{
    program_set_up();
    scratch_file("outside/y.npy", "precious");
    clamp_case("good.json5", (ClampCase){0});
    succeed("gen good.json5 --output-dir v");
    shell("mv v/good case && rm -r v && mkdir out");
}

static void assert_outside_is_intact(void)
{
    shell("[ \"$(ls -A outside)\" = y.npy ] && [ \"$(cat outside/y.npy)\" = precious ]");
}

static void describe(const char *file)
{
    scratch_file("case/desc.json",
                 arena_printf(&arena, &error,
                              "{tosa_file: 'test.tosa', ifm_name: ['x'], ifm_file: ['input-0.npy'],"
                              "ofm_name: ['y'], ofm_file: ['%s']}",
                              file));
}

static const char *const RUNS[] = {"run case --output-dir out",
                                   "--test_desc case/desc.json --output_dir out"};

static void assert_refused(const char *line, const char *text)
{
    ck_assert_msg(tosacheck(line) == 3 && strstr(err, text), "%s: %s%s", line, out, err);
    assert_outside_is_intact();
}

START_TEST(a_descriptor_cannot_lead_outside)
{
    shell("ln -s ../outside out/link && mkdir out/a && ln -s ../../outside/new out/a/dangling &&"
          "mkfifo out/pipe");
    const char *const refusals[][2] = {
        {"../outside/y.npy", "inside the output folder"},
        {"a/../../outside/y.npy", "inside the output folder"},
        {scratch_path("outside/y.npy"), "inside the output folder"},
        {"link/y.npy", "out/link: is a symbolic link"},
        {".//link/new/y.npy", "link: is a symbolic link"},
        {"a/dangling/y.npy", "out/a/dangling: is a symbolic link"},
        {"pipe", "out/pipe: is a pipe"},
        {"a", "out/a: is a folder"},
        {arena_printf(&arena, &error, "%0300d", 0), "File name too long"},
    };
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        describe(refusals[i][0]);
        assert_refused(RUNS[_i], refusals[i][1]);
    }
    shell("[ \"$(ls -A out | xargs)\" = 'a link pipe' ]");
}
END_TEST

START_TEST(a_link_in_an_outputs_place_is_replaced)
{
    static const char *const TARGETS[] = {"../outside/y.npy", "../outside/new", "../outside",
                                          "../pipe"};
    describe("y.npy");
    shell("mkfifo pipe");
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
        ck_assert(symlink(TARGETS[i], "out/y.npy") == 0);
        succeed(RUNS[_i]);
        shell("[ ! -L out/y.npy ] && cmp out/y.npy case/expected/result-0.npy && rm out/y.npy");
        assert_outside_is_intact();
    }
}
END_TEST

START_TEST(dump_and_gen_follow_no_links)
{
    shell("ln -s ../outside out/intermediates");
    assert_refused("run case --dump --output-dir out", "out/intermediates: is a symbolic link");
    shell("mv out/intermediates out/good");
    assert_refused("gen good.json5 --output-dir out", "is not empty");
    shell("mv out/good out/.tosacheck-unfinished");
    succeed("gen good.json5 --output-dir out");
    assert_outside_is_intact();
}
END_TEST

START_TEST(a_link_to_standard_output_stays)
{
    shell("ln -s /proc/self/fd/1 link.mlir");
    succeed("convert good.json5 --output link.mlir");
    shell("[ -L link.mlir ] && grep -q tosa.clamp stdout");
}
END_TEST

START_TEST(a_log_behind_a_standard_stream_keeps_its_text)
{
    shell("ln -s /proc/self/fd/1 out.json && ln -s /proc/self/fd/2 err.json && echo first >log &&"
          "$TOSACHECK test good.json5 --backend ref --json out.json >>log 2>summary &&"
          "$TOSACHECK convert good.json5 --output err.json 2>>log && [ -L err.json ] &&"
          "grep -q '1 passed' summary && ! grep -q '1 passed' log &&"
          "grep -qx first log && grep -q '\"tosacheck\":' log && grep -q CLAMP log");
}
END_TEST

START_TEST(convert_spares_the_descriptor)
{
    succeed("gen good.json5 --output-dir v");
    shell("cp good.json5 whole.json && sha256sum whole.json v/good/desc.json >sums");
    expect_exit("convert whole.json --output whole.json", 3, "describes the case");
    expect_exit("convert v/good --output v/good/desc.json", 3, "describes the case");
    shell("sha256sum --quiet -c sums");
}
END_TEST

/* As where the file system ignores case. */
START_TEST(two_names_for_one_file_are_refused)
{
    Arena own = {0};
    Staging staging = {.arena = &own, .folder = "out"};
    ck_assert(file_write(staging_add(&staging, "a/y", &error), (Bytes){0}, &error));
    ASSERT_FAILS(staging_add(&staging, "a//y", &error), &error, STATUS_BAD_INPUT, "another output");
    arena_release(&own);
    shell("rmdir out");
}
END_TEST

static const char *awkward_name(size_t index)
{
    static const char *const NAMES[] = {"w",  "W", "a/b", "a_b", "A_b", "a%2Fb",
                                        "..", ".", "é",   "É",   "w-2", "../../../outside/y"};
    return index < COUNT_OF(NAMES) ? NAMES[index] : arena_printf(&arena, &error, "%0300zu", index);
}

enum { NAME_COUNT = 14 };

static void assert_distinct_in_any_case(const char *find, int count)
{
    shell(arena_printf(&arena, &error, "[ $(%s | tr A-Z a-z | LC_ALL=C sort -u | wc -l) = %d ]",
                       find, count));
    assert_outside_is_intact();
}

START_TEST(tensors_get_a_file_each)
{
    const char *names = "", *tensors = "", *operators = "";
    for (size_t i = 0; i < NAME_COUNT; i++) {
        const char *name = awkward_name(i);
        names = arena_printf(&arena, &error, "%s'%s',", names, name);
        tensors = arena_printf(&arena, &error, "%s{name: '%s', type: 'INT32', shape: [1]},",
                               tensors, name);
        operators = arena_printf(&arena, &error, "%s{op: 'ABS', inputs: ['x'], outputs: ['%s']},",
                                 operators, name);
    }
    scratch_file(
        "graph.json",
        arena_printf(&arena, &error,
                     "{version: {_major: 1, _minor: 0, _patch: 0}, regions: [{name: 'main',"
                     "blocks: [{name: 'main', inputs: ['x'], outputs: [%s], operators: [%s],"
                     "tensors: [%s {name: 'x', type: 'INT32', shape: [1]}]}]}]}",
                     names, operators, tensors));
    succeed("run graph.json --dump --output-dir out");
    assert_distinct_in_any_case("find out -type f", 2 * NAME_COUNT);
    succeed("gen graph.json --dump --emit bin --output-dir v");
    assert_distinct_in_any_case("find v/graph/intermediates -type f", 2 * NAME_COUNT);
}
END_TEST

START_TEST(layers_get_a_folder_each)
{
    static const uint16_t WEIGHTS[] = {0x3f80, 0x4000, 0xbf00, 0x3e80};
    StoredTensor tensors[NAME_COUNT + 1];
    for (size_t i = 0; i <= NAME_COUNT; i++)
        tensors[i] = (StoredTensor){i < NAME_COUNT ? awkward_name(i) : "m.weight",
                                    "BF16",
                                    SHAPE(2, 2),
                                    {(const uint8_t *)WEIGHTS, sizeof WEIGHTS}};
    ASSERT_OK(safetensors_write("plain", tensors, COUNT_OF(tensors), &error), &error);
    scratch_file("config", "{dfloat11_config: {version: '0.5.0', threads_per_block: [32],"
                           "bytes_per_thread: 8, pattern_dict: {m: []}}}");
    shell("mkdir model && ln -s ../outside/new model/model.safetensors");
    ASSERT_OK(safetensors_write("m", &tensors[NAME_COUNT], 1, &error), &error);
    succeed("dfloat11 encode m --config config --output-dir model");
    /* The encoder refuses some of these names, but another's model may have them. */
    ASSERT_OK(safetensors_write("model/more.safetensors", tensors, NAME_COUNT, &error), &error);
    succeed("gen model --shapes plain --output-dir out");
    /* With "m", and without "..", which in DFloat11 is a copy of ".". */
    assert_distinct_in_any_case("find out/model -mindepth 2 -maxdepth 2 -name desc.json",
                                NAME_COUNT);
    succeed("test out");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_loop_test(tests, a_descriptor_cannot_lead_outside, 0, COUNT_OF(RUNS));
    tcase_add_loop_test(tests, a_link_in_an_outputs_place_is_replaced, 0, COUNT_OF(RUNS));
    tcase_add_test(tests, dump_and_gen_follow_no_links);
    tcase_add_test(tests, a_link_to_standard_output_stays);
    tcase_add_test(tests, a_log_behind_a_standard_stream_keeps_its_text);
    tcase_add_test(tests, convert_spares_the_descriptor);
    tcase_add_test(tests, two_names_for_one_file_are_refused);
    tcase_add_test(tests, tensors_get_a_file_each);
    tcase_add_test(tests, layers_get_a_folder_each);
}
