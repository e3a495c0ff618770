/* Times the runtime's operators beside their peers, and prints a Markdown table. */
#include <getopt.h>
#include <math.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/peer.h"
#include "bench/rows.h"
#include "bench/serve.h"

static const char USAGE[] =
    "Usage: bench [OPTION]... [PATTERN]\n"
    "Measures the items whose ROW/ITEM matches the extended regular expression PATTERN.\n"
    "Exits 1 if an output is wrong or a target is missed.\n"
    "  --backend=TIER  instead of native\n"
    "  --each          also print each item, with its name\n"
    "  --fast          5 rounds on one thread, in processor time, for a busy machine\n"
    "  --rounds=N      from 1 to 101, instead of 7\n"
    "  --serve=CASE    run a network on request, for bench/networks.py\n"
    "  --unchecked     do not run the reference\n";

enum { MAX_THREADS = 2 };

typedef struct {
    Tier tier;
    Timing timing;
    regex_t pattern;
    const char *served_case;
    bool prints_items, is_unchecked;
    int thread_counts; /* one thread, two, and so on */
    Threads *threads[MAX_THREADS], *reference_threads;
    double peaks[PEAK_COUNT];
    int rows, missed;
} Bench;

/* Sums over some items. Times are logarithms of seconds, for geometric means. */
typedef struct {
    int count;
    bool has_peer;
    double products, ours[MAX_THREADS], peers[MAX_THREADS], worst[MAX_THREADS];
} Totals;

static bool peer_is_comparable(const Bench *bench, const Row *row)
{
    return !row->peer_needs_vnni || tier_has_vnni(bench->tier);
}

static bool measure_on(const Bench *bench, const Row *row, size_t item, int index,
                       Workload *workload, Totals *result, Error *error)
{
    Threads *threads = bench->threads[index];
    Timing timing = bench->timing;
    timing.has_threads = threads != NULL;
    Contender both[2] = {0}, *ours = &both[0], *peer = &both[1];
    if (!workload_compile(workload, &(RuntimeOptions){bench->tier, .threads = threads}, ours,
                          error) ||
        !row->kind->add_peer(row, item, workload, threads, peer, error) ||
        !time_contenders(&timing, both, 2, error))
        return false;
    result->ours[index] = log(ours->median);
    result->has_peer = peer->run != NULL;
    if (peer->run) {
        result->peers[index] = log(peer->median);
        result->worst[index] = ours->median / peer->median;
    }
    const bool checks_peer = peer->run && row->kind->check_peer && peer_is_comparable(bench, row);
    return bench->is_unchecked ||
           (workload_check(workload, error) &&
            (!checks_peer || row->kind->check_peer(row, workload, peer->context, error)));
}

static bool measure_item(const Bench *bench, const Row *row, size_t item, Totals *result,
                         Error *error)
{
    Workload workload;
    bool ok =
        workload_begin(&workload, error) && row->kind->build(row, item, &workload, error) &&
        (bench->is_unchecked || workload_evaluate(&workload, bench->reference_threads, error));
    *result = (Totals){1, .products = workload.products > 0 ? log(workload.products) : 0};
    for (int i = 0; ok && i < bench->thread_counts; i++)
        ok = measure_on(bench, row, item, i, &workload, result, error);
    workload_destroy(&workload);
    return ok;
}

static void add_totals(Totals *totals, const Totals *item)
{
    totals->count += item->count;
    totals->has_peer = item->has_peer;
    totals->products += item->products;
    for (int i = 0; i < MAX_THREADS; i++) {
        totals->ours[i] += item->ours[i];
        totals->peers[i] += item->peers[i];
        totals->worst[i] = fmax(totals->worst[i], item->worst[i]);
    }
}

static double mean_ratio(const Totals *totals, int index)
{
    return exp((totals->ours[index] - totals->peers[index]) / totals->count);
}

/* All columns but the target. */
static void print_figures(const Bench *bench, const Row *row, const char *title,
                          const Totals *totals)
{
    const double ours = exp(totals->ours[0] / totals->count), peak = bench->peaks[row->peak];
    printf("| %-40s | %7.3f | ", title, 1e3 * ours);
    if (peak > 0)
        printf("%3.0f%% | ", 100 * exp(totals->products / totals->count) / ours / peak);
    else
        printf("     | ");
    if (totals->has_peer)
        printf("%7.3f %-11s | ", 1e3 * exp(totals->peers[0] / totals->count), row->peer);
    else
        printf("missing | ");
    for (int i = 0; i < bench->thread_counts; i++) {
        if (totals->has_peer)
            printf("%5.2f", mean_ratio(totals, i));
        if (totals->has_peer && totals->count > 1)
            printf(" (%.2f)", totals->worst[i]);
        printf(" | ");
    }
}

/* Exact FP32 cannot fuse its multiplies and adds. */
static double fp32_allowance(const Bench *bench)
{
    const double separate = bench->peaks[PEAK_SEPARATE];
    return separate > 0 ? fmax(1, bench->peaks[PEAK_FUSED] / separate) : 1;
}

static void print_verdict(Bench *bench, const Row *row, const Totals *totals)
{
    if (row->target == 0 || !totals->has_peer || bench->tier == TIER_PORTABLE ||
        !peer_is_comparable(bench, row)) {
        printf("none |\n");
        return;
    }
    const double target = row->target * (row->peak == PEAK_SEPARATE ? fp32_allowance(bench) : 1);
    const bool each = row->kind->targets_each_item;
    printf("%.3g%s:", target, each ? " each" : "");
    for (int i = 0; i < bench->thread_counts; i++) {
        const bool is_met = (each ? totals->worst[i] : mean_ratio(totals, i)) <= target;
        printf("%s %s", i ? "," : "", is_met ? "met" : "**missed**");
        bench->missed += !is_met;
    }
    printf(" |\n");
}

static bool measure_row(Bench *bench, const Row *row, Error *error)
{
    Totals totals = {0};
    ItemName name;
    for (size_t item = 0; row->kind->name(row, item, &name); item++) {
        char path[2 * sizeof name];
        snprintf(path, sizeof path, "%s/%s", row->name, name.text);
        if (regexec(&bench->pattern, path, 0, NULL, 0) != 0)
            continue;
        Totals result;
        if (!measure_item(bench, row, item, &result, error))
            return FAIL_IN(error, "%s", path);
        add_totals(&totals, &result);
        if (bench->prints_items) {
            print_figures(bench, row, path, &result);
            printf("|\n");
        }
    }
    if (totals.count > 0) {
        print_figures(bench, row, bench->prints_items ? row->name : row->title, &totals);
        print_verdict(bench, row, &totals);
        bench->rows++;
    }
    return true;
}

static void print_heading(const Bench *bench)
{
    printf("Backend `%s`%s, medians of %d%s. ", tier_name(bench->tier),
           bench->tier == tier_native() ? " (native)" : "", bench->timing.rounds,
           bench->is_unchecked ? ", outputs not checked" : "");
    if (ONEDNN.name)
        printf("%s is limited to the same instruction set%s.\n", ONEDNN.name,
               tier_has_vnni(bench->tier) ? "" : ", without VNNI");
    else
        printf("oneDNN is missing (Debian: libdnnl-dev), so its rows have no target.\n");
    const double *peaks = bench->peaks;
    if (peaks[PEAK_FUSED] > 0)
        printf("Peaks in G products a second: INT8 %.0f, INT16 %.0f, FMA %.1f, multiply and add "
               "%.1f, which scales the FP32 targets by %.2f.\n",
               1e-9 * peaks[PEAK_INT8], 1e-9 * peaks[PEAK_INT16], 1e-9 * peaks[PEAK_FUSED],
               1e-9 * peaks[PEAK_SEPARATE], fp32_allowance(bench));
    const bool has_two = bench->thread_counts > 1;
    printf("\n| Work | Ours, ms | Of peak | Peer, ms | Ratio (worst) |%s Target |\n",
           has_two ? " On two threads |" : "");
    printf("|---|---|---|---|---|%s---|\n", has_two ? "---|" : "");
}

static bool measure_all(Bench *bench, Error *error)
{
    const Timing peak_timing = {31, .counts_processor_time = true};
    if (!measure_peaks(&peak_timing, bench->tier, bench->peaks, error))
        return false;
    print_heading(bench);
    const Row *const lists[] = {CONVOLUTION_ROWS, STREAM_ROWS};
    for (size_t i = 0; i < sizeof lists / sizeof lists[0]; i++) {
        for (const Row *row = lists[i]; row->name; row++) {
            if (!measure_row(bench, row, error))
                return false;
        }
    }
    if (bench->rows == 0)
        return FAIL(error, STATUS_BAD_INPUT, "no item matches the pattern");
    return bench->missed == 0 || FAIL(error, STATUS_LIMIT, "targets missed: %d", bench->missed);
}

static bool choose_tier(const char *name, Tier *chosen, Error *error)
{
    for (Tier tier = 0; tier < TIER_COUNT; tier++) {
        if (strcmp(name, tier_name(tier)) == 0) {
            *chosen = tier;
            return !tier_obstacle(tier) || FAIL(error, STATUS_UNSUPPORTED, "%s is unavailable: %s",
                                                name, tier_obstacle(tier));
        }
    }
    return strcmp(name, "native") == 0 ||
           FAIL(error, STATUS_BAD_INPUT, "the runtime has no backend '%s'", name);
}

static bool read_options(Bench *bench, int argc, char **argv, Error *error)
{
    static const struct option OPTIONS[] = {{"backend", required_argument, NULL, 'b'},
                                            {"each", no_argument, NULL, 'e'},
                                            {"fast", no_argument, NULL, 'f'},
                                            {"rounds", required_argument, NULL, 'r'},
                                            {"serve", required_argument, NULL, 's'},
                                            {"unchecked", no_argument, NULL, 'u'},
                                            {0}};
    long rounds = 0;
    for (int option; (option = getopt_long(argc, argv, "", OPTIONS, NULL)) != -1;) {
        bench->prints_items |= option == 'e';
        bench->timing.counts_processor_time |= option == 'f';
        bench->is_unchecked |= option == 'u';
        if (option == 's')
            bench->served_case = optarg;
        if (option == 'r')
            rounds = strtol(optarg, NULL, 10);
        if (option == '?' || (option == 'r' && (rounds < 1 || rounds > MAX_ROUNDS)))
            return FAIL(error, STATUS_BAD_INPUT, "bad option\n%s", USAGE);
        if (option == 'b' && !choose_tier(optarg, &bench->tier, error))
            return false;
    }
    const bool is_fast = bench->timing.counts_processor_time;
    bench->timing.rounds = rounds ? (int)rounds : is_fast ? 5 : 7;
    bench->thread_counts = is_fast || cpu_count() < MAX_THREADS ? 1 : MAX_THREADS;
    const char *pattern = optind < argc ? argv[optind] : ".";
    return (argc - optind <= 1 &&
            regcomp(&bench->pattern, pattern, REG_EXTENDED | REG_NOSUB) == 0) ||
           FAIL(error, STATUS_BAD_INPUT, "bad pattern\n%s", USAGE);
}

int main(int argc, char **argv)
{
    static Bench bench;
    bench.tier = tier_native();
    Error error;
    setvbuf(stdout, NULL, _IOLBF, 0);
    bool ok = read_options(&bench, argc, argv, &error) &&
              (!ONEDNN.name || ONEDNN.start(bench.tier, &error));
    if (ok && bench.served_case) {
        ok = serve_network(bench.served_case, bench.tier, &error);
    } else if (ok) {
        bench.threads[1] = threads_create(2, &error);
        bench.reference_threads = threads_create(0, &error);
        ok = bench.threads[1] && bench.reference_threads && measure_all(&bench, &error);
    }
    threads_destroy(bench.threads[1]);
    threads_destroy(bench.reference_threads);
    if (!ok)
        fprintf(stderr, "bench: %s\n", error.message);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
