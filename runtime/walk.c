#include "runtime/walk.h"

void dense_strides(const Shape *shape, Stride *axes)
{
    Dim pitch = 1;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        axes[axis] = (Stride){shape->dims[axis], pitch, pitch};
        pitch *= shape->dims[axis];
    }
}

Walk walk_create(Compiler *compiler, const Stride *axes, int rank)
{
    Walk walk = {compiler_allocate(compiler, (size_t)rank + 1, sizeof(Stride)), 1};
    if (!walk.axes)
        return walk;
    walk.axes[0] = (Stride){1, 1, 1};
    for (const Stride *axis = axes; axis < axes + rank; axis++) {
        if (axis->size == 1)
            continue;
        Stride *last = &walk.axes[walk.rank - 1];
        const bool follows_on =
            last->from == axis->from * axis->size && last->to == axis->to * axis->size;
        if (follows_on || last->size == 1)
            *last = (Stride){last->size * axis->size, axis->from, axis->to};
        else
            walk.axes[walk.rank++] = *axis;
    }
    return walk;
}
