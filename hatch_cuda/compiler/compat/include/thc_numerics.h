// THCNumerics' limits, comparisons and arithmetic.
#pragma once
#include <ATen/NumericUtils.h>

#include <ATen/cuda/NumericLimits.cuh>

template <class T>
struct THCNumerics {
  static HATCH_CUDA_ANYWHERE T min() { return at::numeric_limits<T>::lowest(); }
  static HATCH_CUDA_ANYWHERE T max() { return at::numeric_limits<T>::max(); }
  static HATCH_CUDA_ANYWHERE T lower_bound() { return at::numeric_limits<T>::lower_bound(); }
  static HATCH_CUDA_ANYWHERE T upper_bound() { return at::numeric_limits<T>::upper_bound(); }
  static HATCH_CUDA_ANYWHERE bool lt(T a, T b) { return a < b; }
  static HATCH_CUDA_ANYWHERE bool le(T a, T b) { return a <= b; }
  static HATCH_CUDA_ANYWHERE bool gt(T a, T b) { return a > b; }
  static HATCH_CUDA_ANYWHERE bool ge(T a, T b) { return a >= b; }
  static HATCH_CUDA_ANYWHERE bool eq(T a, T b) { return a == b; }
  static HATCH_CUDA_ANYWHERE bool ne(T a, T b) { return a != b; }
  static HATCH_CUDA_ANYWHERE bool isnan(T a) { return at::_isnan(a); }
  static HATCH_CUDA_ANYWHERE T add(T a, T b) { return a + b; }
  static HATCH_CUDA_ANYWHERE T sub(T a, T b) { return a - b; }
  static HATCH_CUDA_ANYWHERE T mul(T a, T b) { return a * b; }
  static HATCH_CUDA_ANYWHERE T div(T a, T b) { return a / b; }
};
