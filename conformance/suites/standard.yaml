# Adds every ERROR_IF, the level's limits, each form of each operand, and the six test sets.
format_version: 1
include: quick
groups:
  - data: [random]
    count: 10
  - data: [special, ties, accumulator]
    count: 4
  - data: [small, sweep, "dot-*"]
  - shapes: vector
    count: 5
  - shapes: long
  - shapes: [at-level]
    count: 2
  - operators: ["*CONV*", "*POOL*", RESIZE, CONCAT, ADD, TRANSPOSE]
    shapes: [at-level, beyond-level]
    count: 3
  - data: [random, special]
    operands: [constant, splat]
  - operators: [ADD, SUB, MUL, INTDIV, POW, MAXIMUM, MINIMUM, "LOGICAL_*", "BITWISE_*"]
    data: [random, special]
    operands: splat
    count: 3
  - operands: dynamic
    count: 3
  - kind: errors
    count: 3
  - kind: chains
    count: 2
  - kind: chains
    then: [CLAMP, CAST, ADD, TRANSPOSE]
  - kind: chains
    operators: [PAD, "*CONV2D", MATMUL]
    then: ["*POOL2D", CONV2D, DEPTHWISE_CONV2D, RESCALE]
    count: 2
  - kind: diamonds
