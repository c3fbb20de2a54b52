// One Adam step in place: plain, skipping zero gradients, or with a rate for each element.
// Tensors:  one shape and dtype; bf16, fp32 or fp64. In fp16 squared gradients would underflow.
// Mapping:  a thread updates a vector of each tensor. The masked form reads the gradient first,
//           and touches nothing else where all of that vector is zero.
// Numerics: the bias correction is folded into the rate on the host, in fp64.
// Speed:    bound by memory: four reads and three writes per element.
#pragma once

#include "elementwise.cuh"

namespace voxels {

enum class Form { kPlain, kMasked, kPerElement };

template <typename T, Form kForm>
struct AdamStep {
  T *param, *exp_avg, *exp_avg_sq;
  const T *grad, *perlr;
  Acc<T> beta1, rest1, beta2, rest2, rate, eps;

  bool aligned() const { return all_aligned(param, exp_avg, exp_avg_sq, grad, perlr); }

  template <int N>
  __device__ __forceinline__ void apply(int64_t index) const {
    Acc<T> g[N], p[N], m[N], v[N], scale[N];
    widen(load<N>(grad + index), g);
    if constexpr (kForm == Form::kMasked) {
      bool any = false;
#pragma unroll
      for (int i = 0; i < N; ++i) any |= g[i] != 0;
      if (!any) return;
    }
    widen(load<N>(param + index), p);
    widen(load<N>(exp_avg + index), m);
    widen(load<N>(exp_avg_sq + index), v);
    if constexpr (kForm == Form::kPerElement) widen(load<N>(perlr + index), scale);
#pragma unroll
    for (int i = 0; i < N; ++i) {
      if (kForm == Form::kMasked && g[i] == 0) continue;
      m[i] = beta1 * m[i] + rest1 * g[i];
      v[i] = beta2 * v[i] + rest2 * g[i] * g[i];
      p[i] -= (kForm == Form::kPerElement ? rate * scale[i] : rate) * m[i] / (sqrt(v[i]) + eps);
    }
    store(param + index, narrow<T>(p));
    store(exp_avg + index, narrow<T>(m));
    store(exp_avg_sq + index, narrow<T>(v));
  }
};

}  // namespace voxels
