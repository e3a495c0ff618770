/* Recovers the code's tree from its tables, and tabulates what each byte does at each node. */
#include "runtime/dfloat11/decoder.h"

/* What one bit does. A code ends where `exponent` is not negative. */
typedef struct {
    int state, exponent;
} Edge;

/* The slots of a table that the bits so far lead to. */
typedef struct {
    int table, slot, span, depth;
} Prefix;

typedef struct {
    Edge edges[MAX_STATES][2];
    Prefix prefixes[MAX_STATES];
    int count;
} Tree;

static Edge edge_to(Tree *tree, const CodedGroup *group, Prefix prefix)
{
    const Edge lost = {STATE_LOST, -1};
    const uint8_t *slots = group->luts.data + (ptrdiff_t)prefix.table * TABLE_ENTRIES + prefix.slot;
    if (slots[0] < FIRST_POINTER && memcmp(slots, slots + 1, (size_t)prefix.span - 1) == 0) {
        const int rest = coded_group_lengths(group)[slots[0]] - prefix.depth;
        if (rest == 0)
            return (Edge){0, slots[0]};
        if (rest < 0 || rest > __builtin_ctz((unsigned)prefix.span))
            return lost;
    } else if (prefix.span == 1) {
        prefix = (Prefix){TABLE_ENTRIES - slots[0], 0, TABLE_ENTRIES, prefix.depth};
    }
    if (prefix.depth == MAX_CODE_BITS || tree->count == MAX_STATES)
        return lost;
    tree->prefixes[tree->count] = prefix;
    return (Edge){tree->count++, -1};
}

static void branch(Tree *tree, const CodedGroup *group, int state)
{
    const Prefix from = tree->prefixes[state];
    for (int bit = 0; bit < 2; bit++) {
        const Prefix to = {from.table, from.slot + bit * from.span / 2, from.span / 2,
                           from.depth + 1};
        tree->edges[state][bit] = edge_to(tree, group, to);
    }
}

/* Breadth first, so that if the states run out, only the rarest codes go without. */
static void build_tree(Tree *tree, const CodedGroup *group)
{
    *tree = (Tree){.prefixes[0].span = TABLE_ENTRIES, .count = STATE_LOST + 1};
    for (int state = 1; state <= STATE_LOST; state++)
        tree->edges[state][0] = tree->edges[state][1] =
            (Edge){state == STATE_LOST ? state : state - 1, -1};
    branch(tree, group, 0);
    for (int state = STATE_LOST + 1; state < tree->count; state++)
        branch(tree, group, state);
}

/* What four bits do. Two of these make a step. */
typedef struct {
    uint32_t exponents;
    uint8_t state, count;
    int8_t gap;
} HalfStep;

static HalfStep half_step(const Tree *tree, int state, int bits)
{
    HalfStep half = {.state = (uint8_t)state, .gap = state == 0 ? 0 : -1};
    for (int taken = 1; taken <= 4; taken++) {
        const Edge edge = tree->edges[half.state][bits >> (4 - taken) & 1];
        half.state = (uint8_t)edge.state;
        if (edge.exponent >= 0)
            half.exponents |= (uint32_t)edge.exponent << 8 * half.count++;
        if (half.gap < 0 && edge.state == 0)
            half.gap = (int8_t)taken;
    }
    return half;
}

void code_machine_build(CodeMachine *machine, const CodedGroup *group)
{
    Tree tree;
    build_tree(&tree, group);
    HalfStep halves[MAX_STATES][16];
    for (int state = 0; state < tree.count; state++)
        for (int bits = 0; bits < 16; bits++)
            halves[state][bits] = half_step(&tree, state, bits);
    for (int state = 0; state < tree.count; state++) {
        for (int byte = 0; byte < 256; byte++) {
            const HalfStep high = halves[state][byte >> 4], low = halves[high.state][byte & 15];
            const int step = 256 * state + byte;
            machine->exponents[step] =
                htole64(high.exponents | (uint64_t)low.exponents << 8 * high.count);
            machine->next[step] = (uint16_t)(256 * low.state);
            machine->counts[step] = (uint8_t)(high.count + low.count);
            machine->gaps[step] = (int8_t)(high.gap >= 0 || low.gap < 0 ? high.gap : 4 + low.gap);
        }
    }
}
