// The products of attention with stored weights: Scores and Mix of problem.cuh.
// Tensors:  fp16, bf16 or fp32; head size a multiple of 8; tokens aligned to 16 bytes.
//           The weights need no alignment.
// Mapping:  see tile.cuh. Scores gather in shared memory, so that they leave as whole sectors,
//           unless the window is large or dilated, or the problem is small.
// Numerics: sums in fp32, rounded once. Results repeat exactly. In Mix, a non-finite source reaches
//           all tokens of the tiles that read it, since masked pairs multiply it by zero.
// Speed:    bound by L1, through which the weights pass one element to a lane.
#include "bias.cuh"

namespace kernels::attention::tiled {
namespace {

template <typename T, int Groups, bool Wide, bool Staged>
__global__ void __launch_bounds__(kThreads) scores_kernel(Scores<T> args, Schedule schedule) {
  const Problem& problem = args.problem;
  const int shares = Staged ? 1 : schedule.score_shares;
  const Block block(problem, schedule, shares);
  const BiasTable bias(problem, args.bias, block.head, 1);
  const int slots = problem.slots();
  T* staged =
      reinterpret_cast<T*>(shared + BiasTable::floats(problem)) + warp_index() * kTile * slots;
  for_each_tile<Side::kQuery>(problem, schedule, block, [&](Tile<Side::kQuery> tile) {
    const int top = tile.rows.begin, height = tile.rows.end - top;
    tile.rows = {top + height * block.slice / shares, top + height * (block.slice + 1) / shares};
    const auto queries = tile.factor<Groups, Wide>(args.queries, problem.dim);
    for (int x = tile.columns.begin; x < tile.columns.end; x += kTile) {
      Strip<Side::kQuery> strip(problem, tile, x);
      FactorReader<T, Groups, Wide> keys(args.keys, problem.dim, strip);
#pragma unroll 1
      do {
        keys.load();
        Pairs scores;
        dot(scores, queries, keys.row);
        bias.apply(scores, 1, strip);
        const Mask mask = strip.mask();
        UNROLL for (int half = 0; half < 2; ++half) {
          const int slot = problem.slot(tile.tokens[half], {0, 0, strip.y, x + lane_partner(0)});
          const auto rounded = narrow<T>(scores[half]);
          const auto write = [&](T* first) {
            UNROLL for (int i = 0; i < 4; ++i) {
              if (mask(half, i)) first[slot + partner_step(i)] = rounded[i];
            }
          };
          if constexpr (Staged) write(staged + (8 * half + lane_token()) * slots);
          else write(args.out + problem.index(tile.tokens[half]) * slots);
        }
      } while (strip.advance());
    }
    if constexpr (!Staged) return;
    __syncwarp();
    const int count = min(schedule.tile_width, problem.x.length - tile.origin.x) * slots;
    const int rows = min(schedule.tile_height, problem.y.length - tile.origin.y);
#pragma unroll 1
    for (int row = 0; row < rows; ++row) {
      T* to = args.out +
              (problem.index(tile.origin) + row * problem.phases_y.dilation * problem.whole_width) *
                  slots;
#pragma unroll 4
      for (int i = threadIdx.x % kWarpSize; i < count; i += kWarpSize) {
        to[i] = staged[row * 8 * slots + i];
      }
    }
    __syncwarp();
  });
}

// Reads the stored weights of a strip's rows. Masked pairs are zero.
template <typename T, Side Own>
struct WeightReader;

template <typename T>
struct WeightReader<T, Side::kQuery> {
  const Mix<T>& args;
  const Strip<Side::kQuery>& strip;
  Cursor<T> firsts[2];

  __device__ WeightReader(const Mix<T>& args, const Strip<Side::kQuery>& strip)
      : args(args), strip(strip) {
    UNROLL for (int half = 0; half < 2; ++half) {
      const Token& query = strip.tile.tokens[half];
      firsts[half].at = args.weights[query] +
                        args.problem.slot(query, {0, 0, strip.y, strip.x + lane_partner(0)});
    }
  }

  __device__ void next(Pairs& weights) {
    const Mask mask = strip.mask();
    UNROLL for (int half = 0; half < 2; ++half) {
      const T* first = firsts[half].next(args.problem.x.window);
      UNROLL for (int i = 0; i < 4; ++i) {
        weights[half][i] = widen(mask(half, i) ? __ldg(first + partner_step(i)) : T{});
      }
    }
  }
};

template <typename T>
struct WeightReader<T, Side::kKey> {
  const Mix<T>& args;
  const Strip<Side::kKey>& strip;
  Cursor<T> queries[4];

  __device__ WeightReader(const Mix<T>& args, const Strip<Side::kKey>& strip)
      : args(args), strip(strip) {
    UNROLL for (int i = 0; i < 4; ++i) {
      const Token query = strip.partner(lane_partner(i));
      queries[i].at = args.weights[query] - args.problem.x.first_key(query.x);
    }
  }

  __device__ void next(Pairs& weights) {
    const Mask mask = strip.mask();
    const int first_row = args.problem.y.first_key(strip.y);
    UNROLL for (int i = 0; i < 4; ++i) {
      const T* query = queries[i].next(args.weights.y);
      UNROLL for (int half = 0; half < 2; ++half) {
        const Token& key = strip.tile.tokens[half];
        const T* from = opaque(query + ((key.y - first_row) * args.problem.x.window + key.x));
        weights[half][i] = widen(mask(half, i) ? __ldg(from) : T{});
      }
    }
  }
};

template <typename T, int Groups, bool Wide, Side Own>
__global__ void __launch_bounds__(kThreads, least_blocks<T>(Groups, 7, sizeof(T) == 2 ? 5 : 4))
    mix_kernel(Mix<T> args, Schedule schedule) {
  constexpr bool kAhead = Own == Side::kKey && kLoadsAhead<T, Groups>;
  if constexpr (Own == Side::kKey) args.grad_bias.sum();
  const Problem& problem = args.problem;
  const Block block(problem, schedule, Wide ? slices(problem) : 1);
  const Slice<Wide> slice(problem, block);
  const bool sums_weights = Own == Side::kQuery && args.grad_bias.parts && block.slice == 0;
  const BiasGradient grad_bias(problem, sums_weights);
  for_each_tile<Own>(problem, schedule, block, [&](const Tile<Own>& tile) {
    __syncwarp();
    Sums<Groups> out = {};
    for (int x = tile.columns.begin; x < tile.columns.end; x += kTile) {
      Strip<Own> strip(problem, tile, x);
      WeightReader<T, Own> stored(args, strip);
      SummandReader<T, Groups> sources(slice.of(args.source), slice.dim, strip);
      if (kAhead) sources.load();
#pragma unroll 1
      do {
        if (!kAhead) sources.load();
        Pairs weights;
        stored.next(weights);
        const auto source = summand(sources.row);
        if (kAhead && strip.continues()) sources.load();
        accumulate(out, weights, source);
        if constexpr (Own == Side::kQuery) {
          if (sums_weights) grad_bias.add(weights, strip);
        }
      } while (strip.advance());
    }
    tile.store(slice.of(args.out), slice.dim, out, {1, 1});
  });
  if (sums_weights) grad_bias.write(problem, block, args.grad_bias.part(block.part));
}

}  // namespace

template <typename T>
void scores(const Scores<T>& args, const Schedule& schedule, cudaStream_t stream) {
  dispatch_groups(args.problem.dim, [&](auto groups, auto wide) {
    launch(schedule.stages_scores ? scores_kernel<T, groups.value, wide.value, true>
                                  : scores_kernel<T, groups.value, wide.value, false>,
           args, schedule, stream, schedule.score_shares);
  });
}

template <typename T>
void mix(const Mix<T>& args, Side own, const Schedule& schedule, cudaStream_t stream) {
  dispatch_groups(args.problem.dim, [&](auto groups, auto wide) {
    launch(own == Side::kQuery ? mix_kernel<T, groups.value, wide.value, Side::kQuery>
                               : mix_kernel<T, groups.value, wide.value, Side::kKey>,
           args, schedule, stream);
  });
}

#define INSTANTIATE(T)                                                   \
  template void scores(const Scores<T>&, const Schedule&, cudaStream_t); \
  template void mix(const Mix<T>&, Side, const Schedule&, cudaStream_t);
INSTANTIATE(__half)
INSTANTIATE(__nv_bfloat16)
INSTANTIATE(float)

}  // namespace kernels::attention::tiled
