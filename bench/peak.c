#include "bench/peak.h"

enum { REPEATS = 100000, SUMS = 12 };

typedef struct {
    void (*run)(void);
    int products; /* of one step */
} Loop;

#ifdef __x86_64__

/* Twelve independent sums, in registers 0 to 11, hide the latency of an addition. */
#define FOR_EACH_SUM(code) ".irp sum,0,1,2,3,4,5,6,7,8,9,10,11\n" code "\n.endr\n"
#define PRODUCT(name, r) name " %%" r "14, %%" r "15, %%" r "13\n"
#define ADD(name, r) name " %%" r "13, %%" r "\\sum, %%" r "\\sum"
#define FUSED(name, r) name " %%" r "14, %%" r "15, %%" r "\\sum"
#define WIDEN(r) "vpmaddwd %%" r "12, %%" r "13, %%" r "13\n"

#define DEFINE_LOOP(name, step)                                                                   \
    static void name(void)                                                                        \
    {                                                                                             \
        int left = REPEATS;                                                                       \
        __asm__ volatile("vzeroall\n 1:\n" FOR_EACH_SUM(step) "dec %0\n jnz 1b\n vzeroupper"      \
                         : "+r"(left)                                                             \
                         :                                                                        \
                         : "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",  \
                           "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"); \
    }

#define DEFINE_LOOPS(r)                                                          \
    DEFINE_LOOP(separate_##r, PRODUCT("vmulps", #r) ADD("vaddps", #r))           \
    DEFINE_LOOP(fused_##r, FUSED("vfmadd231ps", #r))                             \
    DEFINE_LOOP(int8_##r, PRODUCT("vpmaddubsw", #r) WIDEN(#r) ADD("vpaddd", #r)) \
    DEFINE_LOOP(int16_##r, PRODUCT("vpmaddwd", #r) ADD("vpaddd", #r))

DEFINE_LOOPS(ymm)
DEFINE_LOOPS(zmm)
DEFINE_LOOP(int8_vnni, FUSED("vpdpbusd", "zmm"))
DEFINE_LOOP(int16_vnni, FUSED("vpdpwssd", "zmm"))

bool tier_has_vnni(Tier tier)
{
    return tier == TIER_AVX512 && __builtin_cpu_supports("avx512vnni");
}

static Loop loop_for(Tier tier, Peak peak)
{
    static const Loop LOOPS[TIER_COUNT][PEAK_COUNT] = {
        [TIER_AVX2] = {{0}, {separate_ymm, 8}, {fused_ymm, 8}, {int8_ymm, 32}, {int16_ymm, 16}},
        [TIER_AVX512] = {{0}, {separate_zmm, 16}, {fused_zmm, 16}, {int8_zmm, 64}, {int16_zmm, 32}},
    };
    static const Loop VNNI[PEAK_COUNT] = {
        [PEAK_INT8] = {int8_vnni, 64}, [PEAK_INT16] = {int16_vnni, 32}};
    return tier_has_vnni(tier) && VNNI[peak].run ? VNNI[peak] : LOOPS[tier][peak];
}

#else

bool tier_has_vnni(Tier tier)
{
    (void)tier;
    return false;
}

static Loop loop_for(Tier tier, Peak peak)
{
    (void)tier;
    (void)peak;
    return (Loop){0};
}

#endif

static bool run_loop(void *loop, Error *error)
{
    (void)error;
    ((Loop *)loop)->run();
    return true;
}

bool measure_peaks(const Timing *timing, Tier tier, double rates[PEAK_COUNT], Error *error)
{
    Loop loops[PEAK_COUNT];
    Contender contenders[PEAK_COUNT];
    for (Peak peak = 0; peak < PEAK_COUNT; peak++) {
        loops[peak] = loop_for(tier, peak);
        contenders[peak] = (Contender){loops[peak].run ? run_loop : NULL, .context = &loops[peak]};
    }
    if (!time_contenders(timing, contenders, PEAK_COUNT, error))
        return false;
    for (Peak peak = 0; peak < PEAK_COUNT; peak++) {
        const double products = (double)REPEATS * SUMS * loops[peak].products;
        rates[peak] = loops[peak].run ? products / contenders[peak].median : 0;
    }
    return true;
}
