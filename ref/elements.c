#include "ref/elements.h"

/* Each loop is written once, and compiled for each type by inlining it with a constant. */

INLINE Scalar decode(DType type, const void *elements, Dim i)
{
    switch (type) {
    case DTYPE_INT8: return integer(((const int8_t *)elements)[i]);
    case DTYPE_UINT8: return integer(((const uint8_t *)elements)[i]);
    case DTYPE_INT16: return integer(((const int16_t *)elements)[i]);
    case DTYPE_UINT16: return integer(((const uint16_t *)elements)[i]);
    case DTYPE_INT32: return integer(((const int32_t *)elements)[i]);
    case DTYPE_FP32: return (Scalar){.f = ((const float *)elements)[i]};
    case DTYPE_FP16:
    case DTYPE_BF16: return (Scalar){.f = float_decode(type, ((const uint16_t *)elements)[i])};
    default: return (Scalar){.f = float_decode(type, ((const uint8_t *)elements)[i])};
    }
}

INLINE void decode_all(DType type, const void *restrict elements, Dim count,
                       Scalar *restrict values)
{
    for (Dim i = 0; i < count; i++)
        values[i] = decode(type, elements, i);
}

void decode_elements(DType type, const void *elements, Dim count, Scalar *values)
{
    switch (type) {
    case DTYPE_BOOL:
    case DTYPE_UINT8: decode_all(DTYPE_UINT8, elements, count, values); break;
    case DTYPE_INT4:
    case DTYPE_INT8: decode_all(DTYPE_INT8, elements, count, values); break;
    case DTYPE_INT16: decode_all(DTYPE_INT16, elements, count, values); break;
    case DTYPE_UINT16: decode_all(DTYPE_UINT16, elements, count, values); break;
    case DTYPE_INT32: decode_all(DTYPE_INT32, elements, count, values); break;
    case DTYPE_FP8E4M3: decode_all(DTYPE_FP8E4M3, elements, count, values); break;
    case DTYPE_FP8E5M2: decode_all(DTYPE_FP8E5M2, elements, count, values); break;
    case DTYPE_FP16: decode_all(DTYPE_FP16, elements, count, values); break;
    case DTYPE_BF16: decode_all(DTYPE_BF16, elements, count, values); break;
    case DTYPE_FP32: decode_all(DTYPE_FP32, elements, count, values); break;
    default: memcpy(values, elements, (size_t)count * sizeof *values); break;
    }
}

Scalar *read_whole(const Operation *op, const Tensor *tensor)
{
    Scalar *values =
        arena_allocate(op->scratch, (size_t)tensor_count(tensor), sizeof *values, op->error);
    if (values)
        tensor_read(tensor, 0, tensor_count(tensor), values);
    return values;
}

INLINE void encode(DType type, void *elements, Dim i, Scalar value)
{
    switch (type) {
    case DTYPE_INT8: ((uint8_t *)elements)[i] = (uint8_t)value.i; break;
    case DTYPE_INT16: ((uint16_t *)elements)[i] = (uint16_t)value.i; break;
    case DTYPE_INT32: ((uint32_t *)elements)[i] = (uint32_t)value.i; break;
    case DTYPE_FP64: ((double *)elements)[i] = isnan(value.f) ? (double)NAN : value.f; break;
    case DTYPE_FP32: ((float *)elements)[i] = isnan(value.f) ? NAN : (float)value.f; break;
    case DTYPE_FP16:
    case DTYPE_BF16: ((uint16_t *)elements)[i] = (uint16_t)float_encode(type, value.f); break;
    default: ((uint8_t *)elements)[i] = (uint8_t)float_encode(type, value.f); break;
    }
}

INLINE void encode_all(DType type, void *restrict elements, Dim count,
                       const Scalar *restrict values)
{
    for (Dim i = 0; i < count; i++)
        encode(type, elements, i, values[i]);
}

void tensor_write(Tensor *tensor, Dim offset, Dim count, const Scalar *values)
{
    void *elements = element_at(tensor, offset);
    switch (tensor->type) {
    case DTYPE_INT48:
    case DTYPE_SHAPE: memcpy(elements, values, (size_t)count * sizeof *values); break;
    case DTYPE_INT16:
    case DTYPE_UINT16: encode_all(DTYPE_INT16, elements, count, values); break;
    case DTYPE_INT32: encode_all(DTYPE_INT32, elements, count, values); break;
    case DTYPE_FP8E4M3: encode_all(DTYPE_FP8E4M3, elements, count, values); break;
    case DTYPE_FP8E5M2: encode_all(DTYPE_FP8E5M2, elements, count, values); break;
    case DTYPE_FP16: encode_all(DTYPE_FP16, elements, count, values); break;
    case DTYPE_BF16: encode_all(DTYPE_BF16, elements, count, values); break;
    case DTYPE_FP32: encode_all(DTYPE_FP32, elements, count, values); break;
    case DTYPE_FP64: encode_all(DTYPE_FP64, elements, count, values); break;
    default: encode_all(DTYPE_INT8, elements, count, values); break;
    }
}

void tensor_copy(Tensor *to, const Tensor *from)
{
    if (to->type == from->type) {
        memcpy(to->data, from->data, tensor_bytes(from));
        return;
    }
    const Dim count = tensor_count(from);
    for (Dim offset = 0; offset < count; offset += RUN) {
        Scalar values[RUN];
        tensor_read(from, offset, min_dim(RUN, count - offset), values);
        tensor_write(to, offset, min_dim(RUN, count - offset), values);
    }
}
