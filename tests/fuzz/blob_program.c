#include "tests/fuzz/blob_program.h"

#include <inttypes.h>
#include <string.h>

enum { ALIGNMENT = 64, MOST_BLOBS = 4 };

typedef enum { BY_CAST, BY_SCALE, BY_PALETTE } Use;

/* By the code in a record. */
static const struct {
    const char *name;
    unsigned bits;
    Use use;
} TYPES[] = {
    {"fp16", 16, BY_CAST},    {"fp16", 16, BY_CAST},    {"fp32", 32, BY_CAST},
    {"uint8", 8, BY_SCALE},   {"int8", 8, BY_SCALE},    {"bf16", 16, BY_CAST},
    {"int16", 16, BY_CAST},   {"uint16", 16, BY_CAST},  {"int4", 4, BY_SCALE},
    {"uint1", 1, BY_PALETTE}, {"uint2", 2, BY_PALETTE}, {"uint4", 4, BY_SCALE},
    {"uint3", 3, BY_PALETTE}, {"uint6", 6, BY_PALETTE}, {"int32", 32, BY_CAST},
    {"uint32", 32, BY_CAST},
};

typedef struct {
    uint32_t mark, type;
    uint64_t size, position;
} Record;

static void print_use(int index, const Record *record, uint64_t offset, FILE *stream)
{
    static const char *const CALLS[] = {[BY_CAST] = "cast(x",
                                        [BY_SCALE] = "constexpr_blockwise_shift_scale(data",
                                        [BY_PALETTE] = "constexpr_lut_to_dense(indices"};
    const size_t type = record->type % COUNT_OF(TYPES);
    const unsigned bits = TYPES[type].bits;
    const uint64_t count = record->size * 8 / bits;
    fprintf(stream,
            "tensor<fp16, [%" PRIu64 "]> w%d = %s = tensor<%s, [%" PRIu64 "]>(BLOBFILE("
            "path = string(\"@model_path/weight.bin\"), offset = uint64(%" PRIu64 "))), ",
            count, index, CALLS[TYPES[type].use], TYPES[type].name, count, offset);
    if (TYPES[type].use == BY_PALETTE) {
        fprintf(stream, "lut = tensor<fp16, [1, %d, 1]>([[[0]", 1 << bits);
        for (int i = 1; i < 1 << bits; i++)
            fprintf(stream, ", [%d]", i);
        fputs("]])", stream);
    } else {
        fputs(TYPES[type].use == BY_CAST ? "dtype = string(\"fp16\")"
                                         : "scale = tensor<fp16, [1]>([0.5])",
              stream);
    }
    fprintf(stream, ");\ntensor<fp16, [%" PRIu64 "]> y%d = mul(x = x, y = w%d);\n", count, index,
            index);
}

void print_blob_program(Bytes file, FILE *stream)
{
    fputs("program(1.3) {\nfunc main<ios18>(tensor<fp16, [1]> x) {\n", stream);
    int count = 0;
    uint64_t offset = ALIGNMENT;
    do {
        Record record = {.size = 2};
        if (offset < file.size && file.size - offset >= sizeof record)
            memcpy(&record, file.data + offset, sizeof record);
        print_use(count++, &record, offset, stream);
        offset = (record.position + record.size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    } while (count < MOST_BLOBS && offset < file.size);
    fputs("} -> (y0", stream);
    for (int i = 1; i < count; i++)
        fprintf(stream, ", y%d", i);
    fputs(");\n}\n", stream);
}
