/* Holds the outputs of a graph of several operators to the reference's. */
#pragma once

#include "harness/trial.h"

/* `min_sqnr` is the limit in dB, or 0 for the default. */
Finding judge_end_to_end(const Trial *trial, Tensor *const *outputs, double min_sqnr);
