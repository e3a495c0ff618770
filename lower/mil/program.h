/* A Core ML MIL program, in one form whether it was read from text or from a package. Everything
 * lives in the arena that it was read into. */
#pragma once

#include "base/memory.h"
#include "tosa/tensor.h"

typedef enum {
    MIL_NO_TYPE,
    MIL_BOOL,
    MIL_STRING,
    MIL_FP16,
    MIL_BF16,
    MIL_FP32,
    MIL_FP64,
    MIL_INT4,
    MIL_INT8,
    MIL_INT16,
    MIL_INT32,
    MIL_INT64,
    MIL_UINT1,
    MIL_UINT2,
    MIL_UINT3,
    MIL_UINT4,
    MIL_UINT6,
    MIL_UINT8,
    MIL_UINT16,
    MIL_UINT32,
    MIL_UINT64,
    MIL_DTYPE_COUNT
} MilDType;

typedef struct {
    const char *name; /* as in MIL text */
    int bits;
    int64_t min, max; /* integers */
    /* The narrowest type of TOSA 1.0, from INT8 up, that holds every value: INT16 for uint8. The
     * wider integers are INT32 and fp64 is FP32; a constant that does not fit has no data. */
    DType held_as;
} MilDTypeInfo;

extern const MilDTypeInfo MIL_DTYPES[MIL_DTYPE_COUNT];

/* MIL_NO_TYPE if there is none of that name. */
MilDType mil_dtype_named(const char *name);

typedef enum { MIL_TENSOR, MIL_STATE, MIL_LIST, MIL_TUPLE, MIL_DICT } MilKind;

/* A scalar is a tensor of rank 0. Only a tensor and a state have the other fields. */
typedef struct {
    MilKind kind;
    MilDType dtype;
    Shape shape; /* DIM_OPEN for '?' */
} MilType;

/* For messages: "tensor<fp16, [1, ?]>". */
typedef struct {
    char text[200];
} MilTypeText;
MilTypeText mil_type_text(const MilType *type);

/* A use of a variable, or a constant written in place. */
typedef struct {
    const char *variable; /* if so, nothing else is set */
    MilType type;
    void *data;            /* elements of the dtype's `held_as`, or NULL */
    const char *string;    /* a scalar string */
    const char *blob_path; /* as written, such as "@model_path/weights/weight.bin" */
    uint64_t blob_offset;  /* of the blob's record */
} MilValue;

typedef struct {
    const char *name;
    LIST(MilValue) values; /* several for a tuple, such as concat's */
} MilArgument;

typedef struct {
    const char *name;
    MilType type;
} MilVariable;

typedef struct {
    const char *type; /* such as "conv" */
    LIST(MilVariable) results;
    LIST(MilArgument) arguments; /* attributes too, such as const's `val`, but not `name` */
    bool has_blocks;
    uint32_t line; /* 0 in a package */
} MilOperation;

typedef struct {
    MilVariable variable;
    Shape default_shape; /* of a flexible input; RANK_OPEN if the program gives none */
    Shape least, most;   /* the range of each size; RANK_OPEN for none, DIM_OPEN for no limit */
    LIST(Shape) enumerated_shapes;
} MilInput;

typedef struct {
    const char *name;
    int opset; /* 15 for ios15 */
    LIST(MilInput) inputs;
    LIST(MilOperation) operations;
    LIST(const char *) outputs;
    uint32_t line;
} MilFunction;

typedef struct {
    const char *source; /* the model.mil or model.mlmodel */
    const char *folder; /* what "@model_path" stands for */
    const char *format; /* for people: "MIL text 1.3", "Core ML package" */
    LIST(MilFunction) functions;
    const char *default_function; /* or NULL */
} MilProgram;

/* Whether `path` is MIL text, a compiled model's folder, a package or the model file inside one,
 * although perhaps a damaged one. */
bool is_mil_program(const char *path);

bool mil_read(Arena *arena, const char *path, MilProgram *program, Error *error);
