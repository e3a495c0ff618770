/* Apart from lower.c, since the public library asks this and must not need what lowering needs. */
#include "formats/dfloat11/config.h"
#include "lower/caffe2/net.h"
#include "lower/lower.h"
#include "lower/mil/model.h"

bool is_source_model(const char *path)
{
    return is_mil_program(path) || is_net_model(path) || is_dfloat_model(path);
}
