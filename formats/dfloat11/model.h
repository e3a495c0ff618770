/* A DFloat11 model's folder: its groups, and the names and shapes of the tensors in them. */
#pragma once

#include "formats/dfloat11/config.h"
#include "formats/dfloat11/group.h"
#include "formats/safetensors.h"
#include "formats/shapes.h"

typedef struct {
    const char *name;
    Shape shape;         /* RANK_OPEN if nothing gives it */
    size_t first, count; /* of the group's weights */
} GroupMember;

typedef struct {
    const char *module; /* "" for the root */
    const char *file;
    CodedGroup coded; /* has passed coded_group_check */
    LIST(GroupMember) members;
    bool is_stored_twice;
    const char *fault; /* from dfloat_model_survey: if set, `coded` is unusable */
} WeightGroup;

typedef struct {
    const char *folder;
    DFloatConfig config;
    LIST(WeightGroup) groups; /* sorted by module */
    TensorList plain;         /* the tensors that are not compressed, sorted by name */
    FileList files;           /* that were read */
} DFloatModel;

/* Maps the files until `arena` is released. `shapes` may be NULL, or know only some tensors; those
 * that it knows are checked against the splits. */
bool dfloat_model_read(Arena *arena, const char *path, const ShapesFile *shapes, DFloatModel *model,
                       Error *error);

/* The same, but a group that cannot be read gets a `fault` and is no error. */
bool dfloat_model_survey(Arena *arena, const char *path, const ShapesFile *shapes,
                         DFloatModel *model, Error *error);

/* Refuses a tensor's name that would be read back as something else. */
bool dfloat_check_name(const char *name, Error *error);

/* "module.name", or the name alone in the root. */
char *dfloat_name_within(Arena *arena, const char *module, const char *name, Error *error);

/* What follows the last dot, or the whole name. */
const char *dfloat_last_part(const char *name);

/* Puts "file: group 'module'" in front of the error's message. */
void weight_group_locate(const WeightGroup *group, Error *error);
