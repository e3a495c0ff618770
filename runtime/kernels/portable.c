/* The complete table, in C with no instruction set of its own. */
#include "runtime/kernels/dot_loops.h"
#include "runtime/kernels/join.h"
#include "runtime/kernels/tiles.h"

typedef int32_t Integers __attribute__((vector_size(sizeof(Vector))));
typedef uint16_t Halves __attribute__((vector_size(sizeof(Vector) / 2)));

static inline Floats high_halves(Vector pairs)
{
    return __builtin_convertvector((Integers)pairs >> 16, Floats);
}

/* Baseline x86-64 cannot multiply vectors of int32. Floats are exact: 2 x 32768 x 255 < 2^24. */
static inline Vector mac_i16(Vector sum, Vector input, Vector weight)
{
    const Floats products = high_halves(input << 16) * high_halves(weight << 16) +
                            high_halves(input) * high_halves(weight);
    return sum + (Vector) __builtin_convertvector(products, Integers);
}

static inline Vector mac_low_i16(Vector sum, Vector input, Vector weight)
{
    return mac_i16(sum, input, weight);
}

static inline Vector mac_fma(Vector sum, Vector input, Vector weight)
{
    return mac_f32(sum, input, weight);
}

static inline Floats round_to_fp16(Floats values)
{
    for (int lane = 0; lane < TILE_LANES; lane++)
        values[lane] = fp16_value(fp16_result(values[lane]));
    return values;
}

static inline Vector load_u16(const uint8_t *from)
{
    Halves halves;
    memcpy(&halves, from, sizeof halves);
    return __builtin_convertvector(halves, Vector);
}

static inline Vector load_bf16(const uint8_t *from)
{
    return load_u16(from) << 16;
}

static inline void store_bf16(uint8_t *to, Vector lanes)
{
    const Halves halves = __builtin_convertvector(lanes >> 16, Halves);
    memcpy(to, &halves, sizeof halves);
}

void kernels_install_portable(Kernels *kernels)
{
    install_tiles(kernels);
    install_dot_loops(kernels);
    kernels_install_portable_maps(kernels);
    kernels->join_weights = join_weights;
}
