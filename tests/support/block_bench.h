/* Builds and runs small graphs of lower/blocks.h. Each must be legal at level 8K, and give the same
 * bits on the reference and the runtime. */
#pragma once

#include "base/random.h"
#include "lower/blocks.h"
#include "tests/support/testing.h"

#define INF ((double)INFINITY)
#define NOT_A_NUMBER ((double)NAN)

enum { MAX_INPUTS = 3, TRIALS = 150 };

/* One graph at a time. Tensors live in `arena` until the next begins. */
typedef struct {
    Lowering lowering;
    Lowered lowered;
    Error error;
    Arena arena;
    Tensor inputs[MAX_INPUTS];
    int input_count;
    Random random;
    int op_counts[OP_COUNT]; /* of the graph that ran last */
} BlockBench;

extern BlockBench bench;
#define LOWERING (&bench.lowering)

typedef struct {
    const double *items;
    Dim count;
} Numbers;

#define NUMBERS(...) \
    ((Numbers){(const double[]){__VA_ARGS__}, (int)COUNT_OF(((double[]){__VA_ARGS__}))})

void bench_set_up(void);
void bench_tear_down(void);
void bench_begin(void);
Dim bench_pick(Dim low, Dim high);
Tensor bench_zeros(DType type, Shape shape);

/* Whole numbers, whose sums FP32 holds exactly in any order. */
Tensor bench_whole_numbers(DType type, Shape shape);

Tensor bench_reals(DType type, Shape shape, double low, double high);
Value *bench_input(Tensor tensor);
Value *bench_vector(DType type, Numbers numbers);
Value *bench_constant(Tensor tensor);
Tensor bench_run(Value *result);

/* Check records each assertion that holds, which is too slow for every element. */
void expect_near(const Tensor *actual, Dim offset, double expected, double tolerance);

void expect_form(const Tensor *actual, DType type, Shape shape);
void expect_numbers(Value *result, DType type, Numbers expected);
void expect_failure(Status status, const char *text);

/* Half a step of `type`, and a few of FP32. */
double one_rounding(DType type, double value);

/* What CAST makes of a number. */
double cast_number(double value, DType type);
