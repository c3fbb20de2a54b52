// From an operator's tensors to what its kernels take: checks, copies, problems and views.
#pragma once

#include <hatch_cuda/ops.h>

#include <algorithm>
#include <climits>
#include <cmath>

#include "launch.cuh"

namespace kernels::attention {

using namespace hatch_cuda;
using Dilation = std::optional<std::vector<int64_t>>;

// These keep positions, bias entries and the steps between tokens within 32 bits.
constexpr int64_t kMaxImage = 1 << 30;
constexpr int64_t kMaxBiasEntries = 1 << 30;
constexpr int64_t kMaxDilation = 65535;  // a grid's y and z

// The problems that a [batch, heads, *image, channels] tensor poses, or with `heads_last`, a
// [batch, *image, heads, channels] one. Operators make their other tensors to match.
class Layout {
 public:
  Layout(const Tensor& x, const char* name, int64_t window, const Dilation& dilation, Work work,
         bool heads_last = false)
      : like_(x), rank_(x.dim() - 3), window_(window), heads_last_(heads_last) {
    HATCH_CUDA_CHECK(
        rank_ == 1 || rank_ == 2, name,
        " must have 4 dimensions (for a sequence) or 5 (for an image), but its shape is ",
        describe(x.sizes()));
    HATCH_CUDA_CHECK(window > 0 && window % 2, "the kernel size must be odd and positive, not ",
                     window);
    if (dilation) read_dilation(*dilation);
    height_ = rank_ == 2 ? x.size(x_axis() - 1) : 1, width_ = x.size(x_axis());
    HATCH_CUDA_CHECK(width_ / step_x_ >= window && (rank_ == 1 || height_ / step_y_ >= window),
                     name, " has shape ", describe(x.sizes()),
                     ", with an axis shorter than the kernel size ", window,
                     dilation ? " times the dilation" : "", "; pad it, as the modules do");
    HATCH_CUDA_CHECK(
        height_ * width_ <= kMaxImage && heads() <= kMaxImage && x.size(-1) <= kMaxImage &&
            std::pow(2 * window, rank_) <= kMaxBiasEntries,
        name, " has shape ", describe(x.sizes()), " and the kernel size is ", window,
        ", but tokens per image, heads, channels and bias entries are limited to 2^30");
    dim_ = x.size(-1);
    is_direct_ = is_direct(problem(height_, width_, {0, 1, 1}, {0, 1, 1}), x.element_size(), work);
    const int64_t padded = ceil_div(dim_, 8) * 8;
    if (!is_direct_ && x.element_size() <= 4 && tokens() * padded / 4 <= INT_MAX) dim_ = padded;
  }

  int64_t tokens() const { return like_.size(0) * heads() * height_ * width_; }

  // Where the dilation does not divide an axis, the first phases are one token longer. So there are
  // up to four problems, and none for an empty batch.
  std::vector<Problem> problems() const {
    std::vector<Problem> found;
    if (tokens() == 0) return found;
    const int long_y = height_ % step_y_, long_x = width_ % step_x_;
    for (const bool is_tall : {true, false}) {
      for (const bool is_wide : {true, false}) {
        const Problem next =
            problem(height_ / step_y_ + is_tall, width_ / step_x_ + is_wide,
                    {is_tall ? 0 : long_y, is_tall ? long_y : step_y_ - long_y, step_y_},
                    {is_wide ? 0 : long_x, is_wide ? long_x : step_x_ - long_x, step_x_});
        if (next.phases() > 0) found.push_back(next);
      }
    }
    return found;
  }

  std::vector<int64_t> weights_shape() const {
    return with_last(rank_ == 2 ? window_ * window_ : window_);
  }
  std::vector<int64_t> bias_shape() const {
    std::vector<int64_t> shape(1 + rank_, 2 * window_ - 1);
    shape[0] = heads();
    return shape;
  }
  std::vector<int64_t> statistics_shape() const {
    if (rank_ == 1) return {like_.size(0), heads(), width_};
    return {like_.size(0), heads(), height_, width_};
  }
  std::vector<int64_t> scratch_shape() const {
    return {tokens(), is_direct_ ? weights_shape().back() : 1, 2};
  }

  // The next three check an argument, and copy it if the kernels cannot read it where it lies.
  Tensor tokens(const Tensor& x, const char* name) const {
    check(x, name, like_.sizes());
    if (is_padded()) return padded(readable(x, 1));
    if (is_direct_) return readable(x, direct::alignment(dim_, x.element_size()));
    // Other head sizes go to the general kernels, which need no alignment.
    return readable(x, dim_ % 8 ? 1 : 16);
  }
  Tensor weights(const Tensor& x, const char* name) const {
    check(x, name, weights_shape());
    return readable(x, 1);
  }
  std::optional<Tensor> bias(const std::optional<Tensor>& x) const {
    if (!x) return {};
    check(*x, "rpb", bias_shape());
    return as_contiguous(*x);
  }

  // Kernels write `new_tokens`, and the operator returns the `result` of them.
  Tensor new_tokens() const { return empty(like_, with_last(dim_)); }
  Tensor result(const Tensor& x) const {
    if (!is_padded()) return x;
    const Tensor cropped = empty(like_, like_.sizes());
    with_narrow_type([&](auto tag) {
      using T = typename decltype(tag)::type;
      crop_channels(data<const T>(x), dim_, data<T>(cropped), like_.size(-1), tokens(),
                    current_stream(x));
    });
    return cropped;
  }

  template <typename T>
  View<T> view(const Tensor& x, const Problem& problem) const {
    HATCH_CUDA_CHECK(has_narrow_strides(x), "a row of a tensor of shape ", describe(x.sizes()),
                     " spans more than 2^31 elements; split the heads among several calls");
    const int row = rank_ == 2 ? x.stride(x_axis() - 1) : 0, column = x.stride(x_axis());
    return problem.view(data<T>(x), x.stride(0), x.stride(head_axis()), row, column);
  }

 private:
  int head_axis() const { return heads_last_ ? rank_ + 1 : 1; }
  int x_axis() const { return heads_last_ ? rank_ : rank_ + 1; }
  int64_t heads() const { return like_.size(head_axis()); }
  bool is_padded() const { return dim_ != like_.size(-1); }

  Problem problem(int height, int width, Phases phases_y, Phases phases_x) const {
    return {like_.size(0),
            int(heads()),
            {height, rank_ == 2 ? int(window_) : 1},
            {width, int(window_)},
            int(dim_),
            phases_y,
            phases_x,
            int(width_),
            int(height_ * width_),
            false,
            is_direct_};
  }

  void read_dilation(const std::vector<int64_t>& dilation) {
    const auto fits = [](int64_t step) { return step >= 1 && step <= kMaxDilation; };
    HATCH_CUDA_CHECK(
        int(dilation.size()) == rank_ && std::all_of(dilation.begin(), dilation.end(), fits),
        "the dilation must be one number from 1 to ", kMaxDilation, " for each spatial axis, not ",
        describe(dilation));
    step_y_ = rank_ == 2 ? dilation[0] : 1, step_x_ = dilation.back();
  }

  std::vector<int64_t> with_last(int64_t size) const {
    auto shape = like_.sizes().vec();
    shape.back() = size;
    return shape;
  }

  void check(const Tensor& x, const char* name, Sizes shape) const {
    check_shape(x, name, shape);
    check_dtype(x, name, like_.scalar_type());
  }

  bool has_narrow_strides(const Tensor& x) const {
    return x.stride(x_axis()) <= INT_MAX / step_x_ &&
           (rank_ == 1 || x.stride(x_axis() - 1) <= INT_MAX / step_y_);
  }

  Tensor readable(const Tensor& x, int alignment) const {
    const Sizes strides = x.strides();
    const int64_t element_bytes = x.element_size();
    const auto aligned = [&](int64_t stride) { return stride * element_bytes % alignment == 0; };
    if (strides.back() == 1 && has_narrow_strides(x) && is_aligned(x.const_data_ptr(), alignment) &&
        std::all_of(strides.begin(), strides.end() - 1, aligned)) {
      return x;
    }
    Tensor copy = empty(x, x.sizes());
    return torch::stable::copy_(copy, x);
  }

  template <typename Body>
  void with_narrow_type(Body body) const {
    if (tokens() > 0) dispatch<__half, __nv_bfloat16, float>(like_, body);
  }

  Tensor padded(const Tensor& x) const {
    const Tensor copy = new_tokens();
    with_narrow_type([&](auto tag) {
      using T = typename decltype(tag)::type;
      StridedTokens<T> from = {data<const T>(x), int(x.size(-1))};
      for (int axis = 0; axis + 1 < x.dim(); ++axis) {
        from.sizes[axis] = x.size(axis), from.strides[axis] = x.stride(axis);
      }
      pad_channels(from, data<T>(copy), dim_, tokens(), current_stream(x));
    });
    return copy;
  }

  const Tensor& like_;
  int rank_;
  int64_t window_;
  bool heads_last_, is_direct_ = false;
  int64_t height_, width_, dim_;
  int step_y_ = 1, step_x_ = 1;
};

}  // namespace kernels::attention
