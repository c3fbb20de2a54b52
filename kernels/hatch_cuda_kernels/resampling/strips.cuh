// How pixels reach and leave a warp that walks down a strip of filtered_lrelu's result.
#pragma once

#include "bands.cuh"

namespace kernels::resampling {
namespace {

constexpr int kStripWidth = 32;

// The rows of an image that a warp's next step expands to 16 rows of Fine * 8 points. They lie in
// a ring in shared memory, with room for those of the two steps after it.
template <int Rate, int Fine>
class Window {
  static constexpr int kChunks = ceil_div((Fine - 1) / Rate + 2, 2);  // of 16 columns
  static constexpr int kStepRows = 16 / Rate;
  static constexpr int kLaneRows = kStepRows / 4;  // each quarter of the warp brings as many
  static constexpr int kRingRows = 32;

 public:
  static constexpr int kGroups = 2 * kChunks;
  struct alignas(16) Ring {
    // The last row holds the bias, for the columns that exist. All are padded, so that 8 rows fall in different banks.
    __half2 rows[kRingRows + 1][8 * kChunks + 4];
  };

  // Fetches for the first step, at point (y, x) of the fine grid.
  __device__ Window(Ring& ring, const HalfSource& source, int64_t image, int y, int x, __half bias)
      : ring(ring), images(source.images) {
    left = x / Rate + source.origin_x;
    top = y / Rate + source.origin_y;
    next = images.image(image) + int64_t{top + int(lane / 8 * kLaneRows)} * images.width + left +
           lane % 8 * 2;
    const bool inside = has_pairs() && left >= 0 && left + 16 * kChunks <= images.width;
    inner_tops = inside ? max(images.height - kStepRows + 1, 0) : 0;
    for (int i = lane; i < 8 * kChunks; i += kWarpSize) {
      const auto at = [&](unsigned x) { return x < unsigned(images.width) ? to_bits(bias) : 0; };
      ring.rows[kRingRows][i] = as_pair(pack(at(left + 2 * i), at(left + 2 * i + 1)));
    }
#pragma unroll 1
    for (int i = 0; i < Rate; ++i) fetch();
  }

  // Starts to copy the rows that one more step needs.
  __device__ void fetch() {
    const auto each = [&](auto copy) {
#pragma unroll
      for (int r = 0; r < kLaneRows; ++r) {
        const unsigned row = lane / 8 * kLaneRows + r;
        const unsigned width = top + row < unsigned(images.height) ? images.width : 0;
        const __half* line = below(next, r, images.width);
#pragma unroll
        for (int c = 0; c < kChunks; ++c) {
          copy(&ring.rows[tail + row][lane % 8 + 8 * c], line + 16 * c,
               left + lane % 8 * 2 + 16 * c, width);
        }
      }
    };
    if (unsigned(top) < inner_tops) {
      each([](__half2* to, const __half* from, unsigned, unsigned) { start_copy<4>(to, from); });
    } else if (has_pairs()) {
      each([&](__half2* to, const __half* from, unsigned x, unsigned width) {
        if (x < width) start_copy<4>(to, from);
        else *to = as_pair(0);
      });
    } else {
      each([&](__half2* to, const __half* from, unsigned x, unsigned width) {
        *to = as_pair(pack(load_if(x < width, from), load_if(x + 1 < width, from + 1)));
      });
    }
    top += kStepRows;
    tail = (tail + kStepRows) % kRingRows;
    next = below(next, kStepRows, images.width);
  }

  // Gives a step's pixels as right operands, 8 columns at a time.
  template <bool WithBias>
  __device__ void read(unsigned step, uint2 (&pixels)[kGroups]) const {
    const unsigned row =
        WithBias && lane % 16 == kBiasRow ? kRingRows : (step * kStepRows + lane % 16) % kRingRows;
#pragma unroll
    for (int c = 0; c < kChunks; ++c) {
      const uint4 both = load_matrices<true>(&ring.rows[row][lane / 16 * 4 + 8 * c]);
      pixels[2 * c] = {both.x, both.y}, pixels[2 * c + 1] = {both.z, both.w};
    }
  }

  // The bias of the lane's two columns in a group of 8.
  __device__ float2 bias(int group) const {
    return __half22float2(ring.rows[kRingRows][4 * group + lane % 4]);
  }

 private:
  __device__ bool has_pairs() const {
    return (images.width | left) % 2 == 0 && is_aligned(images.data, 4);
  }

  Ring& ring;
  const Images<const __half>& images;
  const unsigned lane = lane_index();
  const __half* next;   // the lane's first pixel in the next fetch
  int top, left;        // of the next fetch
  unsigned tail = 0;    // where in the ring it goes
  unsigned inner_tops;  // a fetch whose `top` is below this meets no border
};

// The results of a warp's strip, from 8 rows above those that it is responsible for.
class Strip {
 public:
  struct Staging {
    __half2 rows[8][kStripWidth / 2 + 4];
  };

  float4 sums[kStripWidth / 8] = {};  // 16 rows
  float total = 0;                    // the lane's share of the sum of all that was stored

  __device__ Strip(Staging& staging, const Images<__half>& result, int64_t image, int top, int left,
                   int rows)
      : staging(staging), width(result.width), columns(width - left), rows(rows) {
    to = result.image(image) + int64_t{top + int(lane / 16 * 4) - 8} * width + left + lane % 16 * 2;
    whole_tops = width % 2 == 0 && columns >= kStripWidth ? max(rows - 7, 0) : 0;
  }

  __device__ void rescale(float factor) {
#pragma unroll
    for (float4& s : sums) s = {s.x * factor, s.y * factor, s.z * factor, s.w * factor};
  }

  // Stores the upper 8 rows times `factor`, from row `y` of the strip on, and moves on. They go
  // through shared memory, so that each leaves in one piece. The warp must synchronise between two
  // calls.
  __device__ void retire(int y, float factor) {
    float sum = 0;
#pragma unroll
    for (int o = 0; o < kStripWidth / 8; ++o) {
      const float first = sums[o].x * factor, second = sums[o].y * factor;
      staging.rows[lane / 4][4 * o + lane % 4] = __floats2half2_rn(first, second);
      sum += first + second;
      sums[o] = {sums[o].z, sums[o].w, 0, 0};
    }
    __syncwarp();
    __half2 pairs[4];
#pragma unroll
    for (int r = 0; r < 4; ++r) pairs[r] = staging.rows[lane / 16 * 4 + r][lane % 16];
    if (unsigned(y) < whole_tops) {
#pragma unroll
      for (int r = 0; r < 4; ++r) store_pair(true, r, pairs[r]);
      total += sum;
    } else if (y >= 0) {
#pragma unroll
      for (int r = 0; r < 4; ++r) {
        const int room = y + int(lane / 16 * 4) + r < rows ? columns - int(lane % 16 * 2) : 0;
        if (width % 2 == 0) {
          store_pair(room > 0, r, pairs[r]);
        } else {
          store_if(room > 0, below(to, r, width), to_bits(pairs[r].x));
          store_if(room > 1, below(to, r, width) + 1, to_bits(pairs[r].y));
        }
        if (room > 0) total += __low2float(pairs[r]);
        if (room > 1) total += __high2float(pairs[r]);
      }
    }
    to = below(to, 8, width);
  }

 private:
  __device__ void store_pair(bool inside, int row, __half2 pair) const {
    store_if(inside, reinterpret_cast<__half2*>(below(to, row, width)), to_bits(pair));
  }

  Staging& staging;
  const int width, columns, rows;  // of the result; and what it has from the strip's corner on
  const unsigned lane = lane_index();
  __half* to;
  unsigned whole_tops;  // 8 rows that start below this lie wholly inside
};

}  // namespace
}  // namespace kernels::resampling
