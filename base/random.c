#include "base/random.h"

#include "base/names.h"

Random random_stream(uint64_t seed, const char *name)
{
    Random mixer = {seed};
    return (Random){random_bits(&mixer) ^ name_hash(name)};
}

/* SplitMix64. */
uint64_t random_bits(Random *random)
{
    uint64_t bits = random->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

int64_t random_between(Random *random, int64_t low, int64_t high)
{
    const unsigned __int128 span = (unsigned __int128)((uint64_t)high - (uint64_t)low) + 1;
    return (int64_t)((uint64_t)low + (uint64_t)(random_bits(random) * span >> 64));
}

double random_real(Random *random, double low, double high)
{
    return low + (high - low) * ((double)(random_bits(random) >> 11) * 0x1p-53);
}
