/* For valid data, a ramp's formula in unbounded integers is the value that it stands for. */
#include "runtime/chain/ramps.h"

#include "runtime/kernels/integers.h"

enum { MAX_CLIPPED_OFFSET = 1 << 21 }; /* which keeps the bounds of floats within 2^22 */

static Stage new_ramp(const Chain *chain, RampSource source, size_t operand, int32_t low,
                      int32_t high)
{
    return (Stage){.size = LANE_BYTES,
                   .map = chain->kernels->maps->ramp_i32[source],
                   .operands = {operand},
                   .operand_count = 1,
                   .setting = {.low = low, .high = high, .factor = 1}};
}

static Stage identity(const Chain *chain, size_t operand)
{
    return new_ramp(chain, RAMP_I32, operand, INT32_MIN, INT32_MAX);
}

/* RAMP_SOURCES if the stage is no ramp. */
static RampSource source_of(const Chain *chain, const Stage *stage)
{
    RampSource source = 0;
    while (source < RAMP_SOURCES && stage->map != chain->kernels->maps->ramp_i32[source])
        source++;
    return source;
}

/* A ramp with the operand's values, which starts as early as it can. */
static Stage as_ramp(const Chain *chain, size_t operand)
{
    const Stage *stage = &chain->stages.items[operand];
    if (stage->map == chain->kernels->maps->widen[DTYPE_INT8])
        return new_ramp(chain, RAMP_I8, stage->operands[0], INT8_MIN, INT8_MAX);
    return source_of(chain, stage) < RAMP_SOURCES ? *stage : identity(chain, operand);
}

static bool fits_int32(int64_t value)
{
    return value >= INT32_MIN && value <= INT32_MAX;
}

/* Follows the ramp with x * factor + offset, if it can. */
static bool then_scale(Setting *ramp, int64_t factor, int64_t offset)
{
    offset += ramp->offset * factor;
    factor *= ramp->factor;
    if (!fits_int32(factor) || !fits_int32(offset))
        return false;
    ramp->factor = (int32_t)factor;
    ramp->offset = (int32_t)offset;
    return true;
}

/* Likewise with a clip, which moves in front of the offset and there clips the old bounds. */
static bool then_clip(Setting *ramp, int32_t low, int32_t high)
{
    if (low == INT32_MIN)
        return true;
    if (ramp->factor != 1 || ramp->offset < -MAX_CLIPPED_OFFSET ||
        ramp->offset > MAX_CLIPPED_OFFSET)
        return false;
    ramp->low = clip(ramp->low, low - ramp->offset, high - ramp->offset);
    ramp->high = clip(ramp->high, low - ramp->offset, high - ramp->offset);
    return true;
}

static bool then_rescale(Setting *ramp, const Setting *rescale, int64_t factor)
{
    return then_scale(ramp, factor, rescale->parameters[1] - rescale->parameters[0] * factor) &&
           then_clip(ramp, rescale->low, rescale->high);
}

bool ramp_for_rescale(const Chain *chain, size_t operand, const Setting *rescale,
                      int64_t multiplier, int64_t shift, Stage *ramp)
{
    if (multiplier <= 0 || shift < 2 || shift > 62 || (rescale->rounds && shift > 31))
        return false;
    const int zeros = __builtin_ctzll((uint64_t)multiplier);
    if (zeros >= shift) {
        *ramp = as_ramp(chain, operand);
        return then_rescale(&ramp->setting, rescale, multiplier >> shift);
    }
    *ramp = new_ramp(chain, RAMP_SHIFTED, operand, INT32_MIN, INT32_MAX);
    ramp->setting.shift = (int32_t)shift - zeros;
    return multiplier >> zeros == 1 && ramp->setting.shift <= 32 && rescale->parameters[0] == 0 &&
           then_rescale(&ramp->setting, rescale, 1);
}

Stage ramp_for_add(const Chain *chain, size_t operand, int32_t term)
{
    Stage ramp = as_ramp(chain, operand);
    if (!then_scale(&ramp.setting, 1, term)) {
        ramp = identity(chain, operand);
        ramp.setting.offset = term;
    }
    return ramp;
}

Stage ramp_for_clamp(const Chain *chain, size_t operand, int32_t low, int32_t high)
{
    Stage ramp = as_ramp(chain, operand);
    return then_clip(&ramp.setting, low, high) ? ramp
                                               : new_ramp(chain, RAMP_I32, operand, low, high);
}

Stage ramp_for_floats(const Chain *chain, size_t operand, int32_t low, int32_t high)
{
    const Maps *maps = chain->kernels->maps;
    const Stage *stages = chain->stages.items, *product = &stages[operand];
    for (int side = 0; product->map == maps->f32[OP_MUL] && side < 2; side++) {
        const Stage *cast = &stages[product->operands[side]];
        if (cast->map == maps->i32[OP_CAST] && cast->setting.rounds) {
            Stage ramp = new_ramp(chain, RAMP_PRODUCT, cast->operands[0], low, high);
            ramp.operands[ramp.operand_count++] = product->operands[1 - side];
            return ramp;
        }
    }
    return new_ramp(chain, RAMP_F32, operand, low, high);
}

bool ramp_for_int8(const Chain *chain, size_t operand, Stage *ramp)
{
    *ramp = chain->stages.items[operand];
    const RampSource source = source_of(chain, ramp);
    if (source == RAMP_SOURCES || ramp->setting.factor != 1)
        return false;
    ramp->size = sizeof(int8_t);
    ramp->map = chain->kernels->maps->ramp_i8[source];
    return true;
}
