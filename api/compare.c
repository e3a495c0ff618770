#include "harness/compare.h"
#include "api/boundary.h"

static bool compare(const tc_tensor *got, const tc_tensor *expected, tc_difference *result,
                    Error *error)
{
    Tensor a, b;
    if (!tensor_import(got, &a, error) || !tensor_import(expected, &b, error))
        return false;
    if (a.type != b.type || !shape_equal(&a.shape, &b.shape))
        return FAIL(error, STATUS_BAD_INPUT, "cannot compare %s %s with %s %s", dtype_name(a.type),
                    shape_text(&a.shape).text, dtype_name(b.type), shape_text(&b.shape).text);
    const Difference difference = tensor_compare(&a, &b);
    *result =
        (tc_difference){difference.count, difference.count ? difference.samples[0].offset : -1,
                        difference.distance};
    return true;
}

tc_status tc_compare(const tc_tensor *got, const tc_tensor *expected, tc_difference *difference,
                     tc_error *error)
{
    Entry entry;
    enter(&entry);
    return leave(&entry, compare(got, expected, difference, &entry.error), error);
}
