#include "lower/mil/read/spec.h"

#define MESSAGE(number, name, table, Struct, member) \
    PROTO_ONE(number, name, PROTO_MESSAGE, Struct, member), .message = &(table)
#define MESSAGES(...) MESSAGE(__VA_ARGS__), .repeated = true

/* A message of which only the presence matters. */
#define NOTICED(number, name, Struct, flag) \
    PROTO_ONE(number, name, PROTO_BYTES, Struct, unread), PROTO_FLAG(Struct, flag)

static const ProtoMessage TYPE;

static const ProtoField SIZE_FIELDS[] = {
    {PROTO_ONE(1, "size", PROTO_UINT64, SpecSize, size)},
};
static const ProtoMessage SIZE = {PROTO_TABLE("ConstantDimension", SpecSize, SIZE_FIELDS)};

static const ProtoField UNKNOWN_SIZE_FIELDS[] = {
    {PROTO_ONE(1, "variadic", PROTO_BOOL, SpecUnknownSize, is_variadic)},
};
static const ProtoMessage UNKNOWN_SIZE = {
    PROTO_TABLE("UnknownDimension", SpecUnknownSize, UNKNOWN_SIZE_FIELDS)};

static const ProtoField DIMENSION_FIELDS[] = {
    {MESSAGE(1, "constant", SIZE, SpecDimension, constant), .oneof = 1},
    {MESSAGE(2, "unknown", UNKNOWN_SIZE, SpecDimension, unknown), .oneof = 1},
};
static const ProtoMessage DIMENSION = {PROTO_TABLE("Dimension", SpecDimension, DIMENSION_FIELDS)};

static const ProtoField TENSOR_TYPE_FIELDS[] = {
    {PROTO_ONE(1, "dataType", PROTO_INT32, SpecTensorType, dtype)},
    {PROTO_ONE(2, "rank", PROTO_INT64, SpecTensorType, rank)},
    {MESSAGES(3, "dimensions", DIMENSION, SpecTensorType, dimensions)},
};
static const ProtoMessage TENSOR_TYPE = {
    PROTO_TABLE("TensorType", SpecTensorType, TENSOR_TYPE_FIELDS)};

static const ProtoField STATE_TYPE_FIELDS[] = {
    {MESSAGE(1, "wrappedType", TYPE, SpecStateType, wrapped)},
};
static const ProtoMessage STATE_TYPE = {PROTO_TABLE("StateType", SpecStateType, STATE_TYPE_FIELDS)};

static const ProtoField TYPE_FIELDS[] = {
    {MESSAGE(1, "tensorType", TENSOR_TYPE, SpecType, tensor)},
    {NOTICED(2, "listType", SpecType, is_list)},
    {NOTICED(3, "tupleType", SpecType, is_tuple)},
    {NOTICED(4, "dictionaryType", SpecType, is_dict)},
    {MESSAGE(5, "stateType", STATE_TYPE, SpecType, state)},
};
static const ProtoMessage TYPE = {PROTO_TABLE("ValueType", SpecType, TYPE_FIELDS)};

static const ProtoField FLOATS_FIELDS[] = {
    {PROTO_MANY(1, "values", PROTO_FLOAT, SpecElements, floats)},
};
static const ProtoMessage FLOATS = {PROTO_TABLE("RepeatedFloats", SpecElements, FLOATS_FIELDS)};

static const ProtoField INTEGERS_FIELDS[] = {
    {PROTO_MANY(1, "values", PROTO_INT64, SpecElements, integers)},
};
static const ProtoMessage INTEGERS = {PROTO_TABLE("RepeatedInts", SpecElements, INTEGERS_FIELDS)};

static const ProtoField BOOLS_FIELDS[] = {
    {PROTO_MANY(1, "values", PROTO_BOOL, SpecElements, bools)},
};
static const ProtoMessage BOOLS = {PROTO_TABLE("RepeatedBools", SpecElements, BOOLS_FIELDS)};

static const ProtoField STRINGS_FIELDS[] = {
    {PROTO_MANY(1, "values", PROTO_STRING, SpecElements, strings)},
};
static const ProtoMessage STRINGS = {PROTO_TABLE("RepeatedStrings", SpecElements, STRINGS_FIELDS)};

static const ProtoField DOUBLES_FIELDS[] = {
    {PROTO_MANY(1, "values", PROTO_DOUBLE, SpecElements, doubles)},
};
static const ProtoMessage DOUBLES = {PROTO_TABLE("RepeatedDoubles", SpecElements, DOUBLES_FIELDS)};

static const ProtoField PACKED_FIELDS[] = {
    {PROTO_ONE(1, "values", PROTO_BYTES, SpecElements, bytes)},
};
static const ProtoMessage PACKED = {PROTO_TABLE("RepeatedBytes", SpecElements, PACKED_FIELDS)};

static const ProtoField TENSOR_FIELDS[] = {
    {MESSAGE(1, "floats", FLOATS, SpecTensor, floats), .oneof = 1},
    {MESSAGE(2, "ints", INTEGERS, SpecTensor, ints), .oneof = 1},
    {MESSAGE(3, "bools", BOOLS, SpecTensor, bools), .oneof = 1},
    {MESSAGE(4, "strings", STRINGS, SpecTensor, strings), .oneof = 1},
    {MESSAGE(5, "longInts", INTEGERS, SpecTensor, longs), .oneof = 1},
    {MESSAGE(6, "doubles", DOUBLES, SpecTensor, doubles), .oneof = 1},
    {MESSAGE(7, "bytes", PACKED, SpecTensor, bytes), .oneof = 1},
};
static const ProtoMessage TENSOR = {PROTO_TABLE("TensorValue", SpecTensor, TENSOR_FIELDS)};

static const ProtoField IMMEDIATE_FIELDS[] = {
    {MESSAGE(1, "tensor", TENSOR, SpecImmediate, tensor)},
};
static const ProtoMessage IMMEDIATE = {
    PROTO_TABLE("ImmediateValue", SpecImmediate, IMMEDIATE_FIELDS)};

static const ProtoField BLOB_FIELDS[] = {
    {PROTO_ONE(1, "fileName", PROTO_STRING, SpecBlob, path)},
    {PROTO_ONE(2, "offset", PROTO_UINT64, SpecBlob, offset)},
};
static const ProtoMessage BLOB = {PROTO_TABLE("BlobFileValue", SpecBlob, BLOB_FIELDS)};

static const ProtoField VALUE_FIELDS[] = {
    {MESSAGE(2, "type", TYPE, SpecValue, type)},
    {MESSAGE(3, "immediateValue", IMMEDIATE, SpecValue, immediate), .oneof = 1},
    {MESSAGE(5, "blobFileValue", BLOB, SpecValue, blob), .oneof = 1},
};
static const ProtoMessage VALUE = {PROTO_TABLE("Value", SpecValue, VALUE_FIELDS)};

static const ProtoField BINDING_FIELDS[] = {
    {PROTO_ONE(1, "name", PROTO_STRING, SpecBinding, variable), .oneof = 1},
    {MESSAGE(2, "value", VALUE, SpecBinding, value), .oneof = 1},
};
static const ProtoMessage BINDING = {PROTO_TABLE("Binding", SpecBinding, BINDING_FIELDS)};

static const ProtoField BINDINGS_FIELDS[] = {
    {MESSAGES(1, "arguments", BINDING, SpecBindings, bindings)},
};
static const ProtoMessage BINDINGS = {PROTO_TABLE("Argument", SpecBindings, BINDINGS_FIELDS)};

static const ProtoField ARGUMENT_FIELDS[] = {
    {PROTO_ONE(1, "key", PROTO_STRING, SpecArgument, name)},
    {MESSAGE(2, "value", BINDINGS, SpecArgument, value)},
};
static const ProtoMessage ARGUMENT = {PROTO_TABLE("InputsEntry", SpecArgument, ARGUMENT_FIELDS)};

static const ProtoField ATTRIBUTE_FIELDS[] = {
    {PROTO_ONE(1, "key", PROTO_STRING, SpecAttribute, name)},
    {MESSAGE(2, "value", VALUE, SpecAttribute, value)},
};
static const ProtoMessage ATTRIBUTE = {
    PROTO_TABLE("AttributesEntry", SpecAttribute, ATTRIBUTE_FIELDS)};

static const ProtoField VARIABLE_FIELDS[] = {
    {PROTO_ONE(1, "name", PROTO_STRING, SpecVariable, name)},
    {MESSAGE(2, "type", TYPE, SpecVariable, type)},
};
static const ProtoMessage VARIABLE = {PROTO_TABLE("NamedValueType", SpecVariable, VARIABLE_FIELDS)};

static const ProtoField OPERATION_FIELDS[] = {
    {PROTO_ONE(1, "type", PROTO_STRING, SpecOperation, type)},
    {MESSAGES(2, "inputs", ARGUMENT, SpecOperation, arguments)},
    {MESSAGES(3, "outputs", VARIABLE, SpecOperation, results)},
    {PROTO_MANY(4, "blocks", PROTO_BYTES, SpecOperation, blocks)},
    {MESSAGES(5, "attributes", ATTRIBUTE, SpecOperation, attributes)},
};
static const ProtoMessage OPERATION = {PROTO_TABLE("Operation", SpecOperation, OPERATION_FIELDS)};

static const ProtoField BLOCK_FIELDS[] = {
    {PROTO_MANY(2, "outputs", PROTO_STRING, SpecBlock, outputs)},
    {MESSAGES(3, "operations", OPERATION, SpecBlock, operations)},
};
static const ProtoMessage BLOCK = {PROTO_TABLE("Block", SpecBlock, BLOCK_FIELDS)};

static const ProtoField SPECIALIZATION_FIELDS[] = {
    {PROTO_ONE(1, "key", PROTO_STRING, SpecSpecialization, opset)},
    {MESSAGE(2, "value", BLOCK, SpecSpecialization, block)},
};
static const ProtoMessage SPECIALIZATION = {
    PROTO_TABLE("BlockSpecializationsEntry", SpecSpecialization, SPECIALIZATION_FIELDS)};

static const ProtoField FUNCTION_FIELDS[] = {
    {MESSAGES(1, "inputs", VARIABLE, SpecFunction, inputs)},
    {PROTO_ONE(2, "opset", PROTO_STRING, SpecFunction, opset)},
    {MESSAGES(3, "block_specializations", SPECIALIZATION, SpecFunction, specializations)},
};
static const ProtoMessage FUNCTION = {PROTO_TABLE("Function", SpecFunction, FUNCTION_FIELDS)};

static const ProtoField NAMED_FUNCTION_FIELDS[] = {
    {PROTO_ONE(1, "key", PROTO_STRING, SpecNamedFunction, name)},
    {MESSAGE(2, "value", FUNCTION, SpecNamedFunction, function)},
};
static const ProtoMessage NAMED_FUNCTION = {
    PROTO_TABLE("FunctionsEntry", SpecNamedFunction, NAMED_FUNCTION_FIELDS)};

static const ProtoField PROGRAM_FIELDS[] = {
    {PROTO_ONE(1, "version", PROTO_INT64, SpecProgram, version)},
    {MESSAGES(2, "functions", NAMED_FUNCTION, SpecProgram, functions)},
};
static const ProtoMessage PROGRAM = {PROTO_TABLE("Program", SpecProgram, PROGRAM_FIELDS)};

static const ProtoField ARRAY_SHAPE_FIELDS[] = {
    {PROTO_MANY(1, "shape", PROTO_INT64, SpecShape, sizes)},
};
static const ProtoMessage ARRAY_SHAPE = {PROTO_TABLE("Shape", SpecShape, ARRAY_SHAPE_FIELDS)};

static const ProtoField SHAPES_FIELDS[] = {
    {MESSAGES(1, "shapes", ARRAY_SHAPE, SpecShapes, shapes)},
};
static const ProtoMessage SHAPES = {PROTO_TABLE("EnumeratedShapes", SpecShapes, SHAPES_FIELDS)};

static const ProtoField RANGE_FIELDS[] = {
    {PROTO_ONE(1, "lowerBound", PROTO_INT64, SpecRange, least)},
    {PROTO_ONE(2, "upperBound", PROTO_INT64, SpecRange, most)},
};
static const ProtoMessage RANGE = {PROTO_TABLE("SizeRange", SpecRange, RANGE_FIELDS)};

static const ProtoField RANGES_FIELDS[] = {
    {MESSAGES(1, "sizeRanges", RANGE, SpecRanges, ranges)},
};
static const ProtoMessage RANGES = {PROTO_TABLE("ShapeRange", SpecRanges, RANGES_FIELDS)};

static const ProtoField ARRAY_FIELDS[] = {
    {PROTO_MANY(1, "shape", PROTO_INT64, SpecArray, shape.sizes)},
    {MESSAGE(21, "enumeratedShapes", SHAPES, SpecArray, enumerated), .oneof = 1},
    {MESSAGE(31, "shapeRange", RANGES, SpecArray, ranges), .oneof = 1},
};
static const ProtoMessage ARRAY = {PROTO_TABLE("ArrayFeatureType", SpecArray, ARRAY_FIELDS)};

static const ProtoField IMAGE_SIZE_FIELDS[] = {
    {PROTO_ONE(1, "width", PROTO_INT64, SpecImageSize, width)},
    {PROTO_ONE(2, "height", PROTO_INT64, SpecImageSize, height)},
};
static const ProtoMessage IMAGE_SIZE = {PROTO_TABLE("ImageSize", SpecImageSize, IMAGE_SIZE_FIELDS)};

static const ProtoField IMAGE_SIZES_FIELDS[] = {
    {MESSAGES(1, "sizes", IMAGE_SIZE, SpecImageSizes, sizes)},
};
static const ProtoMessage IMAGE_SIZES = {
    PROTO_TABLE("EnumeratedImageSizes", SpecImageSizes, IMAGE_SIZES_FIELDS)};

static const ProtoField IMAGE_RANGES_FIELDS[] = {
    {MESSAGE(1, "widthRange", RANGE, SpecImageRanges, width)},
    {MESSAGE(2, "heightRange", RANGE, SpecImageRanges, height)},
};
static const ProtoMessage IMAGE_RANGES = {
    PROTO_TABLE("ImageSizeRange", SpecImageRanges, IMAGE_RANGES_FIELDS)};

static const ProtoField IMAGE_FIELDS[] = {
    {PROTO_ONE(1, "width", PROTO_INT64, SpecImage, size.width)},
    {PROTO_ONE(2, "height", PROTO_INT64, SpecImage, size.height)},
    {MESSAGE(21, "enumeratedSizes", IMAGE_SIZES, SpecImage, enumerated), .oneof = 1},
    {MESSAGE(31, "imageSizeRange", IMAGE_RANGES, SpecImage, ranges), .oneof = 1},
};
static const ProtoMessage IMAGE = {PROTO_TABLE("ImageFeatureType", SpecImage, IMAGE_FIELDS)};

static const ProtoField FEATURE_TYPE_FIELDS[] = {
    {MESSAGE(4, "imageType", IMAGE, SpecFeatureType, image), .oneof = 1},
    {MESSAGE(5, "multiArrayType", ARRAY, SpecFeatureType, array), .oneof = 1},
};
static const ProtoMessage FEATURE_TYPE = {
    PROTO_TABLE("FeatureType", SpecFeatureType, FEATURE_TYPE_FIELDS)};

static const ProtoField FEATURE_FIELDS[] = {
    {PROTO_ONE(1, "name", PROTO_STRING, SpecFeature, name)},
    {MESSAGE(3, "type", FEATURE_TYPE, SpecFeature, type)},
};
static const ProtoMessage FEATURE = {
    PROTO_TABLE("FeatureDescription", SpecFeature, FEATURE_FIELDS)};

static const ProtoField SIGNATURE_FIELDS[] = {
    {PROTO_ONE(1, "name", PROTO_STRING, SpecSignature, name)},
    {MESSAGES(2, "input", FEATURE, SpecSignature, inputs)},
};
static const ProtoMessage SIGNATURE = {
    PROTO_TABLE("FunctionDescription", SpecSignature, SIGNATURE_FIELDS)};

static const ProtoField DESCRIPTION_FIELDS[] = {
    {MESSAGES(1, "input", FEATURE, SpecDescription, only.inputs)},
    {MESSAGES(20, "functions", SIGNATURE, SpecDescription, functions)},
    {PROTO_ONE(21, "defaultFunctionName", PROTO_STRING, SpecDescription, default_function)},
};
static const ProtoMessage DESCRIPTION = {
    PROTO_TABLE("ModelDescription", SpecDescription, DESCRIPTION_FIELDS)};

static const ProtoField MODEL_FIELDS[] = {
    {MESSAGE(2, "description", DESCRIPTION, SpecModel, description)},
    {NOTICED(200, "pipelineClassifier", SpecModel, is_pipeline)},
    {NOTICED(201, "pipelineRegressor", SpecModel, is_pipeline)},
    {NOTICED(202, "pipeline", SpecModel, is_pipeline)},
    {NOTICED(303, "neuralNetworkRegressor", SpecModel, is_neural_network)},
    {NOTICED(403, "neuralNetworkClassifier", SpecModel, is_neural_network)},
    {NOTICED(500, "neuralNetwork", SpecModel, is_neural_network)},
    {MESSAGE(502, "mlProgram", PROGRAM, SpecModel, program)},
};
const ProtoMessage CORE_ML_MODEL = {PROTO_TABLE("Model", SpecModel, MODEL_FIELDS)};
