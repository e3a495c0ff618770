/* The cases from which golden vectors are made, in the version that was asked for. */
#pragma once

#include "conformance/suite.h"

/* `name` is a suite, or a path for stored_find, whose names become the ids. Stored cases are loaded
 * as `loading` says, and converted if `suite` has a version. The stream lives in `arena`. */
bool vector_source_open(Arena *arena, const char *name, const SuiteOptions *suite,
                        const CaseOptions *loading, CaseStream *stream, Error *error);
