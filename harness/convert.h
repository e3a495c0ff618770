/* Writes a graph in another format or version. */
#pragma once

#include <stdio.h>

#include "harness/cases/case.h"
#include "harness/exit_status.h"

typedef struct {
    bool is_given;
    Version version;
} VersionChoice;

typedef struct {
    const char *path; /* as for case_load */
    CaseOptions loading;
    const char *output;    /* its extension names the format */
    VersionChoice version; /* by default the graph's own, or 1.0 for MLIR, which has no other */
    FILE *log;
} ConvertOptions;

/* A graph that is illegal or unpredictable is written too, and the result says which it is. */
ExitStatus convert_model(const ConvertOptions *options, Error *error);
