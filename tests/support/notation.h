/* Graphs of one operator, written as a line of text. */
#pragma once

#include "tosa/graph.h"

/* Tensors are separated by ';'. Each is a type, a shape and its values: "INT8[2,1] 5 -3". A single
 * value fills the tensor, and "x7fc1" gives an element's bits. A parameter is a constant unless it
 * starts with '?'; any other operand is an input unless it starts with '='. */
typedef struct {
    Op op;
    const char *inputs, *outputs;
    Attributes attributes;
    const char *version; /* NULL for 1.0 */
    Level level;
    Status status;       /* of validation, or else of the run */
    const char *message; /* part of the error's */
} Example;

typedef struct {
    Graph *graph; /* not yet validated; owns the tensors' data */
    Tensor inputs[8], expected[2];
} ExampleGraph;

ExampleGraph example_build(const Example *example);

/* Parses one tensor into the arena. */
Tensor tensor_parse(Arena *arena, const char *text);

/* Bit for bit. */
void assert_same_tensor(const Tensor *got, const Tensor *expected, const char *what);

/* Runs a valid graph on the reference, and asserts that it gives `expected`'s bits if it runs. */
bool run_and_compare(const Graph *graph, const Tensor *inputs, const Tensor *expected,
                     Error *error);
