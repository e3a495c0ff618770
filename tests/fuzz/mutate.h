/* Changes to a text that leave it well formed, and so reach what lies behind its parser. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Replaces a number or a word, or repeats or drops an element or a line. Returns the new size,
 * which is at most `room`. */
size_t mutate_tokens(uint8_t *text, size_t size, size_t room, unsigned seed);
