/* The passes over a draft. Each takes time in proportion to the block. */
#pragma once

#include "runtime/program.h"

/* Copies the block into a draft that has its first three fields, and runs the passes that are on.
 */
bool draft_prepare(Draft *draft, const Block *block);

/* Adds the number of operators that it changed to `fired`. A node that it makes NULL is dropped. */
typedef bool Rewrite(Draft *draft, size_t *fired);

Rewrite cancel_transposes, remove_dead_code, fold_constants, make_tables, make_views, fuse_widening,
    fuse_chains;

/* Compiles and runs `alone`, a draft without inputs. Its results become the data of `outputs`,
 * which lasts as long as `draft`. */
bool compute_constants(Draft *draft, const Draft *alone, const ValueList *outputs);

/* Whether a node only computes outputs from inputs. */
bool is_pure(const Node *node);

/* For each value, how many operands and outputs it is; or NULL. */
size_t *count_uses(const Draft *draft);
