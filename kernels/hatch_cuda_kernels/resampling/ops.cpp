// The declared operators: they check their arguments, allocate, and choose a kernel.
#include <hatch_cuda/ops.h>

#include <cmath>
#include <limits>

#include "launch.cuh"

namespace {

using namespace hatch_cuda;
using namespace kernels::resampling;
using kernels::Acc;
using OptionalTensor = std::optional<Tensor>;
using Ints = std::vector<int64_t>;

Tensor as_dtype(const Tensor& x, ScalarType dtype) {
  return x.scalar_type() == dtype ? x : torch::stable::to(x, dtype);
}

bool is_floating(const Tensor& x) {
  const ScalarType dtype = x.scalar_type();
  return dtype == ScalarType::Float || dtype == ScalarType::Half || dtype == ScalarType::BFloat16 ||
         dtype == ScalarType::Double;
}

// A filter argument, with its taps in the type that they are computed in.
template <typename A>
class Taps {
 public:
  Taps(const OptionalTensor& f, const char* name) {
    if (!f) return;
    HATCH_CUDA_CHECK((f->dim() == 1 || f->dim() == 2) && f->numel() > 0 && f->numel() < kMaxLength,
                     name, " must be a vector or a matrix with at least one tap, but its shape is ",
                     describe(f->sizes()));
    HATCH_CUDA_CHECK(is_floating(*f), name, " must be floating-point, not ",
                     describe(f->scalar_type()));
    tensor = as_contiguous(as_dtype(*f, dtype_of<A>()));
  }

  Filter<A> filter(bool flip) const {
    if (!tensor) return {nullptr, 1, 1, true, flip};
    return {data<const A>(*tensor), int(tensor->size(0)), int(tensor->size(tensor->dim() - 1)),
            tensor->dim() == 1, flip};
  }

 private:
  OptionalTensor tensor;
};

struct ResampledAxis {
  Axis axis;
  int length;
};

ResampledAxis resample_axis(const char* name, int64_t length, int taps, int64_t up, int64_t down,
                            int64_t before, int64_t after) {
  HATCH_CUDA_CHECK(up >= 1 && down >= 1, "up and down must be at least 1, not ", up, " and ", down);
  const auto small = [](int64_t value) { return value > -kMaxLength && value < kMaxLength; };
  HATCH_CUDA_CHECK(small(length) && small(up) && small(down) && small(length * up) &&
                       small(before) && small(after),
                   "the ", name, " after upsampling, the factors and the padding must be below ",
                   kMaxLength);
  const int64_t padded = length * up + before + after;
  HATCH_CUDA_CHECK(padded >= taps, "the ", name, " after upsampling and padding is ", padded,
                   ", less than the filter's ", taps, " taps; add padding");
  return {{int(up), int(down), int(taps - 1 - before)}, int((padded - taps) / down + 1)};
}

// A resampling, and the size of its result.
template <typename A>
struct Resampled {
  Resampling<A> resampling;
  int height, width;
};

// The arguments are in the operators' order: x before y.
template <typename A>
Resampled<A> resample(int64_t height, int64_t width, const Filter<A>& filter, Sizes up, Sizes down,
                      Sizes padding, double gain) {
  HATCH_CUDA_CHECK(up.size() == 2 && down.size() == 2 && padding.size() == 4,
                   "up and down must have 2 items, and padding 4");
  const auto x =
      resample_axis("width", width, filter.width, up[0], down[0], padding[0], padding[1]);
  const auto y =
      resample_axis("height", height, filter.height, up[1], down[1], padding[2], padding[3]);
  return {{filter, y.axis, x.axis, A(gain)}, y.length, x.length};
}

// The same rule as the reference's.
bool is_channels_last(const Tensor& x) {
  return x.size(1) > 1 && x.stride(1) == 1 && !x.is_contiguous();
}

Tensor empty_images(const Tensor& like, int64_t height, int64_t width, bool channels_last,
                    std::optional<ScalarType> dtype = std::nullopt) {
  const int64_t n = like.size(0), c = like.size(1);
  if (!channels_last) return empty(like, {n, c, height, width}, dtype);
  return empty_strided(like, {n, c, height, width}, {height * width * c, 1, width * c, c}, dtype);
}

Tensor as_channels_last(const Tensor& x) {
  const int64_t c = x.size(1), height = x.size(2), width = x.size(3);
  if (x.stride(3) == c && x.stride(2) == width * c &&
      (x.size(0) == 1 || x.stride(0) == height * width * c)) {
    return x;
  }
  Tensor dense = empty_images(x, height, width, true);
  return torch::stable::copy_(dense, x);
}

template <typename T>
Images<T> images(const Tensor& x, bool channels_last = false) {
  const int64_t depth = channels_last ? x.size(1) : 1;
  return {data<T>(x), x.size(0) * x.size(1) / depth, int(x.size(2)), int(x.size(3)), depth};
}

// Both tensors are dense, in the same format.
template <typename In, typename Out>
void run_resampling(const Tensor& x, const Tensor& y, bool channels_last,
                    const Resampling<Acc<In>>& resampling) {
  using A = Acc<In>;
  const cudaStream_t stream = current_stream(x);
  const auto from = images<const In>(x, channels_last);
  const auto to = images<Out>(y, channels_last);
  if constexpr (std::is_same_v<In, Out> && std::is_same_v<A, float>) {
    if (upfirdn2d_planar(from, to, resampling, stream)) return;
    if (upfirdn2d_channels_last(from, to, resampling, stream)) return;
    if (streamed::upfirdn2d(from, to, resampling, stream)) return;
    if (upfirdn2d_gathered(from, to, resampling, stream)) return;
    if (polyphase::upfirdn2d(from, to, resampling, stream)) return;
  }
  const Filter<A>& filter = resampling.filter;
  if (!filter.separable || filter.width <= 4 || from.height == 0) {
    return upfirdn2d_direct(from, to, resampling, stream);
  }
  const Tensor rows = empty_images(x, from.height, to.width, channels_last, dtype_of<A>());
  const Axis same{1, 1, 0};
  upfirdn2d_direct(from, images<A>(rows, channels_last),
                   {{filter.taps, 1, filter.width, false, filter.flip}, same, resampling.x, 1},
                   stream);
  upfirdn2d_direct(
      images<const A>(rows, channels_last), to,
      {{filter.taps, filter.width, 1, false, filter.flip}, resampling.y, same, resampling.gain},
      stream);
}

struct LreluArguments {
  const Tensor& x;
  const OptionalTensor &fu, &fd, &b;
  int64_t up, down;
  const Ints& padding;
  double gain, slope;
  std::optional<double> clamp;
  bool flip_filter;
};

struct LreluResult {
  Tensor images;
  // From the backward pass, if its kernel gives them: [N, C, parts, 1], summing to the same.
  OptionalTensor partial_sums;
};

template <typename T>
void check_arguments(const LreluArguments& a) {
  check_rank(a.x, "x", 4);
  if (a.b) {
    check_dtype(*a.b, "b", dtype_of<T>());
    check_shape(*a.b, "b", {a.x.size(1)});
  }
  HATCH_CUDA_CHECK(a.gain > 0, "gain must be positive, not ", a.gain);
  HATCH_CUDA_CHECK(a.slope >= 0, "slope must not be negative, but it is ", a.slope);
  HATCH_CUDA_CHECK(!a.clamp || *a.clamp >= 0, "clamp must be None or at least 0, not ", *a.clamp);
}

// The backward pass if `grad` is given, else the forward pass.
template <typename T>
LreluResult run_filtered_lrelu(const LreluArguments& a, const OptionalTensor& grad) {
  using A = Acc<T>;
  check_arguments<T>(a);
  const Taps<A> fu(a.fu, "fu"), fd(a.fd, "fd");
  const auto fine = resample(a.x.size(2), a.x.size(3), fu.filter(a.flip_filter), {a.up, a.up},
                             {1, 1}, a.padding, double(a.up) * a.up);
  const auto coarse = resample(fine.height, fine.width, fd.filter(a.flip_filter), {1, 1},
                               {a.down, a.down}, {0, 0, 0, 0}, 1);
  if (grad) {
    check_dtype(*grad, "grad", dtype_of<T>());
    check_shape(*grad, "grad", {a.x.size(0), a.x.size(1), coarse.height, coarse.width});
  }
  const Tensor result =
      grad ? empty(a.x, a.x.sizes()) : empty_images(a.x, coarse.height, coarse.width, false);
  if (result.numel() == 0) return {result};

  const Tensor x = as_contiguous(a.x);
  const OptionalTensor b = a.b ? OptionalTensor(as_contiguous(*a.b)) : std::nullopt;
  const OptionalTensor dense_grad = grad ? OptionalTensor(as_contiguous(*grad)) : std::nullopt;
  const FilteredLrelu<T> problem{
      images<const T>(x), grad ? images<const T>(*dense_grad) : Images<const T>{},
      images<T>(result),  data<const T>(b),
      x.size(1),          fine.resampling,
      coarse.resampling,  A(a.gain),
      A(a.slope),         A(a.clamp.value_or(std::numeric_limits<double>::infinity()))};
  const cudaStream_t stream = current_stream(x);

  if (!a.fu && !a.fd && a.up == 1 && a.down == 1 && a.padding == Ints(4, 0)) {
    filtered_lrelu_pointwise(problem, stream);
    return {result};
  }
  const auto partial_sums = [&](int64_t parts) {
    return grad ? OptionalTensor(empty_images(x, parts, 1, false, ScalarType::Float))
                : std::nullopt;
  };
  if constexpr (std::is_same_v<T, __half>) {
    if (TensorCorePlan plan; plan_tensor_cores(problem, plan)) {
      const Tensor workspace = empty(x, {plan.workspace_bytes}, ScalarType::Byte);
      const OptionalTensor sums = partial_sums(plan.strips * plan.chunks);
      filtered_lrelu_tensor_cores(problem, plan, workspace.mutable_data_ptr(), data<float>(sums),
                                  stream);
      return {result, sums};
    }
  }
  if constexpr (std::is_same_v<A, float>) {
    if (const auto plan = streamed::plan(problem)) {
      const OptionalTensor sums = partial_sums(int64_t{plan->chunks} * plan->lanes);
      streamed::filtered_lrelu(problem, *plan, data<float>(sums), stream);
      return {result, sums};
    }
    if (polyphase::filtered_lrelu(problem, stream)) return {result};
  }
  const Tensor grid = empty_images(x, fine.height, fine.width, false, dtype_of<A>());
  filtered_lrelu_fine_grid(problem, images<A>(grid), stream);
  run_resampling<A, T>(grid, result, false, problem.reduction());
  return {result};
}

LreluResult run_filtered_lrelu(const LreluArguments& arguments, const OptionalTensor& grad) {
  LreluResult result;
  dispatch_floating(arguments.x, [&](auto tag) {
    result = run_filtered_lrelu<typename decltype(tag)::type>(arguments, grad);
  });
  return result;
}

}  // namespace

Tensor ops::upfirdn2d(const Tensor& x, const OptionalTensor& f, const Ints& up, const Ints& down,
                      const Ints& padding, bool flip_filter, double gain) {
  check_rank(x, "x", 4);
  Tensor y;
  dispatch_floating(x, [&](auto tag) {
    using T = typename decltype(tag)::type;
    const Taps<Acc<T>> taps(f, "f");
    const auto [resampling, height, width] =
        resample(x.size(2), x.size(3), taps.filter(flip_filter), up, down, padding, gain);
    const bool channels_last = is_channels_last(x);
    y = empty_images(x, height, width, channels_last);
    if (y.numel() == 0) return;
    run_resampling<T, T>(channels_last ? as_channels_last(x) : as_contiguous(x), y, channels_last,
                         resampling);
  });
  return y;
}

Tensor ops::filtered_lrelu(const Tensor& x, const OptionalTensor& fu, const OptionalTensor& fd,
                           const OptionalTensor& b, int64_t up, int64_t down, const Ints& padding,
                           double gain, double slope, std::optional<double> clamp,
                           bool flip_filter) {
  return run_filtered_lrelu({x, fu, fd, b, up, down, padding, gain, slope, clamp, flip_filter},
                            std::nullopt)
      .images;
}

std::tuple<Tensor, Tensor> ops::filtered_lrelu_backward(
    const Tensor& grad, const Tensor& x, const OptionalTensor& fu, const OptionalTensor& fd,
    const OptionalTensor& b, int64_t up, int64_t down, const Ints& padding, double gain,
    double slope, std::optional<double> clamp, bool flip_filter) {
  const auto [grad_x, partial_sums] =
      run_filtered_lrelu({x, fu, fd, b, up, down, padding, gain, slope, clamp, flip_filter}, grad);
  const Tensor grad_b = torch::stable::sum(partial_sums.value_or(grad_x), Sizes({0, 2, 3}));
  return {grad_x, as_dtype(grad_b, x.scalar_type())};
}
