// Points along rays.
// Tensors:  rays [R, 3] and corners [3] of one dtype, fp32 or fp64.
// Mapping:  what is computed once for a ray takes a thread or four. A warp writes consecutive points:
//           those of one long ray, of 32 short ones, or kEvenPoints of rays of one length.
// Speed:    bound by writing the results. sample_pts_on_rays is two launches around one wait for
//           the number of points, which the first kernel writes straight into host memory.
#pragma once

#include "rays.cuh"
#include "shared.cuh"

namespace voxels {

// A batch of rays is all latency, so each axis has a lane of its own. The fourth repeats the third.
constexpr int kLanesPerRay = 4;

template <typename T>
__global__ void times_kernel(Rays<T> rays, Corners<T> corners, T near, T far, T* t_min, T* t_max) {
  const int64_t own = thread_index() / kLanesPerRay, i = min(own, rays.count - 1);
  const int axis = min(threadIdx.x % kLanesPerRay, 2u);
  const auto part = [&](const Vec3<T>* triple) { return reinterpret_cast<const T*>(triple)[axis]; };
  Times<T> times = slab(part(corners.low), part(corners.high), part(rays.origins + i),
                        part(rays.directions + i));
  times = {warp_max<kLanesPerRay>(times.enter), -warp_max<kLanesPerRay>(-times.leave)};
  if (axis > 0 || own >= rays.count) return;
  times = limited(times, near, far);
  t_min[i] = times.enter;
  t_max[i] = times.leave;
}

template <typename T>
__global__ void counts_kernel(const Vec3<T>* directions, int64_t rays, const T* t_min,
                              const T* t_max, T stepdist, int64_t* counts) {
  const int64_t i = thread_index();
  if (i < rays) counts[i] = count_samples(directions[i], {t_min[i], t_max[i]}, stepdist);
}

template <typename T>
__global__ void starts_kernel(Rays<T> rays, const T* t_min, Vec3<T>* starts, Vec3<T>* directions) {
  const int64_t i = thread_index();
  if (i >= rays.count) return;
  const Ray<T> ray = rays[i].from(t_min[i]);
  starts[i] = ray.origin;
  directions[i] = ray.direction;
}

// So that a point's place on its ray fits an int.
constexpr int kMaxSamples = 1 << 30;

// A whole warp fills points[first + k] for k < count with `point_at(k)`, which may also write other
// results. gridDim.y warps share the work. The coordinates pass through shared memory, and steps
// start at multiples of 32 points, so that each store covers whole sectors.
template <typename T, typename PointAt>
__device__ __forceinline__ void write_points(T* __restrict__ points, int64_t first, int count,
                                             PointAt point_at) {
  __shared__ T staging[kWarps][3 * kWarpSize];
  T* const mine = staging[threadIdx.x / kWarpSize];
  const int lane = lane_index(), stride = gridDim.y * kWarpSize;
  int base = int(blockIdx.y) * kWarpSize - int(first & (kWarpSize - 1));
  points += 3 * (first + base) + lane;
#pragma unroll 1
  for (; base < count; base += stride, points += 3 * stride) {
    // As unsigned, places before the ray's first point are beyond its last too.
    if (unsigned(base + lane) < count) {
      const Vec3<T> point = point_at(base + lane);
      mine[3 * lane] = point.x, mine[3 * lane + 1] = point.y, mine[3 * lane + 2] = point.z;
    }
    __syncwarp();
#pragma unroll
    for (int i = 0; i < 3 * kWarpSize; i += kWarpSize) {
      if (unsigned(base + (i + lane) / 3) < count) points[i] = mine[i + lane];
    }
    __syncwarp();
  }
}

// The rays are cut into groups of consecutive ones. A block sums up the counts of a group, and the
// host, which needs the total anyway, those of the groups.
constexpr int kMaxGroups = 448;  // their starts must fit the 4 KiB of a kernel's arguments

struct GroupStarts {
  int64_t first[kMaxGroups];
};

// Sums are fp64, which is exact for whatever fits in memory. Too long a ray makes them infinite.
template <typename T>
__global__ void __launch_bounds__(kThreads)
    plan_kernel(Rays<T> rays, Corners<T> corners, T near, T far, T stepdist, int group_shift,
                T* t_min, T* t_max, int64_t* counts, int64_t* offsets, double* group_totals) {
  __shared__ double warp_totals[kWarps];
  const Box<T> box = corners.read();
  const int64_t begin = int64_t{blockIdx.x} << group_shift;
  const int64_t end = min(rays.count, begin + (int64_t{1} << group_shift));
  const int warp = threadIdx.x / kWarpSize;
  double total = 0;
  for (int64_t base = begin; base < end; base += kThreads) {
    const int64_t i = base + threadIdx.x;
    double count = 0;
    if (i < end) {
      const Ray<T> ray = rays[i];
      const Times<T> times = box.crossing(ray, near, far);
      count = count_samples(ray.direction, times, stepdist);
      t_min[i] = times.enter, t_max[i] = times.leave, counts[i] = count;
      if (count > kMaxSamples) count = INFINITY;
    }
    const double sum = warp_scan(count, [](double a, double b) { return a + b; });
    if (lane_index() == kWarpSize - 1) warp_totals[warp] = sum;
    __syncthreads();
    double offset = 0;
    for (int w = 0; w < kWarps; ++w) {
      if (w == warp) offset = total + sum - count;
      total += warp_totals[w];
    }
    if (i < end) offsets[i] = offset;
    __syncthreads();
  }
  if (threadIdx.x == 0) group_totals[blockIdx.x] = total;
}

template <typename T>
struct Steps {
  Rays<T> rays;
  Corners<T> corners;
  T stepdist;
  const T* t_min;
  const int64_t *counts, *offsets;
  int group_shift;
  T* points;
  bool* outside;
  int64_t *ray_id, *step_id;

  __device__ Vec3<T> write(int64_t place, const Box<T>& box, const Ray<T>& ray, int64_t i,
                           int k) const {
    const Vec3<T> point = ray.at(T(k) * stepdist);
    outside[place] = box.excludes(point), ray_id[place] = i, step_id[place] = k;
    return point;
  }
};

template <typename T>
__global__ void __launch_bounds__(kThreads)
    steps_kernel(Steps<T> s, const __grid_constant__ GroupStarts groups) {
  const int64_t i = thread_index() / kWarpSize;
  if (i >= s.rays.count) return;
  const int64_t first = groups.first[i >> s.group_shift] + s.offsets[i];
  const Box<T> box = s.corners.read();
  const Ray<T> ray = s.rays[i].from(s.t_min[i]);
  write_points(s.points, first, s.counts[i],
               [&](int k) { return s.write(first + k, box, ray, i, k); });
}

// For fewer than 2^31 points in all. A warp's rays lie in one group.
template <typename T>
__global__ void __launch_bounds__(kThreads)
    short_steps_kernel(Steps<T> s, const __grid_constant__ GroupStarts groups) {
  __shared__ Ray<T> rays[kThreads];
  __shared__ int starts[kThreads];
  const int64_t own = thread_index(), first_ray = own - lane_index();
  if (first_ray >= s.rays.count) return;
  const bool exists = own < s.rays.count;
  if (exists) rays[threadIdx.x] = s.rays[own].from(s.t_min[own]);
  starts[threadIdx.x] = exists ? int(s.offsets[own] - s.offsets[first_ray]) : INT32_MAX;
  const int count = warp_sum(exists ? int(s.counts[own]) : 0);
  const int64_t first = groups.first[first_ray >> s.group_shift] + s.offsets[first_ray];
  const Box<T> box = s.corners.read();
  __syncwarp();
  write_points(s.points, first, count, [&](int k) {
    int r = threadIdx.x - lane_index();
#pragma unroll
    for (int width = kWarpSize / 2; width > 0; width /= 2) r += starts[r + width] <= k ? width : 0;
    return s.write(first + k, box, rays[r], first_ray + r % kWarpSize, k - starts[r]);
  });
}

constexpr int kEvenPoints = 128;

// Fills the points of rays of one length with `point_at(ray, k)`, and shows each to
// `note(place, point)`. The coordinates pass through shared memory, and leave as whole vectors.
template <typename T, typename PointAt, typename Note>
__device__ __forceinline__ void write_even_points(T* points, int64_t rays, Divisor samples,
                                                  PointAt point_at, Note note) {
  constexpr int kEach = kEvenPoints / kWarpSize, V = kVectorWidth<T>;
  __shared__ Vector<T> staging[kWarps][3 * kEvenPoints / V];
  const int64_t first = thread_index() / kWarpSize * kEvenPoints, total = rays * samples.value;
  if (first >= total) return;
  const int64_t first_ray = first <= INT32_MAX ? samples.quotient(first) : first / samples.value;
  const unsigned first_step = first - first_ray * samples.value;
  const int lane = lane_index(), count = min(total - first, int64_t{kEvenPoints});
  Vec3<T> own[kEach];
  UNROLL for (int i = 0; i < kEach; ++i) {
    const unsigned step = first_step + min(i * kWarpSize + lane, count - 1);
    own[i] = point_at(first_ray + samples.quotient(step), int(samples.remainder(step)));
  }
  Vector<T>* const mine = staging[threadIdx.x / kWarpSize];
  UNROLL for (int i = 0; i < kEach; ++i) {
    const int n = i * kWarpSize + lane;
    reinterpret_cast<Vec3<T>*>(mine)[n] = own[i];
    if (n < count) note(first + n, own[i]);
  }
  __syncwarp();
  points += 3 * first;
  if (count == kEvenPoints) {
    UNROLL for (int i = 0; i < 3 * kEvenPoints / V; i += kWarpSize) {
      store_whole(points + (i + lane) * V, mine[i + lane]);
    }
  } else {
#pragma unroll 1
    for (int i = lane; i < 3 * count; i += kWarpSize) points[i] = mine[i / V][i % V];
  }
}

template <typename T>
__global__ void __launch_bounds__(kThreads)
    ndc_kernel(Rays<T> rays, Corners<T> corners, Divisor samples, T* points, bool* outside) {
  const Box<T> box = corners.read();
  const T gaps = max(int(samples.value) - 1, 1), inverse = 1 / gaps;
  // k / gaps, by a product and its correction. A division takes a slow path for k = 0.
  const auto point_at = [&](int64_t i, int k) {
    const T rough = k * inverse;
    return rays[i].at(fma(fma(-rough, gaps, T(k)), inverse, rough));
  };
  write_even_points(points, rays.count, samples, point_at,
                    [&](int64_t place, Vec3<T> point) { outside[place] = box.excludes(point); });
}

template <typename T>
__global__ void __launch_bounds__(kThreads)
    background_kernel(Rays<T> rays, const T* t_max, T preserve, Divisor samples, T* points) {
  const int count = samples.value;
  const auto point_at = [&](int64_t i, int k) {
    const Vec3<T> q = rays[i].at(t_max[i] - 1 + quick_divide(T(count), T(count - k)));
    const T inverse = quick_divide(T(1), fmax(fmax(abs(q.x), abs(q.y)), abs(q.z)));
    return q * (inverse * (preserve + (1 - preserve) * inverse));
  };
  write_even_points(points, rays.count, samples, point_at, [](int64_t, Vec3<T>) {});
}

}  // namespace voxels
