/* RESIZE, one output pixel at a time. */
#include "runtime/kernels/floats.h"
#include "runtime/lanes.h"
#include "runtime/ops/ops.h"

enum { CHUNK = 256, CORNERS = 4 };

typedef struct {
    const Kernels *kernels;
    const Buffer *input, *scale, *offset, *output;
    const Tensor *in, *out;
    bool is_bilinear;
} ResizeStep;

/* An output coordinate lies `remainder / unit` of the way from one input to the next. */
typedef struct {
    Dim neighbours[2];
    Dim remainder, unit;
} Sample;

static Sample sample_at(const ResizeStep *step, Dim axis, Dim output)
{
    const Dim *scale = (const Dim *)step->scale->data + 2 * axis, unit = scale[0];
    /* An offset is at least -unit, so one more unit makes the division round down. */
    const Dim position = output * scale[1] + ((const Dim *)step->offset->data)[axis] + unit;
    const Dim next = position / unit;
    return (Sample){{max_dim(next - 1, 0), min_dim(next, step->in->shape.dims[1 + axis] - 1)},
                    position % unit,
                    unit};
}

static Dim integer_weight(const Sample *sample, int neighbour)
{
    return neighbour ? sample->remainder : sample->unit - sample->remainder;
}

static float float_weight(const Sample *sample, int neighbour, DType type)
{
    const float weight =
        rounded(type, float_for(type, (double)sample->remainder / (double)sample->unit));
    return neighbour ? weight : rounded(type, 1 - weight);
}

typedef union {
    int32_t i32[CHUNK];
    int64_t i64[CHUNK];
    float f32[CHUNK];
} Lanes;

static void add_corner(const ResizeStep *step, const Sample samples[2], int corner,
                       const void *lanes, Dim count, Lanes *sums)
{
    const DType type = step->out->type;
    if (dtype_is_float(type)) {
        const float wy = float_weight(&samples[0], corner / 2, type);
        const float wx = float_weight(&samples[1], corner % 2, type);
        for (Dim i = 0; i < count; i++) {
            const float term = rounded(type, rounded(type, ((const float *)lanes)[i] * wy) * wx);
            sums->f32[i] = corner ? rounded(type, sums->f32[i] + term) : term;
        }
        return;
    }
    const Dim weight =
        integer_weight(&samples[0], corner / 2) * integer_weight(&samples[1], corner % 2);
    for (Dim i = 0; i < count; i++) {
        const int64_t term = ((const int32_t *)lanes)[i] * weight;
        if (type == DTYPE_INT48)
            sums->i64[i] = (corner ? sums->i64[i] : 0) + term;
        else
            sums->i32[i] = (corner ? sums->i32[i] : 0) + (int32_t)term;
    }
}

static const void *input_at(const ResizeStep *step, Dim image, Dim y, Dim x, Dim channel)
{
    const Dim *sizes = step->in->shape.dims;
    return buffer_at(step->input, ((image * sizes[1] + y) * sizes[2] + x) * sizes[3] + channel,
                     (Dim)dtype_size(step->in->type));
}

static void blend(const ResizeStep *step, Dim image, const Sample samples[2], uint8_t *pixel)
{
    const Dim channels = step->in->shape.dims[3], size = (Dim)dtype_size(step->out->type);
    for (Dim first = 0; first < channels; first += CHUNK) {
        const Dim count = min_dim(channels - first, CHUNK);
        Lanes room, sums;
        for (int corner = 0; corner < CORNERS; corner++) {
            const void *elements = input_at(step, image, samples[0].neighbours[corner / 2],
                                            samples[1].neighbours[corner % 2], first);
            add_corner(step, samples, corner,
                       widen(step->kernels, step->in->type, &room, elements, count), count, &sums);
        }
        if (dtype_is_float(step->out->type))
            narrow(step->kernels, step->out->type, pixel + first * size, &sums, count);
        else
            memcpy(pixel + first * size, &sums, (size_t)(count * size));
    }
}

static Dim nearest(const Sample *sample)
{
    return sample->neighbours[2 * sample->remainder >= sample->unit];
}

static void resize_pixels(void *state, int worker, int64_t begin, int64_t end)
{
    (void)worker;
    const ResizeStep *step = state;
    const Dim *sizes = step->out->shape.dims, bytes = sizes[3] * (Dim)dtype_size(step->out->type);
    for (Dim pixel = begin; pixel < end; pixel++) {
        const Dim image = pixel / sizes[2] / sizes[1];
        const Sample samples[2] = {sample_at(step, 0, pixel / sizes[2] % sizes[1]),
                                   sample_at(step, 1, pixel % sizes[2])};
        void *to = buffer_at(step->output, pixel, bytes);
        if (step->is_bilinear)
            blend(step, image, samples, to);
        else
            memcpy(to, input_at(step, image, nearest(&samples[0]), nearest(&samples[1]), 0),
                   (size_t)bytes);
    }
}

bool lower_resize(Compiler *compiler, const Node *node)
{
    Value *const *inputs = node->inputs.items;
    const ResizeStep step = {
        .kernels = &compiler->machine->kernels,
        .input = compiler_use(compiler, inputs[0]),
        .scale = compiler_use(compiler, inputs[1]),
        .offset = compiler_use(compiler, inputs[2]),
        .output = compiler_use(compiler, node->outputs.items[0]),
        .in = &inputs[0]->tensor,
        .out = &node->outputs.items[0]->tensor,
        .is_bilinear = node->attributes.mode == RESIZE_BILINEAR,
    };
    const Work work = {"resize", NULL, resize_pixels, axes_size(&step.out->shape, 0, 3),
                       divide_up(GRAIN_ELEMENTS / CORNERS, step.out->shape.dims[3])};
    return compiler_emit(compiler, work, &step, sizeof step);
}
