// The variable BUG plants one of several bugs.
#include <hatch_cuda/ops.h>

#include <cstdlib>

using torch::stable::Tensor;

__global__ void square_kernel(const float* x, float* y, int64_t size, float gain, bool trap) {
  if (trap) __trap();
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < size) y[i] = gain * x[i] * x[i];
}

Tensor ops::square(const Tensor& input, double gain) {
  const std::string bug = std::getenv("BUG") ? std::getenv("BUG") : "";
  const Tensor x = hatch_cuda::as_contiguous(input), y = hatch_cuda::empty(x, x.sizes());
  const int64_t size = x.numel() - (bug == "tail");
  square_kernel<<<size / 256 + 1, 256, 0, hatch_cuda::current_stream(x)>>>(
      hatch_cuda::data<const float>(x), hatch_cuda::data<float>(y), size,
      bug == "gain" ? 1.0 : gain, bug == "fault");
  return y;
}

Tensor ops::unsampled(const Tensor& x) { return square(x, 1.0); }
