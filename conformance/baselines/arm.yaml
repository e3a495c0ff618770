# Arm's model of tosa-tools 2026.8.0 on `standard`, with the default seed. Rules are TOSA 1.0.2's.
format_version: 1
entries:
  - case: cast/int32-bf16/ties/0
    backend: arm
    verdict: wrong
    reason: &rounded-twice >-
      Rounds INT32 to FP32 and then to BF16. CAST, "Precision Requirements", allows 0.5 ulp from the
      FP64 value.
  - {case: cast/int32-bf16/ties/1, backend: arm, verdict: wrong, reason: *rounded-twice}
  - {case: cast/int32-bf16/ties/2, backend: arm, verdict: wrong, reason: *rounded-twice}
  - {case: cast/int32-bf16/ties/3, backend: arm, verdict: wrong, reason: *rounded-twice}

  - case: error/avg_pool2d/parameter-type/0
    backend: arm
    verdict: crash
    reason: &operand-type >-
      Does not check the type of a zero point, shift or pad_const. An input that does not meet the
      argument table is an ERROR_IF (Operator Graphs, tosa_execute_graph).
  - {case: error/avg_pool2d/parameter-type/1, backend: arm, verdict: crash, reason: *operand-type}
  - {case: error/avg_pool2d/parameter-type/2, backend: arm, verdict: crash, reason: *operand-type}
  - {case: error/conv2d/parameter-type/0, backend: arm, verdict: crash, reason: *operand-type}
  - {case: error/conv2d/parameter-type/1, backend: arm, verdict: crash, reason: *operand-type}
  - {case: error/conv2d/parameter-type/2, backend: arm, verdict: crash, reason: *operand-type}
  - {case: error/conv3d/parameter-type/1, backend: arm, verdict: crash, reason: *operand-type}
  - {case: error/depthwise_conv2d/parameter-type/0, backend: arm, verdict: crash, reason: *operand-type}
  - {case: error/depthwise_conv2d/parameter-type/1, backend: arm, verdict: crash, reason: *operand-type}
  - {case: error/depthwise_conv2d/parameter-type/2, backend: arm, verdict: crash, reason: *operand-type}
  - {case: error/matmul/parameter-type/0, backend: arm, verdict: crash, reason: *operand-type}
  - {case: error/matmul/parameter-type/1, backend: arm, verdict: crash, reason: *operand-type}
  - {case: error/matmul/parameter-type/2, backend: arm, verdict: crash, reason: *operand-type}
  - {case: error/mul/parameter-type/0, backend: arm, verdict: accepted-illegal, reason: *operand-type}
  - {case: error/mul/parameter-type/1, backend: arm, verdict: accepted-illegal, reason: *operand-type}
  - {case: error/negate/parameter-type/1, backend: arm, verdict: crash, reason: *operand-type}
  - {case: error/negate/parameter-type/2, backend: arm, verdict: crash, reason: *operand-type}
  - {case: error/pad/parameter-type/0, backend: arm, verdict: crash, reason: *operand-type}
  - {case: error/pad/parameter-type/1, backend: arm, verdict: crash, reason: *operand-type}
  - {case: error/pad/parameter-type/2, backend: arm, verdict: crash, reason: *operand-type}
  - {case: error/rescale/parameter-type/2, backend: arm, verdict: crash, reason: *operand-type}
  - {case: error/transpose_conv2d/parameter-type/0, backend: arm, verdict: crash, reason: *operand-type}
  - {case: error/transpose_conv2d/parameter-type/2, backend: arm, verdict: crash, reason: *operand-type}

  - case: error/conv3d/input-shape/1
    backend: arm
    verdict: accepted-illegal
    reason: &operand-shape >-
      Does not check the shape of a zero point or shift. An input that does not meet the argument
      table is an ERROR_IF (Operator Graphs, tosa_execute_graph).
  - {case: error/mul/input-shape/0, backend: arm, verdict: accepted-illegal, reason: *operand-shape}
  - {case: error/rescale/input-shape/0, backend: arm, verdict: crash, reason: *operand-shape}
  - {case: error/rescale/input-shape/1, backend: arm, verdict: accepted-illegal, reason: *operand-shape}
  - {case: error/rescale/input-shape/2, backend: arm, verdict: accepted-illegal, reason: *operand-shape}

  - case: error/reduce_all/output-shape/0
    backend: arm
    verdict: accepted-illegal
    reason: &output-shape >-
      Does not check the declared shape of the output. An output that does not meet the argument
      table is an ERROR_IF (Operator Graphs, tosa_execute_graph).
  - {case: error/reduce_any/output-shape/0, backend: arm, verdict: crash, reason: *output-shape}
  - {case: error/reduce_any/output-shape/1, backend: arm, verdict: accepted-illegal, reason: *output-shape}
  - {case: error/reduce_max/output-shape/0, backend: arm, verdict: accepted-illegal, reason: *output-shape}
  - {case: error/reduce_max/output-shape/2, backend: arm, verdict: crash, reason: *output-shape}
  - {case: error/reduce_min/output-shape/1, backend: arm, verdict: crash, reason: *output-shape}
  - {case: error/reduce_product/output-shape/1, backend: arm, verdict: accepted-illegal, reason: *output-shape}
  - {case: error/reduce_product/output-shape/2, backend: arm, verdict: accepted-illegal, reason: *output-shape}
  - {case: error/reduce_sum/output-shape/1, backend: arm, verdict: crash, reason: *output-shape}
  - {case: error/reduce_sum/output-shape/2, backend: arm, verdict: accepted-illegal, reason: *output-shape}
  - {case: error/scatter/output-shape/0, backend: arm, verdict: crash, reason: *output-shape}
  - {case: error/scatter/output-shape/2, backend: arm, verdict: crash, reason: *output-shape}
  - {case: error/table/output-shape/0, backend: arm, verdict: crash, reason: *output-shape}
  - {case: error/table/output-shape/1, backend: arm, verdict: crash, reason: *output-shape}
  - {case: error/table/output-shape/2, backend: arm, verdict: accepted-illegal, reason: *output-shape}

  - case: error/identity/types/0
    backend: arm
    verdict: crash
    reason: &types >-
      Does not check that the types are a row of Supported Data Types, which is an ERROR_IF
      (Operator Graphs, tosa_execute_graph).
  - {case: error/identity/types/1, backend: arm, verdict: crash, reason: *types}
  - {case: error/identity/types/2, backend: arm, verdict: crash, reason: *types}
  - {case: error/select/types/1, backend: arm, verdict: crash, reason: *types}

  - case: error/resize/attribute-range/1
    backend: arm
    verdict: crash
    reason: &mode >-
      Aborts on a RESIZE mode that is neither NEAREST nor BILINEAR. An attribute that does not meet
      the argument table is an ERROR_IF (Operator Graphs, tosa_execute_graph).
  - {case: error/resize/attribute-range/2, backend: arm, verdict: crash, reason: *mode}

  - case: error/const/int4-range/0
    backend: arm
    verdict: accepted-illegal
    reason: &int4 >-
      Takes -8 in an INT4 constant. int4_t runs from -7 to 7 (Supported Number Formats), and an
      attribute outside its type is an ERROR_IF (Operator Graphs, tosa_execute_graph).
  - {case: error/const/int4-range/1, backend: arm, verdict: accepted-illegal, reason: *int4}
  - {case: error/const/int4-range/2, backend: arm, verdict: accepted-illegal, reason: *int4}

  - case: error/cond_if/nesting/0
    backend: arm
    verdict: accepted-illegal
    reason: &nesting >-
      Has no limit on nesting. COND_IF and WHILE_LOOP begin with ERROR_IF(tosa_nesting_depth >=
      MAX_NESTING).
  - {case: error/while_loop/nesting/0, backend: arm, verdict: accepted-illegal, reason: *nesting}
  - {case: error/while_loop/nesting/1, backend: arm, verdict: accepted-illegal, reason: *nesting}
  - {case: error/while_loop/nesting/2, backend: arm, verdict: accepted-illegal, reason: *nesting}
