/* Where the stages of a chain keep their pieces, and how often each must run. */
#include "runtime/chain/stage.h"

/* After how many elements a tensor's broadcast repeats. */
static Dim period_of(const Walk *walk)
{
    Dim period = 1;
    for (int axis = walk->axes[0].from == 0; axis < walk->rank; axis++)
        period *= walk->axes[axis].size;
    return period;
}

static bool has_several_kernels(const Chain *chain)
{
    int kernels = 0;
    for (size_t i = 0; i < chain->stages.count; i++)
        kernels += chain->stages.items[i].map != NULL;
    return kernels > 1;
}

/* A whole number of the longest period that fits. */
static Dim best_pitch(const Chain *chain)
{
    enum { PIECE_BYTES = 2048 }; /* few enough to be fetched while another piece is computed */
    Dim longest = 1, length = MAX_PIECE;
    for (size_t i = 0; i < chain->stages.count; i++) {
        const Stage *stage = &chain->stages.items[i];
        if (chain->prefetches)
            length = min_dim(length, PIECE_BYTES / stage->size);
        if (stage->tensor && period_of(&stage->walk) <= MAX_PIECE)
            longest = max_dim(longest, period_of(&stage->walk));
    }
    return max_dim(length / longest, 1) * longest;
}

static Dim aligned(Dim bytes)
{
    return divide_up(bytes, BUFFER_ALIGNMENT) * BUFFER_ALIGNMENT;
}

/* `places` has a zero for each stage. */
static void drop_unread(Chain *chain, size_t last, size_t *places)
{
    Stage *stages = chain->stages.items;
    places[last] = 1;
    for (size_t i = last + 1; i-- > 0;)
        for (int k = 0; places[i] && k < stages[i].operand_count; k++)
            places[stages[i].operands[k]] = 1;
    chain->stages.count = 0;
    for (size_t i = 0; i <= last; i++) {
        if (!places[i])
            continue;
        for (int k = 0; k < stages[i].operand_count; k++)
            stages[i].operands[k] = places[stages[i].operands[k]];
        places[i] = chain->stages.count++;
        stages[places[i]] = stages[i];
    }
}

static void find_repeats(const Chain *chain, Stage *stage)
{
    const bool is_kernel = stage->map != NULL;
    stage->is_steady = stage->tensor ? chain->pitch % period_of(&stage->walk) == 0 : is_kernel;
    stage->is_uniform = stage->tensor ? period_of(&stage->walk) == 1 : is_kernel;
    for (int i = 0; i < stage->operand_count; i++) {
        stage->is_steady &= chain->stages.items[stage->operands[i]].is_steady;
        stage->is_uniform &= chain->stages.items[stage->operands[i]].is_uniform;
    }
}

/* Stages share slots, so that few lines of the cache are in use. `busy_until` has the last stage
 * that reads each, or SIZE_MAX once it has passed its slot on or if it keeps it. */
static Dim find_slot(Chain *chain, size_t index, size_t *busy_until)
{
    const Stage *stages = chain->stages.items, *stage = &stages[index];
    for (size_t i = index; !stage->is_steady && i-- > 0;) {
        if (busy_until[i] < index && stages[i].size == stage->size) {
            busy_until[i] = SIZE_MAX;
            return stages[i].slot;
        }
    }
    const Dim slot = chain->room_bytes;
    chain->room_bytes += aligned(chain->largest_piece * stage->size);
    return slot;
}

bool chain_lay_out(Compiler *compiler, Chain *chain, size_t last, const Value *head)
{
    size_t *notes = compiler_allocate(compiler, chain->stages.count, sizeof *notes);
    if (!notes)
        return false;
    drop_unread(chain, last, notes);
    chain->prefetches = !head && has_several_kernels(chain);
    chain->pitch = head ? head->tensor.shape.dims[head->tensor.shape.rank - 1] : best_pitch(chain);
    Stage *stages = chain->stages.items;
    for (size_t i = 0; i < chain->stages.count; i++) {
        find_repeats(chain, &stages[i]);
        notes[i] = SIZE_MAX;
        for (int k = 0; k < stages[i].operand_count; k++)
            if (!stages[stages[i].operands[k]].is_steady)
                notes[stages[i].operands[k]] = i;
    }
    chain->room_bytes = aligned((Dim)(chain->stages.count * sizeof(void *)));
    for (size_t i = 0; i < chain->stages.count; i++)
        stages[i].slot = find_slot(chain, i, notes);
    chain->workers = threads_count(compiler->machine->threads);
    chain->rooms = compiler_scratch(compiler, chain->workers, chain->room_bytes);
    return !compiler->failed;
}
