// Operands for `mma` of ptx.cuh in fp16: a left one is a uint4, a right one or a product a uint2.
#pragma once

#include "access.cuh"

namespace kernels::resampling {

__device__ __forceinline__ __half2 as_pair(unsigned bits) { return from_bits<__half2>(bits); }

// Two products as a left operand.
__device__ __forceinline__ uint4 side_by_side(uint2 left, uint2 right) {
  return {left.x, left.y, right.x, right.y};
}

__device__ __forceinline__ uint2 rounded(uint2 product) { return product; }

__device__ __forceinline__ uint2 rounded(float4 product) {
  return {to_bits(__floats2half2_rn(product.x, product.y)),
          to_bits(__floats2half2_rn(product.z, product.w))};
}

__device__ __forceinline__ float4 widened(uint2 product) {
  const float2 upper = __half22float2(as_pair(product.x));
  const float2 lower = __half22float2(as_pair(product.y));
  return {upper.x, upper.y, lower.x, lower.y};
}

// The cheapest product that is summed in fp32 or so, and rounded no earlier than its end. Hopper
// does that for an fp16 result too; other GPUs may round half-way along the 16 terms.
#if __CUDA_ARCH__ == 900
using ExactProduct = uint2;
#else
using ExactProduct = float4;
#endif

__device__ __forceinline__ ExactProduct negated(uint2 product) {
  const uint2 negative = {product.x ^ 0x80008000u, product.y ^ 0x80008000u};
#if __CUDA_ARCH__ == 900
  return negative;
#else
  return widened(negative);
#endif
}

// `weight(row, column)` as a left operand.
template <typename Weight>
__device__ uint4 left_operand(Weight weight) {
  const int g = threadIdx.x % kWarpSize / 4, t = threadIdx.x % 4;
  const auto pair = [&](int row, int column) {
    return to_bits(__floats2half2_rn(weight(row, column), weight(row, column + 1)));
  };
  return {pair(g, 2 * t), pair(g + 8, 2 * t), pair(g, 2 * t + 8), pair(g + 8, 2 * t + 8)};
}

}  // namespace kernels::resampling
