/* The blobs of a net, which are variables, and the lowering of one operator among them. */
#pragma once

#include "lower/caffe2/step.h"

/* Set `lowering` and `integer_only`, and leave the rest zero. */
struct Workspace {
    Lowering *lowering;
    bool integer_only;
    NameTable blobs;
    Blob *results; /* of the operator at hand, which may still read what they will replace */
};

/* NULL if nothing has written it. Its value is NULL if it is a result that is not lowered. */
const Blob *workspace_find(const Workspace *workspace, const char *name);
void workspace_define(Workspace *workspace, const char *name, Blob blob);

/* Makes `op` the place of new nodes and of failures, until the next call. NULL is no place. */
Step workspace_enter(Workspace *workspace, const NetOperator *op, const char *origin);

/* Lowers a supported operator and stores its results. */
void step_lower(Step *step);
