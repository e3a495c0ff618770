/* Judges results by the precision rules of TOSA 1.0.2. docs/reference/precision.md has them. */
#pragma once

#include "harness/trial.h"

/* For outputs that are not the reference's bits. `min_sqnr` is the end-to-end limit in dB, or 0. */
Finding precision_judge(const Trial *trial, Tensor *const *outputs, double min_sqnr);

/* Holds the reference itself to the rules, operator by operator. */
Finding precision_judge_reference(const Case *test, Threads *threads);

/* As judge_sparse_companion. */
bool precision_sparse_companion(const Case *test, Threads *threads, Case *sparse, Error *error);
