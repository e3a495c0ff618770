/* Another library's convolution, to time beside ours. */
#pragma once

#include "runtime/runtime.h"

typedef struct Peer Peer;

typedef struct {
    const char *name; /* NULL if the library was not installed */
    /* Keeps the library to one thread and to the instruction set of `tier`. */
    bool (*start)(Tier tier, Error *error);
    /* A CONV2D of stride 1 that ends with the arena. `tensors` are the input (UINT8 or FP32),
     * weights, bias and output. The library lays them out as it likes, outside `run`. */
    Peer *(*create)(Arena *arena, const Tensor tensors[4], Dim pad, Error *error);
    bool (*run)(Peer *peer, Error *error);
    bool (*fetch_output)(Peer *peer, Error *error);
} PeerLibrary;

extern const PeerLibrary ONEDNN;
