#include "lower/lower.h"

#include "base/file.h"
#include "lower/caffe2/model.h"
#include "lower/dfloat11/model.h"
#include "lower/mil/model.h"

typedef struct {
    const char *format;
    bool (*recognizes)(const char *path);
    void (*lower)(const char *path, const LowerRequest *request, Lowering *lowering);
} FrontEnd;

static const FrontEnd FRONT_ENDS[] = {
    {"DFloat11", is_dfloat_model, lower_dfloat_model},
    {"Core ML MIL", is_mil_program, lower_mil_program},
    {"Caffe2 NetDef", is_net_model, lower_net_model},
};

static const FrontEnd *find_front_end(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(FRONT_ENDS); i++)
        if (FRONT_ENDS[i].recognizes(path))
            return &FRONT_ENDS[i];
    return NULL;
}

static bool fail_unrecognized(const char *path, Error *error)
{
    FILE *file = file_open(path, error);
    if (!file)
        return false;
    fclose(file);
    return FAIL(error, STATUS_BAD_INPUT, "%s: is not a model that can be lowered to TOSA", path);
}

bool lower_model(const char *path, const LowerRequest *request, Lowered *lowered, Error *error)
{
    *lowered = (Lowered){0};
    const FrontEnd *front_end = find_front_end(path);
    if (!front_end)
        return fail_unrecognized(path, error);
    if (request->choices.layers && front_end->lower != lower_dfloat_model)
        return FAIL(error, STATUS_BAD_INPUT, "%s: holds its own graph, so --layers does not apply",
                    path);
    Lowering lowering;
    if (!lowering_begin(&lowering, path, lowered, error))
        return false;
    lowered->format = front_end->format;
    front_end->lower(path, request, &lowering);
    return lowering_finish(&lowering);
}
