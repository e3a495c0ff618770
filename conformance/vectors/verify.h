/* Judges results that were produced elsewhere for stored cases. */
#pragma once

#include "harness/test.h"

/* The results of each case of stored_find are in the folder of its name inside `results`, or in
 * `results` itself if the case is alone. The backends of `options` are not used. */
ExitStatus vectors_verify(const char *vectors, const char *results, const CaseOptions *loading,
                          const TestOptions *options, Error *error);
