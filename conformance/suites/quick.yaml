# Every operator and type signature, on the data where backends most often go wrong.
format_version: 1
groups:
  - data: random
  - data: [special, ties]
  - operators: [CONV2D, DEPTHWISE_CONV2D, TRANSPOSE_CONV2D, MATMUL, AVG_POOL2D, RESIZE]
    count: 3
  - operators: [ADD, SUB, MUL, MAXIMUM, SELECT, GREATER, ARITHMETIC_RIGHT_SHIFT, NEGATE, PAD]
    count: 2
  # An odd number ignores NaN.
  - operators: [ARGMAX, MAX_POOL2D, CLAMP, MAXIMUM, MINIMUM, REDUCE_MAX, REDUCE_MIN, RESIZE]
    types: ["FP*", BF16]
    data: special
    count: 2
  - operators: [RESCALE]
    data: [random, ties]
    count: 3
  - operators: [RESCALE, NEGATE, CONV2D, MATMUL, AVG_POOL2D, MUL, TABLE, PAD]
    types: [int8, int8-*]
    operands: dynamic
    count: 3
  - data: accumulator
    count: 2
  - operators: [CONV2D, MATMUL, REDUCE_SUM]
    types: [BF16, FP32]
    shapes: long
  - operators: [CONV2D, MATMUL, REDUCE_SUM, FFT2D]
    types: [FP32, BF16]
    data: "dot-*"
  - operators: [CAST, TABLE, NEGATE, CLAMP]
    types: [INT8, "FP8*"]
    data: sweep
  - operators: [TABLE]
    data: sweep
  - operators: [CONV2D, DEPTHWISE_CONV2D, MATMUL, MAX_POOL2D, ADD, CLAMP, REDUCE_SUM, TRANSPOSE]
    shapes: vector
  - operators: [CONV2D, DEPTHWISE_CONV2D, TRANSPOSE_CONV2D]
    types: [INT8, INT16, FP32]
    operands: constant
  - operators: [MUL]
    data: [random, special]
    operands: splat
  - operators: [COND_IF, WHILE_LOOP]
    count: 4
  - kind: chains
    operators: [NEGATE, CLAMP, TRANSPOSE, RESHAPE, ADD, MUL]
  - kind: chains
    operators: [PAD]
    types: [INT8, FP32]
    then: [AVG_POOL2D, MAX_POOL2D, CONV2D]
    count: 4
  - kind: diamonds
    operators: [CONV2D, ADD, ABS]
    types: [INT8, INT32, FP32]
    then: [CLAMP, NEGATE, RESCALE]
  - operators: ["REDUCE_*", ARGMAX, CONCAT, SLICE, TILE, TRANSPOSE, REVERSE, GATHER, SCATTER, "*_SHIFT"]
    count: 2
  - operators: [CAST, RESCALE, MUL, SUB, SELECT, GREATER, CONV3D, TRANSPOSE_CONV2D, AVG_POOL2D]
    shapes: vector
  - kind: errors
    operators: [CONV2D, MAX_POOL2D, ADD, RESCALE, RESHAPE, CONCAT]
