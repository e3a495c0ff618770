/* Compares tensors: bit for bit, so that NaN payloads and the signs of zeros count, or by value. */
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

/* Counts element `offset` as one that differs. */
void difference_add(Difference *difference, const Tensor *got, const Tensor *expected, Dim offset);

/* Whether the element is as tensor_poison left it. */
bool element_is_unwritten(const Tensor *got, const Tensor *expected, Dim offset);

/* Its error in units of the expected value's last place, which is 1 for an integer. */
double element_ulps(const Tensor *got, const Tensor *expected, Dim offset);

/* Zero between two NaNs, and infinite between a NaN and a number. */
double distance_between(double a, double b);

/* How far the values of one tensor are from those of another. */
typedef struct {
    bool is_measured;
    double absolute, ulps; /* the largest errors; an integer's ulp is 1 */
    double sqnr; /* in dB: the power of the finite expected values over that of the errors */
    double peak; /* the largest finite expected magnitude */
} Deviation;

/* The tensors have the same shape. */
Deviation tensor_deviation(const Tensor *got, const Tensor *expected);

/* A ratio of powers in dB, the same on every machine. */
double decibels(double signal, double noise);

/* Makes every byte of `output` differ from that of `expected`, so that no element which a backend
 * leaves unwritten can be right. Where `expected` has no data, zeros stand for it. */
void tensor_poison(Tensor *output, const Tensor *expected);

/* For reports: "-3" for an integer, and "1.5 (0x3fc0)" for a float. */
typedef struct {
    char text[56];
} ElementText;
ElementText element_text(DType type, Element element);
