// The plan of the general kernel, which serves any filters, factors and layout of both operators.
//
// A block takes a tile of the result. It copies the pixels under it to shared memory, and runs up to
// six passes there. Each pass filters along one axis. Results that are `phases` apart use the same
// taps on pixels that are `step` apart, so a pass is a sum of terms, each a short correlation. Only
// the length of a term is a template argument: all other geometry is data.
#pragma once

#include <optional>

#include "launch.cuh"

namespace kernels::resampling::polyphase {

constexpr int kMaxThreads = 512;
constexpr int kMaxDepth = 32;  // channels in a tile
constexpr int kMaxPasses = 6;
constexpr int kMaxTermLength = 8;  // of a term
// A thread copies up to so many rows of one column, four at a time.
constexpr int kMaxCopyRows = 16;

// All tiles have the same items, so a block works them out once, and keeps these tables in shared
// memory. Places there count floats.

// Each pair of phases has its terms.
struct alignas(16) Term {
  float taps[kMaxTermLength];
  int to_next;  // bytes from this term's pixels to the next one's
};

// A run of results of one phase, on one line. A line is a row or a column, of one channel.
struct alignas(8) Item {
  uint16_t pixels, terms;
  uint16_t to;   // in the last pass: the line, times kMaxDepth, plus the channel
  uint16_t row;  // of the first result
};

// Some rows of one column and channel, to be copied.
struct alignas(8) Piece {
  uint16_t to, column, channel, row;
};

// One axis of a resampling, seen from a tile's first result.
struct Phases {
  int up, down;
  int rest;       // the tap through which the first result takes its last pixel
  int taps;       // of each phase
  Divisor count;  // of phases
  int step;

  // The first pixel of a result.
  __host__ __device__ int first(int result) const { return (rest + result * down) / up; }
};

// An array of floats in shared memory, whose pixels have `Plan::depth` adjacent channels.
struct Buffer {
  int start, pitch;
  // Columns are sorted by their remainder, so that threads which read every n-th hit all banks.
  Divisor fold;
  int folded_width;

  __device__ int place(unsigned column) const {
    const unsigned turn = fold.quotient(column);
    return (column - turn * fold.value) * folded_width + turn;
  }
};

// Brings the pixels of x or of the gradient.
struct Copy {
  int top, left;        // of the first tile
  int step_y, step_x;   // from one tile to the next
  int rows, item_rows;  // in all, and for one thread
  Divisor elements;     // of a row
  int items, table;
  Buffer to;
};

// What a pass does with its sums. The last two are the backward pass of filtered_lrelu.
enum class Action { kKeep, kActivate, kDerive, kMultiply };

enum class Input { kNone, kX, kGrad };

struct Pass {
  Input input;  // what is copied before it
  Copy copy;

  Filter<float> filter;  // [along, across]
  float gain;
  Phases along, across;
  int length, chunks, residues, terms;  // terms = across.taps * residues * chunks
  int term_table, term_pitch, item_table;

  Divisor lines;  // times the depth
  int items;
  Buffer from, to;
  int from_along, from_across, to_along, to_across;  // strides
  int pixel_bytes, result_bytes;                     // between those of an item
  Action action;
};

struct Plan {
  int run;  // results in an item: 8 or 16
  int threads, blocks, shared_bytes;
  int height, width;             // of a tile
  Divisor depth;                 // channels in a tile
  Divisor slices, across, down;  // tiles along the channels, the width and the height
  int tiles;
  int count;
  Pass passes[kMaxPasses];  // the last one writes the result
};

// One of the resamplings that make up an operator. Those with an input write the fine grid, unless
// they are last. The one without reads it.
struct Step {
  Input input;
  Resampling<float> resampling;
  Action action;
};

struct Job {
  Step steps[3];
  int count;
  Images<void> result;
  int element_bytes;
};

// Nothing if no tile fits in shared memory.
std::optional<Plan> plan(const Job& job);

}  // namespace kernels::resampling::polyphase
