# Much more of everything, every pair that can form a chain, and random graphs.
format_version: 1
include: standard
groups:
  - data: [random]
    count: 60
  - data: [special, ties, accumulator]
    count: 12
  - data: [sweep, "dot-*"]
    count: 3
  - data: [random, special]
    shapes: vector
    count: 10
  - shapes: [long, at-level, beyond-level]
    count: 3
  - data: [random, special]
    operands: [constant, splat, dynamic]
    count: 6
  - kind: errors
    count: 10
  - kind: chains
    then: all
    count: 2
  - kind: diamonds
    then: [same, CLAMP, CAST, ADD, TRANSPOSE, RESHAPE]
  - kind: graphs
    count: 2000
