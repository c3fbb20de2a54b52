// How the blocked kernels walk an image.
//
// A square is 8 x 8 tokens, or 64 of a sequence. Each team of four warps owns one, and a block's
// squares lie below one another. The block brings the squares of its partners through a ring in
// shared memory. At each step, every team that sees any of that square computes all 64 x 64 pairs.
#pragma once

#include "../launch.cuh"
#include "../softmax.cuh"
#include "wgmma.cuh"

namespace kernels::attention::blocked {

constexpr int kSide = 8, kSquare = kSide * kSide;
constexpr int kTeamThreads = 4 * kWarpSize;
constexpr int kStages = 3;

extern __shared__ __align__(1024) char shared[];

struct Grid {
  Divisor across, down, heads;  // blocks
  bool is_sequence;
  unsigned zero = 0;  // which the compiler cannot know

  __host__ __device__ int height() const { return is_sequence ? 1 : kSide; }
  __host__ __device__ int width() const { return is_sequence ? kSquare : kSide; }

  // The nth token of a square, counted from `corner`. Squares continue downwards.
  __device__ Token token(Token corner, int n) const {
    corner.y += is_sequence ? 0 : n / kSide, corner.x += is_sequence ? n : n % kSide;
    return corner;
  }
};

// A square in shared memory: panels of up to 64 channels, in which a token is a row. The order of
// a row's 16-byte pieces is the one that `descriptor` names.
template <int Dim>
struct Stored {
  static constexpr int kRowBytes = Dim < 64 ? 64 : 128, kPanelBytes = kSquare * kRowBytes;
  static constexpr int kPanels = 2 * Dim / kRowBytes, kBytes = kPanels * kPanelBytes;
  static constexpr int kPieces = Dim / 8, kRowPieces = kRowBytes / 16;

  __device__ static int piece_at(unsigned token, unsigned piece) {
    const unsigned turn = token / (128 / kRowBytes) % kRowPieces;
    return piece / kRowPieces * kPanelBytes + token * kRowBytes + (piece % kRowPieces ^ turn) * 16;
  }

  // From a square's descriptor to that of its nth 16 channels.
  __device__ static constexpr int channels_at(int n) {
    return (n * 32 / kRowBytes * kPanelBytes + n * 32 % kRowBytes) / 16;
  }
};

// The partners of some tokens.
struct Area {
  Span rows, columns;

  template <Side Own>
  __device__ static Area of(const Problem& problem, const Token& first, const Token& last) {
    if (first.y >= problem.y.length || first.x >= problem.x.length) return {};
    return {problem.y.partners<Own>(first.y, last.y - first.y + 1),
            problem.x.partners<Own>(first.x, last.x - first.x + 1)};
  }
};

// Starts to copy a square, with zeros beyond the ends of `area` and of the channels.
template <int Dim, int Threads, typename T>
__device__ __forceinline__ void copy_square(char* to, const View<const T>& view, const Grid& grid,
                                            const Token& corner, const Area& area, int dim) {
  using Layout = Stored<Dim>;
  constexpr int kTokens = Threads / Layout::kPieces;  // whole rows of the square
  const unsigned piece = threadIdx.x % Layout::kPieces,
                 first = threadIdx.x % Threads / Layout::kPieces;
  const Token start = grid.token(corner, first);
  const T* from = view[start] + 8 * piece;
  const int64_t step =
      grid.is_sequence ? wide_product(kTokens, view.x) : wide_product(kTokens / kSide, view.y);
  to += Layout::piece_at(first, piece);
  UNROLL for (int n = 0; n < kSquare; n += kTokens, from += step) {
    const Token token = grid.token(start, n);
    const bool exists = token.y < area.rows.end && token.x < area.columns.end && 8 * piece < dim;
    if (n + kTokens <= kSquare || first + n < kSquare) {
      start_copy_or_clear<16>(to + n * Layout::kRowBytes, from, exists);
    }
  }
}

// [8 partners][half][partner], as wgmma leaves them.
using SquarePairs = float[kSquare / 2];

// The sums of 16 tokens, by panel.
template <int Dim>
using Totals = float[Stored<Dim>::kPanels][Dim / Stored<Dim>::kPanels / 2];

template <Side Own, int Teams>
struct Walk {
  static constexpr int kThreads = Teams * kTeamThreads;

  const Problem& problem;
  const Grid& grid;
  int team;
  Token corner;  // of the team's square
  Area block_area, team_area;
  // This lane's two tokens. One beyond the image stands on its edge and has no partners.
  Token tokens[2];
  Area areas[2];

  __device__ Walk(const Problem& problem, const Grid& grid) : problem(problem), grid(grid) {
    const unsigned row = grid.across.quotient(blockIdx.x), image = grid.down.quotient(row);
    const int y = grid.down.remainder(row), x = grid.across.remainder(blockIdx.x);
    const Token first = {grid.heads.quotient(image), int(grid.heads.remainder(image)),
                         y * Teams * kSide, x * (grid.is_sequence ? Teams * kSquare : kSide)};
    const int warp = warp_index();
    team = warp / 4;
    corner = grid.token(first, team * kSquare);
    block_area = Area::of<Own>(problem, first, grid.token(first, Teams * kSquare - 1));
    team_area = Area::of<Own>(problem, corner, grid.token(corner, kSquare - 1));
    UNROLL for (int half = 0; half < 2; ++half) {
      Token& token = tokens[half] = grid.token(first, 16 * warp + 8 * half + lane_token());
      areas[half] = Area::of<Own>(problem, token, token);
      token.y = min(token.y, problem.y.length - 1), token.x = min(token.x, problem.x.length - 1);
    }
  }

  __device__ bool inside(int half) const { return areas[half].rows.end > 0; }

  // Bit 16 half + 2 row + i tells whether that pair lies in its window.
  __device__ unsigned mask(const Token& square) const {
    const int pair = threadIdx.x % 4 * 2;
    const auto below = [](int count) { return (1u << count) - 1; };
    const auto within = [](int value, int most) { return min(max(value, 0), most); };
    unsigned bits = 0;
    UNROLL for (int half = 0; half < 2; ++half) {
      const Area& area = areas[half];
      unsigned own;
      if (grid.is_sequence) {
        const auto before = [&](int x) {
          const int n = within(x - square.x, kSquare);
          return below(n / kSide * 2 + within(n % kSide - pair, 2));
        };
        own = before(area.columns.end) - before(area.columns.begin);
      } else {
        const auto above = [&](int y) { return below(2 * within(y - square.y, kSide)); };
        const auto before = [&](int x) { return below(within(x - square.x - pair, 2)); };
        own = (above(area.rows.end) - above(area.rows.begin)) &
              (before(area.columns.end) - before(area.columns.begin)) * 0x5555;
      }
      bits |= own << 16 * half;
    }
    return bits;
  }

  // Replaces the pairs outside the windows.
  __device__ static void hide(SquarePairs& pairs, unsigned mask, float value) {
    if (__all_sync(kFullWarp, mask == ~0u)) return;
    UNROLL for (int n = 0; n < kSquare / 2; ++n) {
      if (!(mask >> (n / 2 % 2 * 16 + n / 4 * 2 + n % 2) & 1)) pairs[n] = value;
    }
  }

  // `copy(stage, square)` starts the copies of a square, and `prepare` runs during the first. `step(stage, square, copy_ahead)` computes
  // with it, and must call `copy_ahead` once, best while its products run. Copies that were started
  // before are done by the first step.
  template <typename Copy, typename Prepare, typename Step>
  __device__ void for_each_square(Copy copy, Prepare prepare, Step step) const {
    const auto advance = [&](Token& square, int& stage) {
      stage = stage + 1 == kStages ? 0 : stage + 1;
      square.y += grid.height();
      if (square.y < block_area.rows.end) return;
      square.y = block_area.rows.begin, square.x += grid.width();
    };
    Token square = {corner.batch, corner.head, block_area.rows.begin, block_area.columns.begin};
    Token ahead = square;
    int stage = 0, stage_ahead = 0;
    const auto copy_ahead = [&] {
      if (ahead.x < block_area.columns.end) copy(stage_ahead, ahead);
      close_batch_of_copies();
      advance(ahead, stage_ahead);
    };
#pragma unroll 1
    for (int n = 1; n < kStages; ++n) copy_ahead();
    prepare();
#pragma unroll 1
    for (; square.x < block_area.columns.end; advance(square, stage)) {
      await_copies<kStages - 2>();
      publish_copies();
      __syncthreads();
      const bool is_seen =
          square.y < team_area.rows.end && square.y + grid.height() > team_area.rows.begin &&
          square.x < team_area.columns.end && square.x + grid.width() > team_area.columns.begin;
      if (is_seen) step(stage, square, copy_ahead);
      else copy_ahead();
    }
  }

  template <int Dim, typename T>
  __device__ void store(const View<T>& view, const Totals<Dim>& totals,
                        const float (&factors)[2]) const {
    constexpr int kPanelGroups = Stored<Dim>::kRowPieces / 4;
    UNROLL for (int half = 0; half < 2; ++half) {
      T* to = view[tokens[half]] + lane_channel();
      UNROLL for (int group = 0; group < Dim / kGroup; ++group) {
        uint32_t words[4];
        UNROLL for (int i = 0; i < 4; ++i) {
          const float* pair =
              totals[group / kPanelGroups] + group % kPanelGroups * 16 + 4 * i + 2 * half;
          words[i] = pack<T>(pair[0] * factors[half], pair[1] * factors[half]);
        }
        exchange_among_four(words);
        if (inside(half) && group * kGroup + lane_channel() < problem.dim) {
          __stwb(reinterpret_cast<uint4*>(to + group * kGroup),
                 uint4{words[0], words[1], words[2], words[3]});
        }
      }
    }
  }
};

// A team's own square as a left operand in registers, 16 channels at a time.
template <typename T, int Dim>
struct HeldSquare {
  static constexpr int kSharedBytes = 0;
  uint4 parts[Dim / 16];

  template <typename Walk>
  __device__ HeldSquare(const Walk& walk, const View<const T>& view, char* = nullptr) {
    UNROLL for (int group = 0; group < Dim / kGroup; ++group) {
      uint32_t words[2][4] = {};
      UNROLL for (int half = 0; half < 2; ++half) {
        const int channel = group * kGroup + lane_channel();
        if (channel < walk.problem.dim) load_words(words[half], view[walk.tokens[half]] + channel);
      }
      UNROLL for (int i = 0; i < 2; ++i) {
        parts[2 * group + i] = {words[0][2 * i], words[1][2 * i], words[0][2 * i + 1],
                                words[1][2 * i + 1]};
      }
    }
  }

  // Moves the loaded words to the lanes that products need them in.
  __device__ void arrange() {
    UNROLL for (int n = 0; n < Dim / 16; n += 2) {
      uint4 &a = parts[n], &b = parts[n + 1];
      uint32_t upper[4] = {a.x, a.z, b.x, b.z}, lower[4] = {a.y, a.w, b.y, b.w};
      exchange_among_four(upper), exchange_among_four(lower);
      a = {upper[0], lower[0], upper[1], lower[1]}, b = {upper[2], lower[2], upper[3], lower[3]};
    }
  }

  // Every step must call this. If a loop never writes the left operand of a product, ptxas 13.0 may
  // give its registers to the next product's.
  __device__ void keep(const Grid& grid) {
    UNROLL for (uint4& part : parts) {
      part.x ^= grid.zero, part.y ^= grid.zero, part.z ^= grid.zero, part.w ^= grid.zero;
      pin(part);
    }
  }

  __device__ uint4 operator[](int n) const { return parts[n]; }
};

// The same in shared memory, where it is slower, for a kernel that has no registers left.
template <typename T, int Dim>
struct SharedSquare {
  static constexpr int kSharedBytes = Stored<Dim>::kBytes;
  uint64_t start;

  template <typename Walk>
  __device__ SharedSquare(const Walk& walk, const View<const T>& view, char* room)
      : start(descriptor<Stored<Dim>::kRowBytes>(room)) {
    const Area image = {{0, walk.problem.y.length}, {0, walk.problem.x.length}};
    copy_square<Dim, kTeamThreads>(room, view, walk.grid, walk.corner, image, walk.problem.dim);
  }

  __device__ void arrange() {}
  __device__ void keep(const Grid&) {}
  __device__ uint64_t operator[](int n) const { return start + Stored<Dim>::channels_at(n); }
};

// Starts a batch: pairs[own, partner] = <own, partner>
template <typename T, int Dim, template <typename, int> class Square>
__device__ __forceinline__ void start_dot(SquarePairs& pairs, const Square<T, Dim>& own,
                                          const char* partners) {
  const uint64_t right = descriptor<Stored<Dim>::kRowBytes>(partners);
  open_batch_of_products();
  start_product<T, false, false>(pairs, own[0], right);
  UNROLL for (int n = 1; n < Dim / 16; ++n) {
    start_product<T, true, false>(pairs, own[n], right + Stored<Dim>::channels_at(n));
  }
  close_batch_of_products();
}

// Starts a batch: totals[own] += weights[own, partner] * partner
template <typename T, int Dim>
__device__ __forceinline__ void start_accumulating(Totals<Dim>& totals, const SquarePairs& weights,
                                                   const char* partners) {
  using Layout = Stored<Dim>;
  const uint64_t right = descriptor<Layout::kRowBytes>(partners);
  uint4 left[kSquare / 16];
  UNROLL for (int n = 0; n < kSquare / 16; ++n) {
    const float* w = weights + 8 * n;
    left[n] = {pack<T>(w[0], w[1]), pack<T>(w[2], w[3]), pack<T>(w[4], w[5]), pack<T>(w[6], w[7])};
    pin(left[n]);
  }
  UNROLL for (auto& panel : totals) pin(panel);
  open_batch_of_products();
  UNROLL for (int n = 0; n < kSquare / 16; ++n) {
    UNROLL for (int panel = 0; panel < Layout::kPanels; ++panel) {
      const int bytes = panel * Layout::kPanelBytes + 16 * n * Layout::kRowBytes;
      start_product<T, true, true>(totals[panel], left[n], right + bytes / 16);
    }
  }
  close_batch_of_products();
}

}  // namespace kernels::attention::blocked
