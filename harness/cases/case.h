/* A case: a graph, inputs for it, and what is expected of it. */
#pragma once

#include "formats/descriptor.h"
#include "lower/lower.h"

typedef LIST(const char *) PathList;

#define SYNTHETIC_WEIGHTS_NOTE "the weights are synthetic, so outputs are not the real model's"

#define CASE_DESCRIPTOR_NAME "desc.json" /* makes a folder a case */
#define CASE_GOLDENS_NAME "expected"     /* the folder, beside it, of the stored outputs */
#define UNFINISHED_VECTORS_NAME ".tosacheck-unfinished" /* the folder in which gen works */

/* One run of the graph. Each array follows the main block's inputs or outputs. */
typedef struct {
    Tensor *inputs;
    const char **output_files; /* inside the output folder; NULL for an output not asked for */
    Tensor *goldens;           /* stored outputs, without data where there is none */
} Invocation;

/* The model of another framework from which a case's graph was lowered. */
typedef struct {
    const char *path; /* NULL if the case came as TOSA */
    LowerRequest request;
    Lowered lowered;
} SourceModel;

typedef struct {
    Arena arena;
    Graph *graph;       /* NULL if reading it already showed that it is not valid */
    const char *folder; /* that holds the descriptor or model */
    NameTable files;    /* the descriptor, the model, the inputs, and what is under expected/ */
    bool is_bare;       /* a model without a descriptor */
    /* What validation said. Unless it is STATUS_OK, the graph cannot run and has no invocations. */
    Error validity;
    LIST(Invocation) invocations;

    bool states_status;        /* whether the descriptor says how the graph must end */
    Status expected_status;    /* if so: STATUS_OK, STATUS_UNPREDICTABLE or STATUS_ILLEGAL */
    bool goldens_are_exact;    /* floats too; otherwise only stored integers bind the reference */
    GoldenTolerance tolerance; /* if it is stated, stored floats bind within it */

    SourceModel source;
    bool has_synthetic_weights; /* also in vectors that gen made from such a case */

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
    uint64_t seed;                /* for synthetic weights, and inputs that no file gives */
    ModelChoices choices;         /* for a source model; `seed` above replaces its own */
    const InputFile *input_files; /* replace the descriptor's */
    size_t input_file_count;
    const InputShape *input_shapes;
    size_t input_shape_count;
    bool read_goldens;
    /* No invocations. `validity` may then be any finding of validation, open shapes included. */
    bool graph_only;
    bool needs_no_weights; /* a source model that is given none gets synthetic ones */
} CaseOptions;

/* Reads a descriptor, a folder with a desc.json, or a bare model, and validates the graph.
 * A model of another framework, which may be a folder, is lowered first.
 * A graph that is illegal or unpredictable is no failure: see `validity`.
 * Call case_release afterwards, whether or not this succeeds. */
bool case_load(Case *test, const char *path, const CaseOptions *options, Error *error);
void case_release(Case *test);

/* A case knows its files by device and inode, so under any name. One that is absent is left out. */
bool case_add_file(Case *test, const char *path, Error *error);
bool case_has_file(const Case *test, const char *path);

/* Prints a line, after `label`, for each choice that lowering made, and for synthetic weights. */
void case_print_notes(const Case *test, const char *label, FILE *stream);

/* Whether the graph says that an INT8 or INT16 result holds the bits of unsigned numbers. */
bool is_unsigned_result(const Value *value);

/* Fails, saying how to have Arm's tools write an input that is left to `meta.data_gen`. */
bool case_report_ungenerated(const char *descriptor, const char *input, const char *folder,
                             Error *error);

/* Whether a folder is itself a source model, and has no desc.json. */
bool is_bare_model_folder(const char *folder);

/* The cases that `path` stands for: itself if it is a file or holds a desc.json, otherwise every
 * desc.json and *.json5 descriptor below it, sorted, or failing those itself if it is a model.
 * Manifests of vectors are among them. */
bool case_find(Arena *arena, const char *path, PathList *paths, Error *error);
