// upfirdn2d on contiguous planes, for the filters and factors listed in `upfirdn2d_planar`.
// Mapping:  a block takes a tile of one plane, as wide as the block. Its pixels go to shared memory
//           a column at a time, so that rows may have any alignment; each thread then walks down
//           one column of results.
// Numerics: sums in fp32, rounded once on store. A shorter filter is padded with zeros, which
//           carries a NaN or an infinity as far as the longer one would.
// Speed:    bound by memory; for the 16-bit types, instruction issue is close behind.
#include <algorithm>

#include "access.cuh"
#include "launch.cuh"

namespace kernels::resampling {
namespace {

// Small blocks overlap their loads and sums best, unless one block can take whole rows.
constexpr int kThreads = 128, kMaxThreads = 320;
// Of the 48 KiB that any launch may use, this leaves room for the taps.
constexpr int kMaxTileBytes = 46 * 1024;

// One axis of a kernel. At most one of the factors exceeds 1, and it divides Taps.
template <int Up, int Down, int Taps>
struct Shape {
  static constexpr int kUp = Up, kDown = Down, kTaps = Taps;

  static bool fits(const Axis& axis, int taps) {
    return axis.up == Up && axis.down == Down && taps <= Taps;
  }
};

// The pixels under a tile, in shared memory. A column is a run of 16-byte groups of rows.
template <typename T, typename Y, typename X, int Rows>
struct Tile {
  static constexpr int kHeight = ((Rows - 1) * Y::kDown + Y::kTaps - 1) / Y::kUp + 1;
  static constexpr int kGroupRows = kVectorWidth<T>, kGroups = ceil_div(kHeight, kGroupRows);
  // From one thread's columns to the next one's. Odd, so that they fall in different banks.
  static constexpr int kPitch = (X::kDown * kGroups) | 1;

  __host__ __device__ static int width(int results) {
    return results * X::kDown / X::kUp + X::kTaps / X::kUp - X::kDown + (X::kUp > 1);
  }

  __host__ __device__ static unsigned start_of(unsigned column) {
    return column / X::kDown * kPitch + column % X::kDown * kGroups;
  }
};

// Calls `body(r, exists)` for Rows rows from `first` on. Most tiles take the branch without tests.
template <int Rows, typename Body>
__device__ __forceinline__ void for_each_row(int first, int height, Body body) {
  if (first >= 0 && first + Rows <= height) {
#pragma unroll
    for (int r = 0; r < Rows; ++r) body(r, true);
  } else {
#pragma unroll
    for (int r = 0; r < Rows; ++r) body(r, unsigned(first + r) < unsigned(height));
  }
}

// Copies the pixels from (top, left) on, with zeros outside the plane. All loads are issued before
// the first store.
template <typename Layout, int Columns, int Halo, typename T>
__device__ __forceinline__ void stage(Vector<T>* tile, const T* plane, int height, int width,
                                      int top, int left, int columns) {
  const T* corner = plane + int64_t{top} * width + left;
  const auto real = [&](unsigned row, unsigned column) {
    return top + row < unsigned(height) && left + column < unsigned(width) && column < columns;
  };

  // The Halo columns beyond the threads' own are shared out pixel by pixel.
  constexpr int kSpare = Halo * Layout::kHeight, kEarly = ceil_div(kSpare, kThreads);
  const auto load_spare = [&](unsigned i) {
    const unsigned row = i / max(Halo, 1), column = Columns * blockDim.x + i % max(Halo, 1);
    return load_if(int(i) < kSpare && real(row, column), below(corner + column, row, width));
  };
  const auto store_spare = [&](unsigned i, unsigned bits) {
    const unsigned row = i / max(Halo, 1), column = Columns * blockDim.x + i % max(Halo, 1);
    T* to = reinterpret_cast<T*>(tile + Layout::start_of(column)) + row;
    if (int(i) < kSpare) *to = from_bits<T>(bits);
  };
  unsigned spare[kEarly + 1];
#pragma unroll
  for (int n = 0; n < kEarly; ++n) spare[n] = load_spare(threadIdx.x + n * blockDim.x);

  unsigned values[Columns][Layout::kGroups * Layout::kGroupRows] = {};
#pragma unroll
  for (int c = 0; c < Columns; ++c) {
    const unsigned column = threadIdx.x + c * blockDim.x;
    if (left + column >= unsigned(width) || column >= columns) continue;
    for_each_row<Layout::kHeight>(top, height, [&](int r, bool exists) {
      values[c][r] = load_if(exists, below(corner + column, r, width));
    });
  }

#pragma unroll
  for (int c = 0; c < Columns; ++c) {
    const unsigned column = threadIdx.x + c * blockDim.x;
    if (column >= columns) continue;
    const auto word = [&](int i) {
      if constexpr (sizeof(T) == 4) return values[c][i];
      else return pack(values[c][2 * i], values[c][2 * i + 1]);
    };
#pragma unroll
    for (int g = 0; g < Layout::kGroups; ++g) {
      reinterpret_cast<uint4*>(tile)[Layout::start_of(column) + g] = {
          word(4 * g), word(4 * g + 1), word(4 * g + 2), word(4 * g + 3)};
    }
  }
#pragma unroll
  for (int n = 0; n < kEarly; ++n) store_spare(threadIdx.x + n * blockDim.x, spare[n]);
#pragma unroll 1
  for (int i = threadIdx.x + kEarly * blockDim.x; i < kSpare; i += blockDim.x) {
    store_spare(i, load_spare(i));
  }
}

// Result o is the sum of taps[k] * z[o * down + k - pad], z being the input with zeros inserted.
struct Correlation {
  Filter<float> taps;
  int pad_y, pad_x;
  float gain;
};

// In shared memory, with the gain.
template <typename Y, typename X, bool Separable>
struct alignas(16) Taps {
  static constexpr int kCount = (Separable ? 2 : Y::kTaps) * X::kTaps;  // a thread brings each
  // A blur comes as a matrix, but is mostly an outer product, which takes half the arithmetic.
  static constexpr bool kMaySplit = !Separable && Y::kUp * Y::kDown * X::kUp * X::kDown == 1;

  float matrix[Y::kTaps][X::kTaps];
  float factors[2][Y::kTaps > X::kTaps ? Y::kTaps : X::kTaps];  // along x, along y

  __device__ static float load(const Filter<float>& filter) {
    const unsigned row = threadIdx.x / X::kTaps, column = threadIdx.x % X::kTaps;
    if (threadIdx.x >= kCount) return 0;
    return Separable ? filter.at(column) : filter.at(row, column);
  }

  // Synchronises the block, and tells whether a matrix was split into `factors`.
  __device__ bool share(float tap, float gain) {
    const unsigned row = threadIdx.x / X::kTaps, column = threadIdx.x % X::kTaps;
    if (threadIdx.x < kCount) {
      if constexpr (Separable) factors[row][column] = row == 0 ? tap : tap * gain;
      else matrix[row][column] = tap * gain;
    }
    if constexpr (kMaySplit) {
      bool fits = true;
      if (threadIdx.x < kWarpSize) {
        const float along_y = __shfl_sync(kFullWarp, tap, row * X::kTaps);
        const float along_x = __shfl_sync(kFullWarp, tap, column) / __shfl_sync(kFullWarp, tap, 0);
        fits = fabsf(tap - along_y * along_x) <= 0x1p-21f * fabsf(tap);
        if (row == 0) factors[0][column] = along_x;
        if (column == 0 && row < Y::kTaps) factors[1][row] = along_y * gain;
      }
      return __syncthreads_and(fits);
    } else {
      __syncthreads();
      return false;
    }
  }
};

// Adds up a column of results, from the tile's `columns` under it.
template <typename Layout, typename Y, typename X, bool Separable, typename T, typename Shared,
          int Rows>
__device__ __forceinline__ void walk(const Vector<T>* columns, const Shared& taps, int phase,
                                     float (&sums)[Rows]) {
  constexpr int kAcross = X::kTaps / X::kUp;  // pixels under a result, along x
  float weights[Separable ? 1 : Y::kTaps][kAcross], along_y[Y::kTaps];
#pragma unroll
  for (int ky = 0; ky < Y::kTaps; ++ky) {
    if constexpr (Separable) along_y[ky] = taps.factors[1][ky];
    if (Separable && ky > 0) continue;
#pragma unroll
    for (int m = 0; m < kAcross; ++m) {
      weights[ky][m] = (Separable ? taps.factors[0] : taps.matrix[ky])[phase + m * X::kUp];
    }
  }

#pragma unroll
  for (int g = 0; g < Layout::kGroups; ++g) {
    Vector<T> group[kAcross];
#pragma unroll
    for (int m = 0; m < kAcross; ++m) group[m] = columns[Layout::start_of(m) + g];
#pragma unroll
    for (int r = 0; r < Layout::kGroupRows; ++r) {
      const int i = g * Layout::kGroupRows + r;
      float pixels[kAcross], across = 0;
#pragma unroll
      for (int m = 0; m < kAcross; ++m) {
        pixels[m] = widen(group[m][r]);
        if constexpr (Separable) across += pixels[m] * weights[0][m];
      }
#pragma unroll
      for (int ky = Y::kTaps - 1; ky >= 0; --ky) {
        const int at = i * Y::kUp - ky, row = at / Y::kDown;
        if (at < 0 || at % Y::kDown != 0 || row >= Rows) continue;
        if constexpr (Separable) {
          sums[row] += across * along_y[ky];
        } else {
#pragma unroll
          for (int m = 0; m < kAcross; ++m) sums[row] += pixels[m] * weights[ky][m];
        }
      }
    }
  }
}

template <typename T, typename Y, typename X, bool Separable, int Rows>
__global__ void __launch_bounds__(kMaxThreads)
    planar_kernel(Images<const T> x, Images<T> y, Correlation c) {
  using Layout = Tile<T, Y, X, Rows>;
  extern __shared__ uint4 shared[];
  Vector<T>* tile = reinterpret_cast<Vector<T>*>(shared);
  __shared__ Taps<Y, X, Separable> taps;

  // Tiles start at a row whose first tap meets a pixel, which may be above the plane.
  const int top = blockIdx.y * Rows - floor_mod(-c.pad_y, Y::kUp), left = blockIdx.x * blockDim.x;
  const int results = min(int(blockDim.x), y.width - left);
  const auto first_pixel = [&](int o) { return -floor_div(c.pad_x - o * X::kDown, X::kUp); };

  const float tap = taps.load(c.taps);
  // A tile that is expanded has fewer columns than threads.
  stage<Layout, X::kDown, (X::kUp > 1 ? 0 : X::kTaps - X::kDown)>(
      tile, x.image(blockIdx.z), x.height, x.width, (top * Y::kDown - c.pad_y) / Y::kUp,
      first_pixel(left), Layout::width(ceil_div(results, X::kUp) * X::kUp));
  const bool splits = taps.share(tap, c.gain);
  if (threadIdx.x >= results) return;

  const int o = left + threadIdx.x;
  const int phase = X::kUp == 1 ? 0 : floor_mod(c.pad_x - o, X::kUp);
  const Vector<T>* columns =
      tile + (X::kUp == 1 ? threadIdx.x : first_pixel(o) - first_pixel(left)) * Layout::kPitch;
  float sums[Rows] = {};
  if (Separable || splits) walk<Layout, Y, X, true>(columns, taps, phase, sums);
  else walk<Layout, Y, X, false>(columns, taps, phase, sums);
  T* to = y.image(blockIdx.z) + int64_t{top} * y.width + o;
  for_each_row<Rows>(top, y.height, [&](int r, bool exists) {
    store_if(exists, below(to, r, y.width), round_to_bits<T>(sums[r]));
  });
}

template <typename Y, typename X, bool Separable, int Rows, typename T>
bool launch(Images<const T> x, Images<T> y, const Resampling<float>& r, cudaStream_t stream) {
  if (!Y::fits(r.y, r.filter.height) || !X::fits(r.x, r.filter.width)) return false;
  if (Separable && !r.filter.separable) return false;
  using Layout = Tile<T, Y, X, Rows>;
  const auto bytes = [](int threads) { return 16 * Layout::start_of(Layout::width(threads) + 1); };
  const bool whole_rows = y.width <= kMaxThreads && bytes(y.width + kWarpSize) <= kMaxTileBytes;
  int most = whole_rows ? kMaxThreads : kThreads;
  while (!whole_rows && bytes(most) > kMaxTileBytes) most -= kWarpSize;

  const Resampling<float> reversed = r.transposed();
  const Correlation c{reversed.filter, reversed.y.offset, reversed.x.offset, r.gain};
  const int threads = ceil_div(y.width, ceil_div(y.width, most) * kWarpSize) * kWarpSize;
  dim3 grid(ceil_div(y.width, threads), ceil_div(y.height + floor_mod(-c.pad_y, Y::kUp), Rows));
  if (grid.y > kGridLimit) return false;
  for (int64_t left = y.count; left > 0; left -= grid.z) {
    grid.z = std::min<int64_t>(left, kGridLimit);
    planar_kernel<T, Y, X, Separable, Rows><<<grid, threads, bytes(threads), stream>>>(x, y, c);
    x.data += int64_t{grid.z} * x.height * x.width;
    y.data += int64_t{grid.z} * y.height * y.width;
  }
  return true;
}

}  // namespace

template <typename T>
bool upfirdn2d_planar(Images<const T> x, Images<T> y, const Resampling<float>& r,
                      cudaStream_t stream) {
  // In a smaller plane most of a tile would be idle.
  if (x.depth != 1 || int64_t{y.height} * y.width < 100) return false;
  using Blur = Shape<1, 1, 4>;
  using Up4 = Shape<2, 1, 4>;
  using Down4 = Shape<1, 2, 4>;
  using Up12 = Shape<2, 1, 12>;
  using Down12 = Shape<1, 2, 12>;
  using Same = Shape<1, 1, 1>;
  return launch<Blur, Blur, false, 32>(x, y, r, stream) ||
         launch<Up4, Up4, false, 32>(x, y, r, stream) ||
         launch<Down4, Down4, false, 8>(x, y, r, stream) ||
         launch<Up12, Up12, true, 32>(x, y, r, stream) ||
         launch<Same, Up12, false, 16>(x, y, r, stream) ||
         launch<Same, Down12, false, 8>(x, y, r, stream) ||
         launch<Up12, Same, false, 32>(x, y, r, stream) ||
         launch<Down12, Same, false, 16>(x, y, r, stream);
}

template bool upfirdn2d_planar(Images<const __half>, Images<__half>, const Resampling<float>&,
                               cudaStream_t);
template bool upfirdn2d_planar(Images<const __nv_bfloat16>, Images<__nv_bfloat16>,
                               const Resampling<float>&, cudaStream_t);
template bool upfirdn2d_planar(Images<const float>, Images<float>, const Resampling<float>&,
                               cudaStream_t);

}  // namespace kernels::resampling
