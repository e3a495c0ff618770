/* Gives the inputs of a TOSA graph their data from DFloat11 or plain safetensors, by name. */
#pragma once

#include "lower/lower.h"

/* Each input of the main block that `choices->weights` holds becomes a constant, unless its name is
 * in `given`. The graph is not yet validated. `record` gets the files, groups and notes, which live
 * in the graph's arena. */
bool bind_weights(Graph *graph, const ModelChoices *choices, const NameTable *given,
                  Lowered *record, Error *error);
