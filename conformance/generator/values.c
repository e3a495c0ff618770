#include "conformance/generator/values.h"

#include "tosa/number.h"

static double inside(Range range, double value)
{
    return value < range.low ? range.low : value > range.high ? range.high : value;
}

double draw_random_value(const Recipe *recipe, DType type, Range range)
{
    if (dtype_is_float(type)) {
        const double value = random_real(recipe->random, range.low, range.high);
        return one_in(recipe, 4) ? inside(range, ldexp(value, (int)pick(recipe, -8, -1))) : value;
    }
    if (one_in(recipe, 16))
        return special_value(type, range, pick(recipe, 0, SPECIAL_COUNT - 1));
    const int64_t value = pick(recipe, (int64_t)range.low, (int64_t)range.high);
    const bool is_wide = range.high - range.low > UINT16_MAX;
    return inside(range,
                  (double)(is_wide && one_in(recipe, 3) ? value >> pick(recipe, 1, 24) : value));
}

double draw_small_value(const Recipe *recipe, Range range)
{
    const Range small = {inside(range, -4), inside(range, 4)};
    return (double)pick(recipe, (int64_t)ceil(small.low), (int64_t)floor(small.high));
}

double special_value(DType type, Range range, Dim index)
{
    if (!dtype_is_float(type)) {
        const double integers[SPECIAL_COUNT] = {0,
                                                1,
                                                -1,
                                                range.low,
                                                range.high,
                                                range.low + 1,
                                                range.high - 1,
                                                2,
                                                -2,
                                                7,
                                                127,
                                                128,
                                                -128,
                                                -129,
                                                256,
                                                511,
                                                trunc(range.low / 2),
                                                trunc(range.high / 2)};
        return inside(range, integers[index]);
    }
    const DTypeInfo *format = &DTYPES[type];
    const double normal = power_of_two(format->min_exponent),
                 least = ldexp(normal, -format->fraction_bits);
    const double floats[SPECIAL_COUNT] = {0,
                                          -0.0,
                                          INFINITY,
                                          -INFINITY,
                                          NAN,
                                          1,
                                          -1,
                                          format->largest,
                                          -format->largest,
                                          normal,
                                          -normal,
                                          least,
                                          -least,
                                          normal - least,
                                          0.5,
                                          -2.5,
                                          96,
                                          -96};
    return floats[index];
}

double swept_value(DType type, Range range, Dim code)
{
    const Dim count = (Dim)1 << DTYPES[type].bits;
    if (dtype_is_float(type))
        return float_decode(type, (uint32_t)(code % count));
    return range.low + (double)(code % ((Dim)(range.high - range.low) + 1));
}

double half_ulp(DType type, double value)
{
    const DTypeInfo *format = &DTYPES[type];
    const int exponent =
        value != 0 && ilogb(value) > format->min_exponent ? ilogb(value) : format->min_exponent;
    return ldexp(1, exponent - format->fraction_bits - 1);
}

static double largest_of(DType type)
{
    return dtype_is_float(type) ? DTYPES[type].largest : (double)DTYPES[type].max;
}

double draw_cast_tie(const Recipe *recipe, DType from, DType to)
{
    const double largest = fmin(largest_of(from), largest_of(to));
    double tie;
    if (dtype_is_float(to)) {
        const int lowest =
            dtype_is_float(from) ? DTYPES[to].min_exponent - 3 : DTYPES[to].fraction_bits + 1;
        const int exponent = (int)pick(recipe, lowest, ilogb(largest));
        const double drawn = ldexp(random_real(recipe->random, 1, 2), exponent);
        const double below = float_round(to, one_in(recipe, 16) ? largest : fmin(drawn, largest));
        tie = below + half_ulp(to, below);
    } else {
        tie = (one_in(recipe, 8) ? largest : (double)pick(recipe, 0, 40)) + 0.5;
    }
    const double step = dtype_is_float(from) ? 2 * half_ulp(from, tie) : 1;
    tie += step * (double)pick(recipe, -1, 1);
    tie = fmin(tie, largest_of(from));
    return one_in(recipe, 2) ? tie : -tie;
}
