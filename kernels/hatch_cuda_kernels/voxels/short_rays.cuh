// The kernels of weights.cuh for rays of a few points, on which most of a warp would be idle.
// Mapping:  a thread to a ray. Neighbouring threads share their points' sectors through L1.
// Speed:    bound by the latency of the search, and on longer rays by L1.
#pragma once

#include "weights.cuh"

namespace voxels {

// The mean number of points on a ray, from which a warp to each is faster.
constexpr int kLongRay = 26;

// A warp's last lane only finds where the ray before it ends.
constexpr int kRaysPerWarp = kWarpSize - 1;

template <typename T>
__device__ void fill_alone(T* points, Span span, float value) {
  for (int64_t i = span.begin; i < span.end; ++i) points[i] = static_cast<T>(value);
}

template <typename T>
__global__ void __launch_bounds__(kThreads)
    short_weights_kernel(const T* __restrict__ alpha, const int64_t* __restrict__ ray_id,
                         int64_t count, int64_t rays, Weights<T> out) {
  using A = Acc<T>;
  const int64_t ray = thread_index() / kWarpSize * kRaysPerWarp + lane_index();
  int64_t begin = 0;
  // The answer stays within [begin, begin + width).
  for (int64_t width = count + 1; width > 1; width -= width / 2) {
    if (ray_id[begin + width / 2 - 1] < ray) begin += width / 2;
  }
  const int64_t end = __shfl_down_sync(kFullWarp, begin, 1);
  if (lane_index() == kRaysPerWarp || ray >= rays) return;
  const auto fill_unused = [&](Span span, float value) {
    fill_alone(out.weight, span, value);
    if (out.transmittance) fill_alone(out.transmittance, span, 1);
  };
  if (ray == 0) fill_unused({0, begin}, NAN);
  if (ray == rays - 1) fill_unused({end, count}, NAN);

  A light = 1;
  int64_t cut = begin;
  for (; cut < end && !(light < A(kCutoff)); ++cut) {
    const A opacity = widen(alpha[cut]);
    out.weight[cut] = static_cast<T>(light * opacity);
    if (out.transmittance) out.transmittance[cut] = static_cast<T>(light);
    light *= 1 - opacity;
  }
  fill_unused({cut, end}, 0);
  out.finish_ray(ray, {begin, end}, cut, light);
}

template <typename T>
__global__ void __launch_bounds__(kThreads)
    short_weights_backward_kernel(const T* __restrict__ alpha, const int64_t* __restrict__ i_start,
                                  const int64_t* __restrict__ i_end, int64_t count, int64_t rays,
                                  const T* __restrict__ grad_weight,
                                  const T* __restrict__ grad_last, bool fills_gaps,
                                  T* __restrict__ grad_alpha) {
  using A = Acc<T>;
  const int64_t ray = thread_index();
  if (ray >= rays) return;
  const auto [begin, end, next] = Range(i_start, i_end, count, rays, ray);
  if (fills_gaps && ray == 0) fill_alone(grad_alpha, {0, begin}, 0);
  if (fills_gaps) fill_alone(grad_alpha, {end, next}, 0);

  A light = 1, worth = widen(grad_last[ray]);
  for (int64_t i = begin; i < end - 1; ++i) light *= 1 - widen(alpha[i]);
  for (int64_t i = end - 1; i >= begin; --i) {
    const A opacity = widen(alpha[i]), grad = widen(grad_weight[i]);
    if (i < end - 1) light /= 1 - opacity;
    grad_alpha[i] = static_cast<T>(light * (grad - worth));
    worth = grad * opacity + (1 - opacity) * worth;
  }
}

}  // namespace voxels
