// Every operator without tensor cores, for windows that would leave those mostly idle.
// Tensors:  fp16, bf16 or fp32; windows of 3 to 13; an even head size; see `alignment`.
// Mapping:  see crews.cuh. A query's weights are in shared memory. The fused backward pass hands
//           them and the logits' gradients to the keys' side through the scratch.
// Numerics: computed in fp32 and rounded once. Results repeat exactly.
// Speed:    bound by memory for the shortest windows, and else by L1.
#include <algorithm>

#include "crews.cuh"

namespace kernels::attention::direct {
namespace {

extern __shared__ float shared[];

__device__ float* room_of(const Plan& plan, int crew) { return shared + crew * plan.room; }
__device__ float* own_room(const Plan& plan) {
  return room_of(plan, threadIdx.x >> plan.lane_bits);
}

template <typename T>
__device__ float bias_at(const Problem& problem, const T* bias, const Token& query, int entry) {
  return bias ? widen(bias[wide_product(query.head, problem.bias_entries()) + entry]) : 0;
}

// Each crew sums in a table at the end of its room, in which no two of its lanes meet.
template <typename T>
class BiasGradient {
 public:
  __device__ BiasGradient(const Problem& problem, const Plan& plan, const BiasParts<T>& parts)
      : plan_(plan), parts_(parts), entries_(parts.parts ? problem.bias_entries() : 0) {
    const int size = 1 << plan.lane_bits;
    for (int i = threadIdx.x & size - 1; i < entries_; i += size) own_table()[i] = 0;
  }

  __device__ void add(int entry, float value) const {
    if (entries_) own_table()[entry] += value;
  }

  // The whole block must call it.
  __device__ void write() const {
    if (!entries_) return;
    __syncthreads();
    float* const part = parts_.part(plan_.heads.quotient(blockIdx.x)) +
                        wide_product(plan_.heads.remainder(blockIdx.x), entries_);
    for (int i = threadIdx.x; i < entries_; i += kThreads) {
      float sum = 0;
#pragma unroll 8
      for (int crew = 1; crew <= kThreads >> plan_.lane_bits; ++crew) {
        sum += room_of(plan_, crew)[i - entries_];
      }
      part[i] = sum;
    }
  }

 private:
  __device__ float* own_table() const { return own_room(plan_) + plan_.room - entries_; }

  const Plan& plan_;
  const BiasParts<T>& parts_;
  const int entries_;
};

template <typename T, int V, int Width>
__global__ void __launch_bounds__(kThreads) scores_kernel(Scores<T> args, Plan plan) {
  const Problem& problem = args.problem;
  float* const scores = own_room(plan);
  for_each_token<T, V, Width>(problem, plan, [&](const auto& crew) {
    crew.expect(args.keys);
    crew.dot(args.queries, args.keys, scores);
    T* const out = args.out + problem.index(crew.token) * problem.slots();
    if (!crew.exists) return;
    crew.for_each_slot([&](int slot, int entry) {
      out[slot] = static_cast<T>(scores[slot] + bias_at(problem, args.bias, crew.token, entry));
    });
  });
}

template <typename T, int V, int Width>
__global__ void __launch_bounds__(kThreads) queries_mix_kernel(Mix<T> args, Plan plan) {
  const BiasGradient<T> grad_bias(args.problem, plan, args.grad_bias);
  float* const weights = own_room(plan);
  for_each_token<T, V, Width>(args.problem, plan, [&](const auto& crew) {
    crew.expect(args.source);
    const T* const stored = args.weights[crew.token];
    crew.for_each_slot([&](int slot, int entry) {
      weights[slot] = widen(stored[slot]);
      if (crew.exists) grad_bias.add(entry, weights[slot]);
    });
    crew.mix_keys(args.source, args.out, weights, 1);
  });
  grad_bias.write();
}

template <typename T, int V, int Width>
__global__ void __launch_bounds__(kThreads, Width == 3 ? 4 : 3)
    keys_mix_kernel(Mix<T> args, Plan plan) {
  args.grad_bias.sum();
  for_each_token<T, V, Width>(args.problem, plan, [&](const auto& crew) {
    crew.expect(args.source);
    crew.mix_queries(args.weights, {args.source}, {args.out});
  });
}

template <typename T, int V, int Width>
__global__ void __launch_bounds__(kThreads) forward_kernel(Forward<T> args, Plan plan) {
  const Problem& problem = args.problem;
  float* const weights = own_room(plan);
  for_each_token<T, V, Width>(problem, plan, [&](const auto& crew) {
    crew.expect(args.key), crew.expect(args.value);
    crew.dot(args.query, args.key, weights);
    float top[] = {-INFINITY}, total[] = {0};
    crew.for_each_slot([&](int slot, int entry) {
      weights[slot] = args.scale * weights[slot] + bias_at(problem, args.bias, crew.token, entry);
      top[0] = max(top[0], weights[slot]);
    });
    crew.reduce(top, 1, crew.size, [](float a, float b) { return max(a, b); });
    crew.for_each_slot(
        [&](int slot, int) { total[0] += weights[slot] = __expf(weights[slot] - top[0]); });
    crew.add_up(total, 1, crew.size);
    if (crew.exists && crew.lane == 0) {
      args.log_sum[problem.index(crew.token)] = top[0] + __logf(total[0]);
    }
    crew.mix_keys(args.value, args.out, weights, __fdividef(1, total[0]));
  });
}

// What a query leaves for each key: the weight, and the gradient of the logit times the scale.
using Handed = float2;

template <typename T, int V, int Width>
__global__ void __launch_bounds__(kThreads) queries_kernel(Backward<T> args, Plan plan) {
  const Problem& problem = args.problem;
  const BiasGradient<T> grad_bias(problem, plan, args.grad_bias);
  float *const weights = own_room(plan), *const grads = weights + problem.slots();
  for_each_token<T, V, Width>(problem, plan, [&](const auto& crew) {
    crew.expect(args.key), crew.expect(args.value), crew.expect(args.grad_out);
    const int64_t index = problem.index(crew.token);
    const float log_sum = args.log_sum[index];
    crew.dot(args.query, args.key, weights);
    crew.dot(args.grad_out, args.value, grads);
    // The weights are normalised again, which takes out the rounding of `log_sum`.
    float sums[2] = {};
    crew.for_each_slot([&](int slot, int entry) {
      const float logit =
          args.scale * weights[slot] + bias_at(problem, args.bias, crew.token, entry);
      sums[0] += weights[slot] = __expf(logit - log_sum);
      sums[1] += weights[slot] * grads[slot];
    });
    crew.add_up(sums, 1, crew.size);
    const float inverse = __fdividef(1, sums[0]), mean = sums[1] * inverse;
    Handed* const handed = reinterpret_cast<Handed*>(args.scratch) + index * problem.slots();
    crew.for_each_slot([&](int slot, int entry) {
      if (!crew.exists) return;
      const float weight = weights[slot] * inverse;
      grads[slot] = weight * (grads[slot] - mean);
      handed[slot] = {weight, args.scale * grads[slot]};
      grad_bias.add(entry, grads[slot]);
    });
    crew.mix_keys(args.key, args.grad_query, grads, args.scale);
  });
  grad_bias.write();
}

template <typename T, int V, int Width>
__global__ void __launch_bounds__(kThreads, Width == 3 ? 4 : 3)
    keys_kernel(Backward<T> args, Plan plan) {
  args.grad_bias.sum();
  const Problem& problem = args.problem;
  const int slots = problem.slots(), image = problem.whole_size * slots;
  const auto handed =
      problem.view(reinterpret_cast<const Handed*>(args.scratch), int64_t{problem.heads} * image,
                   image, problem.whole_width * slots, slots);
  for_each_token<T, V, Width>(problem, plan, [&](const auto& crew) {
    crew.expect(args.query), crew.expect(args.grad_out);
    crew.mix_queries(handed, {args.grad_out, args.query}, {args.grad_value, args.grad_key});
  });
}

constexpr int kMaxSharedBytes = 40 * 1024;

// Odd, so that the crews of a warp meet in no bank.
int room_for(const Problem& problem, int windows, bool sums_bias) {
  return (windows * problem.slots() + (sums_bias ? problem.bias_entries() : 0)) | 1;
}

// A crew keeps `windows` values for each slot. With `sums_bias` it has room for two, so that
// `bias_parts` is the same for every operator.
Plan plan_for(const Problem& problem, int element_bytes, int windows, bool sums_bias) {
  constexpr int kBlocksPerMultiprocessor = 24, kMaxRounds = 4;
  Plan plan = {};
  plan.room = room_for(problem, sums_bias ? 2 : windows, sums_bias);
  // A crew should read whole sectors, but each lane more repeats the token's fixed costs.
  constexpr int kLaneBytes = 40, kLineBytes = 128;
  const int token_bytes = problem.dim * element_bytes;
  const int vector_bytes = alignment(problem.dim, element_bytes);
  const int vectors = token_bytes / vector_bytes;
  const int least = std::min(vectors, problem.y.length > 1 ? 4 : 2);
  const int lanes = std::clamp(ceil_div(token_bytes, kLaneBytes), least, kLineBytes / vector_bytes);
  while (1 << plan.lane_bits < lanes ||
         (kThreads >> plan.lane_bits) * plan.room * sizeof(float) > kMaxSharedBytes) {
    ++plan.lane_bits;
  }
  const int height = problem.y.length, width = problem.x.length;
  plan.tokens = problem.batch * height * width;
  // Few tokens would leave the GPU idle, so their crews grow up to a lane for each vector.
  // The keys' side keeps no window and sums nothing across lanes, so its crews may span warps.
  constexpr int kThreadsPerMultiprocessor = 1024;
  const int most_lanes = std::min(vectors, windows ? kWarpSize : kThreads);
  const int64_t crews = int64_t{plan.tokens} * problem.heads * problem.phases();
  while (1 << plan.lane_bits < most_lanes &&
         crews << plan.lane_bits < multiprocessors() * kThreadsPerMultiprocessor) {
    ++plan.lane_bits;
  }
  while (plan.shift_bits < plan.lane_bits && 1 << plan.shift_bits < vectors) ++plan.shift_bits;
  const int64_t batches = ceil_div(plan.tokens, kThreads >> plan.lane_bits);
  const int64_t rounds = std::max<int64_t>(
      batches * problem.heads * problem.phases() / (multiprocessors() * kBlocksPerMultiprocessor),
      1);
  // Each block leaves a part of the bias gradient, so that wants few blocks.
  plan.rounds = std::min<int64_t>(rounds, sums_bias ? batches : kMaxRounds);
  plan.parts = ceil_div(batches, plan.rounds);
  plan.heads = problem.heads, plan.image = height * width;
  plan.band = std::min(kBand, height) * width, plan.last_rows = std::max(height % kBand, 1);
  return plan;
}

// `choose(v, width)` gives the kernel for two integral constants.
template <template <typename> class Args, typename T, typename Choose>
void launch(const Args<T>& args, int windows, bool sums_bias, cudaStream_t stream, Choose choose) {
  const Problem& problem = args.problem;
  const Plan plan = plan_for(problem, sizeof(T), windows, sums_bias);
  with_one_of<2, kVectorWidth<T>>(alignment(problem.dim, sizeof(T)) / sizeof(T), [&](auto v) {
    with_one_of<3, 5, 7, 9, 11, 13>(problem.x.window, [&](auto width) {
      const auto kernel = choose(v, width);
      kernel<<<problem.grid(plan.parts * problem.heads), kThreads,
               (kThreads >> plan.lane_bits) * plan.room * sizeof(float), stream>>>(args, plan);
    });
  });
}

#define KERNEL(name) [](auto v, auto width) { return name<T, v.value, width.value>; }

}  // namespace

int bias_parts(const Problem& problem, int element_bytes) {
  return plan_for(problem, element_bytes, 2, true).parts;
}

template <typename T>
void scores(const Scores<T>& args, cudaStream_t stream) {
  launch(args, 1, false, stream, KERNEL(scores_kernel));
}

template <typename T>
void mix(const Mix<T>& args, Side own, cudaStream_t stream) {
  if (own == Side::kKey) {
    launch(args, 0, false, stream, KERNEL(keys_mix_kernel));
  } else {
    launch(args, 1, args.grad_bias.parts, stream, KERNEL(queries_mix_kernel));
  }
}

template <typename T>
void forward(const Forward<T>& args, cudaStream_t stream) {
  launch(args, 1, false, stream, KERNEL(forward_kernel));
}

template <typename T>
void backward(const Backward<T>& args, cudaStream_t stream) {
  launch(args, 2, args.grad_bias.parts, stream, KERNEL(queries_kernel));
  launch(args, 0, false, stream, KERNEL(keys_kernel));
}

#define INSTANTIATE(T)                                    \
  template void scores(const Scores<T>&, cudaStream_t);   \
  template void mix(const Mix<T>&, Side, cudaStream_t);   \
  template void forward(const Forward<T>&, cudaStream_t); \
  template void backward(const Backward<T>&, cudaStream_t);
INSTANTIATE(__half)
INSTANTIATE(__nv_bfloat16)
INSTANTIATE(float)

}  // namespace kernels::attention::direct
