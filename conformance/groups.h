/* What a suite file says. */
#pragma once

#include "conformance/generator/plan.h"
#include "formats/document.h"

typedef struct {
    ShapeStyle style;
    Shape shape; /* SHAPES_GIVEN */
} ShapeChoice;

/* Every combination of these is a case, `count` times over. */
typedef struct Group {
    const Item *place;
    const struct Group *narrowing; /* of the suite that includes this one, whose types apply too */
    uint64_t seed;
    Version version;
    Features features;
    CaseKind kind;
    int count;
    bool operators[OP_COUNT];
    bool followers[OP_COUNT], follows_itself; /* `then` */
    bool is_named[OP_COUNT];                  /* in either of those, and not by a glob */
    LIST(const char *) types;                 /* globs; none stands for all */
    bool patterns[DATA_COUNT], forms[FORM_COUNT];
    LIST(ShapeChoice) shapes;
    Pins pins;
} Group;

typedef LIST(Group) GroupList;

/* Reads a built-in suite or a file, with the built-in suites that it includes. */
bool groups_read(Arena *arena, const char *name, GroupList *groups, Error *error);

/* A key at the top that no group takes, because the suite only includes another. Or NULL. */
const char *groups_unused_key(const GroupList *groups);

/* As suite files and case ids spell them. NULL ends each. */
extern const char *const KIND_NAMES[], *const PATTERN_NAMES[], *const STYLE_NAMES[],
                                                                   *const FORM_NAMES[];

/* Whether the variant's input type or name matches one of the group's `types`. */
bool group_has_types(const Group *group, const Variant *variant);
