/* Descriptors say what to run a graph on and what to expect: Arm's desc.json, which names files,
 * and our own, which holds everything inline. */
#pragma once

#include <stdio.h>

#include "formats/document.h"

/* A tensor of the main block, with the file that holds it or with its values. */
typedef struct {
    const char *name;
    const char *file;   /* as written: relative to the descriptor, or to the output folder */
    const Item *values; /* see formats/values.h */
} NamedTensor;

typedef LIST(NamedTensor) NamedTensors;

typedef struct {
    NamedTensors inputs, outputs;
} DescribedRun;

/* A float is right if it is within absolute + relative * |golden| of its golden. */
typedef struct {
    bool is_stated;
    double absolute, relative;
} GoldenTolerance;

/* It points into the document that it was read from. */
typedef struct {
    const char *model_file; /* or else: */
    const Item *graph;
    const char *weights_file; /* of a source model, or for inputs; or NULL */
    const char *function;     /* the same */
    LIST(DescribedRun) runs;
    bool states_status;
    Status expected_status;
    bool floats_are_exact;
    GoldenTolerance tolerance;
    bool has_data_gen; /* Arm's tools can generate the inputs */

    bool is_vector;                                         /* written by `tosacheck gen` */
    bool is_generated, has_data_set, has_synthetic_weights; /* these four are as in a Case */
    int data_set;
} Descriptor;

/* Whether a document is meant as a descriptor, rather than as a graph. */
bool is_descriptor(const Item *root);

bool descriptor_read(Arena *arena, const Item *root, Descriptor *descriptor, Error *error);

/* Adds a tensor to `files`, a list of the run that is to be added next, and returns its file, such
 * as "input-0.npy". Files go by position, since a tensor may have any name. */
const char *descriptor_add_file(Arena *arena, const Descriptor *descriptor, NamedTensors *files,
                                const char *role, const char *tensor, const char *extension,
                                Error *error);

/* Writes a desc.json. It names files, and has at least one run. */
bool descriptor_print(const Descriptor *descriptor, FILE *stream, Error *error);
