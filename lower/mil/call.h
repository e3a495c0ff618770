/* One MIL operation while it is lowered: its arguments and results. Failures are sticky, as in
 * lower/lowering.h, and name the operation and its line. */
#pragma once

#include "lower/blocks.h"
#include "lower/mil/program.h"

/* What a variable holds. TOSA has no empty tensor, so one has a shape but no value. */
typedef struct {
    Value *value; /* of its dtype's `held_as`; NULL if it is empty or a string */
    MilDType dtype;
    Shape shape; /* never open */
    const char *string;
} Term;

typedef struct Scope Scope;

typedef struct {
    Lowering *lowering;
    Scope *scope;
    const MilOperation *operation;
    int opset;
    int variant; /* from the operator's row, for a function that serves several */
} Call;

typedef void CallLowering(Call *call);

#define REFUSE(call, ...) ((void)lowering_fail((call)->lowering, STATUS_BAD_INPUT, __VA_ARGS__))

static inline bool call_failed(const Call *call)
{
    return lowering_failed(call->lowering);
}

/* Arguments. One that is missing or of the wrong kind fails, naming it, and gives a placeholder. */
bool call_has(const Call *call, const char *name);
Term call_term(Call *call, const char *name); /* may be empty */

/* These refuse an empty tensor. */
Value *call_tensor(Call *call, const char *name);
Value *call_widened(Call *call, const char *name); /* a float as FP32, an integer as INT32 */
Value *call_float(Call *call, const char *name);   /* the same, and refuses other than floats */

typedef struct {
    const Term *items;
    size_t count;
} Terms;
Terms call_terms(Call *call, const char *name); /* a tuple, of one or more */

/* These must be constant once the shapes are known. */
int64_t call_int(Call *call, const char *name, int64_t otherwise);
double call_real(Call *call, const char *name, double otherwise);
bool call_bool(Call *call, const char *name, bool otherwise);
const char *call_string(Call *call, const char *name, const char *otherwise);

/* The index of a string among `choices`, which NULL ends. */
int call_choice(Call *call, const char *name, const char *const *choices, int otherwise);

typedef struct {
    const int64_t *items;
    size_t count;
} Numbers;
Numbers call_ints(Call *call, const char *name); /* integers or bools; none if it is absent */

/* Numbers that an argument must give, at most MAX_RANK, held as a shape. */
Shape call_sizes(Call *call, const char *name);

/* The same with one for each of `rank` axes. */
Shape call_per_axis(Call *call, const char *name, int rank);

/* A scale or a zero point, which is one number or one for each index of the argument `axis`. It
 * gets the rank of `data`. */
Value *call_per_channel(Call *call, const char *name, const Shape *data);

/* Axes of a tensor of `rank`, counted from the end if they are negative. */
int call_axis(Call *call, const char *name, int64_t otherwise, int rank);
uint32_t call_axes(Call *call, const char *name, int rank); /* a bit each; all if it is absent */

/* Results. Each is checked against the type and shape that the program declares. An FP32 value is
 * rounded once to a narrower float, and an INT32 one wraps to a narrower integer. */
const MilType *call_declared(Call *call, size_t index);
void call_define(Call *call, Value *value); /* the first result */
void call_define_at(Call *call, size_t index, Value *value);
void call_define_empty(Call *call, size_t index, const Shape *shape);
void call_define_term(Call *call, size_t index, Term term); /* as it is, dtype and all */

/* Defines the result if `shape` has no elements. True if so, or if lowering has failed. */
bool call_ends_empty(Call *call, size_t index, const Shape *shape);

/* For a result whose dtype is no operand's. `value` is of its `held_as`. */
void call_define_as(Call *call, size_t index, Value *value, MilDType dtype);

/* INT32 indices into an axis of `size`, in the dtype that `argument` names. */
void call_define_indices(Call *call, size_t index, Value *indices, const char *argument, Dim size);
