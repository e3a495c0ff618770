/* The names and files that Arm's flags and descriptor ask for between them. */
#pragma once

#include "harness/arm/model.h"
#include "harness/cases/case.h"

typedef LIST(InputFile) NamedFiles;

typedef struct {
    const char *descriptor; /* NULL if the flags say everything */
    const char *input_folder, *output_folder, *model;
    /* Empty if the job only validates. What is written is named from the output folder. */
    NamedFiles inputs, outputs, variables_in, variables_out;
    bool has_data_gen; /* Arm's tools can generate the inputs */
    bool needs_bounds; /* Arm's verifier wants a second file with each precise result */
} ArmJob;

bool arm_job_read(Arena *arena, const ArmOptions *options, ArmJob *job, Error *error);
