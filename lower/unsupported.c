#include "lower/unsupported.h"

#include <stdio.h>
#include <string.h>

enum { LIST_BYTES = 700 };

void unsupported_add(Unsupported *all, const char *type, const char *engine, uint32_t line,
                     size_t index)
{
    all->total++;
    size_t i = 0;
    while (i < all->count && strcmp(all->kinds[i].type, type) != 0)
        i++;
    if (i == MOST_UNSUPPORTED_KINDS)
        return;
    UnsupportedKind *kind = &all->kinds[i];
    if (i == all->count) {
        all->count++;
        *kind = (UnsupportedKind){.type = type, .engine = engine, .has_lines = line != 0};
    }
    if (kind->count < MOST_UNSUPPORTED_PLACES)
        kind->places[kind->count] = line ? line : index + 1;
    kind->count++;
}

static void print_kind(FILE *stream, const UnsupportedKind *kind, size_t most_places)
{
    fprintf(stream, "%.60s", *kind->type ? kind->type : "one without a type");
    if (kind->engine)
        fprintf(stream, " with the engine '%.40s'", kind->engine);
    fprintf(stream, " (%s%s", kind->has_lines ? "line" : "operator", kind->count > 1 ? "s" : "");
    for (size_t i = 0; i < kind->count && i < most_places; i++)
        fprintf(stream, "%s %zu", i ? "," : "", kind->places[i]);
    if (kind->count > most_places)
        fprintf(stream, " and %zu more", kind->count - most_places);
    fputc(')', stream);
}

/* Prints whole kinds while they fit, and returns the number of operators in them. */
static size_t print_kinds(FILE *stream, const Unsupported *all, size_t most_places)
{
    size_t listed = 0;
    for (size_t i = 0; i < all->count && ftell(stream) < LIST_BYTES; i++) {
        fputs(i ? "; " : "", stream);
        print_kind(stream, &all->kinds[i], most_places);
        listed += all->kinds[i].count;
    }
    return listed;
}

bool unsupported_check_none(const Unsupported *all, const char *source, Error *error)
{
    if (all->total == 0)
        return true;

    char list[sizeof error->message] = "";
    size_t listed = 0;
    for (size_t places = MOST_UNSUPPORTED_PLACES; places > 0 && listed < all->total; places /= 2) {
        FILE *stream = fmemopen(list, sizeof list, "w");
        if (!stream)
            return FAIL_ERRNO(error, "%s: cannot list the unsupported operators", source);
        listed = print_kinds(stream, all, places);
        if (listed < all->total)
            fprintf(stream, "; and %zu of other types", all->total - listed);
        fclose(stream);
    }
    return FAIL(error, STATUS_UNSUPPORTED, "%s: %zu unsupported operator%s: %s", source, all->total,
                all->total == 1 ? "" : "s", list);
}
