// The arithmetic on one element. Each functor maps (first input, second input, bias) to a result.
// The piecewise linear functions have functors of their own, which are small enough to unroll.
#pragma once

#include <kernels/common.cuh>

#include "bias_act.h"

namespace activation {

template <typename A>
struct Derivatives {
  A value, first, second;
};

// Whatever the caller does not use is optimised away.
template <typename A>
__device__ __forceinline__ Derivatives<A> evaluate(Kind kind, A z, A alpha) {
  switch (kind) {
    case Kind::linear:
    case Kind::relu:
    case Kind::lrelu: return {z > 0 ? z : alpha * z, z > 0 ? A(1) : alpha, 0};
    case Kind::tanh: {
      const A t = tanh(z);
      return {t, 1 - t * t, -2 * t * (1 - t * t)};
    }
    case Kind::elu:
    case Kind::selu: {
      const A scale = kind == Kind::selu ? A(1.0507009873554805) : A(1);
      const A depth = kind == Kind::selu ? A(1.0507009873554805 * 1.6732632423543772) : A(1);
      const A slope = depth * exp(z);
      if (z >= 0) return {scale * z, scale, 0};
      return {depth * expm1(z), slope, slope};
    }
    default: {
      // In terms of e^-|z|, nothing overflows and 1 - s does not cancel.
      const A e = exp(-fabs(z)), high = 1 / (1 + e), low = e * high;
      const A s = z >= 0 ? high : low, bell = high * low, tilt = z >= 0 ? low - high : high - low;
      if (kind == Kind::sigmoid) return {s, bell, bell * tilt};
      if (kind == Kind::swish) return {z * s, s + z * bell, bell * (2 + z * tilt)};
      return {(z > 0 ? z : 0) + log1p(e), s, bell};
    }
  }
}

template <typename A>
struct Constants {
  Kind kind;
  A alpha;  // the slope below zero of all three piecewise linear functions
  A gain, clamp;

  explicit Constants(Function f)
      : kind(f.kind),
        alpha(f.kind == Kind::linear ? 1 : f.kind == Kind::relu ? 0 : f.alpha),
        gain(f.gain),
        clamp(f.clamp) {}

  // Comparisons, unlike fmin and fmax, let NaN through.
  __device__ A finish(A value) const {
    value *= gain;
    return fabs(value) > clamp ? copysign(clamp, value) : value;
  }

  // An infinite gradient stops where the function is flat, as it does in torch.
  __device__ static A scale(A grad, A factor) { return factor == 0 ? 0 : grad * factor; }
};

template <typename A>
struct PiecewiseForward : Constants<A> {
  using Constants<A>::Constants;
  static constexpr int kUnroll = 4;
  static constexpr bool kBackward = false;

  __device__ A operator()(A x, A, A bias) const {
    const A z = x + bias;
    return this->finish(z < 0 ? this->scale(z, this->alpha) : z);
  }
};

template <typename A>
struct SmoothForward : Constants<A> {
  using Constants<A>::Constants;
  static constexpr int kUnroll = 1;
  static constexpr bool kBackward = false;

  __device__ A operator()(A x, A, A bias) const {
    return this->finish(evaluate(this->kind, x + bias, this->alpha).value);
  }
};

// `clamp` must have been rounded as y was, or clipped elements could seem to lie inside it.
template <typename A>
struct BackwardFromOutput : Constants<A> {
  using Constants<A>::Constants;
  static constexpr int kUnroll = 4;
  static constexpr bool kBackward = true;

  __device__ A operator()(A grad, A y, A) const {
    const bool positive = (this->gain < 0 ? -y : y) > 0;
    const A slope = positive ? this->gain : this->gain * this->alpha;
    return this->scale(grad, fabs(y) >= this->clamp ? 0 : slope);
  }
};

template <typename A>
struct BackwardFromInput : Constants<A> {
  static constexpr int kUnroll = 1;
  static constexpr bool kBackward = true;
  int order;

  BackwardFromInput(Function f, int order) : Constants<A>(f), order(order) {}

  __device__ A operator()(A grad, A x, A bias) const {
    const auto at = evaluate(this->kind, x + bias, this->alpha);
    const A slope = this->gain * (order == 1 ? at.first : at.second);
    return this->scale(grad, fabs(this->gain * at.value) >= this->clamp ? 0 : slope);
  }
};

}  // namespace activation
