/* Which cases of a stream a test runs. */
#pragma once

#include "harness/test.h"

/* `identity` is set only if the options ask for a shard. */
bool choose_cases(const CaseStream *stream, const TestOptions *options, Arena *arena,
                  Selection *cases, RunIdentity *identity, Error *error);
