// Density to opacity: alpha = 1 - (1 + E)^-interval with E = exp(density + shift), and its slope.
// Tensors:  one shape and float dtype. The interval is a number, or one more such tensor.
// Mapping:  element-wise, 16 bytes of each tensor to a thread.
// Numerics: 1 + E is not formed for a small E, so a tiny alpha keeps its digits. E may be infinite.
// Speed:    bound by memory. `opacity` does not store E: its backward pass computes it again.
#pragma once

#include "elementwise.cuh"

namespace voxels {

// With the library's log1p and expm1, arithmetic would take longer than memory. The fp32 forms
// below use a series near zero and the hardware's approximations elsewhere; each is within 1e-6.

// log(1 + e), where e = exp(x) may have overflowed.
__device__ __forceinline__ double softplus(double x, double e) { return isinf(e) ? x : log1p(e); }

__device__ __forceinline__ float softplus(float x, float e) {
  const float s = quick_divide(e, 2 + e), q = s * s;  // log(1 + e) = 2 atanh(s)
  const float series = s * (2 + q * (2.f / 3 + q * (2.f / 5 + q * (2.f / 7 + q * (2.f / 9)))));
  const float direct = __logf(1 + e);
  return e < 0.5f ? series : isinf(e) ? x : direct;
}

// exp(-depth), and 1 less that.
__device__ __forceinline__ double transmitted(double depth) { return exp(-depth); }
__device__ __forceinline__ float transmitted(float depth) { return __expf(-depth); }
__device__ __forceinline__ double absorbed(double depth) { return -expm1(-depth); }

__device__ __forceinline__ float absorbed(float depth) {
  const float y = -depth;
  const float series =
      1 + y * (0.5f + y * (1.f / 6 + y * (1.f / 24 + y * (1.f / 120 + y * (1.f / 720)))));
  const float direct = 1 - transmitted(depth);
  return abs(y) < 0.25f ? depth * series : direct;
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
      result[i] = absorbed(interval[i] * softplus(x[i] + shift, e[i]));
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
      const Acc<T> sigmoid = e > Acc<T>(1e30) ? 1 : quick_divide(e, 1 + e);
      const Acc<T> slope = interval[i] * sigmoid * transmitted(interval[i] * softplus(x, e));
      // An infinite E alone no longer tells the density, and counts as opaque.
      grad[i] *= isinf(given[i]) ? 0 : slope;
    }
    store(grad_density + index, narrow<T>(grad));
  }
};

}  // namespace voxels
