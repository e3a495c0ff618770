/* The variables of a MIL function while it is lowered. */
#pragma once

#include "lower/mil/blob.h"
#include "lower/mil/call.h"

typedef struct {
    const MilOperation *operation;
    const char *argument;
} VariableUse;

typedef struct {
    const MilVariable *declared;
    const MilOperation *producer; /* NULL for an input */
    LIST(VariableUse) uses;
    bool is_needed;

    /* A constant, or what a few operations make of constants, is computed when it is read, and
     * again if its data has been freed since. This counts those operations; otherwise it is 0. */
    int deferred_depth;

    Term term; /* for a state, what it holds at this point of the function */
    bool is_defined, was_constant;
    bool is_written; /* a state */
} Variable;

struct Scope {
    Lowering *lowering;
    const LowerRequest *request;
    const MilFunction *function;
    BlobFiles blobs;
    NameTable variables;
    LIST(Value *) kept; /* what has been defined for good since constants were last freed */
};

/* lower/mil/variables.c */

/* Makes the function's variables, and checks that each is defined before it is read. */
void scope_declare(Scope *scope);

Variable *scope_find(const Scope *scope, const char *name);
const MilArgument *operation_argument(const MilOperation *operation, const char *name);

/* The declared type of an argument's first value, or NULL. */
const MilType *scope_argument_type(const Scope *scope, const MilOperation *operation,
                                   const char *name);

/* The first element of an argument that the program states in place or as a const. */
double scope_stated_number(const Scope *scope, const MilOperation *operation, const char *name,
                           double otherwise);

/* Operators whose result is made of the elements of their `x`. */
#define MOVERS                                                                               \
    "cast identity transpose reshape expand_dims squeeze slice_by_index slice_by_size tile " \
    "reverse"

/* Whether `word` is among `words`, which have a space between them. */
bool is_among_words(const char *word, const char *words);

/* lower/mil/scope.c */

Term scope_read(Scope *scope, Variable *variable);
void scope_define(Scope *scope, Variable *variable, Term term);

/* What `value` holds, as an operand of `use`. */
Term scope_evaluate(Scope *scope, const MilValue *value, VariableUse use);

/* Lowers an operation of a supported type, unless it is deferred. */
void scope_lower(Scope *scope, const MilOperation *operation);

/* lower/mil/interface.c */
void emit_function_inputs(Scope *scope);
void emit_function_output(Scope *scope, Variable *variable);

/* lower/mil/state.c. A state is read once, at the start, and written once, at the end. */
void emit_state_read(Scope *scope, Variable *state);
void emit_state_writes(Scope *scope);

/* lower/mil/synthetic.c: seeded values for a blob that is missing. */
Value *emit_synthetic_blob(Scope *scope, const MilValue *value, VariableUse use);

/* lower/mil/hints.c: adds to the lowered model's hints, once every operation is lowered. */
void hint_at_inputs(Scope *scope);
