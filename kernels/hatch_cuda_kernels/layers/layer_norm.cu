// Layer normalisation of fp32 rows into a narrower dtype, as autocast would cast them for the next
// layer, and its gradients.
// Tensors:  rows of up to 1024 channels, a multiple of 4.
// Mapping:  8 to 32 lanes hold a row in their registers. The backward pass computes the row's mean
//           and deviation again, and each lane sums its own channels of the parameters' gradients.
// Numerics: computed in fp32 and rounded once. Sums are taken in a fixed order.
// Speed:    bound by memory.
#include <hatch_cuda/ops.h>

#include <algorithm>
#include <kernels/common.cuh>

using namespace hatch_cuda;
using namespace kernels;

namespace {

constexpr int kThreads = 256, kRun = 4, kMaxChannels = 1024;

struct Rows {
  const float* x;
  int64_t count;
  int channels;
  float eps;
};

// A lane's share of a row: every `Lanes`th run of channels, with zeros beyond the last.
template <int Lanes, int Runs>
struct Row {
  static constexpr int kSize = Runs * kRun, kPerBlock = kThreads / Lanes;
  float values[kSize];

  __device__ static int channel(int i) {
    return (i / kRun * Lanes + threadIdx.x % Lanes) * kRun + i % kRun;
  }

  template <typename T>
  __device__ Row(const T* from, int channels) {
    UNROLL for (int i = 0; i < kSize; i += kRun) {
      const bool exists = channel(i) < channels;
      const auto run = load<kRun>(from + (exists ? channel(i) : 0));
      UNROLL for (int k = 0; k < kRun; ++k) values[i + k] = exists ? widen(run[k]) : 0;
    }
  }

  template <typename T>
  __device__ void write(T* to, int channels) const {
    UNROLL for (int i = 0; i < kSize; i += kRun) {
      const auto run = narrow<T, kRun>({values[i], values[i + 1], values[i + 2], values[i + 3]});
      if (channel(i) < channels) store(to + channel(i), run);
    }
  }

  template <typename Term>
  __device__ static float mean(int channels, Term term) {
    float sum = 0;
    UNROLL for (int i = 0; i < kSize; ++i) sum += term(i);
    return warp_sum<Lanes>(sum) * (1.f / channels);
  }

  // Returns the factor by which the centred row was scaled.
  __device__ float normalise(const Rows& rows) {
    const float centre = mean(rows.channels, [&](int i) { return values[i]; });
    UNROLL for (int i = 0; i < kSize; ++i) values[i] =
        channel(i) < rows.channels ? values[i] - centre : 0;
    const float factor =
        rsqrtf(mean(rows.channels, [&](int i) { return values[i] * values[i]; }) + rows.eps);
    UNROLL for (float& value : values) value *= factor;
    return factor;
  }
};

template <typename Row, typename T>
__global__ void __launch_bounds__(kThreads)
    forward_kernel(Rows rows, const float* weight, const float* bias, T* y) {
  const int64_t index =
      int64_t{blockIdx.x} * Row::kPerBlock + threadIdx.x / (kThreads / Row::kPerBlock);
  Row row(rows.x + min(index, rows.count - 1) * rows.channels, rows.channels);
  const Row weights(weight, rows.channels), biases(bias, rows.channels);
  row.normalise(rows);
  UNROLL for (int i = 0; i < Row::kSize; ++i) row.values[i] =
      row.values[i] * weights.values[i] + biases.values[i];
  if (index < rows.count) row.write(y + index * rows.channels, rows.channels);
}

// `parts` is [2, blocks, channels]: the block's share of the weight's gradient, and of the bias's.
template <typename Row, typename T>
__global__ void __launch_bounds__(kThreads)
    backward_kernel(Rows rows, const float* weight, const T* grad, float* grad_x, float* parts) {
  const int channels = rows.channels, own = threadIdx.x / (kThreads / Row::kPerBlock);
  const Row weights(weight, channels);
  float sums[2][Row::kSize] = {};
  for (int64_t first = int64_t{blockIdx.x} * Row::kPerBlock; first < rows.count;
       first += gridDim.x * Row::kPerBlock) {
    const bool exists = first + own < rows.count;
    const int64_t offset = (exists ? first + own : first) * channels;
    Row row(rows.x + offset, channels), grads(grad + offset, channels);
    const float factor = row.normalise(rows);
    UNROLL for (int i = 0; i < Row::kSize; ++i) {
      if (exists) sums[0][i] += grads.values[i] * row.values[i], sums[1][i] += grads.values[i];
      grads.values[i] *= weights.values[i];
    }
    const float shift = Row::mean(channels, [&](int i) { return grads.values[i]; });
    const float slope = Row::mean(channels, [&](int i) { return grads.values[i] * row.values[i]; });
    UNROLL for (int i = 0; i < Row::kSize; ++i) {
      grads.values[i] = factor * (grads.values[i] - shift - slope * row.values[i]);
    }
    if (exists) grads.write(grad_x + offset, channels);
  }

  __shared__ float shared[Row::kPerBlock][kThreads / Row::kPerBlock * Row::kSize];
  UNROLL for (int n = 0; n < 2; ++n) {
    __syncthreads();
    UNROLL for (int i = 0; i < Row::kSize; ++i) shared[own][Row::channel(i)] = sums[n][i];
    __syncthreads();
    for (int channel = threadIdx.x; channel < channels; channel += kThreads) {
      float sum = 0;
      for (const auto& row : shared) sum += row[channel];
      parts[(n * gridDim.x + blockIdx.x) * channels + channel] = sum;
    }
  }
}

// Calls `body` with the types of a row and of `narrow`'s elements.
template <typename Body>
void dispatch_row(const Tensor& narrow, int channels, Body body) {
  dispatch<__half, __nv_bfloat16, float>(narrow, [&](auto tag) {
    if (channels <= 64) body(Type<Row<8, 2>>{}, tag);
    else if (channels <= 128) body(Type<Row<16, 2>>{}, tag);
    else if (channels <= 256) body(Type<Row<32, 2>>{}, tag);
    else if (channels <= 512) body(Type<Row<32, 4>>{}, tag);
    else body(Type<Row<32, 8>>{}, tag);
  });
}

Tensor as_aligned(const Tensor& x, const char* name, Sizes shape) {
  check_shape(x, name, shape);
  if (x.is_contiguous() && is_aligned(x.const_data_ptr())) return x;
  Tensor copy = empty(x, shape);
  return torch::stable::copy_(copy, x);
}

Rows rows_of(const Tensor& x, double eps) {
  const int64_t channels = x.dim() ? x.size(-1) : 0;
  HATCH_CUDA_CHECK(channels > 0 && channels <= kMaxChannels && channels % kRun == 0,
                   "the last axis of x must be a multiple of 4 up to 1024, but the shape is ",
                   describe(x.sizes()));
  return {data<const float>(x), x.numel() / channels, int(channels), float(eps)};
}

}  // namespace

Tensor ops::layer_norm(const Tensor& x, const Tensor& weight, const Tensor& bias, double eps,
                       ScalarType dtype) {
  const Tensor input = as_aligned(x, "x", x.sizes()), y = empty(x, x.sizes(), dtype);
  const Rows rows = rows_of(input, eps);
  const Tensor weights = as_aligned(weight, "weight", {rows.channels});
  const Tensor biases = as_aligned(bias, "bias", {rows.channels});
  dispatch_row(y, rows.channels, [&](auto row, auto tag) {
    using Row = typename decltype(row)::type;
    if (rows.count == 0) return;
    forward_kernel<Row><<<ceil_div(rows.count, Row::kPerBlock), kThreads, 0, current_stream(x)>>>(
        rows, data<const float>(weights), data<const float>(biases),
        data<typename decltype(tag)::type>(y));
  });
  return y;
}

std::tuple<Tensor, Tensor> ops::layer_norm_backward(const Tensor& grad, const Tensor& x,
                                                    const Tensor& weight, double eps) {
  const Tensor input = as_aligned(x, "x", x.sizes()), grads = as_aligned(grad, "grad", x.sizes());
  const Rows rows = rows_of(input, eps);
  const Tensor weights = as_aligned(weight, "weight", {rows.channels}),
               grad_x = empty(x, x.sizes());
  Tensor parts;
  dispatch_row(grad, rows.channels, [&](auto row, auto tag) {
    using Row = typename decltype(row)::type;
    constexpr int kBlocksPerMultiprocessor = 4;
    const int blocks = std::min<int64_t>(ceil_div(rows.count, Row::kPerBlock),
                                         kBlocksPerMultiprocessor * multiprocessors());
    parts = empty(x, {2, blocks, rows.channels});
    if (blocks == 0) return;
    backward_kernel<Row><<<blocks, kThreads, 0, current_stream(x)>>>(
        rows, data<const float>(weights), data<const typename decltype(tag)::type>(grads),
        data<float>(grad_x), data<float>(parts));
  });
  return {grad_x, torch::stable::sum(parts, Sizes({1}))};
}
