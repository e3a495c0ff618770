#include "harness/dfloat11/verify.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "formats/dfloat11/model.h"
#include "formats/dfloat11/patterns.h"
#include "harness/dfloat11/audit.h"
#include "harness/dfloat11/comparand.h"
#include "harness/escape.h"
#include "harness/terminal.h"
#include "ref/dfloat11.h"
#include "runtime/dfloat11.h"

/* What the authors' CUDA kernel assumes. */
enum { KERNEL_SLICE_BYTES = 8, KERNEL_MAX_THREADS = 1024, KERNEL_SHARED_BYTES = 48 * 1024 };

typedef struct {
    const char *path; /* NULL if it was not given */
    const char *owner;
    Checkpoint tensors;
    size_t compared; /* compressed weights */
} Comparand;

typedef struct {
    Arena *arena;
    FILE *log;
    DFloatModel model;
    ShapesFile shapes;
    Comparand original, results;
    Threads *threads;
    NameTable present; /* the model's tensors */
    size_t weights, failures, warnings;
} Verifier;

static void print_line(Verifier *verifier, Colour colour, const char *label, const char *text)
{
    terminal_print(verifier->log, colour, "%s: ", label);
    escape_print(verifier->log, text, ESCAPE_TERMINAL);
    fputc('\n', verifier->log);
}

static void report(Verifier *verifier, const Error *finding)
{
    verifier->failures++;
    print_line(verifier, COLOUR_RED, "FAIL", finding->message);
}

static void report_in_group(Verifier *verifier, const WeightGroup *group, Error *finding)
{
    weight_group_locate(group, finding);
    report(verifier, finding);
}

static void report_at_weight(Verifier *verifier, const WeightGroup *group, size_t weight,
                             Error *finding)
{
    for (size_t i = 0; i < group->members.count; i++) {
        const GroupMember *member = &group->members.items[i];
        if (weight >= member->first && weight - member->first < member->count)
            weight_locate(member->name, &member->shape, weight - member->first, finding);
    }
    report_in_group(verifier, group, finding);
}

PRINTF_LIKE(2) static void warn(Verifier *verifier, const char *format, ...)
{
    char text[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    verifier->warnings++;
    print_line(verifier, COLOUR_YELLOW, "warning", text);
}

/* A checkpoint leaves out a head that shares the embedding's weights. */
static bool compare_tied_head(Verifier *verifier, const StoredTensor *head)
{
    const Comparand *original = &verifier->original;
    Error finding;
    for (size_t i = 0; i < original->tensors.tensors.count; i++)
        if (comparand_matches(head, &original->tensors.tensors.items[i], original->owner, &finding))
            return true;
    error_set(&finding, STATUS_BAD_INPUT,
              "%s: tensor '%s': is not in the original, and equals no tensor that it could be "
              "tied to",
              original->path, head->name);
    report(verifier, &finding);
    return false;
}

static bool compare_tensor(Verifier *verifier, const Comparand *other, const StoredTensor *ours)
{
    const StoredTensor *theirs = checkpoint_find(&other->tensors, ours->name);
    if (!theirs && other == &verifier->original && strcmp(ours->name, "lm_head.weight") == 0)
        return compare_tied_head(verifier, ours);
    Error finding;
    if (theirs ? !comparand_matches(ours, theirs, other->owner, &finding)
               : !FAIL(&finding, STATUS_BAD_INPUT, "tensor '%s': is not in %s", ours->name,
                       other->owner)) {
        error_locate(&finding, "%s", theirs ? theirs->file : other->path);
        report(verifier, &finding);
    }
    return theirs != NULL;
}

static void compare_members(Verifier *verifier, Comparand *other, const WeightGroup *group,
                            const uint16_t *weights, size_t decoded)
{
    for (size_t i = 0; other->path && i < group->members.count; i++) {
        const GroupMember *member = &group->members.items[i];
        const size_t reached = decoded > member->first ? decoded - member->first : 0;
        const size_t count = reached < member->count ? reached : member->count;
        const StoredTensor ours = {
            .name = member->name,
            .dtype = "BF16",
            .shape = member->shape.rank == RANK_OPEN ? SHAPE((Dim)member->count) : member->shape,
            .data = {(const uint8_t *)(weights + member->first), count * sizeof *weights}};
        if (compare_tensor(verifier, other, &ours))
            other->compared += count;
    }
}

/* Finds the weight that made a group unreadable, if one did. */
static void find_uncodable(Verifier *verifier, const WeightGroup *group)
{
    for (size_t i = 0; i < group->members.count; i++) {
        const StoredTensor *tensor =
            checkpoint_find(&verifier->original.tensors, group->members.items[i].name);
        if (!tensor || !(stored_tensor_is(tensor, "BF16") || stored_tensor_is(tensor, "U16")))
            continue;
        for (size_t at = 0; at < tensor->data.size / 2; at++) {
            const int weight = tensor->data.data[2 * at] | tensor->data.data[2 * at + 1] << 8;
            if ((weight >> 7 & 0xff) < FIRST_POINTER)
                continue;
            Error finding;
            error_set(&finding, STATUS_BAD_INPUT,
                      "is 0x%04x in the original, which the format cannot hold", weight);
            weight_locate(tensor->name, &tensor->shape, at, &finding);
            report_in_group(verifier, group, &finding);
            break;
        }
    }
}

static void warn_about_group(Verifier *verifier, const WeightGroup *group, const StreamAudit *audit)
{
    const size_t shared =
        4 * ((size_t)group->coded.threads_per_block + 1) + 2 * audit->fullest_block;
    if (shared > KERNEL_SHARED_BYTES)
        warn(verifier,
             "group '%s': a block of %zu weights needs more than CUDA's default 48 KiB of shared "
             "memory",
             group->module, audit->fullest_block);
    if (audit->has_short_positions)
        warn(verifier,
             "group '%s': output_positions has no entry for the last block, in which no code "
             "starts; the CUDA kernel reads past its end",
             group->module);
    if (audit->is_padded_with_zeros)
        warn(verifier, "group '%s': the last byte is filled with zeros, not the end-of-data code",
             group->module);
    if (group->is_stored_twice)
        warn(verifier, "group '%s': is stored twice, and the copies agree", group->module);
}

static void audit_group(Verifier *verifier, const WeightGroup *group, const uint16_t *weights,
                        size_t decoded)
{
    Codewords codes;
    StreamAudit audit;
    Error finding;
    if (coded_group_weights(&group->coded) > INT32_MAX) {
        error_set(&finding, STATUS_BAD_INPUT,
                  "has 2^31 weights or more, which the CUDA kernel cannot count");
        report_in_group(verifier, group, &finding);
    }
    if (!audit_tables(&group->coded, &codes, &finding))
        report_in_group(verifier, group, &finding);
    else if (!audit_stream(&group->coded, &codes, weights, decoded, &audit, &finding))
        report_at_weight(verifier, group, audit.weight, &finding);
    else
        warn_about_group(verifier, group, &audit);
}

static void diff_decoder(Verifier *verifier, const WeightGroup *group, Tier tier,
                         const uint16_t *expected, uint16_t *actual)
{
    const size_t count = coded_group_weights(&group->coded);
    for (size_t i = 0; i < count; i++) /* so that a weight that is left out is wrong */
        actual[i] = (uint16_t)~expected[i];
    Error finding;
    if (!runtime_decode_group(&group->coded, tier, verifier->threads, actual, &finding)) {
        error_locate(&finding, "the %s decoder", tier_name(tier));
        report_in_group(verifier, group, &finding);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (actual[i] != expected[i]) {
            error_set(&finding, STATUS_BAD_INPUT, "is 0x%04x from ref, and 0x%04x from %s",
                      expected[i], actual[i], tier_name(tier));
            report_at_weight(verifier, group, i, &finding);
            return;
        }
    }
}

static bool verify_group(Verifier *verifier, const WeightGroup *group, Error *error)
{
    Error finding;
    if (group->fault) {
        error_set(&finding, STATUS_BAD_INPUT, "%s", group->fault);
        report_in_group(verifier, group, &finding);
        find_uncodable(verifier, group);
        return true;
    }
    const size_t count = coded_group_weights(&group->coded), earlier = verifier->failures;
    uint16_t *weights = memory_aligned(count, sizeof *weights, error);
    uint16_t *others = weights ? memory_aligned(count, sizeof *others, error) : NULL;
    const bool has_room = others != NULL;
    if (has_room) {
        size_t decoded;
        const bool is_whole = ref_decode_counting(&group->coded, weights, &decoded, &finding);
        audit_group(verifier, group, weights, decoded);
        if (!is_whole)
            report_at_weight(verifier, group, decoded, &finding);
        const bool is_sound = verifier->failures == earlier;
        for (Tier tier = 0; is_sound && tier < TIER_COUNT; tier++)
            if (!tier_obstacle(tier))
                diff_decoder(verifier, group, tier, weights, others);
        compare_members(verifier, &verifier->original, group, weights, decoded);
        if (is_sound) /* or another decoder would get the blame for the model's damage */
            compare_members(verifier, &verifier->results, group, weights, decoded);
        verifier->weights += decoded;
    }
    free(weights);
    free(others);
    return has_room;
}

static bool verify_plain(Verifier *verifier, const StoredTensor *tensor, Error *error)
{
    const Shape *shape = shapes_find(&verifier->shapes, tensor->name);
    Error finding;
    if (verifier->original.path) {
        compare_tensor(verifier, &verifier->original, tensor);
    } else if (shape && shape->rank != RANK_OPEN && !shape_equal(shape, &tensor->shape)) {
        error_set(&finding, STATUS_BAD_INPUT, "%s: tensor '%s': is %s, but its shape should be %s",
                  tensor->file, tensor->name, shape_text(&tensor->shape).text,
                  shape_text(shape).text);
        report(verifier, &finding);
    }
    if (checkpoint_find(&verifier->results.tensors, tensor->name))
        compare_tensor(verifier, &verifier->results, tensor);
    return names_put(&verifier->present, verifier->arena, tensor->name, verifier, error);
}

static void check_is_present(Verifier *verifier, const char *name, const char *owner)
{
    if (names_find(&verifier->present, name))
        return;
    Error finding;
    error_set(&finding, STATUS_BAD_INPUT, "tensor '%s': is in %s, but not in the model", name,
              owner);
    report(verifier, &finding);
}

/* The per-module layout loses a group if two modules, such as a.b and a_b, share a file name. */
static bool look_for_lost(Verifier *verifier, bool has_shapes, Error *error)
{
    const DFloatModel *model = &verifier->model;
    PatternSet *patterns = patterns_compile(verifier->arena, &model->config, error);
    if (!patterns)
        return false;
    for (size_t i = 0; i < model->config.patterns.count; i++) {
        bool matches = false;
        for (size_t j = 0; !matches && j < model->groups.count; j++)
            if (!pattern_matches(patterns, i, model->groups.items[j].module, &matches, error))
                return false;
        if (!matches)
            warn(verifier, "the pattern '%s' matches no group; one may be lost",
                 model->config.patterns.items[i].expression);
    }
    for (size_t i = 0; i < model->groups.count; i++)
        if (model->groups.items[i].fault) /* its members are not all known */
            return true;
    const Checkpoint *original = &verifier->original.tensors;
    for (size_t i = 0; i < original->tensors.count; i++)
        check_is_present(verifier, original->tensors.items[i].name, verifier->original.owner);
    const Checkpoint *results = &verifier->results.tensors;
    for (size_t i = 0; i < results->tensors.count; i++)
        check_is_present(verifier, results->tensors.items[i].name, verifier->results.owner);
    for (size_t i = 0; has_shapes && i < verifier->shapes.entries.count; i++)
        if (!checkpoint_find(original, verifier->shapes.entries.items[i]->name))
            check_is_present(verifier, verifier->shapes.entries.items[i]->name, "the shapes");
    return true;
}

static void warn_about_geometry(Verifier *verifier)
{
    const int threads = verifier->model.config.threads_per_block;
    if (verifier->model.config.bytes_per_thread != KERNEL_SLICE_BYTES)
        warn(verifier, "the CUDA kernel decodes wrongly unless bytes_per_thread is %d",
             KERNEL_SLICE_BYTES);
    if (threads > KERNEL_MAX_THREADS || (threads & (threads - 1)) != 0)
        warn(verifier, "the CUDA kernel needs threads_per_block to be a power of two, at most %d",
             KERNEL_MAX_THREADS);
}

static bool survey_members(Verifier *verifier, Error *error)
{
    const char *convolution = NULL, *shapeless = NULL;
    size_t shapeless_count = 0;
    for (size_t i = 0; i < verifier->model.groups.count; i++) {
        const WeightGroup *group = &verifier->model.groups.items[i];
        for (size_t j = 0; j < group->members.count; j++) {
            const GroupMember *member = &group->members.items[j];
            if (member->shape.rank > 2 && !convolution)
                convolution = member->name;
            if (member->shape.rank == RANK_OPEN && shapeless_count++ == 0)
                shapeless = member->name;
            if (!names_put(&verifier->present, verifier->arena, member->name, verifier, error))
                return false;
        }
    }
    if (convolution)
        warn(verifier, "the authors' loader cannot restore a convolution's weights, such as '%s'",
             convolution);
    if (shapeless) {
        const char *text =
            arena_printf(verifier->arena, error,
                         "the names and sizes of %zu tensors, such as '%s'; give their --shapes",
                         shapeless_count, shapeless);
        if (!text)
            return false;
        print_line(verifier, COLOUR_YELLOW, "not checked", text);
    }
    return true;
}

static bool verify_model(Verifier *verifier, bool has_shapes, Error *error)
{
    const DFloatModel *model = &verifier->model;
    warn_about_geometry(verifier);
    for (size_t i = 0; i < model->groups.count; i++)
        if (!verify_group(verifier, &model->groups.items[i], error))
            return false;
    for (size_t i = 0; i < model->plain.count; i++)
        if (!verify_plain(verifier, &model->plain.items[i], error))
            return false;
    return survey_members(verifier, error) && look_for_lost(verifier, has_shapes, error);
}

/* Adds the names that --shapes left out. Only the original is trusted with shapes. */
static bool read_comparand(Verifier *verifier, Comparand *other, Error *error)
{
    if (!other->path)
        return true;
    if (!comparand_read(verifier->arena, other->path, &other->tensors, error))
        return false;
    const bool is_original = other == &verifier->original;
    if (!is_original && verifier->shapes.entries.count > 0)
        return true;
    for (size_t i = 0; i < other->tensors.tensors.count; i++) {
        const StoredTensor *tensor = &other->tensors.tensors.items[i];
        if (!shapes_find(&verifier->shapes, tensor->name) &&
            !shapes_add(verifier->arena, &verifier->shapes, tensor->name,
                        is_original ? &tensor->shape : &(Shape){.rank = RANK_OPEN}, error))
            return false;
    }
    return true;
}

static ExitStatus conclude(Verifier *verifier, Error *error)
{
    const Comparand *original = &verifier->original, *results = &verifier->results;
    FILE *log = verifier->log;
    if (!original->path)
        print_line(verifier, COLOUR_YELLOW, "not checked",
                   "signs, mantissas, plain tensors, and exponents that were exchanged for others; "
                   "only --original can show damage to those");
    if (verifier->failures > 0) {
        fprintf(log, "failed: %zu failures, %zu warnings\n", verifier->failures,
                verifier->warnings);
        return EXIT_CASE_FAILED;
    }
    if (verifier->weights == 0 || (original->path && original->compared == 0)) {
        error_set(error, STATUS_BAD_INPUT, "%s: no compressed weight was compared",
                  verifier->model.folder);
        return EXIT_TROUBLE;
    }
    fprintf(log, "passed: %zu groups, %zu weights, %zu warnings; ref agrees with",
            verifier->model.groups.count, verifier->weights, verifier->warnings);
    for (Tier tier = 0; tier < TIER_COUNT; tier++)
        if (!tier_obstacle(tier))
            fprintf(log, "%s %s", tier == TIER_PORTABLE ? "" : ",", tier_name(tier));
    fprintf(log, "%s%s\n", original->path ? ", the original" : "",
            results->path ? ", the results" : "");
    return EXIT_OK;
}

ExitStatus dfloat_verify(Arena *arena, const AuditOptions *options, Error *error)
{
    Verifier verifier = {.arena = arena,
                         .log = options->log,
                         .original = {.path = options->original, .owner = "the original"},
                         .results = {.path = options->results, .owner = "the results"}};
    if ((options->shapes && !shapes_read(arena, options->shapes, &verifier.shapes, error)) ||
        !read_comparand(&verifier, &verifier.original, error) ||
        !read_comparand(&verifier, &verifier.results, error) ||
        !dfloat_model_survey(arena, options->model, &verifier.shapes, &verifier.model, error))
        return EXIT_TROUBLE;
    verifier.threads = threads_create(options->threads, error);
    if (!verifier.threads)
        return EXIT_TROUBLE;
    const bool ok = verify_model(&verifier, options->shapes != NULL, error);
    threads_destroy(verifier.threads);
    return ok ? conclude(&verifier, error) : EXIT_TROUBLE;
}
