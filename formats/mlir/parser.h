/* MLIR's operations, the same in custom and in generic form. Types and attribute values stay in
 * the text, as places, until they are needed: what they refer to may follow them, and most of what
 * other tools attach is never needed. */
#pragma once

#include "formats/mlir/lexer.h"

typedef struct {
    const char *name;
    MlirPlace place; /* for an attribute, of its value */
} MlirNamed;

/* Values are named "%x", and the later results of a group "%x#1". */
typedef LIST(MlirNamed) MlirNames;

typedef struct MlirOperation MlirOperation;

/* It has one block. */
typedef struct {
    MlirNames arguments;
    MlirPlaces argument_types;
    LIST(MlirOperation *) operations;
} MlirRegion;

struct MlirOperation {
    const char *name; /* with its dialect */
    MlirPlace place, location;
    MlirNames results; /* none, or one for each result type */
    MlirNames operands, attributes;
    MlirPlaces operand_types, result_types; /* a function has the result types of its signature */
    MlirPlaces argument_attributes, result_attributes; /* a function's dictionaries */
    LIST(MlirRegion) regions;
};

/* Parses a whole file, and records its aliases and resources in the lexer. */
void mlir_parse_file(MlirLexer *lexer, MlirRegion *file);

/* Adds the entries of the dictionary that starts at the current token. */
void mlir_parse_dictionary(MlirLexer *lexer, MlirNames *entries);

/* Its `at` is NULL if there is none of that name. */
MlirPlace mlir_find(const MlirNames *names, const char *name);

/* Fails, saying why an operation of this name cannot be read. */
void mlir_refuse_operation(MlirLexer *lexer, const MlirOperation *operation);
