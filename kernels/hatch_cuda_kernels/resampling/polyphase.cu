// The general kernel of upfirdn2d, and of either pass of filtered_lrelu.
// Tensors:  fp16, bf16 or fp32; contiguous or channels-last, with any alignment.
// Mapping:  see polyphase.cuh. A block fills its tables once, and then takes many tiles.
// Numerics: computed in fp32 and rounded once on store. Taps are padded with zeros, which can carry
//           a NaN or an infinity a few pixels further than the filter reaches.
// Speed:    bound by instruction issue, about half of it multiply-adds.
#include <algorithm>

#include "access.cuh"
#include "polyphase.cuh"

namespace kernels::resampling::polyphase {
namespace {

extern __shared__ __align__(16) float shared[];

template <typename Entry>
__device__ __forceinline__ Entry* table_at(int place) {
  return reinterpret_cast<Entry*>(shared + place);
}

__device__ __forceinline__ float* bytes_after(float* pointer, int bytes) {
  return reinterpret_cast<float*>(reinterpret_cast<char*>(pointer) + bytes);
}

// The whole block must call the next three.
__device__ void fill_terms(const Pass& pass) {
  const Phases &along = pass.along, &across = pass.across;
  const auto column = [&](int term) { return term / (pass.residues * pass.chunks); };
  const auto row = [&](int term) {
    return term % pass.residues + term / pass.residues % pass.chunks * pass.length * along.step;
  };
  const auto start = [&](int term) {
    return row(term) * pass.from_along + pass.from.place(column(term)) * pass.from_across;
  };
  const auto tap = [](const Phases& axis, int phase, int pixel) {
    return (axis.rest + phase * axis.down) % axis.up + (axis.taps - 1 - pixel) * axis.up;
  };
  const int count = along.count.value * across.count.value * pass.terms * kMaxTermLength;
  for (int i = threadIdx.x; i < count; i += blockDim.x) {
    const int slot = i % kMaxTermLength, n = i / kMaxTermLength % pass.terms;
    const int pair = i / kMaxTermLength / pass.terms;
    Term& term = table_at<Term>(pass.term_table + pair * pass.term_pitch)[n];
    term.taps[slot] =
        pass.gain *
        pass.filter.at(tap(along, along.count.remainder(pair), row(n) + slot * along.step),
                       tap(across, along.count.quotient(pair), column(n)));
    if (slot == 0) term.to_next = (start(n + 1) - start(n)) * int{sizeof(float)};
  }
}

__device__ void fill_items(const Pass& pass, const Plan& plan, bool is_last) {
  const Phases &along = pass.along, &across = pass.across;
  for (int i = threadIdx.x; i < pass.items; i += blockDim.x) {
    const int group = pass.lines.quotient(i), element = pass.lines.remainder(i);
    const int line = plan.depth.quotient(element), channel = plan.depth.remainder(element);
    const int phase = along.count.remainder(group), row = phase + (group - phase) * plan.run;
    const int pair = across.count.remainder(line) * along.count.value + phase;
    const int pixels =
        along.first(row) * pass.from_along + pass.from.place(across.first(line)) * pass.from_across;
    const int to = is_last
                       ? line * kMaxDepth
                       : pass.to.start + row * pass.to_along + pass.to.place(line) * pass.to_across;
    table_at<Item>(pass.item_table)[i] = {uint16_t(pass.from.start + pixels + channel),
                                          uint16_t(pass.term_table + pair * pass.term_pitch),
                                          uint16_t(to + channel), uint16_t(row)};
  }
}

__device__ void fill_pieces(const Copy& copy, const Plan& plan) {
  for (int i = threadIdx.x; i < copy.items; i += blockDim.x) {
    const int row = copy.elements.quotient(i) * copy.item_rows,
              element = copy.elements.remainder(i);
    const int column = plan.depth.quotient(element), channel = plan.depth.remainder(element);
    const int to =
        copy.to.start + row * copy.to.pitch + copy.to.place(column) * plan.depth.value + channel;
    table_at<Piece>(copy.table)[i] = {uint16_t(to), uint16_t(column), uint16_t(channel),
                                      uint16_t(row)};
  }
}

struct Tile {
  unsigned image, row, column;
  int channel;

  __device__ Tile(const Plan& plan, unsigned index) {
    channel = plan.slices.remainder(index) * plan.depth.value;
    index = plan.slices.quotient(index);
    column = plan.across.remainder(index);
    index = plan.across.quotient(index);
    row = plan.down.remainder(index), image = plan.down.quotient(index);
  }
};

// Pixels outside the image are read as minus the bias, which fp32 cancels exactly.
template <typename T>
__device__ __forceinline__ void copy_in(const Copy& copy, const Tile& tile, const T* image,
                                        int height, int width, int depth, T bias) {
  const int top = copy.top + tile.row * copy.step_y, left = copy.left + tile.column * copy.step_x;
  const unsigned pitch = width * depth;
  const T* corner = opaque(image + (int64_t{top} * width + left) * depth + tile.channel);
  const unsigned border = to_bits(bias) ^ 1u << (8 * sizeof(T) - 1);
  const float shift = widen(bias);
  for (int i = threadIdx.x; i < copy.items; i += blockDim.x) {
    const Piece piece = table_at<Piece>(copy.table)[i];
    const int count = min(copy.item_rows, copy.rows - piece.row), first = top + piece.row;
    const bool exists =
        unsigned(left + piece.column) < unsigned(width) && tile.channel + piece.channel < depth;
    const int begin = min(max(-first, 0), count);
    const int end = exists ? min(max(height - first, begin), count) : begin;
    const unsigned real_rows = (1u << end) - (1u << begin);

    const T* from =
        below(corner + unsigned(piece.column * depth + piece.channel), piece.row, pitch);
    unsigned values[kMaxCopyRows];
    UNROLL for (int group = 0; group < kMaxCopyRows; group += 4) {
      if (group >= copy.item_rows) break;
      UNROLL for (int r = group; r < group + 4; ++r, from = below(from, 1, pitch)) {
        values[r] = load_if(real_rows & 1 << r, from, border);
      }
    }
    float* to = shared + piece.to;
    UNROLL for (int group = 0; group < kMaxCopyRows; group += 4) {
      if (group >= count) break;
      UNROLL for (int r = group; r < group + 4; ++r) {
        to[r * copy.to.pitch] = widen(from_bits<T>(values[r])) + shift;
      }
    }
  }
}

template <int Length, int Run>
__device__ __forceinline__ void add_terms(float (&sums)[Run], const Pass& pass, const Item& item) {
  const Term* term = table_at<Term>(item.terms);
  float* from = shared + item.pixels;
#pragma unroll 1
  for (int n = pass.terms; n > 0; --n, ++term) {
    const Vector<float> taps[] = {load<4>(term->taps), load<4>(term->taps + (Length > 4 ? 4 : 0))};
    UNROLL for (int i = 0; i < Run + Length - 1; ++i) {
      const float pixel = *bytes_after(from, i * pass.pixel_bytes);
      UNROLL for (int k = 0; k < Length; ++k) {
        if (i >= k && i - k < Run) sums[i - k] += pixel * taps[k / 4][k % 4];
      }
    }
    from = bytes_after(from, term->to_next);
  }
}

// Calls `body` with `value` as a std::integral_constant. It is at least 1 and at most Most.
template <int Most, typename Body>
__device__ __forceinline__ void with_length(int value, Body body) {
  if constexpr (Most > 1) {
    if (value < Most) return with_length<Most - 1>(value, body);
  }
  body(std::integral_constant<int, Most>{});
}

// The activation's gain is in the taps, except for the derivative: it jumps, so t must be exact.
template <typename T, int Run, int Length>
__device__ __forceinline__ void run_pass(const Pass& pass, const Plan& plan, const Tile& tile,
                                         const FilteredLrelu<T>& p, bool is_last) {
  const int top = tile.row * plan.height, left = tile.column * plan.width, depth = p.result.depth;
  const unsigned pitch = p.result.width * depth;
  T* corner = nullptr;
  if (is_last)
    corner = opaque(below(p.result.image(tile.image), top, pitch) + (left * depth + tile.channel));
  for (int i = threadIdx.x; i < pass.items; i += blockDim.x) {
    const Item item = table_at<Item>(pass.item_table)[i];
    float sums[Run] = {};
    add_terms<Length>(sums, pass, item);
    if (pass.action == Action::kActivate) {
      UNROLL for (float& sum : sums) sum = clip(sum > 0 ? sum : sum * p.slope, p.clamp);
    } else if (pass.action == Action::kDerive) {
      UNROLL for (float& sum : sums) {
        const float slope = sum > 0 ? 1 : p.slope;
        sum = fabsf(sum * slope * p.gain) > p.clamp ? 0 : slope;
      }
    }
    if (is_last) {
      const int line = item.to / kMaxDepth, channel = item.to % kMaxDepth,
                step = pass.along.count.value;
      if (left + line >= p.result.width || tile.channel + channel >= depth) continue;
      const int room = min(plan.height, p.result.height - top) - item.row;
      T* to = below(corner + unsigned(line * depth + channel), item.row, pitch);
      UNROLL for (int r = 0; r < Run; ++r, to = below(to, step, pitch)) {
        store_if(r * step < room, to, round_to_bits<T>(sums[r]));
      }
      continue;
    }
    const auto to = [&](int r) { return bytes_after(shared + item.to, r * pass.result_bytes); };
    if (pass.action == Action::kMultiply) {
      UNROLL for (int r = 0; r < Run; ++r) sums[r] *= *to(r);
    }
    UNROLL for (int r = 0; r < Run; ++r) * to(r) = sums[r];
  }
}

// upfirdn2d uses only the images of `p`.
template <typename T, int Run>
__global__ void __launch_bounds__(kMaxThreads, 2)
    polyphase_kernel(const __grid_constant__ FilteredLrelu<T> p,
                     const __grid_constant__ Plan plan) {
#pragma unroll 1
  for (int n = 0; n < plan.count; ++n) {
    const Pass& pass = plan.passes[n];
    fill_terms(pass), fill_items(pass, plan, n + 1 == plan.count), fill_pieces(pass.copy, plan);
  }
  for (unsigned index = blockIdx.x; index < plan.tiles; index += gridDim.x) {
    const Tile tile(plan, index);
#pragma unroll 1
    for (int n = 0; n < plan.count; ++n) {
      const Pass& pass = plan.passes[n];
      if (pass.input != Input::kNone) {
        const bool is_x = pass.input == Input::kX;
        const T bias = is_x && p.bias ? p.bias[tile.image % unsigned(p.channels)] : T(0.f);
        const Images<const T>& images = is_x ? p.x : p.grad;
        copy_in(pass.copy, tile, images.image(tile.image), images.height, images.width,
                images.depth, bias);
        __syncthreads();
      }
      with_length<kMaxTermLength>(pass.length, [&](auto length) {
        run_pass<T, Run, length.value>(pass, plan, tile, p, n + 1 == plan.count);
      });
      __syncthreads();
    }
  }
}

template <typename T>
bool launch(const FilteredLrelu<T>& p, Job job, cudaStream_t stream) {
  // A few rows of an image must be within reach of a 32-bit offset.
  const int64_t widest = std::max({p.x.width, p.grad.width, p.result.width}) * p.result.depth;
  if (widest >= 1 << 26) return false;
  job.result = {nullptr, p.result.count, p.result.height, p.result.width, p.result.depth};
  job.element_bytes = sizeof(T);
  const std::optional<Plan> found = plan(job);
  if (!found) return false;
  const auto kernel = found->run == 8 ? polyphase_kernel<T, 8> : polyphase_kernel<T, 16>;
  allow_shared_bytes(kernel, found->shared_bytes);
  kernel<<<found->blocks, found->threads, found->shared_bytes, stream>>>(p, *found);
  return true;
}

}  // namespace

template <typename T>
bool upfirdn2d(Images<const T> x, Images<T> y, const Resampling<float>& resampling,
               cudaStream_t stream) {
  return launch(FilteredLrelu<T>{x, {}, y}, {{{Input::kX, resampling, Action::kKeep}}, 1}, stream);
}

template <typename T>
bool filtered_lrelu(const FilteredLrelu<T>& p, cudaStream_t stream) {
  const auto with_gain = [&](Resampling<float> resampling) {
    resampling.gain *= p.gain;
    return resampling;
  };
  const Step reduction = {Input::kNone, p.reduction(), Action::kKeep};
  if (p.backward()) {
    const Step derivative = {Input::kX, p.up, Action::kDerive};
    const Step expansion = {Input::kGrad, with_gain(p.down.transposed()), Action::kMultiply};
    return launch(p, {{derivative, expansion, reduction}, 3}, stream);
  }
  const bool is_reduced = p.down.filter.taps || p.down.x.down > 1;
  return launch(p,
                {{{Input::kX, with_gain(p.up), Action::kActivate}, reduction}, is_reduced ? 2 : 1},
                stream);
}

#define INSTANTIATE(T)                                                                         \
  template bool upfirdn2d(Images<const T>, Images<T>, const Resampling<float>&, cudaStream_t); \
  template bool filtered_lrelu(const FilteredLrelu<T>&, cudaStream_t);
INSTANTIATE(__half)
INSTANTIATE(__nv_bfloat16)
INSTANTIATE(float)

}  // namespace kernels::resampling::polyphase
