/* Keeps the program linking until conformance/suite.c lands, which then takes precedence. */
#include "conformance/suite.h"

__attribute__((weak)) bool is_suite(const char *name)
{
    (void)name;
    return false;
}

__attribute__((weak)) bool suite_open(Arena *arena, const char *name, const SuiteOptions *options,
                                      CaseStream *stream, Error *error)
{
    (void)arena, (void)options, (void)stream;
    return FAIL(error, STATUS_UNSUPPORTED, "%s: there is no generator yet", name);
}
