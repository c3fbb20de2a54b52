#include <hatch_cuda/ops.h>

#include "scale.cuh"

using namespace hatch_cuda;

static Scale checked(const Tensor& y, const Tensor& x, const Tensor& weight, double gain) {
  HATCH_CUDA_CHECK(x.is_contiguous() && weight.is_contiguous(), "tensors must be contiguous");
  return {data<float>(y), data<const float>(x), data<const float>(weight),
          float(gain),    int(x.numel()),       int(weight.numel())};
}

Tensor ops::scale(const Tensor& x, const Tensor& weight, double gain) {
  const Tensor y = empty(x, x.sizes());
  on_gpu(checked(y, x, weight, gain), current_stream(x));
  return y;
}

Tensor ops::cpu::scale(const Tensor& x, const Tensor& weight, double gain) {
  const Tensor y = empty(x, x.sizes());
  on_cpu(checked(y, x, weight, gain));
  return y;
}
