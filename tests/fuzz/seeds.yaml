# The generated seeds: each operator and type signature once, and a few networks.
format_version: 1
groups:
  - data: random
  - operators: [COND_IF, WHILE_LOOP]
    count: 4
  - operators: [RESCALE, NEGATE, CONV2D, MATMUL, AVG_POOL2D, MUL, TABLE, PAD]
    types: [int8, int8-*]
    operands: dynamic
  - kind: graphs
    count: 150
