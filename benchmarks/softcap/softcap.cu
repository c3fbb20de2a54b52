#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/extension.h>

template <typename T>
__global__ void softcap_kernel(T* y, const T* x, double cap, int64_t n) {
  using Wide = std::conditional_t<std::is_same_v<T, double>, double, float>;
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) y[i] = T(Wide(cap) * tanh(Wide(x[i]) / Wide(cap)));
}

torch::Tensor softcap(const torch::Tensor& input, double cap) {
  TORCH_CHECK(cap > 0, "cap must be positive, not ", cap);
  const c10::cuda::CUDAGuard guard(input.device());
  const torch::Tensor x = input.contiguous();
  const torch::Tensor y = torch::empty_like(x);
  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, x.scalar_type(), "softcap", [&] {
    softcap_kernel<<<x.numel() / 256 + 1, 256, 0, c10::cuda::getCurrentCUDAStream()>>>(
        y.data_ptr<scalar_t>(), x.data_ptr<scalar_t>(), cap, x.numel());
  });
  return y;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("softcap", &softcap); }
