// Adds to grad, in place, the gradient of a Huber penalty on each pair of neighbouring voxels.
// Tensors:  param and grad [N, C, X, Y, Z], any float dtype, not the same memory.
// Mapping:  the grid is a stack of N * C * X planes. A thread takes one place in a few consecutive
//           planes, so that its neighbours along X are in its own registers; those along Y and Z
//           come mostly from L1. The place is 16 bytes wide if Z allows, else one element.
// Numerics: computed in fp32 or better and rounded once. NaN spreads to the neighbours.
// Speed:    bound by memory: two reads and one write per element. In sparse mode, a thread whose
//           gradients are all zero reads nothing else.
#pragma once

#include "shared.cuh"

namespace voxels {

// How many planes a thread takes, if its place is N elements wide.
template <int N>
constexpr int kPlanesPerThread = N == 1 ? 8 : 4;

// So that offsets among a thread's planes fit an int.
constexpr int64_t kMaxPlaneSize = 1 << 27;

template <typename T>
struct Stencil {
  unsigned planes, size_x, size_z, plane_size, blocks_per_plane;
  Acc<T> wx, wy, wz;
};

// What a pair of neighbours adds to the gradient of the higher one, and takes from the lower.
template <typename T>
__device__ __forceinline__ Acc<T> pull(bool exists, T lower, T higher) {
  const Acc<T> step = clip(widen(higher) - widen(lower), Acc<T>(1));
  return exists ? step : 0;
}

template <typename T, int N>
__global__ void __launch_bounds__(kThreads)
    total_variation_kernel(const T* __restrict__ param, T* __restrict__ grad, Stencil<T> s,
                           bool dense) {
  constexpr int kPlanes = kPlanesPerThread<N>;
  const unsigned place = (blockIdx.x % s.blocks_per_plane * kThreads + threadIdx.x) * N;
  if (place >= s.plane_size) return;
  const unsigned first = blockIdx.x / s.blocks_per_plane * kPlanes;
  const int stride = s.plane_size;
  param += int64_t{first} * stride + place;
  grad += int64_t{first} * stride + place;

  // Planes past the end of the stack read the last one again, and are never stored.
  const int last = s.planes - first - 1;
  const auto plane = [&](int k) { return min(k, last) * stride; };
  Vector<T, N> old[kPlanes];
#pragma unroll
  for (int k = 0; k < kPlanes; ++k) old[k] = load<N>(grad + plane(k));
  if (!dense) {
    bool any = false;
#pragma unroll
    for (int i = 0; i < kPlanes * N; ++i) any |= widen(old[i / N][i % N]) != 0;
    if (!any) return;
  }

  const auto before = load<N>(param - (first > 0 ? stride : 0));
  Vector<T, N> rows[kPlanes + 1];
#pragma unroll
  for (int k = 0; k <= kPlanes; ++k) rows[k] = load<N>(param + plane(k));

  const unsigned z = place % s.size_z;
  const bool has_left = z > 0, has_right = z + N < s.size_z;
  const bool has_up = place >= s.size_z, has_down = place + s.size_z < s.plane_size;
  const T* const above = param - (has_up ? s.size_z : 0);
  const T* const below = param + (has_down ? s.size_z : 0);
  unsigned x = first % s.size_x;
  Acc<T> back[N];
#pragma unroll
  for (int i = 0; i < N; ++i) back[i] = pull(x > 0, before[i], rows[0][i]);
#pragma unroll
  for (int k = 0; k < kPlanes; ++k) {
    const Vector<T, N>& row = rows[k];
    const auto up = load<N>(above + plane(k)), down = load<N>(below + plane(k));
    const T* const here = param + plane(k);
    const T left = has_left ? here[-1] : T{}, right = has_right ? here[N] : T{};
    x = x + 1 < s.size_x ? x + 1 : 0;
    Acc<T> sum[N], from_left = pull(has_left, left, row[0]);
    widen(old[k], sum);
#pragma unroll
    for (int i = 0; i < N; ++i) {
      const Acc<T> front = pull(x > 0, row[i], rows[k + 1][i]);
      const Acc<T> along_y = pull(has_up, up[i], row[i]) - pull(has_down, row[i], down[i]);
      const Acc<T> to_right = pull(i < N - 1 || has_right, row[i], i < N - 1 ? row[i + 1] : right);
      const Acc<T> updated =
          sum[i] + s.wx * (back[i] - front) + s.wy * along_y + s.wz * (from_left - to_right);
      sum[i] = (dense | (sum[i] != 0)) ? updated : sum[i];
      back[i] = front, from_left = to_right;
    }
    if (k <= last) store(grad + plane(k), narrow<T>(sum));
  }
}

}  // namespace voxels
