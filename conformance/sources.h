/* The cases that a command's operands stand for. */
#pragma once

#include "conformance/suite.h"

/* Each of `names` is a suite, or a path for file_stream_open, which takes `loading`.
 * Stored cases come first. Where a suite's id is already taken, the suite's name is put
 * in front of it. The stream lives in `arena`. */
bool sources_open(Arena *arena, const char *const *names, size_t count, const SuiteOptions *options,
                  const CaseOptions *loading, CaseStream *stream, Error *error);

/* Fails if `loading` has something that only a stored case can use. */
bool check_suits_suite(const char *name, const CaseOptions *loading, Error *error);
