/* A Caffe2 NetDef, as far as inference needs it. */
#pragma once

#include "base/memory.h"

typedef LIST(const char *) BlobNames;

typedef struct {
    const char *name;
    bool has_f, has_i, has_s;
    float f;
    int64_t i;
    Bytes s; /* followed by a zero byte */
    LIST(float) floats;
    LIST(int64_t) ints;
    LIST(Bytes) strings;
} NetArgument;

typedef struct {
    const char *type, *name, *engine; /* "" if absent */
    BlobNames inputs, outputs;
    LIST(NetArgument) arguments;
    uint32_t line; /* 0 in a binary file */
} NetOperator;

typedef struct {
    const char *source; /* the file */
    const char *name;
    LIST(NetOperator) operators;
    BlobNames external_inputs, external_outputs;
} Net;

/* Whether the content is a NetDef, text or binary, although perhaps a damaged one. */
bool is_net(Bytes content);
bool is_net_model(const char *path);

/* Everything in `net` lives in `arena`. */
bool net_read(Arena *arena, const char *path, Net *net, Error *error);

/* NULL if the operator has none of that name. */
const NetArgument *net_find_argument(const NetOperator *op, const char *name);

bool net_arguments_equal(const NetArgument *a, const NetArgument *b);
