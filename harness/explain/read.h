/* Reads an explanation back from the JSON report. */
#pragma once

#include "formats/document.h"
#include "harness/explain/explanation.h"

/* Does nothing if `object` is NULL. */
bool explanation_read(Arena *arena, const Item *object, const Explanation **result, Error *error);
