// AV without tensor cores, for windows or heads that would leave those mostly idle.
// Tensors:  fp16, bf16 or fp32; windows of 3 to 13; tokens as for the direct kernels.
// Mapping:  a thread owns a few channels of two neighbouring queries, and reads each of their keys
//           once.
// Numerics: computed in fp32 and rounded once.
// Speed:    bound by memory for the shortest windows, and else by L1.
#include "crews.cuh"

namespace kernels::attention::paired {
namespace {

constexpr int kQueries = 2, kThreads = 128;

struct Split {
  Divisor vectors, pairs, rows, heads;  // of a token, a row, an image and a batch entry
  unsigned threads;
};

template <typename T, int V, int Window, int Rank>
__global__ void __launch_bounds__(kThreads) mix_kernel(Mix<T> args, Split split) {
  constexpr int kKeys = Window + kQueries - 1;
  const unsigned thread = blockIdx.x * kThreads + threadIdx.x;
  if (thread >= split.threads) return;
  const unsigned pair = split.vectors.quotient(thread), row = split.pairs.quotient(pair);
  const unsigned image = Rank == 1 ? row : split.rows.quotient(row);
  const int channel = split.vectors.remainder(thread) * V, head = split.heads.remainder(image);
  const Axis axis = {args.problem.x.length, Window};
  const int query = split.pairs.remainder(pair) * kQueries, first = axis.first_key(query);
  const int y = Rank == 1 ? 0 : split.rows.remainder(row);
  const int top = Rank == 1 ? 0 : args.problem.y.first_key(y);
  const Token own = {split.heads.quotient(image), head, y, query};
  // The second query may lie beyond the end, and near an end it has the first one's window.
  const int second = query + 1 < axis.length, shift = axis.first_key(query + 1) - first;
  const auto sees = [&](int q, int k) {
    return q == 0 ? k < Window : k == 0 ? shift == 0 : k < Window || shift == 1;
  };

  const T* source = args.source[{own.batch, head, top, first}] + channel;
  const T* slots = args.weights[own];
  float sums[kQueries][V] = {};
#pragma unroll 1
  for (int n = 0; n < (Rank == 1 ? 1 : Window); ++n, source += args.source.y, slots += Window) {
    Vector<T, V> keys[kKeys];
    UNROLL for (int k = 0; k < kKeys; ++k) {
      keys[k] = load_whole<V>(direct::after(source, k < Window ? k : k - 1 + shift, args.source.x));
    }
    const T* next_slots = slots + second * args.weights.x - shift;
    T weights[kQueries][kKeys];
    UNROLL for (int k = 0; k < kKeys; ++k) {
      if (k < Window) weights[0][k] = __ldg(slots + k);
      weights[1][k] = __ldg(next_slots + (sees(1, k) ? k : 1));
    }
    UNROLL for (int k = 0; k < kKeys; ++k) {
      float values[V];
      widen(keys[k], values);
      UNROLL for (int q = 0; q < kQueries; ++q) {
        UNROLL for (int i = 0; i < V; ++i) {
          if (sees(q, k)) sums[q][i] += widen(weights[q][k]) * values[i];
        }
      }
    }
  }
  T* out = args.out[own] + channel;
  direct::store_vector(out, sums[0]);
  if (second) direct::store_vector(out + args.out.x, sums[1]);
}

}  // namespace

template <typename T>
void mix_queries(const Mix<T>& args, cudaStream_t stream) {
  const Problem& problem = args.problem;
  const int channels = direct::alignment(problem.dim, sizeof(T)) / sizeof(T);
  const int vectors = problem.dim / channels, pairs = ceil_div(problem.x.length, kQueries);
  const unsigned threads = problem.batch * problem.heads * problem.y.length * pairs * vectors;
  const Split split = {vectors, pairs, problem.y.length, problem.heads, threads};
  with_one_of<2, kVectorWidth<T>>(channels, [&](auto v) {
    with_one_of<3, 5, 7, 9, 11, 13>(problem.x.window, [&](auto window) {
      const auto kernel = problem.y.window == 1 ? mix_kernel<T, v.value, window.value, 1>
                                                : mix_kernel<T, v.value, window.value, 2>;
      kernel<<<problem.grid(ceil_div(threads, kThreads)), kThreads, 0, stream>>>(args, split);
    });
  });
}

template void mix_queries(const Mix<__half>&, cudaStream_t);
template void mix_queries(const Mix<__nv_bfloat16>&, cudaStream_t);
template void mix_queries(const Mix<float>&, cudaStream_t);

}  // namespace kernels::attention::paired
