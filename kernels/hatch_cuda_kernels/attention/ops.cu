// The declared operators: allocation, and the choice among the kernels. docs/map-attention.md has
// an overview.
#include <hatch_cuda/groups.h>

#include <utility>

#include "layout.cuh"

using namespace hatch_cuda;
using namespace kernels;
using namespace kernels::attention;
using tiled::Staging;

namespace {

// One pass over a problem, and the fastest kernels that can do it. All are absent for `direct` and
// `general`.
struct Pass {
  Problem problem;
  std::optional<tiled::Schedule> schedule;
  std::optional<staged::Plan> plan;
  bool sums_by_offsets = false;

  Pass(Problem problem, int element_bytes, bool has_bias, Staging staging, Order order)
      : problem(problem) {
    if (problem.is_direct) return;
    sums_by_offsets = staging == Staging::kBiasGradient && !tiled::sums_bias_gradient(problem);
    if (sums_by_offsets) staging = Staging::kNothing;
    this->problem.has_tables = has_bias || staging == Staging::kBiasGradient;
    schedule = tiled::schedule(this->problem, element_bytes, staging, order);
  }

  // The queries' side of the fused operator has staged kernels too.
  static Pass fused(const Problem& problem, int element_bytes, bool has_bias, Staging staging,
                    Order order) {
    Pass pass(problem, element_bytes, has_bias, staging, order);
    if (element_bytes == 2 && pass.schedule) {
      pass.plan = staged::plan(problem, staging == Staging::kBiasGradient, order);
    }
    return pass;
  }

  // For each phase.
  int bias_parts(int element_bytes) const {
    if (problem.is_direct) return direct::bias_parts(problem, element_bytes);
    if (!schedule) return general::bias_parts(problem);
    if (plan) return plan->parts;
    return sums_by_offsets ? by_offsets::bias_parts(problem) : schedule->blocks_per_head;
  }

  // `fast` and `direct` must be generic, since their kernels do not exist for every dtype. `fast`
  // gets a schedule, or from a fused pass perhaps a plan.
  template <bool Fused = false, template <typename> class Args, typename T, typename Fast,
            typename Direct, typename General>
  void run(const Args<T>& args, Fast fast, Direct direct, General otherwise) const {
    if constexpr (Fused && sizeof(T) == 2) {
      if (plan) return fast(args, *plan);
    }
    if constexpr (sizeof(T) <= 4) {
      if (schedule) return fast(args, *schedule);
      if (problem.is_direct) return direct(args);
    }
    otherwise(args);
  }

  // Runs the queries' side, which also writes the parts of the bias gradient.
  template <typename Args, typename Launch>
  void with_bias_gradient(Args args, cudaStream_t stream, Launch launch) const {
    if (!sums_by_offsets) return launch(args);
    const auto grad_bias = std::exchange(args.grad_bias, {});
    launch(args);
    args.grad_bias = grad_bias;
    by_offsets::sum_bias_gradient(args, stream);
  }
};

Staging staging_for(const Tensor& grad_bias) {
  return grad_bias.numel() ? Staging::kBiasGradient : Staging::kNothing;
}

// Calls `body(pass, parts)` for the pass that `make` gives for each problem. `parts` is its room for
// `grad_bias`, which is empty if unwanted.
template <typename T, typename Make, typename Body>
void for_each_pass(const Layout& layout, const Tensor& grad_bias, Make make, Body body) {
  const int64_t size = grad_bias.numel();
  std::vector<Pass> passes;
  int64_t count = 0;
  for (const Problem& problem : layout.problems()) {
    passes.push_back(make(problem));
    if (size) count += passes.back().bias_parts(sizeof(T)) * problem.phases();
  }
  if (size == 0) {
    for (const Pass& pass : passes) body(pass, BiasParts<T>{});
    return;
  }
  if (count == 0) {  // an empty batch, for which no kernel runs
    check_cuda(cudaMemsetAsync(data<T>(grad_bias), 0, size * sizeof(T), current_stream(grad_bias)));
  }
  const Tensor room = empty(grad_bias, {count, size}, dtype_of<Acc<T>>());
  BiasParts<T> parts = {data<Acc<T>>(room), count, size};
  for (const Pass& pass : passes) {
    parts.each = pass.bias_parts(sizeof(T));
    if (&pass == &passes.back()) parts.total = data<T>(grad_bias);
    body(pass, parts);
    parts.first += parts.each * pass.problem.phases();
  }
}

template <typename T>
void scores(const Layout& layout, const Tensor& queries, const Tensor& keys,
            const std::optional<Tensor>& bias, const Tensor& out, Order order) {
  const cudaStream_t stream = current_stream(out);
  for (const Problem& problem : layout.problems()) {
    const Pass pass(problem, sizeof(T), bias.has_value(), Staging::kScores, order);
    pass.run(
        Scores<T>{pass.problem, layout.view<const T>(queries, problem),
                  layout.view<const T>(keys, problem), data<const T>(bias), data<T>(out)},
        [&](auto& args, auto& schedule) { tiled::scores(args, schedule, stream); },
        [&](auto& args) { direct::scores(args, stream); },
        [&](auto& args) { general::scores(args, stream); });
  }
}

Pass plain_pass(const Problem& problem, int element_bytes, bool has_bias = false) {
  return Pass(problem, element_bytes, has_bias, Staging::kNothing, Order::kRising);
}

template <typename T>
void mix(const Layout& layout, Side own, const Tensor& weights, const Tensor& source,
         const Tensor& out, const Pass& pass, const BiasParts<T>& grad_bias = {}) {
  const cudaStream_t stream = current_stream(out);
  const Problem& problem = pass.problem;
  const Mix<T> sum = {problem, layout.view<const T>(weights, problem),
                      layout.view<const T>(source, problem), layout.view<T>(out, problem),
                      grad_bias};
  pass.run(
      sum,
      [&](auto& args, auto& schedule) {
        pass.with_bias_gradient(args, stream,
                                [&](auto& a) { tiled::mix(a, own, schedule, stream); });
      },
      [&](auto& args) {
        if (own == Side::kQuery && !grad_bias.size) paired::mix_queries(args, stream);
        else direct::mix(args, own, stream);
      },
      [&](auto& args) { general::mix(args, own, stream); });
}

// The checked inputs of the fused operators.
struct Inputs {
  Tensor query, key, value;
  std::optional<Tensor> bias;

  Inputs(const Layout& layout, const Tensor& query, const Tensor& key, const Tensor& value,
         const std::optional<Tensor>& rpb)
      : query(layout.tokens(query, "query")),
        key(layout.tokens(key, "key")),
        value(layout.tokens(value, "value")),
        bias(layout.bias(rpb)) {}

  template <typename T>
  Attention<T> views(const Layout& layout, const Problem& problem, double scale) const {
    return {problem,
            layout.view<const T>(query, problem),
            layout.view<const T>(key, problem),
            layout.view<const T>(value, problem),
            data<const T>(bias),
            Acc<T>(scale)};
  }
};

// False, with nothing launched, if the blocked kernels cannot do the problem, or would be slower.
template <template <typename> class Args, typename T>
bool run_blocked([[maybe_unused]] const Args<T>& args, [[maybe_unused]] cudaStream_t stream) {
#ifdef HATCH_CUDA_GROUP_HOPPER
  if constexpr (sizeof(T) == 2) {
    if (args.problem.is_direct || args.bias || !(args.scale > 0)) return false;
    if (!blocked::suits(args.problem)) return false;
    if (!groups::hopper::runs_here()) return false;
    if constexpr (std::is_same_v<Args<T>, Forward<T>>) blocked::forward(args, stream);
    else blocked::backward(args, stream);
    return true;
  }
#endif
  return false;
}

ScalarType statistics_dtype(const Tensor& x) {
  return x.scalar_type() == ScalarType::Double ? ScalarType::Double : ScalarType::Float;
}

Tensor new_bias_gradient(const Layout& layout, const Tensor& like, bool wanted) {
  return wanted ? empty(like, layout.bias_shape()) : empty(like, {0});
}

}  // namespace

Tensor ops::qk(const Tensor& query, const Tensor& key, const std::optional<Tensor>& rpb,
               int64_t kernel_size, const Dilation& dilation) {
  const Layout layout(query, "query", kernel_size, dilation, Work::kOther);
  const Tensor queries = layout.tokens(query, "query"), keys = layout.tokens(key, "key");
  const auto bias = layout.bias(rpb);
  Tensor out = empty(query, layout.weights_shape());
  dispatch_floating(query, [&](auto tag) {
    scores<typename decltype(tag)::type>(layout, queries, keys, bias, out, Order::kRising);
  });
  return out;
}

std::tuple<Tensor, Tensor, Tensor> ops::qk_backward(const Tensor& grad, const Tensor& query,
                                                    const Tensor& key, int64_t kernel_size,
                                                    bool bias_gradient, const Dilation& dilation) {
  const Layout layout(query, "query", kernel_size, dilation, Work::kOther);
  const Tensor queries = layout.tokens(query, "query"), keys = layout.tokens(key, "key");
  const Tensor weights = layout.weights(grad, "grad");
  Tensor grad_query = layout.new_tokens(), grad_key = layout.new_tokens();
  Tensor grad_bias = new_bias_gradient(layout, query, bias_gradient);
  dispatch_floating(query, [&](auto tag) {
    using T = typename decltype(tag)::type;
    const auto make = [&](const Problem& problem) {
      return Pass(problem, sizeof(T), false, staging_for(grad_bias), Order::kFalling);
    };
    for_each_pass<T>(layout, grad_bias, make, [&](const Pass& pass, const BiasParts<T>& parts) {
      mix(layout, Side::kQuery, weights, keys, grad_query, pass, parts);
      mix(layout, Side::kKey, weights, queries, grad_key, plain_pass(pass.problem, sizeof(T)),
          parts);
    });
  });
  return {layout.result(grad_query), layout.result(grad_key), grad_bias};
}

Tensor ops::av(const Tensor& attn, const Tensor& value, int64_t kernel_size,
               const Dilation& dilation) {
  const Layout layout(value, "value", kernel_size, dilation, Work::kValues);
  const Tensor weights = layout.weights(attn, "attn"), values = layout.tokens(value, "value");
  Tensor out = layout.new_tokens();
  dispatch_floating(value, [&](auto tag) {
    using T = typename decltype(tag)::type;
    for (const Problem& problem : layout.problems()) {
      mix<T>(layout, Side::kQuery, weights, values, out, plain_pass(problem, sizeof(T)));
    }
  });
  return layout.result(out);
}

std::tuple<Tensor, Tensor> ops::av_backward(const Tensor& grad, const Tensor& attn,
                                            const Tensor& value, int64_t kernel_size,
                                            const Dilation& dilation) {
  const Layout layout(value, "value", kernel_size, dilation, Work::kOther);
  const Tensor weights = layout.weights(attn, "attn"), values = layout.tokens(value, "value");
  const Tensor grads = layout.tokens(grad, "grad");
  Tensor grad_attn = empty(value, layout.weights_shape()), grad_value = layout.new_tokens();
  dispatch_floating(value, [&](auto tag) {
    using T = typename decltype(tag)::type;
    scores<T>(layout, grads, values, std::nullopt, grad_attn, Order::kFalling);
    for (const Problem& problem : layout.problems()) {
      mix<T>(layout, Side::kKey, weights, grads, grad_value, plain_pass(problem, sizeof(T)));
    }
  });
  return {grad_attn, layout.result(grad_value)};
}

std::tuple<Tensor, Tensor> ops::fused(const Tensor& query, const Tensor& key, const Tensor& value,
                                      const std::optional<Tensor>& rpb, int64_t kernel_size,
                                      double scale, bool heads_last, const Dilation& dilation) {
  const Layout layout(query, "query", kernel_size, dilation, Work::kFused, heads_last);
  const Inputs inputs(layout, query, key, value, rpb);
  Tensor out = layout.new_tokens();
  Tensor log_sum = empty(query, layout.statistics_shape(), statistics_dtype(query));
  const cudaStream_t stream = current_stream(query);
  dispatch_floating(query, [&](auto tag) {
    using T = typename decltype(tag)::type;
    for (const Problem& problem : layout.problems()) {
      const Pass pass =
          Pass::fused(problem, sizeof(T), rpb.has_value(), Staging::kNothing, Order::kRising);
      const Forward<T> all = {inputs.views<T>(layout, pass.problem, scale),
                              layout.view<T>(out, problem), data<Acc<T>>(log_sum)};
      if (run_blocked(all, stream)) continue;
      pass.run<true>(
          all, [&](auto& args, auto& plan) { forward(args, plan, stream); },
          [&](auto& args) { direct::forward(args, stream); },
          [&](auto& args) { general::forward(args, stream); });
    }
  });
  return {layout.result(out), log_sum};
}

std::tuple<Tensor, Tensor, Tensor, Tensor> ops::fused_backward(
    const Tensor& grad, const Tensor& query, const Tensor& key, const Tensor& value,
    const std::optional<Tensor>& rpb, const Tensor& out, const Tensor& log_sum, int64_t kernel_size,
    double scale, bool heads_last, bool bias_gradient, const Dilation& dilation) {
  const Layout layout(query, "query", kernel_size, dilation, Work::kFused, heads_last);
  const Inputs inputs(layout, query, key, value, rpb);
  const Tensor outs = layout.tokens(out, "out"), grads = layout.tokens(grad, "grad");
  check_shape(log_sum, "log_sum", layout.statistics_shape());
  check_dtype(log_sum, "log_sum", statistics_dtype(query));
  const Tensor log_sums = as_contiguous(log_sum), scratch = empty(log_sum, layout.scratch_shape());
  Tensor grad_query = layout.new_tokens(), grad_key = layout.new_tokens();
  Tensor grad_value = layout.new_tokens();
  Tensor grad_bias = new_bias_gradient(layout, query, bias_gradient);
  const cudaStream_t stream = current_stream(query);
  dispatch_floating(query, [&](auto tag) {
    using T = typename decltype(tag)::type;
    const auto make = [&](const Problem& problem) {
      return Pass::fused(problem, sizeof(T), rpb.has_value(), staging_for(grad_bias),
                         Order::kFalling);
    };
    for_each_pass<T>(layout, grad_bias, make, [&](const Pass& pass, const BiasParts<T>& parts) {
      const Problem& problem = pass.problem;
      const Backward<T> all = {inputs.views<T>(layout, problem, scale),
                               layout.view<const T>(outs, problem),
                               layout.view<const T>(grads, problem),
                               data<const Acc<T>>(log_sums),
                               layout.view<T>(grad_query, problem),
                               layout.view<T>(grad_key, problem),
                               layout.view<T>(grad_value, problem),
                               data<Acc<T>>(scratch),
                               parts};
      if (!bias_gradient && run_blocked(all, stream)) return;
      pass.run<true>(
          all,
          [&](auto& args, auto& plan) {
            pass.with_bias_gradient(args, stream,
                                    [&](auto& a) { backward_queries(a, plan, stream); });
            // It needs less shared memory than the queries' side, so it has a schedule too.
            tiled::backward_keys(args, *plain_pass(problem, sizeof(T), problem.has_tables).schedule,
                                 stream);
          },
          [&](auto& args) { direct::backward(args, stream); },
          [&](auto& args) { general::backward(args, stream); });
    });
  });
  return {layout.result(grad_query), layout.result(grad_key), layout.result(grad_value), grad_bias};
}
