/* Times one convolution in each type beside oneDNN. Usage: bench [native|TIER].
 * Exits 1 if an output is wrong or a target is missed. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "bench/peak.h"
#include "bench/workload.h"

enum { ROUNDS = 101 };
enum { ROW_INT8, ROW_INT48, ROW_FP32, ROW_BF16, ROW_COUNT };

static const struct {
    const char *name;
    Types types;
    int peer_row;  /* whose oneDNN time is the measure */
    double target; /* at most this many times that time */
} ROWS[ROW_COUNT] = {
    [ROW_INT8] = {"INT8", {DTYPE_INT8, DTYPE_INT8, DTYPE_INT32, DTYPE_INT32}, ROW_INT8, 1.5},
    [ROW_INT48] = {"INT48", {DTYPE_INT16, DTYPE_INT8, DTYPE_INT48, DTYPE_INT48}, ROW_INT8, 4},
    [ROW_FP32] = {"FP32", {DTYPE_FP32, DTYPE_FP32, DTYPE_FP32, DTYPE_FP32}, ROW_FP32, 1.5},
    [ROW_BF16] = {"BF16", {DTYPE_BF16, DTYPE_BF16, DTYPE_FP32, DTYPE_BF16}, ROW_FP32, 1.5},
};

typedef struct {
    Tier tier;
    Workload workloads[ROW_COUNT];
    /* Milliseconds, by round. */
    double ours[ROW_COUNT][ROUNDS], peers[ROW_COUNT][ROUNDS], separate[ROUNDS], fused[ROUNDS];
} Bench;

static double milliseconds(void)
{
    return 1e3 * clock_seconds();
}

static int compare_times(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static double median(double times[ROUNDS])
{
    qsort(times, ROUNDS, sizeof *times, compare_times);
    return times[ROUNDS / 2];
}

static bool run_ours(Workload *workload, Error *error)
{
    return runtime_run(workload->program, &workload->input, &workload->output, error);
}

static bool run_peer(Workload *workload, Error *error)
{
    return ONEDNN.run(workload->peer, error);
}

/* The first of two runs warms the caches. */
static bool time_run(bool (*run)(Workload *, Error *), Workload *workload, double *time,
                     Error *error)
{
    if (!run(workload, error))
        return false;
    const double start = milliseconds();
    const bool ran = run(workload, error);
    *time = milliseconds() - start;
    return ran;
}

static double time_loop(void (*loop)(void))
{
    const double start = milliseconds();
    loop();
    return milliseconds() - start;
}

/* Everything takes its turn in each round, so that a busy spell slows all alike. */
static bool measure(Bench *bench, Error *error)
{
    const PeakLoops *peak = &PEAK_LOOPS[bench->tier];
    for (int round = 0; round < ROUNDS; round++) {
        for (int row = 0; row < ROW_COUNT; row++) {
            Workload *workload = &bench->workloads[row];
            if (!time_run(run_ours, workload, &bench->ours[row][round], error) ||
                (workload->peer && !time_run(run_peer, workload, &bench->peers[row][round], error)))
                return false;
        }
        bench->separate[round] = peak->fused ? time_loop(peak->separate) : 1;
        bench->fused[round] = peak->fused ? time_loop(peak->fused) : 1;
    }
    return true;
}

/* Without VNNI, oneDNN's INT8 saturates: it computes something else, and so sets no target. */
static bool peer_is_comparable(const Bench *bench, int row)
{
    return ROWS[row].peer_row == ROW_FP32 || bench->tier == TIER_AVX512;
}

static bool check_outputs(const Bench *bench, Error *error)
{
    for (int row = 0; row < ROW_COUNT; row++) {
        const Workload *workload = &bench->workloads[row];
        if (!workload_check(workload, error) || (workload->peer && peer_is_comparable(bench, row) &&
                                                 !workload_check_peer(workload, error)))
            return false;
    }
    return true;
}

/* Returns false for a missed target. */
static bool print_row(Bench *bench, int row, double peak_ratio)
{
    const int peer_row = ROWS[row].peer_row;
    const double ours = median(bench->ours[row]);
    printf("%-6s %9.3f", ROWS[row].name, ours);
    if (!ONEDNN.name) {
        printf("\n");
        return true;
    }
    const double peer = median(bench->peers[peer_row]);
    printf(" %9.3f %s %6.2f", peer, ROWS[peer_row].name, ours / peer);
    if (bench->tier == TIER_PORTABLE || !peer_is_comparable(bench, row)) {
        printf("    none\n");
        return true;
    }
    const double target = ROWS[row].target * (row == ROW_FP32 && peak_ratio > 1 ? peak_ratio : 1);
    const bool is_met = ours / peer <= target;
    printf(" %7.2f  %s\n", target, is_met ? "met" : "MISSED");
    return is_met;
}

static bool report(Bench *bench, Error *error)
{
    const double peak_ratio = median(bench->separate) / median(bench->fused);
    printf("CONV2D %dx%d, 1x%dx%dx%d to %d channels, one thread, medians of %d\n", KERNEL_SIZE,
           KERNEL_SIZE, IMAGE_SIZE, IMAGE_SIZE, CHANNELS, CHANNELS, ROUNDS);
    printf("Backend: %s%s. Every output has the reference's bits.\n", tier_name(bench->tier),
           bench->tier == tier_native() ? " (native)" : "");
    if (ONEDNN.name)
        printf("Peer: %s, limited to the same instruction set.\n", ONEDNN.name);
    else
        printf("oneDNN is missing (Debian: libdnnl-dev), so no target is checked.\n");
    if (PEAK_LOOPS[bench->tier].fused)
        printf("At peak, a multiply and an add take %.2f times as long as an FMA.\n", peak_ratio);

    printf("\n%-6s %9s%s\n", "type", "ours, ms",
           ONEDNN.name ? "     oneDNN, ms  ratio  target" : "");
    int missed = 0;
    for (int row = 0; row < ROW_COUNT; row++)
        missed += !print_row(bench, row, peak_ratio);
    return missed == 0 || FAIL(error, STATUS_LIMIT, "targets missed: %d", missed);
}

static bool choose_tier(const char *name, Tier *chosen, Error *error)
{
    *chosen = tier_native();
    for (Tier tier = 0; tier < TIER_COUNT; tier++) {
        if (strcmp(name, tier_name(tier)) == 0) {
            *chosen = tier;
            return true;
        }
    }
    return strcmp(name, "native") == 0 ||
           FAIL(error, STATUS_BAD_INPUT, "the runtime has no backend '%s'", name);
}

int main(int argc, char **argv)
{
    static Bench bench;
    Error error;
    bool ok = choose_tier(argc > 1 ? argv[1] : "native", &bench.tier, &error) &&
              (!ONEDNN.name || ONEDNN.start(bench.tier, &error));
    for (int row = 0; ok && row < ROW_COUNT; row++)
        ok = workload_create(&bench.workloads[row], ROWS[row].types, bench.tier,
                             ONEDNN.name && ROWS[row].peer_row == row, &error);
    ok = ok && measure(&bench, &error) && check_outputs(&bench, &error) && report(&bench, &error);
    for (int row = 0; row < ROW_COUNT; row++)
        workload_destroy(&bench.workloads[row]);
    if (!ok)
        fprintf(stderr, "bench: %s\n", error.message);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
