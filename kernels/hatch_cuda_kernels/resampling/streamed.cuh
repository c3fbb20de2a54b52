// filtered_lrelu with the fine grid in registers, either pass in one kernel.
// Tensors:  contiguous; factors of 1, 2 or 4, and at most 8 taps a phase; see `is_built`.
// Mapping:  the images lie side by side, so small ones fill a warp too. A warp walks down a stretch
//           of 128 columns of their fine grids (columns.cuh). Its last few lanes only help the
//           others, and the next warp repeats them. The backward pass computes t again.
// Numerics: computed in fp32 and rounded once on store.
// Speed:    bound by instruction issue, most of it multiply-adds; by memory if a factor is 1.
#pragma once

#include <algorithm>

#include "columns.cuh"

namespace kernels::resampling::streamed {

constexpr int kWarps = 4, kThreads = kWarps * kWarpSize;

// Which kernels exist. A matrix must have a rate of 2, and a short reach if it expands. After one
// that does, a filter with a rate of 2 counts as a matrix too.
template <typename T>
constexpr bool is_built(int up, int down, int reach, bool up_matrix, bool down_matrix) {
  if (up_matrix) return up == 2 && reach == 4 && down_matrix == (down == 2);
  if ((up == 1 && down == 1) || (down_matrix && down != 2)) return false;
  return !(std::is_same_v<T, __half> && up > 1 && down == 2);  // those have the tensor cores
}

template <typename T>
bool has_down_matrix(const FilteredLrelu<T>& p) {
  return !p.down.filter.separable || (!p.up.filter.separable && p.down.x.down == 2);
}

// On a multiprocessor. Left alone, the compiler spends registers on loading taps early.
constexpr int least_blocks(int up, int down, int reach, int matrices, bool backward) {
  if (!backward) return reach + 3 * matrices + (up == 4 || down == 4) <= 8 ? 4 : 3;
  const int size = reach + 3 * matrices + (up == 4 || down == 4) - (up == 1 || down == 1);
  return size <= 4 ? 4 : size <= 7 ? 3 : 2;
}

// Stores a row of results, Count of them from each lane.
template <typename T, int Count>
class Writer {
  // Neighbouring lanes should store neighbouring results, so four are dealt out anew.
  static constexpr bool kDeals = Count == 4;

 public:
  __device__ Writer(T* first, int count) {
    UNROLL for (int n = 0; n < Count; ++n) {
      if constexpr (kDeals) {
        const int owner = (n * kWarpSize + lane_index()) / Count, place = lane_index() % Count;
        to_[n] = reinterpret_cast<T*>(__shfl_sync(kFullWarp, uintptr_t(first), owner)) + place;
        exists_[n] = place < __shfl_sync(kFullWarp, count, owner);
      } else {
        to_[n] = first + n, exists_[n] = n < count;
      }
    }
  }

  // The whole warp must call it.
  __device__ __forceinline__ void write(const float (&results)[Count], int row, int pitch) const {
    __shared__ Vector<float> dealt[kWarps][kWarpSize];
    Vector<float>* const own = dealt[threadIdx.x / kWarpSize];
    if constexpr (kDeals) {
      __syncwarp();
      own[lane_index()] = narrow<float>(results);
      __syncwarp();
    }
    UNROLL for (int n = 0; n < Count; ++n) {
      const float value =
          kDeals ? reinterpret_cast<float*>(own)[n * kWarpSize + lane_index()] : results[n];
      T* const to = kDeals ? below(to_[n], row, pitch) : below(to_[0], row, pitch) + n;
      store_if(exists_[n], to, round_to_bits<T>(value));
    }
  }

 private:
  T* to_[Count];
  bool exists_[Count];
};

template <typename T, int Up, int Down, int Reach, bool UpMatrix, bool DownMatrix, bool Backward>
__global__ void __launch_bounds__(kThreads,
                                  least_blocks(Up, Down, Reach, UpMatrix + DownMatrix, Backward))
    streamed_kernel(FilteredLrelu<T> p, Source<T> x, Source<T> grad, Filter<float> reducing,
                    Plan plan, Divisor lanes, float* lane_sums) {
  constexpr int kUpReach = Up == 1 ? 1 : Reach, kDownReach = Down == 1 ? 1 : Reach;
  constexpr int kRate = Backward ? Up : Down, kReach = Backward ? kUpReach : kDownReach;
  constexpr int kStep = Up > Down ? Up : Down, kOwners = kWarpSize - helping_lanes(kRate, kReach);
  using Inputs = Expander<T, Up, kUpReach, kStep, UpMatrix>;
  using Grads = Expander<T, Down, kDownReach, kStep, DownMatrix>;
  using Results = Reducer<kRate, kReach, Backward ? UpMatrix : DownMatrix>;
  __shared__ typename Inputs::Shared input_taps;
  __shared__ typename Grads::Shared grad_taps;
  __shared__ typename Results::Shared result_taps;

  const unsigned place = (blockIdx.x * kWarps + threadIdx.x / kWarpSize) * kOwners + lane_index();
  const bool owns = lane_index() < kOwners && lanes.quotient(place) < p.result.count;
  const unsigned image = min(lanes.quotient(place), unsigned(p.result.count - 1));
  const int lane = lanes.remainder(place), left = lane * Results::kResults;
  const int top = blockIdx.y * plan.rows, rows = min(plan.rows, p.result.height - top);
  const int count = owns ? p.result.width - left : 0;

  // The derivative jumps, so the backward pass keeps the activation's gain out of t.
  const float gain = p.up.gain * p.down.gain;
  const T bias = p.bias ? p.bias[image % unsigned(p.channels)] : T(0.f);
  Inputs inputs(input_taps, x, Backward ? p.up.gain : gain * p.gain, image, top * kRate,
                lane * kColumns);
  auto grads = [&] {
    if constexpr (Backward)
      return Grads(grad_taps, grad, gain, image, top * kRate, lane * kColumns);
    else return nullptr;
  }();
  result_taps.fill(reducing, 0, 0, 1);
  __syncthreads();
  inputs.add_bias(widen(bias));
  inputs.start();
  if constexpr (Backward) grads.start();

  Results reducer(result_taps);
  const Writer<T, Results::kResults> writer(
      p.result.image(image) + (int64_t{top} * p.result.width + left), count);
  float total = 0;
#pragma unroll 1
  for (int row = 1 - kReach; row < rows;) {
    Row fine[kStep], expanded[kStep];
    // In the other order, the compiler loads a whole matrix early, and runs out of registers.
    inputs.next(expanded);
    if constexpr (Backward) grads.next(fine);
    UNROLL for (int n = 0; n < kStep * kColumns; ++n) {
      const float t = expanded[n / kColumns][n % kColumns];
      float& point = fine[n / kColumns][n % kColumns];
      point = Backward ? point * p.derivative(t) : clip(t > 0 ? t : t * p.slope, p.clamp);
    }
    UNROLL for (int j = 0; j < kStep; j += kRate, ++row) {
      float results[Results::kResults];
      reducer.next(fine + j, results);
      if (unsigned(row) >= unsigned(rows)) continue;
      writer.write(results, row, p.result.width);
      UNROLL for (int n = 0; n < Results::kResults; ++n) {
        if (n < count) total += results[n];
      }
    }
  }
  if (Backward && owns) {
    lane_sums[(int64_t{image} * plan.chunks + blockIdx.y) * plan.lanes + lane] = total;
  }
}

// Short chunks repeat more rows, and few long ones leave multiprocessors idle at the end.
inline int rows_of_a_chunk(int height, int64_t blocks_across, int repeated_rows, int unit) {
  constexpr int kMaxRounds = 24;
  constexpr double kIdleRounds = 0.5;
  const int processors = multiprocessors();
  double least = INFINITY;
  int best = 0;
  for (int rounds = 1; rounds <= kMaxRounds; ++rounds) {
    const int chunks = std::max<int64_t>(rounds * processors / blocks_across, 1);
    const int rows = ceil_div(height, chunks * unit) * unit;
    const double time =
        (ceil_div(ceil_div(height, rows) * blocks_across, processors) + kIdleRounds) *
        (rows + repeated_rows);
    if (time < least) least = time, best = rows;
  }
  return best;
}

template <typename T>
std::optional<Plan> plan(const FilteredLrelu<T>& p) {
  const int up = p.up.x.up, down = p.down.x.down;
  const Filter<float>&fu = p.up.filter, &fd = p.down.filter;
  const auto is_rate = [](int rate) { return rate == 1 || rate == 2 || rate == 4; };
  if (!is_rate(up) || !is_rate(down) || p.up.y.up != up || p.down.y.down != down) return {};
  const int up_taps = std::max(fu.height, fu.width), down_taps = std::max(fd.height, fd.width);
  // A reduction by 1 is a copy, which applies no tap. The backward pass reduces by `up`.
  if ((up == 1 && fu.taps) || (down == 1 && fd.taps)) return {};
  const int needed = std::max(ceil_div(up_taps, up), ceil_div(down_taps, down));
  if (needed > 8) return {};

  Plan plan = {needed <= 4 ? 4 : needed <= 6 ? 6 : 8};
  if (!is_built<T>(up, down, plan.reach, !fu.separable, has_down_matrix(p))) return {};
  const int rate = p.backward() ? up : down, reach = rate == 1 ? 1 : plan.reach;
  plan.lanes = ceil_div(int64_t{p.result.width - 1 + reach} * rate, kColumns);
  if (p.result.count * plan.lanes >= 1 << 30) return {};
  const int owners = kWarpSize - helping_lanes(rate, reach);
  plan.blocks = ceil_div(p.result.count * plan.lanes, kWarps * owners);
  // Starting the expansions costs about as much as six rows of the fine grid.
  plan.rows = rows_of_a_chunk(p.result.height, plan.blocks, reach - 1 + 6 / rate,
                              std::max(up, down) / rate);
  plan.chunks = ceil_div(p.result.height, plan.rows);
  return plan;
}

template <typename T>
void filtered_lrelu(const FilteredLrelu<T>& p, const Plan& plan, float* sums, cudaStream_t stream) {
  const Resampling<float> reduction = p.reduction();
  const int up = p.up.x.up, down = p.down.x.down;
  const Source<T> x(p.x, p.up, reduction, up == 1 ? 1 : plan.reach);
  const Source<T> grad(p.grad, p.down.transposed(), reduction, down == 1 ? 1 : plan.reach);
  const auto launch = [&](auto up, auto down, auto reach, auto up_matrix, auto down_matrix,
                          auto backward) {
    if constexpr (is_built<T>(up.value, down.value, reach.value, up_matrix.value,
                              down_matrix.value)) {
      streamed_kernel<T, up.value, down.value, reach.value, up_matrix.value, down_matrix.value,
                      backward.value><<<dim3(plan.blocks, plan.chunks), kThreads, 0, stream>>>(
          p, x, grad, reducing_filter(reduction), plan, plan.lanes, sums);
    }
  };
  with_one_of<1, 2, 4>(up, [&](auto up) {
    with_one_of<1, 2, 4>(down, [&](auto down) {
      with_one_of<4, 6, 8>(plan.reach, [&](auto reach) {
        with_constants([&](auto... flags) { launch(up, down, reach, flags...); },
                       !x.filter.separable, has_down_matrix(p), p.backward());
      });
    });
  });
}

// As filtered_lrelu with one filter, and an activation that changes nothing.
template <typename T>
bool upfirdn2d(Images<const T> x, Images<T> y, const Resampling<float>& r, cudaStream_t stream) {
  const bool expands = r.x.down == 1 && r.y.down == 1, reduces = r.x.up == 1 && r.y.up == 1;
  if (x.depth != 1 || expands == reduces) return false;
  // A matrix is padded to a square.
  const auto [narrow, wide] = std::minmax(r.filter.height, r.filter.width);
  if (wide > 2 * narrow) return false;
  const Resampling<float> same = {{nullptr, 1, 1, true, false}, {1, 1, 0}, {1, 1, 0}, 1};
  const FilteredLrelu<T> p = {x, {}, y,       nullptr, 1, expands ? r : same, expands ? same : r,
                              1, 1,  INFINITY};
  const std::optional<Plan> found = plan(p);
  if (found) filtered_lrelu(p, *found, nullptr, stream);
  return found.has_value();
}

// Each dtype has a file, so that they compile in parallel.
#define INSTANTIATE(T)                                                                      \
  template std::optional<Plan> plan(const FilteredLrelu<T>&);                               \
  template void filtered_lrelu(const FilteredLrelu<T>&, const Plan&, float*, cudaStream_t); \
  template bool upfirdn2d(Images<const T>, Images<T>, const Resampling<float>&, cudaStream_t);

}  // namespace kernels::resampling::streamed
