// upfirdn2d on channels-last images, for filters up to 4x4 and a factor of 1 or 2, up or down.
// Tensors:  the channels of a pixel fill whole, aligned 16-byte vectors.
// Mapping:  a thread takes one vector of channels and walks down one column of results, keeping
//           the unfinished sums in registers. Neighbouring columns share their pixels through L1.
// Numerics: sums in fp32, rounded once on store. A shorter filter is padded with zeros.
// Speed:    bound by memory.
#include <kernels/ptx.cuh>

#include "launch.cuh"

namespace kernels::resampling {
namespace {

constexpr int kThreads = 128;
constexpr int kTaps = 4;
constexpr int kPrefetchRows = 3;
// Results of each thread: many, to share their pixels, unless that leaves too few blocks.
constexpr int kMinRows = 8, kMaxRows = 64, kEnoughBlocks = 2048;

// `r` is transposed, which makes its taps and offsets those of a correlation and its pads.
template <typename T, int Up, int Down>
__global__ void __launch_bounds__(kThreads, Down == 1 ? 5 : 3)
    channels_last_kernel(Images<const T> x, Images<T> y, Resampling<float> r, int rows) {
  constexpr int kWidth = kVectorWidth<T>, kAcross = kTaps / Up;
  // A step reads Down rows, adds them to kOpen rows of results, and finishes the first Up.
  constexpr int kOpen = (kTaps - 1) / Down + 1;
  __shared__ float taps[kTaps][kTaps];
  if (threadIdx.x < kTaps * kTaps) {
    const int ky = threadIdx.x / kTaps, kx = threadIdx.x % kTaps;
    taps[ky][kx] = r.gain * r.filter.at(ky, kx);
  }

  const int depth = y.depth;
  const unsigned position = (blockIdx.x * kThreads + threadIdx.x) * kWidth;
  const int column = position / depth, channel = position % depth;
  const int first = -floor_div(r.x.offset - column * Down, Up);
  const int phase = Up == 1 ? 0 : floor_mod(r.x.offset - column, Up);
  const int top = blockIdx.y * rows - floor_mod(-r.y.offset, Up);
  const int bottom = column < y.width ? min(top + rows, y.height) : top;

  const int64_t in_pitch = int64_t{x.width} * depth, out_pitch = int64_t{y.width} * depth;
  int in_row = (top * Down - r.y.offset) / Up, out_row = top - (kOpen - 1);
  const int in_end = min(x.height, floor_div((bottom - 1) * Down + kTaps - 1 - r.y.offset, Up) + 1);
  const T* from = x.image(blockIdx.z) + in_row * in_pitch + int64_t{first} * depth + channel;
  T* to = y.image(blockIdx.z) + out_row * out_pitch + position;

  Vector<T> arriving[Down][kAcross];
  const auto fetch = [&] {
#pragma unroll
    for (int a = 0; a < Down; ++a, ++in_row, from += in_pitch) {
      if (unsigned(in_row + kPrefetchRows) < unsigned(max(in_end, 0)) &&
          unsigned(first) < unsigned(x.width)) {
        prefetch(from + kPrefetchRows * in_pitch);
      }
#pragma unroll
      for (int m = 0; m < kAcross; ++m) {
        uint4 bits = {};
        if (in_row >= 0 && in_row < in_end && unsigned(first + m) < unsigned(x.width)) {
          bits = __ldg(reinterpret_cast<const uint4*>(from + m * depth));
        }
        arriving[a][m] = reinterpret_cast<const Vector<T>&>(bits);
      }
    }
  };
  fetch();
  __syncthreads();
  float weights[kTaps][kAcross];
#pragma unroll
  for (int ky = 0; ky < kTaps; ++ky) {
#pragma unroll
    for (int m = 0; m < kAcross; ++m) weights[ky][m] = taps[ky][phase + m * Up];
  }

  float open[kOpen][kWidth] = {};  // the last Up start each step empty
#pragma unroll 1
  while (out_row < bottom) {
    float pixels[Down][kAcross][kWidth];
#pragma unroll
    for (int a = 0; a < Down; ++a) {
#pragma unroll
      for (int m = 0; m < kAcross; ++m) widen(arriving[a][m], pixels[a][m]);
    }
    fetch();
#pragma unroll
    for (int q = 0; q < kOpen; ++q) {
      float sums[kWidth];
#pragma unroll
      for (int e = 0; e < kWidth; ++e) {
        sums[e] = q < kOpen - Up ? open[q][e] : 0;
#pragma unroll
        for (int a = 0; a < Down; ++a) {
#pragma unroll
          for (int m = 0; m < kAcross; ++m) {
            sums[e] += pixels[a][m][e] * weights[a + (kOpen - 1 - q) * Down][m];
          }
        }
        if (q >= Up) open[q - Up][e] = sums[e];
      }
      if (q < Up) {
        if (out_row >= max(top, 0) && out_row < bottom) store(to, narrow<T>(sums));
        ++out_row, to += out_pitch;
      }
    }
  }
}

template <int Up, int Down, typename T>
bool launch(Images<const T> x, Images<T> y, const Resampling<float>& r, cudaStream_t stream) {
  if (r.x.up != Up || r.y.up != Up || r.x.down != Down || r.y.down != Down) return false;
  const int64_t across = ceil_div(y.width * y.depth, kThreads * kVectorWidth<T>);
  int rows = Up == 1 ? kMaxRows : kMaxRows / 4;
  while (rows > kMinRows && across * y.count * y.height < kEnoughBlocks * rows) rows /= 2;
  const dim3 grid(across, ceil_div(y.height + Up - 1, rows), y.count);
  if (grid.y > kGridLimit) return false;
  channels_last_kernel<T, Up, Down><<<grid, kThreads, 0, stream>>>(x, y, r.transposed(), rows);
  return true;
}

}  // namespace

template <typename T>
bool upfirdn2d_channels_last(Images<const T> x, Images<T> y, const Resampling<float>& r,
                             cudaStream_t stream) {
  return x.depth % kVectorWidth<T> == 0 && is_aligned(x.data) && r.filter.height <= kTaps &&
         r.filter.width <= kTaps && y.count <= kGridLimit && y.width * y.depth < kMaxLength &&
         (launch<1, 1>(x, y, r, stream) || launch<2, 1>(x, y, r, stream) ||
          launch<1, 2>(x, y, r, stream));
}

template bool upfirdn2d_channels_last(Images<const __half>, Images<__half>,
                                      const Resampling<float>&, cudaStream_t);
template bool upfirdn2d_channels_last(Images<const __nv_bfloat16>, Images<__nv_bfloat16>,
                                      const Resampling<float>&, cudaStream_t);
template bool upfirdn2d_channels_last(Images<const float>, Images<float>, const Resampling<float>&,
                                      cudaStream_t);

}  // namespace kernels::resampling
