// The two operators that choose which points to keep. Both take fp32 or fp64 and give booleans.
#pragma once

#include "shared.cuh"

namespace voxels {

// maskcache_lookup: reads a boolean grid at the voxel nearest to each point.
// Mapping:  a thread takes a few points a block's width apart, and loads all before it uses any.
// Numerics: halves round away from zero. NaN is outside the grid.
// Speed:    bound by reading the points; the grid stays in L2.
constexpr int kPointsPerThread = 4;

struct Extent {
  int size[3];
};

template <typename T>
__global__ void __launch_bounds__(kThreads)
    lookup_kernel(const bool* __restrict__ world, Extent extent, const T* __restrict__ xyz,
                  int64_t count, const T* __restrict__ scale, const T* __restrict__ shift,
                  bool* __restrict__ found) {
  const int64_t first = int64_t{blockIdx.x} * kThreads * kPointsPerThread;
  const int size = min(count - first, int64_t{kThreads * kPointsPerThread});
  xyz += first * 3;
  found += first;
  T point[kPointsPerThread][3];
#pragma unroll
  for (int k = 0; k < kPointsPerThread; ++k) {
    const int i = min(k * kThreads + int(threadIdx.x), size - 1);
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) point[k][axis] = xyz[i * 3 + axis];
  }
  bool value[kPointsPerThread];
#pragma unroll
  for (int k = 0; k < kPointsPerThread; ++k) {
    bool inside = true;
    int64_t offset = 0;
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      const T at = point[k][axis] * scale[axis] + shift[axis];
      const int index = round(at);  // saturates
      inside &= at > T(-0.5) && index < extent.size[axis];
      offset = offset * extent.size[axis] + (inside ? index : 0);
    }
    value[k] = inside && world[offset];
  }
#pragma unroll
  for (int k = 0; k < kPointsPerThread; ++k) {
    const int i = k * kThreads + threadIdx.x;
    if (i < size) found[i] = value[k];
  }
}

// cumdist_thres: marks where a running sum along a row passes a threshold, and restarts it there.
// Mapping:  each sum depends on the mark before it, so a row belongs to one thread. A block moves
//           tiles of its rows through shared memory, which keeps global accesses coalesced, and
//           loads the next tile while its first warp walks the present one.
// Numerics: summed from left to right in the input's dtype, exactly as the reference does.
// Speed:    bound by the chain of dependent additions along a row.
constexpr int kRows = 32;
constexpr int kColumns = 128;
constexpr int kRowStep = kThreads / kColumns;

template <typename T>
__global__ void __launch_bounds__(kThreads)
    cumdist_kernel(const T* __restrict__ dist, int64_t rows, int64_t columns, T threshold,
                   bool* __restrict__ marks) {
  __shared__ T tile[kRows][kColumns + 1];  // padded, so that a column spans all banks
  __shared__ unsigned bits[kColumns / 32][kRows];
  const int column = threadIdx.x % kColumns, row = threadIdx.x / kColumns;
  const int64_t first = int64_t{blockIdx.x} * kRows;
  const int height = min(rows - first, int64_t{kRows});
  dist += (first + row) * columns + column;
  marks += (first + row) * columns + column;

  T ahead[kRows / kRowStep];
  const auto fetch = [&](int64_t left) {
    const T* from = dist + left;
    const int present = left + column < columns ? height - row : 0;
#pragma unroll
    for (int r = 0; r < kRows; r += kRowStep, from += kRowStep * columns) {
      ahead[r / kRowStep] = r < present ? *from : 0;
    }
  };

  fetch(0);
  T sum = 0;
  bool marked = false;
  for (int64_t left = 0; left < columns; left += kColumns) {
#pragma unroll
    for (int r = 0; r < kRows; r += kRowStep) tile[row + r][column] = ahead[r / kRowStep];
    __syncthreads();
    fetch(left + kColumns);
    if (threadIdx.x < kRows) {
#pragma unroll
      for (int word = 0; word < kColumns / 32; ++word) {
        unsigned found = 0;
#pragma unroll
        for (int bit = 0; bit < 32; ++bit) {
          const T step = tile[threadIdx.x][word * 32 + bit];
          sum = marked ? step : sum + step;
          marked = sum > threshold;
          found |= unsigned{marked} << bit;
        }
        bits[word][threadIdx.x] = found;
      }
    }
    __syncthreads();
    bool* to = marks + left;
    const int present = left + column < columns ? height - row : 0;
#pragma unroll
    for (int r = 0; r < kRows; r += kRowStep, to += kRowStep * columns) {
      const bool mark = bits[column / 32][row + r] >> column % 32 & 1;
      if (r < present) *to = mark;
    }
  }
}

}  // namespace voxels
