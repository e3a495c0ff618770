/* The operators that one version expresses differently from another. */
#pragma once

#include "tosa/builder.h"

typedef struct {
    Builder builder;
    Version from, to;
    /* By source value: INT48 results of FULLY_CONNECTED, held as [N, 1, 1, OC] since no operator
     * can reshape them. Only a RESCALE can take one. */
    Value **unshaped;
} Converter;

/* A node of the source, with operands from the new graph. A rewrite may change any of it. */
typedef struct {
    const Node *source;
    Op op;
    Value **in, **out;
    size_t input_count, output_count;
    Attributes attributes;
} Call;

/* Adds the call as it stands. */
void emit_call(Converter *converter, const Call *call);

/* Adds operators that give the results of a valid call. */
void rewrite_call(Converter *converter, Call *call);

/* Marks a new constant as one that files before 1.0 hold in an attribute. */
Value *as_parameter(const Converter *converter, Value *constant);

void refuse(Converter *converter, const char *format, ...) PRINTF_LIKE(2);
