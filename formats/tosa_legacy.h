/* The schema of TOSA before 1.0, and how its attributes map to the operands of 1.0. */
#pragma once

#include "formats/schema.h"
#include "tosa/graph.h"

extern const Enum LEGACY_TYPES_ENUM, LEGACY_OPERATORS_ENUM, LEGACY_ATTRIBUTE_TYPES_ENUM;
extern const Table LEGACY_ATTRIBUTE_TABLES[];

uint32_t legacy_attribute_type_of(Op op, Version version);

typedef enum {
    LIKE_INPUT, /* a zero point, with the type of that operand */
    LIKE_WEIGHT,
    LIKE_OUTPUT,
    AS_INT8,
    AS_SHAPE,
    AS_MULTIPLIER,
    AS_TABLE,
    AS_PAD_CONST, /* held in pad_const_fp instead if the input is a float */
} ParameterForm;

/* An attribute that became an operand. */
typedef struct {
    const char *key;
    ParameterForm form;
} Parameter;

enum { MAX_PARAMETERS = 4 };

/* In the order of the operands, which they end. A NULL key ends each row. */
extern const Parameter LEGACY_PARAMETERS[OP_COUNT][MAX_PARAMETERS + 1];

/* DTYPE_UNKNOWN if there are too few operands. */
DType operand_dtype(const ValueList *operands, size_t index);

/* The type that 1.0 gives the operand, or DTYPE_UNKNOWN if the node does not tell. */
DType parameter_type(const Parameter *parameter, const Node *node);

/* Whether it is the zero point of a signless operand that RESCALE takes as unsigned. */
bool parameter_holds_unsigned_bits(const Parameter *parameter, const Node *node);

/* Sets the attributes that follow from the operator and its operands' types. */
void legacy_imply_attributes(const Node *node, Attributes *attributes);
