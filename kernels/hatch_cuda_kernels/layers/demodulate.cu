// demodulate: all that a modulated convolution derives from its weight and styles, and the
// gradients. reference.py has the formulas.
// Mapping:  a block takes the row of one output channel. The backward pass computes the row's terms
//           again, and a second kernel sums over the rows for the styles.
// Numerics: computed in fp32 (fp64 for fp64). Sums are taken in a fixed order.
// Speed:    the tensors are small. The gain is the host's, which is spared about 15 launches.
#include <hatch_cuda/ops.h>

#include <algorithm>
#include <kernels/common.cuh>

#include "layouts.cuh"

using namespace hatch_cuda;
using namespace kernels;

namespace {

constexpr int kWarps = 8, kThreads = kWarps * kWarpSize, kAlignment = 8;
constexpr double kEpsilon = 1e-8;

// The sum over a block's warps, for each lane.
template <typename A>
__device__ A sum_of_warps(A value) {
  __shared__ A parts[kThreads];
  __syncthreads();
  parts[threadIdx.x] = value;
  __syncthreads();
  A sum = 0;
  UNROLL for (int warp = 0; warp < kWarps; ++warp) sum += parts[warp * kWarpSize + lane_index()];
  return sum;
}

template <typename A>
__device__ A block_sum_of_squares(const A* values, int count) {
  A sum = 0;
  for (int i = threadIdx.x; i < count; i += kThreads) sum += values[i] * values[i];
  return warp_sum(sum_of_warps(sum));
}

// One output channel's weights, and the gains of those and of the styles.
template <typename A>
struct Row {
  const A* weights;
  A gain, style_gain;
};

template <typename A>
struct Problem {
  const A *weight, *styles;
  int images, outputs, inputs, taps;
  int padded_outputs, padded_inputs;
  bool channels_last, normalises;
  A epsilon, shrink;

  // The whole block must call it.
  __device__ Row<A> row(int output) const {
    const A* weights = weight + output * inputs * taps;
    if (!normalises) return {weights, 1, 1};
    const A of_row = block_sum_of_squares(weights, inputs * taps);
    const A of_styles = block_sum_of_squares(styles, images * inputs) / (images * inputs);
    return {weights, 1 / sqrt(of_row), 1 / sqrt(of_styles)};
  }

  __device__ A weight_energy(const Row<A>& row, int input) const {
    A sum = 0;
    for (int tap = 0; tap < taps; ++tap) {
      const A value = row.gain * row.weights[input * taps + tap];
      sum += value * value;
    }
    return sum;
  }

  __device__ A style_energy(const Row<A>& row, int image, int input) const {
    const A value = row.style_gain * styles[image * inputs + input];
    return value * value;
  }

  // The whole warp must call it.
  __device__ A factor(const Row<A>& row, int image) const {
    A sum = 0;
    for (int input = lane_index(); input < inputs; input += kWarpSize) {
      sum += style_energy(row, image, input) * weight_energy(row, input);
    }
    return 1 / sqrt(warp_sum(sum) + epsilon);
  }

  // Where an element is in the convolution's weight.
  __device__ int place(int output, int input, int tap) const {
    const int in_row = channels_last ? tap * padded_inputs + input : input * taps + tap;
    return output * padded_inputs * taps + in_row;
  }
};

// The results, or their gradients.
template <typename T, typename A>
struct Results {
  T* weight;
  A *input_scale, *output_scale;
};

// What the backward pass over the rows leaves for that over the styles.
template <typename A>
struct Scratch {
  A* pulls;       // [outputs, images]: minus twice the gradient of each energy
  A* energies;    // [outputs, inputs]
  A* dampings;    // [outputs]: the row's pulls on the epsilon
  A* style_gain;  // [1]
};

template <typename T, typename A>
__global__ void __launch_bounds__(kThreads) forward_kernel(Problem<A> p, Results<T, A> results) {
  const int output = blockIdx.x;
  const bool is_padding = output >= p.outputs;
  const Row<A> row = p.row(is_padding ? 0 : output);
  for (int input = threadIdx.x; input < p.padded_inputs; input += kThreads) {
    const bool exists = !is_padding && input < p.inputs;
    for (int tap = 0; tap < p.taps; ++tap) {
      const A value = exists ? row.gain * row.weights[input * p.taps + tap] : 0;
      results.weight[p.place(output, input, tap)] = static_cast<T>(value);
    }
  }
  if (is_padding) return;
  for (int image = threadIdx.x / kWarpSize; image < p.images; image += kWarps) {
    const A factor = p.factor(row, image);
    if (lane_index() == 0) results.output_scale[image * p.outputs + output] = factor / p.shrink;
  }
  for (int64_t i = int64_t{output} * kThreads + threadIdx.x; i < p.images * p.inputs;
       i += int64_t{p.outputs} * kThreads) {
    results.input_scale[i] = p.shrink * row.style_gain * p.styles[i];
  }
}

template <typename T, typename A>
__global__ void __launch_bounds__(kThreads)
    weight_gradient_kernel(Problem<A> p, Results<const T, const A> grads, Scratch<A> scratch,
                           A* grad_weight) {
  const int output = blockIdx.x;
  const Row<A> row = p.row(output);
  A* pulls = scratch.pulls + output * p.images;
  A pull_of_warp = 0;
  for (int image = threadIdx.x / kWarpSize; image < p.images; image += kWarps) {
    const A factor = p.factor(row, image);
    const A grad = grads.output_scale[image * p.outputs + output] / p.shrink;
    const A pull = grad * factor * factor * factor;
    if (lane_index() == 0) pulls[image] = pull;
    pull_of_warp += pull;
  }
  const A pull_of_row = sum_of_warps(pull_of_warp);  // its barrier also publishes `pulls`
  const A damping = p.normalises ? p.epsilon * pull_of_row : 0;
  if (threadIdx.x == 0) scratch.dampings[output] = damping;
  if (threadIdx.x == 0 && output == 0) *scratch.style_gain = row.style_gain;
  for (int input = threadIdx.x; input < p.inputs; input += kThreads) {
    scratch.energies[output * p.inputs + input] = p.weight_energy(row, input);
    A pull = damping;
    for (int image = 0; image < p.images; ++image) {
      pull += pulls[image] * p.style_energy(row, image, input);
    }
    for (int tap = 0; tap < p.taps; ++tap) {
      const A grad = widen(grads.weight[p.place(output, input, tap)]);
      const A value = row.gain * row.weights[input * p.taps + tap];
      grad_weight[(output * p.inputs + input) * p.taps + tap] = row.gain * (grad - value * pull);
    }
  }
}

// Each lane takes a style, and the warps share the rows.
template <typename A>
__global__ void __launch_bounds__(kThreads)
    style_gradient_kernel(Problem<A> p, const A* grad_input_scale, Scratch<A> scratch,
                          A* grad_styles) {
  const int count = p.images * p.inputs, wanted = blockIdx.x * kWarpSize + lane_index();
  const int style = min(wanted, count - 1), image = style / p.inputs, input = style % p.inputs;
  const A share = A{1} / count;
  A pull = 0;
#pragma unroll 8
  for (int output = threadIdx.x / kWarpSize; output < p.outputs; output += kWarps) {
    pull += scratch.pulls[output * p.images + image] * scratch.energies[output * p.inputs + input] +
            scratch.dampings[output] * share;
  }
  pull = sum_of_warps(pull);
  if (threadIdx.x >= kWarpSize || wanted >= count) return;
  const A gain = *scratch.style_gain;
  grad_styles[style] = gain * (p.shrink * grad_input_scale[style] - gain * p.styles[style] * pull);
}

int64_t padded(int64_t channels, bool channels_last) {
  return channels_last ? ceil_div(channels, kAlignment) * kAlignment : channels;
}

// `weight` and `styles` must be contiguous.
template <typename A>
Problem<A> problem_of(const Tensor& weight, const Tensor& styles, bool normalise, double shrink,
                      bool channels_last) {
  const int64_t images = styles.size(0), outputs = weight.size(0), inputs = weight.size(1);
  const int64_t taps = weight.size(2) * weight.size(3);
  const int64_t padded_outputs = padded(outputs, channels_last);
  const int64_t padded_inputs = padded(inputs, channels_last);
  const int64_t most =
      std::max({padded_outputs * padded_inputs * taps, images * inputs, images * outputs});
  HATCH_CUDA_CHECK(weight.numel() > 0 && most < 1 << 30,
                   "the weight must have elements, and each tensor fewer than 2^30");
  return {data<const A>(weight),
          data<const A>(styles),
          int(images),
          int(outputs),
          int(inputs),
          int(taps),
          int(padded_outputs),
          int(padded_inputs),
          channels_last,
          normalise,
          A(normalise ? kEpsilon / (inputs * taps) : kEpsilon),
          A(shrink)};
}

void check_arguments(const Tensor& weight, const Tensor& styles) {
  check_rank(weight, "weight", 4);
  check_rank(styles, "styles", 2);
  check_shape(styles, "styles", {styles.size(0), weight.size(1)});
}

}  // namespace

std::tuple<Tensor, Tensor, Tensor> ops::demodulate(const Tensor& weight, const Tensor& styles,
                                                   bool normalise, double shrink, ScalarType dtype,
                                                   bool channels_last) {
  check_arguments(weight, styles);
  const Tensor weights = as_contiguous(weight), dense_styles = as_contiguous(styles);
  const Tensor input_scale = empty(styles, styles.sizes());
  const Tensor output_scale = empty(styles, {styles.size(0), weight.size(0)});
  const int64_t outputs = padded(weight.size(0), channels_last);
  const int64_t inputs = padded(weight.size(1), channels_last);
  const Tensor result =
      empty_images(weight, {outputs, inputs, weight.size(2), weight.size(3)}, dtype, channels_last);
  dispatch_floating(result, [&](auto tag) {
    using T = typename decltype(tag)::type;
    using A = Acc<T>;
    const auto p = problem_of<A>(weights, dense_styles, normalise, shrink, channels_last);
    const Results<T, A> results = {data<T>(result), data<A>(input_scale), data<A>(output_scale)};
    forward_kernel<<<p.padded_outputs, kThreads, 0, current_stream(weight)>>>(p, results);
  });
  return {result, input_scale, output_scale};
}

std::tuple<Tensor, Tensor> ops::demodulate_backward(
    const Tensor& of_weight, const Tensor& of_input_scale, const Tensor& of_output_scale,
    const Tensor& weight, const Tensor& styles, bool normalise, double shrink, bool channels_last) {
  check_arguments(weight, styles);
  check_shape(of_input_scale, "of_input_scale", styles.sizes());
  check_shape(of_output_scale, "of_output_scale", {styles.size(0), weight.size(0)});
  const Tensor weights = as_contiguous(weight), dense_styles = as_contiguous(styles);
  const Tensor of_inputs = as_contiguous(of_input_scale);
  const Tensor of_outputs = as_contiguous(of_output_scale);
  const Tensor grad_weight = empty(weight, weight.sizes());
  const Tensor grad_styles = empty(styles, styles.sizes());
  dispatch_floating(of_weight, [&](auto tag) {
    using T = typename decltype(tag)::type;
    using A = Acc<T>;
    const auto p = problem_of<A>(weights, dense_styles, normalise, shrink, channels_last);
    check_shape(of_weight, "of_weight",
                {p.padded_outputs, p.padded_inputs, weight.size(2), weight.size(3)});
    const Tensor dense = as_dense(of_weight, channels_last);
    const Results<const T, const A> grads = {data<const T>(dense), data<const A>(of_inputs),
                                             data<const A>(of_outputs)};
    const Tensor space = empty(weight, {int64_t{p.outputs} * (p.images + p.inputs + 1) + 1});
    Scratch<A> scratch = {data<A>(space)};
    scratch.energies = scratch.pulls + p.outputs * p.images;
    scratch.dampings = scratch.energies + p.outputs * p.inputs;
    scratch.style_gain = scratch.dampings + p.outputs;
    const auto stream = current_stream(weight);
    weight_gradient_kernel<T, A>
        <<<p.outputs, kThreads, 0, stream>>>(p, grads, scratch, data<A>(grad_weight));
    if (p.images == 0) return;
    style_gradient_kernel<<<ceil_div(p.images * p.inputs, kWarpSize), kThreads, 0, stream>>>(
        p, grads.input_scale, scratch, data<A>(grad_styles));
  });
  return {grad_weight, grad_styles};
}
