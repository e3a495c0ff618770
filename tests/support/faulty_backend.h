/* The reference with one fault, which shows only on graphs whose first input is named "victim". */
#pragma once

#include "harness/backend.h"

typedef enum {
    FAULT_NONE,
    FAULT_WRONG_ELEMENT, /* flips the lowest bit of element 4 of the first output */
    FAULT_CRASH,         /* prints LAST_WORDS, and aborts */
    FAULT_FLOOD,         /* prints megabytes first */
    FAULT_HANG,
    FAULT_EARLY_EXIT,
    FAULT_UNWRITTEN, /* leaves the last element of the first output as it was */
    FAULT_CHANGED_INPUT,
    FAULT_DECLINES,
    FAULT_UNSUPPORTED,
} Fault;

#define LAST_WORDS "<lost> \"it\" & \x01\x1b[0m \xff"

/* Named "faulty". `fault` must outlive it. */
Backend faulty_backend(const Fault *fault);

/* Brings the process down as a fault does, if it is one that does. */
void fault_strike(Fault fault);
