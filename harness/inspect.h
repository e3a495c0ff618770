/* Describes a graph: its interface, its operators, what it needs, and every rule that it breaks. */
#pragma once

#include <stdio.h>

#include "harness/backend.h"
#include "harness/exit_status.h"

/* `path` is as for case_load. A `backend`, unless NULL, adds its plan. Sets `error` unless the
 * result is EXIT_OK. */
ExitStatus inspect_model(const char *path, CaseOptions loading, const Backend *backend,
                         FILE *stream, Error *error);
