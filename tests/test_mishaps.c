/* Each command that writes, while an allocation fails, the disk fills or the program is killed.
 * Its folder is compared with what was there before, and with what an undisturbed run leaves.
 * The occasions are sampled, unless EVERY_MISHAP is set. */
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "formats/checksums.h"
#include "tests/programs/mishaps.h"
#include "tests/support/clamp_case.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"

enum { SAMPLES = ALLOCATOR_IS_SANITIZED ? 6 : 40, MOST_FILES = 64, KILLED = 128 + SIGKILL };

/* As an earlier file of any kind. It is also a baseline, and passes for a DFloat11 model's. */
static const char OLD[] = "format_version: 1\nentries: [] # dfloat11_config encoded_exponent\n";

static const char NETWORK[] =
    "func.func @main(%x: tensor<3000xi32>) -> (tensor<1xi32>, tensor<3000xi32>) {\n"
    "  %a = tosa.bitwise_not %x : (tensor<3000xi32>) -> tensor<3000xi32>\n"
    "  %small = tosa.reduce_max %a {axis = 0 : i32} : (tensor<3000xi32>) -> tensor<1xi32>\n"
    "  %large = tosa.clz %a : (tensor<3000xi32>) -> tensor<3000xi32>\n"
    "  return %small, %large : tensor<1xi32>, tensor<3000xi32>\n}\n";

typedef enum {
    TOGETHER, /* all files are replaced, or none */
    REPORTS,  /* each stands alone, has times in it, and may tell of the mishap */
    VECTORS,  /* they count once their manifest is there */
} Kind;

typedef struct {
    const char *line;
    const char *old[3]; /* files in the folder "out" */
    Kind kind;
    int status;
    const char *preparation;
} Command;

#define ONE_THREAD " --threads 1"
#define ONE_JOB " --jobs 1 --threads 1"
#define REPORT_FILES " --json out/r.json --junit out/r.xml --html out/r.html"
#define GENERATOR "cases/generator_bf16/"
#define GEN_NETWORK "gen net.mlir --output-dir v --jobs 1"

static const Command COMMANDS[] = {
    {"run v/net --dump --output-dir out" ONE_THREAD, {"result-0.npy"}, .preparation = GEN_NETWORK},
    {"--test_desc v/net/desc.json --output_dir out",
     {"result-0.npy", "result-1.npy"},
     .preparation = GEN_NETWORK},
    {"run cases/caffe2_residual_int8 --backend portable --output-dir out" ONE_THREAD,
     {"logits.npy", "features.npy"}},
    {"run cases/mil_attention_fp32 --output-dir out" ONE_THREAD, {"y.npy"}},
    {"run " GENERATOR "compressed --output-dir out" ONE_THREAD, {"y.npy"}},
    {"convert cases/network_int8.json5 --output out/n.mlir", {"n.mlir"}},
    {"convert cases/caffe2_branches_fp32 --output out/n.tosa", {"n.tosa"}},
    {"convert net.mlir --tosa-version 0.80 --output out/n.json", {"n.json"}},
    {"dfloat11 decode " GENERATOR "compressed/model --shapes " GENERATOR
     "plain/weights.safetensors --output out/w" ONE_THREAD,
     {"w"}},
    {"dfloat11 encode " GENERATOR "plain/weights.safetensors --config " GENERATOR
     "compressed/model/config.json --output-dir out",
     {"model.safetensors", "config.json"}},
    {"gen suite.yaml --output-dir out --jobs 1", .kind = VECTORS},
    {"gen net.mlir --emit c,mlir --output-dir out --jobs 1", .kind = VECTORS},
    {"reduce good.json5 --backend false.yaml --max-runs 3 --output-dir out" ONE_THREAD,
     .kind = VECTORS},
    {"test good.json5 suite.yaml --backend portable" REPORT_FILES ONE_JOB,
     {"r.json", "r.xml", "r.html"},
     REPORTS},
    {"test good.json5 bad.json5 --backend ref" REPORT_FILES ONE_JOB,
     {"r.json", "r.xml", "r.html"},
     REPORTS,
     1},
    {"merge shard.json" REPORT_FILES,
     {"r.json", "r.xml", "r.html"},
     REPORTS,
     .preparation = "test good.json5 --shard 1/1 --json shard.json"},
    {"test good.json5 bad.json5 --backend ref --baseline out/b --update-baseline" ONE_JOB, {"b"}},
    {"test good.json5 --backend real.yaml --baseline out/b --update-baseline" ONE_JOB, {"b"}},
};

typedef struct {
    char name[100];
    Digest digest;
    size_t size;
} File;

typedef struct {
    File files[MOST_FILES];
    size_t count;
    bool has_hidden;
} Folder;

static Error error;
static const Command *command;
static MishapPlan *plan;
static char *disturbed_program;
static Folder before, wanted, found;
static char occasion[400], printed[1 << 16];

/* The folder */

static Digest digest_without_times(Arena *arena, Bytes content)
{
    uint8_t *kept = arena_allocate(arena, content.size, 1, &error);
    size_t size = 0;
    for (size_t i = 0; i < content.size; i++)
        if (!strchr("0123456789.e-", content.data[i]))
            kept[size++] = content.data[i];
    return digest_of((Bytes){kept, size});
}

static int note_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    found.has_hidden |= path[place->base] == '.';
    if (kind != FTW_F || strstr(path, "/."))
        return 0;
    ck_assert(found.count < MOST_FILES);
    Arena arena = {0};
    Bytes content;
    ASSERT_OK(file_map(&arena, path, &content, &error), &error);
    File *file = &found.files[found.count++];
    snprintf(file->name, sizeof file->name, "%s", path);
    file->size = content.size;
    file->digest =
        command->kind == REPORTS ? digest_without_times(&arena, content) : digest_of(content);
    arena_release(&arena);
    return 0;
}

static void survey(void)
{
    found = (Folder){0};
    ck_assert(nftw("out", note_entry, 8, FTW_PHYS) == 0);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    return place->level > 0 ? remove(path) : 0;
}

static void restore(void)
{
    ck_assert(folder_create("out", &error));
    ck_assert(nftw("out", remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
    for (size_t i = 0; i < COUNT_OF(command->old) && command->old[i]; i++) {
        char path[100];
        snprintf(path, sizeof path, "out/%s", command->old[i]);
        ck_assert(file_write(path, (Bytes){(const uint8_t *)OLD, strlen(OLD)}, &error));
    }
}

static bool holds(const Folder *folder, const File *file)
{
    for (size_t i = 0; i < folder->count; i++)
        if (strcmp(folder->files[i].name, file->name) == 0)
            return strcmp(folder->files[i].digest.text, file->digest.text) == 0;
    return false;
}

static bool is_found(const Folder *folder)
{
    bool same = folder->count == found.count;
    for (size_t i = 0; same && i < found.count; i++)
        same = holds(folder, &found.files[i]);
    return same;
}

/* Running */

static void become_program(int output, rlim_t file_bytes)
{
    char *words[32] = {disturbed_program, strtok(strdup(command->line), " ")};
    for (int i = 1; words[i]; i++)
        words[i + 1] = strtok(NULL, " ");
    const struct rlimit limit = {file_bytes, file_bytes};
    if ((file_bytes == RLIM_INFINITY || setrlimit(RLIMIT_FSIZE, &limit) == 0) &&
        dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0)
        execv(disturbed_program, words);
    _exit(127);
}

/* Prints into a pipe, which the limit on files spares. */
static int run(Mishap mishap, long victim, rlim_t file_bytes)
{
    *plan = (MishapPlan){mishap, victim};
    int ends[2], status;
    ck_assert(pipe2(ends, O_CLOEXEC) == 0);
    const pid_t child = fork();
    if (child == 0)
        become_program(ends[1], file_bytes);
    close(ends[1]);
    FILE *stream = fdopen(ends[0], "r");
    printed[fread(printed, 1, sizeof printed - 1, stream)] = '\0';
    fclose(stream);
    ck_assert(waitpid(child, &status, 0) == child);
    survey();
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void expect(bool condition, const char *complaint)
{
    ck_assert_msg(condition, "%s: %s. It printed: %.1500s", occasion, complaint, printed);
}

static void set_up(void)
{
    static Arena arena;
    char *cases = realpath("conformance/tests", NULL);
    program_set_up();
    ck_assert(cases && symlink(cases, "cases") == 0);
    free(cases);
    disturbed_program = path_join(&arena, path_parent(&arena, program, &error),
                                  "tests/tosacheck-with-mishaps", &error);
    const int file = open("plan", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    ck_assert(ftruncate(file, sizeof *plan) == 0 && setenv(MISHAP_VARIABLE, "plan", 1) == 0);
    plan = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    ck_assert(plan != MAP_FAILED && close(file) == 0 && setenv("TMPDIR", ".", 1) == 0);

    scratch_file("net.mlir", NETWORK);
    clamp_case("good.json5", (ClampCase){0});
    clamp_case("bad.json5", (ClampCase){.golden = "[-2, -1, 0, 1, 2, 1]"});
    scratch_file("suite.yaml", "format_version: 1\noperators: [ABS, EXP]\ntypes: FP32\ncount: 1\n");
    scratch_file("false.yaml", "{name: npu, command: ['false'], profiles: [PRO-INT]}");
    scratch_file("real.yaml", arena_printf(&arena, &error,
                                           "{name: npu, profiles: [PRO-INT], command: ['%s', run, "
                                           "'{descriptor}', --output-dir, '{output_dir}']}",
                                           program));
}

/* Runs it undisturbed, and returns how many occasions it has for the mishap. */
static long rehearse(int index, Mishap mishap)
{
    command = &COMMANDS[index];
    if (command->preparation)
        succeed(command->preparation);
    restore();
    survey();
    before = found;
    snprintf(occasion, sizeof occasion, "%s", command->line);
    expect(run(mishap, 0, RLIM_INFINITY) == command->status, "it fails undisturbed");
    expect(plan->occasions > 0 && !found.has_hidden, "it counts nothing, or leaves hidden files");
    wanted = found;
    return plan->occasions;
}

static long stride(long count)
{
    return getenv("EVERY_MISHAP") ? 1 : 1 + count / SAMPLES;
}

/* Judging */

static bool is_whole_report(const char *path)
{
    const char *extension = strrchr(path, '.'), *text = file_text(path);
    if (strcmp(extension, ".json") == 0)
        return json_file(path);
    const char *end = strcmp(extension, ".xml") == 0 ? "</testsuites>\n" : "</html>\n";
    return strlen(text) > strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

static void expect_old_or_new(int status)
{
    expect(found.count >= before.count, "a file is lost");
    for (const File *file = found.files; file < found.files + found.count; file++)
        expect(holds(&before, file) || holds(&wanted, file) ||
                   (command->kind == REPORTS && status != 0 && is_whole_report(file->name)),
               "a file is neither the old nor the new one");
}

static void expect_no_false_vectors(void)
{
    if (access("out/" CHECKSUMS_NAME, F_OK) == 0)
        shell("cd out && sha256sum --quiet --strict -c " CHECKSUMS_NAME);
    else if (found.count > 0 && tosacheck("test out") != 3)
        expect(access("out/desc.json", F_OK) == 0 && found.count == wanted.count - 1,
               "unfinished vectors are tested");
}

/* Unless it could do without, it says why it failed, and exits as for trouble. */
static void expect_clean_end(int status, const char *cause)
{
    if (status == 1 && strstr(printed, "FAIL bad.json5")) /* which outweighs any trouble */
        status = command->status == 1 ? 1 : 3;
    expect(status == command->status || status == 3, "the exit status is wrong");
    expect(!strstr(printed, "Sanitizer") && !strstr(printed, "runtime error"), "it is unsound");
    if (status == 3)
        expect(strcasestr(printed, cause), "the cause is not named");
    if (command->kind == VECTORS && status == 3) {
        expect_no_false_vectors();
    } else if (strncmp(command->line, "reduce", 6) == 0 && !is_found(&wanted)) {
        expect_no_false_vectors(); /* it took a smaller case for one that does not fail */
        expect(tosacheck("test out --backend false.yaml") == 1, "the reduced case does not fail");
    } else if (command->kind == REPORTS && status != 0) {
        expect_old_or_new(status);
    } else {
        expect(is_found(status == 3 ? &before : &wanted),
               status == 3 ? "it failed, but changed files" : "it succeeded with other files");
    }
}

START_TEST(an_allocation_fails)
{
    const long count = rehearse(_i, MISHAP_ALLOCATION);
    long failures = 0;
    for (long victim = count; victim > 0; victim -= stride(count)) {
        snprintf(occasion, sizeof occasion, "%s, allocation %ld", command->line, victim);
        restore();
        const int status = run(MISHAP_ALLOCATION, victim, RLIM_INFINITY);
        expect_clean_end(status, "memory");
        failures += status == 3;
    }
    ck_assert_int_gt(failures, 0);
}
END_TEST

START_TEST(the_disk_is_full)
{
    const long count = rehearse(_i, MISHAP_DISK);
    for (long victim = count; victim > 0; victim -= stride(count)) {
        snprintf(occasion, sizeof occasion, "%s, disk call %ld", command->line, victim);
        restore();
        expect_clean_end(run(MISHAP_DISK, victim, RLIM_INFINITY), "No space left");
        expect(!found.has_hidden || command->kind == VECTORS, "it leaves hidden files");
    }
}
END_TEST

START_TEST(a_file_cannot_grow)
{
    rehearse(_i, MISHAP_DISK);
    size_t largest = 0;
    for (size_t i = 0; i < wanted.count; i++)
        if (!holds(&before, &wanted.files[i]) && wanted.files[i].size > largest)
            largest = wanted.files[i].size;
    /* Times make a report's size vary. */
    const rlim_t limits[] = {0, largest / 2, largest - (command->kind == REPORTS ? 100 : 1)};
    for (size_t i = 0; largest > 0 && i < COUNT_OF(limits); i++) {
        snprintf(occasion, sizeof occasion, "%s, %zu bytes", command->line, (size_t)limits[i]);
        restore();
        const int status = run(MISHAP_DISK, 0, limits[i]);
        expect(status != 0 && strstr(printed, "File too large"), "the failure is not reported");
        expect_clean_end(status, "File too large");
        expect(!found.has_hidden, "it leaves hidden files");
    }
}
END_TEST

START_TEST(the_program_is_killed)
{
    const long count = rehearse(_i, MISHAP_KILL);
    long kills = 0;
    for (long victim = count; victim > 0; victim -= stride(count)) {
        snprintf(occasion, sizeof occasion, "%s, kill %ld", command->line, victim);
        restore();
        const int status = run(MISHAP_KILL, victim, RLIM_INFINITY);
        if (status != KILLED) /* but a worker, whose backend seems to have crashed */
            continue;
        kills++;
        expect_old_or_new(0);
        if (command->kind == VECTORS)
            expect_no_false_vectors();
        if (strncmp(command->line, "gen", 3) == 0)
            expect(run(MISHAP_KILL, 0, RLIM_INFINITY) == 0 && is_found(&wanted) &&
                       !found.has_hidden,
                   "a second run does not finish the work");
    }
    ck_assert_int_gt(kills, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_loop_test(tests, an_allocation_fails, 0, COUNT_OF(COMMANDS));
    tcase_add_loop_test(tests, the_disk_is_full, 0, COUNT_OF(COMMANDS));
    if (!THREADS_ARE_SANITIZED) /* it writes a file of its own before main, and dies of the limit */
        tcase_add_loop_test(tests, a_file_cannot_grow, 0, COUNT_OF(COMMANDS));
    tcase_add_loop_test(tests, the_program_is_killed, 0, COUNT_OF(COMMANDS));
}
