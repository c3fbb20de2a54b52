// What the voxel operators share: argument handling, launch geometry and a scan.
#pragma once

#include <hatch_cuda/ops.h>

#include <kernels/ptx.cuh>

namespace voxels {

using namespace hatch_cuda;
using namespace kernels;

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / kWarpSize;

// `x` as a contiguous tensor, once it is known to have this shape and dtype.
inline Tensor checked(const Tensor& x, const char* name, Sizes shape, ScalarType dtype) {
  check_shape(x, name, shape);
  check_dtype(x, name, dtype);
  return as_contiguous(x);
}

inline Tensor checked_like(const Tensor& x, const char* name, const Tensor& like) {
  return checked(x, name, like.sizes(), like.scalar_type());
}

// Completes an in-place operator that worked on `updated = as_contiguous(target)`.
inline void write_back(Tensor target, const Tensor& updated) {
  if (!target.is_contiguous()) torch::stable::copy_(target, updated);
}

inline unsigned blocks_for(int64_t items, int64_t per_block) {
  const int64_t blocks = ceil_div(items, per_block);
  HATCH_CUDA_CHECK(blocks <= INT32_MAX, "the input is too large for one launch; split it");
  return blocks;
}

__device__ __forceinline__ int64_t thread_index() {
  return int64_t{blockIdx.x} * kThreads + threadIdx.x;
}

// a / b to within two units in the last place, for |b| < 2^126. In fp32 it saves most of the cost.
__device__ __forceinline__ float quick_divide(float a, float b) { return __fdividef(a, b); }
__device__ __forceinline__ double quick_divide(double a, double b) { return a / b; }

// The value that the lane `step` places lower holds. A struct needs an overload of its own.
template <typename A>
__device__ __forceinline__ A shuffle_up(A value, int step) {
  return __shfl_up_sync(kFullWarp, value, step);
}

// Combines each lane's value with those of all lower lanes. The whole warp must call it.
template <typename A, typename Combine>
__device__ __forceinline__ A warp_scan(A value, Combine combine) {
#pragma unroll
  for (int step = 1; step < kWarpSize; step *= 2) {
    const A lower = shuffle_up(value, step);
    if (lane_index() >= step) value = combine(lower, value);
  }
  return value;
}

}  // namespace voxels
