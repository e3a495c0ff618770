#include "harness/cases/stream.h"

#include <fnmatch.h>
#include <string.h>

static bool filter_matches(const char *filter, const char *id)
{
    while (fnmatch(filter, id, FNM_LEADING_DIR) != 0) {
        const char *slash = strchr(id, '/');
        if (!slash)
            return false;
        id = slash + 1;
    }
    return true;
}

bool stream_select(const CaseStream *stream, const char *filter, Shard shard, Arena *arena,
                   Selection *selection, Error *error)
{
    *selection = (Selection){0};
    size_t matched = 0;
    for (size_t i = 0; i < stream->count; i++) {
        const SelectedCase selected = {i, stream->id(stream->source, i, arena, error)};
        if (!selected.id)
            return false;
        if (filter && !filter_matches(filter, selected.id))
            continue;
        if (shard_takes(shard, matched++) && !LIST_PUSH(arena, selection, selected, error))
            return false;
    }
    return true;
}
