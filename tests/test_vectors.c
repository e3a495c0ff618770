/* gen and verify, as a user runs them. The expected values are worked out by hand; sha256sum checks
 * the manifest. */
#include <unistd.h>

#include "base/memory.h"
#include "tests/support/clamp_case.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"

/* y is a variable's value, which starts as 5 and is then the last input. */
static const char DELAY[] =
    "{format_version: 1, graph: {version: {_major: 1, _minor: 0, _patch: 0},"
    " regions: [{name: 'main', blocks: [{name: 'main', inputs: ['x'], outputs: ['y'],"
    "  operators: [{op: 'IDENTITY', inputs: ['v'], outputs: ['y']},"
    "              {op: 'IDENTITY', inputs: ['x'], outputs: ['v']}],"
    "  tensors: [{name: 'x', type: 'INT8', shape: [1]}, {name: 'y', type: 'INT8', shape: [1]},"
    "   {name: 'v', type: 'INT8', shape: [1], variable: true, variable_name: 'v', data: [5]}]}]}]},"
    " invocations: [{inputs: {x: [7]}, outputs: {y: [5]}}, {inputs: {x: [9]}, outputs: {y: [7]}}]}";

/* UINT8 200 less its zero point of 128 is 72, which becomes UINT8 200 again. */
static const char UNSIGNED[] =
    "{format_version: 1, graph: {version: {_major: 0, _minor: 70, _patch: 0},"
    " regions: [{name: 'main', blocks: [{name: 'main', inputs: ['x'], outputs: ['y'], operators: ["
    "  {op: 'RESCALE', inputs: ['x'], outputs: ['t'], attribute_type: 'RescaleAttribute',"
    "   attribute: {input_zp: 128, multiplier: [16384], shift: [14]}},"
    "  {op: 'RESCALE', inputs: ['t'], outputs: ['y'], attribute_type: 'RescaleAttribute',"
    "   attribute: {output_zp: 128, multiplier: [16384], shift: [14]}}],"
    "  tensors: [{name: 'x', type: 'UINT8', shape: [1]}, {name: 't', type: 'INT8', shape: [1]},"
    "            {name: 'y', type: 'UINT8', shape: [1]}]}]}]},"
    " inputs: {x: [200]}, outputs: {y: [200]}}";

/* Vectors in v/, and right results for them in r/. */
static void set_up(void)
{
    program_set_up();
    shell("rm -rf ./*");
    clamp_case("cases/int/good.json5", (ClampCase){0});
    clamp_case("cases/float.json5", (ClampCase){.type = "FP32"});
    clamp_case("cases/illegal.json5", (ClampCase){.output_type = "INT16", .status = "illegal"});
    scratch_file("cases/delay.json5", DELAY);
    scratch_file("model.json", clamp_graph((ClampCase){0}));
    succeed("gen cases --output-dir v --emit bin");
    succeed("run cases/float.json5 --output-dir out");
    scratch_file("r/illegal/status", "2\r\n");
    scratch_file("r/delay/result-0.bin", "\x05");
    scratch_file("r/delay/result-0-run2.bin", "\x07");
    shell("mkdir -p r/float r/int/good && mv out/y.npy r/float/result-0.npy &&"
          "printf '\\376\\377\\0\\1\\2\\0' >r/int/good/result-0.bin");
}

START_TEST(vectors_are_cases_with_a_manifest)
{
    shell("cd v && sha256sum --quiet --strict -c manifest.sha256 &&"
          "find . -type f ! -name manifest.sha256 | cut -c3- | LC_ALL=C sort >../files &&"
          "tail -n +2 manifest.sha256 | cut -c67- | cmp - ../files");
    shell("cmp v/int/good/expected/result-0.bin r/int/good/result-0.bin");
    json_object *delay = json_file("v/delay/desc.json");
    ck_assert_str_eq(json_at(delay, "/ifm_file/0"), "input-0.npy");
    ck_assert_str_eq(json_at(delay, "/invocations/1/ofm_file/0"), "result-0-run2.npy");
    ck_assert_str_eq(json_at(json_file("v/illegal/desc.json"), "/expected_failure"), "true");
    succeed("test v --backend ref");
    ASSERT_CONTAINS(out, "4 passed, 0 failed, 0 skipped");
    succeed("run v/int/good/test.json --output-dir out");
}
END_TEST

START_TEST(bytes_depend_on_neither_jobs_nor_folders)
{
    shell("mkdir elsewhere empty && cp -r cases elsewhere/other");
    succeed("gen elsewhere/other --output-dir empty --emit bin --jobs 1");
    shell("diff -r v empty");
}
END_TEST

START_TEST(floats_bind_the_reference_only_in_our_vectors)
{
    shell("cp -r v/float ours && cp ours/input-0.npy ours/expected/result-0.npy &&"
          "cp -r ours arms && sed -i 's/tosacheck:format_version=1/other/' arms/desc.json");
    ck_assert_int_eq(tosacheck("test ours --backend ref"), 1);
    succeed("test arms --backend ref --backend portable");
    ASSERT_CONTAINS(out, "do not bind the reference");
    shell("rm -r ours/expected");
    ck_assert_int_eq(tosacheck("test ours"), 3);
}
END_TEST

START_TEST(a_model_takes_a_seed_and_a_version)
{
    succeed("gen model.json --output-dir a --seed 1 --emit mlir");
    succeed("gen model.json --output-dir b --seed 2 --tosa-version 0.60");
    succeed("gen model.json --output-dir c --seed 1 --tosa-version 1.0");
    shell("cmp a/model/input-0.npy c/model/input-0.npy && grep -q tosa.clamp a/model/test.mlir");
    ck_assert_str_eq(json_at(json_file("b/model/test.json"), "/version/_minor"), "60");
    succeed("gen model.json --output-dir d --seed 2 --tosa-version 1.0");
    shell("! cmp -s c/model/input-0.npy d/model/input-0.npy");
    succeed("test a b c");
}
END_TEST

START_TEST(conversion_keeps_unsigned_bits_and_layers_are_written)
{
    scratch_file("unsigned.json5", UNSIGNED);
    succeed("gen unsigned.json5 --output-dir u --tosa-version 1.0 --dump --emit hex --emit c");
    ASSERT_CONTAINS(file_text("u/unsigned/expected/result-0.hex"),
                    "INT8 [1]: 1 words of 8 bits\nc8");
    ASSERT_CONTAINS(file_text("u/unsigned/intermediates/t.h"), "intermediates_t[1] = {\n    72,");
    succeed("gen unsigned.json5 --output-dir old");
    succeed("run old/unsigned --output-dir out");
    succeed("verify u/unsigned --results out"); /* which holds 200, not -56 */
}
END_TEST

START_TEST(what_was_there_stays)
{
    shell("cp -r v before");
    succeed("gen cases --output-dir v --emit bin");
    ASSERT_CONTAINS(out, "found the same 4 cases in v");
    ck_assert_int_eq(tosacheck("gen cases --output-dir v"), 3);
    ASSERT_CONTAINS(err, "holds other vectors");
    shell("diff -r v before && echo >>v/float/test.json");
    ck_assert_int_eq(tosacheck("gen cases --output-dir v --emit bin"), 3);
    ASSERT_CONTAINS(err, "damaged");
    ck_assert_int_eq(tosacheck("gen cases --output-dir r"), 3);
    ASSERT_CONTAINS(err, "is not empty");
}
END_TEST

START_TEST(unfinished_vectors_are_refused_and_then_cleared)
{
    shell("mkdir killed && cp -r v killed/.tosacheck-unfinished");
    ck_assert_int_eq(tosacheck("test killed"), 3);
    ASSERT_CONTAINS(err, "has not finished");
    succeed("gen cases --output-dir killed --emit bin");
    shell("diff -r v killed");
}
END_TEST

static const struct {
    const char *line;
    int status;
    const char *complaint;
} REFUSALS[] = {
    {"gen cases", 3, "needs --output-dir"},
    {"gen cases --output-dir new --filter none", 3, "leave none of the 5 cases"},
    {"gen cases --output-dir new --emit c,elf", 3, "not 'elf'"},
    {"gen cases --output-dir new --emit mlir --tosa-version 0.80", 3, "MLIR has only TOSA 1.0"},
    {"gen cases --output-dir new", 3, "case wrong: output 'y'"},
    {"gen cases/delay.json5 --output-dir new --tosa-version 0.60", 3, "no faithful form"},
    {"gen illegal.json --output-dir new", 2, "illegal graph"},
    {"gen model.json --output-dir model.json", 3, "Not a directory"},
    {"verify v", 3, "needs --results"},
    {"verify v --results new", 3, "not a folder of results"},
    {"verify model.json --results r", 3, "could not be read"},
    {"test cases --tosa-version 0.80", 3, "applies only to suites"},
};

START_TEST(a_refusal_leaves_nothing)
{
    clamp_case("cases/wrong.json5", (ClampCase){.golden = "[0, 0, 0, 0, 0, 0]"});
    scratch_file("illegal.json", clamp_graph((ClampCase){.output_type = "INT16"}));
    ck_assert_int_eq(tosacheck(REFUSALS[_i].line), REFUSALS[_i].status);
    ASSERT_CONTAINS(err, REFUSALS[_i].complaint);
    ck_assert(access("new", F_OK) != 0);
}
END_TEST

START_TEST(right_results_pass)
{
    succeed("verify v --results r --json report.json --exact");
    ASSERT_CONTAINS(out, "4 passed, 0 failed, 0 skipped");
    json_object *report = json_file("report.json");
    ck_assert_str_eq(report_verdicts(report),
                     "results=exact results=exact results=rejected results=exact");
    ck_assert_str_eq(json_at(report, "/cases/3/id"), "int/good");
    succeed("verify v/int --results r/int");
    succeed("verify v/delay/desc.json --results r/delay");
    succeed("verify v --results r --filter int");
    ASSERT_CONTAINS(out, "1 passed, 0 failed, 0 skipped");
    shell("cp -r r/. v && sed -i 's/$/\\r/' v/manifest.sha256");
    succeed("verify v --results v");
}
END_TEST

#define VERIFY "verify v --results r"
#define AS_ARM                                                                          \
    "mkdir arm && cp v/float/*.* v/float/expected/*.npy arm && sed -i s/tosacheck:/x/ " \
    "arm/desc.json"

static const struct {
    const char *damage, *line;
    int status;
    const char *complaint;
} FAULTS[] = {
    {"printf '\\5' >r/delay/result-0-run2.bin", VERIFY, 1, "wrong: invocation 2"},
    {"cp v/float/input-0.npy r/float/result-0.npy", VERIFY, 1, "float [results] wrong"},
    {"rm r/delay/result-0-run2.bin", VERIFY, 1, "no result"},
    {"rm -r r/*", VERIFY, 1, "0 passed, 4 failed"},
    {"truncate -s 5 r/int/good/result-0.bin", VERIFY, 1, "has 5 bytes, but INT8 [2, 3] takes 6"},
    {"truncate -s 7 r/int/good/result-0.bin", VERIFY, 1, "has 7 bytes"},
    {"truncate -s -1 r/float/result-0.npy", VERIFY, 1, "float [results] wrong"},
    {"cp v/float/expected/result-0.bin r/float", VERIFY, 1, "both exist"},
    {"echo 0 >r/illegal/status", VERIFY, 1, "accepted-illegal"},
    {"rm r/illegal/status", VERIFY, 1, "must hold 2"},
    {": >r/float/status", VERIFY, 1, "only an exit status"},
    {"echo 2 >r/float/status", VERIFY, 1, "refused-legal"},
    {"echo 139 >r/float/status", VERIFY, 1, "crash"},
    {"echo -1 >r/float/status", VERIFY, 1, "crash: its status is -1"},
    {"printf '\\357\\273\\2772\\r\\n' >r/illegal/status", VERIFY, 0, "4 passed"},
    {"echo 77 >r/float/status", VERIFY, 0, "3 passed, 0 failed, 1 skipped"},

    {"echo >>v/float/test.json", VERIFY, 3, "no longer matches"},
    {"echo >>v/int/good/desc.json", "verify v/int/good --results r/int/good", 3,
     "no longer matches"},
    {"rm -r v/int", VERIFY, 3, "ERROR int/good"},
    {"rm -r v/int/good", "verify v/int --results r/int", 3, "is lost"},
    {"rm -r v/delay", "test v", 3, "is lost"},
    {"mkdir all && mv v all && rm -r all/v/*/ && cp -r cases all", "test all", 3, "is lost"},
    {"rm v/manifest.sha256", VERIFY, 3, "no manifest.sha256 above it"},
    {"rm -r v/int && sed -i 1d v/manifest.sha256", "test v", 3, "has lost its first line"},
    {"rm -r v/int && : >v/manifest.sha256", "test v", 3, "has lost its first line"},
    {": >cases/manifest.sha256", "test cases --backend ref", 0, "4 passed"},
    {"rm -r v/int && sed -i /int.good/d v/manifest.sha256", VERIFY, 3, "is damaged"},
    {"sed -i '2s/  /  ..\\//' v/manifest.sha256", VERIFY, 3, "line 2"},
    {"sed -i '1s/version 1/version 2/' v/manifest.sha256", VERIFY, 3, "is newer"},
    {"cp -r v/float new && sed -i s/version=1/version=2/ new/desc.json", "test new", 3, "is newer"},

    {":", "verify v/float --results v/float/expected", 3, "own expected output"},
    {"ln -sf ../../v/delay/expected/result-0.bin r/delay", VERIFY, 3, "own expected output"},
    {":", "verify v --results v", 1, "0 passed, 4 failed"},
    {AS_ARM, "verify arm --results arm", 3, "own expected output"},
    {AS_ARM, "verify arm --results r/float", 0, "1 passed"},
};

START_TEST(no_fault_passes_silently)
{
    shell(FAULTS[_i].damage);
    ck_assert_int_eq(tosacheck(FAULTS[_i].line), FAULTS[_i].status);
    ck_assert_msg(strstr(out, FAULTS[_i].complaint) || strstr(err, FAULTS[_i].complaint), "%s%s",
                  out, err);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, vectors_are_cases_with_a_manifest);
    tcase_add_test(tests, bytes_depend_on_neither_jobs_nor_folders);
    tcase_add_test(tests, floats_bind_the_reference_only_in_our_vectors);
    tcase_add_test(tests, a_model_takes_a_seed_and_a_version);
    tcase_add_test(tests, conversion_keeps_unsigned_bits_and_layers_are_written);
    tcase_add_test(tests, what_was_there_stays);
    tcase_add_test(tests, unfinished_vectors_are_refused_and_then_cleared);
    tcase_add_loop_test(tests, a_refusal_leaves_nothing, 0, COUNT_OF(REFUSALS));
    tcase_add_test(tests, right_results_pass);
    tcase_add_loop_test(tests, no_fault_passes_silently, 0, COUNT_OF(FAULTS));
}
