// Reads a grid between its voxels, and the gradient of that for the grid.
// Tensors:  grid [1, C, X, Y, Z], whose first and last voxels lie on the box's faces; fp32 or fp64.
//           Beyond them it is zero.
// Mapping:  two lanes to a point, one for each of its layers along Z, which share their sectors. The
//           gradient is channels-last, and has a lane for each channel too, for the same reason.
// Numerics: the gradient is summed by atomics, so its last bits vary from run to run.
// Speed:    bound by L2, and in the backward pass by its atomics.
#include <algorithm>

#include "shared.cuh"

namespace voxels {
namespace {

template <typename T>
struct Points {
  const T *xyz, *low, *high;
  int64_t count;
  int sizes[3];
  int channels;
  int64_t volume;
};

// The four voxels of a lane.
template <typename T>
struct Corners {
  int64_t offsets[4];
  T weights[4];
  bool exist[4];

  __device__ Corners(const Points<T>& points, int64_t point, int layer) {
    int first[3];
    T fraction[3];
    UNROLL for (int axis = 0; axis < 3; ++axis) {
      const T low = points.low[axis],
              share = (points.xyz[3 * point + axis] - low) / (points.high[axis] - low);
      const T at = fmin(fmax(share * (points.sizes[axis] - 1), T(-2)), T(points.sizes[axis]));
      first[axis] = floor(at), fraction[axis] = at - floor(at);
    }
    UNROLL for (int n = 0; n < 4; ++n) {
      const int steps[] = {n / 2, n % 2, layer};
      offsets[n] = 0, weights[n] = 1, exist[n] = true;
      UNROLL for (int axis = 0; axis < 3; ++axis) {
        const int index = first[axis] + steps[axis];
        offsets[n] = offsets[n] * points.sizes[axis] + index;
        weights[n] *= steps[axis] ? fraction[axis] : 1 - fraction[axis];
        exist[n] &= index >= 0 && index < points.sizes[axis];
      }
    }
  }
};

template <typename T>
__global__ void __launch_bounds__(kThreads)
    read_kernel(Points<T> points, const T* __restrict__ grid, T* __restrict__ values) {
  const int64_t point = min(thread_index() / 2, points.count - 1);
  const Corners<T> corners(points, point, threadIdx.x % 2);
#pragma unroll 4
  for (int channel = 0; channel < points.channels; ++channel, grid += points.volume) {
    T sum = 0;
    UNROLL for (int n = 0; n < 4; ++n) {
      sum += corners.exist[n] ? corners.weights[n] * grid[corners.offsets[n]] : 0;
    }
    sum = warp_sum<2>(sum);
    if (thread_index() == 2 * point) values[point * points.channels + channel] = sum;
  }
}

// A lane takes every `lanes`th channel.
template <typename T>
__global__ void __launch_bounds__(kThreads)
    spread_kernel(Points<T> points, Divisor lanes, const T* __restrict__ grads,
                  T* __restrict__ grid) {
  const int per_block = lanes.quotient(kThreads), own = lanes.quotient(threadIdx.x);
  const int64_t half = int64_t{blockIdx.x} * per_block + own, point = half / 2;
  if (own == per_block || point >= points.count) return;
  const Corners<T> corners(points, point, half % 2);
  for (int channel = lanes.remainder(threadIdx.x); channel < points.channels;
       channel += lanes.value) {
    const T grad = grads[point * points.channels + channel];
    UNROLL for (int n = 0; n < 4; ++n) {
      if (!corners.exist[n] || grad == 0) continue;
      atomicAdd(grid + corners.offsets[n] * points.channels + channel, corners.weights[n] * grad);
    }
  }
}

// Calls `launch(points, type)`, unless there is nothing to do.
template <typename Launch>
void with_points(const Tensor& grid, const Tensor& xyz, const Tensor& xyz_min,
                 const Tensor& xyz_max, Launch launch) {
  const ScalarType dtype = grid.scalar_type();
  const Tensor places = checked(xyz, "xyz", {xyz.size(0), 3}, dtype);
  const Tensor low = checked(xyz_min, "xyz_min", {3}, dtype),
               high = checked(xyz_max, "xyz_max", {3}, dtype);
  dispatch<float, double>(grid, [&](auto tag) {
    using T = typename decltype(tag)::type;
    if (places.numel() == 0 || grid.size(1) == 0) return;
    launch(Points<T>{data<const T>(places),
                     data<const T>(low),
                     data<const T>(high),
                     places.size(0),
                     {int(grid.size(2)), int(grid.size(3)), int(grid.size(4))},
                     int(grid.size(1)),
                     grid.numel() / grid.size(1)},
           tag);
  });
}

void check_grid(Sizes shape) {
  HATCH_CUDA_CHECK(shape.size() == 5 && shape[0] == 1,
                   "the grid must have shape [1, C, X, Y, Z], not ", describe(shape));
  for (const int64_t size : shape) {
    HATCH_CUDA_CHECK(size < 1 << 24, "the grid's sizes must be below 2^24, but are ",
                     describe(shape));
  }
}

}  // namespace
}  // namespace voxels

using namespace voxels;

Tensor ops::trilinear(const Tensor& grid, const Tensor& xyz, const Tensor& xyz_min,
                      const Tensor& xyz_max) {
  check_grid(grid.sizes());
  check_rank(xyz, "xyz", 2);
  const Tensor dense = as_contiguous(grid), values = empty(grid, {xyz.size(0), grid.size(1)});
  with_points(grid, xyz, xyz_min, xyz_max, [&](const auto& points, auto tag) {
    using T = typename decltype(tag)::type;
    read_kernel<<<blocks_for(2 * points.count, kThreads), kThreads, 0, current_stream(grid)>>>(
        points, data<const T>(dense), data<T>(values));
  });
  return values;
}

Tensor ops::trilinear_backward(const Tensor& grad, const Tensor& xyz, const Tensor& xyz_min,
                               const Tensor& xyz_max, const std::vector<int64_t>& shape) {
  check_grid(shape);
  check_rank(xyz, "xyz", 2);
  const Tensor grads = checked(grad, "grad", {xyz.size(0), shape[1]}, grad.scalar_type());
  const int64_t c = shape[1], row = shape[4] * c, plane = shape[3] * row;
  Tensor grid = empty_strided(grad, shape, {shape[2] * plane, 1, plane, row, c});
  torch::stable::zero_(grid);
  with_points(grid, xyz, xyz_min, xyz_max, [&](const auto& points, auto tag) {
    using T = typename decltype(tag)::type;
    const int lanes = std::min(points.channels, kWarpSize / 2);
    spread_kernel<<<blocks_for(2 * points.count, kThreads / lanes), kThreads, 0,
                    current_stream(grid)>>>(points, lanes, data<const T>(grads), data<T>(grid));
  });
  return grid;
}
