// Points along rays.
// Tensors:  rays [R, 3] and corners [3] of one dtype, fp32 or fp64.
// Mapping:  what is computed once for a ray takes a thread or four. Points go by a warp to a ray,
//           by several if there are few rays, or by a few lanes if they are short.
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

// The 2^lane_shift lanes of a ray fill points[first + k] for k < count with `point_at(k)`, which may also write other
// results. Where they are a warp, gridDim.y warps share the work. The coordinates then pass through
// shared memory, and steps start at multiples of 32 points, so that each store covers whole sectors.
template <typename T, typename PointAt>
__device__ __forceinline__ void write_points(T* __restrict__ points, int64_t first, int count,
                                             int lane_shift, PointAt point_at) {
  if (const int lanes = 1 << lane_shift; lanes < kWarpSize) {
    for (int k = threadIdx.x & (lanes - 1); k < count; k += lanes) {
      reinterpret_cast<Vec3<T>*>(points)[first + k] = point_at(k);
    }
    return;
  }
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
__global__ void __launch_bounds__(kThreads)
    steps_kernel(Rays<T> rays, Corners<T> corners, T stepdist, const T* t_min,
                 const int64_t* counts, const int64_t* offsets, int group_shift,
                 const __grid_constant__ GroupStarts groups, T* points, bool* outside,
                 int64_t* ray_id, int64_t* step_id, int lane_shift) {
  const int64_t i = thread_index() >> lane_shift;
  if (i >= rays.count) return;
  const int64_t first = groups.first[i >> group_shift] + offsets[i], count = counts[i];
  const Box<T> box = corners.read();
  const Ray<T> ray = rays[i].from(t_min[i]);
  outside += first, ray_id += first, step_id += first;
  write_points(points, first, count, lane_shift, [&](int k) {
    const Vec3<T> point = ray.at(T(k) * stepdist);
    outside[k] = box.excludes(point), ray_id[k] = i, step_id[k] = k;
    return point;
  });
}

template <typename T>
__global__ void __launch_bounds__(kThreads)
    ndc_kernel(Rays<T> rays, Corners<T> corners, int samples, T* points, bool* outside,
               int lane_shift) {
  const int64_t i = thread_index() >> lane_shift;
  if (i >= rays.count) return;
  const Box<T> box = corners.read();
  const Ray<T> ray = rays[i];
  const T gaps = max(samples - 1, 1);
  outside += i * samples;
  write_points(points, i * samples, samples, lane_shift, [&](int k) {
    const Vec3<T> point = ray.at(T(k) / gaps);
    outside[k] = box.excludes(point);
    return point;
  });
}

template <typename T>
__global__ void __launch_bounds__(kThreads)
    background_kernel(Rays<T> rays, const T* t_max, T preserve, int samples, T* points,
                      int lane_shift) {
  const int64_t i = thread_index() >> lane_shift;
  if (i >= rays.count) return;
  const Ray<T> ray = rays[i];
  const T start = t_max[i] - 1;
  write_points(points, i * samples, samples, lane_shift, [&](int k) {
    const Vec3<T> q = ray.at(start + quick_divide(T(samples), T(samples - k)));
    const T inverse = quick_divide(T(1), fmax(fmax(abs(q.x), abs(q.y)), abs(q.z)));
    return q * (inverse * (preserve + (1 - preserve) * inverse));
  });
}

}  // namespace voxels
