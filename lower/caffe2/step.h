/* One Caffe2 operator while it is lowered: its operands, arguments and results. Failures are
 * sticky, as in lower/lowering.h, and name the operator and its place. */
#pragma once

#include "lower/blocks.h"
#include "lower/caffe2/net.h"

/* Caffe2's unsigned codes, and their zero points, are this much more than the INT8 values that
 * stand for them in the graph. */
enum { CODE_OFFSET = 128 };

/* What a name holds at one point of the net. */
typedef struct {
    Value *value; /* in Caffe2's own layout */
    bool is_quantized;
    float scale;
    int32_t zero_point; /* Caffe2's: 0 to 255 for codes */
} Blob;

typedef enum { ENGINE_QNNPACK, ENGINE_DNNLOWP } Engine;

typedef struct Workspace Workspace;

typedef struct {
    Lowering *lowering;
    Workspace *workspace;
    const NetOperator *op;
    Engine engine; /* whose arithmetic an Int8 operator has */
    bool integer_only;
} Step;

typedef void StepLowering(Step *step);

/* Operands. One that is missing or of the wrong kind fails, naming the blob, and gives a
 * placeholder. */
Blob step_blob(Step *step, size_t index);
Value *step_float(Step *step, size_t index);
Blob step_codes(Step *step, size_t index); /* quantized, INT8 */

/* Fails unless operand `index` has this rank or shape, naming the blob. False after any failure. */
bool step_expect_rank(Step *step, size_t index, int rank);
bool step_expect_shape(Step *step, size_t index, const Shape *shape);

/* Results. One that the operator does not list is dropped. */
void step_define(Step *step, size_t index, Blob blob);
void step_define_float(Step *step, Value *value); /* the first result */

/* Arguments. One of the wrong kind fails. */
bool step_has(const Step *step, const char *name);
int64_t step_int(Step *step, const char *name, int64_t otherwise);
float step_real(Step *step, const char *name, float otherwise);
const char *step_string(Step *step, const char *name, const char *otherwise);

typedef struct {
    const int64_t *items;
    size_t count;
} Integers;
Integers step_ints(Step *step, const char *name); /* empty if absent */

/* An axis of a tensor of `rank`, counted from the end if it is negative. */
int step_axis(Step *step, const char *name, int64_t otherwise, int rank);

/* Whether `order` is NHWC. */
bool step_is_channels_last(Step *step);

/* Between the layout that `order` names and [N, H, W, C]. */
Value *step_to_channels_last(Step *step, Value *value);
Value *step_from_channels_last(Step *step, Value *value);

/* The window of a convolution or pool over `image`, [N, H, W, C], with `legacy_pad` and
 * `global_pooling` resolved. */
Window step_window(Step *step, const Shape *image);

/* The same for a transposed convolution, with `adj` taken from the padding at the end. */
Window step_transposed_window(Step *step);
