#include "lower/mil/read/elements.h"

#include "tosa/number.h"

uint64_t mil_packed_size(const MilType *type)
{
    const Dim count = shape_size(&type->shape);
    if (count < 0 || count > INT64_MAX / 64)
        return UINT64_MAX;
    return ((uint64_t)count * (uint64_t)MIL_DTYPES[type->dtype].bits + 7) / 8;
}

static uint64_t bits_at(const uint8_t *packed, uint64_t first, unsigned count)
{
    const unsigned skipped = first % 8;
    uint64_t bits = 0;
    for (unsigned i = 0; 8 * i < skipped + count; i++)
        bits |= (uint64_t)packed[first / 8 + i] << 8 * i;
    return count < 64 ? bits >> skipped & ((UINT64_C(1) << count) - 1) : bits;
}

bool mil_unpack(Arena *arena, const MilType *type, const uint8_t *packed, const void **elements,
                Error *error)
{
    const MilDTypeInfo *info = &MIL_DTYPES[type->dtype];
    const DTypeInfo *held = &DTYPES[info->held_as];
    const size_t count = (size_t)shape_size(&type->shape);
    const bool is_signed = info->min < 0, is_float = dtype_is_float(info->held_as);
    if ((is_signed || is_float) && info->bits == held->bits) {
        const bool is_aligned = (uintptr_t)packed % held->size == 0;
        *elements = is_aligned ? packed : arena_copy(arena, packed, count, held->size, error);
        return *elements != NULL;
    }

    Tensor tensor = {info->held_as, type->shape, arena_allocate(arena, count, held->size, error)};
    *elements = tensor.data;
    const unsigned width = (unsigned)info->bits;
    const uint64_t sign = is_signed ? UINT64_C(1) << (width - 1) : 0;
    for (size_t i = 0; i < count && *elements; i++) {
        const uint64_t bits = bits_at(packed, (uint64_t)i * width, width);
        const int64_t integer = (int64_t)((bits ^ sign) - sign);
        if (is_float)
            tensor_set_real(&tensor, (Dim)i, double_from_bits(bits));
        else if (integer < info->min || integer < held->min || integer > held->max)
            *elements = NULL;
        else
            tensor_set_int(&tensor, (Dim)i, integer);
    }
    return tensor.data != NULL;
}
