#include "lower/caffe2/schedule.h"

#include <string.h>

#include "lower/caffe2/operators.h"
#include "lower/caffe2/roles.h"

static bool has_name(const NameTable *set, const char *name)
{
    const bool *is_member = names_find(set, name);
    return is_member && *is_member;
}

static bool set_name(NameTable *set, Arena *arena, const char *name, bool is_member, Error *error)
{
    static bool flags[] = {false, true};
    return names_put(set, arena, name, &flags[is_member], error);
}

static bool set_names(NameTable *set, Arena *arena, const BlobNames *names, bool are_members,
                      Error *error)
{
    for (size_t i = 0; i < names->count; i++)
        if (!set_name(set, arena, names->items[i], are_members, error))
            return false;
    return true;
}

static bool find_rewritten(Arena *arena, const Net *net, NameTable *rewritten, Error *error)
{
    NameTable written = {0};
    for (size_t i = 0; i < net->operators.count; i++) {
        const BlobNames *outputs = &net->operators.items[i].outputs;
        if (outputs->count > 0 && has_name(&written, outputs->items[0]) &&
            !set_name(rewritten, arena, outputs->items[0], true, error))
            return false;
        if (!set_names(&written, arena, outputs, true, error))
            return false;
    }
    return true;
}

static const char *describe(Arena *arena, const Net *net, size_t index, const NameTable *rewritten,
                            Error *error)
{
    const NetOperator *op = &net->operators.items[index];
    if (op->outputs.count == 0)
        return arena_printf(arena, error, "%s (operator %zu)", op->type, index + 1);
    const char *blob = op->outputs.items[0];
    if (has_name(rewritten, blob))
        return arena_printf(arena, error, "%s '%s' (operator %zu)", op->type, blob, index + 1);
    return arena_printf(arena, error, "%s '%s'", op->type, blob);
}

static bool find_needed(Arena *arena, const BlobNames *wanted, Schedule *schedule, Error *error)
{
    const Net *net = schedule->net;
    NameTable live = {0}, rewritten = {0};
    if (!find_rewritten(arena, net, &rewritten, error) ||
        (wanted && !set_names(&live, arena, wanted, true, error)))
        return false;
    for (size_t i = net->operators.count; i-- > 0;) {
        const NetOperator *op = &net->operators.items[i];
        bool is_needed = !wanted || op->outputs.count == 0; /* which may have any effect */
        for (size_t k = 0; k < op->outputs.count; k++)
            is_needed |= has_name(&live, op->outputs.items[k]);
        if (!is_needed)
            continue;
        schedule->origins[i] = describe(arena, net, i, &rewritten, error);
        if (!schedule->origins[i] || !set_names(&live, arena, &op->outputs, false, error) ||
            !set_names(&live, arena, &op->inputs, true, error))
            return false;
    }
    return true;
}

static bool add_free(Arena *arena, Schedule *schedule, NameTable *seen, FreeBlob blob, Error *error)
{
    return has_name(seen, blob.name) || (set_name(seen, arena, blob.name, true, error) &&
                                         LIST_PUSH(arena, &schedule->free_blobs, blob, error));
}

static bool find_free(Arena *arena, const BlobNames *wanted, Schedule *schedule, Error *error)
{
    NameTable seen = {0};
    for (size_t i = 0; i < schedule->net->operators.count; i++) {
        const NetOperator *op = &schedule->net->operators.items[i];
        if (!schedule->origins[i])
            continue;
        for (size_t k = 0; k < op->inputs.count; k++) {
            FreeBlob blob = {op->inputs.items[k], op, operand_is_weight(op, k)};
            if (!add_free(arena, schedule, &seen, blob, error))
                return false;
        }
        if (!set_names(&seen, arena, &op->outputs, true, error))
            return false;
    }
    for (size_t i = 0; wanted && i < wanted->count; i++)
        if (!add_free(arena, schedule, &seen, (FreeBlob){.name = wanted->items[i]}, error))
            return false;
    return true;
}

bool schedule_net(Arena *arena, const Net *net, const BlobNames *wanted, Schedule *schedule,
                  Error *error)
{
    *schedule = (Schedule){.net = net};
    schedule->origins = arena_allocate(arena, net->operators.count, sizeof(char *), error);
    return schedule->origins && find_needed(arena, wanted, schedule, error) &&
           find_free(arena, wanted, schedule, error);
}

/* A write to either blob of an Alias changes the other too, unless Caffe2 happens to move it. Even
 * an operator that no output needs can do that. */
static bool check_aliases(Arena *arena, const Net *net, Error *error)
{
    NameTable shared = {0};
    for (size_t i = 0; i < net->operators.count; i++) {
        const NetOperator *op = &net->operators.items[i];
        for (size_t k = 0; k < op->outputs.count; k++)
            if (has_name(&shared, op->outputs.items[k]))
                return FAIL(error, STATUS_UNSUPPORTED,
                            "%s: %s (operator %zu) overwrites the blob '%s', whose memory an Alias "
                            "shares, which is not supported",
                            net->source, op->type, i + 1, op->outputs.items[k]);
        if (strcmp(op->type, "Alias") == 0 &&
            (!set_names(&shared, arena, &op->inputs, true, error) ||
             !set_names(&shared, arena, &op->outputs, true, error)))
            return false;
    }
    return true;
}

bool schedule_check_supported(const Schedule *schedule, Error *error)
{
    const Net *net = schedule->net;
    for (size_t i = 0; i < net->operators.count; i++)
        if (schedule->origins[i] && !net_operator_kind(&net->operators.items[i]))
            return net_check_supported(net, error);
    Arena arena = {0};
    const bool ok = check_aliases(&arena, net, error);
    arena_release(&arena);
    return ok;
}

bool net_own_outputs(Arena *arena, const Net *net, BlobNames *outputs, Error *error)
{
    NameTable unread = {0};
    BlobNames candidates = net->external_outputs;
    if (!set_names(&unread, arena, &candidates, true, error))
        return false;
    for (size_t i = 0; net->external_outputs.count == 0 && i < net->operators.count; i++) {
        const NetOperator *op = &net->operators.items[i];
        if (!set_names(&unread, arena, &op->inputs, false, error))
            return false;
        if (op->outputs.count > 0 &&
            (!set_name(&unread, arena, op->outputs.items[0], true, error) ||
             !LIST_PUSH(arena, &candidates, op->outputs.items[0], error)))
            return false;
    }
    for (size_t i = 0; i < candidates.count; i++) {
        const char *name = candidates.items[i];
        if (has_name(&unread, name) && (!set_name(&unread, arena, name, false, error) ||
                                        !LIST_PUSH(arena, outputs, name, error)))
            return false;
    }
    return outputs->count > 0 ||
           FAIL(error, STATUS_BAD_INPUT, "%s: the net has no outputs", net->source);
}

void schedule_lower(const Schedule *schedule, Workspace *workspace, Blob *layers)
{
    const Net *net = schedule->net;
    for (size_t i = 0; i < net->operators.count && !lowering_failed(workspace->lowering); i++) {
        if (!schedule->origins[i])
            continue;
        Step step = workspace_enter(workspace, &net->operators.items[i], schedule->origins[i]);
        step_lower(&step);
        if (layers && !lowering_failed(workspace->lowering))
            layers[i] = workspace->results[0];
    }
    workspace_enter(workspace, NULL, NULL);
}

void schedule_lower_weights(const Schedule *schedule, Workspace *workspace)
{
    Graph *graph = workspace->lowering->lowered->graph;
    const char *source = graph->source;
    graph->source = schedule->net->source;
    schedule_lower(schedule, workspace, NULL);
    graph->source = source;
}
