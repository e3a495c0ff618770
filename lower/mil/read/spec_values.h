/* Types, constants and flexible shapes from a Core ML Model message. */
#pragma once

#include "lower/mil/program.h"
#include "lower/mil/read/spec.h"

/* These refuse NULL, which is a field that is missing. */
bool spec_convert_type(const SpecType *spec, MilType *type, Error *error);
bool spec_convert_value(Arena *arena, const SpecValue *spec, MilValue *value, Error *error);

/* Gives an input that has open sizes the shapes that the model's description allows it. */
bool spec_convert_flexibility(Arena *arena, const SpecFeatureType *spec, MilInput *input,
                              Error *error);
