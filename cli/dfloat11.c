#include "cli/command.h"
#include "harness/dfloat11/compress.h"
#include "harness/dfloat11/decode.h"
#include "harness/dfloat11/verify.h"

#define SHAPES_OPTION                                                                    \
    {                                                                                    \
        "--shapes", "PATH", "names and shapes: JSON, YAML, or the original safetensors", \
            read_text, INTO(choices.shapes)                                              \
    }

static const Option DECODE_OPTIONS[] = {
    SHAPES_OPTION,
    {"--output", "FILE", "the safetensors file to write", read_text, INTO(output_file)},
    {"--backend", "B", "the built-in backend that decodes (default: ref)", read_text,
     INTO(backend)},
    THREADS_OPTION,
};

static ExitStatus decode(Arena *arena, const Arguments *arguments, Error *error)
{
    const DecodeOptions options = {.model = arguments->operands.items[0],
                                   .shapes = arguments->choices.shapes,
                                   .output = arguments->output_file,
                                   .backend = arguments->backend ? arguments->backend : "ref",
                                   .threads = arguments->threads,
                                   .log = stdout};
    if (!options.shapes || !options.output) {
        error_set(error, STATUS_BAD_INPUT, "dfloat11 decode needs %s",
                  options.shapes ? "--output FILE"
                                 : "--shapes PATH, since a model stores no shapes");
        return EXIT_TROUBLE;
    }
    return dfloat_decode(arena, &options, error) ? EXIT_OK : EXIT_TROUBLE;
}

static const Command DECODE = {
    .name = "dfloat11 decode",
    .summary = "Write a model's tensors as plain safetensors",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .options = DECODE_OPTIONS,
    .option_count = COUNT_OF(DECODE_OPTIONS),
    .details =
        "DIR holds a config.json and .safetensors files.\n"
        "Exit status: 0 the file is written, 3 any error.\n\n"
        "Example:\n"
        "  tosacheck dfloat11 decode model --shapes shapes.json --output plain.safetensors\n",
    .execute = decode,
};

static const Option VERIFY_OPTIONS[] = {
    SHAPES_OPTION,
    {"--original", "PATH", "the checkpoint that was compressed", read_text, INTO(original)},
    {"--results", "PATH", "another decoder's tensors, to be judged", read_text,
     INTO(results_folder)},
    THREADS_OPTION,
};

static ExitStatus verify(Arena *arena, const Arguments *arguments, Error *error)
{
    const AuditOptions options = {.model = arguments->operands.items[0],
                                  .shapes = arguments->choices.shapes,
                                  .original = arguments->original,
                                  .results = arguments->results_folder,
                                  .threads = arguments->threads,
                                  .log = stdout};
    return dfloat_verify(arena, &options, error);
}

static const Command VERIFY = {
    .name = "dfloat11 verify",
    .summary = "Audit a model's files, and compare its weights with the original or a decoder's",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .options = VERIFY_OPTIONS,
    .option_count = COUNT_OF(VERIFY_OPTIONS),
    .details = "The original and the results are a safetensors file, or a folder of shards or of\n"
               "NAME.npy files. Only the original reveals damage to signs and mantissas.\n"
               "Exit status: 0 weights were compared and nothing failed, 1 something failed,\n"
               "3 nothing was compared, a file cannot be read, or any other error.\n\n"
               "Example:\n"
               "  tosacheck dfloat11 verify model --original checkpoint\n",
    .execute = verify,
};

static const Option ENCODE_OPTIONS[] = {
    {"--config", "FILE", "JSON with a dfloat11_config, whose patterns choose the tensors",
     read_text, INTO(config_file)},
    {"--output-dir", "DIR", "where config.json and model.safetensors go", read_text,
     INTO(output_folder)},
};

static ExitStatus encode(Arena *arena, const Arguments *arguments, Error *error)
{
    const CompressOptions options = {.source = arguments->operands.items[0],
                                     .config = arguments->config_file,
                                     .output_folder = arguments->output_folder,
                                     .log = stdout};
    if (!options.config || !options.output_folder) {
        error_set(error, STATUS_BAD_INPUT, "dfloat11 encode needs %s",
                  options.config ? "--output-dir DIR" : "--config FILE");
        return EXIT_TROUBLE;
    }
    return dfloat_compress(arena, &options, error) ? EXIT_OK : EXIT_TROUBLE;
}

static const Command ENCODE = {
    .name = "dfloat11 encode",
    .summary = "Compress BF16 safetensors into a model",
    .operands = "SOURCE",
    .min_operands = 1,
    .max_operands = 1,
    .options = ENCODE_OPTIONS,
    .option_count = COUNT_OF(ENCODE_OPTIONS),
    .details =
        "SOURCE is a safetensors file, or a folder of shards.\n"
        "Exit status: 0 the model is written, 3 any error.\n\n"
        "Example:\n"
        "  tosacheck dfloat11 encode plain.safetensors --config config.json --output-dir model\n",
    .execute = encode,
};

static const Command *const SUBCOMMANDS[] = {&DECODE, &VERIFY, &ENCODE, NULL};

const Command DFLOAT11_COMMAND = {
    .name = "dfloat11",
    .summary = "Decode, verify or encode a model with DFloat11 weights",
    .details = "\nExample:\n"
               "  tosacheck dfloat11 verify model --original checkpoint\n",
    .subcommands = SUBCOMMANDS,
};
