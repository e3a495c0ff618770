/* The elementwise, copy and reduction kernels with no instruction set of their own. */
#include "runtime/kernels/elementwise.h"

DEFINE_MAP(widen_fp16, uint16_t, uint32_t, fp32_result(fp16_value(a[i])))
DEFINE_MAP(narrow_fp16, float, uint16_t, fp16_result(a[i]))
DEFINE_MAP(round_fp16, float, float, rounded(DTYPE_FP16, a[i]))
DEFINE_I32_MAP(rescale_i32,
               rescale(wrapping_sub(a[i], setting.parameters[0]), b[i], c[i], &setting))

void kernels_install_portable_maps(Kernels *kernels)
{
    install_elementwise(kernels);
    kernels_install_moves(kernels);
}
