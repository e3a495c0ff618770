/* A process that watches over a child, and cleans up after it whichever way it ends. */
#pragma once

#include <sys/types.h>

/* Like fork(), but the caller gets the id of a keeper, whose child returns 0. That child has a
 * process group and a TMPDIR of its own. When it ends or the calling thread does, the keeper kills
 * all its descendants and removes the folder. */
pid_t keeper_fork(void);

/* Kills the child if it still runs, and returns its status from waitpid once all is cleaned up. */
int keeper_end(pid_t keeper);
