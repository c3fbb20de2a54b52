#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/extension.h>

#include "scale.cuh"

torch::Tensor scale(const torch::Tensor& x, const torch::Tensor& weight, double gain) {
  TORCH_CHECK(x.is_contiguous() && weight.is_contiguous(), "tensors must be contiguous");
  TORCH_CHECK(x.device() == weight.device(), "tensors must be on one device");
  const torch::Tensor y = torch::empty_like(x);
  const Scale work{y.data_ptr<float>(), x.data_ptr<float>(), weight.data_ptr<float>(),
                   float(gain),         int(x.numel()),      int(weight.numel())};
  if (x.is_cuda()) {
    const c10::cuda::CUDAGuard guard(x.device());
    on_gpu(work, c10::cuda::getCurrentCUDAStream());
    C10_CUDA_KERNEL_LAUNCH_CHECK();
  } else {
    on_cpu(work);
  }
  return y;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("scale", &scale); }
