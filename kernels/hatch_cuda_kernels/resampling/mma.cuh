// Products of fp16 matrices on the tensor cores, a warp at a time.
#pragma once

#include "access.cuh"

namespace kernels::resampling {

// Operands of mma.m16n8k16. Lane 4g + t holds pairs of neighbours, at columns 2t and 2t + 1:
//   left (uint4):    row g, row g + 8, then the same 8 columns further
//   right (uint2):   transposed, row g, then the same 8 columns further
//   product (uint2): row g, row g + 8
__device__ __forceinline__ uint2 mma(uint4 a, uint2 b, uint2 c = {}) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%8,%9};"
      : "=r"(c.x), "=r"(c.y)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y), "r"(c.x), "r"(c.y));
#else
  asm("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3}, {%6}, {%0,%1};"
      "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%4,%5}, {%7}, {%0,%1};"
      : "+&r"(c.x), "+&r"(c.y)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
#endif
  return c;
}

__device__ __forceinline__ float4 mma(uint4 a, uint2 b, float4 c) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(c.x), "+f"(c.y), "+f"(c.z), "+f"(c.w)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
#else
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%4,%5}, {%8}, {%0,%1,%2,%3};"
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%6,%7}, {%9}, {%0,%1,%2,%3};"
      : "+f"(c.x), "+f"(c.y), "+f"(c.z), "+f"(c.w)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
#endif
  return c;
}

__device__ __forceinline__ __half2 as_pair(unsigned bits) { return from_bits<__half2>(bits); }

// Two products as a left operand.
__device__ __forceinline__ uint4 side_by_side(uint2 left, uint2 right) {
  return {left.x, left.y, right.x, right.y};
}

// The cheapest product that is summed in fp32 or so, and rounded no earlier than its end. Hopper
// does that for an fp16 result too; other GPUs may round half-way along the 16 terms.
#if __CUDA_ARCH__ == 900
using ExactProduct = uint2;

__device__ __forceinline__ uint2 rounded(uint2 product) { return product; }

__device__ __forceinline__ uint2 negated(uint2 product) {
  return {product.x ^ 0x80008000u, product.y ^ 0x80008000u};
}
#else
using ExactProduct = float4;

__device__ __forceinline__ uint2 rounded(float4 product) {
  return {to_bits(__floats2half2_rn(product.x, product.y)),
          to_bits(__floats2half2_rn(product.z, product.w))};
}

__device__ __forceinline__ float4 negated(uint2 product) {
  const float2 upper = __half22float2(as_pair(product.x));
  const float2 lower = __half22float2(as_pair(product.y));
  return {-upper.x, -upper.y, -lower.x, -lower.y};
}
#endif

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
