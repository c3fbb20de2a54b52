// The filters of the streamed kernel. A lane walks down kColumns adjacent columns of the fine grid,
// and keeps in registers what the next rows will need. See fine_grid.cuh for the geometry.
#pragma once

#include "access.cuh"
#include "fine_grid.cuh"

namespace kernels::resampling::streamed {

constexpr int kColumns = 4;
using Row = float[kColumns];

// An empty sum. Unlike +0, the compiler may drop it from an addition.
constexpr float kNothing = -0.f;

// Taps in shared memory: a matrix, or a factor along x and one along y.
template <int Count, bool Matrix>
struct Taps {
  static constexpr int kVectors = ceil_div(Count, 4);
  Vector<float> rows[Matrix ? Count : 2][kVectors];

  struct Line {
    Vector<float> vectors[kVectors];
    __device__ float operator[](int k) const { return vectors[k / 4][k % 4]; }
  };

  // The whole block must call it. Entry (0, 0) gets tap (y, x).
  __device__ void fill(const Filter<float>& filter, int y, int x, float gain) {
    for (int i = threadIdx.x; i < sizeof(rows) / sizeof(float); i += blockDim.x) {
      const int row = i / (4 * kVectors), k = i % (4 * kVectors);
      rows[row][k / 4][k % 4] = Matrix     ? gain * filter.at(y + row, x + k)
                                : row == 0 ? filter.at(x + k)
                                           : gain * filter.at(y + k);
    }
  }

  __device__ Line line(int row) const {
    Line line;
    UNROLL for (int i = 0; i < kVectors; ++i) line.vectors[i] = load_again(&rows[row][i]);
    return line;
  }
};

// Reads Rows rows of Pixels pixels at each step, one step ahead.
template <typename T, int Rows, int Pixels>
class Reader {
 public:
  __device__ Reader(const Images<const T>& images, int64_t image, int top, int left)
      : next_(images.image(image) + (int64_t{top} * images.width + left)),
        row_(top),
        height_(images.height),
        pitch_(images.width) {
    UNROLL for (int i = 0; i < Pixels; ++i) columns_ |= (unsigned(left + i) < pitch_) << i;
    UNROLL for (int r = Rows; r < kPrefetchRows; ++r) prefetch_row(r);
    advance();
  }

  __device__ bool has_column(int i) const { return columns_ >> i & 1; }
  __device__ bool has_row(int r) const { return unsigned(row_ - Rows + r) < height_; }
  // Zero in a column outside the image, but stale in such a row.
  __device__ float pixel(int r, int i) const { return widen(from_bits<T>(bits_[r][i])); }

  __device__ void advance() {
    UNROLL for (int r = 0; r < Rows; ++r, ++row_, next_ = below(next_, 1, pitch_)) {
      const unsigned real = unsigned(row_) < height_ ? columns_ : 0;
      UNROLL for (int i = 0; i < Pixels; ++i) {
        bits_[r][i] = load_if_any(real, 1 << i, next_ + i, bits_[r][i]);
      }
      prefetch_row(kPrefetchRows);
    }
  }

 private:
  static constexpr int kPrefetchRows = 6;

  __device__ void prefetch_row(int r) const {
    if (has_column(0) && unsigned(row_ + r) < height_) prefetch(below(next_, r, pitch_));
  }

  const T* next_;
  int row_;
  unsigned height_, pitch_, columns_ = 0;
  unsigned bits_[Rows][Pixels] = {};
};

// Gives Step rows of the fine grid at a time. A rate of 1 has a single tap.
template <typename T, int Rate, int Reach, int Step, bool Matrix>
class Expander {
  // The phases are folded into the taps, which makes them longer.
  static constexpr int kTaps = (Reach + 1) * Rate - 1;
  static constexpr int kRows = Step / Rate, kPixels = Reach + (kColumns + Rate - 2) / Rate;
  // The rows of pixels that come before the first fine row is whole.
  static constexpr int kEarlier = Rate == 1 ? 0 : Reach;
  static_assert(kEarlier % kRows == 0);

  // Through which point j takes pixel i, if it is in [0, kTaps).
  __device__ static constexpr int tap(int j, int i) { return j + (Reach - i) * Rate - 1; }
  __device__ static constexpr bool exists(int tap) { return tap >= 0 && tap < kTaps; }

 public:
  using Shared = Taps<kTaps, Matrix>;

  // The lane's first point is (y, x) of the fine grid. The whole block must call it.
  __device__ Expander(Shared& taps, const Source<T>& source, float gain, int64_t image, int y,
                      int x)
      : taps_(taps),
        reader_(source.images, image, y / Rate + source.origin_y, x / Rate + source.origin_x) {
    UNROLL for (float& shift : shift_) shift = kNothing;
    taps.fill(source.filter, source.phase_y + 1 - Rate, source.phase_x + 1 - Rate, gain);
  }

  // The block must synchronise before the next two.
  __device__ void add_bias(float bias) {
    const auto pixel = [&](int i) { return reader_.has_column(i) ? bias : 0; };
    if constexpr (Matrix) {
      UNROLL for (int i = 0; i < kPixels; ++i) shift_[i] = pixel(i);
    } else {
      add_along_x(shift_, taps_.line(0), pixel);
    }
  }

  __device__ void start() {
#pragma unroll 1
    for (int n = 0; n < kEarlier / kRows; ++n) {
      Row unused[Step];
      next(unused);
    }
  }

  __device__ __forceinline__ void next(Row (&fine)[Step]) {
    if constexpr (Matrix) by_matrix(fine);
    else by_factors(fine);
  }

 private:
  template <typename Pixel>
  __device__ static void add_along_x(Row& sums, const typename Shared::Line& taps, Pixel pixel) {
    UNROLL for (int i = 0; i < kPixels; ++i) {
      UNROLL for (int c = 0; c < kColumns; ++c) {
        if (exists(tap(c, i))) sums[c] += taps[tap(c, i)] * pixel(i);
      }
    }
  }

  // `kept_` has the last rows of pixels, expanded along x.
  __device__ __forceinline__ void by_factors(Row (&fine)[Step]) {
    const auto along_x = taps_.line(0);
    UNROLL for (int r = 0; r < kRows; ++r) {
      Row& row = kept_[kEarlier + r];
      UNROLL for (int c = 0; c < kColumns; ++c) row[c] = shift_[c];
      add_along_x(row, along_x, [&](int i) { return reader_.pixel(r, i); });
      UNROLL for (float& value : row) value = reader_.has_row(r) ? value : 0;
    }
    reader_.advance();
    const auto along_y = taps_.line(1);
    UNROLL for (int c = 0; c < kColumns; ++c) {
      UNROLL for (int j = 0; j < Step; ++j) {
        fine[j][c] = kNothing;
        UNROLL for (int i = 0; i < kEarlier + kRows; ++i) {
          if (exists(tap(j, i))) fine[j][c] += along_y[tap(j, i)] * kept_[i][c];
        }
      }
      UNROLL for (int i = 0; i < kEarlier; ++i) kept_[i][c] = kept_[i + kRows][c];
    }
  }

  // `kept_` has the sums so far of the coming rows of the fine grid.
  __device__ __forceinline__ void by_matrix(Row (&fine)[Step]) {
    float pixels[kRows][kPixels];
    UNROLL for (int n = 0; n < kRows * kPixels; ++n) {
      const int r = n / kPixels, i = n % kPixels;
      pixels[r][i] = reader_.has_row(r) ? reader_.pixel(r, i) + shift_[i] : 0;
    }
    reader_.advance();
    Row sums[Step + kKept];
    UNROLL for (int n = 0; n < (Step + kKept) * kColumns; ++n) {
      const int j = n / kColumns, c = n % kColumns;
      sums[j][c] = j < kKept ? kept_[j][c] : kNothing;
    }
    UNROLL for (int k = 0; k < kTaps; ++k) {
      const auto taps = taps_.line(k);
      UNROLL for (int r = 0; r < kRows; ++r) {
        add_along_x(sums[k - tap(0, Reach + r)], taps, [&](int i) { return pixels[r][i]; });
      }
    }
    UNROLL for (int n = 0; n < (Step + kKept) * kColumns; ++n) {
      const int j = n / kColumns, c = n % kColumns;
      (j < Step ? fine[j] : kept_[j - Step])[c] = sums[j][c];
    }
  }

  static constexpr int kKept = Matrix ? Reach * Rate : kEarlier + kRows;
  const Shared& taps_;
  Reader<T, kRows, kPixels> reader_;
  // The bias of each real pixel; for factors, already expanded along x.
  float shift_[Matrix ? kPixels : kColumns];
  Row kept_[kKept] = {};
};

// The lanes after a lane that hold points of its results.
__host__ __device__ constexpr int helping_lanes(int rate, int reach) {
  return ceil_div((reach - 1) * rate, kColumns);
}

// Takes Rate rows of the fine grid at a time, and gives the results that began Reach - 1 calls ago.
// A rate of 1 has no filter.
template <int Rate, int Reach, bool Matrix>
class Reducer {
  static constexpr int kTaps = Reach * Rate;

 public:
  static constexpr int kResults = kColumns / Rate;
  using Shared = Taps<kTaps, Matrix>;

  __device__ explicit Reducer(const Shared& taps) : taps_(taps) {}

  // The whole warp must call it.
  __device__ __forceinline__ void next(const Row* fine, float (&results)[kResults]) {
    if constexpr (Rate == 1) memcpy(results, fine, sizeof(Row));
    else if constexpr (Matrix) by_matrix(fine, results);
    else by_factors(fine, results);
  }

 private:
  // Along y, and then each lane sends its share of a result to the lane that owns it.
  __device__ __forceinline__ void by_factors(const Row* fine, float (&results)[kResults]) {
    const auto along_y = taps_.line(1);
    UNROLL for (int age = Reach - 1; age >= 0; --age) {
      UNROLL for (int c = 0; c < kColumns; ++c) {
        float sum = age > 0 ? open_[age - 1][c] : kNothing;
        UNROLL for (int j = 0; j < Rate; ++j) sum += along_y[age * Rate + j] * fine[j][c];
        open_[age][c] = sum;
      }
    }
    const auto along_x = taps_.line(0);
    UNROLL for (int n = 0; n < kResults; ++n) {
      results[n] = kNothing;
      UNROLL for (int lanes = (n * Rate + kTaps - 1) / kColumns; lanes >= 0; --lanes) {
        float share = lanes > 0 ? kNothing : results[n];
        UNROLL for (int c = 0; c < kColumns; ++c) {
          const int k = lanes * kColumns + c - n * Rate;
          if (k >= 0 && k < kTaps) share += along_x[k] * open_[Reach - 1][c];
        }
        results[n] = lanes > 0 ? results[n] + __shfl_down_sync(kFullWarp, share, lanes) : share;
      }
    }
  }

  // Each lane gathers the points of its own results.
  __device__ __forceinline__ void by_matrix(const Row* fine, float (&results)[kResults]) {
    float points[Rate][kColumns - Rate + kTaps];
    UNROLL for (int j = 0; j < Rate; ++j) {
      UNROLL for (int i = 0; i < kColumns - Rate + kTaps; ++i) {
        const float own = fine[j][i % kColumns];
        points[j][i] = i < kColumns ? own : __shfl_down_sync(kFullWarp, own, i / kColumns);
      }
    }
    UNROLL for (int age = Reach - 1; age >= 0; --age) {
      UNROLL for (int n = 0; n < kResults; ++n) open_[age][n] =
          age > 0 ? open_[age - 1][n] : kNothing;
      UNROLL for (int j = 0; j < Rate; ++j) {
        const auto taps = taps_.line(age * Rate + j);
        UNROLL for (int i = 0; i < kTaps * kResults; ++i) {
          const int k = i / kResults, n = i % kResults;
          open_[age][n] += taps[k] * points[j][n * Rate + k];
        }
      }
    }
    UNROLL for (int n = 0; n < kResults; ++n) results[n] = open_[Reach - 1][n];
  }

  const Shared& taps_;
  float open_[Reach][Matrix ? kResults : kColumns] = {};
};

}  // namespace kernels::resampling::streamed
