/* What an outside backend says of itself, in the words that manifests and plugins share. */
#pragma once

#include "harness/backend.h"

enum { BACKEND_NAME_SIZE = 64 };

/* All that it has until it says otherwise. */
#define OUTSIDE_BACKEND \
    ((Backend){         \
        .is_outside = true, .version = TOSA_1_0, .graph_file = "test.tosa", .level = LEVEL_8K})

/* Takes in one word. The backend keeps a name, and no other. */
typedef bool Claim(Backend *backend, const char *word, Error *error);

Claim claim_name, claim_graph, claim_version, claim_profile, claim_extension, claim_level;
