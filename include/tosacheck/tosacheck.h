/* tosacheck: load, validate and run TOSA graphs, and compare the results.
 *
 * The library has no global state, never prints and never exits. Separate objects may be used on
 * separate threads, and sessions may share a graph. Results do not depend on the caller's
 * floating-point mode. */
#ifndef TOSACHECK_TOSACHECK_H
#define TOSACHECK_TOSACHECK_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum tc_status {
    TC_OK = 0,
    TC_UNPREDICTABLE = 1, /* a REQUIRE or a level rule does not hold */
    TC_ILLEGAL = 2,       /* an ERROR_IF holds */
    TC_UNSUPPORTED = 3,   /* well formed, but beyond this library, backend or CPU */
    TC_BAD_INPUT = 4,     /* a malformed file or argument */
    TC_LIMIT = 5,         /* past a limit, or out of memory */
    TC_SYSTEM = 6         /* the operating system refused */
} tc_status;

/* A function that fails fills this in, unless it is given NULL. */
typedef struct tc_error {
    char message[1024]; /* the place, the cause and the offending values */
} tc_error;

/* Each comment says how an element is held. */
typedef enum tc_type {
    TC_BOOL = 1,     /* uint8_t, 0 or 1 */
    TC_INT4 = 2,     /* int8_t, -7 to 7 */
    TC_INT8 = 3,     /* int8_t */
    TC_INT16 = 4,    /* int16_t */
    TC_INT32 = 5,    /* int32_t */
    TC_INT48 = 6,    /* int64_t */
    TC_UINT8 = 7,    /* uint8_t; before TOSA 1.0 */
    TC_UINT16 = 8,   /* uint16_t; before TOSA 1.0 */
    TC_SHAPE = 9,    /* int64_t */
    TC_FP8E4M3 = 10, /* its 8 bits */
    TC_FP8E5M2 = 11, /* its 8 bits */
    TC_FP16 = 12,    /* its 16 bits */
    TC_BF16 = 13,    /* its 16 bits */
    TC_FP32 = 14     /* float */
} tc_type;

/* A description of a tensor. It owns nothing that it points to. */
typedef struct tc_tensor {
    const char *name;
    tc_type type;
    int32_t rank;         /* -1 while it is open */
    const int64_t *shape; /* a size is -1 while it is open */
    size_t size;          /* of the data, in bytes; 0 while the shape is open */
    void *data;           /* row-major, aligned to an element */
} tc_tensor;

/* Such as "0.1.0". */
const char *tc_version(void);

/* Graphs */

typedef struct tc_graph tc_graph;

/* Reads JSON5, a flatbuffer or MLIR text of TOSA 0.60 to 1.0. The bytes are not kept. */
tc_status tc_graph_load(const void *bytes, size_t size, tc_graph **graph, tc_error *error);
tc_status tc_graph_load_file(const char *path, tc_graph **graph, tc_error *error);

/* After its sessions. Takes NULL too. */
void tc_graph_free(tc_graph *graph);

/* These describe a tensor without data, or give all zeros past the last one. The name and shape
 * last as long as the graph. */
size_t tc_graph_input_count(const tc_graph *graph);
size_t tc_graph_output_count(const tc_graph *graph);
tc_tensor tc_graph_input(const tc_graph *graph, size_t index);
tc_tensor tc_graph_output(const tc_graph *graph, size_t index);

/* Fills in what the file left open of an input's shape. Call it before validating. */
tc_status tc_graph_set_input_shape(tc_graph *graph, size_t index, int32_t rank,
                                   const int64_t *shape, tc_error *error);

typedef enum tc_level { TC_LEVEL_NONE = 0, TC_LEVEL_8K = 1 } tc_level;

/* Checks every rule that needs no data, and infers open shapes. It changes the graph, so call it
 * before creating sessions. */
tc_status tc_graph_validate(tc_graph *graph, tc_level level, tc_error *error);

/* Sessions: a valid graph made ready for one backend, with the state of its variables */

typedef struct tc_session tc_session;

/* `backend` is a name that `tosacheck backends` lists as built in, or NULL for "ref". `threads` is
 * at most 1024, or 0 for one on each CPU; results do not depend on it. */
tc_status tc_session_create(const tc_graph *graph, const char *backend, int threads,
                            tc_session **session, tc_error *error);

/* Takes NULL too. */
void tc_session_free(tc_session *session);

/* One invocation. The tensors are those of tc_graph_input and tc_graph_output, in that order, with
 * the caller's data; outputs must not overlap anything. Only "ref" finds every broken REQUIRE. */
tc_status tc_session_run(tc_session *session, const tc_tensor *inputs, size_t input_count,
                         const tc_tensor *outputs, size_t output_count, tc_error *error);

/* One use of a CUSTOM operator. Later releases may add fields at the end. */
typedef struct tc_custom_call {
    const void *attributes; /* implementation_attrs */
    size_t attributes_size;
    const tc_tensor *inputs, *outputs; /* the function writes the outputs' data */
    size_t input_count, output_count;
} tc_custom_call;

/* Any status but TC_OK ends the run with that status and the message in `error`. */
typedef tc_status tc_custom_function(void *user, const tc_custom_call *call, tc_error *error);

/* Has the session call `function` for CUSTOM operators of that domain and name, on the thread that
 * runs it. Running one that has no function is TC_UNSUPPORTED. */
tc_status tc_session_register_custom(tc_session *session, const char *domain_name,
                                     const char *operator_name, tc_custom_function *function,
                                     void *user, tc_error *error);

/* Comparison */

typedef struct tc_difference {
    int64_t count;  /* of elements whose bits differ; 0 if the tensors are identical */
    int64_t first;  /* the row-major offset of the first of them, or -1 */
    double largest; /* absolute difference; infinite between a NaN and a number */
} tc_difference;

/* Compares bit for bit. Fails only if the types or shapes differ. */
tc_status tc_compare(const tc_tensor *got, const tc_tensor *expected, tc_difference *difference,
                     tc_error *error);

#ifdef __cplusplus
}
#endif

#endif
