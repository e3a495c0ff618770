/* One use of an operator, drawn at random: first its attributes and shapes, then its data.
 *
 * C leaves the order of arguments and initializers open, so no expression may draw twice. */
#pragma once

#include "base/random.h"
#include "conformance/generator/plan.h"

enum {
    MAX_INPUTS = 66, /* one more than CONCAT takes beyond level 8K */
    MAX_LIST = 16,   /* of an attribute or a SHAPE parameter */
    SPECIAL_COUNT = 18,
    SPECIAL_PAIRS = SPECIAL_COUNT * SPECIAL_COUNT,
};

/* What can be wrong inside the blocks of control flow. */
typedef enum { FLAW_NONE, FLAW_TWO_CONDITIONS, FLAW_CONDITION_TYPE, FLAW_CONDITION_SIZE } Flaw;

/* It points into itself, so it is never copied. */
typedef struct {
    /* What is asked for */
    Random *random;
    Version version;
    Op op;
    const Variant *variant;
    int number;
    Pattern pattern;
    ShapeStyle style;
    const Shape *shape;        /* SHAPES_GIVEN */
    const Shape *result_shape; /* of a RESHAPE, or NULL to draw one */
    const Pins *pins;

    /* What is drawn */
    Attributes attributes;
    Tensor in[MAX_INPUTS], out[3];
    size_t input_count, output_count;
    int32_t lists[ATTR_OUT_SHAPE + 1][MAX_LIST];
    int64_t shape_parameters[4][MAX_LIST]; /* by operand */

    /* Control flow */
    Tensor carried; /* the type and shape that its blocks take */
    int nesting;    /* how many blocks lie around the innermost */
    Flaw flaw;
} Recipe;

static inline int64_t pick(const Recipe *recipe, int64_t low, int64_t high)
{
    return random_between(recipe->random, low, high);
}

static inline bool one_in(const Recipe *recipe, int64_t chances)
{
    return pick(recipe, 1, chances) == 1;
}

#define PICK_FROM(recipe, array) (array)[pick(recipe, 0, (int64_t)COUNT_OF(array) - 1)]

static inline bool is_data_set(Pattern pattern)
{
    return pattern >= DATA_DOT_0;
}

/* A recipe that asks for what the plan does. */
Recipe *recipe_start(Arena *arena, const Plan *plan, const Variant *variant, Random *random,
                     Error *error);

/* shapes.c. The result may be illegal, and is then drawn again. */
void recipe_draw_shapes(Recipe *recipe);

/* A shape of `count` elements that `op` can take. */
Shape recipe_draw_factors(const Recipe *recipe, Op op, Dim count);

/* fill.c. Gives data to each input that has none. */
bool recipe_fill(Recipe *recipe, Arena *arena, Error *error);

/* faults.c. Changes one thing of a filled recipe, which may or may not make it illegal. */
bool recipe_mutate(Recipe *recipe, Arena *arena, Error *error);

/* Whether input `index` is a parameter. */
bool recipe_is_parameter(const Recipe *recipe, size_t index);
