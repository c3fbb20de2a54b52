// The two operators that choose which points to keep. Both take fp32 or fp64 and give booleans.
#pragma once

#include <cfloat>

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
// Mapping:  each sum depends on the mark before it, so a row belongs to one thread. A block's last
//           warp only walks tiles of 32 rows in shared memory. Meanwhile the other warps bring in
//           the next tile and write out the marks of the previous one, both coalesced.
// Numerics: summed from left to right in the input's dtype, exactly as the reference does.
// Speed:    bound by the chain of dependent additions along a row.
constexpr int kRows = kWarpSize;
constexpr int kCumdistThreads = kThreads + kRows;

// The sum after one more step, which starts anew if `sum` is over the threshold.
template <typename T>
__device__ __forceinline__ T carry(T sum, T step, T threshold) {
#if __CUDA_ARCH__ >= 800
  // A predicate takes three times as long to arrive as an operand, so multiply by 0 or 1. The
  // bound keeps an infinite sum from turning into NaN.
  if constexpr (std::is_same_v<T, float>) {
    float keep, bounded;
    asm("set.leu.f32.f32 %0, %1, %2;" : "=f"(keep) : "f"(sum), "f"(threshold));
    asm("min.NaN.f32 %0, %1, %2;" : "=f"(bounded) : "f"(sum), "f"(FLT_MAX));
    return fmaf(bounded, keep, step);
  }
#endif
  return sum > threshold ? step : sum + step;
}

template <typename T>
struct Tile {
  static constexpr int kColumns = 512 / sizeof(T), kWords = kColumns / 32, kWidth = kVectorWidth<T>;

  alignas(16) T steps[kRows][kColumns + kWidth];  // padded, so that a column spans all banks
  unsigned marks[kWords][kRows];

  // Carries a row's sum through the first `width` columns, or a few more.
  __device__ void walk(int row, int64_t width, T threshold, T& sum) {
    Vector<T> ahead = load<kWidth>(steps[row]);
#pragma unroll
    for (int word = 0; word < kWords; ++word) {
      if (word * 32 >= width) break;
      unsigned found = 0;
#pragma unroll
      for (int bit = 0; bit < 32; bit += kWidth) {
        const Vector<T> step = ahead;
        ahead = load<kWidth>(steps[row] + min(word * 32 + bit + kWidth, kColumns - kWidth));
#pragma unroll
        for (int i = 0; i < kWidth; ++i) {
          sum = carry(sum, step[i], threshold);
          if (sum > threshold) found |= 1u << (bit + i);
        }
      }
      marks[word][row] = found;
    }
  }
};

template <typename T>
__global__ void __launch_bounds__(kCumdistThreads)
    cumdist_kernel(const T* __restrict__ dist, int64_t rows, int64_t columns, T threshold,
                   bool* __restrict__ marks) {
  constexpr int kColumns = Tile<T>::kColumns, kRowStep = kThreads / kColumns;
  __shared__ Tile<T> tiles[2];
  const bool walks = threadIdx.x >= kThreads;
  const int column = threadIdx.x % kColumns, row = threadIdx.x / kColumns;
  const int64_t first = int64_t{blockIdx.x} * kRows;
  const int height = min(rows - first, int64_t{kRows});
  dist += first * columns, marks += first * columns;
  const int64_t offset = row * columns + column, stride = kRowStep * columns;
  const auto rows_at = [&](int64_t left) { return left + column < columns ? height - row : 0; };

  T ahead[kRows / kRowStep];
  const auto fetch = [&](int64_t left) {
    const T* from = dist + offset + left;
    const int present = rows_at(left);
#pragma unroll
    for (int r = 0; r < kRows; r += kRowStep, from += stride) {
      ahead[r / kRowStep] = r < present ? *from : 0;
    }
    // One tile on its way is too little to keep the memory busy.
    const int later_row = threadIdx.x / 8;
    const int64_t later = left + kColumns + threadIdx.x % 8 * (kColumns / 8);
    if (later_row < height && later < columns) prefetch(dist + later_row * columns + later);
  };

  if (!walks) fetch(0);
  T sum = 0;
  int side = 0;
  for (int64_t left = 0; left < columns + kColumns; left += kColumns, side ^= 1) {
    if (!walks && left < columns) {
#pragma unroll
      for (int r = 0; r < kRows; r += kRowStep) {
        tiles[side].steps[row + r][column] = ahead[r / kRowStep];
      }
      fetch(left + kColumns);
    }
    __syncthreads();
    if (walks) {
      if (left < columns) tiles[side].walk(lane_index(), columns - left, threshold, sum);
    } else if (left > 0) {
      const unsigned* found = tiles[side ^ 1].marks[column / 32] + row;
      bool* to = marks + offset + left - kColumns;
      const int present = rows_at(left - kColumns);
#pragma unroll
      for (int r = 0; r < kRows; r += kRowStep, to += stride) {
        if (r < present) *to = found[r] >> column % 32 & 1;
      }
    }
  }
}

// Rows that would fill little of a tile. A block takes kShortRows whole ones, a thread to each.
constexpr int kShortRow = 44, kShortRows = 128;
// Up to this, neighbouring threads share their sectors, and need no shared memory.
constexpr int kTinyRow = 8;

template <typename T>
__global__ void __launch_bounds__(kShortRows)
    short_cumdist_kernel(const T* __restrict__ dist, int64_t count, Divisor columns, T threshold,
                         bool* __restrict__ marks) {
  extern __shared__ double room[];
  T* const steps = reinterpret_cast<T*>(room);
  const int width = columns.value, pitch = width | 1;
  const int64_t first = int64_t{blockIdx.x} * kShortRows * width;
  const int size = min(count - first, int64_t{kShortRows} * width);
  if (width <= kTinyRow) {
    if (threadIdx.x * width >= size) return;
    const int64_t own = first + threadIdx.x * width;
    T values[kTinyRow], sum = 0;
    UNROLL for (int i = 0; i < kTinyRow; ++i) values[i] = i < width ? dist[own + i] : 0;
    UNROLL for (int i = 0; i < kTinyRow; ++i) {
      sum = carry(sum, values[i], threshold);
      if (i < width) marks[own + i] = sum > threshold;
    }
    return;
  }
  const auto place = [&](int i) { return i + columns.quotient(i) * (pitch - width); };
#pragma unroll 8
  for (int i = threadIdx.x; i < size; i += kShortRows) steps[place(i)] = dist[first + i];
  __syncthreads();
  T* const row = steps + threadIdx.x * pitch;
  T sum = 0;
#pragma unroll 4
  for (int i = 0; i < width; ++i) row[i] = sum = carry(sum, row[i], threshold);
  __syncthreads();
#pragma unroll 4
  for (int i = threadIdx.x; i < size; i += kShortRows)
    marks[first + i] = steps[place(i)] > threshold;
}

}  // namespace voxels
