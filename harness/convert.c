#include "harness/convert.h"

#include <string.h>
#include <strings.h>

#include "formats/model.h"
#include "harness/escape.h"
#include "tosa/convert/convert.h"

static Version chosen_version(const ConvertOptions *options, const Graph *graph)
{
    const char *extension = strrchr(options->output, '.');
    if (options->version.is_given)
        return options->version.version;
    return extension && strcasecmp(extension, ".mlir") == 0 ? TOSA_1_0 : graph->version;
}

static bool write_converted(const ConvertOptions *options, const Case *test, Error *error)
{
    const Version version = chosen_version(options, test->graph);
    Graph *converted = graph_convert(test->graph, test->validity.status, version, error);
    const bool ok = converted && model_write(converted, options->output, error);
    graph_destroy(converted);
    if (!ok)
        return false;

    fputs("wrote ", options->log);
    escape_print(options->log, options->output, ESCAPE_TERMINAL);
    fprintf(options->log, ": TOSA %s\n", VERSION_NAMES[version]);
    const char *caveat = conversion_caveat(test->graph, version);
    if (caveat)
        fprintf(options->log, "note: %s\n", caveat);
    return true;
}

static bool convert_loaded(const ConvertOptions *options, const Case *test, Error *error)
{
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
