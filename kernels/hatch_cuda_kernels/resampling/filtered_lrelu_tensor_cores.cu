// filtered_lrelu for fp16, either pass in one kernel, as products with banded matrices.
// Tensors:  contiguous; up 2 or 4, down 2, at most 7 taps a phase; fu separable; slope <= 1.
// Mapping:  a warp walks down a strip of 32 result columns, 16 rows of the fine grid at a step.
//           It expands along y, then x, activates, and reduces along x, then y. Each product's
//           result is laid out as the next one's operand, so the fine grid stays in registers.
//           A 2-D fd is first split into a sum of separable terms; radial filters need few.
//           The backward pass computes t again, so that the forward pass stores only its result.
// Numerics: taps, and the values between the products, are rounded to fp16, except in the backward
//           pass's t, on which the derivative's jumps depend. A NaN or an infinity spreads over the
//           16-point windows of the products, further than the filters reach.
// Speed:    bound by instruction issue and the tensor cores.
#include <algorithm>

#include "access.cuh"
#include "fine_grid.cuh"

namespace kernels::resampling {
namespace {

// A window of 16 pixels has room for 8 taps a phase, less one so that it can start at an even pixel.
constexpr int kReach = 7;
constexpr int kMaxTerms = 16;
constexpr int kStripWidth = 32;
#ifndef WARPS
#define WARPS 4
#endif
constexpr int kWarps = WARPS;
#ifndef JOB_ROWS
#define JOB_ROWS 160
#endif
constexpr int kMaxJobRows = JOB_ROWS;

using HalfSource = Source<__half, kReach>;

// Operands of mma.m16n8k16. Lane 4g + t holds pairs of neighbours, at columns 2t and 2t + 1:
//   left (uint4):    row g, row g + 8, then the same 8 columns further
//   right (uint2):   transposed, row g, then the same 8 columns further
//   product (uint2): row g, row g + 8
__device__ __forceinline__ uint2 mma(uint4 a, uint2 b, uint2 c = {}) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%8,%9};"
      : "=r"(c.x), "=r"(c.y)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y), "r"(c.x), "r"(c.y));
#else
  asm("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3}, {%6}, {%0,%1};"
      "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%4,%5}, {%7}, {%0,%1};"
      : "+&r"(c.x), "+&r"(c.y)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
#endif
  return c;
}

__device__ __forceinline__ float4 mma(uint4 a, uint2 b, float4 c) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(c.x), "+f"(c.y), "+f"(c.z), "+f"(c.w)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
#else
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%4,%5}, {%8}, {%0,%1,%2,%3};"
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%6,%7}, {%9}, {%0,%1,%2,%3};"
      : "+f"(c.x), "+f"(c.y), "+f"(c.z), "+f"(c.w)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
#endif
  return c;
}

__device__ __forceinline__ __half2 as_pair(unsigned bits) { return from_bits<__half2>(bits); }

// Two products as a left operand.
__device__ __forceinline__ uint4 side_by_side(uint2 left, uint2 right) {
  return {left.x, left.y, right.x, right.y};
}

// The banded matrices of one separable term, lane by lane. Rate 2 uses the first half of each.
struct Expansion {
  uint4 y[kWarpSize];     // 16 points from 16 pixels
  uint2 x[4][kWarpSize];  // 8 * rate points, 8 at a time, from 16 pixels
};

struct Reduction {
  uint4 x[6][kWarpSize];  // 16 results from 24 * rate points, 16 at a time
  uint4 y[2][kWarpSize];  // what 8 * rate points, 16 at a time, add to 16 results
};

// What the backward pass needs beyond `Bands::x` to compute t to about 22 bits.
struct Refinement {
  Expansion rest;          // what rounding took from the taps
  float sums[kWarpSize];   // of the taps along y, for the lane's rows
  float growth;            // the most by which the taps along x enlarge a value
};

struct Bands {
  Expansion x, grad[kMaxTerms];
  Refinement refinement;
  Reduction result[kMaxTerms];
  int terms;  // of fd
};

// `weight(row, column)` as a left operand.
template <typename Weight>
__device__ uint4 band(Weight weight) {
  const int g = threadIdx.x % kWarpSize / 4, t = threadIdx.x % 4;
  const auto pair = [&](int row, int column) {
    return to_bits(__floats2half2_rn(weight(row, column), weight(row, column + 1)));
  };
  return {pair(g, 2 * t), pair(g + 8, 2 * t), pair(g, 2 * t + 8), pair(g + 8, 2 * t + 8)};
}

// The two factors of a separable term.
struct Term {
  float y[kWarpSize], x[kWarpSize];
};

__device__ float tap(const float (&factor)[kWarpSize], int k) {
  return k >= 0 && k < kWarpSize ? factor[k] : 0;
}

__device__ void fill(Expansion& out, const Term& term, const HalfSource& source, float scale,
                     bool rest = false) {
  const int lane = threadIdx.x % kWarpSize, rate = source.rate;
  const auto weight = [&](const float(&factor)[kWarpSize], int point, int pixel) {
    const float value = scale * tap(factor, point + (kReach - 1 - pixel) * rate);
    return rest ? value - __half2float(__float2half(value)) : value;
  };
  out.y[lane] = band([&](int j, int i) { return weight(term.y, j + source.phase_y, i); });
  for (int n = 0; n < rate; n += 2) {
    const uint4 both =
        band([&](int j, int i) { return weight(term.x, 8 * n + j + source.phase_x, i); });
    out.x[n][lane] = {both.x, both.z};
    out.x[n + 1][lane] = {both.y, both.w};
  }
}

__device__ void fill(Refinement& out, const Term& term, const HalfSource& source, float scale) {
  const int lane = threadIdx.x % kWarpSize;
  fill(out.rest, term, source, scale, true);
  float sum = 0, size = 0;
  for (int k = (lane / 4 + source.phase_y) % source.rate; k < kWarpSize; k += source.rate) {
    sum += scale * term.y[k], size += fabsf(scale * term.x[k]);
  }
  out.sums[lane] = sum;
  size = warp_max(size);
  if (lane == 0) out.growth = size;
}

__device__ void fill(Reduction& out, const Term& term, int rate, float scale) {
  const int lane = threadIdx.x % kWarpSize;
  for (int n = 0; n < 3 * rate / 2; ++n) {
    out.x[n][lane] = band([&](int o, int j) { return scale * tap(term.x, 16 * n + j - o * rate); });
  }
  for (int n = 0; n < rate / 2; ++n) {
    out.y[n][lane] =
        band([&](int o, int j) { return scale * tap(term.y, 16 * n + j - (o - 8) * rate); });
  }
}

// Splits a 2-D filter into separable terms by elimination with full pivoting, until what is left
// is below fp16's resolution, and returns their number. It takes one thread a tap.
__device__ int split(const Filter<float>& filter, Term (&terms)[kMaxTerms]) {
  __shared__ float rest[kMaxTerms][kMaxTerms];
  __shared__ unsigned largest[kMaxTerms];
  const int y = threadIdx.x / kMaxTerms, x = threadIdx.x % kMaxTerms;
  float value = filter.at(y, x), negligible = 0;
  if (y == 0) largest[x] = 0;
  for (int n = 0; n < kMaxTerms; ++n) {
    __syncthreads();
    rest[y][x] = value;
    // The low bits carry the position through the comparison.
    const unsigned key = warp_max((__float_as_uint(value) & 0x7fffff00u) | threadIdx.x);
    if (threadIdx.x % kWarpSize == 0) atomicMax(&largest[n], key);
    __syncthreads();
    const int pivot_y = (largest[n] & 0xff) / kMaxTerms, pivot_x = largest[n] % kMaxTerms;
    const float pivot = rest[pivot_y][pivot_x];
    if (fabsf(pivot) <= negligible) return n;
    if (n == 0) negligible = fminf(fabsf(pivot), 1e30f) * 0x1p-13f;
    const float scale = rsqrtf(fabsf(pivot));
    const float along_y = rest[y][pivot_x] * scale;
    const float along_x = rest[pivot_y][x] * copysignf(scale, pivot);
    if (x == 0) terms[n].y[y] = along_y, terms[n].y[y + kMaxTerms] = 0;
    if (y == 0) terms[n].x[x] = along_x, terms[n].x[x + kMaxTerms] = 0;
    value -= along_y * along_x;
  }
  return kMaxTerms;
}

// Every expansion is scaled to keep the size of its input, since fp16's range is narrow and
// gradients are small. `root_gain` is the activation's gain, shared out between the two axes.
__global__ void __launch_bounds__(kMaxTerms* kMaxTerms)
    bands_kernel(Bands* bands, HalfSource x, HalfSource grad, float root_gain) {
  __shared__ Term fu, fd[kMaxTerms];
  const int warp = threadIdx.x / kWarpSize, lane = threadIdx.x % kWarpSize;
  const int warps = blockDim.x / kWarpSize;
  const bool backward = grad.images.data != nullptr;
  if (warp == 0) fu.y[lane] = fu.x[lane] = x.filter.at(lane);
  if (warp == 1 && grad.filter.separable) fd[0].y[lane] = fd[0].x[lane] = grad.filter.at(lane);
  const int terms = grad.filter.separable ? 1 : split(grad.filter, fd);
  __syncthreads();

  if (threadIdx.x == 0) bands->terms = terms;
  if (warp == warps - 1) fill(bands->x, fu, x, x.rate * (backward ? 1 : root_gain));
  if (warp == warps - 2 && backward) fill(bands->result[0], fu, x.rate, x.rate * root_gain / 2);
  if (warp == warps - 3 && backward) fill(bands->refinement, fu, x, x.rate);
  for (int n = warp; n < terms; n += warps) {
    if (backward) fill(bands->grad[n], fd[n], grad, 2);
    else fill(bands->result[n], fd[n], 2, 1);
  }
}

template <int Rate>
struct Expander {
  uint4 y;
  uint2 x[Rate];

  __device__ explicit Expander(const Expansion& bands) {
    const int lane = threadIdx.x % kWarpSize;
    y = __ldg(&bands.y[lane]);
#pragma unroll
    for (int n = 0; n < Rate; ++n) x[n] = __ldg(&bands.x[n][lane]);
  }

  // Adds this term to 16 rows of the fine grid. Both arrays go 8 columns at a time.
  template <int Groups, int Fine>
  __device__ void operator()(const uint2 (&pixels)[Groups], uint2 (&fine)[Fine]) const {
    uint2 tall[Groups];
#pragma unroll
    for (int i = 0; i < Groups; ++i) tall[i] = mma(y, pixels[i]);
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
  __device__ Derivative(const Bands& bands, __half bias, float slope, float limit)
      : taps(bands.x),
        rest(bands.refinement.rest),
        offset(widen(bias) * __ldg(&bands.refinement.sums[threadIdx.x % kWarpSize])),
        slope(slope),
        limit(limit),
        safe(__float2half_rd(0.99f * limit / __ldg(&bands.refinement.growth))) {}

  // `pixels` lack the bias.
  template <int Groups, int Fine>
  __device__ void operator()(const uint2 (&pixels)[Groups], uint2 (&grads)[Fine]) const {
    constexpr int kUsed = (Fine - 1) / Rate + 2;
    uint2 high[kUsed], low[kUsed];
    __half2 peak = __float2half2_rn(0);
#pragma unroll
    for (int i = 0; i < kUsed; ++i) {
      const float4 tall =
          mma(taps.y, pixels[i], mma(rest.y, pixels[i], float4{offset, offset, offset, offset}));
      split(tall.x, tall.y, high[i].x, low[i].x);
      split(tall.z, tall.w, high[i].y, low[i].y);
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
        const uint2 rounded = t(j, uint2{});
        grads[j] = {by_sign(grads[j].x, rounded.x), by_sign(grads[j].y, rounded.y)};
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
  __device__ static void split(float first, float second, unsigned& high, unsigned& low) {
    const __half2 rounded = __floats2half2_rn(first, second);
    high = to_bits(rounded);
    low = to_bits(__floats2half2_rn(first - __low2float(rounded), second - __high2float(rounded)));
  }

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

  const Expander<Rate> taps, rest;
  const float offset, slope, limit;
  const __half safe;  // values below this, after the expansion along y, stay below `limit`
};

template <int Rate>
struct Reducer {
  uint4 x[3 * Rate / 2], y[Rate / 2];

  __device__ explicit Reducer(const Reduction& bands) {
    const int lane = threadIdx.x % kWarpSize;
#pragma unroll
    for (int n = 0; n < 3 * Rate / 2; ++n) x[n] = __ldg(&bands.x[n][lane]);
#pragma unroll
    for (int n = 0; n < Rate / 2; ++n) y[n] = __ldg(&bands.y[n][lane]);
  }

  // Adds what 16 rows of the fine grid, the `step`th since `sums` moved on, give through this term.
  template <int Fine>
  __device__ void operator()(const uint2 (&fine)[Fine], int step,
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
      sums[2 * o] = mma(y[step], {upper.x, lower.x}, sums[2 * o]);
      sums[2 * o + 1] = mma(y[step], {upper.y, lower.y}, sums[2 * o + 1]);
    }
  }
};

// The 16 rows of an image that a warp's next step expands to Fine * 8 columns. They lie in a ring
// in shared memory, while the rows after them are on their way to registers.
// The border is minus the bias, which is then added to every pixel if AddsBias.
template <int Rate, int Fine, bool AddsBias>
class Window {
  static constexpr int kChunks = ceil_div((Fine - 1) / Rate + 2, 2);  // of 16 columns
  static constexpr int kLaneRows = 4 / Rate;  // each quarter of the warp brings as many new rows

 public:
  static constexpr int kGroups = 2 * kChunks;
  struct alignas(16) Ring {
    __half2 rows[16][8 * kChunks + 4];  // padded, so that 8 rows fall in different banks
  };

  // Starts at point (y, x) of the fine grid, which must lead to an even column of the image.
  __device__ Window(Ring& ring, const HalfSource& source, int64_t image, int y, int x, __half bias)
      : ring(ring), images(source.images), bias(__half2half2(bias)) {
    column = x / Rate + source.origin_x + lane % 8 * 2;
    row = y / Rate + source.origin_y + lane / 8 * kLaneRows;
    next = images.image(image) + int64_t{row} * images.width + column;
    fetch();
#pragma unroll 1
    for (int i = 1; i < Rate; ++i) push(), fetch();
  }

  __device__ void advance(uint2 (&pixels)[kGroups]) {
    __syncwarp();
    push();
    fetch();
    __syncwarp();
    const unsigned address = __cvta_generic_to_shared(&ring.rows[(head + lane) % 16][lane / 16 * 4]);
#pragma unroll
    for (int c = 0; c < kChunks; ++c) {
      uint2 &left = pixels[2 * c], &right = pixels[2 * c + 1];
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                   : "=r"(left.x), "=r"(left.y), "=r"(right.x), "=r"(right.y)
                   : "r"(address + 32 * c)
                   : "memory");
    }
  }

 private:
  __device__ void fetch() {
    const unsigned border = to_bits(__hneg2(bias));
    const auto each = [&](auto load) {
#pragma unroll
      for (int r = 0; r < kLaneRows; ++r) {
        const __half* line = below(next, r, images.width);
        const unsigned width = unsigned(row + r) < unsigned(images.height) ? images.width : 0;
#pragma unroll
        for (int c = 0; c < kChunks; ++c) arriving[r][c] = load(line + 16 * c, column + 16 * c, width);
      }
    };
    if (images.width % 2 == 0 && is_aligned(images.data, 4)) {
      each([&](const __half* from, unsigned x, unsigned width) {
        return load_if(x < width, reinterpret_cast<const __half2*>(from), border);
      });
    } else {
      each([&](const __half* from, unsigned x, unsigned width) {
        return pack(load_if(x < width, from, border), load_if(x + 1 < width, from + 1, border));
      });
    }
    row += 4 * kLaneRows;
    next = below(next, 4 * kLaneRows, images.width);
  }

  __device__ void push() {
#pragma unroll
    for (int r = 0; r < kLaneRows; ++r) {
#pragma unroll
      for (int c = 0; c < kChunks; ++c) {
        const __half2 pair = as_pair(arriving[r][c]);
        ring.rows[head + lane / 8 * kLaneRows + r][lane % 8 + 8 * c] =
            AddsBias ? __hadd2(pair, bias) : pair;
      }
    }
    head = (head + 4 * kLaneRows) % 16;
  }

  Ring& ring;
  const Images<const __half> images;
  const __half2 bias;
  const unsigned lane = threadIdx.x % kWarpSize;
  const __half* next;
  int row, column;
  unsigned head = 0;  // the oldest row of the ring
  unsigned arriving[kLaneRows][kChunks];
};

struct Activation {
  __half2 slope, limit;

  __device__ unsigned operator()(unsigned t) const {
    const __half2 value = __hmax2_nan(as_pair(t), __hmul2(as_pair(t), slope));
#if __CUDA_ARCH__ >= 860
    asm("min.NaN.xorsign.abs.f16x2 %0, %1, %2;" : "=r"(t) : "r"(to_bits(value)), "r"(to_bits(limit)));
    return t;
#else
    return to_bits(__hmax2_nan(__hmin2_nan(value, limit), __hneg2(limit)));
#endif
  }
};

// The results of a warp's strip, from 8 rows above those that it is responsible for.
class Strip {
 public:
  struct Staging {
    __half2 rows[8][kStripWidth / 2 + 4];
  };

  float4 sums[kStripWidth / 8] = {};  // 16 rows
  float total = 0;                    // of what this lane has stored

  __device__ Strip(Staging& staging, const Images<__half>& result, int64_t image, int top, int left,
                   int rows)
      : staging(staging), width(result.width) {
    const int x = left + lane % 16 * 2;
    row = lane / 16 * 4 - 8;
    to = result.image(image) + int64_t{top + int(row)} * width + x;
    first_rows = x < width ? rows : 0;
    second_rows = x + 1 < width ? rows : 0;
  }

  // Stores the upper 8 rows, through shared memory so that each leaves in one piece, and moves on.
  __device__ void retire() {
#pragma unroll
    for (int o = 0; o < kStripWidth / 8; ++o) {
      staging.rows[lane / 4][4 * o + lane % 4] = __floats2half2_rn(sums[o].x, sums[o].y);
      sums[o] = {sums[o].z, sums[o].w, 0, 0};
    }
    __syncwarp();
    __half2 pairs[4];
#pragma unroll
    for (int r = 0; r < 4; ++r) pairs[r] = staging.rows[lane / 16 * 4 + r][lane % 16];
    if (width % 2 == 0) {
#pragma unroll
      for (int r = 0; r < 4; ++r) {
        store_if(row + r < first_rows, reinterpret_cast<__half2*>(below(to, r, width)),
                 to_bits(pairs[r]));
      }
    } else {
#pragma unroll
      for (int r = 0; r < 4; ++r) {
        store_if(row + r < first_rows, below(to, r, width), to_bits(pairs[r].x));
        store_if(row + r < second_rows, below(to, r, width) + 1, to_bits(pairs[r].y));
      }
    }
#pragma unroll
    for (int r = 0; r < 4; ++r) {
      if (row + r < first_rows) total += __low2float(pairs[r]);
      if (row + r < second_rows) total += __high2float(pairs[r]);
    }
    row += 8;
    to = below(to, 8, width);
  }

 private:
  Staging& staging;
  const int width;
  const unsigned lane = threadIdx.x % kWarpSize;
  __half* to;
  unsigned row;                      // wraps round above the strip
  unsigned first_rows, second_rows;  // how many to store, in the lane's two columns
};

#ifdef BACK
#define MIN_BLOCKS (Backward ? BACK : FORW)
#else
#define MIN_BLOCKS (Backward ? (Up == 4 ? 2 : 3) : 5)
#endif
template <int Up, bool Backward, bool Separable>
__global__ void __launch_bounds__(kWarps* kWarpSize, MIN_BLOCKS * 4 / kWarps)
    fused_kernel(FilteredLrelu<__half> p, HalfSource x, HalfSource grad, TensorCorePlan plan,
                 const Bands* __restrict__ bands, float* job_sums) {
  constexpr int kRate = Backward ? Up : 2;  // of the reduction
  constexpr int kFine = (kStripWidth / 8 + 1) * kRate;
  using InputWindow = Window<Up, kFine, !Backward>;
  using GradWindow = Window<2, kFine, false>;
  __shared__ typename InputWindow::Ring input_rings[kWarps];
  __shared__ Strip::Staging staging[kWarps];

  // The shuffle tells the compiler that a warp's lanes stay together.
  const int warp = kWarps == 1 ? 0 : __shfl_sync(kFullWarp, threadIdx.x / kWarpSize, 0);
  const unsigned job = blockIdx.x * kWarps + warp, jobs = plan.strips * plan.chunks;
  const unsigned image = job / jobs;
  if (image >= p.result.count) return;
  const int top = job % jobs / plan.strips * plan.rows, left = job % plan.strips * kStripWidth;
  const int rows = min(plan.rows, p.result.height - top);

  const __half bias = p.bias_of(image);
  InputWindow inputs(input_rings[warp], x, image, top * kRate, left * kRate, bias);
  auto grads = [&] {
    if constexpr (Backward) {
      __shared__ typename GradWindow::Ring rings[kWarps];
      return GradWindow(rings[warp], grad, image, top * kRate, left * kRate, __float2half(-0.f));
    } else {
      return nullptr;
    }
  }();
  const Expander<Up> expand_input(bands->x);
  const Expander<2> expand_grad(bands->grad[0]);
  const Reducer<kRate> reduce(bands->result[0]);
  const int terms = Separable ? 1 : bands->terms;
  // Only the forward pass has the gain in its expansion.
  const Activation activation{__float2half2_rn(p.slope), __float2half2_rn(p.clamp)};
  const Derivative<Up> derivative(*bands, bias, p.slope, p.clamp / p.gain);

  Strip strip(staging[warp], p.result, image, top, left, rows);
#pragma unroll 1
  for (int y = -8; y < rows; y += 8) {
#pragma unroll
    for (int step = 0; step < kRate / 2; ++step) {
      uint2 pixels[InputWindow::kGroups], fine[kFine] = {};
      inputs.advance(pixels);
      if constexpr (Backward) {
        uint2 grad_pixels[GradWindow::kGroups];
        grads.advance(grad_pixels);
        if constexpr (Separable) {
          expand_grad(grad_pixels, fine);
        } else {
          // The smallest term comes first, so that rounding the partial sums costs little.
#pragma unroll 1
          for (int n = terms - 1; n >= 0; --n) Expander<2>{bands->grad[n]}(grad_pixels, fine);
        }
        derivative(pixels, fine);
      } else {
        expand_input(pixels, fine);
#pragma unroll
        for (int j = 0; j < kFine; ++j) fine[j] = {activation(fine[j].x), activation(fine[j].y)};
      }
      if constexpr (Backward || Separable) {
        reduce(fine, step, strip.sums);
      } else {
#pragma unroll 1
        for (int n = 0; n < terms; ++n) Reducer<2>{bands->result[n]}(fine, step, strip.sums);
      }
    }
    strip.retire();
  }
  if constexpr (Backward) {
    const float total = warp_sum(strip.total);
    if (threadIdx.x % kWarpSize == 0) job_sums[job] = total;
  }
}

}  // namespace

bool plan_tensor_cores(const FilteredLrelu<__half>& problem, TensorCorePlan& plan) {
  const Images<__half>& result = problem.result;
  plan.workspace_bytes = sizeof(Bands);
  plan.strips = ceil_div(result.width, kStripWidth);
  plan.chunks = ceil_div(result.height, kMaxJobRows);
  plan.rows = ceil_div(result.height, plan.chunks * 8) * 8;
  // Other gains would push the taps out of fp16's range.
  return is_fusable(problem, kReach) && problem.slope <= 1 && problem.gain >= 0x1p-4f &&
         problem.gain <= 0x1p4f && result.count * plan.strips * plan.chunks < INT32_MAX;
}

void filtered_lrelu_tensor_cores(const FilteredLrelu<__half>& problem, const TensorCorePlan& plan,
                                 void* workspace, float* sums, cudaStream_t stream) {
  HalfSource x(problem.x, problem.up, problem.reduction());
  HalfSource grad(problem.grad, problem.down.transposed(), problem.reduction());
  for (HalfSource* source : {&x, &grad}) {
    if (source->origin_x % 2 != 0) source->origin_x -= 1, source->phase_x += source->rate;
  }
  Bands* bands = static_cast<Bands*>(workspace);
  bands_kernel<<<1, kMaxTerms * kMaxTerms, 0, stream>>>(bands, x, grad, std::sqrt(problem.gain));
  const unsigned blocks = ceil_div(problem.result.count * plan.strips * plan.chunks, kWarps);
  with_constants(
      [&](auto by_four, auto backward, auto separable) {
        fused_kernel<by_four.value ? 4 : 2, backward.value, separable.value>
            <<<blocks, kWarps * kWarpSize, 0, stream>>>(problem, x, grad, plan, bands, sums);
      },
      x.rate == 4, problem.backward(), grad.filter.separable);
}

}  // namespace kernels::resampling
