#include "runtime/dot/window.h"

typedef LIST(Span) SpanList;

/* The span of one output. */
static Span span_at(const Axis *axis, Dim output)
{
    Dim tap = output, count = 1, input = output;
    if (axis->kind == AXIS_SLIDING) {
        const Dim start = output * axis->stride - axis->pad;
        tap = start < 0 ? divide_up(-start, axis->dilation) : 0;
        input = start + tap * axis->dilation;
        count = min_dim(axis->taps - tap, divide_up(axis->inputs - input, axis->dilation));
    } else if (axis->kind == AXIS_TRANSPOSED) {
        const Dim position = output - axis->pad;
        input = position < 0 ? -1 : min_dim(position / axis->stride, axis->inputs - 1);
        tap = position - input * axis->stride;
        count = min_dim(input + 1, divide_up(axis->taps - tap, axis->stride));
    }
    if (count <= 0)
        tap = count = input = 0;
    return (Span){.first_tap = tap,
                  .tap_count = count,
                  .first_input = input,
                  .first_output = output,
                  .output_count = 1};
}

static bool extend(Span *span, const Span *next)
{
    if (span->first_tap != next->first_tap || span->tap_count != next->tap_count)
        return false;
    if (span->output_count++ == 1) {
        span->input_step = next->first_input - span->first_input;
        span->output_step = next->first_output - span->first_output;
    }
    return true;
}

static bool split_axis(const Axis *axis, Arena *arena, SpanList *spans, Error *error)
{
    /* A transposed convolution comes back to the same taps once in each stride. */
    const Dim period = axis->kind == AXIS_TRANSPOSED ? axis->stride : 1;
    for (Dim phase = 0; phase < min_dim(period, axis->outputs); phase++) {
        for (Dim output = phase; output < axis->outputs; output += period) {
            const Span span = span_at(axis, output);
            const bool joined = output > phase && extend(&spans->items[spans->count - 1], &span);
            if (!joined && !LIST_PUSH(arena, spans, span, error))
                return false;
        }
    }
    return true;
}

/* Counts through the coordinates below `sizes`, last axis fastest. */
static void advance(Dim at[WINDOW_AXES], const Dim sizes[WINDOW_AXES])
{
    for (int a = WINDOW_AXES - 1; a >= 0 && ++at[a] == sizes[a]; a--)
        at[a] = 0;
}

bool window_split(const Window *window, Arena *arena, PatchList *patches, Error *error)
{
    SpanList spans[WINDOW_AXES] = {0};
    Dim sizes[WINDOW_AXES], at[WINDOW_AXES] = {0}, regions = 1;
    for (int a = 0; a < WINDOW_AXES; a++) {
        if (!split_axis(&window->axes[a], arena, &spans[a], error))
            return false;
        sizes[a] = (Dim)spans[a].count;
        regions *= sizes[a];
    }
    for (Dim region = 0; region < regions; region++, advance(at, sizes)) {
        Patch patch = {0};
        Dim rows = 1;
        for (int a = 0; a < WINDOW_AXES; a++) {
            patch.spans[a] = &spans[a].items[at[a]];
            rows *= patch.spans[a]->output_count;
        }
        for (; patch.first_row < rows; patch.first_row += MAX_PATCH_ROWS) {
            patch.row_count = min_dim(rows - patch.first_row, MAX_PATCH_ROWS);
            if (!LIST_PUSH(arena, patches, patch, error))
                return false;
        }
    }
    return true;
}

Dim patch_taps(const Window *window, const Patch *patch, Tap *taps)
{
    Dim sizes[WINDOW_AXES], at[WINDOW_AXES] = {0}, count = 1;
    for (int a = 0; a < WINDOW_AXES; a++) {
        sizes[a] = patch->spans[a]->tap_count;
        count *= sizes[a];
    }
    for (Dim t = 0; t < count; t++, advance(at, sizes)) {
        Dim input = 0, tap = 0;
        for (int a = 0; a < WINDOW_AXES; a++) {
            const Axis *axis = &window->axes[a];
            const bool backwards = axis->kind == AXIS_TRANSPOSED;
            input = input * axis->inputs + at[a] * (backwards ? -1 : axis->dilation);
            tap = tap * axis->taps + patch->spans[a]->first_tap +
                  at[a] * (backwards ? axis->stride : 1);
        }
        taps[t] = (Tap){input * window->input_pitch, tap * window->tap_pitch};
    }
    return count;
}

void patch_rows(const Window *window, const Patch *patch, Dim *inputs, Dim *outputs)
{
    enum { LAST = WINDOW_AXES - 1 };
    Dim sizes[WINDOW_AXES], at[WINDOW_AXES], rest = patch->first_row;
    for (int a = LAST; a >= 0; a--) {
        sizes[a] = patch->spans[a]->output_count;
        at[a] = rest % sizes[a];
        rest /= sizes[a];
    }
    for (Dim row = 0; row < patch->row_count; advance(at, sizes)) {
        Dim input = 0, output = 0;
        for (int a = 0; a < WINDOW_AXES; a++) {
            const Span *span = patch->spans[a];
            input = input * window->axes[a].inputs + span->first_input + at[a] * span->input_step;
            output =
                output * window->axes[a].outputs + span->first_output + at[a] * span->output_step;
        }
        const Dim line = min_dim(sizes[LAST] - at[LAST], patch->row_count - row);
        for (Dim i = 0; i < line; i++, row++) {
            inputs[row] = (input + i * patch->spans[LAST]->input_step) * window->input_pitch;
            outputs[row] = (output + i * patch->spans[LAST]->output_step) * window->output_pitch;
        }
        at[LAST] += line - 1;
    }
}
