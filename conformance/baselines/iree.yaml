# IREE 3.14.0 on x86-64. docs/reference/adapters.md says which cases this covers.
format_version: 1
entries:
  - case: "rescale/int8-int16.double/random/dynamic/2"
    backend: "iree"
    verdict: wrong
    reason: "RESCALE must zero-extend an unsigned zero point; a run-time one is sign-extended"
  - case: "rescale/int8/random/dynamic/1"
    backend: "iree"
    verdict: wrong
    reason: "RESCALE must zero-extend an unsigned zero point; a run-time one is sign-extended"
  - case: "rescale/int8/random/dynamic/2"
    backend: "iree"
    verdict: wrong
    reason: "RESCALE must zero-extend an unsigned zero point; a run-time one is sign-extended"
  - case: "mul/int16-int32/random/splat/0"
    backend: "iree"
    verdict: wrong
    reason: "MUL must give the 32-bit product; folding two splats keeps only the input width"
  - case: "mul/int8-int32/random/splat/0"
    backend: "iree"
    verdict: wrong
    reason: "MUL must give the 32-bit product; folding two splats keeps only the input width"
  - case: "mul/bf16/special/splat-input1/0"
    backend: "iree"
    verdict: wrong
    reason: "MUL by zero must keep NaN and the sign, and make infinity NaN; it is folded to the zero"
  - case: "mul/bf16/special/splat-input2/0"
    backend: "iree"
    verdict: wrong
    reason: "MUL by zero must keep NaN and the sign, and make infinity NaN; it is folded to the zero"
  - case: "mul/fp16/special/splat-input1/0"
    backend: "iree"
    verdict: wrong
    reason: "MUL by zero must keep NaN and the sign, and make infinity NaN; it is folded to the zero"
  - case: "mul/fp16/special/splat-input2/0"
    backend: "iree"
    verdict: wrong
    reason: "MUL by zero must keep NaN and the sign, and make infinity NaN; it is folded to the zero"
  - case: "mul/fp32/special/splat-input1/0"
    backend: "iree"
    verdict: wrong
    reason: "MUL by zero must keep NaN and the sign, and make infinity NaN; it is folded to the zero"
  - case: "mul/fp32/special/splat-input2/0"
    backend: "iree"
    verdict: wrong
    reason: "MUL by zero must keep NaN and the sign, and make infinity NaN; it is folded to the zero"
  - case: "chain/negate/int8/negate/int8/0"
    backend: "iree"
    verdict: wrong
    reason: "NEGATE must clip -128 to 127; a pair of them is folded away"
  - case: "max_pool2d/bf16/special/0"
    backend: "iree"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "max_pool2d/fp16/special/0"
    backend: "iree"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "max_pool2d/fp32/special/0"
    backend: "iree"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_max/bf16/special/0"
    backend: "iree"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_max/bf16/special/1"
    backend: "iree"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_max/fp16/special/0"
    backend: "iree"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_max/fp16/special/1"
    backend: "iree"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_max/fp32/special/0"
    backend: "iree"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_max/fp32/special/1"
    backend: "iree"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_min/bf16/special/0"
    backend: "iree"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_min/bf16/special/1"
    backend: "iree"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_min/fp16/special/0"
    backend: "iree"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_min/fp16/special/1"
    backend: "iree"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_min/fp32/special/0"
    backend: "iree"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "reduce_min/fp32/special/1"
    backend: "iree"
    verdict: wrong
    reason: "a maximum or minimum must be an element of the input; the largest finite value is the start"
  - case: "argmax/bf16-int32/special/0"
    backend: "iree"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/bf16-int32/special/1"
    backend: "iree"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/fp16-int32/special/0"
    backend: "iree"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/fp16-int32/special/1"
    backend: "iree"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/fp32-int32/special/0"
    backend: "iree"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "argmax/fp32-int32/special/1"
    backend: "iree"
    verdict: wrong
    reason: "ARGMAX must find the first largest element; the search starts from the lowest finite value"
  - case: "cast/int32-bf16/ties/0"
    backend: "iree"
    verdict: wrong
    reason: "CAST must be within 0.5 ulp; INT32 is rounded to FP32 and again to BF16"
  - case: "floor/bf16/special/0"
    backend: "iree"
    verdict: wrong
    reason: "FLOOR of a negative subnormal must be -1, or -0 if flushed; it comes back unchanged"
  - case: "floor/fp32/special/0"
    backend: "iree"
    verdict: wrong
    reason: "FLOOR of a negative subnormal must be -1, or -0 if flushed; it comes back unchanged"
  - case: "sin/bf16/special/0"
    backend: "iree"
    verdict: wrong
    reason: "SIN of -0 must be -0; it gives +0"
  - case: "sin/fp16/special/0"
    backend: "iree"
    verdict: wrong
    reason: "SIN of -0 must be -0; it gives +0"
  - case: "sin/fp32/special/0"
    backend: "iree"
    verdict: wrong
    reason: "SIN of -0 must be -0; it gives +0"
  - case: "cos/bf16/special/0"
    backend: "iree"
    verdict: wrong
    reason: "COS of a large finite value must be within its bound; it gives an infinity"
  - case: "cos/fp32/special/0"
    backend: "iree"
    verdict: wrong
    reason: "COS of a large finite value must be within its bound; it gives an infinity"
  - case: "cond_if/bf16/small/2"
    backend: "iree"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/fp32/small/3"
    backend: "iree"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/int32/random/2"
    backend: "iree"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/int32/random/3"
    backend: "iree"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/int8/random/2"
    backend: "iree"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/int8/random/3"
    backend: "iree"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/bf16/small/3"
    backend: "iree"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/fp16/small/2"
    backend: "iree"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/fp32/small/2"
    backend: "iree"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/fp32/small/3"
    backend: "iree"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/int32/random/2"
    backend: "iree"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/int32/random/3"
    backend: "iree"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/int8/random/2"
    backend: "iree"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "while_loop/int8/random/3"
    backend: "iree"
    verdict: refused-legal
    reason: "a condition may have any shape of size 1; only rank 0 is lowered"
  - case: "cond_if/bf16/small/3"
    backend: "iree"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/fp16/small/2"
    backend: "iree"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/fp16/small/3"
    backend: "iree"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/fp32/small/2"
    backend: "iree"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "cond_if/int8/random/0"
    backend: "iree"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "while_loop/bf16/small/2"
    backend: "iree"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "while_loop/fp16/small/1"
    backend: "iree"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "while_loop/fp16/small/3"
    backend: "iree"
    verdict: refused-legal
    reason: "control flow may nest up to MAX_NESTING; nested control flow is not lowered"
  - case: "avg_pool2d/*/dynamic/*"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-DYNAMIC allows run-time zero points; only constant ones are lowered"
  - case: "conv2d/int8-int32/random/dynamic/0"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-DYNAMIC allows run-time zero points; only constant ones are lowered"
  - case: "conv2d/int8-int32/random/dynamic/1"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-DYNAMIC allows run-time zero points; only constant ones are lowered"
  - case: "conv2d/int8-int32/random/dynamic/2"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-DYNAMIC allows run-time zero points; only constant ones are lowered"
  - case: "matmul/*/dynamic/*"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-DYNAMIC allows run-time zero points; only constant ones are lowered"
  - case: "depthwise_conv2d/int16xint8-int48/random/1"
    backend: "iree"
    verdict: refused-legal
    reason: "DEPTHWISE_CONV2D may pad a 1x1 kernel; its decomposition makes a PAD of mixed types"
  - case: "transpose_conv2d/int16xint8-int48/random/2"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-INT16 includes strided TRANSPOSE_CONV2D; its decomposition makes a RESHAPE of INT48, which is then refused"
  - case: "transpose_conv2d/int16xint8-int48/random/constant-bias/0"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-INT16 includes strided TRANSPOSE_CONV2D; its decomposition makes a RESHAPE of INT48, which is then refused"
  - case: "transpose_conv2d/int16xint8-int48/random/constant-weight/0"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-INT16 includes strided TRANSPOSE_CONV2D; its decomposition makes a RESHAPE of INT48, which is then refused"
  - case: "transpose_conv2d/int16xint8-int48/random/constant/0"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-INT16 includes strided TRANSPOSE_CONV2D; its decomposition makes a RESHAPE of INT48, which is then refused"
  - case: "transpose_conv2d/int16xint8-int48/random/vector/0"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-INT16 includes strided TRANSPOSE_CONV2D; its decomposition makes a RESHAPE of INT48, which is then refused"
  - case: "conv2d/int16xint8-int48/accumulator/0"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-INT16 includes this sum in INT48; its lowering multiplies mixed types"
  - case: "conv2d/int16xint8-int48/accumulator/1"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-INT16 includes this sum in INT48; its lowering multiplies mixed types"
  - case: "conv2d/int16xint8-int48/random/0"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-INT16 includes this sum in INT48; its lowering multiplies mixed types"
  - case: "conv2d/int16xint8-int48/random/constant-bias/0"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-INT16 includes this sum in INT48; its lowering multiplies mixed types"
  - case: "conv2d/int16xint8-int48/random/constant-input/0"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-INT16 includes this sum in INT48; its lowering multiplies mixed types"
  - case: "conv2d/int16xint8-int48/random/constant-weight/0"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-INT16 includes this sum in INT48; its lowering multiplies mixed types"
  - case: "conv2d/int16xint8-int48/random/constant/0"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-INT16 includes this sum in INT48; its lowering multiplies mixed types"
  - case: "conv2d/int16xint8-int48/random/vector/0"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-INT16 includes this sum in INT48; its lowering multiplies mixed types"
  - case: "conv2d/int16xint8-int48/special/0"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-INT16 includes this sum in INT48; its lowering multiplies mixed types"
  - case: "depthwise_conv2d/int16xint8-int48/accumulator/1"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-INT16 includes this sum in INT48; its lowering multiplies mixed types"
  - case: "depthwise_conv2d/int16xint8-int48/random/0"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-INT16 includes this sum in INT48; its lowering multiplies mixed types"
  - case: "depthwise_conv2d/int16xint8-int48/random/constant-weight/0"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-INT16 includes this sum in INT48; its lowering multiplies mixed types"
  - case: "depthwise_conv2d/int16xint8-int48/random/vector/0"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-INT16 includes this sum in INT48; its lowering multiplies mixed types"
  - case: "transpose_conv2d/int16xint8-int48/accumulator/0"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-INT16 includes this sum in INT48; its lowering multiplies mixed types"
  - case: "transpose_conv2d/int16xint8-int48/accumulator/1"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-INT16 includes this sum in INT48; its lowering multiplies mixed types"
  - case: "transpose_conv2d/int16xint8-int48/random/0"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-INT16 includes this sum in INT48; its lowering multiplies mixed types"
  - case: "transpose_conv2d/int16xint8-int48/random/constant-input/0"
    backend: "iree"
    verdict: refused-legal
    reason: "EXT-INT16 includes this sum in INT48; its lowering multiplies mixed types"
