/* Gives a case its graph by lowering a model of another framework. */
#pragma once

#include "harness/cases/case.h"

/* The inputs and outputs that `descriptor` and `options` name decide the graph's interface. */
Graph *case_lower(Case *test, const char *model, const Descriptor *descriptor,
                  const CaseOptions *options, Error *error);

/* Makes constants of the inputs of a TOSA graph that --weights or `weights_file` holds, if either
 * is given. What was read and what is left over go into `test->source.lowered`. */
bool case_bind_weights(Case *test, Graph *graph, const Descriptor *descriptor,
                       const CaseOptions *options, Error *error);

/* The mark is in the locations of the operators that give the outputs, which every format of TOSA
 * 1.0 keeps. */
bool graph_mark_synthetic(Graph *graph, Error *error);
bool graph_is_marked_synthetic(const Graph *graph);

/* Fails if a choice was made that only a source model has, saying that `subject` is `what`. */
bool check_no_model_choices(const ModelChoices *choices, const char *subject, const char *what,
                            Error *error);
