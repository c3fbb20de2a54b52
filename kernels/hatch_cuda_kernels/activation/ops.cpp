// Checks the arguments, settles the memory layout and allocates for the kernels of bias_act.cu.

#include <hatch_cuda/ops.h>

#include <cmath>
#include <string_view>
#include <utility>

#include "bias_act.h"

using activation::Kind;
using torch::stable::Tensor;
namespace hc = hatch_cuda;

namespace {

activation::Function function_of(const std::string& act, double alpha, double gain,
                                 std::optional<double> clamp) {
  static constexpr std::pair<std::string_view, Kind> kinds[] = {
      {"linear", Kind::linear}, {"relu", Kind::relu},         {"lrelu", Kind::lrelu},
      {"tanh", Kind::tanh},     {"sigmoid", Kind::sigmoid},   {"elu", Kind::elu},
      {"selu", Kind::selu},     {"softplus", Kind::softplus}, {"swish", Kind::swish}};
  HATCH_CUDA_CHECK(!clamp || *clamp >= 0, "clamp must be None or at least 0, not ", *clamp);
  for (const auto& [name, kind] : kinds) {
    if (name == act) return {kind, alpha, gain, clamp.value_or(NAN)};
  }
  hc::fail("act must be a key of activation_funcs, not '", act, "'");
}

int64_t bias_axis(const Tensor& x, int64_t dim) {
  const int64_t rank = x.dim();
  HATCH_CUDA_CHECK(-rank <= dim && dim < rank, "dim ", dim, " is not an axis of x, whose shape is ",
                   hc::describe(x.sizes()));
  return dim < 0 ? dim + rank : dim;
}

std::optional<Tensor> checked_bias(const std::optional<Tensor>& b, const Tensor& x, int64_t dim) {
  if (!b) return b;
  hc::check_shape(*b, "the bias", {x.size(bias_axis(x, dim))});
  hc::check_dtype(*b, "the bias", x.scalar_type());
  return hc::as_contiguous(*b);
}

bool has_strides(const Tensor& x, hc::Sizes strides) {
  const hc::Sizes sizes = x.sizes(), own = x.strides();
  for (size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] != 1 && own[i] != strides[i]) return false;
  }
  return true;
}

// Channels-last if `x` is so and is not also contiguous, else contiguous.
Tensor empty_result(const Tensor& x) {
  const hc::Sizes sizes = x.sizes();
  if (sizes.size() == 4 && !x.is_contiguous()) {
    const int64_t strides[] = {sizes[1] * sizes[2] * sizes[3], 1, sizes[1] * sizes[3], sizes[1]};
    if (has_strides(x, strides)) return hc::empty_strided(x, sizes, strides);
  }
  return hc::empty(x, sizes);
}

// `x`, or a copy of it, aligned and laid out like `result`.
Tensor conform(const Tensor& x, const Tensor& result) {
  const bool aligned = reinterpret_cast<uintptr_t>(x.const_data_ptr()) % 16 == 0;
  if (aligned && has_strides(x, result.strides())) return x;
  Tensor copy = hc::empty_strided(result, result.sizes(), result.strides());
  torch::stable::copy_(copy, x);
  return copy;
}

activation::Shape shape_of(const Tensor& result, int64_t dim, bool has_channels) {
  const int64_t size = result.numel();
  if (!has_channels) return {1, 1, size};
  const int64_t axis = bias_axis(result, dim);
  const int64_t channels = result.size(axis), inner = result.stride(axis);
  if (channels == 1) return {1, 1, size};
  return {size / (channels * inner), channels, inner};
}

void check_like_grad(const std::optional<Tensor>& tensor, const char* name, const Tensor& grad) {
  if (!tensor) return;
  hc::check_shape(*tensor, name, grad.sizes());
  hc::check_dtype(*tensor, name, grad.scalar_type());
}

}  // namespace

Tensor ops::bias_act(const Tensor& x, const std::optional<Tensor>& b, int64_t dim,
                     const std::string& act, double alpha, double gain,
                     std::optional<double> clamp) {
  const auto function = function_of(act, alpha, gain, clamp);
  const auto bias = checked_bias(b, x, dim);
  const Tensor y = empty_result(x);
  hc::dispatch_floating(x, [&](auto tag) {
    using T = typename decltype(tag)::type;
    if (y.numel() == 0) return;
    const Tensor input = conform(x, y);
    activation::forward(function, shape_of(y, dim, b.has_value()), hc::data<const T>(input),
                        hc::data<const T>(bias), hc::data<T>(y), hc::current_stream(x));
  });
  return y;
}

std::tuple<Tensor, Tensor> ops::bias_act_backward(
    const Tensor& grad, const std::optional<Tensor>& x, const std::optional<Tensor>& b,
    const std::optional<Tensor>& y, int64_t dim, const std::string& act, double alpha, double gain,
    std::optional<double> clamp, int64_t order, bool sum_bias) {
  const auto function = function_of(act, alpha, gain, clamp);
  const bool rectifies = function.kind == Kind::relu || (function.kind == Kind::lrelu && alpha >= 0);
  const bool constant = function.kind == Kind::linear && !clamp;
  HATCH_CUDA_CHECK(order == 1 || order == 2, "order must be 1 or 2, not ", order);
  HATCH_CUDA_CHECK(x || (order == 1 && (constant || (y && rectifies))), "this gradient of ", act,
                   " needs x");
  check_like_grad(x, "x", grad);
  check_like_grad(y, "y", grad);
  const auto bias = checked_bias(b, grad, dim);
  const std::optional<Tensor>& saved = x ? x : y;
  const Tensor grad_x = empty_result(saved ? *saved : grad);
  Tensor grad_b = hc::empty(grad, {sum_bias ? grad.size(bias_axis(grad, dim)) : 0});

  hc::dispatch_floating(grad, [&](auto tag) {
    using T = typename decltype(tag)::type;
    if (grad_x.numel() == 0) return void(torch::stable::zero_(grad_b));
    const auto shape = shape_of(grad_x, dim, b || sum_bias);
    const Tensor incoming = conform(grad, grad_x);
    const auto known = saved ? std::optional(conform(*saved, grad_x)) : std::nullopt;
    std::optional<Tensor> workspace;
    if (const int64_t bytes = sum_bias ? activation::workspace_bytes<T>(shape) : 0) {
      workspace = hc::empty(grad, {bytes}, hc::ScalarType::Byte);
    }
    activation::Gradient<T> tensors{};
    tensors.order = order;
    tensors.grad = hc::data<const T>(incoming);
    (x ? tensors.x : tensors.y) = hc::data<const T>(known);
    tensors.bias = hc::data<const T>(bias);
    tensors.grad_x = hc::data<T>(grad_x);
    tensors.grad_bias = sum_bias ? hc::data<T>(grad_b) : nullptr;
    tensors.workspace = hc::data<uint8_t>(workspace);
    activation::backward(function, shape, tensors, hc::current_stream(grad));
  });
  return {grad_x, grad_b};
}
