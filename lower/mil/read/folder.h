/* Keeps the files that a model names inside its folder. */
#pragma once

#include "base/memory.h"

/* Whether there is a file, a folder or a link, even one that leads nowhere. */
bool mil_path_is_taken(const char *path);

/* Fails unless `path` exists and, with links followed, lies in `folder`. `advice` ends the message
 * if a link leads out. */
bool mil_check_inside(const char *folder, const char *path, const char *advice, Error *error);
