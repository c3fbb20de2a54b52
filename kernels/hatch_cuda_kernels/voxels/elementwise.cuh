// Runs an element-wise step over flat tensors, a vector of each to a thread where they are aligned.
#pragma once

#include "shared.cuh"

namespace voxels {

template <int N, typename Step>
__global__ void __launch_bounds__(kThreads) elementwise_kernel(Step step, int64_t count) {
  int64_t index = thread_index() * N;
  if (index + N <= count) {
    step.template apply<N>(index);
  } else if constexpr (N > 1) {
#pragma unroll 1
    for (; index < count; ++index) step.template apply<1>(index);
  }
}

// `step.apply<N>(i)` handles elements i to i + N - 1 of tensors shaped like `like`, and
// `step.aligned()` tells whether all of them start on a 16-byte boundary.
template <typename T, int Bytes = 16, typename Step>
void launch_elementwise(const Step& step, const Tensor& like) {
  const int64_t count = like.numel();
  if (count == 0) return;
  constexpr int N = Bytes / sizeof(T);
  const cudaStream_t stream = current_stream(like);
  if (step.aligned()) {
    elementwise_kernel<N><<<blocks_for(count, kThreads * N), kThreads, 0, stream>>>(step, count);
  } else {
    elementwise_kernel<1><<<blocks_for(count, kThreads), kThreads, 0, stream>>>(step, count);
  }
}

template <typename... Pointers>
bool all_aligned(Pointers... pointers) {
  return (is_aligned(pointers) && ...);
}

}  // namespace voxels
