/* Single values of each data pattern. No function of the C library that rounds is used, so they
 * are the same on every machine. */
#pragma once

#include "conformance/generator/recipe.h"

/* Integers stay inside it. For floats it holds only ordinary values, not special ones. */
typedef struct {
    double low, high;
} Range;

double draw_random_value(const Recipe *recipe, DType type, Range range);
double draw_small_value(const Recipe *recipe, Range range);

/* `index` is below SPECIAL_COUNT. */
double special_value(DType type, Range range, Dim index);

/* The value whose bits are `code`. */
double swept_value(DType type, Range range, Dim code);

/* A value of `from` on or beside a tie between two values of `to`. */
double draw_cast_tie(const Recipe *recipe, DType from, DType to);

/* Half the distance from `value` to its neighbours in `type`. */
double half_ulp(DType type, double value);

/* data_sets.c: fills input `index` with the recipe's test set from the specification's appendix. */
void fill_data_set(const Recipe *recipe, size_t index, Tensor *tensor);

/* How many products each result of a dot product sums. */
Dim dot_product_length(const Recipe *recipe);
