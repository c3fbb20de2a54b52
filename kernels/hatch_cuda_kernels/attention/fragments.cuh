// The two matrix products of attention, for 16 x 16 pairs of tokens held in one warp's registers.
//
// Lane 4g + t holds tokens g and g + 8 (the two halves), and of each the 8 channels from 8t in
// every group of 32. A product's sum may take channels in any order, so these plain 16-byte loads
// serve as tensor core fragments and nothing passes through shared memory. Of a matrix of pairs,
// the lane holds its own two tokens against partners 2t, 2t + 1, 2t + 8 and 2t + 9.
//
// fp32 takes three TF32 products, which leaves an error near 1e-6. Turing has tensor cores for
// fp16 only: there, the other types do the same products with shuffles.
#pragma once

#include <kernels/ptx.cuh>

namespace kernels::attention {

constexpr int kTile = 16;
constexpr int kGroup = 32;

__device__ __forceinline__ int lane_token() { return threadIdx.x % kWarpSize / 4; }
__device__ __forceinline__ int lane_channel() { return threadIdx.x % 4 * 8; }
__device__ constexpr int partner_step(int i) { return i % 2 + i / 2 * 8; }
__device__ __forceinline__ int lane_partner(int i) { return threadIdx.x % 4 * 2 + partner_step(i); }

__device__ __forceinline__ int warp_index() {
  return __shfl_sync(kFullWarp, threadIdx.x / kWarpSize, 0);  // known to be uniform this way
}

// [half][partner]
using Pairs = float[2][4];

// [group][half][channel]
template <int Groups>
using Sums = float[Groups][2][8];

// 16 tokens as they lie in memory.
template <typename T, int Groups>
struct Tokens {
  static constexpr int kWords = 2 * sizeof(T);
  uint32_t words[Groups][2][kWords];
};

template <int Words>
__device__ __forceinline__ void load_words(uint32_t (&words)[Words], const void* from) {
  UNROLL for (int i = 0; i < Words; i += 4) {
    const uint4 part = __ldg(static_cast<const uint4*>(from) + i / 4);
    words[i] = part.x, words[i + 1] = part.y, words[i + 2] = part.z, words[i + 3] = part.w;
  }
}

template <typename T>
__device__ __forceinline__ uint32_t pack(float low, float high) {
  uint32_t word;
  const Vector<T, 2> pair = narrow<T, 2>({low, high});
  memcpy(&word, &pair, sizeof(word));
  return word;
}

template <typename T>
__device__ __forceinline__ float channel(const uint32_t (&words)[2 * sizeof(T)], int i) {
  Vector<T, 4 / sizeof(T)> items;
  memcpy(&items, &words[i * sizeof(T) / 4], sizeof(items));
  return widen(items[i % (4 / sizeof(T))]);
}

// The products of two words' 16-bit elements, summed.
template <typename T>
__device__ __forceinline__ float pair_dot(uint32_t a, uint32_t b) {
  return widen(from_bits<T>(a)) * widen(from_bits<T>(b)) +
         widen(from_bits<T>(a >> 16)) * widen(from_bits<T>(b >> 16));
}

// Transposes the 4 x 4 words of a token's four lanes. So a lane's 8 adjacent channels become two of
// every 8, as tensor cores have them, and back.
__device__ __forceinline__ void exchange_among_four(uint32_t (&words)[4]) {
  UNROLL for (int bit = 1; bit < 4; bit *= 2) {
    UNROLL for (int low = 0; low < 4; ++low) {
      if (low & bit) continue;
      uint32_t &a = words[low], &b = words[low + bit];
      const bool upper = threadIdx.x & bit;
      const uint32_t other = __shfl_xor_sync(kFullWarp, upper ? a : b, bit);
      a = upper ? other : a, b = upper ? b : other;
    }
  }
}

// The accumulators of one 16 x 8 product: two columns for each half.
struct Accumulators {
  float &a0, &a1, &b0, &b1;
};

// The layout of mma.m16n8k8 for TF32, in full precision and without tensor cores.
__device__ __forceinline__ void shuffled_mma(Accumulators c, const float (&a)[4], float b0,
                                             float b1) {
  const int row = lane_token() * 4, column = threadIdx.x % 4 * 8;
#pragma unroll 1
  for (int k = 0; k < 4; ++k) {
    UNROLL for (int i = 0; i < 2; ++i) {
      const float upper = __shfl_sync(kFullWarp, a[2 * i], row + k);
      const float lower = __shfl_sync(kFullWarp, a[2 * i + 1], row + k);
      const float left = __shfl_sync(kFullWarp, i ? b1 : b0, column + k);
      const float right = __shfl_sync(kFullWarp, i ? b1 : b0, column + 4 + k);
      c.a0 += upper * left, c.a1 += upper * right, c.b0 += lower * left, c.b1 += lower * right;
    }
  }
}

// What a tensor core loses by reading only the first 19 bits of an fp32.
__device__ __forceinline__ uint32_t tf32_remainder(uint32_t word) {
  return __float_as_uint(__uint_as_float(word) - __uint_as_float(word & 0xffffe000u));
}

#if __CUDA_ARCH__ >= 800
constexpr bool kAllTypesHaveTensorCores = true;
#else
constexpr bool kAllTypesHaveTensorCores = false;
#endif

// c += a b, with the operands of `mma`.
template <typename T>
__device__ __forceinline__ void multiply(Accumulators c, const uint32_t (&a)[4], uint32_t b0,
                                         uint32_t b1) {
  if constexpr (kAllTypesHaveTensorCores || std::is_same_v<T, __half>) {
    const uint4 left = {a[0], a[1], a[2], a[3]};
    float4 sums = {c.a0, c.a1, c.b0, c.b1};
    if constexpr (std::is_same_v<T, float>) {
      uint32_t rest[4];
      UNROLL for (int i = 0; i < 4; ++i) rest[i] = tf32_remainder(a[i]);
      sums = mma<T>({rest[0], rest[1], rest[2], rest[3]}, {b0, b1}, sums);
      sums = mma<T>(left, {tf32_remainder(b0), tf32_remainder(b1)}, sums);
    }
    sums = mma<T>(left, {b0, b1}, sums);
    c.a0 = sums.x, c.a1 = sums.y, c.b0 = sums.z, c.b1 = sums.w;
  } else {
    UNROLL for (int i = 0; i < 4 / int{sizeof(T)}; ++i) {
      const auto item = [i](uint32_t word) {
        return __uint_as_float(sizeof(T) == 4 ? word : i ? word & 0xffff0000u : word << 16);
      };
      shuffled_mma(c, {item(a[0]), item(a[1]), item(a[2]), item(a[3])}, item(b0), item(b1));
    }
  }
}

// pairs[own, partner] = <own, partner>
template <typename T, int Groups>
__device__ __forceinline__ void dot(Pairs& pairs, const Tokens<T, Groups>& own,
                                    const Tokens<T, Groups>& partners) {
  UNROLL for (int i = 0; i < 4; ++i) pairs[0][i] = pairs[1][i] = 0;
  UNROLL for (int group = 0; group < Groups; ++group) {
    const auto& a = own.words[group];
    UNROLL for (int k = 0; k < own.kWords; k += 2) {
      UNROLL for (int n = 0; n < 2; ++n) {
        const auto& b = partners.words[group][n];
        multiply<T>({pairs[0][2 * n], pairs[0][2 * n + 1], pairs[1][2 * n], pairs[1][2 * n + 1]},
                    {a[0][k], a[1][k], a[0][k + 1], a[1][k + 1]}, b[k], b[k + 1]);
      }
    }
  }
}

// 16 tokens that stay in memory, since they may have more channels than the registers hold.
template <typename T>
struct Pointers {
  const T* halves[2];
  int dim;

  // Channels beyond `dim` are zero.
  template <int Groups = 1>
  __device__ Tokens<T, Groups> groups(int first) const {
    Tokens<T, Groups> tokens = {};
    UNROLL for (int n = 0; n < 2 * Groups; ++n) {
      const int channel = first + n / 2 * kGroup + lane_channel();
      if (channel < dim) load_words(tokens.words[n / 2][n % 2], halves[n % 2] + channel);
    }
    return tokens;
  }
};

template <typename T>
__device__ __forceinline__ void dot(Pairs& pairs, const Pointers<T>& own,
                                    const Pointers<T>& partners) {
  UNROLL for (int i = 0; i < 4; ++i) pairs[0][i] = pairs[1][i] = 0;
  constexpr int kAtOnce = 4 / sizeof(T);  // groups
#pragma unroll 1
  for (int first = 0; first < own.dim; first += kAtOnce * kGroup) {
    Pairs part;  // summed apart, since tensor cores truncate as they add
    dot(part, own.template groups<kAtOnce>(first), partners.template groups<kAtOnce>(first));
    UNROLL for (int i = 0; i < 8; ++i) pairs[i / 4][i % 4] += part[i / 4][i % 4];
  }
}

// A lane's share of the dot product of one of its tokens with the same of `b`.
template <typename T, int Groups>
__device__ __forceinline__ float own_dot(const Tokens<T, Groups>& a, const Tokens<T, Groups>& b,
                                         int half) {
  float sum = 0;
  UNROLL for (int i = 0; i < 8 * Groups; ++i) {
    sum += channel<T>(a.words[i / 8][half], i % 8) * channel<T>(b.words[i / 8][half], i % 8);
  }
  return sum;
}

template <typename T>
__device__ __forceinline__ float own_dot(const Pointers<T>& a, const Pointers<T>& b, int half) {
  float sum = 0;
  for (int first = 0; first < a.dim; first += kGroup)
    sum += own_dot(a.groups(first), b.groups(first), half);
  return sum;
}

// Arranges tokens for accumulate().
template <typename T, int Groups>
__device__ __forceinline__ Tokens<T, Groups> summand(Tokens<T, Groups> tokens) {
  UNROLL for (int i = 0; i < 2 * Groups; ++i) {
    UNROLL for (uint32_t& word : tokens.words[i / 2][i % 2]) word = transpose(word);
  }
  return tokens;
}

// sums[own] += weights[own, partner] * partner, for 16-bit types. `a` holds the rounded weights:
// the first two partners of each half, and then the others.
template <typename T, int Groups>
__device__ __forceinline__ void accumulate(Sums<Groups>& sums, const uint32_t (&a)[4],
                                           const Tokens<T, Groups>& partners) {
  UNROLL for (int group = 0; group < Groups; ++group) {
    auto& c = sums[group];
    const auto& b = partners.words[group];
    UNROLL for (int n = 0; n < 4; ++n) {
      multiply<T>({c[0][2 * n], c[0][2 * n + 1], c[1][2 * n], c[1][2 * n + 1]}, a, b[0][n],
                  b[1][n]);
    }
  }
}

template <typename T, int Groups>
__device__ __forceinline__ void accumulate(Sums<Groups>& sums, const Pairs& weights,
                                           const Tokens<T, Groups>& partners) {
  uint32_t a[4];
  UNROLL for (int i = 0; i < 4; ++i) {
    a[i] = pack<T>(weights[i % 2][i / 2 * 2], weights[i % 2][i / 2 * 2 + 1]);
  }
  accumulate(sums, a, partners);
}

// fp32 has no transposing instruction, so the summed side is loaded in another pattern: of each of
// its four partners, a lane holds the 4 channels from 4g in every group.
template <int Groups>
struct TransposedTokens {
  uint32_t words[Groups][4][4];
};

template <int Groups>
__device__ __forceinline__ TransposedTokens<Groups> summand(TransposedTokens<Groups> tokens) {
  return tokens;
}

// Tensor cores truncate as they add, which would bias a long sum. So each row's terms are summed
// apart, and then added with rounding.
template <int Groups>
__device__ __forceinline__ void accumulate(Sums<Groups>& sums, const Pairs& weights,
                                           const TransposedTokens<Groups>& partners) {
  UNROLL for (int group = 0; group < Groups; ++group) {
    const auto& b = partners.words[group];
    UNROLL for (int n = 0; n < 4; ++n) {
      float c[4] = {};
      UNROLL for (int k = 0; k < 4; k += 2) {
        uint32_t a[4];
        UNROLL for (int i = 0; i < 4; ++i) a[i] = __float_as_uint(weights[i % 2][k + i / 2]);
        multiply<float>({c[0], c[1], c[2], c[3]}, a, b[k][n], b[k + 1][n]);
      }
      UNROLL for (int i = 0; i < 4; ++i) sums[group][i / 2][n + i % 2 * 4] += c[i];
    }
  }
}

}  // namespace kernels::attention
