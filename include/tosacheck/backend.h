/* The interface of a plugin: a shared object that tosacheck tests as a backend.
 *
 *     cc -shared -fPIC -I include plugin.c -o plugin.so
 *     tosacheck test quick --backend ./plugin.so
 *
 * A plugin defines tc_backend_describe, and links nothing of ours: tosacheck.h only lends it types.
 *
 * Later releases keep every member and its meaning. They may raise TC_BACKEND_ABI and add members
 * at the end of the structures below, which is why those are listed by pointer. */
#ifndef TOSACHECK_BACKEND_H
#define TOSACHECK_BACKEND_H

#include <tosacheck/tosacheck.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TC_BACKEND_ABI 1

/* The graph. Names of operators and attributes, and the order of operands, are those of TOSA 1.0
 * in every version: what an older file holds as an attribute may be a constant operand here. */

typedef struct tc_block tc_block;

typedef struct tc_value {
    tc_tensor tensor; /* has data only if CONST or CONST_SHAPE produces it */
    size_t index;     /* in its block's values */
} tc_value;

/* Members that do not apply to an attribute are zero. */
typedef struct tc_attribute {
    const char *name;
    size_t count;            /* of integers, or of bytes */
    const int64_t *integers; /* a list, or one number or bool */
    double real;             /* min_val and max_val, of any type */
    const char *text;        /* a string, or the name of a type or mode, such as "DOUBLE_ROUND" */
    const void *bytes;       /* implementation_attrs */
    const tc_block *block;   /* a branch, or a part of a loop */
    const tc_tensor *tensor; /* "variable": its type and shape, with any initial value */
} tc_attribute;

typedef struct tc_operator {
    const char *name; /* such as "CONV2D" */
    size_t input_count, output_count, attribute_count;
    const tc_value *const *inputs, *const *outputs;
    const tc_attribute *const *attributes;
} tc_operator;

struct tc_block {
    const char *name;
    size_t value_count, input_count, output_count, operator_count;
    const tc_value *const *values, *const *inputs, *const *outputs;
    const tc_operator *const *operators; /* in a legal graph, each after those that it needs */
};

typedef struct tc_backend_graph {
    size_t block_count;
    const tc_block *const *blocks; /* the first is the main block */
    const void *serialized;        /* the same graph as a file, with a NUL after its end */
    size_t serialized_size;
} tc_backend_graph;

/* The backend. Its functions are called on one thread. Each returns TC_OK; or with a message in
 * `error`, TC_ILLEGAL for an illegal graph, TC_UNSUPPORTED for one that it declines, or TC_SYSTEM
 * if it has broken down. */
typedef struct tc_backend {
    uint32_t abi; /* TC_BACKEND_ABI */

    /* As the keys of a manifest, where NULL stands for a key that is left out. */
    const char *name;
    const char *const *profiles;   /* such as "PRO-INT", up to a NULL */
    const char *const *extensions; /* such as "EXT-INT16", up to a NULL */
    const char *level;             /* "8k" or "none" */
    const char *version;           /* of TOSA: "1.0", "0.80", "0.70" or "0.60" */
    const char *graph;             /* how it is serialized: "tosa", "json" or "mlir" */

    /* The graph may be illegal in any way. It is read-only, and lasts until `release`. */
    tc_status (*compile)(const tc_backend_graph *graph, void **compiled, tc_error *error);

    /* One invocation. The tensors follow the main block's inputs and outputs, and their data is
     * aligned to 64 bytes. It writes every element of each output, and nothing else. */
    tc_status (*run)(void *compiled, const tc_tensor *inputs, size_t input_count,
                     const tc_tensor *outputs, size_t output_count, tc_error *error);

    /* Puts the variables back as `compile` left them. May be NULL without EXT-VARIABLE. */
    tc_status (*reset)(void *compiled, tc_error *error);

    /* Follows each `compile` that succeeded. May be NULL. */
    void (*release)(void *compiled);
} tc_backend;

/* `host_abi` is the newest that this tosacheck knows; it also takes every older one. The result
 * lasts as long as the process. Several processes call this, and each must get the same. */
__attribute__((visibility("default"))) const tc_backend *tc_backend_describe(uint32_t host_abi);

#ifdef __cplusplus
}
#endif

#endif
