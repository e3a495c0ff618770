#include "conformance/sources.h"

#include "harness/cases/case_source.h"
#include "harness/cases/file_stream.h"

typedef struct {
    const char *id;
    const CaseStream *stream;
    size_t index;
} Member;

typedef struct {
    LIST(Member) members;
    NameTable ids, suites;
} Mixture;

static const char *member_id(const void *source, size_t index, Arena *arena, Error *error)
{
    (void)arena, (void)error;
    return ((const Mixture *)source)->members.items[index].id;
}

static bool load_member(const void *source, size_t index, Case *test, Error *error)
{
    const Member *member = &((const Mixture *)source)->members.items[index];
    return member->stream->load(member->stream->source, member->index, test, error);
}

static bool mix_in(Arena *arena, Mixture *mixture, const char *name, CaseStream *stream,
                   Error *error)
{
    for (size_t i = 0; i < stream->count; i++) {
        const char *id = stream->id(stream->source, i, arena, error);
        while (id && names_find(&mixture->ids, id))
            id = arena_printf(arena, error, "%s/%s", name, id);
        if (!id || !names_put(&mixture->ids, arena, id, stream, error) ||
            !LIST_PUSH(arena, &mixture->members, ((Member){id, stream, i}), error))
            return false;
    }
    return true;
}

static bool add_stored(Arena *arena, Mixture *mixture, const char *const *names, size_t count,
                       const SuiteOptions *options, const CaseOptions *loading, Error *error)
{
    PathList paths = {0};
    for (size_t i = 0; i < count; i++)
        if (!is_suite(names[i]) && !LIST_PUSH(arena, &paths, names[i], error))
            return false;
    if (options->has_version && paths.count == count)
        return FAIL(error, STATUS_BAD_INPUT,
                    "--tosa-version applies only to suites; a stored graph has its own version");
    CaseStream *stream = arena_allocate(arena, 1, sizeof *stream, error);
    return stream && file_stream_open(arena, paths.items, paths.count, loading, stream, error) &&
           mix_in(arena, mixture, "", stream, error);
}

static bool add_suite(Arena *arena, Mixture *mixture, const char *name, const SuiteOptions *options,
                      Error *error)
{
    if (names_find(&mixture->suites, name))
        return true;
    CaseStream *stream = arena_allocate(arena, 1, sizeof *stream, error);
    return stream && names_put(&mixture->suites, arena, name, stream, error) &&
           suite_open(arena, name, options, stream, error) &&
           mix_in(arena, mixture, name, stream, error);
}

bool check_suits_suite(const char *name, const CaseOptions *loading, Error *error)
{
    if (loading->input_file_count > 0 || loading->input_shape_count > 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: a suite makes its own inputs, so --input and --input-shape do not apply",
                    name);
    return check_no_model_choices(&loading->choices, name, "a suite", error);
}

bool sources_open(Arena *arena, const char *const *names, size_t count, const SuiteOptions *options,
                  const CaseOptions *loading, CaseStream *stream, Error *error)
{
    Mixture *mixture = arena_allocate(arena, 1, sizeof *mixture, error);
    if (!mixture || !add_stored(arena, mixture, names, count, options, loading, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (is_suite(names[i]) && (!check_suits_suite(names[i], loading, error) ||
                                   !add_suite(arena, mixture, names[i], options, error)))
            return false;
    *stream = (CaseStream){mixture->members.count, mixture, member_id, load_member};
    return true;
}
