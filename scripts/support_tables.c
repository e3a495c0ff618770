/* Prints docs/reference/support.md from the tables that the program itself works by. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lower/caffe2/operators.h"
#include "lower/mil/operators.h"
#include "tosa/operators.h"

/* A bit for each Version in which the operator has the signature. They are always adjacent. */
static unsigned versions_of(Op op, const Signature *signature)
{
    unsigned versions = 0;
    for (Version version = 0; version < VERSION_COUNT; version++)
        if (op_exists_in(op, version) && signature_exists_in(signature, version))
            versions |= 1U << version;
    return versions;
}

static void print_versions(unsigned versions)
{
    const int first = __builtin_ctz(versions), last = first + __builtin_popcount(versions) - 1;
    if (first == last)
        fputs(VERSION_NAMES[first], stdout);
    else if (last - first + 1 == VERSION_COUNT)
        fputs("all", stdout);
    else
        printf("%s to %s", VERSION_NAMES[first], VERSION_NAMES[last]);
}

static void print_needs(Features needs)
{
    const char *separator = "";
    if ((needs & ALL_PROFILES) == ALL_PROFILES) {
        fputs("either profile", stdout);
        needs &= ~(Features)ALL_PROFILES;
        separator = " + ";
    }
    for (int bit = 0; bit < FEATURE_COUNT; bit++) {
        if (needs >> bit & 1) {
            printf("%s%s", separator, FEATURE_NAMES[bit]);
            separator = " + ";
        }
    }
}

static void print_types(const Signature *types)
{
    fputs(types->in == DTYPE_UNKNOWN ? "any" : dtype_name(types->in), stdout);
    if (types->weight != DTYPE_UNKNOWN && types->weight != types->in)
        printf(" x %s", dtype_name(types->weight));
    if (types->out != types->in)
        printf(" to %s", dtype_name(types->out));
    if (types->acc != DTYPE_UNKNOWN && types->acc != types->out)
        printf(" (%s sums)", dtype_name(types->acc));
}

static bool share_rows(Op a, Op b)
{
    return OPERATORS[a].signatures == OPERATORS[b].signatures &&
           OPERATORS[a].since == OPERATORS[b].since &&
           OPERATORS[a].removed_in == OPERATORS[b].removed_in;
}

static bool share_a_row(Op op, const Signature *a, const Signature *b)
{
    return a->needs == b->needs && versions_of(op, a) == versions_of(op, b);
}

static bool starts_a_group(Op op)
{
    Op first = OP_UNKNOWN + 1;
    while (!share_rows(first, op))
        first++;
    return first == op;
}

static bool starts_a_row(Op op, const Signature *signature)
{
    const Signature *first = OPERATORS[op].signatures;
    while (!share_a_row(op, first, signature))
        first++;
    return first == signature && versions_of(op, signature);
}

static void print_group(Op op)
{
    printf("| %s", op_name(op));
    for (Op other = op + 1; other < OP_COUNT; other++)
        if (share_rows(op, other))
            printf(", %s", op_name(other));

    const char *first_cell = "";
    for (const Signature *row = OPERATORS[op].signatures; row->needs; row++) {
        if (!starts_a_row(op, row))
            continue;
        printf("%s | ", first_cell);
        print_types(row);
        for (const Signature *other = row + 1; other->needs; other++) {
            if (share_a_row(op, row, other)) {
                fputs(", ", stdout);
                print_types(other);
            }
        }
        fputs(" | ", stdout);
        print_needs(row->needs);
        fputs(" | ", stdout);
        print_versions(versions_of(op, row));
        puts(" |");
        first_cell = "|";
    }
}

static void print_tosa(void)
{
    puts("\n## TOSA\n\n"
         "`A x B to C` gives the types of the input, the weights or table, and the output;\n"
         "those left out are the input's. Older versions are described in the profiles and\n"
         "extensions of 1.0. Besides these needs, a parameter that is not constant needs\n"
         "EXT-DYNAMIC, and RESCALE's other rounding modes need EXT-DOUBLEROUND or\n"
         "EXT-INEXACTROUND. CUSTOM runs only through [the library](../library.md#custom).\n\n"
         "| Operators | Types | Needs | Versions |\n|---|---|---|---|");
    for (Op op = OP_UNKNOWN + 1; op < OP_COUNT; op++)
        if (starts_a_group(op))
            print_group(op);
}

static void print_caffe2(void)
{
    static const char *const ENGINES[] = {
        [DNNLOWP_IGNORED] = "makes no difference",
        [DNNLOWP_CHOOSES] = "chooses FBGEMM's arithmetic",
        [DNNLOWP_NEEDED] = "is required",
        [DNNLOWP_REFUSED] = "is refused",
    };
    puts("\n## Caffe2\n\n"
         "[Caffe2 models](caffe2.md) has the arithmetic and the limits.\n\n"
         "| `engine: \"DNNLOWP\"` | Operators |\n|---|---|");
    size_t count;
    const NetOperatorKind *kinds = net_operator_kinds(&count);
    for (DnnlowpRole role = 0; role < COUNT_OF(ENGINES); role++) {
        printf("| %s |", ENGINES[role]);
        for (size_t i = 0, shown = 0; i < count; i++)
            if (kinds[i].dnnlowp == role)
                printf("%s %s", shown++ ? "," : "", kinds[i].type);
        puts(" |");
    }
}

static bool share_arguments(const MilOperator *a, const MilOperator *b)
{
    return strcmp(a->arguments, b->arguments) == 0;
}

static void print_mil(void)
{
    puts("\n## Core ML\n\n"
         "Any other argument is refused. [Core ML programs](coreml.md) has the limits.\n\n"
         "| Operators | Arguments |\n|---|---|");
    size_t count;
    const MilOperator *all = mil_operators(&count);
    for (const MilOperator *op = all; op < all + count; op++) {
        const MilOperator *first = all;
        while (!share_arguments(first, op))
            first++;
        if (first != op)
            continue;
        printf("| %s", op->type);
        for (const MilOperator *other = op + 1; other < all + count; other++)
            if (share_arguments(op, other))
                printf(", %s", other->type);
        printf(" | `%s` |\n", op->arguments);
    }
}

int main(void)
{
    puts("# Supported operators\n\n"
         "`make docs` writes this page from the code's own tables, for [TOSA](#tosa),\n"
         "[Caffe2](#caffe2) and [Core ML](#core-ml).");
    print_tosa();
    print_caffe2();
    print_mil();
    return fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
