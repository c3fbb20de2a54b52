// Divides a problem among the blocks of the tensor core kernels.
#include <algorithm>

#include "bias.cuh"

namespace kernels::attention::tiled {
namespace {

// Longer runs reuse more rows and spread a block's fixed costs, but leave a longer tail.
constexpr int kMaxTilesPerWarp = 8;
constexpr int kBlocksPerMultiprocessor = 24;
// With more for each, too few warps would fit a multiprocessor.
constexpr int kMaxScoresBytes = 24 * 1024, kMaxBiasGradientBytes = 48 * 1024;

int64_t staging_bytes(const Problem& problem, int element_bytes, Staging staging) {
  switch (staging) {
    case Staging::kScores: return int64_t{kTile} * problem.slots() * element_bytes;
    case Staging::kBiasGradient: return BiasGradient::floats_per_warp(problem) * sizeof(float);
    default: return 0;
  }
}

}  // namespace

bool sums_bias_gradient(const Problem& problem) {
  return problem.bias_entries() <= kMaxBiasGradientBytes &&
         staging_bytes(problem, 0, Staging::kBiasGradient) <= kMaxBiasGradientBytes;
}

std::optional<Schedule> schedule(const Problem& problem, int element_bytes, Staging staging,
                                 Order order) {
  if (element_bytes > 4 || problem.dim == 0 || problem.dim % 8) return {};
  const int limit = max_shared_bytes();
  // Before the sizes below can overflow.
  if (problem.has_tables && problem.bias_entries() > limit) return {};

  Schedule plan = {};
  plan.tile_height = problem.y.length == 1 ? 1 : 2;
  plan.tile_width = kTile / plan.tile_height;
  plan.tiles_y = ceil_div(problem.y.length, plan.tile_height);
  plan.tiles_x = ceil_div(problem.x.length, plan.tile_width);
  const int64_t tiles = problem.batch * problem.heads * plan.tiles_y.value * plan.tiles_x.value;
  if (tiles * slices(problem) >= 1 << 30) return {};

  if (staging == Staging::kScores) {
    // Scores need no sum over partners, so with few tiles, more warps can hide the waits.
    constexpr int kWarpsPerMultiprocessor = 12;
    const int64_t spare = multiprocessors() * kWarpsPerMultiprocessor / (tiles * problem.phases());
    plan.score_shares = std::clamp<int64_t>(spare, 1, problem.y.window);
    plan.stages_scores = plan.score_shares == 1 && problem.phases_x.dilation == 1 &&
                         staging_bytes(problem, element_bytes, staging) <= kMaxScoresBytes;
    if (!plan.stages_scores) staging = Staging::kNothing;
  }
  const auto shared_bytes = [&] {
    return int64_t{sizeof(float)} * BiasTable::floats(problem) +
           plan.warps * staging_bytes(problem, element_bytes, staging);
  };
  for (plan.warps = kMaxWarps; shared_bytes() > limit; plan.warps /= 2) {
    if (plan.warps == 1) return {};
  }
  plan.shared_bytes = shared_bytes();

  plan.tiles_per_head = tiles / problem.heads;
  const int blocks = multiprocessors() * kBlocksPerMultiprocessor;
  plan.tiles_per_block =
      plan.warps *
      std::clamp<int64_t>(tiles * problem.phases() / (blocks * plan.warps), 1, kMaxTilesPerWarp);
  plan.blocks_per_head = ceil_div(plan.tiles_per_head, plan.tiles_per_block);
  plan.order = order;
  return plan;
}

}  // namespace kernels::attention::tiled
