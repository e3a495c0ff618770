/* Compares tensors bit for bit: NaN payloads and the signs of zeros count. */
#pragma once

#include "tosa/tensor.h"

enum { MAX_SAMPLES = 5 };

typedef struct {
    double value;
    uint64_t bits;
} Element;

typedef struct {
    Dim offset;
    Element got, expected;
} Sample;

/* Holds no pointers, so it can be sent between processes. */
typedef struct {
    DType type;
    Shape shape;
    Dim count;       /* of elements that differ */
    Dim unwritten;   /* of those, how many are as tensor_poison left them */
    double distance; /* the largest absolute difference; infinite between NaN and a number */
    int sample_count;
    Sample samples[MAX_SAMPLES]; /* the first that differ */
} Difference;

/* The tensors have the same type and shape. */
Difference tensor_compare(const Tensor *got, const Tensor *expected);

/* Makes every byte of `output` differ from that of `expected`, so that no element which a backend
 * leaves unwritten can be right. Where `expected` has no data, zeros stand for it. */
void tensor_poison(Tensor *output, const Tensor *expected);

/* For reports: "-3" for an integer, and "1.5 (0x3fc0)" for a float. */
typedef struct {
    char text[56];
} ElementText;
ElementText element_text(DType type, Element element);
