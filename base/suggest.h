/* Finds what a mistyped word was meant to be. */
#pragma once

#include <stddef.h>

/* Set `word`, offer each known word, and put `text` after the complaint. */
typedef struct {
    const char *word;
    size_t distance;
    char text[96]; /* "; did you mean 'x'?", or empty while nothing is near */
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *known);
