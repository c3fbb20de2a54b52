// Fused attention: out = softmax(scale * q k + bias) v over each query's window, and its gradients.
// Tensors:  fp16, bf16 or fp32; head size a multiple of 8; tokens aligned to 16 bytes.
// Mapping:  see tile.cuh. The weights live in registers, one row of keys at a time. The backward
//           pass computes them again from each query's log-sum-exp: once from the queries' side and
//           once from the keys', so that every result has one writer.
// Numerics: logits, softmax and sums in fp32; weights are rounded to the tensors' type for the
//           second product. Results repeat exactly. A non-finite value or gradient reaches all
//           tokens of the tiles that read it, since masked pairs multiply it by zero.
// Speed:    bound by instruction issue and the wait for rows in two dimensions, and by memory for
//           short 1-D windows.
#include <cfloat>

#include "bias.cuh"

namespace kernels::attention::tiled {
namespace {

template <typename T, int Groups, bool Wide>
__global__ void __launch_bounds__(kThreads, least_blocks<T>(Groups, 5, 0))
    forward_kernel(Forward<T> args, Schedule schedule) {
  constexpr bool kAhead = kLoadsAhead<T, Groups>;
  const Problem& problem = args.problem;
  const Block block(problem, schedule, Wide ? slices(problem) : 1);
  const Slice<Wide> slice(problem, block);
  const BiasTable bias(problem, args.bias, block.head, kLog2E);
  for_each_tile<Side::kQuery>(problem, schedule, block, [&](const Tile<Side::kQuery>& tile) {
    const auto queries = tile.factor<Groups, Wide>(args.query, problem.dim);
    Sums<Groups> out = {};
    float shift[2] = {-FLT_MAX, -FLT_MAX}, total[2] = {};
    for (int x = tile.columns.begin; x < tile.columns.end; x += kTile) {
      Strip<Side::kQuery> strip(problem, tile, x);
      FactorReader<T, Groups, Wide> keys(args.key, problem.dim, strip);
      SummandReader<T, Groups> values(slice.of(args.value), slice.dim, strip);
      if (kAhead) keys.load(), values.load();
#pragma unroll 1
      do {
        if (!kAhead) keys.load(), values.load();
        Pairs weights;
        dot(weights, queries, keys.row);
        if (kAhead && strip.continues()) keys.load();
        bias.apply(weights, args.scale * kLog2E, strip);
        float top[2];
        UNROLL for (int half = 0; half < 2; ++half) {
          const auto& row = weights[half];
          top[half] = fmaxf(fmaxf(row[0], row[1]), fmaxf(row[2], row[3]));
        }
        raise_shifts(top, shift, total, [&](int half, float factor) {
          UNROLL for (int i = 0; i < 8 * Groups; ++i) out[i / 8][half][i % 8] *= factor;
        });
        UNROLL for (int half = 0; half < 2; ++half) {
          UNROLL for (int i = 0; i < 4; ++i) {
            total[half] += weights[half][i] = power_of_two(weights[half][i] - shift[half]);
          }
        }
        const auto value = summand(values.row);
        if (kAhead && strip.continues()) values.load();
        accumulate(out, weights, value);
      } while (strip.advance());
    }
    float inverse[2];
    UNROLL for (int half = 0; half < 2; ++half) {
      inverse[half] = finish_softmax(args, tile.tokens[half], tile.inside[half] && block.slice == 0,
                                     shift[half], total[half]);
    }
    tile.store(slice.of(args.out), slice.dim, out, inverse);
  });
}

template <typename T, int Groups, bool Wide>
__global__ void __launch_bounds__(kThreads) queries_kernel(Backward<T> args, Schedule schedule) {
  const Problem& problem = args.problem;
  const Block block(problem, schedule, Wide ? slices(problem) : 1);
  const Slice<Wide> slice(problem, block);
  const bool sums_bias = args.grad_bias.parts && block.slice == 0;
  const BiasGradient grad_bias(problem, sums_bias);
  const BiasTable bias(problem, args.bias, block.head, kLog2E);
  for_each_tile<Side::kQuery>(problem, schedule, block, [&](const Tile<Side::kQuery>& tile) {
    const auto queries = tile.factor<Groups, Wide>(args.query, problem.dim);
    const auto grads = tile.factor<Groups, Wide>(args.grad_out, problem.dim);
    const auto outs = tile.factor<Groups, Wide>(args.out, problem.dim);
    Statistics own[2];
    UNROLL for (int half = 0; half < 2; ++half) {
      own[half] = share_statistics(args, tile.tokens[half], tile.inside[half] && block.slice == 0,
                                   own_dot(outs, grads, half));
    }
    __syncwarp();
    Sums<Groups> grad_query = {};
    for (int x = tile.columns.begin; x < tile.columns.end; x += kTile) {
      Strip<Side::kQuery> strip(problem, tile, x);
      DoubleReader<T, Groups, Wide> keys(args.key, problem.dim, slice, strip);
      FactorReader<T, Groups, Wide> values(args.value, problem.dim, strip);
#pragma unroll 1
      do {
        keys.load(), values.load();
        const auto key = keys.take_summand();
        Pairs logits, grad_logits;
        dot(logits, queries, keys.row);
        dot(grad_logits, grads, values.row);
        bias.apply(logits, args.scale * kLog2E, strip);
        UNROLL for (int half = 0; half < 2; ++half) {
          UNROLL for (int i = 0; i < 4; ++i) {
            grad_logits[half][i] = power_of_two(logits[half][i] - own[half].log_sum) *
                                   (grad_logits[half][i] - own[half].mean);
          }
        }
        accumulate(grad_query, grad_logits, key);
        if (sums_bias) grad_bias.add(grad_logits, strip);
      } while (strip.advance());
    }
    tile.store(slice.of(args.grad_query), slice.dim, grad_query, {args.scale, args.scale});
  });
  if (sums_bias) grad_bias.write(problem, block, args.grad_bias.part(block.part));
}

template <typename T, int Groups, bool Wide>
__global__ void __launch_bounds__(kThreads, least_blocks<T>(Groups, 4, 0))
    keys_kernel(Backward<T> args, Schedule schedule) {
  constexpr bool kAhead = kLoadsAhead<T, Groups>;
  args.grad_bias.sum();
  const Problem& problem = args.problem;
  const Block block(problem, schedule, Wide ? slices(problem) : 1);
  const Slice<Wide> slice(problem, block);
  const auto scratch = problem.view(reinterpret_cast<const float2*>(args.scratch),
                                    int64_t{problem.heads} * problem.whole_size, problem.whole_size,
                                    problem.whole_width, 1);
  const BiasTable bias(problem, args.bias, block.head, kLog2E);
  for_each_tile<Side::kKey>(problem, schedule, block, [&](const Tile<Side::kKey>& tile) {
    const auto keys = tile.factor<Groups, Wide>(args.key, problem.dim);
    const auto values = tile.factor<Groups, Wide>(args.value, problem.dim);
    Sums<Groups> grad_key = {}, grad_value = {};
    for (int x = tile.columns.begin; x < tile.columns.end; x += kTile) {
      Strip<Side::kKey> strip(problem, tile, x);
      DoubleReader<T, Groups, Wide> queries(args.query, problem.dim, slice, strip);
      DoubleReader<T, Groups, Wide> grads(args.grad_out, problem.dim, slice, strip);
      Cursor<float2> statistics[4];
      UNROLL for (int i = 0; i < 4; ++i) statistics[i].at = scratch[strip.partner(lane_partner(i))];
      Statistics partners[4];
      const auto load_statistics = [&] {
        UNROLL for (int i = 0; i < 4; ++i) {
          const float2 both = __ldg(statistics[i].next(scratch.y));
          partners[i] = {both.x, both.y};
        }
      };
      if (kAhead) queries.load(), grads.load(), load_statistics();
#pragma unroll 1
      do {
        if (!kAhead) queries.load(), grads.load(), load_statistics();
        const auto query = queries.take_summand();
        const auto grad = grads.take_summand();
        Pairs weights, grad_logits;
        dot(weights, keys, queries.row);
        dot(grad_logits, values, grads.row);
        if (kAhead && strip.continues()) queries.load(), grads.load();
        bias.apply(weights, args.scale * kLog2E, strip);
        UNROLL for (int half = 0; half < 2; ++half) {
          UNROLL for (int i = 0; i < 4; ++i) {
            weights[half][i] = power_of_two(weights[half][i] - partners[i].log_sum);
            grad_logits[half][i] = weights[half][i] * (grad_logits[half][i] - partners[i].mean);
          }
        }
        if (kAhead && strip.continues()) load_statistics();
        accumulate(grad_value, weights, grad);
        accumulate(grad_key, grad_logits, query);
      } while (strip.advance());
    }
    tile.store(slice.of(args.grad_key), slice.dim, grad_key, {args.scale, args.scale});
    tile.store(slice.of(args.grad_value), slice.dim, grad_value, {1, 1});
  });
}

}  // namespace

template <typename T>
void forward(const Forward<T>& args, const Schedule& schedule, cudaStream_t stream) {
  dispatch_groups(args.problem.dim, [&](auto groups, auto wide) {
    launch(forward_kernel<T, groups.value, wide.value>, args, schedule, stream);
  });
}

template <typename T>
void backward_queries(const Backward<T>& args, const Schedule& schedule, cudaStream_t stream) {
  dispatch_groups(args.problem.dim, [&](auto groups, auto wide) {
    launch(queries_kernel<T, groups.value, wide.value>, args, schedule, stream);
  });
}

template <typename T>
void backward_keys(const Backward<T>& args, const Schedule& schedule, cudaStream_t stream) {
  dispatch_groups(args.problem.dim, [&](auto groups, auto wide) {
    launch(keys_kernel<T, groups.value, wide.value>, args, schedule, stream);
  });
}

#define INSTANTIATE(T)                                                               \
  template void forward(const Forward<T>&, const Schedule&, cudaStream_t);           \
  template void backward_queries(const Backward<T>&, const Schedule&, cudaStream_t); \
  template void backward_keys(const Backward<T>&, const Schedule&, cudaStream_t);
INSTANTIATE(__half)
INSTANTIATE(__nv_bfloat16)
INSTANTIATE(float)

}  // namespace kernels::attention::tiled
