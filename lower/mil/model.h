/* The front end for Core ML MIL programs. */
#pragma once

#include "lower/lowering.h"
#include "lower/mil/program.h"

void lower_mil_program(const char *path, const LowerRequest *request, Lowering *lowering);
