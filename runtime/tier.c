/* Which tiers this machine can run, and their kernels. */
#include <stdlib.h>
#include <string.h>

#include "runtime/kernels/kernels.h"

#ifdef __x86_64__
#include <cpuid.h>

/* __builtin_cpu_supports also checks that the operating system saves the registers. */
static bool cpu_has_avx2(void)
{
    unsigned eax, ebx, ecx, edx;
    const bool has_f16c = __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_F16C);
    return has_f16c && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

static bool cpu_has_avx512(void)
{
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
}

static void install_avx512(Kernels *kernels)
{
    kernels_install_avx512(kernels);
    if (__builtin_cpu_supports("avx512vnni"))
        kernels_install_vnni(kernels);
}

#define ON_X86(function) function
#else
#define ON_X86(function) NULL
#endif

#ifdef __aarch64__
#include <sys/auxv.h>

static bool cpu_has_dot_product(void)
{
    return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
}

#define ON_ARM(function) function
#else
#define ON_ARM(function) NULL
#endif

static const struct {
    const char *name;
    Tier base; /* the tier that this one builds on */
    bool (*cpu_has)(void);
    void (*install)(Kernels *kernels);
    const char *lack;
} TIERS[TIER_COUNT] = {
    [TIER_PORTABLE] = {"portable", TIER_PORTABLE, NULL, kernels_install_portable, NULL},
    [TIER_AVX2] = {"avx2", TIER_PORTABLE, ON_X86(cpu_has_avx2), ON_X86(kernels_install_avx2),
                   "this CPU lacks AVX2, FMA or F16C"},
    [TIER_AVX512] = {"avx512", TIER_AVX2, ON_X86(cpu_has_avx512), ON_X86(install_avx512),
                     "this CPU lacks AVX-512 F, BW, DQ or VL"},
    [TIER_NEON] = {"neon", TIER_PORTABLE, ON_ARM(cpu_has_dot_product), ON_ARM(kernels_install_neon),
                   "this CPU lacks Arm's dot-product instructions"},
};

const char *tier_name(Tier tier)
{
    return TIERS[tier].name;
}

/* Whether TOSACHECK_DISABLE_ISA, a list with commas, has this name. */
static bool is_disabled(const char *name)
{
    const char *list = getenv("TOSACHECK_DISABLE_ISA");
    while (list && *list) {
        const size_t length = strcspn(list, ", ");
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
        list += length + (list[length] != '\0');
    }
    return false;
}

const char *tier_obstacle(Tier tier)
{
    for (; tier != TIER_PORTABLE; tier = TIERS[tier].base) {
        if (!TIERS[tier].cpu_has || !TIERS[tier].cpu_has())
            return TIERS[tier].lack;
        if (is_disabled(TIERS[tier].name))
            return "TOSACHECK_DISABLE_ISA turns it off";
    }
    return NULL;
}

Tier tier_native(void)
{
    Tier tier = TIER_COUNT - 1;
    while (tier_obstacle(tier))
        tier--;
    return tier;
}

Kernels kernels_for(Tier tier)
{
    Kernels kernels = tier == TIER_PORTABLE ? (Kernels){0} : kernels_for(TIERS[tier].base);
    TIERS[tier].install(&kernels);
    return kernels;
}
