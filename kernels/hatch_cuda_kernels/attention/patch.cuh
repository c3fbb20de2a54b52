// How the staged kernels walk a batch of images.
//
// A block owns a patch of one head: a column of 2 x 8 tiles, one to a warp. It visits that patch in
// several images, so masks, bias and addresses are worked out once. The patch's keys and values are
// copied into shared memory while the previous image is computed.
#pragma once

#include "launch.cuh"
#include "softmax.cuh"

namespace kernels::attention::staged {

constexpr int kOffsets = 2 * kWindow - 1;
constexpr int kTileWidth = 8;
constexpr int kMaxWarps = 7;

// A staged row holds 16 keys, and then their values.
constexpr int kTokenBytes = 2 * kDim, kValuesAt = kTile * kTokenBytes, kRowBytes = 2 * kValuesAt;

// Shared memory holds each lane's bias for every vertical offset, then the rows of two images, and
// then each warp's sums for the bias gradient, which are laid out like the bias.
constexpr int kTableCells = kOffsets * kWarpSize, kTableBytes = kTableCells * sizeof(float2);

extern __shared__ __align__(128) char shared[];

// Where 16 bytes of a token lie in a row. The order spreads 8 tokens' pieces over all banks.
__device__ __forceinline__ int piece_at(int column, int piece) {
  return column * kTokenBytes + (piece ^ (column / 2 % 4)) * 16;
}

__device__ __forceinline__ void finish_copies() {
  close_batch_of_copies();
  await_copies<0>();
  __syncthreads();
}

struct Patch {
  int head, part, first_image, direction, images;
  int warp, warps;
  // The keys of the whole block.
  Span rows, columns;
  // This lane's two queries. One beyond the image stands on its edge.
  int x, y[2];
  bool inside[2];
  int left;  // the patch's first column
  int stage_bytes;

  // Heads vary fastest and images slowest, so that blocks which share keys run together.
  __device__ Patch(const Problem& problem, const Plan& plan)
      : warp(warp_index()), warps(plan.warps), stage_bytes(plan.stage_bytes) {
    const unsigned index = block_index(plan.order);
    head = plan.heads.remainder(index), part = plan.heads.quotient(index);
    const unsigned band = plan.across.quotient(part);
    first_image = plan.down.quotient(band) * plan.images;
    images = min(int64_t{plan.images}, problem.batch - first_image);
    direction = plan.order == Order::kRising ? 1 : -1;
    if (direction < 0) first_image += images - 1;
    left = plan.across.remainder(part) * kTileWidth;
    const int top = plan.down.remainder(band) * 2 * warps;
    rows = problem.y.partners<Side::kQuery>(top, 2 * warps);
    columns = problem.x.partners<Side::kQuery>(left, kTileWidth);
    x = min(left + lane_token(), problem.x.length - 1);
    UNROLL for (int half = 0; half < 2; ++half) {
      const int row = top + 2 * warp + half;
      y[half] = min(row, problem.y.length - 1);
      inside[half] = row == y[half] && x == left + lane_token();
    }
  }

  __device__ unsigned image(int step) const { return first_image + step * direction; }
  // Each call hides the column anew, or every tensor's addresses would be kept in registers.
  __device__ Token token(int step, int half) const {
    return {image(step), head, y[half], unmerged(x)};
  }

  // Where a row of keys lies in shared memory.
  __device__ int row_at(int step, int row) const {
    return kTableBytes + step % 2 * stage_bytes + (row - rows.begin) * kRowBytes;
  }

  template <typename T>
  __device__ void stage(int step, const Attention<T>& args) const {
    const int column = columns.begin + lane_token(), top = rows.begin + warp;
    const Token corner = {image(step), head, top, column};
    const T* from[2] = {args.key[corner] + lane_channel(), args.value[corner] + lane_channel()};
    int to = row_at(step, top) + piece_at(lane_token(), threadIdx.x % 4);
#pragma unroll 1
    for (int row = top; row < rows.end; row += warps, to += warps * kRowBytes) {
      UNROLL for (int i = 0; i < 2; ++i) {
        const View<const T>& view = i ? args.value : args.key;
        const int at = to + i * kValuesAt;
        if (column < columns.end) start_copy<16>(shared + at, from[i]);
        if (column + 8 < columns.end) {
          start_copy<16>(shared + at + 8 * kTokenBytes, from[i] + wide_product(8, view.x));
        }
        from[i] += wide_product(warps, view.y);
      }
    }
  }

  template <typename T>
  __device__ Tokens<T, 1> load(int step, const View<const T>& view) const {
    Tokens<T, 1> own;
    UNROLL for (int half = 0; half < 2; ++half) {
      load_words(own.words[0][half], view[token(step, half)] + lane_channel());
    }
    return own;
  }

  // Loaded words are not in the register order that products need, and the compiler would move them
  // for every product. An operation that it cannot drop makes it do so once.
  template <typename T>
  __device__ Tokens<T, 1> settled(Tokens<T, 1> own) const {
    const int ones = opaque(-warps) >> 31;
    UNROLL for (int i = 0; i < 8; ++i) own.words[0][i / 4][i % 4] &= ones;
    return own;
  }

  // Rows::summand leaves a lane two channels of every 8, so four lanes first exchange their words.
  template <typename T>
  __device__ void store(int step, const View<T>& view, const Sums<1>& sums,
                        const float (&factors)[2]) const {
    UNROLL for (int half = 0; half < 2; ++half) {
      const auto& values = sums[0][half];
      uint32_t words[4];
      UNROLL for (int i = 0; i < 4; ++i) {
        words[i] = pack<T>(values[2 * i] * factors[half], values[2 * i + 1] * factors[half]);
      }
      exchange_among_four(words);
      T* to = view[token(step, half)] + lane_channel();
      if (inside[half]) {
        __stwb(reinterpret_cast<uint4*>(to), uint4{words[0], words[1], words[2], words[3]});
      }
    }
  }
};

// Reads 16 staged tokens. Columns that no window holds repeat the last one.
template <typename T>
struct Rows {
  int factor_at[2], summand_at;

  __device__ explicit Rows(Span columns) {
    const int last = columns.end - columns.begin - 1;
    UNROLL for (int half = 0; half < 2; ++half) {
      factor_at[half] = opaque(piece_at(min(lane_token() + 8 * half, last), threadIdx.x % 4));
    }
    summand_at = opaque(piece_at(min(lane_index() % kTile, last), lane_index() / kTile));
  }

  // For dot().
  __device__ Tokens<T, 1> factor(int row) const {
    Tokens<T, 1> tokens;
    UNROLL for (int half = 0; half < 2; ++half) {
      const uint4 words = *reinterpret_cast<const uint4*>(shared + factor_at[half] + row);
      memcpy(tokens.words[0][half], &words, sizeof(words));
    }
    return tokens;
  }

  // For accumulate().
  __device__ Tokens<T, 1> summand(int row) const {
    Tokens<T, 1> tokens;
    auto& words = tokens.words[0];
    UNROLL for (int i = 0; i < 4; i += 2) {
      const uint4 m = load_matrices<true>(shared + (summand_at ^ i * 16) + row);
      words[0][i] = m.x, words[1][i] = m.y, words[0][i + 1] = m.z, words[1][i + 1] = m.w;
    }
    return tokens;
  }
};

}  // namespace kernels::attention::staged
