/* The six test sets for dot products, from the specification's appendix A. */
#include "base/elementary.h"
#include "conformance/generator/values.h"
#include "tosa/number.h"

/* The appendix's set_data(set, index), for indexes that rise by one. */
typedef struct {
    uint32_t m, r;
} Sequence;

static Sequence sequence_of(int set)
{
    const uint32_t m = (8 * (uint32_t)set + 1) * UINT32_C(0x705A5E75);
    return (Sequence){m, m + 1};
}

static double next_datum(Sequence *sequence)
{
    const uint32_t r = sequence->r;
    sequence->r = r * sequence->m + 1;
    const float magnitude = (float)(r & INT32_MAX) / (float)INT32_MAX;
    return r >> 31 ? -magnitude : magnitude;
}

/* The largest value of the input type whose square the output type holds. */
static double bound_parameter(DType in_t, DType out_t)
{
    const double root = fmin(sqrt(DTYPES[out_t].largest), DTYPES[in_t].largest);
    const double step = 2 * half_ulp(in_t, root);
    return floor(root / step) * step;
}

typedef struct {
    int S;
    size_t p;
    Dim KS;
    double B;
    Sequence own, selector, values; /* set_data of 3S + p, of 3S and of 3S + 1 */
} TestSet;

/* The appendix's tosa_pro_fp_data, for the next element. */
static double next_value(TestSet *set, Dim k)
{
    const double KS = (double)set->KS, B = set->B;
    if (set->p == 2 && set->S != 1)
        return 0;
    const double first = next_datum(&set->own);
    const bool selected = (next_datum(&set->selector) < 0) == (set->p == 1);
    const double shared = next_datum(&set->values);
    switch (set->S) {
    case 0: return selected ? shared : 0;
    case 1:
        return (set->p == 2 ? B * B / (KS + 1) : B / sqrt(KS + 1)) *
               (copysign(0.75, first) + 0.25 * next_datum(&set->own));
    case 2: return k == 0 ? 1 : first / sqrt(KS);
    case 3: {
        const double second = next_datum(&set->own);
        const Precision single = {DTYPES[DTYPE_FP32].fraction_bits,
                                  DTYPES[DTYPE_FP32].min_exponent};
        return k == 0 ? copysign(16, first)
                      : (float)elementary(FUNCTION_EXP, 2 * first, 0, single) * second;
    }
    case 4:
        if (k == set->KS / 2)
            return selected ? 0.5 : -0.5;
        return selected ? B / sqrt(KS) * shared : 0;
    default: return B / sqrt(KS) * first;
    }
}

/* The sizes that a sum runs over, by axis of input `index`; 1 for the other axes. */
static Shape kernel_of(const Recipe *recipe, size_t index)
{
    const Op op = recipe->op;
    const Dim *input = recipe->in[0].shape.dims, *weight = recipe->in[1].shape.dims;
    Shape kernel = recipe->in[op_is_convolution(op) ? 1 : 0].shape;
    if (op == OP_DEPTHWISE_CONV2D)
        return index == 0 ? SHAPE(1, weight[0], weight[1], 1) : SHAPE(weight[0], weight[1], 1, 1);
    if (op == OP_MATMUL)
        return index == 0 ? SHAPE(1, 1, input[2]) : SHAPE(1, input[2], 1);
    if (op == OP_AVG_POOL2D)
        return SHAPE(1, recipe->lists[ATTR_KERNEL][0], recipe->lists[ATTR_KERNEL][1], 1);
    for (int axis = 0; axis < kernel.rank; axis++)
        if (op == OP_REDUCE_SUM ? axis != recipe->attributes.axis : axis == 0)
            kernel.dims[axis] = 1;
    return kernel;
}

Dim dot_product_length(const Recipe *recipe)
{
    const Shape kernel = kernel_of(recipe, 0);
    const Dim length = shape_size(&kernel) * (recipe->op == OP_FFT2D ? 2 : 1);
    return length > 0 ? length : 1;
}

static Dim index_in_kernel(const Shape *shape, const Shape *kernel, Dim offset)
{
    Dim k = 0, stride = 1;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        k += offset % shape->dims[axis] % kernel->dims[axis] * stride;
        offset /= shape->dims[axis];
        stride *= kernel->dims[axis];
    }
    return k;
}

void fill_data_set(const Recipe *recipe, size_t index, Tensor *tensor)
{
    const Signature *types = &recipe->variant->types;
    const int S = (int)recipe->pattern - DATA_DOT_0;
    const bool is_imaginary = recipe->op == OP_FFT2D && index == 1; /* continues the real part */
    const size_t p = is_imaginary ? 0 : index;
    TestSet set = {S,
                   p,
                   dot_product_length(recipe),
                   bound_parameter(types->in, types->out),
                   sequence_of(3 * S + (int)p),
                   sequence_of(3 * S),
                   sequence_of(3 * S + 1)};
    Shape kernel = p == 2 ? SHAPE(1) : kernel_of(recipe, p);
    if (recipe->op == OP_AVG_POOL2D) /* the appendix counts channels into k, though not into KS */
        kernel.dims[3] = tensor->shape.dims[3];

    const Dim count = shape_size(&kernel) > 0 ? tensor_count(tensor) : 0;
    for (Dim i = 0; is_imaginary && i < count; i++)
        next_value(&set, 0);
    for (Dim i = 0; i < count; i++)
        tensor_set_real(tensor, i, next_value(&set, index_in_kernel(&tensor->shape, &kernel, i)));
}
