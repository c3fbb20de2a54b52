// Opacities to weights along rays, and the gradient: weight = alpha * T, where the transmittance T
// is the product of (1 - alpha) over the ray's earlier points. A ray ends where T < 1e-3.
// Tensors:  alpha [M] of any float dtype; ray_id [M], non-decreasing. A point whose id is not in
//           [0, n_rays) gets the weight NaN: raising an error would need a synchronisation.
// Mapping:  a warp to a ray. It finds its points by searching ray_id, so that most of that tensor
//           is never read, and scans them with shuffles, loading several chunks of 32 ahead.
// Numerics: products and sums in fp32 or better, in a fixed order.
// Speed:    bound by memory on long rays, and by the latency of the search on short ones.
#pragma once

#include "shared.cuh"

namespace voxels {

constexpr int kChunks = 8;
constexpr int kLastLane = kWarpSize - 1;
constexpr double kCutoff = 1e-3;

struct Span {
  int64_t begin, end;
};

// Half of the warp looks for the ray's first point and half for the next ray's, 16 probes a step.
// Ids that are out of order give meaningless spans, which still cover the points and no more.
__device__ Span find_points(const int64_t* __restrict__ ray_id, int64_t count, int64_t ray) {
  constexpr int kProbes = kWarpSize / 2;
  const int half = lane_index() / kProbes, probe = lane_index() % kProbes;
  int64_t low = 0;
  // The answer stays within [low, low + width).
  for (uint64_t width = count + 1; width > 1;) {
    width = ceil_div(width, kProbes);
    const int64_t at = low + (probe + 1) * width - 1;
    const bool before = probe < kProbes - 1 && at < count && ray_id[at] < ray + half;
    const unsigned votes = __ballot_sync(kFullWarp, before) >> (half * kProbes) & 0xffff;
    low += (__ffs(~votes) - 1) * width;
  }
  return {__shfl_sync(kFullWarp, low, 0), __shfl_sync(kFullWarp, low, kProbes)};
}

template <typename T>
__device__ void fill_unused(T* weight, T* transmittance, Span span, float value) {
#pragma unroll 1
  for (int64_t i = span.begin + lane_index(); i < span.end; i += kWarpSize) {
    weight[i] = static_cast<T>(value);
    transmittance[i] = static_cast<T>(1.f);
  }
}

template <typename T>
__global__ void __launch_bounds__(kThreads)
    weights_kernel(const T* __restrict__ alpha, const int64_t* __restrict__ ray_id, int64_t count,
                   int64_t rays, T* __restrict__ weight, T* __restrict__ transmittance,
                   T* __restrict__ last, int64_t* __restrict__ i_start,
                   int64_t* __restrict__ i_end) {
  using A = Acc<T>;
  const int64_t ray = thread_index() / kWarpSize;
  if (ray >= rays) return;
  const int lane = lane_index();
  const Span span = find_points(ray_id, count, ray);

  A light = 1;
  int64_t cut = span.end;
  for (int64_t base = span.begin; base < cut; base += kChunks * kWarpSize) {
    const int size = min(span.end - base, int64_t{kChunks * kWarpSize});
    A opacity[kChunks];
#pragma unroll
    for (int c = 0; c < kChunks; ++c) {
      const int i = c * kWarpSize + lane;
      opacity[c] = i < size ? widen(alpha[base + i]) : 0;
    }
#pragma unroll
    for (int c = 0; c < kChunks; ++c) {
      if (c * kWarpSize >= size) break;
      const int i = c * kWarpSize + lane;
      const A after = light * warp_scan(1 - opacity[c], [](A a, A b) { return a * b; });
      const A lower = __shfl_up_sync(kFullWarp, after, 1);
      const A before = lane > 0 ? lower : light;
      const unsigned dark = __ballot_sync(kFullWarp, i < size && after < A(kCutoff));
      const int final_lane = dark ? __ffs(dark) - 1 : min(kLastLane, size - 1 - c * kWarpSize);
      if (lane <= final_lane) {
        weight[base + i] = static_cast<T>(before * opacity[c]);
        transmittance[base + i] = static_cast<T>(before);
      }
      light = __shfl_sync(kFullWarp, after, final_lane);
      if (dark) {
        cut = base + c * kWarpSize + final_lane + 1;
        break;
      }
    }
  }

  fill_unused(weight, transmittance, {cut, span.end}, 0);
  if (ray == 0) fill_unused(weight, transmittance, {0, span.begin}, NAN);
  if (ray == rays - 1) fill_unused(weight, transmittance, {span.end, count}, NAN);
  if (lane == 0) {
    const bool is_empty = span.begin == span.end;
    last[ray] = static_cast<T>(light);
    i_start[ray] = is_empty ? 0 : span.begin;
    i_end[ray] = is_empty ? 0 : cut;
  }
}

// Walks each ray from its far end. `grad_alpha` must be zero on entry.
template <typename T>
__global__ void __launch_bounds__(kThreads)
    weights_backward_kernel(const T* __restrict__ alpha, const T* __restrict__ transmittance,
                            const T* __restrict__ last, const int64_t* __restrict__ i_start,
                            const int64_t* __restrict__ i_end, int64_t count, int64_t rays,
                            const T* __restrict__ grad_weight, const T* __restrict__ grad_last,
                            T* __restrict__ grad_alpha) {
  using A = Acc<T>;
  constexpr int kAhead = kChunks / 2;
  const int64_t ray = thread_index() / kWarpSize;
  if (ray >= rays) return;
  const int lane = lane_index();
  const int64_t begin = max(i_start[ray], int64_t{0}), end = min(i_end[ray], count);
  const A grad_end = widen(grad_last[ray]);

  A behind = grad_end * widen(last[ray]);
  for (int64_t top = end; top > begin; top -= kAhead * kWarpSize) {
    const int size = min(top - begin, int64_t{kAhead * kWarpSize});
    A opacity[kAhead], light[kAhead], grad[kAhead];
#pragma unroll
    for (int c = 0; c < kAhead; ++c) {
      const int i = c * kWarpSize + lane;
      opacity[c] = i < size ? widen(alpha[top - 1 - i]) : 0;
      light[c] = i < size ? widen(transmittance[top - 1 - i]) : 0;
      grad[c] = i < size ? widen(grad_weight[top - 1 - i]) : 0;
    }
#pragma unroll
    for (int c = 0; c < kAhead; ++c) {
      if (c * kWarpSize >= size) break;
      const int i = c * kWarpSize + lane;
      const A own = grad[c] * light[c];
      const A sum = behind + warp_scan(own * opacity[c], [](A a, A b) { return a + b; });
      const A lower = __shfl_up_sync(kFullWarp, sum, 1);
      // Only a ray's final point can have alpha = 1, and its term needs no division.
      const A shadow =
          top - i == end ? grad_end * light[c] : (lane > 0 ? lower : behind) / (1 - opacity[c]);
      if (i < size) grad_alpha[top - 1 - i] = static_cast<T>(own - shadow);
      behind = __shfl_sync(kFullWarp, sum, kLastLane);
    }
  }
}

}  // namespace voxels
