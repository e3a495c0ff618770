/* What --help prints. The man page and the bash completion are read from this text. */
#pragma once

#include <stdio.h>

#include "cli/command.h"

void help_print(FILE *stream, const Command *command);

/* What the user types to choose it from its parent's subcommands. */
const char *command_word(const Command *command);
