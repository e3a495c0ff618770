/* FFT2D and RFFT2D, as the specification's plain sums: a fast transform would round elsewhere. */
#include "base/elementary.h"
#include "runtime/kernels/floats.h"
#include "runtime/ops/ops.h"

typedef struct {
    float cos, sin;
} Twiddle;

typedef struct {
    const Buffer *real, *imaginary; /* RFFT2D has no imaginary input */
    const Buffer *outputs[2];
    Dim height, width, output_width;
    const Twiddle *twiddles; /* for each of `parts` equal parts of a turn */
    Dim parts;
} FftStep;

/* The sine of `index / parts` of a turn, for a power of two from 4 on. */
static float sine(Dim index, Dim parts)
{
    const Dim half = parts / 2, angle = index & (parts - 1), within = angle & (half - 1);
    const DTypeInfo *type = &DTYPES[DTYPE_FP32];
    const float magnitude = (float)elementary(
        FUNCTION_SIN_TURNS, (double)min_dim(within, half - within) / (double)parts, 0,
        (Precision){type->fraction_bits, type->min_exponent});
    return angle > half ? -magnitude : magnitude;
}

static void transform_one(const FftStep *step, Dim output)
{
    const Dim ox = output % step->output_width, oy = output / step->output_width % step->height;
    const Dim first = output / step->output_width / step->height * step->height * step->width;
    const Dim y_turn = oy * (step->parts / step->height), x_turn = ox * (step->parts / step->width);
    const float *reals = buffer_at(step->real, first, sizeof(float));
    const float *imaginaries =
        step->imaginary ? buffer_at(step->imaginary, first, sizeof(float)) : NULL;
    float sum_real = 0, sum_imaginary = 0;
    for (Dim iy = 0; iy < step->height; iy++) {
        for (Dim ix = 0; ix < step->width; ix++) {
            const Dim ay = iy * y_turn, ax = ix * x_turn;
            const Twiddle twiddle = step->twiddles[(ay + ax) & (step->parts - 1)];
            const float real = *reals++;
            if (imaginaries) {
                const float imaginary = *imaginaries++;
                sum_real += real * twiddle.cos + imaginary * twiddle.sin;
                sum_imaginary += -real * twiddle.sin + imaginary * twiddle.cos;
                continue;
            }
            sum_real += real * twiddle.cos;
            if ((ay | ax) & (step->parts / 2 - 1)) /* not both whole half turns */
                sum_imaginary += -real * twiddle.sin;
        }
    }
    ((float *)step->outputs[0]->data)[output] = fp32_value(fp32_result(sum_real));
    ((float *)step->outputs[1]->data)[output] = fp32_value(fp32_result(sum_imaginary));
}

static void transform(void *state, int worker, int64_t begin, int64_t end)
{
    (void)worker;
    for (Dim output = begin; output < end; output++)
        transform_one(state, output);
}

bool lower_fft(Compiler *compiler, const Node *node)
{
    Value *const *inputs = node->inputs.items, *const *outputs = node->outputs.items;
    const Dim height = inputs[0]->tensor.shape.dims[1], width = inputs[0]->tensor.shape.dims[2];
    const Dim parts = max_dim(4, max_dim(height, width));
    Twiddle *twiddles = compiler_allocate(compiler, (size_t)parts, sizeof *twiddles);
    const bool is_inverse = node->op == OP_FFT2D && node->attributes.inverse;
    for (Dim i = 0; twiddles && i < parts; i++)
        twiddles[i] = (Twiddle){sine(i + parts / 4, parts), sine(is_inverse ? -i : i, parts)};
    const FftStep step = {
        .real = compiler_use(compiler, inputs[0]),
        .imaginary = node->op == OP_FFT2D ? compiler_use(compiler, inputs[1]) : NULL,
        .outputs = {compiler_use(compiler, outputs[0]), compiler_use(compiler, outputs[1])},
        .height = height,
        .width = width,
        .output_width = outputs[0]->tensor.shape.dims[2],
        .twiddles = twiddles,
        .parts = parts,
    };
    const Work work = {"dft", NULL, transform, tensor_count(&outputs[0]->tensor),
                       divide_up(GRAIN_ELEMENTS, height * width)};
    return compiler_emit(compiler, work, &step, sizeof step);
}
