/* Does what Arm's tosa_reference_model does, with our reference: docs/reference/arm.md. */
#pragma once

#include <stdio.h>

#include "harness/exit_status.h"
#include "tosa/target.h"

/* Named as that program's flags are. A text that is not given is NULL. */
typedef struct {
    const char *test_desc, *flatbuffer_dir, *output_dir, *tosa_file;
    /* Lists with commas, which replace the descriptor's. */
    const char *ifm_name, *ifm_file, *ofm_name, *ofm_file, *variable_name, *variable_file;
    Level tosa_level; /* LEVEL_COUNT for the default of Arm's model for the graph's version */
    bool validate_only, eval, output_tensors, precise_mode, dump_intermediates;
    bool initialize_variable_tensor_from_numpy;
    struct NumberFormat {
        int width, precision;
    } fp_format;
    FILE *log; /* gets the dump */
} ArmOptions;

/* Sets `error` unless the result is EXIT_OK. */
ExitStatus arm_model_run(const ArmOptions *options, Error *error);
