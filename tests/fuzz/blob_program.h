/* A MIL program that uses the blobs of a weight file. */
#pragma once

#include <stdio.h>

#include "base/memory.h"

/* It declares what the file's records claim, so that damaged ones get past the first checks. */
void print_blob_program(Bytes file, FILE *stream);
