/* Writes Caffe2 nets in protobuf's text format. */
#pragma once

#define OP(type, inputs, output, arguments) \
    "op { type: '" type "' input: [" inputs "] output: '" output "' " arguments " }\n"

#define INT(name, value) "arg { name: '" name "' i: " #value " } "
#define REAL(name, value) "arg { name: '" name "' f: " #value " } "
#define INTS(name, ...) "arg { name: '" name "' ints: [" #__VA_ARGS__ "] } "
#define NHWC "arg { name: 'order' s: 'NHWC' } "
#define SIZES(...) INTS("shape", __VA_ARGS__)
#define FILL(name, shape, ...) \
    OP("GivenTensorFill", "", name, shape "arg { name: 'values' floats: [" #__VA_ARGS__ "] }")
