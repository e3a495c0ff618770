/* Types and constants in MIL text. */
#pragma once

#include "lower/mil/program.h"
#include "lower/mil/read/lexer.h"

MilType mil_parse_type(MilLexer *lexer);

/* The rest of a type whose first word has been taken from `place`. */
MilType mil_parse_type_after(MilLexer *lexer, const char *word, MilPlace place);

/* Sizes in square brackets. */
Shape mil_parse_shape(MilLexer *lexer);

/* A variable or a constant. */
MilValue mil_parse_value(MilLexer *lexer);
