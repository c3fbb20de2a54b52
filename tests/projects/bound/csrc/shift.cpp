#include "shift.h"

#include <ATen/cuda/CUDAContext.h>
#include <torch/extension.h>

torch::Tensor shift(const torch::Tensor& x) {
  TORCH_CHECK(x.is_cuda(), "x must be on the GPU, and has ", x.numel(), " elements elsewhere");
  torch::Tensor y = x.clone(at::MemoryFormat::Contiguous);
  launch_shift(y.data_ptr<float>(), y.numel(), at::cuda::getCurrentCUDAStream());
  return y;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.def("answer", &answer);
  m.def("shift", &shift);
}
