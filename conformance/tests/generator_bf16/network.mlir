// Written by scripts/make-generator-cases, with a golden from NumPy.
func.func @main(
    %arg0: tensor<1x8x8x3xbf16> {tosa.tensor_name = "image"},
    %arg1: tensor<1x1x16xbf16> {tosa.tensor_name = "style"},
    %arg2: tensor<8x3x3x3xbf16> {tosa.tensor_name = "stem.weight"},
    %arg3: tensor<8xbf16> {tosa.tensor_name = "stem.bias"},
    %arg4: tensor<12x8x3x3xbf16> {tosa.tensor_name = "down.weight"},
    %arg5: tensor<12xbf16> {tosa.tensor_name = "down.bias"},
    %arg6: tensor<12x12x3x3xbf16> {tosa.tensor_name = "block.conv.weight"},
    %arg7: tensor<12xbf16> {tosa.tensor_name = "block.conv.bias"},
    %arg8: tensor<24x16xbf16> {tosa.tensor_name = "block.style.weight"},
    %arg9: tensor<24xbf16> {tosa.tensor_name = "block.style.bias"},
    %arg10: tensor<8x12x3x3xbf16> {tosa.tensor_name = "up.weight"},
    %arg11: tensor<8xbf16> {tosa.tensor_name = "up.bias"},
    %arg12: tensor<3x8x3x3xbf16> {tosa.tensor_name = "head.weight"},
    %arg13: tensor<3xbf16> {tosa.tensor_name = "head.bias"}
) -> (tensor<1x8x8x3xbf16> {tosa.tensor_name = "y"}) {
  %0 = tosa.transpose %arg2 {perms = array<i32: 0, 2, 3, 1>} : (tensor<8x3x3x3xbf16>) -> tensor<8x3x3x3xbf16>
  %1 = "tosa.const_shape"() <{values = dense<[0, 1, 0, 0]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %2 = "tosa.const_shape"() <{values = dense<[1, 1, 8, 3]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %3 = tosa.slice %arg0, %1, %2 : (tensor<1x8x8x3xbf16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x8x3xbf16>
  %4 = "tosa.const_shape"() <{values = dense<[0, 6, 0, 0]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %5 = tosa.slice %arg0, %4, %2 : (tensor<1x8x8x3xbf16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x8x3xbf16>
  %6 = tosa.concat %3, %arg0, %5 {axis = 1 : i32} : (tensor<1x1x8x3xbf16>, tensor<1x8x8x3xbf16>, tensor<1x1x8x3xbf16>) -> tensor<1x10x8x3xbf16>
  %7 = "tosa.const_shape"() <{values = dense<[0, 0, 1, 0]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %8 = "tosa.const_shape"() <{values = dense<[1, 10, 1, 3]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %9 = tosa.slice %6, %7, %8 : (tensor<1x10x8x3xbf16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x10x1x3xbf16>
  %10 = "tosa.const_shape"() <{values = dense<[0, 0, 6, 0]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %11 = tosa.slice %6, %10, %8 : (tensor<1x10x8x3xbf16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x10x1x3xbf16>
  %12 = tosa.concat %9, %6, %11 {axis = 2 : i32} : (tensor<1x10x1x3xbf16>, tensor<1x10x8x3xbf16>, tensor<1x10x1x3xbf16>) -> tensor<1x10x10x3xbf16>
  %13 = "tosa.const"() <{values = dense<0.0> : tensor<1xbf16>}> : () -> tensor<1xbf16>
  %14 = tosa.conv2d %12, %0, %arg3, %13, %13 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x10x10x3xbf16>, tensor<8x3x3x3xbf16>, tensor<8xbf16>, tensor<1xbf16>, tensor<1xbf16>) -> tensor<1x8x8x8xbf16>
  %15 = "tosa.const"() <{values = dense<0.25> : tensor<1x1x1x1xbf16>}> : () -> tensor<1x1x1x1xbf16>
  %16 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %17 = tosa.mul %14, %15, %16 : (tensor<1x8x8x8xbf16>, tensor<1x1x1x1xbf16>, tensor<1xi8>) -> tensor<1x8x8x8xbf16>
  %18 = tosa.maximum %14, %17 : (tensor<1x8x8x8xbf16>, tensor<1x8x8x8xbf16>) -> tensor<1x8x8x8xbf16>
  %19 = tosa.transpose %arg4 {perms = array<i32: 0, 2, 3, 1>} : (tensor<12x8x3x3xbf16>) -> tensor<12x3x3x8xbf16>
  %20 = tosa.conv2d %18, %19, %arg5, %13, %13 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 0, 1, 0>, stride = array<i64: 2, 2>} : (tensor<1x8x8x8xbf16>, tensor<12x3x3x8xbf16>, tensor<12xbf16>, tensor<1xbf16>, tensor<1xbf16>) -> tensor<1x4x4x12xbf16>
  %21 = tosa.mul %20, %15, %16 : (tensor<1x4x4x12xbf16>, tensor<1x1x1x1xbf16>, tensor<1xi8>) -> tensor<1x4x4x12xbf16>
  %22 = tosa.maximum %20, %21 : (tensor<1x4x4x12xbf16>, tensor<1x4x4x12xbf16>) -> tensor<1x4x4x12xbf16>
  %23 = tosa.transpose %arg6 {perms = array<i32: 0, 2, 3, 1>} : (tensor<12x12x3x3xbf16>) -> tensor<12x3x3x12xbf16>
  %24 = "tosa.const_shape"() <{values = dense<[1, 1, 4, 12]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %25 = tosa.slice %22, %1, %24 : (tensor<1x4x4x12xbf16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x4x12xbf16>
  %26 = "tosa.const_shape"() <{values = dense<[0, 2, 0, 0]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %27 = tosa.slice %22, %26, %24 : (tensor<1x4x4x12xbf16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x4x12xbf16>
  %28 = tosa.concat %25, %22, %27 {axis = 1 : i32} : (tensor<1x1x4x12xbf16>, tensor<1x4x4x12xbf16>, tensor<1x1x4x12xbf16>) -> tensor<1x6x4x12xbf16>
  %29 = "tosa.const_shape"() <{values = dense<[1, 6, 1, 12]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %30 = tosa.slice %28, %7, %29 : (tensor<1x6x4x12xbf16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x6x1x12xbf16>
  %31 = "tosa.const_shape"() <{values = dense<[0, 0, 2, 0]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %32 = tosa.slice %28, %31, %29 : (tensor<1x6x4x12xbf16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x6x1x12xbf16>
  %33 = tosa.concat %30, %28, %32 {axis = 2 : i32} : (tensor<1x6x1x12xbf16>, tensor<1x6x4x12xbf16>, tensor<1x6x1x12xbf16>) -> tensor<1x6x6x12xbf16>
  %34 = tosa.conv2d %33, %23, %arg7, %13, %13 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x6x6x12xbf16>, tensor<12x3x3x12xbf16>, tensor<12xbf16>, tensor<1xbf16>, tensor<1xbf16>) -> tensor<1x4x4x12xbf16>
  %35 = tosa.cast %34 : (tensor<1x4x4x12xbf16>) -> tensor<1x4x4x12xf32>
  %36 = tosa.reduce_sum %35 {axis = 1 : i32} : (tensor<1x4x4x12xf32>) -> tensor<1x1x4x12xf32>
  %37 = tosa.reduce_sum %36 {axis = 2 : i32} : (tensor<1x1x4x12xf32>) -> tensor<1x1x1x12xf32>
  %38 = "tosa.const"() <{values = dense<0.0625> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
  %39 = tosa.mul %37, %38, %16 : (tensor<1x1x1x12xf32>, tensor<1x1x1x1xf32>, tensor<1xi8>) -> tensor<1x1x1x12xf32>
  %40 = tosa.sub %35, %39 : (tensor<1x4x4x12xf32>, tensor<1x1x1x12xf32>) -> tensor<1x4x4x12xf32>
  %41 = tosa.mul %40, %40, %16 : (tensor<1x4x4x12xf32>, tensor<1x4x4x12xf32>, tensor<1xi8>) -> tensor<1x4x4x12xf32>
  %42 = tosa.reduce_sum %41 {axis = 1 : i32} : (tensor<1x4x4x12xf32>) -> tensor<1x1x4x12xf32>
  %43 = tosa.reduce_sum %42 {axis = 2 : i32} : (tensor<1x1x4x12xf32>) -> tensor<1x1x1x12xf32>
  %44 = tosa.mul %43, %38, %16 : (tensor<1x1x1x12xf32>, tensor<1x1x1x1xf32>, tensor<1xi8>) -> tensor<1x1x1x12xf32>
  %45 = "tosa.const"() <{values = dense<0.0009765625> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
  %46 = tosa.add %44, %45 : (tensor<1x1x1x12xf32>, tensor<1x1x1x1xf32>) -> tensor<1x1x1x12xf32>
  %47 = tosa.rsqrt %46 : (tensor<1x1x1x12xf32>) -> tensor<1x1x1x12xf32>
  %48 = tosa.mul %40, %47, %16 : (tensor<1x4x4x12xf32>, tensor<1x1x1x12xf32>, tensor<1xi8>) -> tensor<1x4x4x12xf32>
  %49 = tosa.cast %48 : (tensor<1x4x4x12xf32>) -> tensor<1x4x4x12xbf16>
  %50 = tosa.transpose %arg8 {perms = array<i32: 1, 0>} : (tensor<24x16xbf16>) -> tensor<16x24xbf16>
  %51 = "tosa.const_shape"() <{values = dense<[1, 16, 24]> : tensor<3xindex>}> : () -> !tosa.shape<3>
  %52 = tosa.reshape %50, %51 : (tensor<16x24xbf16>, !tosa.shape<3>) -> tensor<1x16x24xbf16>
  %53 = tosa.matmul %arg1, %52, %13, %13 : (tensor<1x1x16xbf16>, tensor<1x16x24xbf16>, tensor<1xbf16>, tensor<1xbf16>) -> tensor<1x1x24xf32>
  %54 = tosa.cast %53 : (tensor<1x1x24xf32>) -> tensor<1x1x24xbf16>
  %55 = "tosa.const_shape"() <{values = dense<[1, 1, 1, 24]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %56 = tosa.reshape %54, %55 : (tensor<1x1x24xbf16>, !tosa.shape<4>) -> tensor<1x1x1x24xbf16>
  %57 = tosa.reshape %arg9, %55 : (tensor<24xbf16>, !tosa.shape<4>) -> tensor<1x1x1x24xbf16>
  %58 = tosa.add %56, %57 : (tensor<1x1x1x24xbf16>, tensor<1x1x1x24xbf16>) -> tensor<1x1x1x24xbf16>
  %59 = "tosa.const_shape"() <{values = dense<[0, 0, 0, 0]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %60 = "tosa.const_shape"() <{values = dense<[1, 1, 1, 12]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %61 = tosa.slice %58, %59, %60 : (tensor<1x1x1x24xbf16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x1x12xbf16>
  %62 = tosa.mul %49, %61, %16 : (tensor<1x4x4x12xbf16>, tensor<1x1x1x12xbf16>, tensor<1xi8>) -> tensor<1x4x4x12xbf16>
  %63 = "tosa.const_shape"() <{values = dense<[0, 0, 0, 12]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %64 = tosa.slice %58, %63, %60 : (tensor<1x1x1x24xbf16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x1x12xbf16>
  %65 = tosa.add %62, %64 : (tensor<1x4x4x12xbf16>, tensor<1x1x1x12xbf16>) -> tensor<1x4x4x12xbf16>
  %66 = tosa.add %22, %65 : (tensor<1x4x4x12xbf16>, tensor<1x4x4x12xbf16>) -> tensor<1x4x4x12xbf16>
  %67 = "tosa.const_shape"() <{values = dense<[4, 2, 4, 2]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %68 = "tosa.const_shape"() <{values = dense<[-1, -1]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %69 = "tosa.const_shape"() <{values = dense<[1, 1]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %70 = tosa.resize %66, %67, %68, %69 {mode = NEAREST_NEIGHBOR} : (tensor<1x4x4x12xbf16>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x8x8x12xbf16>
  %71 = tosa.transpose %arg10 {perms = array<i32: 0, 2, 3, 1>} : (tensor<8x12x3x3xbf16>) -> tensor<8x3x3x12xbf16>
  %72 = "tosa.const_shape"() <{values = dense<[1, 1, 8, 12]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %73 = tosa.slice %70, %1, %72 : (tensor<1x8x8x12xbf16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x8x12xbf16>
  %74 = tosa.slice %70, %4, %72 : (tensor<1x8x8x12xbf16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x8x12xbf16>
  %75 = tosa.concat %73, %70, %74 {axis = 1 : i32} : (tensor<1x1x8x12xbf16>, tensor<1x8x8x12xbf16>, tensor<1x1x8x12xbf16>) -> tensor<1x10x8x12xbf16>
  %76 = "tosa.const_shape"() <{values = dense<[1, 10, 1, 12]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %77 = tosa.slice %75, %7, %76 : (tensor<1x10x8x12xbf16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x10x1x12xbf16>
  %78 = tosa.slice %75, %10, %76 : (tensor<1x10x8x12xbf16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x10x1x12xbf16>
  %79 = tosa.concat %77, %75, %78 {axis = 2 : i32} : (tensor<1x10x1x12xbf16>, tensor<1x10x8x12xbf16>, tensor<1x10x1x12xbf16>) -> tensor<1x10x10x12xbf16>
  %80 = tosa.conv2d %79, %71, %arg11, %13, %13 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x10x10x12xbf16>, tensor<8x3x3x12xbf16>, tensor<8xbf16>, tensor<1xbf16>, tensor<1xbf16>) -> tensor<1x8x8x8xbf16>
  %81 = tosa.mul %80, %15, %16 : (tensor<1x8x8x8xbf16>, tensor<1x1x1x1xbf16>, tensor<1xi8>) -> tensor<1x8x8x8xbf16>
  %82 = tosa.maximum %80, %81 : (tensor<1x8x8x8xbf16>, tensor<1x8x8x8xbf16>) -> tensor<1x8x8x8xbf16>
  %83 = tosa.transpose %arg12 {perms = array<i32: 0, 2, 3, 1>} : (tensor<3x8x3x3xbf16>) -> tensor<3x3x3x8xbf16>
  %84 = "tosa.const_shape"() <{values = dense<[1, 1, 8, 8]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %85 = tosa.slice %82, %1, %84 : (tensor<1x8x8x8xbf16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x8x8xbf16>
  %86 = tosa.slice %82, %4, %84 : (tensor<1x8x8x8xbf16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x8x8xbf16>
  %87 = tosa.concat %85, %82, %86 {axis = 1 : i32} : (tensor<1x1x8x8xbf16>, tensor<1x8x8x8xbf16>, tensor<1x1x8x8xbf16>) -> tensor<1x10x8x8xbf16>
  %88 = "tosa.const_shape"() <{values = dense<[1, 10, 1, 8]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %89 = tosa.slice %87, %7, %88 : (tensor<1x10x8x8xbf16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x10x1x8xbf16>
  %90 = tosa.slice %87, %10, %88 : (tensor<1x10x8x8xbf16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x10x1x8xbf16>
  %91 = tosa.concat %89, %87, %90 {axis = 2 : i32} : (tensor<1x10x1x8xbf16>, tensor<1x10x8x8xbf16>, tensor<1x10x1x8xbf16>) -> tensor<1x10x10x8xbf16>
  %92 = tosa.conv2d %91, %83, %arg13, %13, %13 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x10x10x8xbf16>, tensor<3x3x3x8xbf16>, tensor<3xbf16>, tensor<1xbf16>, tensor<1xbf16>) -> tensor<1x8x8x3xbf16>
  %93 = tosa.tanh %92 : (tensor<1x8x8x3xbf16>) -> tensor<1x8x8x3xbf16>
  return %93 : tensor<1x8x8x3xbf16>
}
