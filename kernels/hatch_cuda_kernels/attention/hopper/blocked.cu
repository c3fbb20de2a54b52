// Fused attention over large windows without a bias, on Hopper.
// Tensors:  fp16 or bf16; head size a multiple of 8 up to 128; tokens aligned to 16 bytes.
// Mapping:  see squares.cuh. The passes are those of fused.cu.
// Numerics: as in fused.cu.
// Speed:    bound by the tensor cores and L2 at 128 channels, and by the exponentials at 32.
#include <cfloat>

#include "squares.cuh"

namespace kernels::attention::blocked {
namespace {

// From windows of this many keys on, three teams share a block in the forward pass at 128 channels.
constexpr int kSharedWindow = 300;

// The ring holds two tensors' squares for each stage.
template <int Dim>
constexpr int kRingBytes = kStages * 2 * Stored<Dim>::kBytes;

template <int Dim>
__device__ __forceinline__ char* in_ring(int stage, int tensor) {
  return shared + (2 * stage + tensor) * Stored<Dim>::kBytes;
}

template <int Dim, typename Walk, typename T>
__device__ __forceinline__ void copy_both(const Walk& walk, int stage, const Token& square,
                                          const View<const T>& first, const View<const T>& second) {
  UNROLL for (int n = 0; n < 2; ++n) {
    copy_square<Dim, Walk::kThreads>(in_ring<Dim>(stage, n), n ? second : first, walk.grid, square,
                                     walk.block_area, walk.problem.dim);
  }
}

__device__ constexpr int half_of(int pair) { return pair / 2 % 2; }

template <typename T, int Dim, int Teams, int Blocks>
__global__ void __launch_bounds__(Teams* kTeamThreads, Blocks)
    forward_kernel(Forward<T> args, Grid grid) {
  const Walk<Side::kQuery, Teams> walk(args.problem, grid);
  const float scale = args.scale * kLog2E;
  HeldSquare<T, Dim> queries(walk, args.query);
  Totals<Dim> out = {};
  float shift[2] = {-FLT_MAX, -FLT_MAX}, total[2] = {};
  const auto copy = [&](int stage, const Token& square) {
    copy_both<Dim>(walk, stage, square, args.key, args.value);
  };
  const auto prepare = [&] { queries.arrange(); };
  walk.for_each_square(copy, prepare, [&](int stage, const Token& square, auto copy_ahead) {
    SquarePairs weights;
    start_dot(weights, queries, in_ring<Dim>(stage, 0));
    copy_ahead();
    const unsigned mask = walk.mask(square);
    await_products<0>();
    pin(weights);
    walk.hide(weights, mask, -INFINITY);
    float top[2] = {-INFINITY, -INFINITY};
    UNROLL for (int n = 0; n < kSquare / 2; ++n) top[half_of(n)] =
        fmaxf(top[half_of(n)], weights[n]);
    top[0] *= scale, top[1] *= scale;
    raise_shifts(top, shift, total, [&](int half, float factor) {
      UNROLL for (auto& panel : out) {
        UNROLL for (int n = 0; n < sizeof(panel) / sizeof(float); ++n) {
          if (half_of(n) == half) panel[n] *= factor;
        }
      }
    });
    UNROLL for (int n = 0; n < kSquare / 2; ++n) {
      total[half_of(n)] += weights[n] = power_of_two(fmaf(weights[n], scale, -shift[half_of(n)]));
    }
    start_accumulating<T, Dim>(out, weights, in_ring<Dim>(stage, 1));
    queries.keep(grid);
    await_products<0>();
    UNROLL for (auto& panel : out) pin(panel);
  });
  float inverse[2];
  UNROLL for (int half = 0; half < 2; ++half) {
    inverse[half] =
        finish_softmax(args, walk.tokens[half], walk.inside(half), shift[half], total[half]);
  }
  walk.template store<Dim>(args.out, out, inverse);
}

template <typename T, int Dim, int Teams, int Blocks>
__global__ void __launch_bounds__(Teams* kTeamThreads, Blocks)
    queries_kernel(Backward<T> args, Grid grid) {
  const Walk<Side::kQuery, Teams> walk(args.problem, grid);
  const float scale = args.scale * kLog2E;
  HeldSquare<T, Dim> queries(walk, args.query), grads(walk, args.grad_out);
  const HeldSquare<T, Dim> outs(walk, args.out);
  Statistics own[2];
  const auto prepare = [&] {
    UNROLL for (int half = 0; half < 2; ++half) {
      float sum = 0;
      UNROLL for (int n = 0; n < Dim / 16; ++n) {
        sum += half ? pair_dot<T>(outs[n].y, grads[n].y) + pair_dot<T>(outs[n].w, grads[n].w)
                    : pair_dot<T>(outs[n].x, grads[n].x) + pair_dot<T>(outs[n].z, grads[n].z);
      }
      own[half] = share_statistics(args, walk.tokens[half], walk.inside(half), sum);
    }
    queries.arrange(), grads.arrange();
  };
  Totals<Dim> grad_query = {};
  const auto copy = [&](int stage, const Token& square) {
    copy_both<Dim>(walk, stage, square, args.key, args.value);
  };
  walk.for_each_square(copy, prepare, [&](int stage, const Token& square, auto copy_ahead) {
    SquarePairs weights, grad_weights;
    start_dot(weights, queries, in_ring<Dim>(stage, 0));
    start_dot(grad_weights, grads, in_ring<Dim>(stage, 1));
    copy_ahead();
    const unsigned mask = walk.mask(square);
    await_products<1>();
    pin(weights);
    SquarePairs terms;
    UNROLL for (int n = 0; n < kSquare / 2; ++n) {
      terms[n] = power_of_two(fmaf(weights[n], scale, -own[half_of(n)].log_sum));
    }
    walk.hide(terms, mask, 0);
    await_products<0>();
    pin(grad_weights);
    UNROLL for (int n = 0; n < kSquare / 2; ++n) terms[n] *= grad_weights[n] - own[half_of(n)].mean;
    start_accumulating<T, Dim>(grad_query, terms, in_ring<Dim>(stage, 0));
    queries.keep(grid), grads.keep(grid);
    await_products<0>();
    UNROLL for (auto& panel : grad_query) pin(panel);
  });
  walk.template store<Dim>(args.grad_query, grad_query, {args.scale, args.scale});
}

template <typename T, int Dim>
using KeySquare = std::conditional_t<Dim <= 64, HeldSquare<T, Dim>, SharedSquare<T, Dim>>;

// After the ring come the teams' own keys and values, and then each stage's statistics.
template <typename T, int Dim, int Teams>
constexpr int kStatisticsAt = kRingBytes<Dim> + Teams * 2 * KeySquare<T, Dim>::kSharedBytes;

template <typename T, int Dim, int Teams, int Blocks>
__global__ void __launch_bounds__(Teams* kTeamThreads, Blocks)
    keys_kernel(Backward<T> args, Grid grid) {
  using Square = KeySquare<T, Dim>;
  const Walk<Side::kKey, Teams> walk(args.problem, grid);
  const float scale = args.scale * kLog2E;
  char* room = shared + kRingBytes<Dim> + walk.team * 2 * Square::kSharedBytes;
  Square keys(walk, args.key, room), values(walk, args.value, room + Square::kSharedBytes);
  const auto prepare = [&] { keys.arrange(), values.arrange(); };
  Statistics* statistics = reinterpret_cast<Statistics*>(shared + kStatisticsAt<T, Dim, Teams>);
  Totals<Dim> grad_key = {}, grad_value = {};
  const auto copy = [&](int stage, const Token& square) {
    copy_both<Dim>(walk, stage, square, args.query, args.grad_out);
    if (threadIdx.x >= kSquare) return;
    const Token query = grid.token(square, threadIdx.x);
    const bool exists = query.y < walk.block_area.rows.end && query.x < walk.block_area.columns.end;
    start_copy_or_clear<sizeof(Statistics)>(statistics + stage * kSquare + threadIdx.x,
                                            args.scratch + 2 * args.problem.index(query), exists);
  };
  walk.for_each_square(copy, prepare, [&](int stage, const Token& square, auto copy_ahead) {
    SquarePairs logits, grad_weights;
    start_dot(logits, keys, in_ring<Dim>(stage, 0));
    start_dot(grad_weights, values, in_ring<Dim>(stage, 1));
    copy_ahead();
    const unsigned mask = walk.mask(square);
    const auto partner = [&](int n) {
      return statistics[stage * kSquare + n / 4 * kSide + threadIdx.x % 4 * 2 + n % 2];
    };
    await_products<1>();
    pin(logits);
    SquarePairs weights;
    UNROLL for (int n = 0; n < kSquare / 2; ++n) {
      weights[n] = power_of_two(fmaf(logits[n], scale, -partner(n).log_sum));
    }
    walk.hide(weights, mask, 0);
    await_products<0>();
    pin(grad_weights);
    SquarePairs terms;
    UNROLL for (int n = 0; n < kSquare / 2; ++n) terms[n] =
        weights[n] * (grad_weights[n] - partner(n).mean);
    start_accumulating<T, Dim>(grad_value, weights, in_ring<Dim>(stage, 1));
    start_accumulating<T, Dim>(grad_key, terms, in_ring<Dim>(stage, 0));
    keys.keep(grid), values.keep(grid);
    await_products<0>();
    UNROLL for (auto& panel : grad_key) pin(panel);
    UNROLL for (auto& panel : grad_value) pin(panel);
  });
  walk.template store<Dim>(args.grad_key, grad_key, {args.scale, args.scale});
  walk.template store<Dim>(args.grad_value, grad_value, {1, 1});
}

template <typename Args>
void launch(void (*kernel)(Args, Grid), int teams, int bytes, const Args& args,
            cudaStream_t stream) {
  const Problem& problem = args.problem;
  const bool is_sequence = problem.y.length == 1;
  const Grid grid = {ceil_div(problem.x.length, is_sequence ? teams * kSquare : kSide),
                     ceil_div(problem.y.length, teams * kSide), problem.heads, is_sequence};
  const unsigned blocks = problem.batch * problem.heads * grid.down.value * grid.across.value;
  allow_shared_bytes(kernel, bytes);
  kernel<<<problem.grid(blocks), teams * kTeamThreads, bytes, stream>>>(args, grid);
}

template <typename Body>
void dispatch_dim(int dim, Body body) {
  if (dim <= 32) body(std::integral_constant<int, 32>{});
  else if (dim <= 64) body(std::integral_constant<int, 64>{});
  else body(std::integral_constant<int, 128>{});
}

}  // namespace

// Teams share a block, and so their copies, where L2 would otherwise be the limit. Elsewhere they are
// faster apart, since they then never wait for one another.
template <typename T>
void forward(const Forward<T>& args, cudaStream_t stream) {
  dispatch_dim(args.problem.dim, [&](auto dim) {
    constexpr int D = dim.value;
    if constexpr (D < 128) {
      launch(forward_kernel<T, D, 1, 4>, 1, kRingBytes<D>, args, stream);
    } else if (args.problem.slots() < kSharedWindow) {
      launch(forward_kernel<T, D, 1, 2>, 1, kRingBytes<D>, args, stream);
    } else {
      launch(forward_kernel<T, D, 3, 1>, 3, kRingBytes<D>, args, stream);
    }
  });
}

template <typename T>
void backward(const Backward<T>& args, cudaStream_t stream) {
  dispatch_dim(args.problem.dim, [&](auto dim) {
    constexpr int D = dim.value, kTeams = D < 128 ? 1 : 2;
    constexpr int kKeysBytes = kStatisticsAt<T, D, kTeams> + kStages * kSquare * sizeof(Statistics);
    launch(queries_kernel < T, D, kTeams, D < 128 ? 3 : 1 >, kTeams, kRingBytes<D>, args, stream);
    launch(keys_kernel < T, D, kTeams,
           D == 32   ? 3
           : D == 64 ? 2
                     : 1 >,
           kTeams, kKeysBytes, args, stream);
  });
}

#define INSTANTIATE(T)                                    \
  template void forward(const Forward<T>&, cudaStream_t); \
  template void backward(const Backward<T>&, cudaStream_t);
INSTANTIATE(__half)
INSTANTIATE(__nv_bfloat16)

}  // namespace kernels::attention::blocked
