/* A chain computes a group of elementwise operators, on one small piece of the tensors at a time.
 * Between two operators the values have their declared type, so every rounding is kept. */
#pragma once

#include "runtime/compiler.h"

enum {
    MAX_PIECE = 1024, /* elements */
    MAX_GROUP = 16,   /* operators */
};

typedef struct Chain Chain;

/* For the group that is being lowered. `head` is the result of its first operator if the caller
 * computes that, and otherwise NULL. Returns NULL on failure, which is sticky. */
Chain *chain_create(Compiler *compiler, const Value *head);

/* The head's last dimension; without a head, the best length for a piece of one row. */
Dim chain_pitch(const Chain *chain);

/* Once in each run, before any piece. */
void chain_read_parameters(Chain *chain);

/* In each row, `length` elements from element `start + first` on. */
typedef struct {
    const Dim *starts; /* multiples of the pitch */
    Dim rows, first, length;
    int worker;
    bool continues; /* the worker's last piece had this `first`, and was at least as large */
} Piece;

/* Where a worker puts the head's elements of its next piece, one row straight after another. */
void *chain_head(const Chain *chain, int worker);

/* Announces a later piece of one row. */
void chain_prefetch(const Chain *chain, Dim first, Dim length);

void chain_run(const Chain *chain, const Piece *piece);
