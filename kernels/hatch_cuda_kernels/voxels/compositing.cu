// Checks and launches of the operators that turn densities into weights.
#include "opacity.cuh"
#include "short_rays.cuh"

namespace voxels {
namespace {

Tensor to_opacity(const Tensor& density, double shift, double interval,
                  const std::optional<Tensor>& intervals,
                  const std::optional<Tensor>& exponential) {
  const Tensor x = as_contiguous(density);
  const auto each = intervals ? checked_like(*intervals, "interval", x) : intervals;
  const Tensor alpha = empty(x, x.sizes());
  dispatch_floating(x, [&](auto tag) {
    using T = typename decltype(tag)::type;
    const OpacityStep<T> step{data<const T>(x),
                              Acc<T>(shift),
                              {data<const T>(each), Acc<T>(interval)},
                              data<T>(alpha),
                              data<T>(exponential)};
    launch_elementwise<T>(step, x);
  });
  return alpha;
}

// `source` is the density if a shift is given, else E.
Tensor to_gradient(const Tensor& source, const Tensor& grad_back, std::optional<double> shift,
                   double interval, const std::optional<Tensor>& intervals) {
  const Tensor x = as_contiguous(source);
  const Tensor grad = checked_like(grad_back, "grad_back", x);
  const auto each = intervals ? checked_like(*intervals, "interval", x) : intervals;
  const Tensor result = empty(x, x.sizes());
  dispatch_floating(x, [&](auto tag) {
    using T = typename decltype(tag)::type;
    const SlopeStep<T> step{data<const T>(x),          shift.has_value(),
                            Acc<T>(shift.value_or(0)), {data<const T>(each), Acc<T>(interval)},
                            data<const T>(grad),       data<T>(result)};
    launch_elementwise<T>(step, x);
  });
  return result;
}

// Returns weight, alphainv_last, i_start and i_end.
std::tuple<Tensor, Tensor, Tensor, Tensor> to_weights(const Tensor& alpha, const Tensor& ray_id,
                                                      int64_t rays,
                                                      const std::optional<Tensor>& transmittance) {
  check_rank(alpha, "alpha", 1);
  const int64_t count = alpha.numel();
  HATCH_CUDA_CHECK(rays >= (count > 0), "n_rays is ", rays, ", too few for ", count, " points");
  const Tensor a = as_contiguous(alpha);
  const Tensor ids = checked(ray_id, "ray_id", {count}, ScalarType::Long);
  const Tensor weight = empty(a, {count}), last = empty(a, {rays});
  const Tensor i_start = empty(ids, {rays}), i_end = empty(ids, {rays});
  dispatch_floating(a, [&](auto tag) {
    using T = typename decltype(tag)::type;
    if (rays == 0) return;
    const Weights<T> results{data<T>(weight), data<T>(last), data<int64_t>(i_start),
                             data<int64_t>(i_end), data<T>(transmittance)};
    const bool is_short = count < kLongRay * rays;
    const auto kernel = is_short ? short_weights_kernel<T> : weights_kernel<T>;
    kernel<<<blocks_for(rays, is_short ? kWarps * kRaysPerWarp : kWarps), kThreads, 0,
             current_stream(a)>>>(data<const T>(a), data<const int64_t>(ids), count, rays, results);
  });
  return {weight, last, i_start, i_end};
}

}  // namespace
}  // namespace voxels

using namespace voxels;

Tensor ops::opacity(const Tensor& density, double shift, double interval,
                    const std::optional<Tensor>& intervals) {
  return to_opacity(density, shift, interval, intervals, {});
}

Tensor ops::opacity_backward(const Tensor& density, const Tensor& grad_back, double shift,
                             double interval, const std::optional<Tensor>& intervals) {
  return to_gradient(density, grad_back, shift, interval, intervals);
}

std::tuple<Tensor, Tensor> ops::raw2alpha(const Tensor& density, double shift, double interval,
                                          const std::optional<Tensor>& intervals) {
  const Tensor exponential = empty(density, density.sizes());
  return {exponential, to_opacity(density, shift, interval, intervals, exponential)};
}

Tensor ops::raw2alpha_backward(const Tensor& exponential, const Tensor& grad_back, double interval,
                               const std::optional<Tensor>& intervals) {
  return to_gradient(exponential, grad_back, {}, interval, intervals);
}

std::tuple<Tensor, Tensor, Tensor, Tensor> ops::weights(const Tensor& alpha, const Tensor& ray_id,
                                                        int64_t n_rays) {
  return to_weights(alpha, ray_id, n_rays, {});
}

std::tuple<Tensor, Tensor, Tensor, Tensor, Tensor> ops::alpha2weight(const Tensor& alpha,
                                                                     const Tensor& ray_id,
                                                                     int64_t n_rays) {
  const Tensor transmittance = empty(alpha, alpha.sizes());
  const auto [weight, last, i_start, i_end] = to_weights(alpha, ray_id, n_rays, transmittance);
  return {weight, transmittance, last, i_start, i_end};
}

Tensor ops::weights_backward(const Tensor& alpha, const Tensor& i_start, const Tensor& i_end,
                             int64_t n_rays, const Tensor& grad_weights, const Tensor& grad_last,
                             bool ordered) {
  check_rank(alpha, "alpha", 1);
  const Tensor a = as_contiguous(alpha);
  const Tensor begin = checked(i_start, "i_start", {n_rays}, ScalarType::Long);
  const Tensor end = checked_like(i_end, "i_end", begin);
  const Tensor grad = checked_like(grad_weights, "grad_weights", a);
  const Tensor grad_end = checked(grad_last, "grad_last", {n_rays}, a.scalar_type());
  const Tensor result = empty(a, a.sizes());
  dispatch_floating(a, [&](auto tag) {
    using T = typename decltype(tag)::type;
    if (a.numel() == 0) return;
    const cudaStream_t stream = current_stream(a);
    if (!ordered || n_rays == 0) {
      check_cuda(cudaMemsetAsync(data<T>(result), 0, a.numel() * sizeof(T), stream));
    }
    if (n_rays == 0) return;
    const bool is_short = a.numel() < kLongRay * n_rays;
    const auto kernel = is_short ? short_weights_backward_kernel<T> : weights_backward_kernel<T>;
    kernel<<<blocks_for(n_rays, is_short ? kThreads : kWarps), kThreads, 0, stream>>>(
        data<const T>(a), data<const int64_t>(begin), data<const int64_t>(end), a.numel(), n_rays,
        data<const T>(grad), data<const T>(grad_end), ordered, data<T>(result));
  });
  return result;
}
