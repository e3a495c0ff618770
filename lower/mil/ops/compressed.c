/* The constexpr operators: quantized, palettized and sparse weights, expanded to constants. */
#include <string.h>

#include "lower/mil/operators.h"
#include "tosa/number.h"

/* It may be empty, and then has no data. */
static Tensor call_constant(Call *call, const char *name)
{
    const Term term = call_term(call, name);
    if (term.dtype == MIL_STRING || (term.value && !is_constant(term.value)))
        REFUSE(call, "'%s' must be a constant tensor", name);
    if (call_failed(call))
        return (Tensor){.type = DTYPE_INT8, .shape = SHAPE(0)};
    return term.value ? term.value->tensor
                      : (Tensor){.type = MIL_DTYPES[term.dtype].held_as, .shape = term.shape};
}

static Tensor call_unsigned(Call *call, const char *name, int bits)
{
    const MilDTypeInfo *type = &MIL_DTYPES[call_term(call, name).dtype];
    if (type->bits != bits || type->min != 0 || type->max != ((int64_t)1 << bits) - 1)
        REFUSE(call, "'%s' is %s, and must be uint%d", name, type->name, bits);
    return call_constant(call, name);
}

/* The result has the dtype of the argument `like`. */
static void define_like(Call *call, Value *value, const char *like)
{
    call_define_as(call, 0, value, call_term(call, like).dtype);
}

static void copy_element(Tensor *to, Dim place, const Tensor *from, Dim offset)
{
    const size_t size = dtype_size(from->type);
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): an empty tensor is never read
    memcpy((char *)to->data + (size_t)place * size, (char *)from->data + (size_t)offset * size,
           size);
}

/* Before ios18, narrow numbers fill a vector of bytes from the low end, and `shape` is stated. */
static Tensor call_packed(Call *call, const char *name, int bits)
{
    const Tensor bytes = call_unsigned(call, name, 8);
    const Shape shape = call_sizes(call, "shape");
    const Dim count = shape_size(&shape), room = tensor_count(&bytes) * 8;
    if (count < 0 || count > room || (count * bits + 7) / 8 * 8 != room)
        REFUSE(call, "'%s' has %ld bytes, which does not suit %s elements of %d bits", name,
               room / 8, shape_text(&shape).text, bits);
    Tensor *numbers = &emit_constant(call->lowering, DTYPE_INT16, &shape)->tensor;
    for (Dim i = 0; i < count && !call_failed(call); i++) {
        const Dim byte = i * bits / 8, shift = i * bits % 8;
        const int64_t next = shift + bits > 8 ? tensor_int(&bytes, byte + 1) : 0;
        tensor_set_int(numbers, i,
                       (tensor_int(&bytes, byte) | next << 8) >> shift & ((1 << bits) - 1));
    }
    return *numbers;
}

/* Cuts a tensor into equal blocks, each with its own scale or table. Only the axes that are cut
 * are listed. */
typedef struct {
    int count;
    Dim span[MAX_RANK];  /* elements from one block to the next */
    Dim parts[MAX_RANK]; /* blocks along the axis */
} Grid;

/* The last `extra` axes of `parts` are not the grid's. */
static Grid make_grid(Call *call, const char *name, const Shape *parts, int extra,
                      const Shape *data)
{
    Grid grid = {0};
    bool fits = parts->rank == data->rank + extra && shape_size(parts) > 0;
    for (int i = 0; fits && i < data->rank; i++) {
        fits = parts->dims[i] > 0 && data->dims[i] % parts->dims[i] == 0;
        if (parts->dims[i] > 1) {
            grid.span[grid.count] = axes_size(data, i, data->rank) / parts->dims[i];
            grid.parts[grid.count++] = parts->dims[i];
        }
    }
    if (!fits)
        REFUSE(call, "'%s' is %s, which does not cut %s into equal blocks", name,
               shape_text(parts).text, shape_text(data).text);
    return grid;
}

static Dim block_of(const Grid *grid, Dim offset)
{
    Dim block = 0;
    for (int i = 0; i < grid->count; i++)
        block = block * grid->parts[i] + offset / grid->span[i] % grid->parts[i];
    return block;
}

/* scale * (data - offset), with each step rounded as NumPy rounds it. `offset` may be NULL. */
static Value *shift_and_scale(Call *call, const Tensor *data, const Tensor *scale,
                              const Tensor *offset)
{
    const DType type = scale->type;
    if (!dtype_is_float(type))
        REFUSE(call, "'scale' must be a float");
    const Grid scales = make_grid(call, "scale", &scale->shape, 0, &data->shape);
    const Grid offsets =
        offset ? make_grid(call, "offset", &offset->shape, 0, &data->shape) : (Grid){0};
    const DType working = offset && offset->type == DTYPE_FP32 ? DTYPE_FP32 : type;
    Value *result = emit_constant(call->lowering, type, &data->shape);
    const Dim count = call_failed(call) ? 0 : tensor_count(data);
    for (Dim i = 0; i < count; i++) {
        double value = float_round(type, tensor_real(data, i));
        if (offset)
            value = float_round(working, value - tensor_real(offset, block_of(&offsets, i)));
        tensor_set_real(&result->tensor, i,
                        float_round(working, value * tensor_real(scale, block_of(&scales, i))));
    }
    return result;
}

void mil_constexpr_affine_dequantize(Call *call)
{
    const Tensor data = call_constant(call, "quantized_data");
    const Value *scale = call_per_channel(call, "scale", &data.shape);
    const Value *zero_point = call_per_channel(call, "zero_point", &data.shape);
    define_like(call, shift_and_scale(call, &data, &scale->tensor, &zero_point->tensor), "scale");
}

static Value *scale_blocks(Call *call, const Tensor *data)
{
    const Tensor scale = call_constant(call, "scale");
    if (!call_has(call, "offset"))
        return shift_and_scale(call, data, &scale, NULL);
    const Tensor offset = call_constant(call, "offset");
    return shift_and_scale(call, data, &scale, &offset);
}

void mil_constexpr_blockwise_shift_scale(Call *call)
{
    const Tensor data = call_constant(call, "data");
    define_like(call, scale_blocks(call, &data), "scale");
}

void mil_constexpr_cast(Call *call)
{
    static const char *const TYPES[] = {"fp32", NULL};
    call_choice(call, "output_dtype", TYPES, 0);
    call_define_as(call, 0, call_float(call, "source_val"), MIL_FP32);
}

/* Tables [..., entries, width]: an index stands for `width` elements along `axis`. */
typedef struct {
    Tensor tables;
    Dim entries, width;
    int bits, axis;
} Palette;

static int index_bits(Call *call, Dim entries)
{
    for (int bits = 1; bits <= 8; bits++)
        if (entries == 1 << bits)
            return bits;
    REFUSE(call, "a table of 'lut' has %ld entries, and must have a power of two from 2 to 256",
           entries);
    return 8;
}

static Palette call_palette(Call *call, int rank)
{
    Palette palette = {.tables = call_constant(call, "lut"), .entries = 2, .width = 1};
    const Shape *shape = &palette.tables.shape;
    if (rank < 1 || shape->rank != rank + 2) {
        REFUSE(call, "'lut' is %s, and must have 2 axes more than the indices' %d",
               shape_text(shape).text, rank);
    } else {
        palette.entries = shape->dims[rank];
        palette.width = shape->dims[rank + 1];
    }
    if (palette.width > 1 && !call_has(call, "vector_axis"))
        REFUSE(call, "'lut' holds vectors of %ld, so 'vector_axis' is needed", palette.width);
    palette.bits = index_bits(call, palette.entries);
    palette.axis = call_axis(call, "vector_axis", 0, rank);
    return palette;
}

static Value *look_up(Call *call, const Tensor *indices, const Palette *palette)
{
    const Grid grid = make_grid(call, "lut", &palette->tables.shape, 2, &indices->shape);
    const Dim width = palette->width;
    Shape shape = indices->shape;
    shape.dims[palette->axis] *= width;
    Value *result = emit_constant(call->lowering, palette->tables.type, &shape);
    const Dim count = call_failed(call) ? 0 : tensor_count(indices);
    const Dim inner = axes_size(&shape, palette->axis + 1, shape.rank);
    for (Dim i = 0; i < count; i++) {
        const Dim entry = block_of(&grid, i) * palette->entries + tensor_int(indices, i);
        const Dim place = i / inner * width * inner + i % inner;
        for (Dim j = 0; j < width; j++)
            copy_element(&result->tensor, place + j * inner, &palette->tables, entry * width + j);
    }
    return result;
}

/* The ios16 form has one table of scalars. */
static Value *look_up_packed(Call *call)
{
    const Tensor table = call_constant(call, "lut");
    if (table.shape.rank != 1)
        REFUSE(call, "'lut' is %s, and must be a vector", shape_text(&table.shape).text);
    const Tensor indices = call_packed(call, "indices", index_bits(call, tensor_count(&table)));
    Value *result = emit_constant(call->lowering, table.type, &indices.shape);
    const Dim count = call_failed(call) ? 0 : tensor_count(&indices);
    for (Dim i = 0; i < count; i++)
        copy_element(&result->tensor, i, &table, tensor_int(&indices, i));
    return result;
}

void mil_constexpr_lut_to_dense(Call *call)
{
    if (call_has(call, "shape") || call->opset < 18) {
        define_like(call, look_up_packed(call), "lut");
        return;
    }
    const Palette palette = call_palette(call, call_term(call, "indices").shape.rank);
    const Tensor indices = call_unsigned(call, "indices", palette.bits);
    define_like(call, look_up(call, &indices, &palette), "lut");
}

static Dim count_set(Call *call, const Tensor *mask)
{
    const Dim count = call_failed(call) ? 0 : tensor_count(mask);
    Dim set = 0;
    for (Dim i = 0; i < count; i++)
        set += tensor_int(mask, i) != 0;
    return set;
}

static Value *spread(Call *call, const Tensor *values, const Tensor *mask)
{
    const Dim set = count_set(call, mask);
    if (!shape_equal(&values->shape, &SHAPE(set)))
        REFUSE(call, "the mask has %ld bits set, but the nonzero data is %s", set,
               shape_text(&values->shape).text);
    Value *dense = emit_constant(call->lowering, values->type, &mask->shape);
    for (Dim i = 0, next = 0; next < set && !call_failed(call); i++)
        if (tensor_int(mask, i))
            copy_element(&dense->tensor, i, values, next++);
    return dense;
}

void mil_constexpr_sparse_to_dense(Call *call)
{
    const bool is_packed = call_has(call, "shape") || call->opset < 18;
    const Tensor mask = is_packed ? call_packed(call, "mask", 1) : call_unsigned(call, "mask", 1);
    const Tensor values = call_constant(call, "nonzero_data");
    define_like(call, spread(call, &values, &mask), "nonzero_data");
}

/* The results are the mask, and the elements of `dense` that it marks. */
static void define_sparse(Call *call, Value *mask, const Value *dense, const char *like)
{
    call_define_as(call, 0, mask, MIL_UINT1);
    const Dim set = count_set(call, &mask->tensor);
    if (call_ends_empty(call, 1, &SHAPE(set)))
        return;
    Value *values = emit_constant(call->lowering, type_of(dense), &SHAPE(set));
    for (Dim i = 0, next = 0; next < set && !call_failed(call); i++)
        if (tensor_int(&mask->tensor, i))
            copy_element(&values->tensor, next++, &dense->tensor, i);
    call_define_as(call, 1, values, call_term(call, like).dtype);
}

void mil_constexpr_lut_to_sparse(Call *call)
{
    const Tensor mask = call_unsigned(call, "indices_mask", 1);
    const Palette palette = call_palette(call, mask.shape.rank);
    const Tensor indices = call_unsigned(call, "indices_nonzero_data", palette.bits);
    const Value *dense = look_up(call, &spread(call, &indices, &mask)->tensor, &palette);

    Value *wide_mask = emit_constant(call->lowering, mask.type, shape_of(dense));
    const Dim count = call_failed(call) ? 0 : tensor_count(&dense->tensor);
    const Dim inner = axes_size(&mask.shape, palette.axis + 1, mask.shape.rank);
    for (Dim i = 0; i < count; i++)
        tensor_set_int(&wide_mask->tensor, i,
                       tensor_int(&mask, i / inner / palette.width * inner + i % inner));
    define_sparse(call, wide_mask, dense, "lut");
}

void mil_constexpr_sparse_blockwise_shift_scale(Call *call)
{
    const Tensor mask = call_unsigned(call, "data_mask", 1);
    const Tensor values = call_constant(call, "nonzero_data");
    const Value *dense = scale_blocks(call, &spread(call, &values, &mask)->tensor);
    define_sparse(call, call_tensor(call, "data_mask"), dense, "scale");
}
