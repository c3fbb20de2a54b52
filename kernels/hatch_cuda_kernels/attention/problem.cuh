// The geometry of neighbourhood attention, and the arguments of its kernels. One dimension is the
// case of an image with one row and a window one row high.
//
// With dilation, the tokens that share their position modulo it are a phase, which is an image of
// its own. Kernels see only that image, and the grid's y and z choose it.
#pragma once

#include <kernels/ptx.cuh>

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

  // Those of `count` tokens from `first`, as far as the axis goes.
  template <Side Own>
  __device__ Span partners(int first, int count) const {
    return {partners<Own>(first).begin, partners<Own>(min(first + count, length) - 1).end};
  }
};

// a * b for a, b >= 0, in one instruction.
__device__ __forceinline__ int64_t wide_product(unsigned a, unsigned b) { return uint64_t{a} * b; }

struct Token {
  int64_t batch;
  int head, y, x;
};

// A [batch, heads, y, x, channels] tensor whose channels are adjacent. Strides count elements; the
// spatial ones are narrow so that a step in the inner loops is one instruction.
template <typename T>
struct View {
  T* data;
  int64_t batch, head;
  int y, x;
  int phase_y, phase_x;

  __device__ T* operator[](const Token& token) const {
    T* phase = data + (wide_product(blockIdx.y, phase_y) + wide_product(blockIdx.z, phase_x));
    T* image = opaque(phase + (token.batch * batch + unsigned(token.head) * head));
    return image + (wide_product(token.y, y) + wide_product(token.x, x));
  }
};

// The phases along one axis that a launch takes.
struct Phases {
  int first, count, dilation;
};

struct Problem {
  int64_t batch;
  int heads;
  Axis y, x;
  int dim;
  Phases phases_y, phases_x;
  int whole_width, whole_size;  // of the image with all its phases
  bool has_tables = false;      // for a bias or its gradient
  bool is_direct = false;       // for all problems of a call, since the layout depends on it

  int64_t phases() const { return int64_t{phases_y.count} * phases_x.count; }
  dim3 grid(unsigned blocks) const { return dim3(blocks, phases_y.count, phases_x.count); }

  // Takes the strides of the whole tensor.
  template <typename T>
  __host__ __device__ View<T> view(T* data, int64_t batch, int64_t head, int row,
                                   int column) const {
    data += int64_t{phases_y.first} * row + int64_t{phases_x.first} * column;
    return {data, batch, head, row * phases_y.dilation, column * phases_x.dilation, row, column};
  }

  // Of one phase.
  __host__ __device__ int64_t tokens() const { return batch * heads * y.length * x.length; }
  __host__ __device__ int slots() const { return y.window * x.window; }
  __host__ __device__ int bias_entries() const { return y.offsets() * x.offsets(); }

  // Where `token` stands in a whole, contiguous [batch, heads, y, x].
  __device__ int64_t index(const Token& token) const {
    const uint64_t image = token.batch * unsigned(heads) + unsigned(token.head);
    const unsigned row = token.y * phases_y.dilation + (phases_y.first + blockIdx.y);
    const unsigned column = token.x * phases_x.dilation + (phases_x.first + blockIdx.z);
    return image * unsigned(whole_size) + (row * whole_width + column);
  }
  __device__ int slot(const Token& query, const Token& key) const {
    return (key.y - y.first_key(query.y)) * x.window + key.x - x.first_key(query.x);
  }
  __device__ int bias_entry(const Token& query, const Token& key) const {
    return (key.y - query.y + y.window - 1) * x.offsets() + key.x - query.x + x.window - 1;
  }
};

// The gradient of the bias. A kernel on the queries' side writes it in parts, and the kernel on the
// keys' side that follows sums them, which saves a launch. All zero if it is not wanted.
template <typename T>
struct BiasParts {
  Acc<T>* parts;  // [count, size]
  int64_t count;
  int64_t size;   // heads * bias entries
  int64_t first;  // of this launch's parts
  int each;       // parts of a phase
  T* total;       // null until the last launch

  __device__ Acc<T>* part(int index) const {
    return parts + (first + wide_product(blockIdx.y * gridDim.z + blockIdx.z, each) + index) * size;
  }

  // The whole grid must call it. A warp takes an entry.
  __device__ void sum() const {
    if (!total || blockIdx.y || blockIdx.z) return;
    const unsigned warps = blockDim.x / kWarpSize;
    for (int64_t i = wide_product(blockIdx.x, warps) + threadIdx.x / kWarpSize; i < size;
         i += wide_product(gridDim.x, warps)) {
      Acc<T> sum = 0;
#pragma unroll 8
      for (int part = threadIdx.x % kWarpSize; part < count; part += kWarpSize) {
        sum += parts[part * size + i];
      }
      sum = warp_sum(sum);
      if (threadIdx.x % kWarpSize == 0) total[i] = static_cast<T>(sum);
    }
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
  BiasParts<T> grad_bias;  // `weights` summed by the key's offset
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
  Acc<T>* scratch;  // two values for each query; if `is_direct`, for each of its slots
  BiasParts<T> grad_bias;
};

}  // namespace kernels::attention
