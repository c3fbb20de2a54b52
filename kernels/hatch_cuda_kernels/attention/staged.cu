// Fused attention for the shape of all NAT models: 7 x 7 windows and 32 channels of 16 bits.
// Tensors:  as in fused.cu, whose keys_kernel completes the backward pass.
// Mapping:  see patch.cuh. A query's whole window is in registers, so softmax takes one pass.
// Numerics: as in fused.cu, but the backward pass has no need to read the rounded result.
// Speed:    bound by instruction issue and L2, through which a key passes 2.5 times.
#include <algorithm>

#include "patch.cuh"

namespace kernels::attention::staged {
namespace {

constexpr int kMaxImages = 16;
// As many as the registers of a multiprocessor allow.
constexpr int kResidentWarps = 16;

// A lane's share of its two queries' windows: [half][row][column].
using Slots = float[2][kWindow][2];

// Maps a tile's 8 x 16 keys onto Slots. No window holds both of two columns that are 8 apart, or
// both the first and the last row, so each such pair shares a slot. That halves the arithmetic.
template <typename T>
struct Windows {
  Rows<T> rows;
  int top;        // the tile's first row of keys
  bool lowered;   // whether the second half's window begins a row further down
  int offset[2];  // the vertical bias offset of that first row
  // Of the lane's two slots in a row: which stand for the later column, and for any key at all.
  bool far[2], used[2];
  uint32_t near_bits = 0;  // the opposite of `far`, as a mask of two 16-bit weights
  Vector<float, 2>* bias = reinterpret_cast<Vector<float, 2>*>(shared) + lane_index();

  // The whole block must call it, and pass a barrier before add_bias().
  __device__ Windows(const Attention<T>& args, const Patch& patch)
      : rows(patch.columns), top(args.problem.y.first_key(patch.y[0])) {
    lowered = args.problem.y.first_key(patch.y[1]) > top;
    const Span seen = args.problem.x.template partners<Side::kQuery>(patch.x);
    int columns[2];
    UNROLL for (int i = 0; i < 2; ++i) {
      offset[i] = top - patch.y[i] + kWindow - 1;
      const int near = patch.columns.begin + lane_partner(i);
      far[i] = near < seen.begin;
      columns[i] = near + 8 * far[i];
      used[i] = seen.holds(columns[i]);
      if (!far[i]) near_bits |= 0xffffu << 16 * i;
    }
#pragma unroll 2
    for (int down = patch.warp; down < kOffsets; down += patch.warps) {
      const int64_t middle = (int64_t{patch.head} * kOffsets + down) * kOffsets + kWindow - 1;
      Vector<float, 2> terms;
      UNROLL for (int i = 0; i < 2; ++i) {
        const int64_t entry = middle + columns[i] - patch.x;
        terms[i] = !used[i] ? -INFINITY : args.bias ? widen(args.bias[entry]) * kLog2E : 0;
      }
      bias[down * kWarpSize] = terms;
    }
  }

  __device__ int offset_of(int half, int row) const {
    return offset[half] + row + (half == 1 && row == 0 && lowered ? kWindow : 0);
  }

  // slots = <own, partner>, with the tile's partners from `at` in shared memory.
  __device__ void dot(Slots& slots, const Tokens<T, 1>& own, int at) const {
    UNROLL for (int row = 0; row <= kWindow; ++row) {
      Pairs pairs;
      attention::dot(pairs, own, rows.factor(at + row_bytes(row)));
      UNROLL for (int half = row == kWindow; half < 2; ++half) {
        UNROLL for (int i = 0; i < 2; ++i) {
          const float value = far[i] ? pairs[half][i + 2] : pairs[half][i];
          if (row < kWindow || lowered) slots[half][row % kWindow][i] = value;
        }
      }
    }
  }

  // slots = slots * scale + bias, and -inf outside the windows.
  __device__ void add_bias(Slots& slots, float scale) const {
    UNROLL for (int half = 0; half < 2; ++half) {
      UNROLL for (int row = 0; row < kWindow; ++row) {
        const auto terms = bias[offset_of(half, row) * kWarpSize];
        UNROLL for (int i = 0; i < 2; ++i) {
          float& slot = slots[half][row][i];
          slot = used[i] ? fmaf(slot, scale, terms[i]) : terms[i];
        }
      }
    }
  }

  // sums += weights * partner
  __device__ void accumulate(Sums<1>& sums, const Slots& weights, int at) const {
    const auto word = [&](int half, int row) {
      return pack<T>(weights[half][row][0], weights[half][row][1]);
    };
    UNROLL for (int row = 0; row <= kWindow; ++row) {
      const uint32_t upper = row < kWindow ? word(0, row) : 0;
      const uint32_t lower = row == (lowered ? 0 : kWindow) ? 0 : word(1, row % kWindow);
      attention::accumulate(
          sums, {upper & near_bits, lower & near_bits, upper & ~near_bits, lower & ~near_bits},
          rows.summand(at + row_bytes(row)));
    }
  }

  // The last row may be beyond the image unless it is needed.
  __device__ int row_bytes(int row) const {
    return (row < kWindow || lowered ? row : 0) * kRowBytes;
  }
};

template <typename Body>
__device__ __forceinline__ void for_each_slot(Body body) {
  UNROLL for (int row = 0; row < kWindow; ++row) {
    UNROLL for (int i = 0; i < 4; ++i) body(i / 2, row, i % 2);
  }
}

template <typename T>
__global__ void __launch_bounds__(kMaxWarps* kWarpSize, 2)
    forward_kernel(Forward<T> args, Plan plan) {
  const Patch patch(args.problem, plan);
  patch.stage(0, args);
  auto queries = patch.load(0, args.query);
  const Windows<T> windows(args, patch);
#pragma unroll 1
  for (int step = 0; step < patch.images; ++step) {
    const bool continues = step + 1 < patch.images;
    const int at = patch.row_at(step, windows.top);
    finish_copies();
    const auto own = patch.settled(queries);
    if (continues) {
      patch.stage(step + 1, args);
      queries = patch.load(step + 1, args.query);
    }
    Slots weights;
    windows.dot(weights, own, at);
    windows.add_bias(weights, args.scale * kLog2E);

    float top[2] = {-INFINITY, -INFINITY}, total[2] = {}, inverse[2];
    for_each_slot(
        [&](int half, int row, int i) { top[half] = fmaxf(top[half], weights[half][row][i]); });
    UNROLL for (float& value : top) value = warp_max<4>(value);
    for_each_slot([&](int half, int row, int i) {
      total[half] += weights[half][row][i] = power_of_two(weights[half][row][i] - top[half]);
    });
    Sums<1> out = {};
    windows.accumulate(out, weights, at + kValuesAt);
    UNROLL for (int half = 0; half < 2; ++half) {
      inverse[half] =
          finish_softmax(args, patch.token(step, half), patch.inside[half], top[half], total[half]);
    }
    patch.store(step, args.out, out, inverse);
  }
}

// Sums slots by the key's offset from the query. Each lane has its own cells for each vertical
// offset, so this needs no atomics, and repeats exactly.
struct BiasGradient {
  const Patch& patch;

  __device__ float2* tables() const {
    return reinterpret_cast<float2*>(shared + kTableBytes + 2 * patch.stage_bytes);
  }
  __device__ float2& cell(int down) const {
    return tables()[patch.warp * kTableCells + lane_index() + down * kWarpSize];
  }

  __device__ void clear() const {
    UNROLL for (int down = 0; down < kOffsets; ++down) cell(down) = {};
  }

  template <typename T>
  __device__ void add(const Slots& slots, const Windows<T>& windows) const {
    UNROLL for (int half = 0; half < 2; ++half) {
      if (!patch.inside[half]) continue;
      float2 sums[kWindow];
      UNROLL for (int row = 0; row < kWindow; ++row) sums[row] = cell(windows.offset_of(half, row));
      UNROLL for (int row = 0; row < kWindow; ++row) {
        const auto& terms = slots[half][row];
        cell(windows.offset_of(half, row)) = {sums[row].x + terms[0], sums[row].y + terms[1]};
      }
    }
  }

  // The whole block must call it.
  __device__ void write(const Problem& problem, float* part) const {
    constexpr int kEntries = kOffsets * kOffsets;
    __syncthreads();
    part += int64_t{patch.head} * kEntries;
    for (int entry = threadIdx.x; entry < kEntries; entry += blockDim.x) {
      const auto* row = reinterpret_cast<const float*>(tables() + entry / kOffsets * kWarpSize);
      float sum = 0;
#pragma unroll 1
      for (int column = 0; column < kTileWidth; ++column) {
        const int query = patch.left + column, key = query + entry % kOffsets - kWindow + 1;
        if (!problem.x.partners<Side::kQuery>(query).holds(key)) continue;
        const float* cells = row + 8 * column + (key - patch.columns.begin) % 8;
        UNROLL for (int warp = 0; warp < kMaxWarps; ++warp) {
          if (warp < patch.warps) sum += cells[2 * warp * kTableCells];
        }
      }
      part[entry] = sum;
    }
  }
};

template <typename T>
__global__ void __launch_bounds__(kMaxWarps* kWarpSize, 2)
    queries_kernel(Backward<T> args, Plan plan) {
  const Problem& problem = args.problem;
  const Patch patch(problem, plan);
  Tokens<T, 1> queries, grads;
  float log_sums[2];
  const auto load = [&](int step) {
    queries = patch.load(step, args.query), grads = patch.load(step, args.grad_out);
    UNROLL for (int half = 0; half < 2; ++half) {
      log_sums[half] = __ldg(args.log_sum + problem.index(patch.token(step, half)));
    }
  };
  patch.stage(0, args);
  load(0);
  const Windows<T> windows(args, patch);
  const BiasGradient grad_bias = {patch};
  if (args.grad_bias.parts) grad_bias.clear();
#pragma unroll 1
  for (int step = 0; step < patch.images; ++step) {
    const bool continues = step + 1 < patch.images;
    const int at = patch.row_at(step, windows.top);
    finish_copies();
    if (continues) patch.stage(step + 1, args);
    Statistics own[2] = {{log_sums[0] * kLog2E, 0}, {log_sums[1] * kLog2E, 0}};
    Slots weights, grad_logits;
    windows.dot(weights, patch.settled(queries), at);
    windows.add_bias(weights, args.scale * kLog2E);
    windows.dot(grad_logits, patch.settled(grads), at + kValuesAt);
    if (continues) load(step + 1);
    for_each_slot([&](int half, int row, int i) {
      weights[half][row][i] = power_of_two(weights[half][row][i] - own[half].log_sum);
      own[half].mean += weights[half][row][i] * grad_logits[half][row][i];
    });
    UNROLL for (Statistics& query : own) query.mean = warp_sum<4>(query.mean);
    for_each_slot([&](int half, int row, int i) {
      float& grad = grad_logits[half][row][i];
      grad = weights[half][row][i] * (grad - own[half].mean);
    });
    if (args.grad_bias.parts) grad_bias.add(grad_logits, windows);
    Sums<1> grad_query = {};
    windows.accumulate(grad_query, grad_logits, at);
    patch.store(step, args.grad_query, grad_query, {args.scale, args.scale});
    UNROLL for (int half = 0; half < 2; ++half) {
      if (patch.inside[half] && lane_channel() == 0) {
        reinterpret_cast<Statistics*>(args.scratch)[problem.index(patch.token(step, half))] =
            own[half];
      }
    }
  }
  if (args.grad_bias.parts) grad_bias.write(problem, args.grad_bias.part(patch.part));
}

template <typename Args>
void launch(void (*kernel)(Args, Plan), const Args& args, const Plan& plan, cudaStream_t stream) {
  allow_shared_bytes(kernel, plan.shared_bytes);
  const int blocks = plan.parts * args.problem.heads;
  kernel<<<args.problem.grid(blocks), plan.warps * kWarpSize, plan.shared_bytes, stream>>>(args,
                                                                                           plan);
}

}  // namespace

std::optional<Plan> plan(const Problem& problem, bool bias_gradient, Order order) {
  if (problem.dim != kDim || problem.y.window != kWindow || problem.x.window != kWindow ||
      problem.tokens() > INT32_MAX) {
    return {};
  }
  Plan plan = {};
  const int tiles = ceil_div(problem.y.length, 2);
  plan.order = order;
  plan.heads = problem.heads;
  plan.across = ceil_div(problem.x.length, kTileWidth);
  plan.down = ceil_div(tiles, kMaxWarps);
  plan.warps = ceil_div(tiles, plan.down.value);
  plan.stage_bytes = std::min(2 * plan.warps + kWindow - 1, problem.y.length) * kRowBytes;
  plan.shared_bytes = 2 * plan.stage_bytes + (bias_gradient ? 1 + plan.warps : 1) * kTableBytes;
  if (plan.shared_bytes > max_shared_bytes()) return {};

  // A block's start costs about as much as an image, and a last wave as much as a full one.
  const int room =
      device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / plan.shared_bytes;
  const int wave = multiprocessors() * std::min(room, kResidentWarps / plan.warps);
  const int64_t patches = int64_t{plan.across.value} * plan.down.value;
  int64_t least = INT64_MAX;
  for (int images = 1; images <= std::min<int64_t>(problem.batch, kMaxImages); ++images) {
    const int64_t parts = patches * ceil_div(problem.batch, images);
    const int64_t cost = ceil_div(parts * problem.heads * problem.phases(), wave) * (images + 1);
    if (cost < least) least = cost, plan.images = images, plan.parts = parts;
  }
  return plan;
}

template <typename T>
void forward(const Forward<T>& args, const Plan& plan, cudaStream_t stream) {
  launch(forward_kernel<T>, args, plan, stream);
}

template <typename T>
void backward_queries(const Backward<T>& args, const Plan& plan, cudaStream_t stream) {
  launch(queries_kernel<T>, args, plan, stream);
}

#define INSTANTIATE(T)                                                 \
  template void forward(const Forward<T>&, const Plan&, cudaStream_t); \
  template void backward_queries(const Backward<T>&, const Plan&, cudaStream_t);
INSTANTIATE(__half)
INSTANTIATE(__nv_bfloat16)

}  // namespace kernels::attention::staged
