#include "bench/peak.h"

#ifdef __x86_64__

enum { REPEATS = 100000 };

/* Twelve independent sums, in registers 0 to 11, hide the latency of an addition. */
#define FOR_EACH_SUM(code) ".irp sum,0,1,2,3,4,5,6,7,8,9,10,11\n" code "\n.endr\n"
#define SEPARATE(r) \
    "vmulps %%" r "14, %%" r "15, %%" r "13\n vaddps %%" r "13, %%" r "\\sum, %%" r "\\sum"
#define FUSED(r) "vfmadd231ps %%" r "14, %%" r "15, %%" r "\\sum"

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

DEFINE_LOOP(separate_avx2, SEPARATE("ymm"))
DEFINE_LOOP(fused_avx2, FUSED("ymm"))
DEFINE_LOOP(separate_avx512, SEPARATE("zmm"))
DEFINE_LOOP(fused_avx512, FUSED("zmm"))

const PeakLoops PEAK_LOOPS[TIER_COUNT] = {
    [TIER_AVX2] = {separate_avx2, fused_avx2},
    [TIER_AVX512] = {separate_avx512, fused_avx512},
};

#else
const PeakLoops PEAK_LOOPS[TIER_COUNT] = {0};
#endif
