/* The readers of each form of a program. They fill in all but `source` and `folder`. */
#pragma once

#include "lower/mil/program.h"

enum { MIL_MAX_ARGUMENTS = 256 }; /* of one operation, which are searched one by one */

/* Whether it begins with "program(". */
bool mil_looks_like_text(Bytes start);
bool mil_read_text(Arena *arena, Bytes content, MilProgram *program, Error *error);

/* A Core ML Model message. Constants may point into `content`. */
bool mil_read_spec(Arena *arena, Bytes content, MilProgram *program, Error *error);

/* An input for which the program gives no flexible shapes. */
MilInput mil_plain_input(MilVariable variable);

/* Refuses a name that the operation has already. */
bool mil_add_argument(Arena *arena, MilOperation *operation, MilArgument argument, Error *error);
