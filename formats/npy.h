/* NumPy's .npy files. */
#pragma once

#include <stdio.h>

#include "formats/npy_header.h"
#include "tosa/target.h"
#include "tosa/tensor.h"

/* These read no data. */
bool npy_read_header(const char *path, NpyHeader *header, Error *error);
bool npy_read_shape(const char *path, Shape *shape, Error *error);

/* Allocates and fills `tensor`, whose type and shape say what the file must hold. The file may use
 * any element type, if every value is exactly one of the tensor's. On failure there is no data. */
bool npy_read(const char *path, Tensor *tensor, Error *error);

/* The same for an INT8 or INT16 tensor that RESCALE treats as unsigned. The file may hold the
 * unsigned values or, as Arm's tools do, the signed values with the same bits. */
bool npy_read_signless(const char *path, Tensor *tensor, Error *error);

/* Uses the element type that Arm's reference model of `version` writes. */
bool npy_write(const char *path, const Tensor *tensor, Version version, Error *error);

/* The same to a stream, in which write errors are left. */
bool npy_print(const Tensor *tensor, Version version, FILE *stream, Error *error);
