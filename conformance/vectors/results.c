#include "conformance/vectors/results.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "formats/npy.h"
#include "formats/raw.h"
#include "formats/text.h"

/* The file that may hold the exit status of whatever ran the case, and the statuses it can give. */
#define STATUS_NAME "status"
enum { RAN = 0, REFUSED = 2, NOT_SUPPORTED = 77 };
static const long UNSTATED = LONG_MIN; /* too long to be read from the file */

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static bool read_status(Arena *arena, const char *folder, long *status, Error *error)
{
    *status = UNSTATED;
    const char *path = path_join(arena, folder, STATUS_NAME, error);
    if (!path || !exists(path))
        return path != NULL;
    enum { MOST_BYTES = 15 };
    Bytes content;
    if (!text_read_file(arena, path, &content, error))
        return false;
    char text[MOST_BYTES + 1] = "", *end;
    if (content.size <= MOST_BYTES)
        memcpy(text, content.data, content.size);
    *status = strtol(text, &end, 10);
    end += strspn(end, " \t\r\n");
    return (isdigit((unsigned char)text[*text == '-']) && end == text + content.size) ||
           FAIL(error, STATUS_BAD_INPUT, "%s: must hold only an exit status, such as 0 or 2", path);
}

/* Where one output's result may be. */
typedef struct {
    const char *npy, *raw;
} ResultFiles;

static bool result_files(Arena *arena, const char *folder, const char *name, ResultFiles *files,
                         Error *error)
{
    const char *dot = strrchr(name, '.');
    const size_t stem = dot && strcmp(dot, ".npy") == 0 ? (size_t)(dot - name) : strlen(name);
    const char *raw_name = arena_printf(arena, error, "%.*s.bin", (int)stem, name);
    files->npy = path_join(arena, folder, name, error);
    files->raw = raw_name ? path_join(arena, folder, raw_name, error) : NULL;
    return files->npy && files->raw;
}

/* Fails if a result would be the stored output itself. Arm's folders keep theirs just where a run
 * in the same folder writes. */
static bool check_not_stored(Case *test, const char *name, const ResultFiles *result, Error *error)
{
    const char *folder = path_join(&test->arena, test->folder, CASE_GOLDENS_NAME, error);
    ResultFiles stored;
    if (!folder || !result_files(&test->arena, folder, name, &stored, error) ||
        (!exists(stored.npy) && !result_files(&test->arena, test->folder, name, &stored, error)))
        return false;
    const bool is_npy = path_is_same_file(result->npy, stored.npy);
    return (!is_npy && !path_is_same_file(result->raw, stored.raw)) ||
           FAIL(error, STATUS_BAD_INPUT,
                "%s: is the case's own expected output; keep results in another folder",
                is_npy ? result->npy : result->raw);
}

static bool read_result(const ResultFiles *files, const Value *value, Tensor *tensor, Error *error)
{
    const bool has_npy = exists(files->npy), has_raw = exists(files->raw);
    if (has_npy && has_raw)
        return FAIL(error, STATUS_BAD_INPUT, "%s and %s both exist; keep one", files->npy,
                    files->raw);
    if (!has_npy && !has_raw)
        return FAIL(error, STATUS_BAD_INPUT, "no result: neither %s nor %s exists", files->npy,
                    basename(files->raw));
    if (has_raw)
        return raw_read_bytes(files->raw, tensor, error);
    return is_unsigned_result(value) ? npy_read_signless(files->npy, tensor, error)
                                     : npy_read(files->npy, tensor, error);
}

/* Replaces the tensor by its result. What is wrong with the result itself becomes `fault`. */
static bool take_result(Case *test, const char *folder, const char *name, const Value *value,
                        Tensor *tensor, Finding *fault)
{
    Error error;
    ResultFiles files;
    if (!result_files(&test->arena, folder, name, &files, &error) ||
        !check_not_stored(test, name, &files, &error)) {
        *fault = finding_untested(&error);
        return false;
    }
    tensor->data = NULL;
    if (read_result(&files, value, tensor, &error) &&
        arena_defer(&test->arena, free, tensor->data, &error))
        return true;
    *fault = result_lacks_room(tensor, &error)
                 ? finding_untested(&error)
                 : finding_of(VERDICT_WRONG, "output '%s': %s", value->name, error.message);
    return false;
}

static Finding judge_files(Judge *judge, const char *folder)
{
    Case *test = &judge->test;
    const ValueList *values = &graph_main(test->graph)->outputs;
    Error error;
    Finding fault;
    Tensor **outputs =
        arena_allocate(&test->arena, test->invocations.count, sizeof(Tensor *), &error);
    for (size_t i = 0; outputs && i < test->invocations.count; i++) {
        /* An output that the descriptor does not ask for stays the reference's. */
        outputs[i] =
            arena_copy(&test->arena, judge->expected[i], values->count, sizeof(Tensor), &error);
        if (!outputs[i])
            return finding_untested(&error);
        for (size_t k = 0; k < values->count; k++) {
            const char *name = test->invocations.items[i].output_files[k];
            if (name && !take_result(test, folder, name, values->items[k], &outputs[i][k], &fault))
                return fault;
        }
    }
    return outputs ? judge_outputs(judge, outputs) : finding_untested(&error);
}

static Finding judge_illegal(const char *folder, long status)
{
    if (status == REFUSED)
        return finding_of(VERDICT_REJECTED, "%s", "");
    if (status == RAN)
        return finding_of(VERDICT_ACCEPTED_ILLEGAL, "the graph is illegal, but its status is 0");
    return finding_of(VERDICT_WRONG,
                      "no result: the graph is illegal, so %s/" STATUS_NAME " must hold 2", folder);
}

Finding results_judge(Judge *judge, const char *folder)
{
    /* A level may be what makes it so, although the reference ran it without one. */
    if (judge->test.expected_status == STATUS_UNPREDICTABLE)
        return finding_of(VERDICT_UNPREDICTABLE, "the case says that the graph is unpredictable");
    Error error;
    long status;
    if (!read_status(&judge->test.arena, folder, &status, &error))
        return error.is_shortage ? finding_untested(&error)
                                 : finding_of(VERDICT_WRONG, "%s", error.message);
    if (status == NOT_SUPPORTED)
        return finding_of(VERDICT_UNSUPPORTED, "its status is 77");
    if (status != UNSTATED && status != RAN && status != REFUSED)
        return finding_of(VERDICT_CRASH, "its status is %ld", status);
    if (!judge->expected)
        return judge_illegal(folder, status);
    return status == REFUSED
               ? finding_of(VERDICT_REFUSED_LEGAL, "the graph is valid, but its status is 2")
               : judge_files(judge, folder);
}
