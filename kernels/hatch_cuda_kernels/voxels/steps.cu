// Checks and launches of the optimiser steps.
#include <cmath>

#include "adam.cuh"
#include "total_variation.cuh"

namespace voxels {
namespace {

template <Form kForm>
void adam(const Tensor& param, const Tensor& grad, const Tensor& exp_avg, const Tensor& exp_avg_sq,
          const std::optional<Tensor>& perlr, int64_t step, double beta1, double beta2, double lr,
          double eps) {
  HATCH_CUDA_CHECK(step >= 1, "step counts from 1, but is ", step);
  HATCH_CUDA_CHECK(0 <= beta1 && beta1 < 1 && 0 <= beta2 && beta2 < 1,
                   "beta1 and beta2 must be in [0, 1), but are ", beta1, " and ", beta2);
  const Tensor p = as_contiguous(param);
  const Tensor g = checked_like(grad, "grad", param);
  const Tensor m = checked_like(exp_avg, "exp_avg", param);
  const Tensor v = checked_like(exp_avg_sq, "exp_avg_sq", param);
  const auto scale = perlr ? checked_like(*perlr, "perlr", param) : perlr;
  const double rate = lr * std::sqrt(1 - std::pow(beta2, step)) / (1 - std::pow(beta1, step));
  dispatch<__nv_bfloat16, float, double>(param, [&](auto tag) {
    using T = typename decltype(tag)::type;
    using A = Acc<T>;
    const AdamStep<T, kForm> update{
        data<T>(p),           data<T>(m), data<T>(v),   data<const T>(g),
        data<const T>(scale), A(beta1),   A(1 - beta1), A(beta2),
        A(1 - beta2),         A(rate),    A(eps)};
    // Rates come with the small grid of the coarse stage, which more threads finish sooner.
    launch_elementwise<T, kForm == Form::kPerElement ? 8 : 16>(update, p);
  });
  write_back(param, p);
  write_back(exp_avg, m);
  write_back(exp_avg_sq, v);
}

template <typename T, int N>
void total_variation(const Tensor& param, const Tensor& grad, double wx, double wy, double wz,
                     bool dense) {
  const int64_t plane_size = param.size(3) * param.size(4);
  const int64_t planes = param.numel() / plane_size;
  HATCH_CUDA_CHECK(plane_size <= kMaxPlaneSize && planes <= INT32_MAX,
                   "Y * Z may be at most 2^27 and N * C * X under 2^31, but the shape is ",
                   describe(param.sizes()));
  const Stencil<T> s{unsigned(planes),
                     unsigned(param.size(2)),
                     unsigned(param.size(4)),
                     unsigned(plane_size),
                     blocks_for(plane_size, kThreads * N),
                     Acc<T>(wx / 6),
                     Acc<T>(wy / 6),
                     Acc<T>(wz / 6)};
  const unsigned blocks = blocks_for(ceil_div(planes, kPlanesPerThread<N>) * s.blocks_per_plane, 1);
  total_variation_kernel<T, N><<<blocks, kThreads, 0, current_stream(param)>>>(
      data<const T>(param), data<T>(grad), s, dense);
}

}  // namespace
}  // namespace voxels

using namespace voxels;

void ops::adam_upd(const Tensor& param, const Tensor& grad, const Tensor& exp_avg,
                   const Tensor& exp_avg_sq, int64_t step, double beta1, double beta2, double lr,
                   double eps) {
  adam<Form::kPlain>(param, grad, exp_avg, exp_avg_sq, {}, step, beta1, beta2, lr, eps);
}

void ops::masked_adam_upd(const Tensor& param, const Tensor& grad, const Tensor& exp_avg,
                          const Tensor& exp_avg_sq, int64_t step, double beta1, double beta2,
                          double lr, double eps) {
  adam<Form::kMasked>(param, grad, exp_avg, exp_avg_sq, {}, step, beta1, beta2, lr, eps);
}

void ops::adam_upd_with_perlr(const Tensor& param, const Tensor& grad, const Tensor& exp_avg,
                              const Tensor& exp_avg_sq, const Tensor& perlr, int64_t step,
                              double beta1, double beta2, double lr, double eps) {
  adam<Form::kPerElement>(param, grad, exp_avg, exp_avg_sq, perlr, step, beta1, beta2, lr, eps);
}

void ops::total_variation_add_grad(const Tensor& param, const Tensor& grad, double wx, double wy,
                                   double wz, bool dense_mode) {
  check_rank(param, "param", 5);
  const Tensor p = as_contiguous(param);
  const Tensor g = checked_like(grad, "grad", param);
  dispatch_floating(param, [&](auto tag) {
    using T = typename decltype(tag)::type;
    if (p.numel() == 0) return;
    HATCH_CUDA_CHECK(data<const T>(p) != data<const T>(g), "param and grad must be two tensors");
    constexpr int N = kVectorWidth<T>;
    if (p.size(4) % N == 0 && is_aligned(data<const T>(p)) && is_aligned(data<const T>(g))) {
      total_variation<T, N>(p, g, wx, wy, wz, dense_mode);
    } else {
      total_variation<T, 1>(p, g, wx, wy, wz, dense_mode);
    }
  });
  write_back(grad, g);
}
