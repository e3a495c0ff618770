/* Faults of TABLE. */
#include "harness/faults/per_element.h"

enum { TABLE = 1 };

ELEMENT_FAULT(index_by_bits)
{
    return integer(element_parameter(e, TABLE, zero_extend(DTYPE_INT8, value1.i)));
}

static Scalar interpolate(const Element *e, int64_t value, int64_t fraction, Dim last_entry)
{
    const Dim index = (value + 32768) >> 7;
    const int64_t base = element_parameter(e, TABLE, index),
                  next = element_parameter(e, TABLE, min_dim(index + 1, last_entry));
    return integer(base * 128 + (next - base) * fraction);
}

ELEMENT_FAULT(stop_at_entry_511)
{
    return interpolate(e, value1.i, value1.i & 0x7f, 511);
}

ELEMENT_FAULT(take_signed_fraction)
{
    return interpolate(e, value1.i, value1.i % 128, 512);
}

static bool takes_int16(const Node *node)
{
    return node_input_type(node, 0) == DTYPE_INT16;
}

const Fault TABLE_FAULTS[] = {
    {"table-index-unbiased", "the table indexed by the input's bits, without adding 128",
     FAULT_OPS(OP_TABLE), .applies = takes_int8, .compute = index_by_bits},
    {"table-last-entry", "entry 511 of the table used in place of entry 512", FAULT_OPS(OP_TABLE),
     .applies = takes_int16, .compute = stop_at_entry_511},
    {"table-fraction-signed", "the fraction taken as value % 128 instead of the low 7 bits",
     FAULT_OPS(OP_TABLE), .applies = takes_int16, .compute = take_signed_fraction},
    {0},
};
