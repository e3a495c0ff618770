/* The ways to use an operator that differ in their types or in the extensions that they need. */
#pragma once

#include "tosa/operators.h"

typedef struct {
    Op op;
    Signature types; /* control flow gets those of the tensors that it carries */
    RoundingMode rounding_mode;
    const char *name; /* such as "int8xint4-int32" */
} Variant;

typedef LIST(const Variant *) VariantList;

/* Of every operator that can be the subject of a case, in the table's order. */
bool variants_list(Arena *arena, Version version, VariantList *variants, Error *error);

bool variant_is_offered(const Variant *variant, Features offered);

/* The operand that a given shape, or an earlier result, stands for. */
size_t main_operand(Op op);

/* The rank that the main operand must have, or -1 if it may vary. */
int fixed_rank(Op op);

bool shape_suits(Op op, Version version, const Shape *shape);

bool is_dot_product(Op op); /* by the specification's precision rules */
