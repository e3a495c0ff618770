/* The parts of Core ML's Model message that an ML program needs. */
#pragma once

#include "formats/protobuf.h"

typedef struct {
    uint64_t size;
} SpecSize;

typedef struct {
    bool is_variadic;
} SpecUnknownSize;

typedef struct {
    SpecSize *constant;
    SpecUnknownSize *unknown;
} SpecDimension;

typedef struct {
    int32_t dtype;
    int64_t rank;
    LIST(SpecDimension) dimensions;
} SpecTensorType;

typedef struct SpecType SpecType;

typedef struct {
    SpecType *wrapped;
} SpecStateType;

struct SpecType {
    SpecTensorType *tensor;
    SpecStateType *state;
    bool is_list, is_tuple, is_dict;
    Bytes unread;
};

/* Each kind of element has a message of its own, which fills one of these members. */
typedef struct {
    LIST(float) floats;
    LIST(double) doubles;
    LIST(int64_t) integers;
    LIST(bool) bools;
    LIST(const char *) strings;
    Bytes bytes;
} SpecElements;

typedef struct {
    SpecElements *floats, *ints, *bools, *strings, *longs, *doubles, *bytes;
} SpecTensor;

typedef struct {
    SpecTensor *tensor;
} SpecImmediate;

typedef struct {
    const char *path;
    uint64_t offset;
} SpecBlob;

typedef struct {
    SpecType *type;
    SpecImmediate *immediate;
    SpecBlob *blob;
} SpecValue;

typedef struct {
    const char *variable;
    SpecValue *value;
} SpecBinding;

typedef struct {
    LIST(SpecBinding) bindings;
} SpecBindings;

typedef struct {
    const char *name;
    SpecBindings *value;
} SpecArgument;

typedef struct {
    const char *name;
    SpecValue *value;
} SpecAttribute;

typedef struct {
    const char *name;
    SpecType *type;
} SpecVariable;

typedef struct {
    const char *type;
    LIST(SpecArgument) arguments;
    LIST(SpecVariable) results;
    LIST(Bytes) blocks;
    LIST(SpecAttribute) attributes;
} SpecOperation;

typedef struct {
    LIST(const char *) outputs;
    LIST(SpecOperation) operations;
} SpecBlock;

typedef struct {
    const char *opset;
    SpecBlock *block;
} SpecSpecialization;

typedef struct {
    LIST(SpecVariable) inputs;
    const char *opset;
    LIST(SpecSpecialization) specializations;
} SpecFunction;

typedef struct {
    const char *name;
    SpecFunction *function;
} SpecNamedFunction;

typedef struct {
    int64_t version;
    LIST(SpecNamedFunction) functions;
} SpecProgram;

typedef struct {
    LIST(int64_t) sizes;
} SpecShape;

typedef struct {
    LIST(SpecShape) shapes;
} SpecShapes;

typedef struct {
    int64_t least, most; /* `most` is negative for no limit */
} SpecRange;

typedef struct {
    LIST(SpecRange) ranges;
} SpecRanges;

typedef struct {
    SpecShape shape;
    SpecShapes *enumerated;
    SpecRanges *ranges;
} SpecArray;

typedef struct {
    int64_t width, height;
} SpecImageSize;

typedef struct {
    LIST(SpecImageSize) sizes;
} SpecImageSizes;

typedef struct {
    SpecRange *width, *height;
} SpecImageRanges;

typedef struct {
    SpecImageSize size;
    SpecImageSizes *enumerated;
    SpecImageRanges *ranges;
} SpecImage;

typedef struct {
    SpecImage *image;
    SpecArray *array;
} SpecFeatureType;

typedef struct {
    const char *name;
    SpecFeatureType *type;
} SpecFeature;

typedef struct {
    const char *name;
    LIST(SpecFeature) inputs;
} SpecSignature;

typedef struct {
    SpecSignature only; /* if `functions` is empty; it has no name */
    LIST(SpecSignature) functions;
    const char *default_function;
} SpecDescription;

typedef struct {
    SpecDescription *description;
    SpecProgram *program;
    bool is_pipeline, is_neural_network;
    Bytes unread;
} SpecModel;

extern const ProtoMessage CORE_ML_MODEL;
