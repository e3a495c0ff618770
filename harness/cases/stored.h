/* Cases in files, and the manifests that vouch for them. */
#pragma once

#include "formats/checksums.h"
#include "harness/cases/case.h"

typedef struct {
    const char *path; /* for case_load */
    /* Its folder, or its file without the extension, from the folder that was searched. Where the
     * path that was searched is the case itself, `is_alone` is set and this is the last part. */
    const char *name;
    bool is_alone;
    /* For one layer of a DFloat11 model: its name, and that as one part of a path. Else NULL. */
    const char *layer, *layer_id;

    const char *manifest_folder; /* NULL if no manifest lists the case */
    const Checksum *checksums;
    size_t checksum_count;
    const char *blank_manifest; /* if none lists it: a file of that name without our header */
} StoredCase;

typedef LIST(StoredCase) StoredCases;

/* The cases of case_find, and any that are gone although a manifest in, below or above `path` lists
 * them. They are sorted by name. Finding none is an error. */
bool stored_find(Arena *arena, const char *path, StoredCases *cases, Error *error);

/* For where a name stands for a folder. a.json5 and a/desc.json have the same. */
bool stored_check_names(const StoredCases *cases, Error *error);

/* If `cases` is a DFloat11 model, replaces it by a case for each of its layers. */
bool stored_split_layers(Arena *arena, StoredCases *cases, const ModelChoices *choices,
                         Error *error);

/* case_load with goldens, once each file that the manifest lists has been found unchanged. */
bool stored_load(const StoredCase *stored, const CaseOptions *options, Case *test, Error *error);
