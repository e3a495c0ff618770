/* Safetensors: the header's length, a JSON header, and then each tensor's little-endian bytes. */
#pragma once

#include "base/file.h"
#include "base/names.h"
#include "tosa/tensor.h"

typedef struct {
    const char *name;
    const char *dtype; /* as the format spells it: "BF16", "U8", "I64" */
    Shape shape;       /* sizes may be 0 */
    Bytes data;        /* in the mapped file, without alignment */
    const char *file;
} StoredTensor;

typedef LIST(StoredTensor) TensorList;

/* One file, or all the shards in a folder. All zeros is the empty checkpoint. */
typedef struct {
    TensorList tensors; /* sorted by name, and no name is there twice */
    FileList files;
} Checkpoint;

/* Whether the content starts like a safetensors file, which no JSON or YAML text does. */
bool starts_like_safetensors(Bytes content);

/* `path` is a file, or a folder whose *.safetensors are all read. They stay mapped until `arena`
 * is released. */
bool safetensors_read(Arena *arena, const char *path, Checkpoint *checkpoint, Error *error);

/* The same, for files that may end after their headers. Each `data.data` is NULL. */
bool safetensors_read_header(Arena *arena, const char *path, Checkpoint *checkpoint, Error *error);

/* NULL if the checkpoint has none of that name. */
const StoredTensor *checkpoint_find(const Checkpoint *checkpoint, const char *name);

/* For one that was put together by hand. Refuses a name that is there twice. */
bool checkpoint_sort(Checkpoint *checkpoint, Error *error);

bool stored_tensor_is(const StoredTensor *tensor, const char *dtype);

/* Of one element; 0 for an unknown dtype. */
int stored_tensor_bits(const StoredTensor *tensor);

/* Writes the header first and the data piece by piece. The file appears whole or not at all. */
typedef struct {
    OutputFile file;
    uint64_t expected, written; /* bytes of data */
} SafetensorsWriter;

/* Uses only each tensor's name, dtype and shape. `path` must outlive the writer. On success, end
 * with commit or discard. */
bool safetensors_begin(SafetensorsWriter *writer, const char *path, const StoredTensor *tensors,
                       size_t count, Error *error);

/* The tensors' data in their order, in pieces of any size. Commit reports write errors. */
void safetensors_append(SafetensorsWriter *writer, Bytes data);
bool safetensors_commit(SafetensorsWriter *writer, Error *error);
void safetensors_discard(SafetensorsWriter *writer);

/* All of that, for tensors whose data is at hand. */
bool safetensors_write(const char *path, const StoredTensor *tensors, size_t count, Error *error);
