// Checks and launches of the operators that place points on rays and choose among them.
#include <algorithm>
#include <cmath>
#include <memory>

#include "masks.cuh"
#include "points.cuh"

namespace voxels {
namespace {

template <typename T>
const Vec3<T>* triples(const Tensor& x) {
  return reinterpret_cast<const Vec3<T>*>(data<const T>(x));
}

Tensor checked_triples(const Tensor& x, const char* name) {
  check_rank(x, name, 2);
  return checked(x, name, {x.size(0), 3}, x.scalar_type());
}

struct RayTensors {
  Tensor origins, directions;
  int64_t count;

  RayTensors(const Tensor& rays_o, const Tensor& rays_d)
      : origins(checked_triples(rays_o, "rays_o")),
        directions(checked_like(rays_d, "rays_d", rays_o)),
        count(rays_o.size(0)) {}

  template <typename T>
  Rays<T> as() const {
    return {triples<T>(origins), triples<T>(directions), count};
  }
};

struct BoxTensors {
  Tensor low, high;

  BoxTensors(const Tensor& xyz_min, const Tensor& xyz_max, ScalarType dtype)
      : low(checked(xyz_min, "xyz_min", {3}, dtype)),
        high(checked(xyz_max, "xyz_max", {3}, dtype)) {}

  template <typename T>
  Corners<T> as() const {
    return {triples<T>(low), triples<T>(high)};
  }
};

// Checks the dtype of `rays`, and calls `body(T{}, stream)` if there is anything to compute.
template <typename Body>
void launch(const Tensor& rays, int64_t work, Body&& body) {
  dispatch<float, double>(rays, [&](auto tag) {
    if (work > 0) body(typename decltype(tag)::type{}, current_stream(rays));
  });
}

// Enough warps to fill a large GPU. With fewer rays than this, gridDim.y warps share each.
constexpr int64_t kBusyWarps = 4096;

dim3 warps_to_rays(int64_t rays, int64_t points) {
  const int64_t useful = ceil_div(points, rays * kWarpSize);
  return {blocks_for(rays, kWarps), unsigned(std::min(useful, ceil_div(kBusyWarps, rays)))};
}

// The mean number of points on a ray, from which a warp to each is faster.
constexpr int kManySteps = 64;

void check_stepdist(double stepdist) {
  HATCH_CUDA_CHECK(stepdist > 0, "stepdist must be positive, but is ", stepdist);
}

void check_samples(int64_t samples) {
  HATCH_CUDA_CHECK(0 <= samples && samples <= kMaxSamples,
                   "N_samples must be from 0 to 2^30, but is ", samples);
}

// Host memory that any GPU can write. One buffer for each thread is enough, since its user waits.
double* host_totals() {
  thread_local std::unique_ptr<void, decltype(&cudaFreeHost)> buffer(nullptr, cudaFreeHost);
  if (!buffer) {
    void* memory = nullptr;
    check_cuda(cudaHostAlloc(&memory, kMaxGroups * sizeof(double),
                             cudaHostAllocPortable | cudaHostAllocMapped));
    buffer.reset(memory);
  }
  return static_cast<double*>(buffer.get());
}

}  // namespace
}  // namespace voxels

using namespace voxels;

std::tuple<Tensor, Tensor> ops::infer_t_minmax(const Tensor& rays_o, const Tensor& rays_d,
                                               const Tensor& xyz_min, const Tensor& xyz_max,
                                               double near, double far) {
  const RayTensors rays(rays_o, rays_d);
  const BoxTensors box(xyz_min, xyz_max, rays_o.scalar_type());
  const Tensor t_min = empty(rays_o, {rays.count}), t_max = empty(rays_o, {rays.count});
  launch(rays_o, rays.count, [&](auto zero, cudaStream_t stream) {
    using T = decltype(zero);
    times_kernel<T><<<blocks_for(rays.count, kThreads / kLanesPerRay), kThreads, 0, stream>>>(
        rays.as<T>(), box.as<T>(), near, far, data<T>(t_min), data<T>(t_max));
  });
  return {t_min, t_max};
}

Tensor ops::infer_n_samples(const Tensor& rays_d, const Tensor& t_min, const Tensor& t_max,
                            double stepdist) {
  check_stepdist(stepdist);
  const Tensor directions = checked_triples(rays_d, "rays_d");
  const int64_t rays = directions.size(0);
  const Tensor enter = checked(t_min, "t_min", {rays}, rays_d.scalar_type());
  const Tensor leave = checked_like(t_max, "t_max", enter);
  const Tensor counts = empty(rays_d, {rays}, ScalarType::Long);
  launch(rays_d, rays, [&](auto zero, cudaStream_t stream) {
    using T = decltype(zero);
    counts_kernel<T><<<blocks_for(rays, kThreads), kThreads, 0, stream>>>(
        triples<T>(directions), rays, data<const T>(enter), data<const T>(leave), stepdist,
        data<int64_t>(counts));
  });
  return counts;
}

std::tuple<Tensor, Tensor> ops::infer_ray_start_dir(const Tensor& rays_o, const Tensor& rays_d,
                                                    const Tensor& t_min) {
  const RayTensors rays(rays_o, rays_d);
  const Tensor enter = checked(t_min, "t_min", {rays.count}, rays_o.scalar_type());
  const Tensor starts = empty(rays_o, rays_o.sizes()), directions = empty(rays_o, rays_o.sizes());
  launch(rays_o, rays.count, [&](auto zero, cudaStream_t stream) {
    using T = decltype(zero);
    starts_kernel<T><<<blocks_for(rays.count, kThreads), kThreads, 0, stream>>>(
        rays.as<T>(), data<const T>(enter), reinterpret_cast<Vec3<T>*>(data<T>(starts)),
        reinterpret_cast<Vec3<T>*>(data<T>(directions)));
  });
  return {starts, directions};
}

std::tuple<Tensor, Tensor, Tensor, Tensor, Tensor, Tensor, Tensor> ops::sample_pts_on_rays(
    const Tensor& rays_o, const Tensor& rays_d, const Tensor& xyz_min, const Tensor& xyz_max,
    double near, double far, double stepdist) {
  check_stepdist(stepdist);
  const RayTensors rays(rays_o, rays_d);
  const BoxTensors box(xyz_min, xyz_max, rays_o.scalar_type());
  const Tensor t_min = empty(rays_o, {rays.count}), t_max = empty(rays_o, {rays.count});
  const Tensor counts = empty(rays_o, {rays.count}, ScalarType::Long);
  const Tensor offsets = empty(counts, {rays.count});

  int group_shift = 8;
  while (rays.count > int64_t{kMaxGroups} << group_shift) ++group_shift;
  GroupStarts groups{};
  int64_t total = 0;
  launch(rays_o, rays.count, [&](auto zero, cudaStream_t stream) {
    using T = decltype(zero);
    const unsigned blocks = blocks_for(rays.count, int64_t{1} << group_shift);
    double* totals = host_totals();
    plan_kernel<T><<<blocks, kThreads, 0, stream>>>(
        rays.as<T>(), box.as<T>(), near, far, stepdist, group_shift, data<T>(t_min), data<T>(t_max),
        data<int64_t>(counts), data<int64_t>(offsets), totals);
    check_launch();
    check_cuda(cudaStreamSynchronize(stream));
    for (unsigned group = 0; group < blocks; ++group) {
      HATCH_CUDA_CHECK(std::isfinite(totals[group]), "stepdist ", stepdist,
                       " puts over 2^30 points on a ray; use a larger one, or a smaller box");
      groups.first[group] = total;
      total += int64_t(totals[group]);
    }
  });

  const Tensor points = empty(rays_o, {total, 3});
  const Tensor outside = empty(rays_o, {total}, ScalarType::Bool);
  const Tensor ray_id = empty(counts, {total}), step_id = empty(counts, {total});
  launch(rays_o, total, [&](auto zero, cudaStream_t stream) {
    using T = decltype(zero);
    const Steps<T> steps = {rays.as<T>(),
                            box.as<T>(),
                            T(stepdist),
                            data<const T>(t_min),
                            data<const int64_t>(counts),
                            data<const int64_t>(offsets),
                            group_shift,
                            data<T>(points),
                            data<bool>(outside),
                            data<int64_t>(ray_id),
                            data<int64_t>(step_id)};
    if (rays.count > kBusyWarps && total / rays.count < kManySteps && total < INT32_MAX) {
      short_steps_kernel<<<blocks_for(rays.count, kThreads), kThreads, 0, stream>>>(steps, groups);
    } else {
      steps_kernel<<<warps_to_rays(rays.count, total), kThreads, 0, stream>>>(steps, groups);
    }
  });
  return {points, outside, ray_id, step_id, counts, t_min, t_max};
}

std::tuple<Tensor, Tensor> ops::sample_ndc_pts_on_rays(const Tensor& rays_o, const Tensor& rays_d,
                                                       const Tensor& xyz_min, const Tensor& xyz_max,
                                                       int64_t samples) {
  check_samples(samples);
  const RayTensors rays(rays_o, rays_d);
  const BoxTensors box(xyz_min, xyz_max, rays_o.scalar_type());
  const Tensor points = empty(rays_o, {rays.count, samples, 3});
  const Tensor outside = empty(rays_o, {rays.count, samples}, ScalarType::Bool);
  const int64_t total = rays.count * samples;
  launch(rays_o, total, [&](auto zero, cudaStream_t stream) {
    using T = decltype(zero);
    ndc_kernel<T><<<blocks_for(total, kWarps * kEvenPoints), kThreads, 0, stream>>>(
        rays.as<T>(), box.as<T>(), Divisor(samples), data<T>(points), data<bool>(outside));
  });
  return {points, outside};
}

Tensor ops::sample_bg_pts_on_rays(const Tensor& rays_o, const Tensor& rays_d, const Tensor& t_max,
                                  double bg_preserve, int64_t samples) {
  check_samples(samples);
  const RayTensors rays(rays_o, rays_d);
  const Tensor leave = checked(t_max, "t_max", {rays.count}, rays_o.scalar_type());
  const Tensor points = empty(rays_o, {rays.count, samples, 3});
  const int64_t total = rays.count * samples;
  launch(rays_o, total, [&](auto zero, cudaStream_t stream) {
    using T = decltype(zero);
    background_kernel<T><<<blocks_for(total, kWarps * kEvenPoints), kThreads, 0, stream>>>(
        rays.as<T>(), data<const T>(leave), bg_preserve, Divisor(samples), data<T>(points));
  });
  return points;
}

Tensor ops::maskcache_lookup(const Tensor& world, const Tensor& xyz, const Tensor& xyz2ijk_scale,
                             const Tensor& xyz2ijk_shift) {
  check_rank(world, "world", 3);
  check_dtype(world, "world", ScalarType::Bool);
  check_rank(xyz, "xyz", 2);
  const int64_t count = xyz.size(0);
  const Tensor grid = as_contiguous(world);
  const Tensor points = checked(xyz, "xyz", {count, 3}, xyz.scalar_type());
  const Tensor scale = checked(xyz2ijk_scale, "xyz2ijk_scale", {3}, xyz.scalar_type());
  const Tensor shift = checked(xyz2ijk_shift, "xyz2ijk_shift", {3}, xyz.scalar_type());
  Extent extent;
  for (int axis = 0; axis < 3; ++axis) {
    HATCH_CUDA_CHECK(grid.size(axis) <= INT32_MAX, "each side of world must be under 2^31");
    extent.size[axis] = grid.size(axis);
  }
  const Tensor found = empty(grid, {count});
  dispatch<float, double>(points, [&](auto tag) {
    using T = typename decltype(tag)::type;
    if (count == 0) return;
    const unsigned blocks = blocks_for(count, kThreads * kPointsPerThread);
    lookup_kernel<<<blocks, kThreads, 0, current_stream(points)>>>(
        data<const bool>(grid), extent, data<const T>(points), count, data<const T>(scale),
        data<const T>(shift), data<bool>(found));
  });
  return found;
}

Tensor ops::cumdist_thres(const Tensor& dist, double thres) {
  check_rank(dist, "dist", 2);
  const Tensor steps = as_contiguous(dist);
  const Tensor marks = empty(steps, steps.sizes(), ScalarType::Bool);
  dispatch<float, double>(steps, [&](auto tag) {
    using T = typename decltype(tag)::type;
    if (steps.numel() == 0) return;
    if (const int64_t columns = steps.size(1); columns <= kShortRow) {
      const int bytes = kShortRows * (columns | 1) * sizeof(T);
      return short_cumdist_kernel<<<blocks_for(steps.size(0), kShortRows), kShortRows, bytes,
                                    current_stream(steps)>>>(
          data<const T>(steps), steps.numel(), Divisor(columns), T(thres), data<bool>(marks));
    }
    const unsigned blocks = blocks_for(steps.size(0), kRows);
    cumdist_kernel<<<blocks, kCumdistThreads, 0, current_stream(steps)>>>(
        data<const T>(steps), steps.size(0), steps.size(1), T(thres), data<bool>(marks));
  });
  return marks;
}
