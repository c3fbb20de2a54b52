// filtered_lrelu for fp16, either pass in one kernel, as products with banded matrices.
// Tensors:  contiguous; up 2 or 4, down 2, at most 8 taps a phase; fu separable; slope <= 1.
// Mapping:  a warp walks down a strip of 32 result columns, 16 rows of the fine grid at a step.
//           It expands along y, then x, activates, and reduces along x, then y. Each product's
//           result is laid out as the next one's operand, so the fine grid stays in registers.
//           The backward pass computes t again, so that the forward pass stores only its result.
// Numerics: taps, and the values between the products, are rounded to fp16, except in the backward
//           pass's t, on which the derivative's jumps depend. A NaN or an infinity spreads over the
//           16-point windows of the products, further than the filters reach.
// Speed:    bound by instruction issue and the tensor cores.
// docs/map-filter.md explains the whole.
#include <algorithm>

#include "strips.cuh"

namespace kernels::resampling {
namespace {

constexpr int kWarps = 4;
constexpr int kMinJobRows = 16, kMaxJobRows = 160, kJobsPerMultiprocessor = 12;

// By how much the bias counts in the lane's two rows of the fine grid: the sum of the taps that meet
// a real pixel. A border of minus the bias would be simpler, but fp16 taps do not cancel it.
template <int Rate>
class BiasWeights {
 public:
  float2 rows;

  __device__ BiasWeights(const Bands& bands, const HalfSource& source, int y)
      : bands(bands), height(source.images.height), top(y / Rate + source.origin_y) {}

  // Moves to the next step, and tells whether `rows` changed.
  __device__ bool advance() {
    const int begin = -top, end = height - top;
    top += kWindow / Rate;
    const bool was_inside = is_inside;
    is_inside = begin <= 0 && end >= kWindow;
    if (is_inside && was_inside) return false;
    const auto above = [&](int row, int half) {
      return __ldg(&bands.taps_above[min(max(row, 0), kWindow)][lane_index() / 4 + 8 * half]);
    };
    rows = {above(end, 0) - above(begin, 0), above(end, 1) - above(begin, 1)};
    return true;
  }

  // What the bias adds to 8 columns, after the expansion along y.
  __device__ float4 times(float2 bias) const {
    return {rows.x * bias.x, rows.x * bias.y, rows.y * bias.x, rows.y * bias.y};
  }

 private:
  const Bands& bands;
  const int height;
  int top;
  bool is_inside = false;
};

// Stands for `start` below where the bias is in the pixels' last row, or absent.
struct NoStart {};

template <int Rate>
struct Expander {
  uint4 y;
  uint2 x[Rate];

  __device__ explicit Expander(const Expansion& bands) {
    const int lane = lane_index();
    y = __ldg(&bands.y[lane]);
#pragma unroll
    for (int n = 0; n < Rate; ++n) x[n] = __ldg(&bands.x[n][lane]);
  }

  // Puts the weights of the lane's two rows into the column that meets the bias.
  __device__ void weigh_bias(__half2 weights) {
    if (lane_index() % 4 != 3) return;
    y.z = pack(y.z, to_bits(weights.x)), y.w = pack(y.w, to_bits(weights.y));
  }

  // Adds this term to 16 rows of the fine grid. Both arrays go 8 columns at a time, and `start(i)`
  // is what the product along y is added to.
  template <int Groups, int Fine, typename Start = NoStart>
  __device__ void operator()(const uint2 (&pixels)[Groups], uint2 (&fine)[Fine],
                             Start start = {}) const {
    uint2 tall[Groups];
#pragma unroll
    for (int i = 0; i < Groups; ++i) {
      if constexpr (std::is_same_v<Start, NoStart>) tall[i] = mma(y, pixels[i]);
      else tall[i] = rounded(mma(y, pixels[i], start(i)));
    }
#pragma unroll
    for (int j = 0; j < Fine; ++j) {
      fine[j] = mma(side_by_side(tall[j / Rate], tall[j / Rate + 1]), x[j % Rate], fine[j]);
    }
  }
};

// Multiplies gradients on the fine grid by the activation's derivative, without its gain. An error
// in t of one part in n gives an error in the gradient of one part in about sqrt(n), so taps and
// values are each held as a sum of two fp16 numbers.
template <int Rate>
class Derivative {
 public:
  __device__ Derivative(const Bands& bands, float slope, float limit)
      : taps(bands.x),
        rest(bands.x_rest),
        slope(slope),
        limit(limit),
        safe(__float2half_rd(0.99f * limit / __ldg(&bands.growth))) {}

  __device__ void weigh_bias(float2 weights) {
    const __half2 high = __floats2half2_rn(weights.x, weights.y);
    taps.weigh_bias(high);
    rest.weigh_bias(
        __floats2half2_rn(weights.x - __low2float(high), weights.y - __high2float(high)));
  }

  template <int Groups, int Fine, typename Start>
  __device__ void operator()(const uint2 (&pixels)[Groups], uint2 (&grads)[Fine],
                             Start start) const {
    constexpr int kUsed = (Fine - 1) / Rate + 2;
    uint2 high[kUsed], low[kUsed];
    __half2 peak = __float2half2_rn(0);
#pragma unroll
    for (int i = 0; i < kUsed; ++i) {
      if constexpr (std::is_same_v<Start, NoStart>) {
        high[i] = rounded(mma(taps.y, pixels[i], ExactProduct{}));
        low[i] = rounded(mma(rest.y, pixels[i], mma(taps.y, pixels[i], negated(high[i]))));
      } else {
        const float4 sum = mma(rest.y, pixels[i], mma(taps.y, pixels[i], start(i)));
        high[i] = rounded(sum);
        const float4 part = widened(high[i]);
        low[i] = rounded(float4{sum.x - part.x, sum.y - part.y, sum.z - part.z, sum.w - part.w});
      }
      peak = __hmax2(peak, __hmax2(__habs2(as_pair(high[i].x)), __habs2(as_pair(high[i].y))));
    }
    const auto t = [&](int j, auto zero) {
      const uint4 large = side_by_side(high[j / Rate], high[j / Rate + 1]);
      const uint4 small = side_by_side(low[j / Rate], low[j / Rate + 1]);
      return mma(large, taps.x[j % Rate],
                 mma(small, taps.x[j % Rate], mma(large, rest.x[j % Rate], zero)));
    };
    if (__all_sync(kFullWarp, __hblt2(peak, __half2half2(safe)))) {
      // Nothing reaches the clamp, and rounding t keeps its sign.
#pragma unroll
      for (int j = 0; j < Fine; ++j) {
        const uint2 signs = rounded(t(j, ExactProduct{}));
        grads[j] = {by_sign(grads[j].x, signs.x), by_sign(grads[j].y, signs.y)};
      }
    } else {
#pragma unroll
      for (int j = 0; j < Fine; ++j) {
        const float4 wide = t(j, float4{});
        grads[j] = {by_value(grads[j].x, wide.x, wide.y), by_value(grads[j].y, wide.z, wide.w)};
      }
    }
  }

 private:
  __device__ unsigned by_sign(unsigned grad, unsigned t) const {
    const __half2 m = __hmax2(__hgt2(as_pair(t), __float2half2_rn(0)), __float2half2_rn(slope));
    return to_bits(__hmul2(as_pair(grad), m));
  }

  __device__ unsigned by_value(unsigned grad, float first, float second) const {
    const auto at = [&](float t) {
      const float m = t > 0 ? 1 : slope;
      return fabsf(t * m) > limit ? 0 : m;
    };
    return to_bits(__hmul2(as_pair(grad), __floats2half2_rn(at(first), at(second))));
  }

  Expander<Rate> taps, rest;
  const float slope, limit;
  const __half safe;  // values below this, after the expansion along y, stay below `limit`
};

template <int Rate>
struct Reducer {
  uint4 x[3 * Rate / 2], y[Rate / 2];

  __device__ explicit Reducer(const Reduction& bands) {
    const int lane = lane_index();
#pragma unroll
    for (int n = 0; n < 3 * Rate / 2; ++n) x[n] = __ldg(&bands.x[n][lane]);
#pragma unroll
    for (int n = 0; n < Rate / 2; ++n) y[n] = __ldg(&bands.y[n][lane]);
  }

  // Adds what 16 rows of the fine grid, the `part`th since `sums` moved on, give through this term.
  template <int Fine>
  __device__ void operator()(const uint2 (&fine)[Fine], int part,
                             float4 (&sums)[kStripWidth / 8]) const {
#pragma unroll
    for (int o = 0; o < kStripWidth / 16; ++o) {
      uint2 upper = {0, 0}, lower = {0, 0};  // transposed: a row is a column of the result
#pragma unroll
      for (int n = 0; n < 3 * Rate / 2; ++n) {
        const uint2 left = fine[2 * (o * Rate + n)], right = fine[2 * (o * Rate + n) + 1];
        upper = mma(x[n], {left.x, right.x}, upper);
        lower = mma(x[n], {left.y, right.y}, lower);
      }
      sums[2 * o] = mma(y[part], {upper.x, lower.x}, sums[2 * o]);
      sums[2 * o + 1] = mma(y[part], {upper.y, lower.y}, sums[2 * o + 1]);
    }
  }
};

// The same for two terms.
template <int Fine>
__device__ void reduce_pair(const PairReduction& bands, const uint2 (&fine)[Fine],
                            float4 (&sums)[kStripWidth / 8]) {
  const int lane = lane_index();
  const uint4 x[] = {__ldg(&bands.x[0][lane]), __ldg(&bands.x[1][lane])};
  const uint4 y[] = {__ldg(&bands.y[0][lane]), __ldg(&bands.y[1][lane])};
#pragma unroll
  for (int o = 0; o < kStripWidth / 8; ++o) {
    uint2 upper = {0, 0}, lower = {0, 0};
#pragma unroll
    for (int n = 0; n < 2; ++n) {
      const uint2 left = fine[2 * (o + n)], right = fine[2 * (o + n) + 1];
      upper = mma(x[n], {left.x, right.x}, upper);
      lower = mma(x[n], {left.y, right.y}, lower);
    }
    sums[o] = mma(y[1], {upper.y, lower.y}, mma(y[0], {upper.x, lower.x}, sums[o]));
  }
}

// StyleGAN3 trains without loss scaling, so its gradients are often subnormal in fp16, where each
// product would round much of them away. This enlarges them by a power of two, as far as keeps
// all that the strip has met within 1.
class Magnifier {
 public:
  template <int Groups>
  __device__ void operator()(uint2 (&grads)[Groups], Strip& strip) {
    if (inverse == 1) return;
    __half2 peak = __float2half2_rn(0);
#pragma unroll
    for (const uint2& grad : grads) {
      peak = __hmax2(peak, __hmax2(__habs2(as_pair(grad.x)), __habs2(as_pair(grad.y))));
    }
    const float own = __half2float(__hmax(peak.x, peak.y));
    if (__any_sync(kFullWarp, own > inverse)) {
      const float power = __uint_as_float(__float_as_uint(warp_max(own)) & 0x7f800000u);
      const float next = fminf(2 * power, 1);
      strip.rescale(__fdividef(inverse, next));
      inverse = next;
      factor = __float2half2_rn(__fdividef(1, next));
    }
#pragma unroll
    for (uint2& grad : grads) {
      grad = {to_bits(__hmul2(as_pair(grad.x), factor)), to_bits(__hmul2(as_pair(grad.y), factor))};
    }
  }

  float inverse = 0x1p-15f;

 private:
  __half2 factor = __float2half2_rn(0x1p15f);
};

struct Activation {
  __half2 slope, limit;

  __device__ unsigned operator()(unsigned t) const {
    return to_bits(clip(__hmax2_nan(as_pair(t), __hmul2(as_pair(t), slope)), limit));
  }
};

// If `Long`, x's window has no room for the bias.
template <int Up, bool Backward, bool Separable, bool Long>
__global__ void __launch_bounds__(kWarps* kWarpSize, Backward ? (Up == 4 ? 2 : 3) : 5)
    fused_kernel(FilteredLrelu<__half> p, HalfSource x, HalfSource grad, TensorCorePlan plan,
                 const Bands* __restrict__ bands, float* job_sums) {
  constexpr int kRate = Backward ? Up : 2;  // of the reduction
  constexpr int kFine = (kStripWidth / 8 + 1) * kRate;
  using InputWindow = Window<Up, kFine>;
  using GradWindow = Window<2, kFine>;
  __shared__ typename InputWindow::Ring input_rings[kWarps];
  __shared__ Strip::Staging staging[kWarps];

  // The shuffle tells the compiler that a warp's lanes stay together.
  const int warp = __shfl_sync(kFullWarp, threadIdx.x / kWarpSize, 0);
  const unsigned job = blockIdx.x * kWarps + warp, jobs = plan.strips * plan.chunks;
  const unsigned image = job / jobs;
  if (image >= p.result.count) return;
  const int top = job % jobs / plan.strips * plan.rows, left = job % plan.strips * kStripWidth;
  const int rows = min(plan.rows, p.result.height - top);

  InputWindow inputs(input_rings[warp], x, image, top * kRate, left * kRate, p.bias_of(image));
  auto grads = [&] {
    if constexpr (Backward) {
      __shared__ typename GradWindow::Ring rings[kWarps];
      return GradWindow(rings[warp], grad, image, top * kRate, left * kRate, __float2half(0));
    } else {
      return nullptr;
    }
  }();
  const auto fetch = [&] {
    inputs.fetch();
    if constexpr (Backward) grads.fetch();
  };
  close_batch_of_copies();
  fetch();
  close_batch_of_copies();

  Expander<Up> expand_input(bands->x);
  const Expander<2> expand_grad(bands->grad[0]);
  const Reducer<kRate> reduce(bands->result);
  const int terms = Separable ? 1 : bands->terms;
  // Only the forward pass has the gain in its expansion.
  const Activation activation{__float2half2_rn(p.slope), __float2half2_rn(p.clamp)};
  Derivative<Up> derivative(*bands, p.slope, p.clamp / p.gain);
  BiasWeights<Up> bias(*bands, x, top * kRate);
  const auto start = [&] {
    if constexpr (Long) return [&](int group) { return bias.times(inputs.bias(group)); };
    else return NoStart{};
  }();

  Strip strip(staging[warp], p.result, image, top, left, rows);
  Magnifier magnify;
  const int steps = (ceil_div(rows, 8) + 1) * (kRate / 2);
#pragma unroll 1
  for (int y = -8, step = 0; y < rows; y += 8) {
#pragma unroll
    for (int part = 0; part < kRate / 2; ++part, ++step) {
      await_copies<1>();
      __syncwarp();
      if (step + 2 < steps) fetch();
      close_batch_of_copies();
      uint2 pixels[InputWindow::kGroups], fine[kFine] = {};
      inputs.template read<!Long>(step, pixels);
      if (bias.advance() && !Long) {
        if constexpr (Backward) derivative.weigh_bias(bias.rows);
        else expand_input.weigh_bias(__floats2half2_rn(bias.rows.x, bias.rows.y));
      }
      if constexpr (Backward) {
        uint2 grad_pixels[GradWindow::kGroups];
        grads.template read<false>(step, grad_pixels);
        magnify(grad_pixels, strip);
        if constexpr (Separable) {
          expand_grad(grad_pixels, fine);
        } else {
          // The smallest term comes first, so that rounding the partial sums costs little.
#pragma unroll 1
          for (int n = terms - 1; n >= 0; --n) Expander<2>{bands->grad[n]}(grad_pixels, fine);
        }
        derivative(pixels, fine, start);
      } else {
        expand_input(pixels, fine, start);
#pragma unroll
        for (int j = 0; j < kFine; ++j) fine[j] = {activation(fine[j].x), activation(fine[j].y)};
      }
      if constexpr (Backward || Separable) {
        reduce(fine, part, strip.sums);
      } else {
#pragma unroll 1
        for (int n = 0; 2 * n < terms; ++n) reduce_pair(bands->result_pairs[n], fine, strip.sums);
      }
    }
    strip.retire(y, Backward ? magnify.inverse : 1);
  }
  if constexpr (Backward) {
    const float total = warp_sum(strip.total);
    if (threadIdx.x % kWarpSize == 0) job_sums[job] = total;
  }
}

HalfSource source_of(Images<const __half> images, const Resampling<float>& expansion,
                     const Resampling<float>& reduction) {
  const int taps = std::max(expansion.filter.height, expansion.filter.width);
  const bool is_short = taps <= kShortReach * expansion.x.up;
  HalfSource source(images, expansion, reduction, is_short ? kShortReach : kLongReach);
  // From an even column, pixels are copied in pairs.
  if (source.origin_x % 2 != 0 && (is_short || source.phase_x == 0)) {
    source.origin_x -= 1, source.phase_x += source.rate;
  }
  return source;
}

}  // namespace

bool plan_tensor_cores(const FilteredLrelu<__half>& problem, TensorCorePlan& plan) {
  const Images<__half>& result = problem.result;
  plan.workspace_bytes = sizeof(Bands);
  plan.strips = ceil_div(result.width, kStripWidth);
  plan.chunks = ceil_div(result.height, kMaxJobRows);
  // A small problem gets shorter jobs, so that it fills the GPU.
  const int64_t wanted = multiprocessors() * kJobsPerMultiprocessor / (result.count * plan.strips);
  plan.chunks = std::max<int>(plan.chunks, std::min<int64_t>(wanted, result.height / kMinJobRows));
  plan.rows = ceil_div(result.height, plan.chunks * 8) * 8;
  plan.chunks = ceil_div(result.height, plan.rows);
  // Other gains would push the taps out of fp16's range.
  return problem.down.x.down == 2 && is_fusable(problem, kLongReach) && problem.slope <= 1 &&
         problem.gain >= 0x1p-4f && problem.gain <= 0x1p4f &&
         result.count * plan.strips * plan.chunks < INT32_MAX;
}

void filtered_lrelu_tensor_cores(const FilteredLrelu<__half>& problem, const TensorCorePlan& plan,
                                 void* workspace, float* sums, cudaStream_t stream) {
  const HalfSource x = source_of(problem.x, problem.up, problem.reduction());
  const HalfSource grad = source_of(problem.grad, problem.down.transposed(), problem.reduction());
  Bands* bands = static_cast<Bands*>(workspace);
  bands_kernel<<<1, kMaxTerms * kMaxTerms, 0, stream>>>(bands, x, grad, std::sqrt(problem.gain));
  const unsigned blocks = ceil_div(problem.result.count * plan.strips * plan.chunks, kWarps);
  with_constants(
      [&](auto by_four, auto backward, auto separable, auto is_long) {
        fused_kernel<by_four.value ? 4 : 2, backward.value, separable.value, is_long.value>
            <<<blocks, kWarps * kWarpSize, 0, stream>>>(problem, x, grad, plan, bands, sums);
      },
      x.rate == 4, problem.backward(), grad.filter.separable, x.reach == kLongReach);
}

}  // namespace kernels::resampling
