// How the direct kernels walk an image.
//
// A crew of neighbouring lanes owns a token, and shares out its channels. It visits the
// token's partners a row at a time, through L1. A block's tokens form a patch of kBand rows, so
// that they have most partners in common.
//
// Large windows need so much shared memory that a crew may have more lanes than a narrow token has
// vectors. The crew then splits into shifts, which share out the window's rows. Each then has a
// lane for every vector, so the loops over channels make one pass.
#pragma once

#include "launch.cuh"

namespace kernels::attention::direct {

constexpr int kThreads = 256, kBand = 4;

// A block takes `rounds` batches of consecutive tokens of one head.
struct Plan {
  int lane_bits;   // the logarithm of a crew's size
  int shift_bits;  // that of a shift's
  int rounds, parts;
  int room;         // values in shared memory for each crew
  unsigned tokens;  // of a head
  Divisor heads, image, band, last_rows;
};

template <int V, typename T>
__device__ __forceinline__ void store_vector(T* to, const float (&values)[V]) {
  if constexpr (V == kVectorWidth<T>) store_whole(to, narrow<T>(values));
  else store(to, narrow<T>(values));
}

// The token `count` places along a row, in one instruction.
template <typename T>
__device__ __forceinline__ const T* after(const T* token, unsigned count, unsigned stride) {
  return reinterpret_cast<const T*>(reinterpret_cast<const char*>(token) +
                                    wide_product(count * sizeof(T), stride));
}

template <typename T>
__device__ __forceinline__ Vector<float, 1> load_weights(const T* from) {
  return {widen(__ldg(from))};
}

__device__ __forceinline__ Vector<float, 2> load_weights(const float2* from) {
  return load_whole<2>(&from->x);
}

// A lane takes V channels at a time. Windows are Width wide.
template <typename T, int V, int Width>
struct Crew {
  static constexpr bool kHasShifts = Width >= 7;

  const Problem& problem;
  const Plan& plan;
  int size, lane;
  Token token;
  bool exists;  // if not, the crew repeats the last token, and must write nothing

  __device__ Crew(const Problem& problem, const Plan& plan, int round)
      : problem(problem), plan(plan), size(1 << plan.lane_bits), lane(threadIdx.x & size - 1) {
    const unsigned batch = plan.heads.quotient(blockIdx.x) * plan.rounds + round;
    const unsigned wanted = batch * (kThreads >> plan.lane_bits) + (threadIdx.x >> plan.lane_bits);
    const unsigned index = min(wanted, plan.tokens - 1), in_image = plan.image.remainder(index);
    const int top = plan.band.quotient(in_image) * kBand, in_band = plan.band.remainder(in_image);
    const bool is_whole = top + kBand <= problem.y.length;
    exists = wanted < plan.tokens;
    token = {plan.image.quotient(index), int(plan.heads.remainder(blockIdx.x)),
             top + (is_whole ? in_band % kBand : int(plan.last_rows.remainder(in_band))),
             is_whole ? in_band / kBand : int(plan.last_rows.quotient(in_band))};
  }

  __device__ Token at(int y, int x) const { return {token.batch, token.head, y, x}; }
  __device__ Token first_key() const {
    return at(problem.y.first_key(token.y), problem.x.first_key(token.x));
  }

  __device__ int shift_size() const { return kHasShifts ? 1 << plan.shift_bits : size; }
  __device__ int shifts() const { return kHasShifts ? size >> plan.shift_bits : 1; }
  __device__ int shift() const { return kHasShifts ? lane >> plan.shift_bits : 0; }
  __device__ int lane_in_shift() const { return kHasShifts ? lane & shift_size() - 1 : lane; }

  // Starts the token on its way, since the loops below have few loads in flight.
  __device__ void expect(const View<const T>& view) const {
    const int channel = lane * (64 / sizeof(T));
    if (channel < problem.dim) prefetch(view[token] + channel);
  }

  // Combines the lanes whose numbers differ by `first` up to below `end`, both powers of two.
  // The whole warp must call it.
  template <int N, typename Combine>
  __device__ static void reduce(float (&values)[N], int first, int end, Combine combine) {
#pragma unroll 1
    for (int step = end / 2; step >= first; step /= 2) {
      UNROLL for (float& value : values) value =
          combine(value, __shfl_xor_sync(kFullWarp, value, step));
    }
  }

  template <int N>
  __device__ static void add_up(float (&values)[N], int first, int end) {
    reduce(values, first, end, [](float a, float b) { return a + b; });
  }

  // Calls `body(slot, entry)` for the lane's share of a query's window, with the entry of the bias.
  template <typename Body>
  __device__ void for_each_slot(Body body) const {
    const int first = problem.bias_entry(token, first_key()), slots = problem.y.window * Width;
#pragma unroll 1
    for (unsigned slot = lane; slot < slots; slot += size) {
      body(slot, first + slot + slot / Width * (Width - 1));
    }
  }

  // out[slot] = <queries[token], keys[key]>. The whole warp must call it.
  __device__ void dot(const View<const T>& queries, const View<const T>& keys, float* out) const {
    const T *const query = queries[token], *const corner = keys[first_key()];
#pragma unroll 1
    for (int top = 0; top < problem.y.window; top += shifts()) {
      const int y = top + shift();
      const unsigned end = y < problem.y.window ? problem.dim : 0;
      const T* const row = after(corner, y, keys.y);
      float sums[Width] = {};
#pragma unroll 1
      for (unsigned channel = lane_in_shift() * V; channel < end; channel += size * V) {
        const Vector<T, V> own = load_whole<V>(query + channel);
        const T* const first = opaque(row + channel);
        UNROLL for (int x = 0; x < Width; ++x) {
          const Vector<T, V> key = load_whole<V>(after(first, x, keys.x));
          UNROLL for (int i = 0; i < V; ++i) sums[x] += widen(own[i]) * widen(key[i]);
        }
      }
      add_up(sums, 1, shift_size());
      if (lane_in_shift() == 0 && end) memcpy(out + y * Width, sums, sizeof(sums));
    }
    __syncwarp();
  }

  // out[token] = factor * the sum of weights[slot] * source[key]. The whole warp must call it.
  __device__ void mix_keys(const View<const T>& source, const View<T>& out, const float* weights,
                           float factor) const {
    __syncwarp();
    const T* const corner = after(source[first_key()], shift(), source.y);
    T* const to = out[token];
#pragma unroll 1
    for (unsigned first = 0; first < problem.dim; first += size * V) {
      const unsigned channel = first + lane_in_shift() * V;
      const int rows = exists && channel < problem.dim ? problem.y.window : 0;
      float sums[V] = {};
      const T* row = corner + channel;
#pragma unroll 1
      for (int y = shift(); y < rows; y += shifts(), row = after(row, shifts(), source.y)) {
        UNROLL for (int x = 0; x < Width; ++x) {
          const Vector<T, V> key = load_whole<V>(after(row, x, source.x));
          UNROLL for (int i = 0; i < V; ++i) sums[i] += weights[y * Width + x] * widen(key[i]);
        }
      }
      if constexpr (kHasShifts) add_up(sums, shift_size(), size);
      UNROLL for (float& sum : sums) sum *= factor;
      if (rows && shift() == 0) store_vector(to + channel, sums);
    }
  }

  // For a key: outs[n][token] = the sum of weights[query, slot][n] * sources[n][query].
  template <typename Weight, int N>
  __device__ void mix_queries(const View<const Weight>& weights, const View<const T> (&sources)[N],
                              const View<T> (&outs)[N]) const {
    constexpr int kAtOnce = Width <= 7 ? Width : (Width + 1) / 2;
    if (!exists) return;
    const Span rows = problem.y.partners<Side::kKey>(token.y);
    const Span columns = problem.x.partners<Side::kKey>(token.x);
#pragma unroll 1
    for (unsigned channel = lane * V; channel < problem.dim; channel += size * V) {
      float sums[N][V] = {};
      // Near a border, a key has more than Width queries in a row, or fewer.
#pragma unroll 1
      for (int left = columns.begin; left < columns.end; left += kAtOnce) {
        const int last = min(columns.end - left, kAtOnce) - 1;
        const Weight* stored = weights[at(rows.begin, left)] + token.x;
        const T* row[N];
        UNROLL for (int n = 0; n < N; ++n) row[n] = sources[n][at(rows.begin, left)] + channel;
#pragma unroll 1
        for (int y = rows.begin; y < rows.end; ++y, stored += weights.y) {
          const Weight* const slots = stored + (token.y - problem.y.first_key(y)) * Width;
          UNROLL for (int x = 0; x < kAtOnce; ++x) {
            const int column = min(x, last);
            const Vector<float, N> weight =
                load_weights(after(slots, column, weights.x) - problem.x.first_key(left + column));
            UNROLL for (int n = 0; n < N; ++n) {
              const Vector<T, V> query = load_whole<V>(after(row[n], column, sources[n].x));
              const float factor = x <= last ? weight[n] : 0;
              UNROLL for (int i = 0; i < V; ++i) sums[n][i] += factor * widen(query[i]);
            }
          }
          UNROLL for (int n = 0; n < N; ++n) row[n] += sources[n].y;
        }
      }
      UNROLL for (int n = 0; n < N; ++n) store_vector(outs[n][token] + channel, sums[n]);
    }
  }
};

// Calls `body(crew)` for each of the block's rounds.
template <typename T, int V, int Width, typename Body>
__device__ __forceinline__ void for_each_token(const Problem& problem, const Plan& plan,
                                               Body body) {
#pragma unroll 1
  for (int round = 0; round < plan.rounds; ++round) {
    __syncwarp();
    body(Crew<T, V, Width>(problem, plan, round));
  }
}

}  // namespace kernels::attention::direct
