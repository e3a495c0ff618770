/* Expands a suite's groups into plans, one for each case. */
#include "conformance/suite.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "conformance/built_in.h"
#include "conformance/groups.h"
#include "harness/escape.h"

enum { MAX_CASES = 10000000 };

typedef struct {
    Arena *arena;
    Level level;
    LIST(const Plan *) plans;
    NameTable ids;
    size_t matched; /* plans of the current group, including those that an earlier one had */
    const Group *group;
    bool has_case[OP_COUNT];
    VariantList variants; /* that the group offers, whatever operators and types it asks for */
    Error *error;
} Suite;

typedef struct {
    char text[400];
} Id;

static void append(Id *id, const char *format, ...) PRINTF_LIKE(2);

static void append(Id *id, const char *format, ...)
{
    char *end = id->text + strlen(id->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(end, sizeof id->text - (size_t)(end - id->text), format, arguments);
    va_end(arguments);
    for (; *end; end++)
        *end = (char)tolower((unsigned char)*end);
}

static Id start_id(const Suite *suite, const char *kind)
{
    Id id = {""};
    if (suite->group->version != TOSA_1_0)
        append(&id, "tosa-%s/", VERSION_NAMES[suite->group->version]);
    append(&id, "%s", kind);
    return id;
}

static void mark_operators(Suite *suite, const Plan *plan)
{
    if (plan->variant)
        suite->has_case[plan->variant->op] = true;
    if (plan->second)
        suite->has_case[plan->second->op] = true;
    for (size_t i = 0; plan->variants && i < plan->variants->count; i++)
        suite->has_case[plan->variants->items[i]->op] = true;
}

/* Adds the group's count of cases with this plan, apart from those that the suite has already. */
static bool add_plans(Suite *suite, Plan plan, const Id *stem)
{
    const Group *group = suite->group;
    plan.seed = group->seed;
    plan.version = group->version;
    plan.kind = group->kind;
    if (!plan_is_possible(&plan))
        return true;
    mark_operators(suite, &plan);
    if (suite->plans.count + (size_t)group->count > MAX_CASES)
        return FAIL_AT(group->place, suite->error, "the suite has more than the limit of %d cases",
                       MAX_CASES);
    for (; plan.number < group->count; plan.number++, suite->matched++) {
        plan.id = arena_printf(suite->arena, suite->error, "%s/%d", stem->text, plan.number);
        if (!plan.id)
            return false;
        const Plan *earlier = names_find(&suite->ids, plan.id);
        if (earlier && earlier->seed != plan.seed)
            return FAIL_AT(
                group->place, suite->error,
                "an earlier group has the case %s with another seed; raise 'count' instead",
                plan.id);
        if (earlier)
            continue;
        Plan *copy = arena_copy(suite->arena, &plan, 1, sizeof plan, suite->error);
        if (!copy || !names_put(&suite->ids, suite->arena, copy->id, copy, suite->error) ||
            !LIST_PUSH(suite->arena, &suite->plans, copy, suite->error))
            return false;
    }
    return true;
}

static bool is_asked_for(const Group *group, const Variant *variant)
{
    return group->operators[variant->op] && group_has_types(group, variant);
}

/* Single operators */

static void append_pin(Id *id, const Attributes *values, Attribute which)
{
    const void *field = attribute_field(values, which);
    append(id, "/%s=", ATTRIBUTES[which].name);
    switch (ATTRIBUTES[which].kind) {
    case KIND_INT32_LIST:
        for (size_t i = 0; i < ((const Int32List *)field)->count; i++)
            append(id, "%s%d", i ? "x" : "", ((const Int32List *)field)->items[i]);
        break;
    case KIND_BOOL: append(id, "%s", *(const bool *)field ? "true" : "false"); break;
    case KIND_ELEMENT: append(id, "%.9g", *(const double *)field); break;
    case KIND_ENUM: append(id, "%s", ATTRIBUTES[which].choices[*(const int *)field]); break;
    default: append(id, "%d", *(const int32_t *)field); break;
    }
}

static Id operator_id(const Suite *suite, const Plan *plan)
{
    const Op op = plan->variant->op;
    Id id = start_id(suite, op_name(op));
    append(&id, "/%s/%s", plan->variant->name, PATTERN_NAMES[plan->pattern]);
    if (plan->style == SHAPES_GIVEN) {
        append(&id, "/%s", plan->shape->rank ? "" : "scalar");
        for (int i = 0; i < plan->shape->rank; i++)
            append(&id, "%s%ld", i ? "x" : "", plan->shape->dims[i]);
    } else if (plan->style != SHAPES_AUTO) {
        append(&id, "/%s", STYLE_NAMES[plan->style]);
    }
    for (const Attribute *which = OPERATORS[op].attributes; *which; which++)
        if (plan->pins->is_pinned[*which])
            append_pin(&id, &plan->pins->values, *which);
    if (plan->form != FORM_INPUT)
        append(&id, "/%s", FORM_NAMES[plan->form]);
    if (plan->operand != EVERY_OPERAND)
        append(&id, "-%s", OPERATORS[op].inputs[plan->operand].name);
    return id;
}

static bool can_be_dynamic(const Group *group, Op op)
{
    bool found = false;
    for (const Operand *operand = OPERATORS[op].inputs; operand->name; operand++)
        found |= operand->kind == OPERAND_PARAMETER && operand->type != TYPE_SHAPE;
    return found && group->version >= TOSA_1_0 && (group->features & EXT_DYNAMIC);
}

/* For all operands together, and for each alone where there are several. */
static bool add_form(Suite *suite, Plan plan)
{
    const Op op = plan.variant->op;
    if (plan.form == FORM_DYNAMIC ? !can_be_dynamic(suite->group, op)
                                  : plan.form == FORM_CONSTANT && op == OP_CONST)
        return true;
    int separate = 0;
    while ((plan.form == FORM_CONSTANT || plan.form == FORM_SPLAT) &&
           OPERATORS[op].inputs[separate].name &&
           OPERATORS[op].inputs[separate].kind == OPERAND_DATA)
        separate++;
    for (plan.operand = EVERY_OPERAND; plan.operand < (separate > 1 ? separate : 0);
         plan.operand++) {
        const Id id = operator_id(suite, &plan);
        if (!add_plans(suite, plan, &id))
            return false;
    }
    return true;
}

static bool add_operator_cases(Suite *suite, const Variant *variant)
{
    const Group *group = suite->group;
    Plan plan = {.variant = variant, .pins = &group->pins};
    for (Pattern pattern = 0; pattern < DATA_COUNT; pattern++) {
        plan.pattern = pattern_for(variant, pattern);
        for (size_t i = 0; group->patterns[pattern] && i < group->shapes.count; i++) {
            plan.style = group->shapes.items[i].style;
            plan.shape = &group->shapes.items[i].shape;
            for (plan.form = 0; plan.form < FORM_COUNT; plan.form++)
                if (group->forms[plan.form] && !add_form(suite, plan))
                    return false;
        }
    }
    return true;
}

/* Chains and diamonds */

static bool add_chain_cases(Suite *suite, const Variant *first)
{
    const Group *group = suite->group;
    for (size_t i = 0; i < suite->variants.count; i++) {
        const Variant *second = suite->variants.items[i];
        const bool follows =
            group->followers[second->op] || (group->follows_itself && second->op == first->op);
        if (!follows || first->types.out != second->types.in ||
            (group->narrowing && !group_has_types(group->narrowing, second)))
            continue;
        Id id = start_id(suite, group->kind == CASE_CHAIN ? "chain" : "diamond");
        append(&id, "/%s/%s/%s/%s", op_name(first->op), first->name, op_name(second->op),
               second->name);
        if (!add_plans(suite, (Plan){.variant = first, .second = second}, &id))
            return false;
    }
    return true;
}

/* Illegal graphs. Their types are drawn from all that the operator has, since some rules concern
 * only a few; so that an id keeps its meaning, `types` only decides which operators take part. */

static bool add_error_cases(Suite *suite, const VariantList *every, Op op)
{
    VariantList *variants = arena_allocate(suite->arena, 1, sizeof *variants, suite->error);
    bool is_wanted = false;
    for (size_t i = 0; variants && i < every->count; i++) {
        const Variant *variant = every->items[i];
        if (variant->op != op)
            continue;
        is_wanted |= is_asked_for(suite->group, variant) &&
                     variant_is_offered(variant, suite->group->features);
        if (!LIST_PUSH(suite->arena, variants, variant, suite->error))
            return false;
    }
    for (const ErrorRule *rule = ERROR_RULES; is_wanted && rule < ERROR_RULES + ERROR_RULE_COUNT;
         rule++) {
        if (!error_rule_applies(rule, op, suite->group->version))
            continue;
        Id id = start_id(suite, "error");
        append(&id, "/%s/%s", op_name(op), rule->name);
        if (!add_plans(suite,
                       (Plan){.variant = variants->items[0],
                              .pattern = DATA_SMALL,
                              .rule = rule,
                              .variants = variants},
                       &id))
            return false;
    }
    return variants;
}

/* Random graphs. A narrower choice of operators gives other graphs, so it is hashed into the id. */

static bool add_graph_cases(Suite *suite, const VariantList *every)
{
    VariantList *variants = arena_allocate(suite->arena, 1, sizeof *variants, suite->error);
    uint64_t left_out = 0;
    for (size_t i = 0; variants && i < every->count; i++) {
        const Variant *variant = every->items[i];
        /* The results of INEXACT_ROUND are a range, which later operators could stretch at will. */
        if (variant->types.out == DTYPE_SHAPE || variant->rounding_mode == ROUND_INEXACT)
            continue;
        if (!is_asked_for(suite->group, variant) ||
            !variant_is_offered(variant, suite->group->features))
            left_out += name_hash(op_name(variant->op)) * (name_hash(variant->name) | 1);
        else if (!LIST_PUSH(suite->arena, variants, variant, suite->error))
            return false;
    }
    Id id = start_id(suite, "graph");
    if (left_out)
        append(&id, "/subset-%08x", (unsigned)(left_out >> 32));
    return variants &&
           (variants->count == 0 || add_plans(suite, (Plan){.variants = variants}, &id));
}

static bool add_group(Suite *suite, const Group *group)
{
    VariantList every = {0};
    suite->group = group;
    suite->variants = (VariantList){0};
    bool ok = variants_list(suite->arena, group->version, &every, suite->error);
    for (size_t i = 0; ok && i < every.count; i++)
        if (variant_is_offered(every.items[i], group->features))
            ok = LIST_PUSH(suite->arena, &suite->variants, every.items[i], suite->error);

    if (group->kind == CASE_GRAPH)
        return ok && add_graph_cases(suite, &every);
    for (Op op = 0; group->kind == CASE_ERROR && op < OP_COUNT; op++)
        ok = ok && add_error_cases(suite, &every, op);
    for (size_t i = 0; ok && group->kind != CASE_ERROR && i < suite->variants.count; i++) {
        const Variant *variant = suite->variants.items[i];
        if (is_asked_for(group, variant))
            ok = group->kind == CASE_OPERATOR ? add_operator_cases(suite, variant)
                                              : add_chain_cases(suite, variant);
    }
    return ok;
}

static const char *case_id(const void *source, size_t index, Arena *arena, Error *error)
{
    (void)arena;
    (void)error;
    return ((const Suite *)source)->plans.items[index]->id;
}

static bool load_case(const void *source, size_t index, Case *test, Error *error)
{
    const Suite *suite = source;
    return plan_generate(suite->plans.items[index], suite->level, test, error);
}

static void start_note(FILE *log, const char *name)
{
    fputs("NOTE ", log);
    escape_print(log, name, ESCAPE_TERMINAL);
}

/* These are no errors, since a suite may be written for several versions or sets of types. */
static void note_what_is_unused(const Suite *suite, const GroupList *groups, const char *name,
                                FILE *log)
{
    for (Op op = 1; op < OP_COUNT; op++) {
        bool is_named = false;
        for (const Group *group = groups->items; group < groups->items + groups->count; group++)
            is_named |= (group->narrowing ? group->narrowing : group)->is_named[op];
        if (is_named && !suite->has_case[op]) {
            start_note(log, name);
            fprintf(log, " names %s, but no case has it\n", op_name(op));
        }
    }
    const char *key = groups_unused_key(groups);
    if (key) {
        start_note(log, name);
        fprintf(log, " has no groups, and '%s' does not apply to an included suite\n", key);
    }
}

bool is_suite(const char *name)
{
    const char *extension = strrchr(name, '.');
    if (extension && (strcasecmp(extension, ".yaml") == 0 || strcasecmp(extension, ".yml") == 0))
        return true;
    return built_in_suite(name).data && access(name, F_OK) != 0;
}

bool suite_open(Arena *arena, const char *name, const SuiteOptions *options, CaseStream *stream,
                Error *error)
{
    GroupList groups = {0};
    Suite *suite = arena_allocate(arena, 1, sizeof *suite, error);
    if (!suite || !groups_read(arena, name, &groups, error))
        return false;
    *suite = (Suite){.arena = arena, .level = options->level, .error = error};
    for (Group *group = groups.items; group < groups.items + groups.count; group++) {
        group->seed = options->has_seed ? options->seed : group->seed;
        const bool is_moved = options->has_version && options->version != group->version;
        group->version = is_moved ? options->version : group->version;
        suite->matched = 0;
        if (!add_group(suite, group))
            return false;
        /* A group that asks for nothing would pass unnoticed, unless something else narrowed it. */
        if (suite->matched == 0 && !group->narrowing && !is_moved)
            return FAIL_AT(group->place, error,
                           "no operator and type of TOSA %s has what this group asks for",
                           VERSION_NAMES[group->version]);
    }
    if (suite->plans.count == 0)
        return FAIL(error, STATUS_BAD_INPUT, "%s: no operator and type has what the suite asks for",
                    name);
    if (options->log && !built_in_suite(name).data)
        note_what_is_unused(suite, &groups, name, options->log);
    *stream = (CaseStream){
        .count = suite->plans.count, .source = suite, .id = case_id, .load = load_case};
    return true;
}
