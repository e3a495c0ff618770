/* A backend's own DFloat11 decoder, against the reference's. */
#pragma once

#include "harness/backend.h"
#include "harness/finding.h"

/* Decodes each group from which the case has weights. True if all agree, or if the backend has no
 * decoder; otherwise `finding` says what went wrong. */
bool decoders_agree(const Case *test, const Backend *backend, Threads *threads, Finding *finding);
