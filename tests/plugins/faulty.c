/* A plugin for CLAMP of INT8 to [-2, 2], with the fault that $FAULT names. */
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <tosacheck/backend.h>
#include <unistd.h>

static int has_fault(const char *name)
{
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

/* Notes the parent of each process that loads it. */
__attribute__((constructor)) static void note_process(void)
{
    FILE *file = fopen("loaded-by", "ae");
    if (file) {
        fprintf(file, "%d\n", getppid());
        fclose(file);
    }
    if (has_fault("dies-on-load"))
        abort();
}

static tc_status compile(const tc_backend_graph *graph, void **compiled, tc_error *error)
{
    const tc_block *block = graph->blocks[0];
    *compiled = NULL;
    snprintf(error->message, sizeof error->message, "no, thanks");
    if (has_fault("declines"))
        return TC_UNSUPPORTED;
    struct rlimit cap;
    if (has_fault("needs-all-memory") &&
        (getrlimit(RLIMIT_DATA, &cap) != 0 || cap.rlim_cur < cap.rlim_max))
        return TC_LIMIT;
    const int is_legal = block->inputs[0]->tensor.type == block->outputs[0]->tensor.type;
    return is_legal || has_fault("accepts-all") ? TC_OK : TC_ILLEGAL;
}

static void break_down(void)
{
    fputs("last words\n", stderr);
    if (has_fault("aborts"))
        abort();
    if (has_fault("exits"))
        _exit(0);
    while (has_fault("hangs"))
        pause();
}

static tc_status run(void *compiled, const tc_tensor *inputs, size_t input_count,
                     const tc_tensor *outputs, size_t output_count, tc_error *error)
{
    (void)compiled, (void)input_count, (void)output_count, (void)error;
    break_down();
    if (has_fault("has-a-limit"))
        return TC_LIMIT;
    int8_t *input = inputs->data, *output = outputs->data;
    for (size_t i = 0; i < inputs->size - (size_t)has_fault("stops-short"); i++)
        output[i] = (int8_t)(input[i] < -2 ? -2 : input[i] > 2 ? 2 : input[i]);
    if (has_fault("overruns"))
        output[outputs->size] = 0;
    if (has_fault("underruns"))
        output[-1] = 0;
    if (has_fault("changes-input"))
        input[0]++;
    if (has_fault("rounds-upward"))
        fesetround(FE_UPWARD);
    return has_fault("bad-status") ? (tc_status)-1 : TC_OK;
}

const tc_backend *tc_backend_describe(uint32_t host_abi)
{
    static const char *const PROFILES[] = {"PRO-INT", NULL},
                             *const MISSPELT[] = {"EXT-INT61", NULL},
                             *const VARIABLE[] = {"EXT-VARIABLE", NULL};
    static tc_backend backend = {.name = "faulty", .profiles = PROFILES, .compile = compile};
    backend.abi = host_abi + (uint32_t)has_fault("too-new");
    backend.run = has_fault("cannot-run") ? NULL : run;
    if (has_fault("misspelt") || has_fault("cannot-reset"))
        backend.extensions = has_fault("misspelt") ? MISSPELT : VARIABLE;
    return has_fault("nothing") ? NULL : &backend;
}
