#include "harness/precision/sparse.h"

#include "base/random.h"
#include "harness/precision/sums.h"
#include "harness/precision/tolerance.h"

enum {
    LARGEST = 3,      /* every float type holds the integers up to this */
    MOST_TERMS = 32,  /* and BF16 holds any sum of so many, with a bias */
    MOST_FACTORS = 4, /* or any product of so many */
    ATTEMPTS = 8,     /* since a small output may be zero by chance */
};

static double random_sign(Random *random)
{
    return random_bits(random) & 1 ? 1 : -1;
}

static void fill_dense(Tensor *tensor, bool has_signs, Random *random)
{
    const Dim count = tensor_count(tensor);
    for (Dim i = 0; i < count; i++) {
        const double magnitude = (double)random_between(random, 1, LARGEST);
        tensor_set_real(tensor, i, has_signs ? magnitude * random_sign(random) : magnitude);
    }
}

/* Each stretch of a line has one term that counts, at a place of its own in every line. */
static void thin_out(Tensor *tensor, const Lines *lines, bool is_product, Random *random)
{
    const Dim most = is_product ? MOST_FACTORS : MOST_TERMS;
    const Dim stretch = divide_up(lines->length, most);
    for (Dim line = 0; line < lines->count; line++) {
        Dim chosen = 0;
        for (Dim k = 0; k < lines->length; k++) {
            const Dim offset = lines_offset(lines, line, k);
            if (k % stretch == 0)
                chosen = k + random_between(random, 0, stretch - 1);
            const double sign = copysign(1, tensor_real(tensor, offset));
            if (!is_product)
                tensor_set_real(tensor, offset, k == chosen ? sign : 0);
            else if (k != chosen)
                tensor_set_real(tensor, offset, sign);
        }
    }
}

/* Operators whose terms cannot be thinned out get positive values, which do not cancel. */
static void fill_inputs(const Step *step, Tensor *in, Random *random)
{
    const Op op = step->node->op;
    size_t operand;
    Lines lines;
    const bool has_terms = step_terms(step, &operand, &lines);
    for (size_t i = 0; i < step->node->inputs.count; i++)
        if (dtype_is_float(in[i].type) &&
            operand_at(OPERATORS[op].inputs, i)->kind != OPERAND_PARAMETER)
            fill_dense(&in[i], has_terms, random);
    if (has_terms)
        thin_out(&in[operand], &lines, op == OP_REDUCE_PRODUCT, random);
}

bool step_make_sparse(const Step *step, Step *sparse, bool *found)
{
    Random random = random_stream(0, "sparse");
    *sparse = *step;
    Tensor *in = step_copy_inputs(sparse);
    if (!in)
        return false;
    *found = false;
    for (int attempt = 0; attempt < ATTEMPTS && !*found; attempt++) {
        fill_inputs(sparse, in, &random);
        sparse->out = step_evaluate(sparse, false);
        Ruling ruling;
        if (!sparse->out || !step_judge(sparse, sparse->out, NO_DATA_SET, &ruling))
            return false;
        *found = ruling.rejects_zeros;
    }
    return true;
}
