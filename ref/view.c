#include "ref/view.h"

#include "ref/elements.h"

View view_of(const Tensor *tensor)
{
    View view = {.tensor = tensor, .rank = tensor->shape.rank};
    Dim stride = 1;
    for (int axis = view.rank - 1; axis >= 0; axis--) {
        view.sizes[axis] = tensor->shape.dims[axis];
        view.strides[axis] = stride;
        stride *= view.sizes[axis];
    }
    return view;
}

View view_broadcast(const Tensor *tensor, const Shape *shape)
{
    View view = view_of(tensor);
    for (int axis = 0; axis < view.rank; axis++) {
        if (view.sizes[axis] != shape->dims[axis])
            view.strides[axis] = 0;
        view.sizes[axis] = shape->dims[axis];
    }
    view_simplify(&view);
    return view;
}

void view_simplify(View *view)
{
    int rank = 0;
    for (int axis = 0; axis < view->rank; axis++) {
        const Dim size = view->sizes[axis], stride = view->strides[axis];
        if (size == 1)
            continue;
        if (rank > 0 && view->strides[rank - 1] == size * stride)
            view->sizes[rank - 1] *= size;
        else
            view->sizes[rank++] = size;
        view->strides[rank - 1] = stride;
    }
    view->rank = rank > 0 ? rank : 1;
    if (rank == 0)
        view->sizes[0] = view->strides[0] = 1;
}

INLINE void copy_sized(char *to, Dim to_step, const char *from, Dim from_step, Dim count, Dim size)
{
    for (Dim i = 0; i < count; i++)
        memcpy(to + i * to_step * size, from + i * from_step * size, (size_t)size);
}

static void copy_row(char *to, Dim to_step, const char *from, Dim from_step, Dim count, Dim size)
{
    if (to_step == 1 && from_step == 1)
        memcpy(to, from, (size_t)(count * size));
    else if (size == 1)
        copy_sized(to, to_step, from, from_step, count, 1);
    else if (size == 2)
        copy_sized(to, to_step, from, from_step, count, 2);
    else if (size == 4)
        copy_sized(to, to_step, from, from_step, count, 4);
    else
        copy_sized(to, to_step, from, from_step, count, 8);
}

static void transfer(const View *view, Dim first, Dim count, char *elements, bool into_view)
{
    const int last = view->rank - 1;
    const Dim size = (Dim)dtype_size(view->tensor->type), step = view->strides[last];
    Dim index[COUNT_OF(view->sizes)], offset = view->start;
    for (int axis = last; axis >= 0; axis--) {
        index[axis] = first % view->sizes[axis];
        first /= view->sizes[axis];
        offset += index[axis] * view->strides[axis];
    }

    while (count > 0) {
        const Dim length = min_dim(count, view->sizes[last] - index[last]);
        if (into_view)
            copy_row(element_at(view->tensor, offset), step, elements, 1, length, size);
        else
            copy_row(elements, 1, element_at(view->tensor, offset), step, length, size);
        elements += length * size;
        count -= length;

        index[last] += length;
        offset += length * step;
        for (int axis = last; axis > 0 && index[axis] == view->sizes[axis]; axis--) {
            offset += view->strides[axis - 1] - index[axis] * view->strides[axis];
            index[axis] = 0;
            index[axis - 1]++;
        }
    }
}

void view_read(const View *view, Dim first, Dim count, void *elements)
{
    transfer(view, first, count, elements, false);
}

void view_write(const View *view, Dim first, Dim count, const void *elements)
{
    transfer(view, first, count, (char *)elements, true);
}
