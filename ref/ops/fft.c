/* FFT2D and RFFT2D, as the plain sums of the specification. An angle is a coordinate, so it is
 * exact, and its sine and cosine are rounded once. */
#include "ref/elements.h"
#include "ref/function.h"
#include "ref/ops/ops.h"

typedef struct {
    Dim steps;           /* in a whole turn; a multiple of 4, H and W */
    Scalar *sines;       /* by step */
    Scalar *real, *imag; /* the inputs; RFFT2D has no `imag` */
} Transform;

INLINE void transform_at(Worker *worker, DType type, Dim position)
{
    const Operation *op = worker->op;
    const Transform *t = worker->context;
    const Dim H = op->in[0]->shape.dims[1], W = op->in[0]->shape.dims[2],
              OW = op->out[0]->shape.dims[2];
    const Dim n = position / OW / H, oy = position / OW % H, ox = position % OW;
    const Dim sign_val = op->attributes->inverse ? -1 : 1;
    const Dim y_steps = t->steps / H, x_steps = t->steps / W, turn = t->steps - 1;

    Scalar sum_real = {0}, sum_imag = {0};
    for (Dim iy = 0; iy < H; iy++) {
        for (Dim ix = 0; ix < W; ix++) {
            const Dim ay = iy * oy & (H - 1), ax = ix * ox & (W - 1);
            const Dim a = sign_val * (ay * y_steps + ax * x_steps);
            const Scalar sin_a = t->sines[a & turn], cos_a = t->sines[(a + t->steps / 4) & turn];
            const Scalar val_real = t->real[(n * H + iy) * W + ix];
            Scalar term_real = apply_mul_s(type, val_real, cos_a);
            Scalar term_imag = apply_mul_s(type, (Scalar){.f = -val_real.f}, sin_a);
            if (t->imag) {
                const Scalar val_imag = t->imag[(n * H + iy) * W + ix];
                term_real =
                    apply_add_s(worker, type, term_real, apply_mul_s(type, val_imag, sin_a));
                term_imag =
                    apply_add_s(worker, type, term_imag, apply_mul_s(type, val_imag, cos_a));
            }
            sum_real = apply_add_s(worker, type, sum_real, term_real);
            const bool on_real_axis = (2 * ay & (H - 1)) == 0 && (2 * ax & (W - 1)) == 0;
            if (t->imag || !on_real_axis)
                sum_imag = apply_add_s(worker, type, sum_imag, term_imag);
        }
    }
    tensor_write(op->out[0], position, 1, &sum_real);
    tensor_write(op->out[1], position, 1, &sum_imag);
}

static void transform_positions(Worker *worker, Dim begin, Dim end)
{
    for (Dim position = begin; position < end; position++)
        transform_at(worker, worker->op->acc_t, position);
}

/* Computes a quarter of a turn and mirrors it, which makes the zeros exact. */
static void fill_sines(DType type, Scalar *sines, Dim steps)
{
    for (Dim step = 0; step <= steps / 4; step++) {
        const Scalar turns = {.f = (double)step / (double)steps};
        sines[step] = real(type, apply_function(FUNCTION_SIN_TURNS, type, turns, turns).f);
        sines[steps / 2 - step] = sines[step];
    }
    for (Dim step = 1; step < steps / 2; step++)
        sines[steps - step].f = -sines[step].f;
}

bool ref_fft(const Operation *op)
{
    const Dim H = op->in[0]->shape.dims[1], W = op->in[0]->shape.dims[2];
    const bool is_complex = op->node->op == OP_FFT2D;
    Transform transform = {.steps = clip(H > W ? H : W, 4, INT64_MAX)};
    transform.sines =
        arena_allocate(op->scratch, (size_t)transform.steps, sizeof(Scalar), op->error);
    transform.real = read_whole(op, op->in[0]);
    transform.imag = is_complex ? read_whole(op, op->in[1]) : NULL;
    if (!transform.sines || !transform.real || (is_complex && !transform.imag))
        return false;
    fill_sines(op->acc_t, transform.sines, transform.steps);
    return for_each_item(op, tensor_count(op->out[0]), H * W, transform_positions, &transform);
}
