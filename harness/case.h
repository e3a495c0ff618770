/* A case: a graph, inputs for it, and what is expected of it. */
#pragma once

#include "tosa/graph.h"

typedef LIST(const char *) PathList;

#define CASE_DESCRIPTOR_NAME "desc.json" /* makes a folder a case */
#define CASE_GOLDENS_NAME "expected"     /* the folder, beside it, of the stored outputs */
#define UNFINISHED_VECTORS_NAME ".tosacheck-unfinished" /* the folder in which gen works */

/* One run of the graph. Each array follows the main block's inputs or outputs. */
typedef struct {
    Tensor *inputs;
    const char **output_files; /* inside the output folder; NULL for an output not asked for */
    Tensor *goldens;           /* stored outputs, without data where there is none */
} Invocation;

typedef struct {
    Arena arena;
    Graph *graph;       /* NULL if reading it already showed that it is not valid */
    const char *folder; /* that holds the descriptor or model */
    NameTable files;    /* the descriptor, the model, the inputs, and what is under expected/ */
    bool is_bare;       /* a model without a descriptor */
    /* What validation said. Unless it is STATUS_OK, the graph cannot run and has no invocations. */
    Error validity;
    LIST(Invocation) invocations;

    bool states_status;     /* whether the descriptor says how the graph must end */
    Status expected_status; /* if so: STATUS_OK, STATUS_UNPREDICTABLE or STATUS_ILLEGAL */
    bool goldens_are_exact; /* floats too; otherwise only stored integers bind the reference */

    bool is_vector;    /* written by gen */
    bool is_generated; /* by a suite */
    /* The data is test set `data_set` (0 to 5) of the specification's appendix on dot products. */
    bool has_data_set;
    int data_set;
} Case;

typedef struct {
    const char *name, *file;
} InputFile;

typedef struct {
    const char *name;
    Shape shape;
} InputShape;

typedef struct {
    Level level;
    uint64_t seed;                /* for the inputs of a bare model that no file gives */
    const InputFile *input_files; /* replace the descriptor's */
    size_t input_file_count;
    const InputShape *input_shapes;
    size_t input_shape_count;
    bool read_goldens;
    /* No invocations. `validity` may then be any finding of validation, open shapes included. */
    bool graph_only;
} CaseOptions;

/* Reads a descriptor, a folder with a desc.json, or a bare model, and validates the graph.
 * A graph that is illegal or unpredictable is no failure: see `validity`.
 * Call case_release afterwards, whether or not this succeeds. */
bool case_load(Case *test, const char *path, const CaseOptions *options, Error *error);
void case_release(Case *test);

/* A case knows its files by device and inode, so under any name. One that is absent is left out. */
bool case_add_file(Case *test, const char *path, Error *error);
bool case_has_file(const Case *test, const char *path);

/* Whether the graph says that an INT8 or INT16 result holds the bits of unsigned numbers. */
bool is_unsigned_result(const Value *value);

/* Fails, saying how to have Arm's tools write an input that is left to `meta.data_gen`. */
bool case_report_ungenerated(const char *descriptor, const char *input, const char *folder,
                             Error *error);

/* The cases that `path` stands for: itself if it is a file or holds a desc.json, otherwise every
 * desc.json and *.json5 descriptor below it, sorted. Manifests of vectors are listed among them. */
bool case_find(Arena *arena, const char *path, PathList *paths, Error *error);
