/* Describes a graph: its interface, its operators, what it needs, and every rule that it breaks. */
#pragma once

#include <stdio.h>

#include "harness/case.h"
#include "harness/exit_status.h"

/* `path` is as for case_load. Sets `error` unless the result is EXIT_OK. */
ExitStatus inspect_model(const char *path, CaseOptions loading, FILE *stream, Error *error);
