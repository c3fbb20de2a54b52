// The gradient of the bias, for windows whose tables of sums would not leave room for enough warps.
// Mapping:  a warp owns one vertical offset and 16 horizontal ones, and visits rows of 16 queries.
//           Their 16 x 16 pairs always have the same offsets, so its sums stay in registers.
// Numerics: as in fused.cu.
// Speed:    bound by L1. For the fused operator it computes the logits once more.
#include <algorithm>

#include "softmax.cuh"
#include "tile.cuh"

namespace kernels::attention::by_offsets {
namespace {

constexpr int kWarps = 8;

// The pairs of neighbouring chunks overlap in their offsets, so odd chunks write parts of their own.
constexpr int kParities = 2;

__host__ __device__ int chunks(const Problem& problem) {
  return ceil_div(problem.x.offsets() + kTile - 1, kTile);
}

int64_t warps_per_share(const Problem& problem) {
  return int64_t{problem.heads} * problem.y.offsets() * chunks(problem);
}

// A row of 16 queries and one of 16 keys. Tokens beyond the image stand on its edge.
struct Rows {
  const Problem& problem;
  Token query, key;  // the first of each

  __device__ Token at(Token token, int step) const {
    token.x = min(max(token.x + step, 0), problem.x.length - 1);
    return token;
  }
  __device__ Token own(int half) const { return at(query, lane_token() + 8 * half); }

  template <typename T>
  __device__ Pointers<T> pointers(const View<const T>& view, const Token& first) const {
    return {{view[at(first, lane_token())], view[at(first, lane_token() + 8)]}, problem.dim};
  }
};

template <typename T>
__device__ void add_terms(Pairs& sums, const Backward<T>& args, const Rows& rows, unsigned mask,
                          const Pairs& bias) {
  Pairs logits, grads;
  dot(logits, rows.pointers(args.query, rows.query), rows.pointers(args.key, rows.key));
  dot(grads, rows.pointers(args.grad_out, rows.query), rows.pointers(args.value, rows.key));
  UNROLL for (int half = 0; half < 2; ++half) {
    const auto own =
        reinterpret_cast<const Statistics*>(args.scratch)[args.problem.index(rows.own(half))];
    UNROLL for (int i = 0; i < 4; ++i) {
      const float logit = fmaf(logits[half][i], args.scale, bias[half][i]) * kLog2E;
      const float term = power_of_two(logit - own.log_sum) * (grads[half][i] - own.mean);
      if (mask >> (4 * half + i) & 1) sums[half][i] += term;
    }
  }
}

template <typename T>
__device__ void add_terms(Pairs& sums, const Mix<T>& args, const Rows& rows, unsigned mask,
                          const Pairs&) {
  UNROLL for (int half = 0; half < 2; ++half) {
    const T* first = args.weights[rows.own(half)] + args.problem.slot(rows.own(half), rows.key);
    UNROLL for (int i = 0; i < 4; ++i) {
      if (mask >> (4 * half + i) & 1) sums[half][i] += widen(first[lane_partner(i)]);
    }
  }
}

template <typename T>
__device__ float bias_at(const Backward<T>& args, int64_t entry) {
  return args.bias ? widen(args.bias[entry]) : 0;
}

template <typename T>
__device__ float bias_at(const Mix<T>&, int64_t) {
  return 0;
}

template <typename Args>
__global__ void __launch_bounds__(kWarps* kWarpSize) sum_kernel(Args args, int shares) {
  __shared__ float squares[kWarps][kTile][kTile];
  const Problem& problem = args.problem;
  const Axis &y = problem.y, &x = problem.x;
  const int warp = warp_index();
  // The vertical offset varies fastest, so that a block's warps share their rows through L1.
  int64_t task = int64_t{blockIdx.x} * kWarps + warp;
  const auto take = [&](int count) {
    const int value = task % count;
    task /= count;
    return value;
  };
  const int down = take(y.offsets()), chunk = take(chunks(problem)), head = take(problem.heads);
  if (task >= shares) return;
  const int64_t first_entry = int64_t{head} * problem.bias_entries() + down * x.offsets();

  Pairs bias, sums = {};
  UNROLL for (int n = 0; n < 8; ++n) {
    const int entry = chunk * kTile + lane_partner(n % 4) - lane_token() - n / 4 * 8;
    bias[n / 4][n % 4] = bias_at(args, first_entry + min(max(entry, 0), x.offsets() - 1));
  }
  const int across = ceil_div(x.length, kTile), rise = down - y.window + 1;
  for (int64_t column = task; column < problem.batch * across; column += shares) {
    Rows rows = {problem, {column / across, head, 0, int(column % across) * kTile}};
    rows.key = rows.query, rows.key.x += chunk * kTile - x.window + 1;
    unsigned mask = 0;
    UNROLL for (int n = 0; n < 8; ++n) {
      const int query = rows.query.x + lane_token() + n / 4 * 8,
                key = rows.key.x + lane_partner(n % 4);
      mask |= (query < x.length && x.partners<Side::kQuery>(query).holds(key)) << n;
    }
    if (!__any_sync(kFullWarp, mask)) continue;
#pragma unroll 1
    for (; rows.query.y < y.length; ++rows.query.y) {
      rows.key.y = rows.query.y + rise;
      if (y.partners<Side::kQuery>(rows.query.y).holds(rows.key.y))
        add_terms(sums, args, rows, mask, bias);
    }
  }

  auto& square = squares[warp];
  UNROLL for (int n = 0; n < 8; ++n) square[lane_token() + n / 4 * 8][lane_partner(n % 4)] =
      sums[n / 4][n % 4];
  __syncwarp();
  const int diagonal = lane_index() - (kTile - 1), entry = chunk * kTile + diagonal;
  float sum = 0;
  for (int q = max(-diagonal, 0); q < min(kTile - diagonal, kTile); ++q)
    sum += square[q][q + diagonal];
  if (entry >= 0 && entry < x.offsets()) {
    args.grad_bias.part(task * kParities + chunk % kParities)[first_entry + entry] = sum;
  }
}

}  // namespace

int bias_parts(const Problem& problem) {
  constexpr int kWarpsPerMultiprocessor = 512;  // most have little to do
  const int64_t wanted = multiprocessors() * kWarpsPerMultiprocessor / problem.phases();
  const int64_t columns = problem.batch * ceil_div(problem.x.length, kTile);
  return kParities * std::clamp<int64_t>(wanted / warps_per_share(problem), 1, columns);
}

template <typename Args>
void sum_bias_gradient(const Args& args, cudaStream_t stream) {
  const auto& target = args.grad_bias;
  const int shares = target.each / kParities;
  cudaMemsetAsync(target.parts + target.first * target.size, 0,
                  sizeof(float) * target.size * target.each * args.problem.phases(), stream);
  const dim3 grid = args.problem.grid(ceil_div(warps_per_share(args.problem) * shares, kWarps));
  sum_kernel<<<grid, kWarps * kWarpSize, 0, stream>>>(args, shares);
}

#define INSTANTIATE(T)                                               \
  template void sum_bias_gradient(const Backward<T>&, cudaStream_t); \
  template void sum_bias_gradient(const Mix<T>&, cudaStream_t);
INSTANTIATE(__half)
INSTANTIATE(__nv_bfloat16)
INSTANTIATE(float)

}  // namespace kernels::attention::by_offsets
