// The geometry that the fused filtered_lrelu kernels share.
//
// Both passes expand one or two images onto the fine grid and reduce from there to the result.
// The kernels count the fine grid from the first point that result 0 needs, so that result o takes
// point j through tap j - o * rate of `reducing_filter`.
#pragma once

#include <cmath>

#include "launch.cuh"

namespace kernels::resampling {

inline Filter<float> reducing_filter(const Resampling<float>& reduction) {
  return reduction.transposed().filter;
}

// An image, and how it is expanded. For a filter of at most reach * rate taps, and a tile that
// starts at a point j0 that the rate divides, point j0 + j takes pixel j0 / rate + origin + i
// through tap j + phase + (reach - 1 - i) * rate, and no pixel with i < 0.
template <typename T>
struct Source {
  Images<const T> images;
  Filter<float> filter;
  int rate, reach, origin_y, origin_x, phase_y, phase_x;

  Source(Images<const T> images, const Resampling<float>& expansion,
         const Resampling<float>& reduction, int reach)
      : images(images), filter(expansion.filter), rate(expansion.x.up), reach(reach) {
    const Resampling<float> start = reduction.transposed();
    const int y = expansion.y.offset - start.y.offset, x = expansion.x.offset - start.x.offset;
    origin_y = floor_div(y, rate) - (reach - 1), phase_y = floor_mod(y, rate);
    origin_x = floor_div(x, rate) - (reach - 1), phase_x = floor_mod(x, rate);
  }
};

// Whether the problem is of StyleGAN3's kind, with filters of at most `reach` taps a phase.
template <typename T>
bool is_fusable(const FilteredLrelu<T>& problem, int reach) {
  const int up = problem.up.x.up, down = problem.down.x.down;
  const Filter<float>&fu = problem.up.filter, &fd = problem.down.filter;
  return (up == 2 || up == 4) && (down == 2 || down == 4) && fu.separable &&
         fu.width <= reach * up && fd.width <= reach * down && fd.height <= reach * down;
}

// Calls `body` with a std::bool_constant for each flag.
template <typename Body, typename... Flags>
void with_constants(Body body, bool flag, Flags... flags) {
  const auto next = [&](auto constant) {
    if constexpr (sizeof...(flags) == 0) body(constant);
    else with_constants([&](auto... rest) { body(constant, rest...); }, flags...);
  };
  flag ? next(std::true_type{}) : next(std::false_type{});
}

}  // namespace kernels::resampling
