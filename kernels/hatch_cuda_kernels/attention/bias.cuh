// The relative position bias and its gradient, in the tensor core kernels' shared memory.
// It begins with the block's BiasTable; each warp's staging area follows.
#pragma once

#include "softmax.cuh"
#include "tile.cuh"

namespace kernels::attention::tiled {

extern __shared__ __align__(16) float shared[];

// One head's bias in fp32. Masked pairs read up to a row and two tiles beyond either end.
// Without tables, all pairs read the same few zeros.
struct BiasTable {
  float* entries;

  __host__ __device__ static int margin(const Problem& problem) {
    return (problem.has_tables ? problem.x.offsets() : 0) + 2 * kTile;
  }
  __host__ __device__ static int size(const Problem& problem) {
    return problem.has_tables ? problem.bias_entries() : 0;
  }
  __host__ __device__ static int floats(const Problem& problem) {
    return ceil_div(size(problem) + 2 * margin(problem), 4) * 4;
  }

  // The whole block must call it.
  template <typename T>
  __device__ BiasTable(const Problem& problem, const T* bias, int head, float factor) {
    float* table = shared + margin(problem);
    const int count = size(problem);
#pragma unroll 2
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
      table[i] = bias ? widen(bias[int64_t{head} * count + i]) * factor : 0;
    }
    if (count == 0 && threadIdx.x < 2 * kTile) (table - kTile)[threadIdx.x] = 0;
    __syncthreads();
    entries = table;
  }

  // pairs = pairs * scale + bias, and -inf outside the windows.
  template <Side Own>
  __device__ void apply(Pairs& pairs, float scale, const Strip<Own>& strip) const {
    const Mask mask = strip.mask();
    UNROLL for (int half = 0; half < 2; ++half) {
      UNROLL for (int i = 0; i < 4; ++i) {
        const float logit = fmaf(pairs[half][i], scale, strip.entry(entries, half, i));
        pairs[half][i] = mask(half, i) ? logit : -INFINITY;
      }
    }
  }
};

// Sums pairs by the key's offset from the query. Each warp has a table for each of its 8 token
// columns, in which no two lanes meet within a tile. So it needs no atomics, and repeats exactly.
struct BiasGradient {
  float* table;

  // With these distances between the tables, a warp's 32 accesses fall in different banks.
  __host__ __device__ static int table_start(const Problem& problem, int column) {
    return column * (ceil_div(problem.bias_entries() + 23, 32) * 32 - 23) + column / 4;
  }
  __host__ __device__ static int floats_per_warp(const Problem& problem) {
    return table_start(problem, 8) + 2;
  }

  __device__ BiasGradient(const Problem& problem, bool wanted) {
    const int size = floats_per_warp(problem);
    float* tables = shared + BiasTable::floats(problem) + warp_index() * size;
    table = tables + table_start(problem, lane_token());
    if (!wanted) return;
    for (int i = threadIdx.x % kWarpSize; i < size / 4; i += kWarpSize) {
      reinterpret_cast<float4*>(tables)[i] = {};
    }
  }

  // The warp must synchronise before each tile.
  __device__ void add(const Pairs& pairs, const Strip<Side::kQuery>& strip) const {
    const Mask mask = strip.mask();
    UNROLL for (int half = 0; half < 2; ++half) {
      float sums[4];
      UNROLL for (int i = 0; i < 4; ++i) {
        if (mask(half, i)) sums[i] = strip.entry(table, half, i) + pairs[half][i];
      }
      UNROLL for (int i = 0; i < 4; ++i) {
        if (mask(half, i)) strip.entry(table, half, i) = sums[i];
      }
    }
  }

  // The whole block must call it.
  __device__ void write(const Problem& problem, const Block& block, float* part) const {
    __syncthreads();
    const int size = problem.bias_entries();
    part += int64_t{block.head} * size;
    for (int i = threadIdx.x; i < size; i += blockDim.x) {
      float sum = 0;
#pragma unroll 1
      for (int warp = 0; warp < blockDim.x / kWarpSize; ++warp) {
        const float* tables = shared + BiasTable::floats(problem) + warp * floats_per_warp(problem);
        UNROLL for (int column = 0; column < 8; ++column) {
          sum += tables[table_start(problem, column) + i];
        }
      }
      part[i] = sum;
    }
  }
};

}  // namespace kernels::attention::tiled
