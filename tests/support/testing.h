/* What every test program uses. Each tests/test_*.c defines add_tests; support has the main. */
#pragma once

#include <check.h>
#include <string.h>

#include "base/error.h"

void add_tests(TCase *tests);

/* The call, which reports into `error`, must succeed. */
#define ASSERT_OK(call, error) ck_assert_msg(call, "%s: %s", #call, (error)->message)

/* The call must fail with this status and a message that contains `text`. */
#define ASSERT_FAILS(call, error, expected_status, text)  \
    do {                                                  \
        ck_assert_msg(!(call), "%s did not fail", #call); \
        assert_error(error, expected_status, text);       \
    } while (0)

void assert_error(const Error *error, Status status, const char *text);

/* A path inside a folder that is removed when the test program ends. Never freed. */
const char *scratch_path(const char *name);

/* Writes `text` to scratch_path(name), and returns that path. */
const char *scratch_file(const char *name, const char *text);

#ifndef __has_feature
#define __has_feature(feature) 0 // NOLINT(readability-identifier-naming)
#endif
#if defined(__SANITIZE_THREAD__) || __has_feature(thread_sanitizer)
#define THREADS_ARE_SANITIZED true
#else
#define THREADS_ARE_SANITIZED false
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer) || THREADS_ARE_SANITIZED
#define ALLOCATOR_IS_SANITIZED true
#else
#define ALLOCATOR_IS_SANITIZED false
#endif

long peak_resident_bytes(void);
