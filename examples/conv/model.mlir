// A quantized 3x3 convolution with a ReLU: an edge detector and a blur.
func.func @main(%image: tensor<1x4x4x1xi8> {tosa.tensor_name = "image"})
    -> (tensor<1x4x4x2xi8> {tosa.tensor_name = "features"}) {
  %weights = "tosa.const"() <{values = dense<[
      [[[-1], [0], [1]], [[-2], [0], [2]], [[-1], [0], [1]]],
      [[[1], [2], [1]], [[2], [4], [2]], [[1], [2], [1]]]]> : tensor<2x3x3x1xi8>}>
      : () -> tensor<2x3x3x1xi8>
  %bias = "tosa.const"() <{values = dense<[0, 8]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %image_zp = "tosa.const"() <{values = dense<-128> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.conv2d %image, %weights, %bias, %image_zp, %zero {
      acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>,
      stride = array<i64: 1, 1>}
      : (tensor<1x4x4x1xi8>, tensor<2x3x3x1xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>)
      -> tensor<1x4x4x2xi32>

  // 2^30 / 2^35 divides by 32.
  %multiplier = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<35> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums_zp = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %scaled = tosa.rescale %sums, %multiplier, %shift, %sums_zp, %zero {
      input_unsigned = false, output_unsigned = false, per_channel = false,
      rounding_mode = SINGLE_ROUND, scale32 = true}
      : (tensor<1x4x4x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>)
      -> tensor<1x4x4x2xi8>
  %features = tosa.clamp %scaled {min_val = 0 : i8, max_val = 127 : i8}
      : (tensor<1x4x4x2xi8>) -> tensor<1x4x4x2xi8>
  return %features : tensor<1x4x4x2xi8>
}
