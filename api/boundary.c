#include "api/boundary.h"

#include <assert.h>
#include <stdio.h>

#include "base/version.h"

static_assert(TC_SYSTEM == (int)STATUS_SYSTEM && TC_ILLEGAL == (int)STATUS_ILLEGAL,
              "tc_status is Status");
static_assert(TC_BOOL == (int)DTYPE_BOOL && TC_SHAPE == (int)DTYPE_SHAPE &&
                  TC_FP32 == (int)DTYPE_FP32,
              "tc_type is DType");

const char *tc_version(void)
{
    return TOSACHECK_VERSION;
}

void enter(Entry *entry)
{
    fegetenv(&entry->callers_mode);
    fesetenv(FE_DFL_ENV);
    entry->error.status = STATUS_OK;
}

tc_status leave(const Entry *entry, bool ok, tc_error *error)
{
    fesetenv(&entry->callers_mode);
    if (!ok && error)
        snprintf(error->message, sizeof error->message, "%s", entry->error.message);
    return ok ? TC_OK : (tc_status)entry->error.status;
}

bool shape_import(int32_t rank, const int64_t *sizes, Shape *shape, Error *error)
{
    if (rank < 0 || rank > MAX_RANK || (rank > 0 && !sizes))
        return FAIL(error, STATUS_BAD_INPUT,
                    "a shape needs a rank from 0 to %d and its sizes; the rank is %d", MAX_RANK,
                    rank);
    shape->rank = rank;
    for (int i = 0; i < rank; i++)
        shape->dims[i] = sizes[i];
    return shape_size(shape) >= 0 ||
           FAIL(error, STATUS_BAD_INPUT, "%s is not the shape of a tensor", shape_text(shape).text);
}

bool tensor_import(const tc_tensor *given, Tensor *tensor, Error *error)
{
    if (given->type < TC_BOOL || given->type > TC_FP32)
        return FAIL(error, STATUS_BAD_INPUT, "%d is not a tc_type", (int)given->type);
    *tensor = (Tensor){.type = (DType)given->type, .data = given->data};
    if (!shape_import(given->rank, given->shape, &tensor->shape, error))
        return false;
    const size_t element = dtype_size(tensor->type);
    if (given->size % element != 0 || given->size / element != (size_t)tensor_count(tensor))
        return FAIL(error, STATUS_BAD_INPUT, "%zu bytes are not the size of %s %s", given->size,
                    dtype_name(tensor->type), shape_text(&tensor->shape).text);
    if (!given->data || (uintptr_t)given->data % element != 0)
        return FAIL(error, STATUS_BAD_INPUT, "the data is %s",
                    given->data ? "not aligned to an element" : "NULL");
    return true;
}
