/* Another library's convolution, to time beside ours. */
#pragma once

#include "runtime/runtime.h"

typedef struct Peer Peer;

typedef struct {
    /* The input (UINT8 or FP32), weights, bias and output, in TOSA's layouts. */
    Tensor tensors[4];
    Dim pad, stride;
    bool is_depthwise;
    int threads;
} PeerConvolution;

typedef struct {
    const char *name; /* NULL if the library was not installed */
    /* Keeps the library to the instruction set of `tier`. */
    bool (*start)(Tier tier, Error *error);
    /* Ends with the arena, and runs only until the next is created. The library lays the tensors
     * out as it likes, outside `run`. */
    Peer *(*create)(Arena *arena, const PeerConvolution *convolution, Error *error);
    bool (*run)(void *peer, Error *error);
    bool (*fetch_output)(Peer *peer, Error *error);
} PeerLibrary;

extern const PeerLibrary ONEDNN;
