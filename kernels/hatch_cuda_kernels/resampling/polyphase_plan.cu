// Lays out the general kernel's passes and shared memory, and chooses the size of its tiles.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <vector>

#include "polyphase.cuh"

namespace kernels::resampling::polyphase {
namespace {

// Beyond these no tile fits, and the sizes below could overflow.
constexpr int kMaxFactor = 32, kMaxTaps = 256;

int round_up(int value, int unit) { return ceil_div(value, unit) * unit; }

// One axis of a resampling, for a stretch of results.
struct Stretch {
  Phases phases;
  int origin;  // the first pixel of the first result
  int length, chunks, residues;
  int results;

  Stretch(const Axis& axis, int taps, int first_result, int results) : results(results) {
    const int common = std::gcd(axis.up, axis.down);
    const int position = first_result * axis.down + axis.offset;
    phases = {
        axis.up,          axis.down,         floor_mod(position, axis.up), ceil_div(taps, axis.up),
        axis.up / common, axis.down / common};
    origin = floor_div(position, axis.up) - (phases.taps - 1);
    residues = std::min(phases.step, phases.taps);
    const int each = ceil_div(phases.taps, phases.step);
    chunks = ceil_div(each, kMaxTermLength), length = ceil_div(each, chunks);
  }

  // Along a pass, terms are padded with zeros, and results are rounded up to whole runs.
  int pixels_along(int count) const {
    return phases.first(count - 1) + residues + phases.step * (chunks * length - 1);
  }
  int pixels_across() const { return phases.first(results - 1) + phases.taps; }
  int rounded(int run) const { return round_up(results, phases.count.value * run); }
};

const Stretch kUnfiltered({1, 1, 0}, 1, 0, 1);

// A resampling for one tile: a pass along x unless the filter is a matrix, then one along y.
struct Geometry {
  const Step& step;
  bool has_rows_pass;
  Stretch y, x;

  Geometry(const Step& step, int top, int left, int height, int width)
      : step(step),
        y(step.resampling.y, step.resampling.filter.height, top, height),
        x(step.resampling.x, step.resampling.filter.width, left, width) {
    const Filter<float>& filter = step.resampling.filter;
    has_rows_pass = filter.width > 1 && (filter.separable || filter.height == 1);
  }

  int rows() const { return y.pixels_along(y.results); }
  int columns() const { return has_rows_pass ? x.pixels_along(x.results) : x.pixels_across(); }
};

struct TileShape {
  int run, height, width, depth;
};

class Layout {
 public:
  Layout(const Job& job, TileShape shape) : job_(job), shape_(shape) {
    plan.run = shape.run, plan.height = shape.height, plan.width = shape.width;
    plan.depth = shape.depth;
    const Geometry last(job.steps[job.count - 1], 0, 0, shape.height, shape.width);
    if (job.count == 1) add_with_input(last, shape.height, shape.width, {}, 0);
    else add_fused(last);
    for (int n = 0; n < plan.count; ++n) {
      Pass& pass = plan.passes[n];
      // The spare floats put the terms of neighbouring phases in different banks.
      pass.term_pitch = pass.terms * sizeof(Term) / sizeof(float) + 4;
      pass.term_table = table(int64_t{pass.term_pitch} * pass.along.count.value *
                              pass.across.count.value * sizeof(float));
      pass.item_table = table(int64_t{pass.items} * sizeof(Item));
      pass.copy.table = table(int64_t{pass.copy.items} * sizeof(Piece));
      pass.pixel_bytes = pass.along.step * pass.from_along * sizeof(float);
      pass.result_bytes = pass.along.count.value * pass.to_along * sizeof(float);
    }
    plan.shared_bytes = bytes_;
  }

  Plan plan = {};

 private:
  int table(int64_t bytes) {
    const int start = round_up(bytes_, alignof(Term));
    bytes_ = std::min<int64_t>(start + bytes, 1 << 30);
    return start / sizeof(float);
  }

  void add_fused(const Geometry& last) {
    const auto expansion = [&](int n) {
      return Geometry(job_.steps[n], last.y.origin, last.x.origin, last.rows(), last.columns());
    };
    int rows = 0;
    for (int n = 0; n + 1 < job_.count; ++n)
      rows = std::max(rows, expansion(n).y.rounded(plan.run));
    int end = 0;
    const Buffer fine = source_of(last, rows, end);
    const Resampling<float>& reduction = last.step.resampling;
    for (int n = 0; n + 1 < job_.count; ++n) {
      add_with_input(expansion(n), shape_.height * reduction.y.down / reduction.y.up,
                     shape_.width * reduction.x.down / reduction.x.up, fine, end);
    }
    add_passes(last, fine, {}, end);
  }

  // With this pitch, threads that walk along neighbouring rows hit all banks.
  Buffer allocate(int rows, int columns, int fold, int spare_columns, int& end) {
    const int depth = shape_.depth, folded_width = ceil_div(columns, fold);
    const int least = folded_width * fold * depth;
    const int pitch = depth == 1 ? least | 1 : least + floor_mod(depth - least, kWarpSize);
    const Buffer buffer = {end, pitch, fold, folded_width};
    end = std::min<int64_t>(end + int64_t{rows} * pitch + spare_columns * depth, 1 << 26);
    bytes_ = std::max<int64_t>(bytes_, end * sizeof(float));
    return buffer;
  }

  // The last run of a line reads past the pixels that count, so the buffer has room to spare.
  Buffer source_of(const Geometry& g, int written_rows, int& end) {
    if (g.has_rows_pass) {
      const int spare = g.x.pixels_along(g.x.rounded(plan.run)) - g.columns();
      return allocate(std::max(written_rows, g.rows()), g.columns(), 1, spare, end);
    }
    const int rows = std::max(written_rows, g.y.pixels_along(g.y.rounded(plan.run)));
    return allocate(rows, g.columns(), g.x.phases.count.value == 1 ? g.x.phases.step : 1, 0, end);
  }

  // The steps are those of the results, from one tile to the next.
  void add_with_input(const Geometry& g, int step_y, int step_x, const Buffer& to, int end) {
    Pass& first = plan.passes[plan.count];
    const int parts = ceil_div(g.rows(), kMaxCopyRows);
    const int item_rows = round_up(ceil_div(g.rows(), parts), 4);
    const int elements = g.columns() * shape_.depth;
    const Resampling<float>& r = g.step.resampling;
    // The first pixels may lie where the fine grid will, if a pass comes between them.
    int pixels_end = plan.count == 0 && g.has_rows_pass ? 0 : end;
    first.input = g.step.input;
    first.copy = {g.y.origin,
                  g.x.origin,
                  step_y * r.y.down / r.y.up,
                  step_x * r.x.down / r.x.up,
                  g.rows(),
                  item_rows,
                  elements,
                  elements * ceil_div(g.rows(), item_rows),
                  0,
                  source_of(g, round_up(g.rows(), 4), pixels_end)};
    add_passes(g, first.copy.to, to, std::max(end, pixels_end));
  }

  void add_passes(const Geometry& g, Buffer from, const Buffer& to, int end) {
    const int depth = shape_.depth;
    Filter<float> filter = g.step.resampling.filter;
    if (g.has_rows_pass) {
      const int rows = std::max(g.rows(), g.y.pixels_along(g.y.rounded(plan.run)));
      const Buffer middle = allocate(rows, g.x.rounded(plan.run), 1, 0, end);
      const Filter<float> factor = {filter.taps, filter.width, 1, false, filter.flip};
      Pass& pass = add(factor, g.x, kUnfiltered, g.rows(), from, middle);
      pass.from_along = pass.to_along = depth;
      pass.from_across = from.pitch, pass.to_across = middle.pitch;
      filter = filter.separable ? factor : Filter<float>{nullptr, 1, 1, true, false};
      from = middle;
    }
    Pass& pass = add(filter, g.y, g.has_rows_pass ? kUnfiltered : g.x, g.x.results, from, to);
    pass.from_along = from.pitch, pass.to_along = to.pitch;
    pass.from_across = pass.to_across = depth;
    pass.gain = g.step.resampling.gain, pass.action = g.step.action;
  }

  Pass& add(const Filter<float>& filter, const Stretch& along, const Stretch& across, int lines,
            const Buffer& from, const Buffer& to) {
    Pass& pass = plan.passes[plan.count++];
    pass.filter = filter, pass.gain = 1;
    pass.along = along.phases, pass.across = across.phases;
    pass.length = along.length, pass.chunks = along.chunks, pass.residues = along.residues;
    pass.terms = across.phases.taps * along.residues * along.chunks;
    pass.lines = lines * shape_.depth;
    pass.items = pass.lines.value * (along.rounded(plan.run) / plan.run);
    pass.from = from, pass.to = to;
    return pass;
  }

  const Job& job_;
  const TileShape shape_;
  int64_t bytes_ = 0;
};

// The least size of a tile for which every tile has the same phases.
int period(const Job& job, Axis Resampling<float>::* axis) {
  const Axis last = job.steps[job.count - 1].resampling.*axis;
  int size = last.up / std::gcd(last.up, last.down);
  for (int n = 0; n + 1 < job.count; ++n) {
    const Axis expansion = job.steps[n].resampling.*axis;
    size *= expansion.up / std::gcd(expansion.up, size * last.down / last.up * expansion.down);
  }
  return size;
}

class Search {
 public:
  explicit Search(const Job& job) : job_(job) {}

  // Sets the launch's sizes, and estimates its time in instructions. Infinite if it does not fit.
  double complete(Plan& plan) const {
    const Images<void>& result = job_.result;
    plan.slices = ceil_div(result.depth, plan.depth.value);
    plan.across = ceil_div(result.width, plan.width),
    plan.down = ceil_div(result.height, plan.height);
    const double tiles =
        1.0 * result.count * plan.slices.value * plan.across.value * plan.down.value;
    if (plan.shared_bytes > block_bytes_ || tiles >= 1 << 30) return INFINITY;
    plan.tiles = tiles;

    double least = INFINITY;
    for (int threads = kMaxThreads; threads >= kWarpSize; threads /= 2) {
      const int room = std::min({processor_bytes_ / (plan.shared_bytes + 1024),
                                 kResidentThreads / threads, kResidentBlocks});
      const double resident = std::min<double>(std::max(room, 1), std::ceil(tiles / processors_));
      // Few warps cannot hide the waits, nor few blocks the copies.
      const double stalls = (1 + 200 / (resident * threads)) * (1 + 0.6 / resident);
      // Filling the tables costs about as much as a tile.
      const double time =
          (std::ceil(tiles / processors_) + resident) * instructions(plan, threads) * stalls;
      if (time >= least) continue;
      least = time, plan.threads = threads;
      plan.blocks = std::min<int>(plan.tiles, processors_ * std::max(room, 1));
    }
    // Slices of a few channels use a fraction of each sector that they move.
    const double slice_bytes = plan.depth.value * job_.element_bytes;
    return plan.slices.value > 1 ? least * (1 + 12 / slice_bytes) : least;
  }

  std::optional<TileShape> best() {
    const int depth = std::min<int64_t>(job_.result.depth, 1 << 20);
    for (int most = kMaxDepth; most == kMaxDepth || (most >= 2 && most < depth); most /= 2) {
      for (int run : {8, 16}) descend({run, 0, 0, ceil_div(depth, ceil_div(depth, most))});
    }
    return best_;
  }

 private:
  static constexpr int kResidentThreads = 1024, kResidentBlocks = 16;

  static double instructions(const Plan& plan, int threads) {
    // Other blocks fill most of the time in which some of a block's warps have no item.
    const auto warps = [&](int items) {
      return (0.6 * round_up(items, kWarpSize) + 0.4 * round_up(items, threads)) / kWarpSize;
    };
    double total = 0;
    for (int n = 0; n < plan.count; ++n) {
      const Pass& pass = plan.passes[n];
      const double term = plan.run * pass.length + 2 * (plan.run + pass.length) + 6;
      const int finish = pass.action != Action::kKeep || n + 1 == plan.count ? 6 : 3;
      total += warps(pass.items) * (20 + pass.terms * term + plan.run * finish);
      total += 150.0 * threads / kWarpSize;
      if (pass.input == Input::kNone) continue;
      total += warps(pass.copy.items) * (30 + 8 * pass.copy.item_rows) + 6 * pass.copy.rows;
    }
    return total;
  }

  // Improves the height and the width in turn.
  void descend(TileShape shape) {
    const int unit_y = period(job_, &Resampling<float>::y),
              unit_x = period(job_, &Resampling<float>::x);
    // As many tiles as `size` makes, of equal sizes.
    const auto even = [](int size, int length, int unit) {
      return round_up(ceil_div(length, ceil_div(length, size)), unit);
    };
    double least = INFINITY;
    const auto consider = [&](int height, int width) {
      const TileShape next = {shape.run, even(height, job_.result.height, unit_y),
                              even(width, job_.result.width, unit_x), shape.depth};
      Layout layout(job_, next);
      const double time = complete(layout.plan);
      if (time < least) least = time, shape = next;
      if (time < least_) least_ = time, best_ = next;
    };
    for (int side : {1, 4, 16, 32}) consider(side, side);
    for (int round = 0; round < 2 && least < INFINITY; ++round) {
      for (int width : {4, 8, 12, 16, 24, 28, 32, 40, 44, 48, 56, 60, 64, 96, 128, 192, 256}) {
        consider(shape.height, width);
      }
      for (int height : {8, 12, 16, 20, 24, 28, 32, 40, 44, 48, 56, 60, 64, 96, 128}) {
        consider(height, shape.width);
      }
    }
  }

  const Job& job_;
  const int processors_ = multiprocessors(), block_bytes_ = max_shared_bytes();
  const int processor_bytes_ = device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
  double least_ = INFINITY;
  std::optional<TileShape> best_;
};

}  // namespace

std::optional<Plan> plan(const Job& job) {
  const Images<void>& result = job.result;
  std::vector<int64_t> key = {max_shared_bytes(), job.element_bytes, result.count,
                              result.height,      result.width,      result.depth};
  for (int n = 0; n < job.count; ++n) {
    const Resampling<float>& r = job.steps[n].resampling;
    if (std::max({r.y.up, r.y.down, r.x.up, r.x.down}) > kMaxFactor) return {};
    if (std::max(r.filter.height, r.filter.width) > kMaxTaps) return {};
    key.insert(key.end(), {r.filter.height, r.filter.width, r.filter.separable, r.y.up, r.y.down,
                           r.y.offset, r.x.up, r.x.down, r.x.offset});
  }
  // The search takes longer than a small launch.
  thread_local std::map<std::vector<int64_t>, std::optional<TileShape>> known;
  if (known.size() > 4096) known.clear();
  Search search(job);
  const auto [entry, is_new] = known.try_emplace(std::move(key));
  if (is_new) entry->second = search.best();
  if (!entry->second) return {};
  Layout layout(job, *entry->second);
  search.complete(layout.plan);
  return layout.plan;
}

}  // namespace kernels::resampling::polyphase
