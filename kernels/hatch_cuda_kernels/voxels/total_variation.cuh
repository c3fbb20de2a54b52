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

constexpr int kPlanes = 4;

template <typename T>
struct Stencil {
  int64_t planes;
  unsigned size_x, size_z, plane_size, blocks_per_plane;
  Acc<T> wx, wy, wz;
};

template <typename A>
__device__ __forceinline__ A pull(bool has_neighbour, A own, A neighbour) {
  const A step = own - neighbour;
  if (!has_neighbour) return 0;
  return abs(step) > 1 ? copysign(A(1), step) : step;
}

template <typename T, int N>
__global__ void __launch_bounds__(kThreads)
    total_variation_kernel(const T* __restrict__ param, T* __restrict__ grad, Stencil<T> s,
                           bool dense) {
  const unsigned place = (blockIdx.x % s.blocks_per_plane * kThreads + threadIdx.x) * N;
  if (place >= s.plane_size) return;
  const int64_t first = int64_t{blockIdx.x / s.blocks_per_plane} * kPlanes;
  const int planes = min(int64_t{kPlanes}, s.planes - first);
  const int64_t stride = s.plane_size;
  param += first * stride + place;
  grad += first * stride + place;

  // Planes past the end of the stack read the last one again, and are never stored.
  Vector<T, N> old[kPlanes];
#pragma unroll
  for (int k = 0; k < kPlanes; ++k) old[k] = load<N>(grad + min(k, planes - 1) * stride);
  if (!dense) {
    bool any = false;
#pragma unroll
    for (int i = 0; i < kPlanes * N; ++i) any |= widen(old[i / N][i % N]) != 0;
    if (!any) return;
  }

  Vector<T, N> column[kPlanes + 2];
  const int highest = min(int64_t{kPlanes}, s.planes - first - 1);
  column[0] = load<N>(first > 0 ? param - stride : param);
#pragma unroll
  for (int k = 0; k <= kPlanes; ++k) column[k + 1] = load<N>(param + min(k, highest) * stride);

  const unsigned z = place % s.size_z;
  const bool has_left = z > 0, has_right = z + N < s.size_z;
  const bool has_up = place >= s.size_z, has_down = place + s.size_z < s.plane_size;
  unsigned x = first % s.size_x;
#pragma unroll
  for (int k = 0; k < kPlanes; ++k) {
    const T* here = param + min(k, planes - 1) * stride;
    const auto up = load<N>(has_up ? here - s.size_z : here);
    const auto down = load<N>(has_down ? here + s.size_z : here);
    const T left = here[has_left ? -1 : 0], right = here[has_right ? N : 0];
    const Vector<T, N>& row = column[k + 1];
    Acc<T> sum[N];
    widen(old[k], sum);
#pragma unroll
    for (int i = 0; i < N; ++i) {
      const Acc<T> own = widen(row[i]);
      const Acc<T> along_x = pull(x > 0, own, widen(column[k][i])) +
                             pull(x + 1 < s.size_x, own, widen(column[k + 2][i]));
      const Acc<T> along_y = pull(has_up, own, widen(up[i])) + pull(has_down, own, widen(down[i]));
      const Acc<T> along_z =
          pull(i > 0 || has_left, own, widen(i > 0 ? row[i - 1] : left)) +
          pull(i < N - 1 || has_right, own, widen(i < N - 1 ? row[i + 1] : right));
      if (dense || sum[i] != 0) sum[i] += s.wx * along_x + s.wy * along_y + s.wz * along_z;
    }
    if (k < planes) store(grad + k * stride, narrow<T>(sum));
    x = x + 1 < s.size_x ? x + 1 : 0;
  }
}

}  // namespace voxels
