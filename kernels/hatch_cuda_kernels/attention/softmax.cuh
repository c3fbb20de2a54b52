// The softmax of the fused tensor core kernels, for a query whose pairs lie in four lanes.
#pragma once

#include "fragments.cuh"
#include "problem.cuh"

namespace kernels::attention {

// Logits are kept in base 2.
constexpr float kLog2E = 1.4426950408889634f;

// How far a logit may exceed the shift before the sums are rescaled. 2^8 is safe in fp16.
constexpr float kHeadroom = 8;

// Keeps 2^(logit - shift) small, given the lane's largest new logits. `rescale(half, factor)` must
// scale the sums so far.
template <typename Rescale>
__device__ __forceinline__ void raise_shifts(const float (&top)[2], float (&shift)[2],
                                             float (&total)[2], Rescale rescale) {
  if (!__any_sync(kFullWarp, fmaxf(top[0] - shift[0], top[1] - shift[1]) > kHeadroom)) return;
  UNROLL for (int half = 0; half < 2; ++half) {
    const float raised = fmaxf(shift[half], warp_max<4>(top[half]));
    const float factor = power_of_two(shift[half] - raised);
    shift[half] = raised, total[half] *= factor;
    rescale(half, factor);
  }
}

// Writes a query's log-sum-exp, and returns what its sums must be multiplied by.
template <typename T>
__device__ __forceinline__ float finish_softmax(const Forward<T>& args, const Token& query,
                                                bool inside, float shift, float total) {
  const float sum = warp_sum<4>(total);
  if (inside && lane_channel() == 0) {
    args.log_sum[args.problem.index(query)] = (shift + __log2f(sum)) * (1 / kLog2E);
  }
  return __fdividef(1, sum);
}

// What the softmax's gradient needs to know of a query.
struct alignas(8) Statistics {
  float log_sum;  // in base 2
  float mean;     // of the weights' gradients under the weights, which is <out, grad_out>
};

// Returns a query's statistics, and leaves them in the scratch for the keys' side.
template <typename T>
__device__ __forceinline__ Statistics share_statistics(const Backward<T>& args, const Token& query,
                                                       bool inside, float share_of_mean) {
  const int64_t index = args.problem.index(query);
  const Statistics own = {__ldg(args.log_sum + index) * kLog2E, warp_sum<4>(share_of_mean)};
  if (inside && lane_channel() == 0) reinterpret_cast<Statistics*>(args.scratch)[index] = own;
  return own;
}

}  // namespace kernels::attention
