// Every operator without tensor cores, for what those kernels cannot take: fp64, and
// windows whose bias does not fit in shared memory.
// Mapping:  a warp owns a token and visits its partners one by one; lanes share the channels.
// Numerics: computed in fp32 (fp64 for fp64) and rounded once. Results repeat exactly.
// Speed:    bound by the shuffles that end each dot product.
#include <algorithm>

#include "launch.cuh"

namespace kernels::attention::general {
namespace {

constexpr int kWarps = 8;
constexpr int kChannelsPerLane = 4;

template <typename T>
__device__ Acc<T> dot(const T* a, const T* b, int dim) {
  Acc<T> sum = 0;
#pragma unroll 1
  for (int i = lane_index(); i < dim; i += kWarpSize) sum += widen(a[i]) * widen(b[i]);
  return warp_sum(sum);
}

template <typename T>
__device__ Acc<T> bias_of(const Problem& problem, const T* bias, const Token& query,
                          const Token& key) {
  if (!bias) return 0;
  return widen(bias[int64_t{query.head} * problem.bias_entries() + problem.bias_entry(query, key)]);
}

template <typename T>
__device__ Acc<T> logit(const Attention<T>& args, const Token& query, const Token& key) {
  return args.scale * dot(args.query[query], args.key[key], args.problem.dim) +
         bias_of(args.problem, args.bias, query, key);
}

template <typename Args>
__device__ auto weight(const Args& args, const Token& query, const Token& key) {
  return exp(logit(args, query, key) - args.log_sum[args.problem.index(query)]);
}

// `scratch` holds each query's <out, grad_out>.
template <typename T>
__device__ Acc<T> grad_logit(const Backward<T>& args, const Token& query, const Token& key) {
  return weight(args, query, key) * (dot(args.grad_out[query], args.value[key], args.problem.dim) -
                                     args.scratch[args.problem.index(query)]);
}

template <typename T>
__device__ Acc<T> grad_logit(const Mix<T>& args, const Token& query, const Token& key) {
  return widen(args.weights[query][args.problem.slot(query, key)]);
}

template <typename Body>
__device__ void for_each_token(const Problem& problem, Body body) {
  const int64_t step = int64_t{gridDim.x} * kWarps;
  for (int64_t i = blockIdx.x * kWarps + threadIdx.x / kWarpSize; i < problem.tokens(); i += step) {
    const int64_t row = i / problem.x.length, image = row / problem.y.length;
    body(Token{image / problem.heads, int(image % problem.heads), int(row % problem.y.length),
               int(i % problem.x.length)});
  }
}

// Calls body(query, key).
template <Side Own, typename Body>
__device__ void for_each_partner(const Problem& problem, const Token& own, Body body) {
  const Span rows = problem.y.partners<Own>(own.y), columns = problem.x.partners<Own>(own.x);
#pragma unroll 1
  for (int y = rows.begin; y < rows.end; ++y) {
#pragma unroll 1
    for (int x = columns.begin; x < columns.end; ++x) {
      const Token partner = {own.batch, own.head, y, x};
      body(Own == Side::kQuery ? own : partner, Own == Side::kQuery ? partner : own);
    }
  }
}

// out[own] = sum over its partners of factor(query, key) * source[partner]
template <Side Own, typename T, typename Factor>
__device__ void sum_partners(const Problem& problem, const Token& own, const View<const T>& source,
                             const View<T>& out, Factor factor) {
  for (int first = 0; first < problem.dim; first += kChannelsPerLane * kWarpSize) {
    Acc<T> sums[kChannelsPerLane] = {};
    const auto channel = [&](int i) { return first + i * kWarpSize + lane_index(); };
    for_each_partner<Own>(problem, own, [&](const Token& query, const Token& key) {
      const Acc<T> scale = factor(query, key);
      const T* from = source[Own == Side::kQuery ? key : query];
#pragma unroll
      for (int i = 0; i < kChannelsPerLane; ++i) {
        if (channel(i) < problem.dim) sums[i] += scale * widen(from[channel(i)]);
      }
    });
#pragma unroll
    for (int i = 0; i < kChannelsPerLane; ++i) {
      if (channel(i) < problem.dim) out[own][channel(i)] = static_cast<T>(sums[i]);
    }
  }
}

template <typename T>
__global__ void scores_kernel(Scores<T> args) {
  const Problem& problem = args.problem;
  for_each_token(problem, [&](const Token& own) {
    T* out = args.out + problem.index(own) * problem.slots();
    for_each_partner<Side::kQuery>(problem, own, [&](const Token& query, const Token& key) {
      const Acc<T> score = dot(args.queries[query], args.keys[key], problem.dim) +
                           bias_of(problem, args.bias, query, key);
      if (lane_index() == 0) out[problem.slot(query, key)] = static_cast<T>(score);
    });
  });
}

template <typename T, Side Own>
__global__ void mix_kernel(Mix<T> args) {
  if constexpr (Own == Side::kKey) args.grad_bias.sum();
  for_each_token(args.problem, [&](const Token& own) {
    sum_partners<Own>(args.problem, own, args.source, args.out,
                      [&](const Token& query, const Token& key) {
                        return widen(args.weights[query][args.problem.slot(query, key)]);
                      });
  });
}

template <typename T>
__global__ void forward_kernel(Forward<T> args) {
  const Problem& problem = args.problem;
  for_each_token(problem, [&](const Token& own) {
    Acc<T> top = -INFINITY, total = 0;
    for_each_partner<Side::kQuery>(problem, own, [&](const Token& query, const Token& key) {
      const Acc<T> next = logit(args, query, key);
      if (next == -INFINITY) return;
      const Acc<T> ratio = exp(-abs(next - top));
      total = next > top ? total * ratio + 1 : total + ratio;
      top = max(top, next);
    });
    if (lane_index() == 0) args.log_sum[problem.index(own)] = top + log(total);
    sum_partners<Side::kQuery>(problem, own, args.value, args.out,
                               [&](const Token& query, const Token& key) {
                                 return exp(logit(args, query, key) - top) / total;
                               });
  });
}

template <typename T, Side Own>
__global__ void backward_kernel(Backward<T> args) {
  if constexpr (Own == Side::kKey) args.grad_bias.sum();
  const Problem& problem = args.problem;
  const auto scaled = [&](const Token& query, const Token& key) {
    return args.scale * grad_logit(args, query, key);
  };
  for_each_token(problem, [&](const Token& own) {
    if constexpr (Own == Side::kQuery) {
      const Acc<T> mean = dot(args.out[own], args.grad_out[own], problem.dim);
      if (lane_index() == 0) args.scratch[problem.index(own)] = mean;
      __syncwarp();
      sum_partners<Own>(problem, own, args.key, args.grad_query, scaled);
    } else {
      sum_partners<Own>(problem, own, args.query, args.grad_key, scaled);
      sum_partners<Own>(
          problem, own, args.grad_out, args.grad_value,
          [&](const Token& query, const Token& key) { return weight(args, query, key); });
    }
  });
}

// Here a warp owns one bias entry of one part, and a part takes every n-th row of the images.
template <typename Args>
__global__ void bias_kernel(Args args) {
  const Problem& problem = args.problem;
  const Axis &y = problem.y, &x = problem.x;
  const int64_t size = int64_t{problem.heads} * problem.bias_entries();
  const int64_t step = int64_t{gridDim.x} * kWarps;
  const int parts = args.grad_bias.each;
  for (int64_t task = blockIdx.x * kWarps + threadIdx.x / kWarpSize; task < size * parts;
       task += step) {
    const int64_t i = task % size, part = task / size;
    const int head = i / problem.bias_entries(), entry = i % problem.bias_entries();
    const int down = entry / x.offsets() - y.window + 1, right = entry % x.offsets() - x.window + 1;
    std::remove_pointer_t<decltype(args.grad_bias.parts)> sum = 0;
    for (int64_t row = part; row < problem.batch * y.length; row += parts) {
      Token query = {row / y.length, head, int(row % y.length), 0};
      if (!y.partners<Side::kQuery>(query.y).holds(query.y + down)) continue;
      decltype(sum) row_sum = 0;
#pragma unroll 1
      for (; query.x < x.length; ++query.x) {
        if (!x.partners<Side::kQuery>(query.x).holds(query.x + right)) continue;
        row_sum += grad_logit(args, query, {query.batch, head, query.y + down, query.x + right});
      }
      sum += row_sum;
    }
    if (lane_index() == 0) args.grad_bias.part(part)[i] = sum;
  }
}

unsigned blocks_for(int64_t warps) { return std::min<int64_t>(ceil_div(warps, kWarps), 1 << 20); }

template <typename Args>
void launch(void (*kernel)(Args), const Args& args, cudaStream_t stream) {
  kernel<<<args.problem.grid(blocks_for(args.problem.tokens())), kWarps * kWarpSize, 0, stream>>>(
      args);
}

template <typename Args>
void launch_bias(const Args& args, cudaStream_t stream) {
  const Problem& problem = args.problem;
  if (!args.grad_bias.parts) return;
  const dim3 blocks = problem.grid(blocks_for(args.grad_bias.size * args.grad_bias.each));
  bias_kernel<<<blocks, kWarps * kWarpSize, 0, stream>>>(args);
}

}  // namespace

int bias_parts(const Problem& problem) {
  return std::min<int64_t>(problem.batch * problem.y.length, 256);
}

template <typename T>
void scores(const Scores<T>& args, cudaStream_t stream) {
  launch(scores_kernel<T>, args, stream);
}

template <typename T>
void mix(const Mix<T>& args, Side own, cudaStream_t stream) {
  launch(own == Side::kQuery ? mix_kernel<T, Side::kQuery> : mix_kernel<T, Side::kKey>, args,
         stream);
  if (own == Side::kQuery) launch_bias(args, stream);
}

template <typename T>
void forward(const Forward<T>& args, cudaStream_t stream) {
  launch(forward_kernel<T>, args, stream);
}

template <typename T>
void backward(const Backward<T>& args, cudaStream_t stream) {
  launch(backward_kernel<T, Side::kQuery>, args, stream);
  launch_bias(args, stream);
  launch(backward_kernel<T, Side::kKey>, args, stream);
}

#define INSTANTIATE(T)                                    \
  template void scores(const Scores<T>&, cudaStream_t);   \
  template void mix(const Mix<T>&, Side, cudaStream_t);   \
  template void forward(const Forward<T>&, cudaStream_t); \
  template void backward(const Backward<T>&, cudaStream_t);
INSTANTIATE(__half)
INSTANTIATE(__nv_bfloat16)
INSTANTIATE(float)
INSTANTIATE(double)

}  // namespace kernels::attention::general
