/* What one generated case is to be. Its id spells out all of this, and with the seed decides every
 * random choice, so no other case and nothing else in the suite can change it. */
#pragma once

#include "conformance/generator/variants.h"
#include "harness/cases/case.h"
#include "tosa/rules/catalog.h"

typedef enum {
    CASE_OPERATOR,
    CASE_ERROR,
    CASE_CHAIN,
    CASE_DIAMOND,
    CASE_GRAPH,
    CASE_KIND_COUNT
} CaseKind;

typedef enum {
    DATA_RANDOM,
    DATA_SMALL,       /* small integers, on which float arithmetic is exact */
    DATA_SPECIAL,     /* the ends of a range, zeros, infinities, NaN and subnormals, in pairs */
    DATA_SWEEP,       /* every value of an 8- or 16-bit type */
    DATA_TIES,        /* results halfway between two values */
    DATA_ACCUMULATOR, /* sums near their limits, or that a narrow accumulator loses */
    DATA_DOT_0,       /* the specification's six test sets */
    DATA_COUNT = DATA_DOT_0 + 6
} Pattern;

typedef enum {
    SHAPES_AUTO,         /* small, or as the pattern needs */
    SHAPES_VECTOR,       /* lengths around vector widths */
    SHAPES_LONG,         /* long sums */
    SHAPES_AT_LEVEL,     /* at a limit of level 8K */
    SHAPES_BEYOND_LEVEL, /* one past it */
    SHAPES_GIVEN,
} ShapeStyle;

typedef enum { FORM_INPUT, FORM_CONSTANT, FORM_SPLAT, FORM_DYNAMIC, FORM_COUNT } Form;

enum { EVERY_OPERAND = -1 };

/* Attributes whose values are not drawn. */
typedef struct {
    Attributes values;
    bool is_pinned[ATTR_COUNT];
} Pins;

typedef struct {
    const char *id;
    uint64_t seed;
    Version version;
    CaseKind kind;
    int number; /* among the cases that differ in nothing else; it steps through main choices */

    const Variant *variant, *second; /* `second` in a chain or a diamond */
    Pattern pattern;
    ShapeStyle style;
    const Shape *shape; /* SHAPES_GIVEN: of the main operand */
    const Pins *pins;   /* or NULL */
    Form form;
    int operand; /* that has the form, or EVERY_OPERAND */

    const ErrorRule *rule;       /* CASE_ERROR */
    const VariantList *variants; /* CASE_ERROR and CASE_GRAPH draw from these */
} Plan;

/* Control flow and variables take several steps, and only small floats keep those exact. */
Pattern pattern_for(const Variant *variant, Pattern wanted);

/* Whether the plan's pattern and shapes make sense for its operator and types. */
bool plan_is_possible(const Plan *plan);

/* Call case_release afterwards, whether or not this succeeds. */
bool plan_generate(const Plan *plan, Level level, Case *test, Error *error);
