/* Times the runtime's DFloat11 decoder beside libzstd, which gets the same exponents alone.
 * Exits 1 if an output is wrong or a target is missed. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/random.h"
#include "formats/dfloat11/encode.h"
#include "runtime/dfloat11.h"

#if __has_include(<zstd.h>)
#include <zstd.h>
#define HAS_ZSTD 1
#else
#define HAS_ZSTD 0
#endif

enum { ROUNDS = 51, WEIGHTS = 1024 * 1024 * 3 * 3 };
enum { ONE_THREAD, TWO_THREADS, ZSTD_LEVEL_1, ZSTD_LEVEL_3, ROW_COUNT };
enum { ROWS_HERE = HAS_ZSTD ? ROW_COUNT : ZSTD_LEVEL_1 };

static const char *const NAMES[ROW_COUNT] = {"ours, one thread", "ours, two threads",
                                             "libzstd, level 1", "libzstd, level 3"};

typedef struct {
    uint16_t weights[WEIGHTS], decoded[WEIGHTS];
    uint8_t exponents[WEIGHTS], frames[ROW_COUNT][WEIGHTS];
    size_t frame_sizes[ROW_COUNT];
    CodedGroup group;
    Threads *threads;
    double seconds[ROW_COUNT][ROUNDS];
} Bench;

/* A sum of twelve uniform numbers is close to Gaussian. */
static void draw_weights(Bench *bench)
{
    Random random = random_stream(1, "weights");
    for (size_t i = 0; i < WEIGHTS; i++) {
        float sum = 0;
        for (int part = 0; part < 12; part++)
            sum += (float)random_real(&random, -0.01, 0.01);
        uint32_t bits;
        memcpy(&bits, &sum, sizeof bits);
        bench->weights[i] = (uint16_t)(bits >> 16);
        bench->exponents[i] = (uint8_t)(bits >> 23);
    }
}

static bool run_row(Bench *bench, int row, Error *error)
{
#if HAS_ZSTD
    if (row >= ZSTD_LEVEL_1) {
        if (!bench->frame_sizes[row])
            bench->frame_sizes[row] = ZSTD_compress(bench->frames[row], WEIGHTS, bench->exponents,
                                                    WEIGHTS, row == ZSTD_LEVEL_1 ? 1 : 3);
        return (!ZSTD_isError(bench->frame_sizes[row]) &&
                ZSTD_decompress(bench->decoded, WEIGHTS, bench->frames[row],
                                bench->frame_sizes[row]) == WEIGHTS) ||
               FAIL(error, STATUS_SYSTEM, "%s failed", NAMES[row]);
    }
#endif
    return runtime_decode_group(&bench->group, tier_native(),
                                row == TWO_THREADS ? bench->threads : NULL, bench->decoded, error);
}

static bool check_row(Bench *bench, int row, Error *error)
{
    memset(bench->decoded, 0, sizeof bench->decoded);
    if (!run_row(bench, row, error))
        return false;
    const int difference = row >= ZSTD_LEVEL_1
                               ? memcmp(bench->decoded, bench->exponents, WEIGHTS)
                               : memcmp(bench->decoded, bench->weights, sizeof bench->weights);
    return difference == 0 || FAIL(error, STATUS_FAULTY, "%s: the output is wrong", NAMES[row]);
}

/* Each row takes its turn in each round: a checked run to warm the caches, and a timed one. */
static bool measure(Bench *bench, Error *error)
{
    for (int round = 0; round < ROUNDS; round++) {
        for (int row = 0; row < ROWS_HERE; row++) {
            if (!check_row(bench, row, error))
                return false;
            const double start = clock_seconds();
            if (!run_row(bench, row, error))
                return false;
            bench->seconds[row][round] = clock_seconds() - start;
        }
    }
    return true;
}

static int compare_times(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static bool print_target(const char *name, double ratio, double target)
{
    printf("%s: %.2f times, target %.1f, %s\n", name, ratio, target,
           ratio >= target ? "met" : "MISSED");
    return ratio >= target;
}

static bool report(Bench *bench, Error *error)
{
    printf("DFloat11, %d Gaussian weights, backend %s, %d rounds\n\n%-18s %9s %9s\n", WEIGHTS,
           tier_name(tier_native()), ROUNDS, "M weights a second", "median", "best");
    double rates[ROW_COUNT] = {0}, peer = 0;
    for (int row = 0; row < ROWS_HERE; row++) {
        qsort(bench->seconds[row], ROUNDS, sizeof(double), compare_times);
        rates[row] = WEIGHTS / bench->seconds[row][ROUNDS / 2];
        peer = row >= ZSTD_LEVEL_1 && rates[row] > peer ? rates[row] : peer;
        printf("%-18s %9.0f %9.0f\n", NAMES[row], rates[row] / 1e6,
               WEIGHTS / bench->seconds[row][0] / 1e6);
    }
    int missed = 0;
    if (peer > 0)
        missed += !print_target("One thread over the faster level", rates[ONE_THREAD] / peer, 1);
    else
        printf("libzstd is missing (Debian: libzstd-dev), so its target is not checked.\n");
    if (cpu_count() > 1)
        missed +=
            !print_target("Two threads over one", rates[TWO_THREADS] / rates[ONE_THREAD], 1.7);
    else
        printf("There is one CPU, so the target for two threads is not checked.\n");
    return missed == 0 || FAIL(error, STATUS_LIMIT, "targets missed: %d", missed);
}

int main(void)
{
    static Bench bench;
    Arena arena = {0};
    Error error;
    draw_weights(&bench);
    const PlainWeights plain = {"weights", bench.weights, WEIGHTS};
    const bool ok = encode_group(&arena, &plain, 1, 512, 8, &bench.group, &error) &&
                    (bench.threads = threads_create(2, &error)) && measure(&bench, &error) &&
                    report(&bench, &error);
    threads_destroy(bench.threads);
    arena_release(&arena);
    if (!ok)
        fprintf(stderr, "bench: %s\n", error.message);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
