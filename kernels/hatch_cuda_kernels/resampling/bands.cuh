// filtered_lrelu's filters as banded matrices, laid out as operands of the tensor cores.
// Mapping:  one block makes all of a call's matrices, a warp for each separable term. A 2-D filter
//           is first split into a sum of such terms; radial filters need few.
#pragma once

#include "fine_grid.cuh"
#include "mma.cuh"

namespace kernels::resampling {
namespace {

// A window of 16 pixels has room for 8 taps a phase. One less lets it always start at an even
// column, and frees its last row, which then brings in the bias.
constexpr int kWindow = 16;
constexpr int kLongReach = 8, kShortReach = 7;
constexpr int kBiasRow = kWindow - 1;
constexpr int kMaxTerms = 16;

using HalfSource = Source<__half>;

// The matrices of one separable term, lane by lane. Rate 2 uses the first half of each.
struct Expansion {
  uint4 y[kWarpSize];     // 16 points from 16 pixels, or from 15 and the bias
  uint2 x[4][kWarpSize];  // 8 * rate points, 8 at a time, from 16 pixels
};

struct Reduction {
  uint4 x[6][kWarpSize];  // 16 results from 24 * rate points, 16 at a time
  uint4 y[2][kWarpSize];  // what 8 * rate points, 16 at a time, add to 16 results
};

// Two terms at rate 2. Sharing the products along x leaves fewer zeros in them.
struct PairReduction {
  uint4 x[2][kWarpSize];  // 8 results of each term from 32 points, 16 at a time
  uint4 y[2][kWarpSize];  // for each term, what 16 points add to 16 results
};

struct Bands {
  Expansion x;
  Reduction result;                           // for a separable filter
  PairReduction result_pairs[kMaxTerms / 2];  // for a 2-D one
  int terms;                                  // of fd
  // For each of 16 points, the sum of the taps that x's window has above each of its rows.
  float taps_above[kWindow + 1][kWindow];

  // Only for the backward pass.
  Expansion grad[kMaxTerms];
  Expansion x_rest;  // what rounding took from the taps of `x`
  float growth;      // the most by which those taps enlarge a value, along x
};

// The two factors of a separable term.
struct Term {
  float y[kWarpSize], x[kWarpSize];
};

__device__ float tap(const float (&factor)[kWarpSize], int k) {
  return k >= 0 && k < kWarpSize ? factor[k] : 0;
}

__device__ float weight(const float (&factor)[kWarpSize], const HalfSource& source, int point,
                        int pixel) {
  return tap(factor, point + (source.reach - 1 - pixel) * source.rate);
}

// The column of `out.y` for the bias is left zero.
__device__ void fill(Expansion& out, const Term& term, const HalfSource& source, float scale,
                     bool rest = false) {
  const int lane = lane_index(), rate = source.rate;
  const auto part = [&](const float (&factor)[kWarpSize], int point, int pixel) {
    const float value = scale * weight(factor, source, point, pixel);
    return rest ? value - __half2float(__float2half(value)) : value;
  };
  out.y[lane] = left_operand([&](int j, int i) { return part(term.y, j + source.phase_y, i); });
  for (int n = 0; n < rate; n += 2) {
    const uint4 both =
        left_operand([&](int j, int i) { return part(term.x, 8 * n + j + source.phase_x, i); });
    out.x[n][lane] = {both.x, both.z};
    out.x[n + 1][lane] = {both.y, both.w};
  }
}

__device__ void sum_taps(Bands& bands, const Term& term, const HalfSource& source, float scale) {
  const int point = lane_index();
  if (point >= kWindow) return;
  float sum = 0;
  for (int row = 0; row <= kWindow; ++row) {
    bands.taps_above[row][point] = sum;
    sum += scale * weight(term.y, source, point + source.phase_y, row);
  }
}

__device__ float growth(const Term& term, int rate) {
  float size = 0;
  for (int k = threadIdx.x % rate; k < kWarpSize; k += rate) size += fabsf(rate * term.x[k]);
  return warp_max(size);
}

__device__ void fill(Reduction& out, const Term& term, int rate, float scale) {
  const int lane = lane_index();
  for (int n = 0; n < 3 * rate / 2; ++n) {
    out.x[n][lane] =
        left_operand([&](int o, int j) { return scale * tap(term.x, 16 * n + j - o * rate); });
  }
  for (int n = 0; n < rate / 2; ++n) {
    out.y[n][lane] = left_operand(
        [&](int o, int j) { return scale * tap(term.y, 16 * n + j - (o - 8) * rate); });
  }
}

// Takes the first two of `count` terms. If there is only one, the other is zero.
__device__ void fill(PairReduction& out, const Term* terms, int count) {
  const int lane = lane_index();
  for (int n = 0; n < 2; ++n) {
    out.x[n][lane] = left_operand([&](int o, int j) {
      return o / 8 < count ? tap(terms[o / 8].x, 16 * n + j - o % 8 * 2) : 0;
    });
    out.y[n][lane] = left_operand(
        [&](int o, int j) { return n < count ? tap(terms[n].y, j - (o - 8) * 2) : 0; });
  }
}

// Splits a 2-D filter into separable terms by elimination with full pivoting, until what is left
// is below fp16's resolution, and returns their number. It takes one thread a tap.
__device__ int split(const Filter<float>& filter, Term (&terms)[kMaxTerms]) {
  __shared__ float rest[kMaxTerms][kMaxTerms];
  __shared__ unsigned largest[kMaxTerms];
  const int y = threadIdx.x / kMaxTerms, x = threadIdx.x % kMaxTerms;
  float value = filter.at(y, x), negligible = 0;
  if (y == 0) largest[x] = 0;
  for (int n = 0; n < kMaxTerms; ++n) {
    __syncthreads();
    rest[y][x] = value;
    // The low bits carry the position through the comparison.
    const unsigned key = warp_max((__float_as_uint(value) & 0x7fffff00u) | threadIdx.x);
    if (threadIdx.x % kWarpSize == 0) atomicMax(&largest[n], key);
    __syncthreads();
    const int pivot_y = (largest[n] & 0xff) / kMaxTerms, pivot_x = largest[n] % kMaxTerms;
    const float pivot = rest[pivot_y][pivot_x];
    if (fabsf(pivot) <= negligible) return n;
    if (n == 0) negligible = fminf(fabsf(pivot), 1e30f) * 0x1p-13f;
    const float scale = rsqrtf(fabsf(pivot));
    const float along_y = rest[y][pivot_x] * scale;
    const float along_x = rest[pivot_y][x] * copysignf(scale, pivot);
    if (x == 0) terms[n].y[y] = along_y, terms[n].y[y + kMaxTerms] = 0;
    if (y == 0) terms[n].x[x] = along_x, terms[n].x[x + kMaxTerms] = 0;
    value -= along_y * along_x;
  }
  return kMaxTerms;
}

// Every expansion is scaled to keep the size of its input, since fp16's range is narrow and
// gradients are small. `root_gain` is the activation's gain, shared out between the two axes.
__global__ void __launch_bounds__(kMaxTerms* kMaxTerms)
    bands_kernel(Bands* bands, HalfSource x, HalfSource grad, float root_gain) {
  __shared__ Term fu, fd[kMaxTerms];
  const int warp = threadIdx.x / kWarpSize, lane = lane_index();
  const int warps = blockDim.x / kWarpSize;
  const bool backward = grad.images.data != nullptr;
  if (warp == 0) fu.y[lane] = fu.x[lane] = x.filter.at(lane);
  if (warp == 1 && grad.filter.separable) fd[0].y[lane] = fd[0].x[lane] = grad.filter.at(lane);
  const int terms = grad.filter.separable ? 1 : split(grad.filter, fd);
  __syncthreads();

  if (threadIdx.x == 0) bands->terms = terms;
  const float scale = x.rate * (backward ? 1 : root_gain);
  if (warp == warps - 1) fill(bands->x, fu, x, scale);
  if (warp == warps - 4) sum_taps(*bands, fu, x, scale);
  if (backward) {
    if (warp == warps - 2) fill(bands->result, fu, x.rate, x.rate * root_gain / 2);
    if (warp == warps - 3) {
      fill(bands->x_rest, fu, x, x.rate, true);
      const float most = growth(fu, x.rate);
      if (lane == 0) bands->growth = most;
    }
    for (int n = warp; n < terms; n += warps) fill(bands->grad[n], fd[n], grad, 2);
  } else if (grad.filter.separable) {
    if (warp == 0) fill(bands->result, fd[0], 2, 1);
  } else if (2 * warp < terms) {
    fill(bands->result_pairs[warp], fd + 2 * warp, terms - 2 * warp);
  }
}

}  // namespace
}  // namespace kernels::resampling
