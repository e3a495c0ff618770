/* The first step in loading a case: tells what kind of file it is, and reads its graph. */
#pragma once

#include "harness/cases/case.h"

/* Also notes in `test` what the descriptor states. `descriptor` points into `scratch`, which must
 * start empty; for a bare model it has one run that names nothing. */
Graph *case_read_graph(Case *test, const char *path, const CaseOptions *options, Arena *scratch,
                       Descriptor *descriptor, Error *error);
