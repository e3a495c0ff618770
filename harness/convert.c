#include "harness/convert.h"

#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "formats/model.h"
#include "harness/cases/case_source.h"
#include "harness/escape.h"
#include "tosa/convert/convert.h"

static bool is_mlir(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && strcasecmp(extension, ".mlir") == 0;
}

static Version chosen_version(const ConvertOptions *options, const Graph *graph)
{
    if (options->version.is_given)
        return options->version.version;
    return is_mlir(options->output) ? TOSA_1_0 : graph->version;
}

/* Of the three formats, only MLIR has comments that every reader accepts. */
static bool write_graph(const Case *test, const Graph *graph, const char *path, Error *error)
{
    if (!test->has_synthetic_weights || !is_mlir(path))
        return model_write(graph, path, error);
    OutputFile file;
    if (!output_open(&file, path, error))
        return false;
    fputs("// note: " SYNTHETIC_WEIGHTS_NOTE "\n", file.stream);
    if (model_print(graph, path, file.stream, error))
        return output_commit(&file, error);
    output_discard(&file);
    return false;
}

static bool write_converted(const ConvertOptions *options, const Case *test, Error *error)
{
    const Version version = chosen_version(options, test->graph);
    Graph *converted = graph_convert(test->graph, test->validity.status, version, error);
    const bool ok = converted &&
                    (!test->has_synthetic_weights || graph_mark_synthetic(converted, error)) &&
                    write_graph(test, converted, options->output, error);
    graph_destroy(converted);
    if (!ok)
        return false;

    fputs("wrote ", options->log);
    escape_print(options->log, options->output, ESCAPE_TERMINAL);
    fprintf(options->log, ": TOSA %s\n", VERSION_NAMES[version]);
    const char *caveat = conversion_caveat(test->graph, version);
    if (caveat)
        fprintf(options->log, "note: %s\n", caveat);
    if (test->validity.status == STATUS_BAD_INPUT)
        fputs("note: operators with open sizes were not checked; --input-shape gives sizes\n",
              options->log);
    case_print_notes(test, "note: ", options->log);
    return true;
}

static bool would_replace_descriptor(const ConvertOptions *options, const Case *test)
{
    char in_folder[FILENAME_MAX];
    snprintf(in_folder, sizeof in_folder, "%s/" CASE_DESCRIPTOR_NAME, options->path);
    return !test->is_bare && (path_is_same_file(options->output, options->path) ||
                              path_is_same_file(options->output, in_folder));
}

static bool convert_loaded(const ConvertOptions *options, const Case *test, Error *error)
{
    /* A TOSA graph may be converted in place, but nothing leads back to a source model, or
     * to a graph whose weights were inputs. */
    if ((test->source.path || test->source.lowered.files.count > 0) &&
        case_has_file(test, options->output))
        return FAIL(
            error, STATUS_BAD_INPUT,
            "%s: is part of the model, and the graph would replace it; choose another --output",
            options->output);
    if (would_replace_descriptor(options, test))
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: describes the case, and the graph would replace it; choose another "
                    "--output",
                    options->output);
    const Error *validity = &test->validity;
    if (validity->status == STATUS_OK || validity->status == STATUS_BAD_INPUT) /* open shapes */
        return write_converted(options, test, error);
    if (test->graph && write_converted(options, test, error)) {
        *error = *validity;
        return false;
    }
    if (test->graph && error->status != STATUS_UNSUPPORTED)
        return false;
    *error = *validity;
    return FAIL_IN(error, "%s was not written, as it cannot hold this fault", options->output);
}

ExitStatus convert_model(const ConvertOptions *options, Error *error)
{
    CaseOptions loading = options->loading;
    loading.graph_only = true;
    Case test;
    const bool ok =
        case_load(&test, options->path, &loading, error) && convert_loaded(options, &test, error);
    case_release(&test);
    return ok ? EXIT_OK : exit_status_of(error);
}
