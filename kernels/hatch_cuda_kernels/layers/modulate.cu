// modulate: scales each channel of each image, and meanwhile changes the layout and pads or crops
// the channels. It can also take each channel's dot product with a second tensor, which is the
// gradient of the scale.
// Mapping:  a thread moves 4 pixels of one vector of channels, and transposes them in its registers.
// Numerics: computed in fp32 (fp64 for fp64) and rounded once. Sums are taken in a fixed order.
// Speed:    bound by memory.
#include <hatch_cuda/ops.h>

#include <algorithm>
#include <kernels/common.cuh>

#include "layouts.cuh"

using namespace hatch_cuda;
using namespace kernels;

namespace {

constexpr int kThreads = 256, kPixels = 4;

template <typename T>
using Patch = Acc<T>[kPixels][kVectorWidth<T>];

struct Corner {
  int64_t image;
  int pixel, channel;
};

// A dense [N, C, pixels] or [N, pixels, C] tensor.
template <typename T>
struct Images {
  using Value = std::remove_const_t<T>;
  static constexpr int V = kVectorWidth<T>;

  T* data;
  int pixels, channels;
  bool channels_last;
  bool has_vectors = is_aligned(data, 32) && (channels_last ? channels % V : pixels % kPixels) == 0;

  // Calls `body(pointer, count, value)` for each of a patch's runs in memory. `count` of its
  // elements exist, and `value(i)` is the patch's ith.
  template <typename Body>
  __device__ void for_each_run(const Corner& at, Patch<Value>& patch, Body body) const {
    T* image = data + at.image * pixels * channels;
    if (channels_last) {
      UNROLL for (int p = 0; p < kPixels; ++p) {
        body(std::integral_constant<int, V>{},
             image + int64_t{at.pixel + p} * channels + at.channel,
             at.pixel + p < pixels ? channels - at.channel : 0,
             [&](int i) -> auto& { return patch[p][i]; });
      }
    } else {
      UNROLL for (int c = 0; c < V; ++c) {
        body(std::integral_constant<int, kPixels>{},
             image + int64_t{at.channel + c} * pixels + at.pixel,
             at.channel + c < channels ? pixels - at.pixel : 0,
             [&](int i) -> auto& { return patch[i][c]; });
      }
    }
  }

  // What does not exist is zero.
  __device__ void read(const Corner& at, Patch<Value>& patch) const {
    if (has_vectors) {
      for_each_run(at, patch, [&](auto length, T* from, int count, auto value) {
        // Loading from somewhere lets all loads start before the first is used.
        const auto run = load<length.value>(count > 0 ? from : data);
        UNROLL for (int i = 0; i < length.value; ++i) value(i) = count > 0 ? widen(run[i]) : 0;
      });
    } else {
      for_each_run(at, patch, [&](auto length, T* from, int count, auto value) {
        UNROLL for (int i = 0; i < length.value; ++i) {
          const Value element = *(i < count ? from + i : data);
          value(i) = i < count ? widen(element) : 0;
        }
      });
    }
  }

  __device__ void write(const Corner& at, Patch<Value>& patch) const {
    for_each_run(at, patch, [&](auto length, T* to, int count, auto value) {
      Acc<T> values[length.value];
      UNROLL for (int i = 0; i < length.value; ++i) values[i] = value(i);
      const auto run = narrow<T>(values);
      if (has_vectors) {
        if (count <= 0) return;
        if constexpr (sizeof(run) == 16) store_whole(to, run);
        else store(to, run);
      } else {
        UNROLL for (int i = 0; i < length.value; ++i) {
          if (i < count) to[i] = run[i];
        }
      }
    });
  }
};

template <typename T>
struct Work {
  Images<const T> x, other;  // other.data may be null
  Images<T> y;
  const Acc<T>* scale;  // [N, common], or null
  Acc<T>* dots;         // [N, parts, common]
  int common;
  Divisor slices, parts;  // blocks along the channels, and along an image's pixels
  int steps;              // of each thread
};

template <typename T>
__global__ void __launch_bounds__(kThreads) modulate_kernel(Work<T> work) {
  constexpr int V = kVectorWidth<T>;
  const unsigned part = work.slices.quotient(blockIdx.x);
  const int first_channel = work.slices.remainder(blockIdx.x) * blockDim.x * V;
  Corner at = {work.parts.quotient(part),
               int(work.parts.remainder(part) * work.steps * blockDim.y + threadIdx.y) * kPixels,
               first_channel + int(threadIdx.x) * V};
  Acc<T> scale[V], dots[V] = {};
  UNROLL for (int c = 0; c < V; ++c) {
    const bool is_scaled = work.scale && at.channel + c < work.common;
    scale[c] = is_scaled ? work.scale[at.image * work.common + at.channel + c] : 1;
  }
#pragma unroll 1
  for (int step = 0; step < work.steps && at.pixel < work.y.pixels;
       ++step, at.pixel += blockDim.y * kPixels) {
    Patch<T> patch;
    work.x.read(at, patch);
    if (work.other.data) {
      Patch<T> other;
      work.other.read(at, other);
      UNROLL for (int n = 0; n < kPixels * V; ++n) dots[n % V] +=
          patch[n / V][n % V] * other[n / V][n % V];
    }
    UNROLL for (int n = 0; n < kPixels * V; ++n) patch[n / V][n % V] *= scale[n % V];
    work.y.write(at, patch);
  }
  if (!work.other.data) return;

  __shared__ Acc<T> shared[kThreads * V];
  const int thread = threadIdx.y * blockDim.x + threadIdx.x, width = blockDim.x * V;
  UNROLL for (int c = 0; c < V; ++c) shared[thread * V + c] = dots[c];
  __syncthreads();
  for (int c = thread; c < width && first_channel + c < work.common; c += blockDim.x * blockDim.y) {
    Acc<T> sum = 0;
#pragma unroll 8
    for (int row = 0; row < blockDim.y; ++row) sum += shared[row * width + c];
    work.dots[int64_t{part} * work.common + first_channel + c] = sum;
  }
}

}  // namespace

std::tuple<Tensor, Tensor> ops::modulate(const Tensor& x, const std::optional<Tensor>& scale,
                                         const std::optional<Tensor>& other, int64_t channels,
                                         bool channels_last) {
  check_rank(x, "x", 4);
  const int64_t images = x.size(0), pixels = x.size(2) * x.size(3),
                common = std::min(channels, x.size(1));
  HATCH_CUDA_CHECK(common > 0 && std::max({pixels, channels, x.size(1)}) < 1 << 30,
                   "an image must have at least one channel, and below 2^30 channels and pixels");
  const Tensor y =
      empty_images(x, {images, channels, x.size(2), x.size(3)}, x.scalar_type(), channels_last);
  if (scale) check_shape(*scale, "scale", {images, common});
  if (other) check_shape(*other, "other", y.sizes());
  const bool from_last = x.stride(1) == 1 && !x.is_contiguous();
  const Tensor source = as_dense(x, from_last);
  const auto factors = scale ? as_contiguous(*scale) : scale;
  const auto second = other ? as_dense(*other, channels_last) : other;
  Tensor dots;
  dispatch_floating(x, [&](auto tag) {
    using T = typename decltype(tag)::type;
    // Lanes go along the channels as far as the planar tensors, if any, still get whole sectors.
    const int most = from_last && channels_last ? kWarpSize : from_last || channels_last ? 4 : 1;
    const int vectors = ceil_div(channels, kVectorWidth<T>), slices = ceil_div(vectors, most);
    const int across = ceil_div(vectors, slices), steps = other ? 8 : 2;
    const dim3 threads(across, kThreads / across);
    const int64_t parts = ceil_div(pixels, threads.y * kPixels * steps),
                  blocks = images * parts * slices;
    HATCH_CUDA_CHECK(blocks <= INT32_MAX, "x is too large for one launch; split it");
    dots = other ? empty(x, {images, parts, common}, dtype_of<Acc<T>>())
                 : empty(x, {0}, dtype_of<Acc<T>>());
    if (blocks == 0) return;
    const Work<T> work = {{data<const T>(source), int(pixels), int(x.size(1)), from_last},
                          {data<const T>(second), int(pixels), int(channels), channels_last},
                          {data<T>(y), int(pixels), int(channels), channels_last},
                          data<const Acc<T>>(factors),
                          data<Acc<T>>(dots),
                          int(common),
                          slices,
                          parts,
                          steps};
    modulate_kernel<<<blocks, threads, 0, current_stream(x)>>>(work);
  });
  return {y, other ? torch::stable::sum(dots, Sizes({1})) : dots};
}
