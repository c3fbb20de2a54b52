// AV over the short windows of a sequence, for fp16 and bf16.
// Mapping:  a thread owns 16 bytes of two neighbouring queries, and reads each of their keys once.
// Numerics: computed in fp32 and rounded once.
// Speed:    bound by memory; L1 serves the keys that neighbouring threads share.
#include <climits>

#include "launch.cuh"

namespace kernels::attention::direct {
namespace {

constexpr int kQueries = 2, kThreads = 128;

struct Split {
  Divisor vectors, pairs, heads;  // of a token, a sequence and a batch entry
  unsigned threads;
};

template <typename T>
__device__ __forceinline__ Vector<T> load_whole(const T* from) {
  const uint4 words = __ldg(reinterpret_cast<const uint4*>(from));
  Vector<T> vector;
  memcpy(&vector, &words, sizeof(vector));
  return vector;
}

template <typename T, int Window>
__global__ void __launch_bounds__(kThreads) mix_kernel(Mix<T> args, Split split) {
  constexpr int V = kVectorWidth<T>, kKeys = Window + kQueries - 1;
  const unsigned thread = blockIdx.x * kThreads + threadIdx.x;
  if (thread >= split.threads) return;
  const unsigned pair = split.vectors.quotient(thread), sequence = split.pairs.quotient(pair);
  const int channel = split.vectors.remainder(thread) * V, head = split.heads.remainder(sequence);
  const Axis axis = {args.problem.x.length, Window};
  const int query = split.pairs.remainder(pair) * kQueries, first = axis.first_key(query);
  const Token own = {split.heads.quotient(sequence), head, 0, query};
  // The second query may lie beyond the end, and near an end it has the first one's window.
  const int second = query + 1 < axis.length, shift = axis.first_key(query + 1) - first;

  const T* source = args.source[{own.batch, head, 0, first}] + channel;
  Vector<T> keys[kKeys];
#pragma unroll
  for (int k = 0; k < kKeys; ++k) {
    keys[k] = load_whole(source + wide_product(min(k, Window - 1 + shift), args.source.x));
  }
  const T* slots = args.weights[own];
  const T* next_slots = slots + second * args.weights.x - shift;
  const auto sees = [&](int q, int k) {
    return q == 0 ? k < Window : k == 0 ? shift == 0 : k < Window || shift == 1;
  };
  T weights[kQueries][kKeys];
#pragma unroll
  for (int k = 0; k < kKeys; ++k) {
    if (k < Window) weights[0][k] = __ldg(slots + k);
    weights[1][k] = __ldg(next_slots + (sees(1, k) ? k : 1));
  }

  float sums[kQueries][V] = {};
#pragma unroll
  for (int k = 0; k < kKeys; ++k) {
    float values[V];
    widen(keys[k], values);
#pragma unroll
    for (int q = 0; q < kQueries; ++q) {
#pragma unroll
      for (int i = 0; i < V; ++i) {
        if (sees(q, k)) sums[q][i] += widen(weights[q][k]) * values[i];
      }
    }
  }
  T* out = args.out[own] + channel;
  store_whole(out, narrow<T>(sums[0]));
  if (second) store_whole(out + args.out.x, narrow<T>(sums[1]));
}

}  // namespace

template <typename T>
bool mix_queries(const Mix<T>& args, cudaStream_t stream) {
  const Problem& problem = args.problem;
  const auto kernel = problem.x.window == 3   ? mix_kernel<T, 3>
                      : problem.x.window == 5 ? mix_kernel<T, 5>
                      : problem.x.window == 7 ? mix_kernel<T, 7>
                                              : nullptr;
  if (!kernel || problem.y.length > 1 || problem.dim % kVectorWidth<T>) return false;
  const int vectors = problem.dim / kVectorWidth<T>, pairs = ceil_div(problem.x.length, kQueries);
  const int64_t threads = problem.batch * problem.heads * pairs * vectors;
  if (threads == 0 || threads > INT_MAX) return false;
  const Split split = {vectors, pairs, problem.heads, unsigned(threads)};
  kernel<<<problem.grid(ceil_div(threads, kThreads)), kThreads, 0, stream>>>(args, split);
  return true;
}

template bool mix_queries(const Mix<__half>&, cudaStream_t);
template bool mix_queries(const Mix<__nv_bfloat16>&, cudaStream_t);

}  // namespace kernels::attention::direct
