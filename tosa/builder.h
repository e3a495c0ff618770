/* Builds a graph an operator at a time. A failure is sticky: later calls do nothing and return
 * NULL, so check `failed` once at the end. */
#pragma once

#include "tosa/graph.h"

typedef struct {
    Block *block; /* where things are added; change it freely */
    Error *error;
    bool failed;
} Builder;

typedef struct {
    Value *const *items;
    size_t count;
} Operands;

#define OPERANDS(...) \
    ((Operands){(Value *[]){__VA_ARGS__}, sizeof((Value *[]){__VA_ARGS__}) / sizeof(Value *)})

/* Each `name` is a wish: a number is added if it is taken. */
Value *build_value(Builder *builder, const char *name, DType type, const Shape *shape);
Value *build_input(Builder *builder, const char *name, DType type, const Shape *shape);
void build_output(Builder *builder, Value *value);

/* A CONST (in 1.0, a CONST_SHAPE for SHAPE) of zeros, whose data the caller then sets. */
Value *build_constant(Builder *builder, const char *name, DType type, const Shape *shape);

/* A constant that shares the data of `tensor`, which must outlive the graph. */
Value *build_borrowed_constant(Builder *builder, const char *name, const Tensor *tensor);

/* A constant of shape [1], such as a zero point. */
Value *build_scalar(Builder *builder, const char *name, DType type, double value);

/* A constant of shape [count]. */
Value *build_vector(Builder *builder, const char *name, DType type, const int64_t *values,
                    size_t count);

Node *build_node(Builder *builder, Op op, Operands inputs, Operands outputs,
                 const Attributes *attributes);

/* An operator with one output. Its shape stays open until validation infers it. */
Value *build_op(Builder *builder, Op op, Operands inputs, DType output_type,
                const Attributes *attributes);
