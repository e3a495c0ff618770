/* Turns recipes into the graph and the inputs of a case. */
#pragma once

#include "conformance/generator/recipe.h"
#include "tosa/builder.h"

typedef struct {
    Case *test; /* its arena holds the data that the graph borrows */
    Builder builder;
    LIST(Tensor) inputs; /* of the main block, for the next invocation */
} Assembly;

/* Gives the empty case a graph. Like the functions below, it sets `builder.failed` on failure. */
void assembly_start(Assembly *assembly, Case *test, Version version, Error *error);

/* Input `index` of the recipe, as a constant or as an input of the graph. */
Value *assembly_operand(Assembly *assembly, const Recipe *recipe, size_t index, bool is_constant);

/* Whether input `index` is a constant in every graph without EXT-DYNAMIC. */
bool must_be_constant(const Recipe *recipe, size_t index);

/* Adds the recipe's operator, and sets `outputs`. */
void assembly_emit(Assembly *assembly, const Recipe *recipe, Value *const *inputs, Value **outputs);

/* control.c */
void emit_control_flow(Builder *builder, const Recipe *recipe, Value *const *inputs,
                       Value **outputs);
Value *emit_variable(Builder *builder, const Recipe *recipe, Value *const *inputs);

/* An operator that mixes two tensors of any one type and shape, exactly if their values are small;
 * NULL if there is none for the type. */
Value *emit_mix(Builder *builder, Value *a, Value *b);

/* Adds an invocation with the current inputs. */
void assembly_invoke(Assembly *assembly);

/* The whole case for one recipe. Bit `i` of `constants` makes input `i` one, and the last bit
 * stands for the rest; parameters are constants unless `dynamic`. */
void assemble_alone(Assembly *assembly, const Recipe *recipe, uint64_t constants, bool dynamic);

/* Validates the case, and runs the reference on every invocation. The last one's outputs are in the
 * case's arena. NULL, with the reason, if the case is not valid to the end. */
Tensor *evaluate(Case *test, bool precise, Error *error);

/* Mostly finite, and not all the same unless there is only one element. */
bool is_lively(const Tensor *tensor);
