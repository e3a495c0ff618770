/* Writes a document as strict JSON, laid out for people to read. */
#pragma once

#include <stdio.h>

#include "formats/document.h"

/* Refuses reals, and strings that are not UTF-8. Write errors are left in the stream. */
bool json_write(const Item *document, FILE *stream, Error *error);
