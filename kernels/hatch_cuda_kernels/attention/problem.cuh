// The geometry of neighbourhood attention, and the arguments of its kernels. One dimension is the
// case of an image with one row and a window one row high.
#pragma once

#include <kernels/common.cuh>

namespace kernels::attention {

// Which tokens a kernel's threads own and write. They read the tokens on the other side.
enum class Side { kQuery, kKey };

struct Span {
  int begin, end;

  __device__ bool holds(int i) const { return begin <= i && i < end; }
};

struct Axis {
  int length, window;

  __host__ __device__ int offsets() const { return 2 * window - 1; }
  __device__ int first_key(int query) const {
    return min(max(query - window / 2, 0), length - window);
  }

  // The keys that query i sees, or the queries that see key i.
  template <Side Own>
  __device__ Span partners(int i) const {
    if constexpr (Own == Side::kQuery) {
      return {first_key(i), first_key(i) + window};
    } else {
      return {i < window ? 0 : i - window / 2, i >= length - window ? length : i + window / 2 + 1};
    }
  }
};

struct Token {
  int64_t batch;
  int head, y, x;
};

struct Problem {
  int64_t batch;
  int heads;
  Axis y, x;
  int dim;

  __host__ __device__ int64_t tokens() const { return batch * heads * y.length * x.length; }
  __host__ __device__ int slots() const { return y.window * x.window; }
  __host__ __device__ int bias_entries() const { return y.offsets() * x.offsets(); }

  // Where `token` stands in a contiguous [batch, heads, y, x].
  __device__ int64_t index(const Token& token) const {
    return ((token.batch * heads + token.head) * y.length + token.y) * x.length + token.x;
  }
  __device__ int slot(const Token& query, const Token& key) const {
    return (key.y - y.first_key(query.y)) * x.window + key.x - x.first_key(query.x);
  }
  __device__ int bias_entry(const Token& query, const Token& key) const {
    return (key.y - query.y + y.window - 1) * x.offsets() + key.x - query.x + x.window - 1;
  }
};

// A [batch, heads, y, x, channels] tensor whose channels are adjacent. Strides count elements; the
// spatial ones are narrow so that a step in the inner loops is one instruction.
template <typename T>
struct View {
  T* data;
  int64_t batch, head;
  int y, x;

  __device__ T* operator[](const Token& token) const {
    return data + token.batch * batch + token.head * head + int64_t{token.y} * y +
           int64_t{token.x} * x;
  }
};

// out[query, slot] = <queries[query], keys[key]> + bias. `out` is contiguous; `bias` may be null.
template <typename T>
struct Scores {
  Problem problem;
  View<const T> queries, keys;
  const T* bias;
  T* out;
};

// out[own] = sum over its partners of weights[query, slot] * source[partner].
template <typename T>
struct Mix {
  Problem problem;
  View<const T> weights, source;
  View<T> out;
  // [parts, heads, bias entries]: `weights` summed by the key's offset. Queries' side only, or null.
  Acc<T>* bias_parts;
};

template <typename T>
struct Attention {
  Problem problem;
  View<const T> query, key, value;
  const T* bias;  // or null
  Acc<T> scale;
};

template <typename T>
struct Forward : Attention<T> {
  View<T> out;
  Acc<T>* log_sum;  // of the exponentials of each query's logits; contiguous
};

template <typename T>
struct Backward : Attention<T> {
  View<const T> out, grad_out;
  const Acc<T>* log_sum;
  View<T> grad_query, grad_key, grad_value;
  Acc<T>* scratch;     // two values for each query
  Acc<T>* bias_parts;  // as in Mix
};

}  // namespace kernels::attention
