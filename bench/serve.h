/* Runs a whole network on request, so that bench/networks.py can alternate it with other programs.
 * The first line printed is the number of products. Each line read gets one number back:
 *   1, 2    the seconds of one inference on that many threads
 *   rate    oneDNN's FP32 products a second on one thread, or 0 if it is missing
 *   check   the seconds that the reference takes. Both programs must have given its bits. */
#pragma once

#include "runtime/runtime.h"

bool serve_network(const char *path, Tier tier, Error *error);
