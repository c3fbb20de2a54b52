// Chooses between the kernels with tensor cores and those without, by estimates of their times.
// The constants are fitted to about 1,500 random calls on an H200.
#include <algorithm>

#include "tile.cuh"

namespace kernels::attention {
namespace {

// In multiply-adds of one product. A narrow token costs what a wider one does.
double direct_cost(const Problem& problem, int element_bytes) {
  constexpr int kLeastChannels = 12;
  const double of_short_vectors = direct::alignment(problem.dim, element_bytes) < 16 ? 1.2 : 1;
  return of_short_vectors * problem.tokens() * problem.slots() *
         std::max(problem.dim, kLeastChannels);
}

// A tile costs as much as the channels that it is rounded up to, and has fixed costs.
double tiled_cost(const Problem& problem, int element_bytes) {
  constexpr int kFixedSteps = 6, kCopySteps = 8, kWarpsPerMultiprocessor = 6;
  const int dim = problem.dim, slices = tiled::slices(problem);
  const int height = problem.y.length == 1 ? 1 : 2, width = kTile / height;
  double tiles = 1.0 * problem.batch * problem.heads * ceil_div(problem.y.length, height) *
                 ceil_div(problem.x.length, width);
  // These tiles take so long that a few of them leave the GPU waiting.
  if (element_bytes == 4 && dim > 2 * kGroup) {
    tiles = std::max(tiles, 1.0 * multiprocessors() * kWarpsPerMultiprocessor / slices);
  }
  const int columns = std::min(problem.x.length, width + problem.x.window - 1);
  const int steps = (problem.y.window + height - 1) * ceil_div(columns, kTile);
  // Each slice of a wide token repeats the dot products.
  const double repeats = slices == 1 ? 1 : element_bytes == 4 ? 2 : 1.5;
  const int unit = dim <= 2 * kGroup ? kGroup : tiled::kMaxDim;
  const double channels = repeats * ceil_div(dim, unit) * unit;
  const double copies = dim % 8 ? 1.0 * problem.tokens() * dim * kCopySteps : 0;
  return tiles * kTile * channels * (steps + kFixedSteps) + copies;
}

// How many multiply-adds take as long as one unit of `tiled_cost`.
double exchange_rate(Work work, int element_bytes) {
  const bool is_float = element_bytes == 4;  // which takes three products on tensor cores
  switch (work) {
    case Work::kFused: return is_float ? 1.4 : 0.6;
    case Work::kValues: return is_float ? 2.1 : 1.2;
    default: return is_float ? 0.75 : 0.4;
  }
}

}  // namespace

bool is_direct(const Problem& whole, int element_bytes, Work work) {
  const int window = whole.x.window, dim = whole.dim;
  if (element_bytes > 4 || dim == 0 || dim % 2 || window < 3 || window > 13) return false;
  // Threads, and the slots of an image, are counted in ints.
  if (1.0 * whole.tokens() * dim > INT32_MAX) return false;
  if (int64_t{whole.whole_size} * whole.slots() > INT32_MAX) return false;
  return direct_cost(whole, element_bytes) <=
         exchange_rate(work, element_bytes) * tiled_cost(whole, element_bytes);
}

}  // namespace kernels::attention
