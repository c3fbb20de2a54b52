// How the tensor core kernels walk an image.
//
// A warp owns a tile of 16 tokens: 2 x 8, or 1 x 16 in one dimension. Their partners lie in a
// rectangle, which is cut into strips 16 tokens wide. Each step takes one row of a strip, computes
// all 16 x 16 pairs, and masks those outside the windows. Warps never wait for one another: they
// share tokens through L1, so the window's size costs no shared memory for them.
#pragma once

#include "fragments.cuh"
#include "launch.cuh"

namespace kernels::attention::tiled {

constexpr int kThreads = kMaxWarps * kWarpSize;

// The second of a kernel's launch bounds, for tokens of 64 and of 128 bytes; 0 leaves it to the
// compiler. Wider tokens need every register.
template <typename T>
constexpr int least_blocks(int groups, int narrow, int middle) {
  return sizeof(T) * groups == 2 ? narrow : sizeof(T) * groups == 4 ? middle : 1;
}

__host__ __device__ inline int slices(const Problem& problem) {
  return ceil_div(problem.dim, kMaxDim);
}

struct Block {
  int head, part;
  int slice = 0;

  // Heads vary fastest, since they often share cache lines.
  __device__ Block(const Problem& problem, const Schedule& schedule, int slices) {
    unsigned index = block_index(schedule.order);
    slice = index % slices, index /= slices;
    head = index % problem.heads, part = index / problem.heads;
  }
};

// The channels whose sums a block computes. Tokens of more than kMaxDim channels are `Wide`: they
// take several blocks, each of which computes the whole dot products.
template <bool Wide>
struct Slice {
  int first, dim;

  __device__ Slice(const Problem& problem, const Block& block)
      : first(block.slice * kMaxDim), dim(Wide ? min(problem.dim - first, kMaxDim) : problem.dim) {}

  template <typename T>
  __device__ View<T> of(View<T> view) const {
    view.data += first;
    return view;
  }
};

template <Side Own>
struct Tile {
  // This lane's two tokens. One beyond the image stands on its edge and has no partners.
  Token tokens[2];
  bool inside[2];
  Span partner_rows[2], partner_columns[2];
  // The warp's first token, and the partners of all 16.
  Token origin;
  Span rows, columns;

  __device__ Tile(const Problem& problem, const Schedule& schedule, int head, unsigned index) {
    const Axis &y = problem.y, &x = problem.x;
    const unsigned strip = schedule.tiles_y.quotient(index);
    origin = {schedule.tiles_x.quotient(strip), head,
              int(schedule.tiles_y.remainder(index)) * schedule.tile_height,
              int(schedule.tiles_x.remainder(strip)) * schedule.tile_width};
    rows = y.partners<Own>(origin.y, schedule.tile_height);
    columns = x.partners<Own>(origin.x, schedule.tile_width);
    UNROLL for (int half = 0; half < 2; ++half) {
      const int row = origin.y + half * (schedule.tile_height - 1);
      const int column = origin.x + half * (schedule.tile_width - 8) + lane_token();
      inside[half] = row < y.length && column < x.length;
      tokens[half] = {origin.batch, head, min(row, y.length - 1), min(column, x.length - 1)};
      partner_rows[half] = y.partners<Own>(tokens[half].y);
      partner_columns[half] = inside[half] ? x.partners<Own>(column) : Span{0, 0};
    }
  }

  // Channels beyond `dim` are zero. Masking them, rather than skipping their loads, also lets the
  // words settle in the register order that the products need.
  template <int Groups, typename T>
  __device__ Tokens<T, Groups> load(const View<const T>& view, int dim) const {
    Tokens<T, Groups> own;
    UNROLL for (int half = 0; half < 2; ++half) {
      UNROLL for (int group = 0; group < Groups; ++group) {
        const int first = group * kGroup + lane_channel();
        const int keep = opaque((first - dim) >> 31);
        load_words(own.words[group][half], view[tokens[half]] + (first & keep));
        UNROLL for (uint32_t& word : own.words[group][half]) word &= keep;
      }
    }
    return own;
  }

  // The tile as a factor of dot().
  template <int Groups, bool Wide, typename T>
  __device__ auto factor(const View<const T>& view, int dim) const {
    if constexpr (Wide) return Pointers<T>{{view[tokens[0]], view[tokens[1]]}, dim};
    else return load<Groups>(view, dim);
  }

  template <int Groups, typename T>
  __device__ void store(const View<T>& view, int dim, const Sums<Groups>& sums,
                        const float (&factors)[2]) const {
    constexpr int kWidth = kVectorWidth<T>;
    UNROLL for (int half = 0; half < 2; ++half) {
      T* to = view[tokens[half]] + lane_channel();
      UNROLL for (int group = 0; group < Groups; ++group) {
        UNROLL for (int first = 0; first < 8; first += kWidth) {
          float values[kWidth];
          UNROLL for (int i = 0; i < kWidth; ++i) {
            values[i] = sums[group][half][first + i] * factors[half];
          }
          if (inside[half] && group * kGroup + lane_channel() < dim) {
            store_whole(to + group * kGroup + first, narrow<T>(values));
          }
        }
      }
    }
  }
};

template <Side Own, typename Body>
__device__ __forceinline__ void for_each_tile(const Problem& problem, const Schedule& schedule,
                                              const Block& block, Body body) {
  const int begin = block.part * schedule.tiles_per_block;
  const int end = min(begin + schedule.tiles_per_block, schedule.tiles_per_head);
  for (int index = begin + warp_index(); index < end; index += schedule.warps) {
    body(Tile<Own>(problem, schedule, block.head, index));
  }
}

// Which of a lane's pairs lie in their windows.
struct Mask {
  unsigned bits;

  __device__ bool operator()(int half, int i) const { return bits >> (4 * half + i) & 1; }
};

// A strip, and the row that the warp has reached in it.
template <Side Own>
struct Strip {
  // Seen from a key, the offsets of its partners fall.
  static constexpr int kSign = Own == Side::kQuery ? 1 : -1;

  const Tile<Own>& tile;
  int x, y;
  int column_bits = 0;
  // Where the bias of each half's first pair stands in an fp32 table, and the step to the next row.
  int bias_bytes[2], bias_pitch;

  __device__ Strip(const Problem& problem, const Tile<Own>& tile, int x)
      : tile(tile), x(x), y(tile.rows.begin) {
    const int unit = problem.has_tables ? sizeof(float) : 0;
    bias_pitch = kSign * unit * problem.x.offsets();
    const Token first = {0, 0, y, x + lane_partner(0)};
    UNROLL for (int half = 0; half < 2; ++half) {
      const Token& own = tile.tokens[half];
      bias_bytes[half] = opaque(
          unit * (kSign > 0 ? problem.bias_entry(own, first) : problem.bias_entry(first, own)));
      UNROLL for (int i = 0; i < 4; ++i) {
        column_bits |= tile.partner_columns[half].holds(x + lane_partner(i)) << (4 * half + i);
      }
    }
    column_bits = opaque(column_bits);
  }

  __device__ bool continues() const { return y + 1 < tile.rows.end; }

  // Moves down a row, and tells whether there is one.
  __device__ bool advance() {
    UNROLL for (int& bytes : bias_bytes) bytes = opaque(bytes + bias_pitch);
    return ++y < tile.rows.end;
  }

  __device__ Mask mask() const {
    // The second half's rows begin and end no earlier than the first's.
    int bits = column_bits;
    if (y >= tile.partner_rows[0].end) bits &= 0xf0;
    if (y < tile.partner_rows[1].begin) bits &= 0x0f;
    return {unsigned(opaque(bits))};
  }

  // A pair's entry in a table that is laid out like one head's bias.
  __device__ float& entry(float* table, int half, int i) const {
    auto* first = reinterpret_cast<float*>(reinterpret_cast<char*>(table) + bias_bytes[half]);
    return first[kSign * partner_step(i)];
  }

  // A token of the current row. Columns that no window holds repeat the last one.
  __device__ Token partner(int column) const {
    return {tile.origin.batch, tile.origin.head, y, min(x + column, tile.columns.end - 1)};
  }
};

// Walks down a column.
template <typename T>
struct Cursor {
  const T* at;

  __device__ const T* next(int pitch) {
    const T* current = opaque(at);
    at = current + pitch;
    return current;
  }
};

// The readers hold the row of a strip that they loaded last. A kernel with registers to spare loads
// the next row as soon as it has used one, so that the rest of the step hides the wait.
template <typename T, int Groups>
constexpr bool kLoadsAhead = sizeof(T) * Groups <= 4;

// For dot(). Channels beyond `dim` repeat earlier ones: they meet zeros in a dot product, and their
// sums are not stored.
template <typename T, int Groups>
struct Reader {
  Tokens<T, Groups> row;
  Cursor<T> columns[2];
  int pitch;
  int offsets[Groups];

  template <Side Own>
  __device__ Reader(const View<const T>& view, int dim, const Strip<Own>& strip) : pitch(view.y) {
    const int first = lane_channel() < dim ? lane_channel() : 0;
    UNROLL for (int half = 0; half < 2; ++half) {
      columns[half].at = view[strip.partner(lane_token() + 8 * half)] + first;
    }
    UNROLL for (int group = 0; group < Groups; ++group) {
      offsets[group] = group > 0 && group * kGroup + first < dim ? group * kGroup : 0;
    }
  }

  __device__ void load() {
    UNROLL for (int half = 0; half < 2; ++half) {
      const T* from = columns[half].next(pitch);
      UNROLL for (int group = 0; group < Groups; ++group) {
        load_words(row.words[group][half], from + offsets[group]);
      }
    }
  }
};

template <int Groups>
struct TransposingReader {
  TransposedTokens<Groups> row;
  Cursor<float> columns[4];
  int pitch;
  int offsets[Groups];

  template <Side Own>
  __device__ TransposingReader(const View<const float>& view, int dim, const Strip<Own>& strip)
      : pitch(view.y) {
    const int first = 4 * lane_token() < dim ? 4 * lane_token() : 0;
    UNROLL for (int i = 0; i < 4; ++i) columns[i].at = view[strip.partner(lane_partner(i))] + first;
    UNROLL for (int group = 0; group < Groups; ++group) {
      offsets[group] = group > 0 && group * kGroup + first < dim ? group * kGroup : 0;
    }
  }

  __device__ void load() {
    UNROLL for (int i = 0; i < 4; ++i) {
      const float* from = columns[i].next(pitch);
      UNROLL for (int group = 0; group < Groups; ++group) {
        load_words(row.words[group][i], from + offsets[group]);
      }
    }
  }
};

template <typename T>
struct PointingReader {
  Pointers<T> row;
  Cursor<T> columns[2];
  int pitch;

  template <Side Own>
  __device__ PointingReader(const View<const T>& view, int dim, const Strip<Own>& strip)
      : pitch(view.y) {
    row.dim = dim;
    UNROLL for (int half = 0; half < 2; ++half) columns[half].at =
        view[strip.partner(lane_token() + 8 * half)];
  }

  __device__ void load() {
    UNROLL for (int half = 0; half < 2; ++half) row.halves[half] = columns[half].next(pitch);
  }
};

// For dot().
template <typename T, int Groups, bool Wide>
using FactorReader = std::conditional_t<Wide, PointingReader<T>, Reader<T, Groups>>;

// For accumulate(), through summand().
template <typename T, int Groups>
using SummandReader =
    std::conditional_t<sizeof(T) == 4, TransposingReader<Groups>, Reader<T, Groups>>;

// For both products. These words pass through L1 twice, so the second load is not done ahead.
template <typename T, int Groups, bool Wide, bool Once = sizeof(T) == 2 && !Wide>
struct DoubleReader : FactorReader<T, Groups, Wide> {
  SummandReader<T, Groups> summands;

  template <Side Own>
  __device__ DoubleReader(const View<const T>& view, int dim, Slice<Wide> slice,
                          const Strip<Own>& strip)
      : FactorReader<T, Groups, Wide>(view, dim, strip),
        summands(slice.of(view), slice.dim, strip) {}

  __device__ auto take_summand() {
    summands.load();
    return summand(summands.row);
  }
};

// Narrow 16-bit tokens are loaded only once.
template <typename T, int Groups>
struct DoubleReader<T, Groups, false, true> : Reader<T, Groups> {
  template <Side Own>
  __device__ DoubleReader(const View<const T>& view, int dim, Slice<false>, const Strip<Own>& strip)
      : Reader<T, Groups>(view, dim, strip) {}

  // Call it before load().
  __device__ auto take_summand() const { return summand(this->row); }
};

// Calls `body` with the least supported number of channel groups that holds `dim`, and with whether
// none does.
template <typename Body>
void dispatch_groups(int dim, Body body) {
  constexpr std::integral_constant<int, kMaxDim / kGroup> kMost;
  if (dim <= kGroup) body(std::integral_constant<int, 1>{}, std::false_type{});
  else if (dim <= 2 * kGroup) body(std::integral_constant<int, 2>{}, std::false_type{});
  else if (dim <= kMaxDim) body(kMost, std::false_type{});
  else body(kMost, std::true_type{});
}

// Several blocks take each tile: `shares`, or by default one for each slice.
template <typename Args>
void launch(void (*kernel)(Args, Schedule), const Args& args, const Schedule& schedule,
            cudaStream_t stream, int shares = 0) {
  allow_shared_bytes(kernel, schedule.shared_bytes);
  const dim3 grid = args.problem.grid(schedule.blocks_per_head * args.problem.heads *
                                      (shares ? shares : slices(args.problem)));
  kernel<<<grid, schedule.warps * kWarpSize, schedule.shared_bytes, stream>>>(args, schedule);
}

}  // namespace kernels::attention::tiled
