// Opacities to weights along rays, and the gradient: weight = alpha * T, where the transmittance T
// is the product of (1 - alpha) over the ray's earlier points. A ray ends where T < 1e-3.
// Tensors:  alpha [M] of any float dtype; ray_id [M], non-decreasing. A point whose id is not in
//           [0, n_rays) gets the weight NaN: raising an error would need a synchronisation.
// Mapping:  a warp to a ray. It finds its points by searching ray_id, so that most of that tensor
//           is never read. It scans them in chunks, of which each lane holds an aligned run.
// Numerics: products and sums in fp32 or better, in a fixed order.
// Speed:    bound by memory on long rays; short ones have short_rays.cuh. The
//           backward pass computes T again, which is quicker than storing it.
#pragma once

#include "shared.cuh"

namespace voxels {

constexpr int kRun = 4;
constexpr int kChunk = kRun * kWarpSize;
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

// The kRun points from `first`, a multiple of kRun. Only those within a span are read or written.
struct Run {
  int64_t first;
  int from, to;

  __device__ Run(int64_t first, Span span)
      : first(first),
        from(min(max(span.begin - first, int64_t{0}), int64_t{kRun})),
        to(min(max(span.end - first, int64_t{0}), int64_t{kRun})) {}

  __device__ bool holds(int i) const { return from <= i && i < to; }

  template <typename T>
  __device__ bool moves_whole(const T* points) const {
    return to - from == kRun && is_aligned(points, kRun * sizeof(T));
  }

  // The other points read as zero.
  template <typename T>
  __device__ void read(const T* points, Acc<T> (&values)[kRun]) const {
    if (moves_whole(points)) return widen(load<kRun>(points + first), values);
#pragma unroll
    for (int i = 0; i < kRun; ++i) values[i] = holds(i) ? widen(points[first + i]) : 0;
  }

  template <typename T>
  __device__ void write(T* points, const Acc<T> (&values)[kRun]) const {
    const auto rounded = narrow<T>(values);
    if (moves_whole(points)) return store(points + first, rounded);
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      if (holds(i)) points[first + i] = rounded[i];
    }
  }
};

// Starts moving a span into L2, so that a scan along it waits for memory only once.
template <typename T>
__device__ void prefetch(const T* points, Span span) {
  constexpr int kStep = 64 / sizeof(T);
#pragma unroll 1
  for (int64_t i = span.begin + lane_index() * kStep; i < span.end; i += kWarpSize * kStep) {
    kernels::prefetch(points + i);
  }
}

template <typename T>
__device__ void fill(T* points, Span span, float value) {
#pragma unroll 1
  for (int64_t i = span.begin + lane_index(); i < span.end; i += kWarpSize) {
    points[i] = static_cast<T>(value);
  }
}

template <typename T>
struct Weights {
  T* weight;
  T* last;
  int64_t *i_start, *i_end;
  // May be null. Only if it is given do empty rays get the range [0, 0), as in DirectVoxGO.
  T* transmittance;

  __device__ void fill_unused(Span span, float value) const {
    fill(weight, span, value);
    if (transmittance) fill(transmittance, span, 1);
  }

  __device__ void finish_ray(int64_t ray, Span span, int64_t cut, Acc<T> light) const {
    const bool is_reset = transmittance && span.begin == span.end;
    last[ray] = static_cast<T>(light);
    i_start[ray] = is_reset ? 0 : span.begin;
    i_end[ray] = is_reset ? 0 : cut;
  }
};

template <typename T>
__global__ void __launch_bounds__(kThreads)
    weights_kernel(const T* __restrict__ alpha, const int64_t* __restrict__ ray_id, int64_t count,
                   int64_t rays, Weights<T> out) {
  using A = Acc<T>;
  const int64_t ray = thread_index() / kWarpSize;
  if (ray >= rays) return;
  const int lane = lane_index();
  const Span span = find_points(ray_id, count, ray);
  prefetch(alpha, span);
  if (ray == 0) out.fill_unused({0, span.begin}, NAN);
  if (ray == rays - 1) out.fill_unused({span.end, count}, NAN);

  A light = 1;
  int64_t cut = span.end;
#pragma unroll 1
  for (int64_t base = span.begin & -kRun; base < cut; base += kChunk) {
    Run run(base + lane * kRun, span);
    A weight[kRun], reaching[kRun], passed = 1;
    run.read(alpha, weight);
#pragma unroll
    for (int i = 0; i < kRun; ++i) passed *= 1 - weight[i];
    passed = shuffle_up(warp_scan(passed, [](A a, A b) { return a * b; }), 1);
    if (lane > 0) light *= passed;

    int lit = 0;
    bool is_dark = false;
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      const A opacity = weight[i];
      reaching[i] = light, weight[i] = light * opacity;
      if (!is_dark) light *= 1 - opacity, ++lit;
      is_dark = light < A(kCutoff);
    }
    const unsigned dark = __ballot_sync(kFullWarp, is_dark);
    const int final_lane = dark ? __ffs(dark) - 1 : kLastLane;
    light = __shfl_sync(kFullWarp, light, final_lane);
    if (dark) {
      cut = min(cut, base + __shfl_sync(kFullWarp, lane * kRun + lit, final_lane));
      run = Run(run.first, {span.begin, cut});
    }
    run.write(out.weight, weight);
    if (out.transmittance) run.write(out.transmittance, reaching);
  }

  out.fill_unused({cut, span.end}, 0);
  if (lane == 0) out.finish_ray(ray, span, cut, light);
}

// What some consecutive points do to a unit of light: the share that passes them, and the change of
// the loss through their weights.
template <typename A>
struct Layer {
  A passed, worth;

  __device__ Layer over(Layer behind) const {
    return {passed * behind.passed, worth + passed * behind.worth};
  }
};

template <typename A>
__device__ Layer<A> shuffle_up(Layer<A> layer, int step) {
  return {shuffle_up(layer.passed, step), shuffle_up(layer.worth, step)};
}

// The points of a ray that count, and where the next ray's begin. All lie within the points.
struct Range {
  int64_t begin, end, next;

  __device__ Range(const int64_t* i_start, const int64_t* i_end, int64_t count, int64_t rays,
                   int64_t ray) {
    const auto bounded = [&](int64_t i) { return min(max(i, int64_t{0}), count); };
    begin = bounded(i_start[ray]), end = bounded(i_end[ray]);
    next = ray + 1 < rays ? bounded(i_start[ray + 1]) : count;
  }
};

// Walks each ray from its far end. With W the worth of a unit of light just behind a point, that
// point's gradient is T * (grad_weight - W). If `fills_gaps`, i_start never decreases, and the
// points between the ranges are set to zero; else they are left alone.
template <typename T>
__global__ void __launch_bounds__(kThreads)
    weights_backward_kernel(const T* __restrict__ alpha, const int64_t* __restrict__ i_start,
                            const int64_t* __restrict__ i_end, int64_t count, int64_t rays,
                            const T* __restrict__ grad_weight, const T* __restrict__ grad_last,
                            bool fills_gaps, T* __restrict__ grad_alpha) {
  using A = Acc<T>;
  const int64_t ray = thread_index() / kWarpSize;
  if (ray >= rays) return;
  const int lane = lane_index();
  const auto [begin, end, next] = Range(i_start, i_end, count, rays, ray);
  const A grad_end = widen(grad_last[ray]);
  prefetch(alpha, {begin, end});
  prefetch(grad_weight, {begin, end});
  if (fills_gaps && ray == 0) fill(grad_alpha, {0, begin}, 0);
  if (fills_gaps) fill(grad_alpha, {end, next}, 0);
  if (end <= begin) return;

  // The final point goes apart: only it may be opaque, so T can be divided back from there.
  const Span span{begin, end - 1};
  const A final_opacity = widen(alpha[span.end]), final_grad = widen(grad_weight[span.end]);
  A light = 1;
#pragma unroll 4
  for (int64_t i = begin + lane; i < span.end; i += kWarpSize) light *= 1 - widen(alpha[i]);
  light = warp_reduce(light, [](A a, A b) { return a * b; });
  if (lane == 0) grad_alpha[span.end] = static_cast<T>(light * (final_grad - grad_end));

  Layer<A> behind{1, final_grad * final_opacity + (1 - final_opacity) * grad_end};
#pragma unroll 1
  for (int64_t top = (span.end + kRun - 1) & -kRun; top > begin; top -= kChunk) {
    const Run run(top - (lane + 1) * kRun, span);
    A opacity[kRun], grad[kRun];
    run.read(alpha, opacity);
    run.read(grad_weight, grad);
    const auto point = [&](int i) { return Layer<A>{1 - opacity[i], grad[i] * opacity[i]}; };
    Layer<A> mine = point(kRun - 1);
#pragma unroll
    for (int i = kRun - 2; i >= 0; --i) mine = point(i).over(mine);
    mine = warp_scan(mine, [](Layer<A> far, Layer<A> near) { return near.over(far); }).over(behind);

    Layer<A> rest = shuffle_up(mine, 1);
    if (lane == 0) rest = behind;
#pragma unroll
    for (int i = kRun - 1; i >= 0; --i) {
      const A gain = grad[i] - rest.worth;
      rest = point(i).over(rest);
      grad[i] = quick_divide(light, rest.passed) * gain;
    }
    run.write(grad_alpha, grad);
    behind = {__shfl_sync(kFullWarp, mine.passed, kLastLane),
              __shfl_sync(kFullWarp, mine.worth, kLastLane)};
  }
}

}  // namespace voxels
