/* The tensors of a DFloat11 model or of plain safetensors, by name, each read when it is needed. */
#pragma once

#include "formats/dfloat11/model.h"
#include "lower/lower.h"

typedef struct {
    const char *name;
    const char *dtype; /* as safetensors spells it */
    DType type;        /* DTYPE_UNKNOWN if TOSA has no such type */
    Shape shape;       /* RANK_OPEN if nothing gives it */
    size_t count;
    const WeightGroup *group; /* NULL if it is plain */
    size_t first;             /* of the group's weights */
    const uint8_t *plain;
} Weight;

typedef struct {
    Arena *arena;
    LIST(Weight) weights; /* those of each group are neighbours */
    NameTable by_name;
    LIST(const char *) files;

    /* The rest is private. Only one group is held at a time. */
    const WeightGroup *held;
    uint16_t *decoded;
    LIST(const WeightGroup *) used;
} WeightStore;

/* `path` is a DFloat11 model, or else a safetensors file or a folder of them. `shapes_path` or
 * `shapes` gives the shapes of compressed tensors; both may be NULL. NULL on failure. */
WeightStore *store_open(Arena *arena, const char *path, const char *shapes_path,
                        const ShapesFile *shapes, Error *error);

/* NULL if there is none of that name. */
const Weight *store_find(const WeightStore *store, const char *name);

/* Its bytes, from the reference's decoder. They have no alignment, and last until the next call. */
const uint8_t *store_read(WeightStore *store, const Weight *weight, Error *error);

/* Frees the group that is held, and tells `lowered` which files and groups were read. The store
 * must live in the arena of its graph. */
bool store_finish(WeightStore *store, Lowered *lowered, Error *error);

/* Adds the note "<heading> (3): 'a', 'b', 'c'", with at most `most` names, unless there is none. */
bool note_names(Arena *arena, Lowered *lowered, const char *heading, const char *const *names,
                size_t count, size_t most, Error *error);
