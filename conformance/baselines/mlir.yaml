# MLIR 22.1.8 on x86-64. docs/reference/adapters.md says which cases this covers.
format_version: 1
entries:
  - case: "chain/resize/int16/resize/int16-int48/0"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "chain/resize/int8-int32/cast/int32-bf16/0"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "chain/resize/int8-int32/cast/int32-bool/0"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "chain/resize/int8-int32/cast/int32-fp16/0"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "chain/resize/int8-int32/cast/int32-int8/0"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "chain/resize/int8-int32/transpose/int32/0"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "chain/resize/int8/resize/int8-int32/0"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int16-int48/random/0"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int16-int48/random/1"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int16-int48/random/2"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int16-int48/random/3"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int16-int48/random/6"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int16-int48/random/7"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int16-int48/random/9"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int16-int48/random/at-level/1"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int16-int48/random/beyond-level/1"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int16-int48/random/beyond-level/2"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int16-int48/random/vector/2"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int16-int48/random/vector/4"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int16-int48/special/1"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int16-int48/special/3"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int8-int32/random/3"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int8-int32/random/4"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int8-int32/random/5"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int8-int32/random/6"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int8-int32/random/7"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int8-int32/random/8"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int8-int32/random/9"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int8-int32/random/at-level/0"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int8-int32/random/beyond-level/1"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int8-int32/random/beyond-level/2"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int8-int32/random/vector/2"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int8-int32/random/vector/3"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int8-int32/special/0"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int8-int32/special/1"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int8-int32/special/3"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "resize/int8-int32/special/constant/0"
    backend: "mlir"
    verdict: wrong
    reason: "RESIZE must use idiv_floor; a negative offset is rounded towards zero"
  - case: "rescale/int16-int8.double/random/dynamic/1"
    backend: "mlir"
    verdict: wrong
    reason: "RESCALE must zero-extend an unsigned zero point; a run-time one is sign-extended"
  - case: "rescale/int16-int8.double/random/dynamic/2"
    backend: "mlir"
    verdict: wrong
    reason: "RESCALE must zero-extend an unsigned zero point; a run-time one is sign-extended"
  - case: "rescale/int16-int8/random/dynamic/1"
    backend: "mlir"
    verdict: wrong
    reason: "RESCALE must zero-extend an unsigned zero point; a run-time one is sign-extended"
  - case: "rescale/int16-int8/random/dynamic/2"
    backend: "mlir"
    verdict: wrong
    reason: "RESCALE must zero-extend an unsigned zero point; a run-time one is sign-extended"
  - case: "rescale/int16.double/random/dynamic/1"
    backend: "mlir"
    verdict: wrong
    reason: "RESCALE must zero-extend an unsigned zero point; a run-time one is sign-extended"
  - case: "rescale/int16.double/random/dynamic/2"
    backend: "mlir"
    verdict: wrong
    reason: "RESCALE must zero-extend an unsigned zero point; a run-time one is sign-extended"
  - case: "rescale/int16/random/dynamic/1"
    backend: "mlir"
    verdict: wrong
    reason: "RESCALE must zero-extend an unsigned zero point; a run-time one is sign-extended"
  - case: "rescale/int8-int16.double/random/dynamic/2"
    backend: "mlir"
    verdict: wrong
    reason: "RESCALE must zero-extend an unsigned zero point; a run-time one is sign-extended"
  - case: "rescale/int8/random/dynamic/1"
    backend: "mlir"
    verdict: wrong
    reason: "RESCALE must zero-extend an unsigned zero point; a run-time one is sign-extended"
  - case: "rescale/int8/random/dynamic/2"
    backend: "mlir"
    verdict: wrong
    reason: "RESCALE must zero-extend an unsigned zero point; a run-time one is sign-extended"
  - case: "mul/int16-int32/random/splat/0"
    backend: "mlir"
    verdict: wrong
    reason: "MUL must give the 32-bit product; folding two splats keeps only the input width"
  - case: "mul/int16-int32/random/splat/1"
    backend: "mlir"
    verdict: wrong
    reason: "MUL must give the 32-bit product; folding two splats keeps only the input width"
  - case: "mul/int16-int32/random/splat/2"
    backend: "mlir"
    verdict: wrong
    reason: "MUL must give the 32-bit product; folding two splats keeps only the input width"
  - case: "mul/int16-int32/special/splat/2"
    backend: "mlir"
    verdict: wrong
    reason: "MUL must give the 32-bit product; folding two splats keeps only the input width"
  - case: "mul/int8-int32/random/splat/0"
    backend: "mlir"
    verdict: wrong
    reason: "MUL must give the 32-bit product; folding two splats keeps only the input width"
  - case: "mul/int8-int32/random/splat/1"
    backend: "mlir"
    verdict: wrong
    reason: "MUL must give the 32-bit product; folding two splats keeps only the input width"
  - case: "mul/int8-int32/random/splat/2"
    backend: "mlir"
    verdict: wrong
    reason: "MUL must give the 32-bit product; folding two splats keeps only the input width"
  - case: "mul/bf16/special/splat-input1/0"
    backend: "mlir"
    verdict: wrong
    reason: "MUL by zero must keep NaN and the sign, and make infinity NaN; it is folded to the zero"
  - case: "mul/bf16/special/splat-input2/0"
    backend: "mlir"
    verdict: wrong
    reason: "MUL by zero must keep NaN and the sign, and make infinity NaN; it is folded to the zero"
  - case: "mul/fp16/special/splat-input1/0"
    backend: "mlir"
    verdict: wrong
    reason: "MUL by zero must keep NaN and the sign, and make infinity NaN; it is folded to the zero"
  - case: "mul/fp16/special/splat-input2/0"
    backend: "mlir"
    verdict: wrong
    reason: "MUL by zero must keep NaN and the sign, and make infinity NaN; it is folded to the zero"
  - case: "mul/fp32/special/splat-input1/0"
    backend: "mlir"
    verdict: wrong
    reason: "MUL by zero must keep NaN and the sign, and make infinity NaN; it is folded to the zero"
  - case: "mul/fp32/special/splat-input2/0"
    backend: "mlir"
    verdict: wrong
    reason: "MUL by zero must keep NaN and the sign, and make infinity NaN; it is folded to the zero"
  - case: "chain/negate/int8/negate/int8/0"
    backend: "mlir"
    verdict: wrong
    reason: "NEGATE must clip -128 to 127; a pair of them is folded away"
  - case: "diamond/negate/int8/negate/int8/0"
    backend: "mlir"
    verdict: wrong
    reason: "NEGATE must clip -128 to 127; a pair of them is folded away"
  - case: "diamond/negate/int16/negate/int16/0"
    backend: "mlir"
    verdict: wrong
    reason: "NEGATE must clip -32768 to 32767; a pair of them is folded away"
  - case: "max_pool2d/bf16/special/0"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "max_pool2d/bf16/special/1"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "max_pool2d/bf16/special/2"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "max_pool2d/bf16/special/3"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "max_pool2d/bf16/special/constant/0"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "max_pool2d/fp16/special/0"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "max_pool2d/fp16/special/1"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "max_pool2d/fp16/special/2"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "max_pool2d/fp16/special/3"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "max_pool2d/fp16/special/constant/0"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "max_pool2d/fp32/special/0"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "max_pool2d/fp32/special/1"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "max_pool2d/fp32/special/2"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "max_pool2d/fp32/special/3"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "max_pool2d/fp32/special/constant/0"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_max/bf16/special/0"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_max/bf16/special/1"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_max/bf16/special/2"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_max/bf16/special/3"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_max/bf16/special/constant/0"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_max/fp16/special/0"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_max/fp16/special/1"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_max/fp16/special/2"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_max/fp16/special/3"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_max/fp16/special/constant/0"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_max/fp32/special/0"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_max/fp32/special/1"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_max/fp32/special/2"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_max/fp32/special/3"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_max/fp32/special/constant/0"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_min/bf16/special/0"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_min/bf16/special/1"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_min/bf16/special/2"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_min/bf16/special/3"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_min/bf16/special/constant/0"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_min/fp16/special/0"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_min/fp16/special/1"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_min/fp16/special/2"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_min/fp16/special/3"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_min/fp16/special/constant/0"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_min/fp32/special/0"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_min/fp32/special/1"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_min/fp32/special/2"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_min/fp32/special/3"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_min/fp32/special/constant/0"
    backend: "mlir"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "argmax/bf16-int32/special/0"
    backend: "mlir"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/bf16-int32/special/1"
    backend: "mlir"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/bf16-int32/special/2"
    backend: "mlir"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/bf16-int32/special/3"
    backend: "mlir"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/bf16-int32/special/constant/0"
    backend: "mlir"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/fp16-int32/special/0"
    backend: "mlir"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/fp16-int32/special/1"
    backend: "mlir"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/fp16-int32/special/2"
    backend: "mlir"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/fp16-int32/special/3"
    backend: "mlir"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/fp16-int32/special/constant/0"
    backend: "mlir"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/fp32-int32/special/0"
    backend: "mlir"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/fp32-int32/special/1"
    backend: "mlir"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/fp32-int32/special/2"
    backend: "mlir"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/fp32-int32/special/3"
    backend: "mlir"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/fp32-int32/special/constant/0"
    backend: "mlir"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/fp8e4m3-int32/special/1"
    backend: "mlir"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/fp8e4m3-int32/special/3"
    backend: "mlir"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/fp8e5m2-int32/special/0"
    backend: "mlir"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/fp8e5m2-int32/special/1"
    backend: "mlir"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/fp8e5m2-int32/special/2"
    backend: "mlir"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/fp8e5m2-int32/special/3"
    backend: "mlir"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/fp8e5m2-int32/special/constant/0"
    backend: "mlir"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "cast/int32-bf16/ties/*"
    backend: "mlir"
    verdict: wrong
    reason: "CAST must be within 0.5 ulp; INT32 is rounded to FP32 and again to BF16"
  - case: "rfft2d/fp32/dot-0/0"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/dot-1/0"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/dot-2/0"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/dot-3/0"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/dot-4/0"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/dot-5/0"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/random/0"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/random/1"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/random/2"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/random/3"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/random/4"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/random/5"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/random/6"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/random/7"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/random/8"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/random/9"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/random/splat/0"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/random/vector/0"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/random/vector/1"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/random/vector/2"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/random/vector/3"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/random/vector/4"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/small/0"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/special/0"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/special/1"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/special/2"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/special/3"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/special/constant/0"
    backend: "mlir"
    verdict: wrong
    reason: "RFFT2D has no terms in the four imaginary outputs that are always zero; sin(pi) leaves a residue there"
  - case: "rfft2d/fp32/random/constant/0"
    backend: "mlir"
    verdict: wrong
    reason: "with local_bound, a term whose coefficient is 0 adds nothing to the dot-product bound; an FP32 angle makes the coefficient about 1e-7"
  - case: "transpose_conv2d/bf16.acc-fp32/special/3"
    backend: "mlir"
    verdict: wrong
    reason: "TRANSPOSE_CONV2D has no products beyond its kernel; the kernel is padded with zeros, which meet infinite or NaN inputs"
  - case: "transpose_conv2d/bf16.acc-fp32/special/constant-weight/0"
    backend: "mlir"
    verdict: wrong
    reason: "TRANSPOSE_CONV2D has no products beyond its kernel; the kernel is padded with zeros, which meet infinite or NaN inputs"
  - case: "transpose_conv2d/fp16.acc-fp32/special/constant/0"
    backend: "mlir"
    verdict: wrong
    reason: "TRANSPOSE_CONV2D has no products beyond its kernel; the kernel is padded with zeros, which meet infinite or NaN inputs"
  - case: "transpose_conv2d/fp16/special/constant-input/0"
    backend: "mlir"
    verdict: wrong
    reason: "TRANSPOSE_CONV2D has no products beyond its kernel; the kernel is padded with zeros, which meet infinite or NaN inputs"
  - case: "transpose_conv2d/fp16/special/constant-weight/0"
    backend: "mlir"
    verdict: wrong
    reason: "TRANSPOSE_CONV2D has no products beyond its kernel; the kernel is padded with zeros, which meet infinite or NaN inputs"
  - case: "transpose_conv2d/fp32/special/constant-weight/0"
    backend: "mlir"
    verdict: wrong
    reason: "TRANSPOSE_CONV2D has no products beyond its kernel; the kernel is padded with zeros, which meet infinite or NaN inputs"
  - case: "transpose_conv2d/fp8e4m3-fp16/special/constant-bias/0"
    backend: "mlir"
    verdict: wrong
    reason: "TRANSPOSE_CONV2D has no products beyond its kernel; the kernel is padded with zeros, which meet infinite or NaN inputs"
  - case: "transpose_conv2d/fp8e4m3-fp16/special/constant/0"
    backend: "mlir"
    verdict: wrong
    reason: "TRANSPOSE_CONV2D has no products beyond its kernel; the kernel is padded with zeros, which meet infinite or NaN inputs"
  - case: "transpose_conv2d/fp8e4m3-fp16/special/splat-weight/0"
    backend: "mlir"
    verdict: wrong
    reason: "TRANSPOSE_CONV2D has no products beyond its kernel; the kernel is padded with zeros, which meet infinite or NaN inputs"
  - case: "transpose_conv2d/fp8e5m2-fp16/special/0"
    backend: "mlir"
    verdict: wrong
    reason: "TRANSPOSE_CONV2D has no products beyond its kernel; the kernel is padded with zeros, which meet infinite or NaN inputs"
  - case: "transpose_conv2d/fp8e5m2-fp16/special/2"
    backend: "mlir"
    verdict: wrong
    reason: "TRANSPOSE_CONV2D has no products beyond its kernel; the kernel is padded with zeros, which meet infinite or NaN inputs"
  - case: "transpose_conv2d/fp8e5m2-fp16/special/constant-bias/0"
    backend: "mlir"
    verdict: wrong
    reason: "TRANSPOSE_CONV2D has no products beyond its kernel; the kernel is padded with zeros, which meet infinite or NaN inputs"
  - case: "cond_if/bf16/small/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/bf16/small/6"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/bf16/small/7"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/bf16/small/vector/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/bf16/small/vector/3"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/fp16/small/7"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/fp16/small/vector/3"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/fp32/small/3"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/fp32/small/6"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/fp32/small/vector/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/fp32/small/vector/3"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/int32/random/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/int32/random/3"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/int32/random/6"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/int32/random/7"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/int32/random/vector/3"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/int8/random/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/int8/random/3"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/int8/random/6"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/int8/random/7"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/int8/random/vector/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/int8/random/vector/3"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/bf16/small/3"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/bf16/small/6"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/bf16/small/vector/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/bf16/small/vector/3"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/fp16/small/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/fp16/small/6"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/fp16/small/7"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/fp16/small/vector/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/fp16/small/vector/3"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/fp32/small/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/fp32/small/3"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/fp32/small/6"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/fp32/small/7"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/fp32/small/vector/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/fp32/small/vector/3"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/int32/random/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/int32/random/3"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/int32/random/7"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/int32/random/vector/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/int32/random/vector/3"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/int8/random/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/int8/random/3"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/int8/random/6"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/int8/random/7"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/int8/random/vector/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/int8/random/vector/3"
    backend: "mlir"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "chain/cond_if/bf16/cond_if/bf16/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "chain/cond_if/bf16/transpose/bf16/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "chain/cond_if/int32/cast/int32-bf16/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "chain/cond_if/int8/cond_if/int8/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "chain/cond_if/int8/transpose/int8/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "chain/while_loop/bf16/cast/bf16-int8/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "chain/while_loop/bf16/while_loop/bf16/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "chain/while_loop/fp16/add/fp16/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "chain/while_loop/fp16/transpose/fp16/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "chain/while_loop/fp32/add/fp32/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "chain/while_loop/fp32/cast/fp32-int8/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "chain/while_loop/int32/while_loop/int32/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/bf16/small/3"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/bf16/small/8"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/bf16/small/at-level/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/bf16/small/at-level/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/bf16/small/vector/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/fp16/small/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/fp16/small/3"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/fp16/small/6"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/fp16/small/at-level/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/fp16/small/at-level/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/fp16/small/vector/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/fp32/small/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/fp32/small/7"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/fp32/small/9"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/fp32/small/at-level/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/fp32/small/at-level/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/int32/random/at-level/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/int32/random/at-level/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/int32/random/vector/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/int32/small/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/int8/random/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/int8/random/at-level/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/int8/random/at-level/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "diamond/cond_if/bf16/cond_if/bf16/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "diamond/cond_if/fp16/cond_if/fp16/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "diamond/cond_if/fp32/cond_if/fp32/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "diamond/while_loop/int32/while_loop/int32/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "while_loop/bf16/small/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "while_loop/bf16/small/7"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "while_loop/bf16/small/at-level/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "while_loop/bf16/small/at-level/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "while_loop/fp16/small/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "while_loop/fp16/small/3"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "while_loop/fp16/small/at-level/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "while_loop/fp16/small/at-level/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "while_loop/fp16/small/splat/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "while_loop/fp32/small/at-level/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "while_loop/fp32/small/at-level/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "while_loop/int32/random/6"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "while_loop/int32/random/8"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "while_loop/int32/random/at-level/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "while_loop/int32/random/at-level/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "while_loop/int32/random/vector/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "while_loop/int32/small/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "while_loop/int8/random/5"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "while_loop/int8/random/at-level/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "while_loop/int8/random/at-level/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "while_loop/int8/random/constant/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "chain/max_pool2d/fp8*"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-FP8E4M3 and EXT-FP8E5M2 include MAX_POOL2D; it is not lowered"
  - case: "chain/pad/fp8e4m3/max_pool2d/fp8e4m3/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-FP8E4M3 and EXT-FP8E5M2 include MAX_POOL2D; it is not lowered"
  - case: "chain/pad/fp8e4m3/max_pool2d/fp8e4m3/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-FP8E4M3 and EXT-FP8E5M2 include MAX_POOL2D; it is not lowered"
  - case: "chain/pad/fp8e5m2/max_pool2d/fp8e5m2/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-FP8E4M3 and EXT-FP8E5M2 include MAX_POOL2D; it is not lowered"
  - case: "chain/pad/fp8e5m2/max_pool2d/fp8e5m2/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-FP8E4M3 and EXT-FP8E5M2 include MAX_POOL2D; it is not lowered"
  - case: "diamond/max_pool2d/fp8e4m3/max_pool2d/fp8e4m3/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-FP8E4M3 and EXT-FP8E5M2 include MAX_POOL2D; it is not lowered"
  - case: "diamond/max_pool2d/fp8e5m2/max_pool2d/fp8e5m2/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-FP8E4M3 and EXT-FP8E5M2 include MAX_POOL2D; it is not lowered"
  - case: "max_pool2d/fp8*"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-FP8E4M3 and EXT-FP8E5M2 include MAX_POOL2D; it is not lowered"
  - case: "avg_pool2d/*/dynamic/*"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-DYNAMIC allows run-time zero points; only constant ones are lowered"
  - case: "conv2d/*/dynamic/*"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-DYNAMIC allows run-time zero points; only constant ones are lowered"
  - case: "conv3d/*/dynamic/*"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-DYNAMIC allows run-time zero points; only constant ones are lowered"
  - case: "depthwise_conv2d/*/dynamic/*"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-DYNAMIC allows run-time zero points; only constant ones are lowered"
  - case: "matmul/*/dynamic/*"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-DYNAMIC allows run-time zero points; only constant ones are lowered"
  - case: "transpose_conv2d/*/dynamic/*"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-DYNAMIC allows run-time zero points; only constant ones are lowered"
  - case: "mul/bf16/random/dynamic/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-DYNAMIC allows a run-time zero point or shift; it is lowered as if it had the rank of the input"
  - case: "mul/fp32/random/dynamic/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-DYNAMIC allows a run-time zero point or shift; it is lowered as if it had the rank of the input"
  - case: "mul/int16-int32/random/dynamic/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-DYNAMIC allows a run-time zero point or shift; it is lowered as if it had the rank of the input"
  - case: "mul/int16-int32/random/dynamic/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-DYNAMIC allows a run-time zero point or shift; it is lowered as if it had the rank of the input"
  - case: "negate/bf16/random/dynamic/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-DYNAMIC allows a run-time zero point or shift; it is lowered as if it had the rank of the input"
  - case: "negate/bf16/random/dynamic/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-DYNAMIC allows a run-time zero point or shift; it is lowered as if it had the rank of the input"
  - case: "negate/fp16/random/dynamic/2"
    backend: "mlir"
    verdict: crash
    reason: "EXT-DYNAMIC allows a run-time zero point or shift; it is lowered as if it had the rank of the input"
  - case: "negate/fp32/random/dynamic/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-DYNAMIC allows a run-time zero point or shift; it is lowered as if it had the rank of the input"
  - case: "negate/int16/random/dynamic/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-DYNAMIC allows a run-time zero point or shift; it is lowered as if it had the rank of the input"
  - case: "negate/int16/random/dynamic/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-DYNAMIC allows a run-time zero point or shift; it is lowered as if it had the rank of the input"
  - case: "negate/int32/random/dynamic/2"
    backend: "mlir"
    verdict: crash
    reason: "EXT-DYNAMIC allows a run-time zero point or shift; it is lowered as if it had the rank of the input"
  - case: "negate/int8/random/dynamic/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-DYNAMIC allows a run-time zero point or shift; it is lowered as if it had the rank of the input"
  - case: "chain/depthwise_conv2d/fp8e5m2-fp16/cast/fp16-int16/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "DEPTHWISE_CONV2D may pad a 1x1 kernel; its decomposition makes a PAD of mixed types"
  - case: "chain/depthwise_conv2d/int16xint8-int48/rescale/int48-int8/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "DEPTHWISE_CONV2D may pad a 1x1 kernel; its decomposition makes a PAD of mixed types"
  - case: "depthwise_conv2d/fp8e4m3-fp16/random/5"
    backend: "mlir"
    verdict: refused-legal
    reason: "DEPTHWISE_CONV2D may pad a 1x1 kernel; its decomposition makes a PAD of mixed types"
  - case: "depthwise_conv2d/fp8e4m3-fp16/random/at-level/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "DEPTHWISE_CONV2D may pad a 1x1 kernel; its decomposition makes a PAD of mixed types"
  - case: "depthwise_conv2d/fp8e4m3-fp16/random/beyond-level/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "DEPTHWISE_CONV2D may pad a 1x1 kernel; its decomposition makes a PAD of mixed types"
  - case: "depthwise_conv2d/fp8e4m3-fp16/random/constant-input/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "DEPTHWISE_CONV2D may pad a 1x1 kernel; its decomposition makes a PAD of mixed types"
  - case: "depthwise_conv2d/fp8e4m3-fp16/random/constant/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "DEPTHWISE_CONV2D may pad a 1x1 kernel; its decomposition makes a PAD of mixed types"
  - case: "depthwise_conv2d/fp8e4m3-fp16/random/vector/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "DEPTHWISE_CONV2D may pad a 1x1 kernel; its decomposition makes a PAD of mixed types"
  - case: "depthwise_conv2d/fp8e5m2-fp16/random/at-level/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "DEPTHWISE_CONV2D may pad a 1x1 kernel; its decomposition makes a PAD of mixed types"
  - case: "depthwise_conv2d/fp8e5m2-fp16/random/beyond-level/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "DEPTHWISE_CONV2D may pad a 1x1 kernel; its decomposition makes a PAD of mixed types"
  - case: "depthwise_conv2d/fp8e5m2-fp16/special/constant-bias/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "DEPTHWISE_CONV2D may pad a 1x1 kernel; its decomposition makes a PAD of mixed types"
  - case: "depthwise_conv2d/fp8e5m2-fp16/special/splat-bias/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "DEPTHWISE_CONV2D may pad a 1x1 kernel; its decomposition makes a PAD of mixed types"
  - case: "depthwise_conv2d/int16xint8-int48/random/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "DEPTHWISE_CONV2D may pad a 1x1 kernel; its decomposition makes a PAD of mixed types"
  - case: "depthwise_conv2d/int16xint8-int48/random/at-level/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "DEPTHWISE_CONV2D may pad a 1x1 kernel; its decomposition makes a PAD of mixed types"
  - case: "depthwise_conv2d/int16xint8-int48/random/beyond-level/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "DEPTHWISE_CONV2D may pad a 1x1 kernel; its decomposition makes a PAD of mixed types"
  - case: "depthwise_conv2d/int8-int32/random/at-level/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "DEPTHWISE_CONV2D may pad a 1x1 kernel; its decomposition makes a PAD of mixed types"
  - case: "depthwise_conv2d/int8-int32/random/beyond-level/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "DEPTHWISE_CONV2D may pad a 1x1 kernel; its decomposition makes a PAD of mixed types"
  - case: "depthwise_conv2d/int8-int32/random/splat-input/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "DEPTHWISE_CONV2D may pad a 1x1 kernel; its decomposition makes a PAD of mixed types"
  - case: "depthwise_conv2d/int8-int32/special/constant-bias/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "DEPTHWISE_CONV2D may pad a 1x1 kernel; its decomposition makes a PAD of mixed types"
  - case: "depthwise_conv2d/int8xint4-int32/random/at-level/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "DEPTHWISE_CONV2D may pad a 1x1 kernel; its decomposition makes a PAD of mixed types"
  - case: "depthwise_conv2d/int8xint4-int32/random/beyond-level/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "DEPTHWISE_CONV2D may pad a 1x1 kernel; its decomposition makes a PAD of mixed types"
  - case: "depthwise_conv2d/int8xint4-int32/random/constant/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "DEPTHWISE_CONV2D may pad a 1x1 kernel; its decomposition makes a PAD of mixed types"
  - case: "chain/transpose_conv2d/int16xint8-int48/rescale/int48-int32/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "chain/transpose_conv2d/int16xint8-int48/rescale/int48-int32/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "chain/transpose_conv2d/int8xint4-int32/add/int32/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "chain/transpose_conv2d/int8xint4-int32/cast/int32-bf16/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "chain/transpose_conv2d/int8xint4-int32/cast/int32-bool/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "chain/transpose_conv2d/int8xint4-int32/cast/int32-int16/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "chain/transpose_conv2d/int8xint4-int32/rescale/int32-int16.double/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "chain/transpose_conv2d/int8xint4-int32/rescale/int32-int16.double/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "chain/transpose_conv2d/int8xint4-int32/rescale/int32-int8.double/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "chain/transpose_conv2d/int8xint4-int32/rescale/int32-int8/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "chain/transpose_conv2d/int8xint4-int32/rescale/int32.double/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "chain/transpose_conv2d/int8xint4-int32/rescale/int32/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "chain/transpose_conv2d/int8xint4-int32/rescale/int32/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "chain/transpose_conv2d/int8xint4-int32/transpose/int32/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int16xint8-int48/random/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int16xint8-int48/random/4"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int16xint8-int48/random/7"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int16xint8-int48/random/8"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int16xint8-int48/random/9"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int16xint8-int48/random/at-level/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int16xint8-int48/random/beyond-level/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int16xint8-int48/random/constant-weight/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int16xint8-int48/random/splat-input/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int16xint8-int48/random/splat-weight/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int16xint8-int48/random/vector/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int16xint8-int48/random/vector/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int16xint8-int48/random/vector/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int16xint8-int48/small/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int16xint8-int48/special/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int16xint8-int48/special/splat-bias/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int16xint8-int48/special/splat/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int8xint4-int32/random/1"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int8xint4-int32/random/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int8xint4-int32/random/3"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int8xint4-int32/random/4"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int8xint4-int32/random/5"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int8xint4-int32/random/7"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int8xint4-int32/random/8"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int8xint4-int32/random/9"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int8xint4-int32/random/at-level/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int8xint4-int32/random/beyond-level/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int8xint4-int32/random/constant-bias/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int8xint4-int32/random/constant-input/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int8xint4-int32/random/splat-bias/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int8xint4-int32/random/splat/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int8xint4-int32/random/vector/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int8xint4-int32/random/vector/2"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int8xint4-int32/small/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int8xint4-int32/special/3"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int8xint4-int32/special/constant-weight/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int8xint4-int32/special/splat-weight/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "transpose_conv2d/int8xint4-int32/special/splat/0"
    backend: "mlir"
    verdict: refused-legal
    reason: "TRANSPOSE_CONV2D may have weights of another type; its decomposition for strides makes a PAD of mixed types"
  - case: "resize/int16-int48/random/8"
    backend: "mlir"
    verdict: refused-legal
    reason: "EXT-INT16 includes bilinear RESIZE of a 1x1 image; its lowering multiplies mixed types"
  - case: "error/const/int4-range/0"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "CONST has ERROR_IF(value < -7 || value > 7), which is not checked"
  - case: "error/const/int4-range/1"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "CONST has ERROR_IF(value < -7 || value > 7), which is not checked"
  - case: "error/const/int4-range/2"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "CONST has ERROR_IF(value < -7 || value > 7), which is not checked"
  - case: "error/conv2d/output-shape/0"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "CONV2D has ERROR_IF(wrong output shape), which is not checked"
  - case: "error/conv2d/output-shape/2"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "CONV2D has ERROR_IF(wrong output shape), which is not checked"
  - case: "error/conv2d/sizes-disagree/0"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "CONV2D has ERROR_IF(sizes disagree), which is not checked"
  - case: "error/conv2d/sizes-disagree/1"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "CONV2D has ERROR_IF(sizes disagree), which is not checked"
  - case: "error/conv2d/sizes-disagree/2"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "CONV2D has ERROR_IF(sizes disagree), which is not checked"
  - case: "error/conv3d/sizes-disagree/0"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "CONV3D has ERROR_IF(sizes disagree), which is not checked"
  - case: "error/conv3d/sizes-disagree/2"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "CONV3D has ERROR_IF(sizes disagree), which is not checked"
  - case: "error/depthwise_conv2d/output-shape/1"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "DEPTHWISE_CONV2D has ERROR_IF(wrong output shape), which is not checked"
  - case: "error/depthwise_conv2d/output-shape/2"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "DEPTHWISE_CONV2D has ERROR_IF(wrong output shape), which is not checked"
  - case: "error/depthwise_conv2d/sizes-disagree/0"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "DEPTHWISE_CONV2D has ERROR_IF(sizes disagree), which is not checked"
  - case: "error/depthwise_conv2d/sizes-disagree/2"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "DEPTHWISE_CONV2D has ERROR_IF(sizes disagree), which is not checked"
  - case: "error/identity/output-shape/0"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "IDENTITY has ERROR_IF(wrong output shape), which is not checked"
  - case: "error/identity/output-shape/1"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "IDENTITY has ERROR_IF(wrong output shape), which is not checked"
  - case: "error/identity/output-shape/2"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "IDENTITY has ERROR_IF(wrong output shape), which is not checked"
  - case: "error/matmul/output-shape/2"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "MATMUL has ERROR_IF(wrong output shape), which is not checked"
  - case: "error/matmul/sizes-disagree/0"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "MATMUL has ERROR_IF(sizes disagree), which is not checked"
  - case: "error/matmul/sizes-disagree/1"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "MATMUL has ERROR_IF(sizes disagree), which is not checked"
  - case: "error/matmul/sizes-disagree/2"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "MATMUL has ERROR_IF(sizes disagree), which is not checked"
  - case: "error/max_pool2d/output-shape/1"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "MAX_POOL2D has ERROR_IF(wrong output shape), which is not checked"
  - case: "error/mul/output-shape/0"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "MUL has ERROR_IF(wrong output shape), which is not checked"
  - case: "error/mul/output-shape/2"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "MUL has ERROR_IF(wrong output shape), which is not checked"
  - case: "error/rescale/output-shape/0"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "RESCALE has ERROR_IF(wrong output shape), which is not checked"
  - case: "error/resize/mode/0"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "RESIZE has ERROR_IF(widens != bilinear), which is not checked"
  - case: "error/resize/mode/1"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "RESIZE has ERROR_IF(widens != bilinear), which is not checked"
  - case: "error/resize/mode/2"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "RESIZE has ERROR_IF(widens != bilinear), which is not checked"
  - case: "error/resize/output-shape/2"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "RESIZE has ERROR_IF(wrong output shape), which is not checked"
  - case: "error/reverse/output-shape/0"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "REVERSE has ERROR_IF(wrong output shape), which is not checked"
  - case: "error/reverse/output-shape/2"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "REVERSE has ERROR_IF(wrong output shape), which is not checked"
  - case: "error/slice/end/0"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "SLICE has ERROR_IF(start + size > input_size), which is not checked"
  - case: "error/slice/end/1"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "SLICE has ERROR_IF(start + size > input_size), which is not checked"
  - case: "error/slice/end/2"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "SLICE has ERROR_IF(start + size > input_size), which is not checked"
  - case: "error/slice/output-shape/0"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "SLICE has ERROR_IF(wrong output shape), which is not checked"
  - case: "error/slice/size/0"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "SLICE has ERROR_IF(size <= 0), which is not checked"
  - case: "error/slice/size/1"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "SLICE has ERROR_IF(size <= 0), which is not checked"
  - case: "error/slice/size/2"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "SLICE has ERROR_IF(size <= 0), which is not checked"
  - case: "error/slice/start/0"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "SLICE has ERROR_IF(start < 0), which is not checked"
  - case: "error/slice/start/1"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "SLICE has ERROR_IF(start < 0), which is not checked"
  - case: "error/slice/start/2"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "SLICE has ERROR_IF(start < 0), which is not checked"
  - case: "error/tile/output-shape/0"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "TILE has ERROR_IF(wrong output shape), which is not checked"
  - case: "error/transpose_conv2d/sizes-disagree/0"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "TRANSPOSE_CONV2D has ERROR_IF(sizes disagree), which is not checked"
  - case: "error/transpose_conv2d/sizes-disagree/1"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "TRANSPOSE_CONV2D has ERROR_IF(sizes disagree), which is not checked"
  - case: "error/transpose_conv2d/sizes-disagree/2"
    backend: "mlir"
    verdict: accepted-illegal
    reason: "TRANSPOSE_CONV2D has ERROR_IF(sizes disagree), which is not checked"
