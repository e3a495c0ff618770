/* Reads a model of another framework as a TOSA 1.0 graph. */
#pragma once

#include "formats/dfloat11/model.h"
#include "tosa/graph.h"

/* What the user chose. All zeros is the default. */
typedef struct {
    const char *weights;    /* a file or folder, or NULL */
    const char *shapes;     /* a file that gives shapes by name, or NULL */
    const char *function;   /* which of a program's functions or a model's layers, or NULL */
    const char *layers;     /* a file that describes a DFloat11 model's layers, or NULL */
    bool synthetic_weights; /* seeded values stand in for the weights that are missing */
    bool integer_only;      /* quantized layers stay inside PRO-INT, and are no longer exact */
    uint64_t seed;          /* for synthetic weights */
} ModelChoices;

/* An input for which the user has data or a shape. */
typedef struct {
    const char *name;
    DType type; /* DTYPE_UNKNOWN if there is only a shape, or any type will do */
    Shape shape;
} GivenInput;

typedef struct {
    ModelChoices choices;
    const GivenInput *inputs;
    size_t input_count;
    const char *const *outputs; /* the results asked for; with none, the model's own */
    size_t output_count;
    bool layers_are_outputs; /* so is each quantized layer, after those */
    bool never_runs;         /* the graph is only described, so constants may have useless values */
} LowerRequest;

/* A quantized result of one source operator. Its INT8 value v stands for scale * (v - zero_point).
 */
typedef struct {
    const char *origin;
    const Value *value;
    float scale;
    int32_t zero_point;
} QuantizedLayer;

typedef enum {
    HINT_RANGE,       /* integers from `low` to `high` */
    HINT_MASK,        /* each row is `high` for a while, and `low` after that */
    HINT_SPREAD,      /* integers that fall from `high` to 0, one from each equal stretch */
    HINT_HALF_SPARSE, /* floats; in the second half, one in each `high` is not zero */
} HintKind;

/* What an input stands for, so that seeded data can suit it. */
typedef struct {
    const Value *input;
    int64_t low, high;
    HintKind kind;
} InputHint;

/* An output that is UINT8 or UINT16 in the source model. The graph holds its values in a wider,
 * signed type. */
typedef struct {
    const Value *output;
    DType type;
} UnsignedOutput;

/* Everything lives in the graph's arena. */
typedef struct {
    Graph *graph;                /* not yet validated; inputs and outputs have the model's names */
    const char *format;          /* such as "Caffe2 NetDef" */
    LIST(const char *) files;    /* that were read */
    LIST(const char *) notes;    /* what was chosen for the user, a sentence each */
    LIST(QuantizedLayer) layers; /* in order; only with `layers_are_outputs` */
    LIST(InputHint) hints;
    LIST(UnsignedOutput) unsigned_outputs;
    const WeightGroup *const *groups; /* of DFloat11, that were decoded */
    size_t group_count;
    bool has_synthetic_weights;
} Lowered;

/* Whether `path`, a file or a folder, holds a model that needs lowering. Judged by content. */
bool is_source_model(const char *path);

/* On failure `lowered->graph` is NULL. A fault of the source model is never STATUS_ILLEGAL: that
 * is kept for what TOSA says of a TOSA graph. */
bool lower_model(const char *path, const LowerRequest *request, Lowered *lowered, Error *error);
