#include <hatch_cuda/ops.h>

using namespace hatch_cuda;

namespace {

// out = scale * x^power + y, where y may be absent.
template <typename T>
__global__ void kernel(T* out, const T* x, const T* y, T scale, int power, int64_t n) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  T value = scale;
  for (int k = 0; k < power; ++k) value *= x[i];
  out[i] = y ? value + y[i] : value;
}

Tensor launch(const Tensor& out, const Tensor& x, std::optional<Tensor> y, double scale, int power) {
  const Tensor dense = as_contiguous(x);
  if (y) {
    check_shape(*y, "y", x.sizes());
    y = as_contiguous(*y);
  }
  dispatch<float, double>(x, [&](auto tag) {
    using T = typename decltype(tag)::type;
    kernel<T><<<x.numel() / 256 + 1, 256, 0, current_stream(x)>>>(
        data<T>(out), data<const T>(dense), data<const T>(y), T(scale), power, x.numel());
  });
  return out;
}

Tensor compute(const Tensor& x, const std::optional<Tensor>& y, double scale, int power) {
  return launch(empty(x, x.sizes()), x, y, scale, power);
}

}  // namespace

Tensor ops::scale_add(const Tensor& x, const Tensor& y, double alpha) {
  return compute(x, y, alpha, 2);
}

Tensor ops::cube(const Tensor& x, double gain) { return compute(x, std::nullopt, gain, 3); }

Tensor ops::copy(const Tensor& x) { return compute(x, std::nullopt, 1, 1); }

std::tuple<Tensor, Tensor> ops::mixed(const Tensor& x, const std::optional<Tensor>& shift,
                                      const std::vector<int64_t>& steps, const std::string& mode,
                                      bool negate, std::optional<int64_t> extra) {
  const int64_t factor =
      (mode == "sum" ? steps[0] + steps[1] : steps[0] * steps[1]) + extra.value_or(0);
  return {compute(x, std::nullopt, negate ? -factor : factor, 1), compute(x, shift, 1, 1)};
}

void ops::accumulate(const Tensor& total, const Tensor& x) {
  check_contiguous(total, "total");
  launch(total, x, total, 1, 1);
}
