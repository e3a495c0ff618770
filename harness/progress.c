#include "harness/progress.h"

#include "harness/terminal.h"

static const char ERASE_LINE[] = "\r\033[K";

static double seconds_between_updates(const Progress *progress)
{
    return progress->is_terminal ? 0.25 : 10;
}

Progress progress_start(FILE *stream, size_t total, double now)
{
    Progress progress = {stream, total, stream && terminal_takes_escapes(stream),
                         .started_at = now};
    progress.due_at = now + seconds_between_updates(&progress);
    return progress;
}

void progress_update(Progress *progress, size_t done, double now)
{
    if (!progress->stream || now < progress->due_at || done >= progress->total)
        return;
    progress->due_at = now + seconds_between_updates(progress);
    progress->is_showing = progress->is_terminal;
    fprintf(progress->stream, "%s%zu of %zu cases (%zu%%) after %.0f s%s",
            progress->is_terminal ? ERASE_LINE : "", done, progress->total,
            100 * done / progress->total, now - progress->started_at,
            progress->is_terminal ? "" : "\n");
    fflush(progress->stream);
}

void progress_hide(Progress *progress)
{
    if (!progress->is_showing)
        return;
    progress->is_showing = false;
    fputs(ERASE_LINE, progress->stream);
    fflush(progress->stream);
}
