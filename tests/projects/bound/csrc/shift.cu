#include "shift.h"

namespace {
__global__ void shift_kernel(float* x, int64_t n) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) x[i] += kShift;
}
}  // namespace

int answer() { return kShift; }

void launch_shift(float* x, int64_t n, cudaStream_t stream) {
  shift_kernel<<<n / 256 + 1, 256, 0, stream>>>(x, n);
}
