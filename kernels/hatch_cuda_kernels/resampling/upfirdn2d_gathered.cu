// upfirdn2d for tiny images, and where a result shares few pixels with its neighbours.
// Tensors:  fp16, bf16 or fp32; contiguous or channels-last.
// Mapping:  a thread takes kRun results of one column, which use the same taps, and reads their
//           pixels through L1. Where the channels allow, it takes four of them.
// Numerics: sums in fp32, rounded once on store.
// Speed:    bound by L1.
#include <algorithm>
#include <numeric>

#include "access.cuh"
#include "launch.cuh"

namespace kernels::resampling {
namespace {

constexpr int kThreads = 128, kRun = 4, kChannels = 4;

struct Split {
  Divisor vectors, width, runs;  // of a pixel, a row and a column
  Divisor up_y, up_x;
  Divisor phases;  // rows from one result of a run to the next
  int step;        // the same in pixels
  unsigned threads;
};

// The last pixel that reaches a result, and the tap through which it does.
struct Last {
  int pixel, tap;

  __device__ Last(const Axis& axis, const Divisor& up, int result) {
    const int position = result * axis.down + axis.offset;
    pixel = position < 0 ? ~up.quotient(~position) : up.quotient(position);
    tap = position - pixel * axis.up;
  }
};

template <int N, typename T>
__device__ __forceinline__ Vector<T, N> load_or_zero(bool inside, const T* from) {
  if constexpr (N == 1) return {from_bits<T>(load_if(inside, from))};
  else return inside ? load_whole<N>(from) : Vector<T, N>{};
}

template <typename T, int N, bool Planar>
__global__ void __launch_bounds__(kThreads)
    gathered_kernel(Images<const T> x, Images<T> y, Resampling<float> r, Split split) {
  constexpr int kAtOnce = N == 1 ? 4 : 2;  // pixels of a row
  const unsigned thread = blockIdx.x * kThreads + threadIdx.x;
  if (thread >= split.threads) return;
  const unsigned pixel = split.vectors.quotient(thread), line = split.width.quotient(pixel);
  const unsigned image = split.runs.quotient(line), depth = Planar ? 1 : x.depth;
  const int channel = split.vectors.remainder(thread) * N, column = split.width.remainder(pixel);
  const int run = split.runs.remainder(line), phase = split.phases.remainder(run);
  const int top = phase + (run - phase) * kRun;

  const Filter<float>& f = r.filter;
  const Last row(r.y, split.up_y, top), right(r.x, split.up_x, column);
  // The pixels of a row, from the right.
  const int last = min(right.pixel, x.width - 1), kx = right.tap + (right.pixel - last) * r.x.up;
  const int count = kx < f.width ? min(int(split.up_x.quotient(f.width - 1 - kx)), last) + 1 : 0;
  const T* const corner = x.image(image) + (int64_t{last} * depth + channel);
  const int direction = f.flip ? -1 : 1, tap_step = direction * r.x.up;
  const float* const first_tap = f.taps + (f.flip ? (f.separable ? 1 : f.height) * f.width - 1 : 0);

  float sums[kRun][N] = {};
  // The rows from the bottom, as long as one of the run's lies in the image.
  int first = min(row.pixel, x.height - 1), ky = row.tap + (row.pixel - first) * r.y.up;
#pragma unroll 1
  for (; ky < f.height && first + (kRun - 1) * split.step >= 0; ky += r.y.up, --first) {
    const float* tap = first_tap + direction * ((f.separable ? 0 : ky * f.width) + kx);
    const float factor = f.separable ? __ldg(first_tap + direction * ky) : 1;
    const T* rows[kRun];
    UNROLL for (int n = 0; n < kRun; ++n) {
      rows[n] = below(corner, min(max(first + n * split.step, 0), x.height - 1), x.width * depth);
    }
    float parts[kRun][N] = {};
#pragma unroll 1
    for (int left = count; left > 0; left -= kAtOnce) {
      float weights[kAtOnce];
      Vector<T, N> values[kAtOnce][kRun];
      UNROLL for (int i = 0; i < kAtOnce; ++i, tap += tap_step) {
        weights[i] = from_bits<float>(load_if(i < left, tap));
        UNROLL for (int n = 0; n < kRun; ++n) {
          values[i][n] = load_or_zero<N>(i < left, rows[n] - i * int64_t{depth});
        }
      }
      UNROLL for (int n = 0; n < kRun; ++n) {
        rows[n] -= kAtOnce * int64_t{depth};
        UNROLL for (int k = 0; k < kAtOnce * N; ++k) {
          parts[n][k % N] += weights[k / N] * widen(values[k / N][n][k % N]);
        }
      }
    }
    UNROLL for (int n = 0; n < kRun; ++n) {
      if (unsigned(first + n * split.step) >= unsigned(x.height)) continue;
      UNROLL for (int c = 0; c < N; ++c) sums[n][c] += factor * parts[n][c];
    }
  }
  T* const to = y.image(image) + (column * depth + channel);
  UNROLL for (int n = 0; n < kRun; ++n) {
    const int result = top + n * split.phases.value;
    UNROLL for (float& sum : sums[n]) sum *= r.gain;
    if (result < y.height) store(below(to, result, y.width * depth), narrow<T>(sums[n]));
  }
}

// Tiles in shared memory pay off where results share pixels, unless an image fills little of one.
template <typename T>
bool is_faster_than_tiles(const Images<const T>& x, const Images<T>& y,
                          const Resampling<float>& r) {
  constexpr int kTinyArea = 150, kSmallWork = 6400;
  const int rows = ceil_div(r.filter.height, r.y.up), columns = ceil_div(r.filter.width, r.x.up);
  const double taps = 1.0 * rows * columns, area = 1.0 * y.height * y.width;
  const double pixels = 1.0 * r.y.down * r.x.down / r.y.up / r.x.up;  // for each result
  if (pixels >= 5 && taps <= 2.25 * pixels) return true;
  if (y.depth == 1 && area <= kTinyArea && taps <= 16) return true;
  // A tile of a small image is mostly zeros, which this kernel skips.
  const double work =
      area * std::min(rows, x.height + (kRun - 1) * r.y.down) * std::min(columns, x.width);
  return work <= kSmallWork && (pixels >= 5 || (pixels >= 4 && columns > 2 * x.width));
}

}  // namespace

template <typename T>
bool upfirdn2d_gathered(Images<const T> x, Images<T> y, const Resampling<float>& r,
                        cudaStream_t stream) {
  if (!is_faster_than_tiles(x, y, r)) return false;
  const int channels = x.depth % kChannels == 0 && is_aligned(x.data) ? kChannels : 1;
  const int common = std::gcd(r.y.up, r.y.down), phases = r.y.up / common;
  const int64_t runs = ceil_div(y.height, int64_t{phases} * kRun) * phases;
  const int64_t threads = y.count * runs * y.width * y.depth / channels;
  if (!r.filter.taps || x.size() == 0 || threads > INT32_MAX) return false;
  if (std::max(x.width, y.width) * x.depth > kMaxLength) return false;
  if (runs * kRun * r.y.down > 4 * kMaxLength) return false;
  const Split split = {unsigned(x.depth / channels),
                       y.width,
                       unsigned(runs),
                       r.y.up,
                       r.x.up,
                       phases,
                       r.y.down / common,
                       unsigned(threads)};
  const auto kernel = x.depth == 1    ? gathered_kernel<T, 1, true>
                      : channels == 1 ? gathered_kernel<T, 1, false>
                                      : gathered_kernel<T, kChannels, false>;
  kernel<<<ceil_div(threads, kThreads), kThreads, 0, stream>>>(x, y, r, split);
  return true;
}

#define INSTANTIATE(T)                                                                   \
  template bool upfirdn2d_gathered(Images<const T>, Images<T>, const Resampling<float>&, \
                                   cudaStream_t);
INSTANTIATE(__half)
INSTANTIATE(__nv_bfloat16)
INSTANTIATE(float)

}  // namespace kernels::resampling
