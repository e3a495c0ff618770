#include "conformance/vectors/verify.h"
#include "cli/command.h"

static const Option OPTIONS[] = {
    {"--results", "DIR", "the outputs to judge, in folders named like the cases", read_text,
     INTO(results_folder)},
    SELECTION_OPTIONS,
    JUDGING_OPTIONS,
};

static ExitStatus execute(Arena *arena, const Arguments *arguments, Error *error)
{
    if (!arguments->results_folder) {
        error_set(error, STATUS_BAD_INPUT, "verify needs --results DIR");
        return EXIT_TROUBLE;
    }
    const CaseOptions loading = case_options_of(arguments);
    TestOptions options;
    return test_options_of(arena, arguments, &options, error)
               ? vectors_verify(arguments->operands.items[0], arguments->results_folder, &loading,
                                &options, error)
               : EXIT_TROUBLE;
}

const Command VERIFY_COMMAND = {
    .name = "verify",
    .summary = "Judge outputs that were produced elsewhere, such as on a board",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .options = OPTIONS,
    .option_count = COUNT_OF(OPTIONS),
    .details = "DIR holds golden vectors or Arm's tests. For the case DIR/ID, each output is\n"
               "RESULTS/ID/ and its ofm_file, or that name with .bin for raw bytes. A file\n"
               "RESULTS/ID/status that holds 2 says that the graph was refused as illegal.\n"
               "Exit status: 0 something was judged and nothing failed, 1 a case failed,\n"
               "3 nothing was judged, the vectors are damaged, or any other error.\n\n"
               "Example:\n"
               "  tosacheck verify vectors --results from-board --junit report.xml\n",
    .execute = execute,
};
