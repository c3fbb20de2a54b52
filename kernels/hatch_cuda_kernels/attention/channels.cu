// Pads tokens with zeros to a multiple of 8 channels, as the tensor cores need, and crops them again.
// Mapping:  a thread writes 16 bytes, which it gathers through L1.
// Speed:    bound by memory.
#include "launch.cuh"

namespace kernels::attention {
namespace {

constexpr int kThreads = 256;

template <typename T>
__global__ void __launch_bounds__(kThreads)
    pad_kernel(StridedTokens<T> from, T* to, Divisor vectors, unsigned count) {
  constexpr int V = kVectorWidth<T>;
  const unsigned index = blockIdx.x * kThreads + threadIdx.x;
  if (index >= count) return;
  const int first = vectors.remainder(index) * V;
  const T* token = from.data + first;
  unsigned rest = vectors.quotient(index);
  UNROLL for (int axis = 3; axis >= 0; --axis) {
    token += from.sizes[axis].remainder(rest) * from.strides[axis];
    rest = from.sizes[axis].quotient(rest);
  }
  Vector<T> vector;
  UNROLL for (int i = 0; i < V; ++i) vector[i] = first + i < from.channels ? token[i] : T(0.f);
  store_whole(to + int64_t{index} * V, vector);
}

template <typename T>
__global__ void __launch_bounds__(kThreads)
    crop_kernel(const T* from, int padded, T* to, int channels, int64_t size) {
  constexpr int V = kVectorWidth<T>;
  const int64_t first = (int64_t{blockIdx.x} * kThreads + threadIdx.x) * V;
  if (first >= size) return;
  const int64_t token = first / channels;
  int channel = first - token * channels;
  from += token * padded;
  Vector<T> vector;
  UNROLL for (int i = 0; i < V; ++i) {
    if (first + i < size) vector[i] = from[channel];
    if (++channel == channels) channel = 0, from += padded;
  }
  if (first + V <= size) return store_whole(to + first, vector);
  UNROLL for (int i = 0; i < V; ++i) {
    if (first + i < size) to[first + i] = vector[i];
  }
}

}  // namespace

template <typename T>
void pad_channels(const StridedTokens<T>& from, T* to, int padded, int64_t tokens,
                  cudaStream_t stream) {
  const unsigned vectors = padded / kVectorWidth<T>, count = tokens * vectors;
  pad_kernel<<<ceil_div(count, kThreads), kThreads, 0, stream>>>(from, to, vectors, count);
}

template <typename T>
void crop_channels(const T* from, int padded, T* to, int channels, int64_t tokens,
                   cudaStream_t stream) {
  const unsigned blocks = ceil_div(tokens * channels, kThreads * kVectorWidth<T>);
  crop_kernel<<<blocks, kThreads, 0, stream>>>(from, padded, to, channels, tokens * channels);
}

#define INSTANTIATE(T)                                                                 \
  template void pad_channels(const StridedTokens<T>&, T*, int, int64_t, cudaStream_t); \
  template void crop_channels(const T*, int, T*, int, int64_t, cudaStream_t);
INSTANTIATE(__half)
INSTANTIATE(__nv_bfloat16)
INSTANTIATE(float)

}  // namespace kernels::attention
