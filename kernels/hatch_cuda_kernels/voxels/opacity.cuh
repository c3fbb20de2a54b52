// Density to opacity: alpha = 1 - (1 + E)^-interval with E = exp(density + shift), and its slope.
// Tensors:  one shape and float dtype. The interval is a number, or one more such tensor.
// Mapping:  element-wise, 16 bytes of each tensor to a thread.
// Numerics: through log1p and expm1, so that a tiny alpha keeps its digits. E may be infinite.
// Speed:    bound by memory. `opacity` does not store E: its backward pass computes it again.
#pragma once

#include "elementwise.cuh"

namespace voxels {

// log(1 + e), where e = exp(x) may have overflowed.
template <typename A>
__device__ __forceinline__ A softplus(A x, A e) {
  return isinf(e) ? x : log1p(e);
}

template <typename T>
struct Intervals {
  const T* each;  // may be null
  Acc<T> common;

  template <int N>
  __device__ __forceinline__ void read(int64_t index, Acc<T> (&values)[N]) const {
#pragma unroll
    for (int i = 0; i < N; ++i) values[i] = common;
    if (each) widen(load<N>(each + index), values);
  }
};

template <typename T>
struct OpacityStep {
  const T* density;
  Acc<T> shift;
  Intervals<T> intervals;
  T* alpha;
  T* exponential;  // may be null

  bool aligned() const { return all_aligned(density, intervals.each, alpha, exponential); }

  template <int N>
  __device__ __forceinline__ void apply(int64_t index) const {
    Acc<T> x[N], interval[N], e[N], result[N];
    widen(load<N>(density + index), x);
    intervals.read(index, interval);
#pragma unroll
    for (int i = 0; i < N; ++i) {
      e[i] = exp(x[i] + shift);
      result[i] = -expm1(-interval[i] * softplus(x[i] + shift, e[i]));
    }
    store(alpha + index, narrow<T>(result));
    if (exponential) store(exponential + index, narrow<T>(e));
  }
};

template <typename T>
struct SlopeStep {
  const T* source;
  bool is_density;  // else `source` holds E
  Acc<T> shift;
  Intervals<T> intervals;
  const T* grad_alpha;
  T* grad_density;

  bool aligned() const { return all_aligned(source, intervals.each, grad_alpha, grad_density); }

  template <int N>
  __device__ __forceinline__ void apply(int64_t index) const {
    Acc<T> given[N], interval[N], grad[N];
    widen(load<N>(source + index), given);
    widen(load<N>(grad_alpha + index), grad);
    intervals.read(index, interval);
#pragma unroll
    for (int i = 0; i < N; ++i) {
      const Acc<T> x = given[i] + shift;
      const Acc<T> e = is_density ? exp(x) : given[i];
      // An infinite E alone no longer tells the density, and counts as opaque.
      const Acc<T> sigmoid = isinf(e) ? Acc<T>(1) : e / (1 + e);
      const Acc<T> slope = interval[i] * sigmoid * exp(-interval[i] * softplus(x, e));
      grad[i] *= isinf(given[i]) ? 0 : slope;
    }
    store(grad_density + index, narrow<T>(grad));
  }
};

}  // namespace voxels
