// filtered_lrelu with the fine grid in registers, either pass in one kernel.
// Tensors:  contiguous; factors of 2 or 4, at most 8 taps a phase; see `is_built`.
// Mapping:  a block takes a tile of one image. Each thread holds a column of the fine grid in
//           registers, activates it and reduces it along y; the reduction along x goes through
//           shared memory. The backward pass computes t again.
// Numerics: computed in fp32 and rounded once on store.
// Speed:    bound by instruction issue, most of it multiply-adds.
#include "access.cuh"
#include "fine_grid.cuh"

namespace kernels::resampling {
namespace {

constexpr int kThreads = 128;  // and columns of the fine grid in a tile
constexpr int kWarps = kThreads / kWarpSize;

// The result rows in a tile, by the rate of the reduction. The backward pass holds two columns.
constexpr int tile_rows(int rate, bool backward) { return rate == 2 ? 20 : backward ? 8 : 16; }

// Which kernels exist. Reach counts the taps of a phase. fp16 with down 2 has the tensor cores.
template <typename T>
constexpr bool is_built(int down, int reach, bool is_fd_separable) {
  if (std::is_same_v<T, __half> && down == 2) return false;
  return is_fd_separable || (down == 2 && reach == 6);
}

// In shared memory: what it takes to expand an image to Rows rows of a tile.
template <int Rate, int Reach, int Rows, bool Separable>
struct Expander {
  static constexpr int kHeight = (Rows + Rate - 2) / Rate + Reach;
  static constexpr int kWidth = kThreads / Rate + Reach;
  static constexpr int kTaps = Reach * Rate;

  // The phase along y is folded into the taps, which makes them one pixel longer.
  static constexpr int kLonger = ceil_div(kTaps + Rate, 4) * 4;
  alignas(16) float along_y[Separable ? 1 : kTaps][kLonger];
  float along_x[kTaps];
  float pixels[kHeight][kWidth];

  // The tile starts at point (y, x) of the fine grid, and needs `columns` of them.
  template <typename T>
  __device__ void load(const Source<T>& source, int64_t index, int y, int x, int columns,
                       float bias, float gain) {
    const Images<const T>& images = source.images;
    y = y / Rate + source.origin_y, x = x / Rate + source.origin_x;
    const T* corner = images.image(index) + int64_t{y} * images.width + x;
    const int width = min(images.width, max(0, x + columns / Rate + Reach));
    constexpr int kLoads = ceil_div(kHeight * kWidth, kThreads);
    unsigned values[kLoads];
    bool real[kLoads];
#pragma unroll
    for (int n = 0; n < kLoads; ++n) {
      const unsigned i = threadIdx.x + n * kThreads, row = i / kWidth, column = i % kWidth;
      real[n] = y + row < unsigned(images.height) && x + column < unsigned(width);
      values[n] = load_if(real[n], below(corner + column, row, images.width));
    }
    for (int i = threadIdx.x; i < (Separable ? 1 : kTaps) * kLonger; i += kThreads) {
      const int kx = i / kLonger, ky = i % kLonger - Rate + source.phase_y;
      along_y[kx][i % kLonger] =
          gain * (Separable ? source.filter.at(ky) : source.filter.at(ky, kx));
    }
    if (Separable && threadIdx.x < kTaps) along_x[threadIdx.x] = source.filter.at(threadIdx.x);
#pragma unroll
    for (int n = 0; n < kLoads; ++n) {
      const int i = threadIdx.x + n * kThreads;
      const float value = widen(from_bits<T>(values[n])) + bias;
      if (i < kHeight * kWidth) (&pixels[0][0])[i] = real[n] ? value : 0;
    }
  }

  // Adds the thread's column of the fine grid to `fine`.
  __device__ void expand(int phase_x, float (&fine)[Rows]) const {
    const int first = (threadIdx.x + phase_x) / Rate, phase = (threadIdx.x + phase_x) % Rate;
    if constexpr (Separable) {
      float taps[Reach];
#pragma unroll
      for (int m = 0; m < Reach; ++m) taps[m] = along_x[phase + (Reach - 1 - m) * Rate];
      expand_column(along_y[0], fine, [&](int i) {
        float sum = 0;
#pragma unroll
        for (int m = 0; m < Reach; ++m) sum += taps[m] * pixels[i][first + m];
        return sum;
      });
    } else {
#pragma unroll 1
      for (int m = 0; m < Reach; ++m) {
        expand_column(along_y[phase + (Reach - 1 - m) * Rate], fine,
                      [&](int i) { return pixels[i][first + m]; });
      }
    }
  }

  template <typename Column>
  __device__ static void expand_column(const float* from, float (&fine)[Rows], Column column) {
    Vector<float> taps[kLonger / 4];
#pragma unroll
    for (int k = 0; k < kLonger / 4; ++k) taps[k] = kernels::load<4>(from + 4 * k);
#pragma unroll
    for (int i = 0; i < kHeight; ++i) {
      const float value = column(i);
#pragma unroll
      for (int k = 1; k < kTaps + Rate; ++k) {
        const int j = k + (i - Reach) * Rate;
        if (j >= 0 && j < Rows) fine[j] += value * taps[k / 4][k % 4];
      }
    }
  }
};

// In shared memory: what it takes to reduce a tile of the fine grid.
template <int Rate, int Reach, int Rows, bool Separable>
struct Reducer {
  static constexpr int kTaps = Reach * Rate;
  static constexpr int kRows = Rows, kFineRows = (kRows - 1) * Rate + kTaps;

  alignas(16) float taps[Separable ? 1 : kTaps][kTaps];  // [x][y]
  alignas(16) float rows[Separable ? kRows : kFineRows][kThreads];

  __device__ void load(const Filter<float>& filter) {
    for (int i = threadIdx.x; i < (Separable ? 1 : kTaps) * kTaps; i += kThreads) {
      taps[i / kTaps][i % kTaps] = Separable ? filter.at(i) : filter.at(i % kTaps, i / kTaps);
    }
  }

  __device__ void read_taps(int x, float (&to)[kTaps]) const {
#pragma unroll
    for (int k = 0; k < kTaps; ++k) to[k] = taps[x][k];
  }

  __device__ void put(const float (&fine)[kFineRows]) {
    if constexpr (Separable) {
      float weights[kTaps];
      read_taps(0, weights);
#pragma unroll
      for (int o = 0; o < kRows; ++o) {
        float sum = 0;
#pragma unroll
        for (int k = 0; k < kTaps; ++k) sum += weights[k] * fine[o * Rate + k];
        rows[o][threadIdx.x] = sum;
      }
    } else {
#pragma unroll
      for (int j = 0; j < kFineRows; ++j) rows[j][threadIdx.x] = fine[j];
    }
  }

  // The threads form Rate groups of columns, each of which finishes its share of the rows.
  // Returns the sum of what this thread has stored.
  template <typename T>
  __device__ float finish(T* corner, int pitch, int height, int width) const {
    constexpr int kShare = kRows / Rate;
    const int column = threadIdx.x % width, first = threadIdx.x / width * kShare;
    if (first >= height) return 0;
    float sums[kShare] = {};
    if constexpr (Separable) {
      float weights[kTaps];
      read_taps(0, weights);
#pragma unroll
      for (int o = 0; o < kShare; ++o) {
#pragma unroll
        for (int k = 0; k < kTaps; k += Rate) {
          const auto values = kernels::load<Rate>(&rows[first + o][column * Rate + k]);
#pragma unroll
          for (int e = 0; e < Rate; ++e) sums[o] += weights[k + e] * values[e];
        }
      }
    } else {
#pragma unroll 1
      for (int kx = 0; kx < kTaps; kx += Rate) {
        float weights[Rate][kTaps];
#pragma unroll
        for (int e = 0; e < Rate; ++e) read_taps(kx + e, weights[e]);
#pragma unroll
        for (int j = 0; j < (kShare - 1) * Rate + kTaps; ++j) {
          const auto values = kernels::load<Rate>(&rows[first * Rate + j][column * Rate + kx]);
#pragma unroll
          for (int o = 0; o < kShare; ++o) {
            const int ky = j - o * Rate;
            if (ky < 0 || ky >= kTaps) continue;
#pragma unroll
            for (int e = 0; e < Rate; ++e) sums[o] += weights[e][ky] * values[e];
          }
        }
      }
    }
    float total = 0;
#pragma unroll
    for (int o = 0; o < kShare; ++o) {
      store_if(first + o < height, below(corner + column, first + o, pitch),
               to_bits(static_cast<T>(sums[o])));
      if (first + o < height) total += sums[o];
    }
    return total;
  }
};

template <typename T, int Up, int Down, int Reach, int Rows, bool Backward, bool Separable>
__global__ void __launch_bounds__(kThreads)
    fused_kernel(FilteredLrelu<T> p, Source<T> x, Source<T> grad, Filter<float> reducing,
                 TiledPlan tiling, float* warp_sums) {
  constexpr int kRate = Backward ? Up : Down;
  using Tile = Reducer<kRate, Reach, Rows, Backward || Separable>;
  constexpr int kRows = Tile::kFineRows;
  __shared__ Tile reducer;
  __shared__ Expander<Up, Reach, kRows, true> inputs;
  __shared__ Expander<Down, Reach, Backward ? kRows : 1, !Backward || Separable> grads;

  const unsigned strip = blockIdx.x / tiling.across, image = strip / tiling.down;
  const int top = strip % tiling.down * Tile::kRows;
  const int left = blockIdx.x % tiling.across * tiling.columns;
  const int width = min(tiling.columns, p.result.width - left);
  const int fine_width = ceil_div((width - 1) * kRate + Tile::kTaps, 4) * 4;

  inputs.load(x, image, top * kRate, left * kRate, fine_width, widen(p.bias_of(image)), Up * Up);
  if constexpr (Backward)
    grads.load(grad, image, top * kRate, left * kRate, fine_width, 0, Up * Up);
  reducer.load(reducing);
  __syncthreads();

  if (threadIdx.x < fine_width) {
    float fine[kRows] = {};
    if constexpr (Backward) {
      float t[kRows] = {};
      grads.expand(grad.phase_x, fine);
      inputs.expand(x.phase_x, t);
#pragma unroll
      for (int j = 0; j < kRows; ++j) fine[j] *= p.derivative(t[j]);
    } else {
      inputs.expand(x.phase_x, fine);
#pragma unroll
      for (int j = 0; j < kRows; ++j) fine[j] = p.activate(fine[j]);
    }
    reducer.put(fine);
  }
  __syncthreads();
  T* corner = p.result.image(image) + int64_t{top} * p.result.width + left;
  float total =
      reducer.finish(corner, p.result.width, min(Tile::kRows, p.result.height - top), width);
  if constexpr (Backward) {
    total = warp_sum(total);
    const int64_t warp = int64_t{blockIdx.x} * kWarps + threadIdx.x / kWarpSize;
    if (threadIdx.x % kWarpSize == 0) warp_sums[warp] = total;
  }
}

}  // namespace

template <typename T>
bool plan_tiles(const FilteredLrelu<T>& problem, TiledPlan& plan) {
  const Filter<float>& fd = problem.down.filter;
  plan.reach = fd.separable && is_fusable(problem, 4) ? 4 : is_fusable(problem, 6) ? 6 : 8;
  const int rate = problem.reduction().x.down, width = problem.result.width;
  if (!is_fusable(problem, plan.reach) ||
      !is_built<T>(problem.down.x.down, plan.reach, fd.separable))
    return false;
  plan.across = ceil_div(width, (kThreads / rate - (plan.reach - 1)) / 2 * 2);
  plan.down = ceil_div(problem.result.height, tile_rows(rate, problem.backward()));
  plan.columns = ceil_div(width, 2 * plan.across) * 2;
  plan.parts = plan.across * plan.down * kWarps;
  return problem.result.count * plan.across * plan.down * kWarps < INT32_MAX;
}

template <typename T>
void filtered_lrelu_tiled(const FilteredLrelu<T>& problem, const TiledPlan& plan, float* sums,
                          cudaStream_t stream) {
  const Resampling<float> reduction = problem.reduction();
  const Filter<float> reducing = reducing_filter(reduction);
  const unsigned blocks = problem.result.count * plan.across * plan.down;
  const Source<T> x(problem.x, problem.up, reduction, plan.reach);
  const Source<T> grad(problem.grad, problem.down.transposed(), reduction, plan.reach);
  with_constants(
      [&](auto up_by_four, auto down_by_four, auto is_short, auto is_long, auto backward,
          auto separable) {
        constexpr int kUp = up_by_four.value ? 4 : 2, kDown = down_by_four.value ? 4 : 2;
        constexpr int kReach = is_short.value ? 4 : is_long.value ? 8 : 6;
        constexpr int kRows = tile_rows(backward.value ? kUp : kDown, backward.value);
        if constexpr (is_built<T>(kDown, kReach, separable.value)) {
          fused_kernel<T, kUp, kDown, kReach, kRows, backward.value, separable.value>
              <<<blocks, kThreads, 0, stream>>>(problem, x, grad, reducing, plan, sums);
        }
      },
      x.rate == 4, grad.rate == 4, plan.reach == 4, plan.reach == 8, problem.backward(),
      grad.filter.separable);
}

#define INSTANTIATE(T)                                                                  \
  template bool plan_tiles(const FilteredLrelu<T>&, TiledPlan&);                        \
  template void filtered_lrelu_tiled(const FilteredLrelu<T>&, const TiledPlan&, float*, \
                                     cudaStream_t);

INSTANTIATE(__half)
INSTANTIATE(__nv_bfloat16)
INSTANTIATE(float)

}  // namespace kernels::resampling
