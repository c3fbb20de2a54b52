// Applies a functor to every element of [outer, channels, inner], and sums its results by channel.
// Tensors:  dense and 16-byte aligned, of any size; offsets are 64-bit.
// Mapping:  a thread meets the same channels at every step, so its bias and sums stay in registers.
//           Long planes go to warps (by_planes); short ones, as in channels_last, make the tensor
//           a matrix whose columns go to threads (by_columns). A matrix of a few rows is all
//           latency, so it gets a thread for each element and the shortest code (by_elements).
// Numerics: sums are taken before rounding, in a fixed order and without atomics.
// Speed:    bound by memory: each tensor passes once, 16 bytes at a time.
#pragma once

#include <algorithm>
#include <kernels/ptx.cuh>
#include <numeric>

#include "functions.cuh"

namespace activation {

using namespace kernels;

constexpr int kThreads = 256;
constexpr int kVectorsPerThread = 4;
constexpr int kFewRows = 32, kFewColumns = 8192;

template <typename T>
struct Operands {
  const T* first;
  const T* second;  // only in a backward pass, and may be null
  const T* bias;    // may be null
  T* result;
  Acc<T>* partials;  // only in a backward pass, and may be null
  T* sums;           // takes the place of `partials` where there would be one to a channel
  uint8_t* marks;    // only for a functor that has them; then every vector is whole
};

// The marks of the vector at element `at`.
template <typename T>
__device__ __forceinline__ auto& marks_at(const Operands<T>& io, int64_t at) {
  using Bits = std::conditional_t<kVectorWidth<T> == 8, uint16_t, uint8_t>;
  return *reinterpret_cast<Bits*>(io.marks + uint64_t(at) / kMarksPerByte);
}

struct Tiling {
  bool by_planes;
  int64_t blocks;
  dim3 threads;
  Shape partials;
  int64_t pieces;        // chunks of a plane, or blocks down the matrix
  int64_t width;         // of the matrix: whole vectors, and whole rounds of the channels
  int64_t column_tiles;  // blocks across the matrix
  int64_t block_rows;
};

template <typename T>
Tiling tile(Shape shape, bool sums) {
  constexpr int V = kVectorWidth<T>;
  Tiling t{};
  t.by_planes = shape.inner >= kWarpSize * V;
  if (t.by_planes) {
    t.pieces = ceil_div(shape.inner / V, kWarpSize * kVectorsPerThread);
    t.blocks = ceil_div(shape.outer * shape.channels * t.pieces, kThreads / kWarpSize);
    t.threads = dim3(kThreads);
    t.partials = {shape.outer, shape.channels, t.pieces};
    return t;
  }
  const int64_t round = shape.channels * shape.inner;
  t.width = std::lcm(round, int64_t{V});
  t.column_tiles = ceil_div(t.width / V, kWarpSize);
  const int across = ceil_div(t.width / V, t.column_tiles);
  t.threads = dim3(across, kThreads / across);
  const int64_t rows = ceil_div(shape.outer * round, t.width);
  const int64_t step_rows = t.threads.y * kVectorsPerThread;
  const int64_t steps = ceil_div(rows, step_rows);
  // Each block leaves a partial sum for each of its columns, so sums want few and long blocks.
  constexpr int64_t kMostSummingBlocks = 4096, kFewSteps = 4;
  int64_t block_steps = 1;
  if (sums) {
    block_steps = steps <= kFewSteps ? steps : ceil_div(steps * t.column_tiles, kMostSummingBlocks);
  }
  t.block_rows = block_steps * step_rows;
  t.pieces = ceil_div(rows, t.block_rows);
  t.blocks = t.pieces * t.column_tiles;
  t.partials = {t.width / round, shape.channels, shape.inner * t.pieces};
  return t;
}

// Handles the vectors at `offset`, `offset + stride`, ... that end by `end`, at most
// kVectorsPerThread of them.
template <typename T, typename F, int V>
__device__ __forceinline__ void apply_to_vectors(const F& f, const Operands<T>& io, int64_t offset,
                                                 int64_t stride, int64_t end,
                                                 const Acc<T> (&bias)[V], Acc<T> (&sums)[V]) {
  // What the loop does not load at once starts on its way too.
  UNROLL for (int u = F::kUnroll; u < kVectorsPerThread; ++u) {
    const int64_t at = offset + u * stride;
    if (at + V > end) continue;
    prefetch(io.first + at);
    if (F::kBackward && io.second) prefetch(io.second + at);
  }
#pragma unroll 1
  for (int done = 0; done < kVectorsPerThread; done += F::kUnroll, offset += F::kUnroll * stride) {
    // All loads are issued before the first store, which the compiler must assume to alias them.
    Vector<T> first[F::kUnroll], second[F::kUnroll] = {};
    [[maybe_unused]] unsigned marks[F::kUnroll] = {};
#pragma unroll
    for (int u = 0; u < F::kUnroll; ++u) {
      const int64_t at = offset + u * stride;
      if (at + V > end) continue;
      first[u] = load<V>(io.first + at);
      if constexpr (F::kBackward && F::kMarked) marks[u] = marks_at(io, at);
      else if (F::kBackward && io.second) second[u] = load<V>(io.second + at);
    }
#pragma unroll
    for (int u = 0; u < F::kUnroll; ++u) {
      const int64_t at = offset + u * stride;
      if (at + V > end) continue;
      Acc<T> values[V];
#pragma unroll
      for (int i = 0; i < V; ++i) {
        if constexpr (F::kBackward && F::kMarked) {
          values[i] = f.gradient(widen(first[u][i]), Mark(marks[u] >> 2 * i & 3));
        } else {
          values[i] = f(widen(first[u][i]), widen(second[u][i]), bias[i]);
        }
        sums[i] += values[i];
      }
      const Vector<T> result = narrow<T>(values);
      store_whole(io.result + at, result);
      if constexpr (!F::kBackward && F::kMarked) {
#pragma unroll
        for (int i = 0; i < V; ++i) marks[u] |= f.mark(widen(result[i])) << 2 * i;
        marks_at(io, at) = marks[u];
      }
    }
  }
}

template <typename T, typename F>
__device__ __forceinline__ Acc<T> apply_to_element(const F& f, const Operands<T>& io, int64_t at,
                                                   Acc<T> bias) {
  const Acc<T> second = F::kBackward && io.second ? widen(io.second[at]) : 0;
  const Acc<T> value = f(widen(io.first[at]), second, bias);
  io.result[at] = static_cast<T>(value);
  return value;
}

template <typename T>
__device__ __forceinline__ Acc<T> bias_of(const Operands<T>& io, int64_t channel) {
  return io.bias ? widen(io.bias[channel]) : 0;
}

template <typename T>
__device__ __forceinline__ void keep_sum(const Operands<T>& io, int64_t at, Acc<T> sum) {
  if (io.partials) io.partials[at] = sum;
  else io.sums[at] = static_cast<T>(sum);
}

template <typename T, typename F>
__global__ void __launch_bounds__(kThreads) by_planes(F f, Operands<T> io, Shape shape, Tiling t) {
  constexpr int V = kVectorWidth<T>;
  const int lane = lane_index();
  const int64_t warp = int64_t{blockIdx.x} * (kThreads / kWarpSize) + threadIdx.x / kWarpSize;
  const int64_t plane = warp / t.pieces, chunk = warp - plane * t.pieces;
  if (plane >= shape.outer * shape.channels) return;
  const int64_t begin = plane * shape.inner, end = begin + shape.inner;
  const int64_t aligned_begin = (begin + V - 1) & -V;

  const Acc<T> shift = bias_of(io, plane % shape.channels);
  Acc<T> bias[V], sums[V] = {};
#pragma unroll
  for (int i = 0; i < V; ++i) bias[i] = shift;
  const int64_t offset = aligned_begin + (chunk * kVectorsPerThread * kWarpSize + lane) * V;
  apply_to_vectors(f, io, offset, kWarpSize * V, end, bias, sums);

  if constexpr (!F::kMarked) {
    if (chunk == 0) {  // also takes what lies before the first whole vector and after the last
      const int64_t at = lane < V ? begin + lane : (end & -V) + lane - V;
      if (at < (lane < V ? aligned_begin : end)) sums[0] += apply_to_element(f, io, at, shift);
    }
  }
  if (F::kBackward && (io.partials || io.sums)) {
#pragma unroll
    for (int i = 1; i < V; ++i) sums[0] += sums[i];
    const Acc<T> sum = warp_sum(sums[0]);
    if (lane == 0) keep_sum(io, warp, sum);
  }
}

template <typename T, typename F>
__global__ void __launch_bounds__(kThreads) by_columns(F f, Operands<T> io, Shape shape, Tiling t) {
  constexpr int V = kVectorWidth<T>;
  __shared__ Acc<T> shared[F::kBackward ? kThreads * V : 1];
  const unsigned piece = blockIdx.x / unsigned(t.column_tiles);
  const int tile_width = blockDim.x * V, thread = threadIdx.y * blockDim.x + threadIdx.x;
  const int64_t tile_column = (blockIdx.x - piece * t.column_tiles) * tile_width;
  const int64_t column = tile_column + threadIdx.x * V;
  const int64_t size = shape.outer * shape.channels * shape.inner;

  Acc<T> bias[V], sums[V] = {};
  int64_t channel = column / shape.inner;
  int position = column - channel * shape.inner;
  channel %= shape.channels;
#pragma unroll
  for (int i = 0; i < V; ++i) {
    bias[i] = bias_of(io, channel);
    if (++position < int(shape.inner)) continue;
    position = 0;
    if (++channel == shape.channels) channel = 0;
  }

  const int64_t stride = blockDim.y * t.width, begin = piece * t.block_rows * t.width;
  const int64_t end = column < t.width ? min(size, begin + t.block_rows * t.width) : 0;
  for (int64_t at = begin + threadIdx.y * t.width + column; at < end;
       at += kVectorsPerThread * stride) {
    apply_to_vectors(f, io, at, stride, end, bias, sums);
  }
  if constexpr (F::kBackward) {
#pragma unroll
    for (int i = 0; i < V; ++i) shared[thread * V + i] = sums[i];
  }

  if constexpr (!F::kMarked) {
    const int64_t tail = size & -V;  // the tensor's last elements, which fill no vector
    if (tail < size && piece == 0 && threadIdx.y == 0 && column == tail % t.width) {
#pragma unroll 1
      for (int i = 0; tail + i < size; ++i) {
        const Acc<T> shift = bias_of(io, (column + i) / shape.inner % shape.channels);
        const Acc<T> value = apply_to_element(f, io, tail + i, shift);
        if constexpr (F::kBackward) shared[thread * V + i] += value;
      }
    }
  }

  if (F::kBackward && (io.partials || io.sums)) {
    __syncthreads();
    for (int i = thread; i < tile_width && tile_column + i < t.width;
         i += blockDim.x * blockDim.y) {
      Acc<T> sum = 0;
      for (int row = 0; row < blockDim.y; ++row) sum += shared[row * tile_width + i];
      keep_sum(io, (tile_column + i) * t.pieces + piece, sum);
    }
  }
}

// A block takes 32 columns, and has a warp for each row.
template <typename T, typename F>
__global__ void __launch_bounds__(kFewRows* kWarpSize)
    by_elements(F f, Operands<T> io, int columns) {
  const int column = blockIdx.x * kWarpSize + threadIdx.x;
  Acc<T> value = 0;
  if (column < columns) {
    value = apply_to_element(f, io, threadIdx.y * columns + column, bias_of(io, column));
  }
  if (F::kBackward && io.sums) {
    __shared__ Acc<T> shared[kFewRows][kWarpSize];
    shared[threadIdx.y][threadIdx.x] = value;
    __syncthreads();
    if (threadIdx.y > 0 || column >= columns) return;
#pragma unroll 4
    for (int row = 1; row < blockDim.y; ++row) value += shared[row][threadIdx.x];
    io.sums[column] = static_cast<T>(value);
  }
}

// One block to a channel, of whole warps.
template <typename T>
__global__ void sum_partials(const Acc<T>* __restrict__ partials, Shape shape, T* sums) {
  __shared__ Acc<T> shared[kWarpSize];
  Acc<T> sum = 0;
#pragma unroll 4
  for (int64_t i = threadIdx.x; i < shape.outer * shape.inner; i += blockDim.x) {
    const int64_t outer = i / shape.inner;
    sum += partials[(outer * (shape.channels - 1) + blockIdx.x) * shape.inner + i];
  }
  sum = warp_sum(sum);
  if (threadIdx.x % kWarpSize == 0) shared[threadIdx.x / kWarpSize] = sum;
  __syncthreads();
  if (threadIdx.x >= kWarpSize) return;
  sum = warp_sum(threadIdx.x < blockDim.x / kWarpSize ? shared[threadIdx.x] : Acc<T>(0));
  if (threadIdx.x == 0) sums[blockIdx.x] = static_cast<T>(sum);
}

// Zero where the first kernel can write the sums itself.
inline int64_t partial_count(const Tiling& t) {
  const int64_t each = t.partials.outer * t.partials.inner;
  return each > 1 ? each * t.partials.channels : 0;
}

template <typename T, typename F>
void traverse(F f, Operands<T> io, Shape shape, cudaStream_t stream) {
  if constexpr (!F::kMarked) {
    if (shape.inner == 1 && shape.outer <= kFewRows && shape.channels <= kFewColumns) {
      const dim3 blocks(ceil_div(shape.channels, kWarpSize)), threads(kWarpSize, shape.outer);
      return by_elements<<<blocks, threads, 0, stream>>>(f, io, shape.channels);
    }
  }
  const Tiling t = tile<T>(shape, io.sums != nullptr);
  if (!io.sums || partial_count(t) == 0) io.partials = nullptr;
  const auto kernel = t.by_planes ? by_planes<T, F> : by_columns<T, F>;
  kernel<<<t.blocks, t.threads, 0, stream>>>(f, io, shape, t);
  if (!io.partials) return;
  const int64_t warps = ceil_div(t.partials.outer * t.partials.inner, 2 * kWarpSize);
  const int threads = std::min<int64_t>(warps, kWarpSize) * kWarpSize;
  sum_partials<<<shape.channels, threads, 0, stream>>>(io.partials, t.partials, io.sums);
}

}  // namespace activation
