#include "base/suggest.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_WORD = 63 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, replacements and swaps of neighbours, without regard to case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t rows[3][LONGEST_WORD + 1] = {{0}};
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            const bool differ =
                tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            row[j] = smaller(above[j - 1] + differ, smaller(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = smaller(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void suggestion_consider(Suggestion *suggestion, const char *known)
{
    const size_t length = strlen(suggestion->word), known_length = strlen(known);
    if (known_length > LONGEST_WORD)
        return;
    const size_t distance = edit_distance(suggestion->word, length, known, known_length);
    const bool abbreviates = length >= 3 && strncmp(suggestion->word, known, length) == 0;
    const bool is_near = abbreviates || distance <= known_length / 3;
    if (is_near && (!suggestion->text[0] || distance < suggestion->distance)) {
        suggestion->distance = distance;
        snprintf(suggestion->text, sizeof suggestion->text, "; did you mean '%s'?", known);
    }
}
