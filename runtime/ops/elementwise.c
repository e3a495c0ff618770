/* Every elementwise operator, with those that are fused after it. */
#include "runtime/chain/chain.h"
#include "runtime/ops/ops.h"

enum { PIECES_AHEAD = 2 };

static bool read_parameters(void *state, const Machine *machine, Error *error)
{
    (void)machine, (void)error;
    chain_read_parameters(*(Chain **)state);
    return true;
}

static void run_pieces(void *state, int worker, int64_t begin, int64_t end)
{
    const Chain *chain = *(Chain **)state;
    const Dim pitch = chain_pitch(chain);
    for (Dim at = begin; at < end; at += pitch) {
        const Dim ahead = at + PIECES_AHEAD * pitch;
        if (ahead < end)
            chain_prefetch(chain, ahead, min_dim(end - ahead, pitch));
        chain_run(chain, &(Piece){&at, .rows = 1, .length = min_dim(end - at, pitch),
                                  .worker = worker, .continues = at > begin});
    }
}

bool lower_elementwise(Compiler *compiler, const Node *node)
{
    const Chain *chain = chain_create(compiler, NULL);
    if (!chain)
        return false;
    const Work work = {"map", read_parameters, run_pieces,
                       tensor_count(&node->outputs.items[0]->tensor),
                       GRAIN_ELEMENTS / chain_pitch(chain) * chain_pitch(chain)};
    return compiler_emit(compiler, work, &chain, sizeof chain);
}
