/* A Caffe2 model: a predict net, and a net that fills its weights. */
#pragma once

#include "formats/shapes.h"
#include "lower/caffe2/schedule.h"

/* A model with what the user asked of it. Everything lives in the graph's arena. */
typedef struct {
    const LowerRequest *request;
    Net net, weights_net; /* the second is empty without a file */
    ShapesFile shapes;
    BlobNames outputs;
    LIST(GivenInput) inputs; /* all FP32 */
    Schedule whole;          /* every operator of the net */
    Schedule needed;         /* for the outputs */
    Schedule weights;        /* of the weights net, for the blobs that are needed */
    LIST(FreeBlob) missing;  /* weights that are needed and that nothing gives */
} NetModel;

/* Reads the files, and decides what is an input, a weight and an output. */
bool net_model_read(const char *path, const LowerRequest *request, Lowering *lowering,
                    NetModel *model);

/* The front end. Failures are left in `lowering`. */
void lower_net_model(const char *path, const LowerRequest *request, Lowering *lowering);
