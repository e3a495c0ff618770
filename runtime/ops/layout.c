/* The layout operators, each as strided copies. */
#include <stdalign.h>
#include <string.h>

#include "runtime/ops/ops.h"
#include "runtime/walk.h"

/* A rectangle is turned in the cache, and then copied out. */
enum { TRANSPOSED_BYTES = 1 << 16, TRANSPOSED_COLUMNS = 128, PREFETCHED_ROWS = 4 };

/* A result this large would leave the cache anyway, so its lines need not be fetched first. */
enum { MIN_STREAMED_BYTES = 4 << 20, STREAMED_JOB_BYTES = 1 << 19 };

/* A job is a rectangle of the last two axes. */
typedef struct {
    const Kernels *kernels;
    bool transposes, streams;
    const Buffer *from, *to;
    Dim size; /* of an element */
    Offsets offsets;
    Walk outer;
    Stride rows, columns;
    Dim job_rows, job_columns;

    /* A SHAPE of coordinates, each of which moves the offsets by its item of `moves`; or NULL. */
    const Buffer *start;
    Offsets *moves;
    size_t move_count;
} CopyStep;

static bool read_start(void *state, const Machine *machine, Error *error)
{
    (void)machine, (void)error;
    CopyStep *step = state;
    step->offsets = (Offsets){0};
    for (size_t i = 0; i < step->move_count; i++) {
        const Dim coordinate = buffer_int(step->start, DTYPE_SHAPE, (Dim)i);
        step->offsets.from += coordinate * step->moves[i].from;
        step->offsets.to += coordinate * step->moves[i].to;
    }
    return true;
}

/* Part `index` of an axis that is cut every `length`. Moves `offsets` to its beginning. */
static Stride part_of(Stride axis, Dim index, Dim length, Offsets *offsets)
{
    offsets->from += index * length * axis.from;
    offsets->to += index * length * axis.to;
    axis.size = min_dim(length, axis.size - index * length);
    return axis;
}

/* Both tensors are then visited in runs of whole cache lines. */
static void transpose_job(const CopyStep *step, uint8_t *to, const uint8_t *from, Stride rows,
                          Stride columns)
{
    alignas(BUFFER_ALIGNMENT) uint8_t turned[TRANSPOSED_BYTES];
    const Dim row_bytes = columns.size * step->size, pitch = rows.to * step->size;
    Copy *transpose = transposer_for(step->kernels, rows.size, columns.size, step->size);
    const bool is_in_lines = transpose == step->kernels->transpose_lines[step->size] &&
                             ((uintptr_t)to | (uintptr_t)(row_bytes | pitch)) % CACHE_LINE == 0;
    if (step->streams && is_in_lines)
        transpose = step->kernels->stream_lines[step->size];
    if (step->streams || pitch == row_bytes || transpose == step->kernels->copy[step->size]) {
        transpose(to, from, &rows, &columns);
        return;
    }
    transpose(turned, from, &(Stride){rows.size, 1, columns.size}, &columns);
    for (Dim row = 0; row < rows.size; row++) {
        const uint8_t *ahead = to + min_dim(row + PREFETCHED_ROWS, rows.size - 1) * pitch;
        for (Dim at = 0; at < row_bytes; at += BUFFER_ALIGNMENT)
            __builtin_prefetch(ahead + at, 1);
        memcpy(to + row * pitch, turned + row * row_bytes, (size_t)row_bytes);
    }
}

static void copy_jobs(void *state, int worker, int64_t begin, int64_t end)
{
    (void)worker;
    const CopyStep *step = state;
    const Dim across = divide_up(step->columns.size, step->job_columns);
    const Dim down = divide_up(step->rows.size, step->job_rows);
    for (Dim job = begin; job < end; job++) {
        Offsets at = walk_offsets(step->outer.axes, step->outer.rank, job / across / down);
        const Stride rows = part_of(step->rows, job / across % down, step->job_rows, &at);
        const Stride columns = part_of(step->columns, job % across, step->job_columns, &at);
        void *to = buffer_at(step->to, step->offsets.to + at.to, step->size);
        const void *from = buffer_at(step->from, step->offsets.from + at.from, step->size);
        if (step->transposes)
            transpose_job(step, to, from, rows, columns);
        else
            step->kernels->copy[step->size](to, from, &rows, &columns);
    }
}

/* A length of at most `limit` that cuts an axis into even parts, of whole cache lines if it can. */
static Dim even_part(Dim size, Dim limit, Dim line)
{
    const Dim part = divide_up(size, divide_up(size, limit));
    return min_dim(min_dim(divide_up(part, line) * line, limit), size);
}

/* The rows are the axis that the source holds together, if that is not the columns. */
static void choose_jobs(CopyStep *step, Dim bytes)
{
    Walk *walk = &step->outer;
    step->columns = walk->axes[--walk->rank];
    int chosen = walk->rank - 1;
    for (int axis = 0; axis < walk->rank; axis++) {
        if (step->columns.from > 1 && step->columns.to == 1 && walk->axes[axis].from == 1) {
            chosen = axis;
            step->transposes = true;
        }
    }
    step->rows = (Stride){.size = 1};
    if (chosen >= 0) {
        step->rows = walk->axes[chosen];
        walk->axes[chosen] = walk->axes[--walk->rank];
    }
    if (!step->transposes) {
        step->job_columns = min_dim(step->columns.size, GRAIN_ELEMENTS);
        step->job_rows = min_dim(step->rows.size, GRAIN_ELEMENTS / step->job_columns);
        return;
    }
    const Dim line = CACHE_LINE / step->size;
    step->streams = step->kernels->stream_lines[step->size] && bytes >= MIN_STREAMED_BYTES &&
                    step->rows.to % line == 0;
    const Dim area = (step->streams ? STREAMED_JOB_BYTES : TRANSPOSED_BYTES) / step->size;
    const Dim widest = max_dim(step->size == 1 ? 2 * TRANSPOSED_COLUMNS : TRANSPOSED_COLUMNS,
                               area / step->rows.size);
    step->job_columns = even_part(step->columns.size, widest, line);
    step->job_rows = even_part(step->rows.size, area / step->job_columns, line);
}

static bool emit_copy(Compiler *compiler, CopyStep step, const Stride *axes, int rank)
{
    step.kernels = &compiler->machine->kernels;
    step.outer = walk_create(compiler, axes, rank);
    if (!step.outer.axes)
        return false;
    Dim bytes = step.size;
    for (int axis = 0; axis < rank; axis++)
        bytes *= axes[axis].size;
    choose_jobs(&step, bytes);
    Dim jobs =
        divide_up(step.rows.size, step.job_rows) * divide_up(step.columns.size, step.job_columns);
    for (int axis = 0; axis < step.outer.rank; axis++)
        jobs *= step.outer.axes[axis].size;
    const Work work = {"copy", step.start ? read_start : NULL, copy_jobs, jobs,
                       divide_up(GRAIN_ELEMENTS, step.job_rows * step.job_columns)};
    return compiler_emit(compiler, work, &step, sizeof step);
}

bool emit_plain_copy(Compiler *compiler, const Buffer *to, const Buffer *from, const Value *like)
{
    const CopyStep step = {.from = from, .to = to, .size = element_size(like)};
    return emit_copy(compiler, step, &(Stride){tensor_count(&like->tensor), 1, 1}, 1);
}

static CopyStep from_input(Compiler *compiler, const Node *node, size_t index)
{
    const Value *input = node->inputs.items[index];
    return (CopyStep){.from = compiler_use(compiler, input),
                      .to = compiler_use(compiler, node->outputs.items[0]),
                      .size = element_size(input)};
}

/* For the part that the first input and the output share, if they start together. */
static int shared_axes(const Node *node, Stride *axes)
{
    const Shape *output = &node->outputs.items[0]->tensor.shape;
    Stride outputs[MAX_RANK];
    dense_strides(&node->inputs.items[0]->tensor.shape, axes);
    dense_strides(output, outputs);
    for (int axis = 0; axis < output->rank; axis++) {
        axes[axis].size = min_dim(axes[axis].size, outputs[axis].size);
        axes[axis].to = outputs[axis].to;
    }
    return output->rank;
}

/* A copy that the second input moves, once the caller has filled `moves`. */
static CopyStep moved_copy(Compiler *compiler, const Node *node)
{
    const Value *start = node->inputs.items[1];
    CopyStep step = from_input(compiler, node, 0);
    step.start = compiler_use(compiler, start);
    step.move_count = (size_t)tensor_count(&start->tensor);
    step.moves = compiler_allocate(compiler, step.move_count, sizeof(Offsets));
    return step;
}

bool lower_concat(Compiler *compiler, const Node *node)
{
    const Shape *shape = &node->outputs.items[0]->tensor.shape;
    const Dim outer = axes_size(shape, 0, node->attributes.axis);
    const Dim pitch = shape_size(shape) / outer;
    Dim done = 0;
    for (size_t i = 0; i < node->inputs.count; i++) {
        const Dim length = tensor_count(&node->inputs.items[i]->tensor) / outer;
        CopyStep step = from_input(compiler, node, i);
        step.offsets.to = done;
        if (!emit_copy(compiler, step, (Stride[]){{outer, length, pitch}, {length, 1, 1}}, 2))
            return false;
        done += length;
    }
    return true;
}

bool lower_pad(Compiler *compiler, const Node *node)
{
    const Stride fill = {tensor_count(&node->outputs.items[0]->tensor), 0, 1};
    if (!emit_copy(compiler, from_input(compiler, node, 2), &fill, 1))
        return false;
    Stride axes[MAX_RANK];
    const int rank = shared_axes(node, axes);
    const CopyStep step = moved_copy(compiler, node);
    for (Dim axis = 0; step.moves && axis < rank; axis++)
        step.moves[2 * axis].to = axes[axis].to;
    return emit_copy(compiler, step, axes, rank);
}

bool lower_slice(Compiler *compiler, const Node *node)
{
    Stride axes[MAX_RANK];
    const int rank = shared_axes(node, axes);
    const CopyStep step = moved_copy(compiler, node);
    for (int axis = 0; step.moves && axis < rank; axis++)
        step.moves[axis].from = axes[axis].from;
    return emit_copy(compiler, step, axes, rank);
}

bool lower_reshape(Compiler *compiler, const Node *node)
{
    const CopyStep step = from_input(compiler, node, 0);
    return emit_plain_copy(compiler, step.to, step.from, node->inputs.items[0]);
}

bool lower_reverse(Compiler *compiler, const Node *node)
{
    Stride axes[MAX_RANK];
    const int rank = shared_axes(node, axes);
    Stride *reversed = &axes[node->attributes.axis];
    CopyStep step = from_input(compiler, node, 0);
    step.offsets.from = (reversed->size - 1) * reversed->from;
    reversed->from = -reversed->from;
    return emit_copy(compiler, step, axes, rank);
}

/* Each axis becomes two: the repeats, and the input's own. */
bool lower_tile(Compiler *compiler, const Node *node)
{
    const Dim *sizes = node->outputs.items[0]->tensor.shape.dims;
    Stride own[MAX_RANK], axes[2 * MAX_RANK];
    const int rank = shared_axes(node, own);
    for (Dim axis = 0; axis < rank; axis++) {
        axes[2 * axis] = (Stride){sizes[axis] / own[axis].size, 0, own[axis].size * own[axis].to};
        axes[2 * axis + 1] = own[axis];
    }
    return emit_copy(compiler, from_input(compiler, node, 0), axes, 2 * rank);
}

bool lower_transpose(Compiler *compiler, const Node *node)
{
    const Shape *shape = &node->outputs.items[0]->tensor.shape;
    Stride inputs[MAX_RANK], axes[MAX_RANK];
    dense_strides(&node->inputs.items[0]->tensor.shape, inputs);
    dense_strides(shape, axes);
    for (int axis = 0; axis < shape->rank; axis++)
        axes[axis].from = inputs[node->attributes.perms.items[axis]].from;
    return emit_copy(compiler, from_input(compiler, node, 0), axes, shape->rank);
}

bool lower_dim(Compiler *compiler, const Node *node)
{
    const Value *output = node->outputs.items[0];
    const Buffer *size = compiler_keep(compiler, 1, sizeof(Dim));
    if (!size)
        return false;
    *(Dim *)size->data = node->inputs.items[0]->tensor.shape.dims[node->attributes.axis];
    return emit_plain_copy(compiler, compiler_use(compiler, output), size, output);
}
