#include "harness/decoders.h"

#include <stdlib.h>

#include "ref/dfloat11.h"

static bool check_equal(const WeightGroup *group, const uint16_t *got, const uint16_t *expected,
                        Error *error)
{
    for (size_t m = 0; m < group->members.count; m++) {
        const GroupMember *member = &group->members.items[m];
        for (size_t i = member->first; i < member->first + member->count; i++)
            if (got[i] != expected[i])
                return FAIL(error, STATUS_FAULTY,
                            "weight %zu of '%s' is 0x%04x, and the reference's is 0x%04x",
                            i - member->first, member->name, got[i], expected[i]);
    }
    return true;
}

static bool group_agrees(const WeightGroup *group, const Backend *backend, Threads *threads,
                         Finding *finding)
{
    Error error;
    const size_t count = coded_group_weights(&group->coded);
    uint16_t *expected = memory_aligned(2 * count, sizeof *expected, &error);
    bool ok = expected && ref_decode_group(&group->coded, expected, &error);
    if (!ok) {
        *finding = finding_untested(&error);
    } else {
        uint16_t *got = expected + count;
        for (size_t i = 0; i < count; i++)
            got[i] = (uint16_t)~expected[i];
        ok = backend->calls->decode(backend, &group->coded, threads, got, &error) &&
             check_equal(group, got, expected, &error);
        if (!ok && error.status == STATUS_LIMIT) {
            *finding = finding_untested(&error);
        } else if (!ok) {
            weight_group_locate(group, &error);
            *finding = finding_of(VERDICT_WRONG,
                                  "its DFloat11 decoder disagrees with the reference's: %s; "
                                  "'tosacheck dfloat11 verify' tells if the file is at fault",
                                  error.message);
        }
    }
    free(expected);
    return ok;
}

bool decoders_agree(const Case *test, const Backend *backend, Threads *threads, Finding *finding)
{
    const Lowered *lowered = &test->source.lowered;
    for (size_t i = 0; backend->calls->decode && i < lowered->group_count; i++)
        if (!group_agrees(lowered->groups[i], backend, threads, finding))
            return false;
    return true;
}
