/* The names of a case's output files. They stay inside the output folder and never collide. */
#pragma once

#include "tosa/graph.h"

typedef struct {
    Arena *arena; /* for the names */
    NameTable files, folders;
    NameTable in_any_case; /* both, in lower case */
} OutputNames;

/* Takes a file name that a descriptor asks for. NULL if it is unsafe or taken. */
const char *output_names_claim(OutputNames *names, const char *file, Error *error);

/* Takes a free name that starts with `prefix` and resembles the tensor's. It is free
 * also where capitals count as small letters. */
const char *output_names_invent(OutputNames *names, const char *prefix, const char *tensor,
                                Error *error);

/* As a file system that ignores case sees it. */
char *name_in_lower_case(Arena *arena, const char *file, Error *error);

/* Whether a dump holds this result of an operator. Constants are left out. */
bool is_intermediate(const Value *value);

/* Takes a free name for it under intermediates/. */
const char *output_names_intermediate(OutputNames *names, const Block *block, const Value *value,
                                      Error *error);
