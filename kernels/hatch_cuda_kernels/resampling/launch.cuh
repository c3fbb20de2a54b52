// What the operators hand to the kernels. Launchers take raw pointers and at least one result;
// those that return bool launch nothing, and return false, for a problem that they do not serve.
#pragma once

#include <kernels/common.cuh>
#include <optional>

namespace kernels::resampling {

// Positions along one axis are ints, so the operators keep lengths and pads below this.
// Offsets into tensors have 64 bits.
constexpr int64_t kMaxLength = 1 << 28;

constexpr int kGridLimit = 65535;  // of a grid's y and z

// For b > 0.
__host__ __device__ constexpr int floor_div(int a, int b) { return a / b - (a % b < 0); }
__host__ __device__ constexpr int floor_mod(int a, int b) { return a - b * floor_div(a, b); }

// A dense [count, height, width, depth] array: [N*C, H, W, 1], or [N, H, W, C] if channels-last.
template <typename T>
struct Images {
  T* data;
  int64_t count;
  int height, width;
  int64_t depth = 1;

  __host__ __device__ int64_t size() const { return count * height * width * depth; }
  __device__ T* image(int64_t index) const { return data + index * height * width * depth; }
};

template <typename A>
struct Filter {
  const A* taps;  // [height, width], or [width] if separable; null stands for [1]
  int height, width;
  bool separable, flip;

  // One factor of a separable filter. Like the whole filter, it is zero beyond its ends.
  __device__ A at(int k) const {
    if (k < 0 || k >= width) return 0;
    return taps ? taps[flip ? width - 1 - k : k] : 1;
  }

  __device__ A at(int y, int x) const {
    if (separable) return at(y) * at(x);
    if (y < 0 || y >= height || x < 0 || x >= width) return 0;
    return taps[flip ? (height - y) * width - 1 - x : y * width + x];
  }
};

// Output o takes input i through tap o * down - i * up + offset.
struct Axis {
  int up, down, offset;
};

template <typename A>
struct Resampling {
  Filter<A> filter;
  Axis y, x;
  A gain;

  Resampling transposed() const {
    Filter<A> reversed = filter;
    reversed.flip = !filter.flip;
    return {reversed,
            {y.down, y.up, filter.height - 1 - y.offset},
            {x.down, x.up, filter.width - 1 - x.offset},
            gain};
  }
};

template <typename In, typename Out>
void upfirdn2d_direct(Images<const In> x, Images<Out> y, const Resampling<Acc<In>>& resampling,
                      cudaStream_t stream);

template <typename T>
bool upfirdn2d_planar(Images<const T> x, Images<T> y, const Resampling<float>& resampling,
                      cudaStream_t stream);

template <typename T>
bool upfirdn2d_channels_last(Images<const T> x, Images<T> y, const Resampling<float>& resampling,
                             cudaStream_t stream);

template <typename T>
bool upfirdn2d_gathered(Images<const T> x, Images<T> y, const Resampling<float>& resampling,
                        cudaStream_t stream);

// Either pass of filtered_lrelu, on images of depth 1. With t = up(x + bias):
//   forward:   result = down(clip(gain * lrelu(t)))
//   backward:  result = up^T(m(t) * down^T(grad)), m being the derivative of the activation.
template <typename T>
struct FilteredLrelu {
  Images<const T> x, grad;  // grad.data is null in the forward pass
  Images<T> result;
  const T* bias;  // may be null
  int64_t channels;
  Resampling<Acc<T>> up, down;
  Acc<T> gain, slope, clamp;

  __host__ __device__ bool backward() const { return grad.data != nullptr; }
  // The last step, from the fine grid of t to the result.
  Resampling<Acc<T>> reduction() const { return backward() ? up.transposed() : down; }

  __device__ T bias_of(int64_t image) const { return bias ? bias[image % channels] : T(0.f); }

  __device__ Acc<T> activate(Acc<T> t) const {
    const Acc<T> value = t * (t > 0 ? gain : gain * slope);
    return fabs(value) > clamp ? copysign(clamp, value) : value;
  }

  __device__ Acc<T> derivative(Acc<T> t) const {
    const Acc<T> m = t > 0 ? gain : gain * slope;
    return fabs(t * m) > clamp ? 0 : m;
  }
};

// For a problem in which neither `up` nor `down` changes anything.
template <typename T>
void filtered_lrelu_pointwise(const FilteredLrelu<T>& problem, cudaStream_t stream);

// Writes what `problem.reduction()` is then to be applied to.
template <typename T>
void filtered_lrelu_fine_grid(const FilteredLrelu<T>& problem, Images<Acc<T>> fine,
                              cudaStream_t stream);

// For any problem whose filters fit in shared memory.
namespace polyphase {

template <typename T>
bool upfirdn2d(Images<const T> x, Images<T> y, const Resampling<float>& resampling,
               cudaStream_t stream);

template <typename T>
bool filtered_lrelu(const FilteredLrelu<T>& problem, cudaStream_t stream);

}  // namespace polyphase

// For factors of 1, 2 or 4, on images of depth 1.
namespace streamed {

struct Plan {
  int reach;         // taps a phase
  int lanes;         // across an image
  unsigned blocks;   // across all images
  int chunks, rows;  // down an image; each chunk has `rows` rows of results
};

// Nothing if the kernel does not serve the problem.
template <typename T>
std::optional<Plan> plan(const FilteredLrelu<T>& problem);

// The backward pass also writes the sum of each lane's results to `sums`, [images, chunks, lanes].
template <typename T>
void filtered_lrelu(const FilteredLrelu<T>& problem, const Plan& plan, float* sums,
                    cudaStream_t stream);

template <typename T>
bool upfirdn2d(Images<const T> x, Images<T> y, const Resampling<float>& resampling,
               cudaStream_t stream);

}  // namespace streamed

struct TensorCorePlan {
  int64_t workspace_bytes;
  int strips, chunks, rows;  // an image has strips * chunks jobs, each of `rows` rows
};

// False if the kernel does not serve the problem.
bool plan_tensor_cores(const FilteredLrelu<__half>& problem, TensorCorePlan& plan);

// The backward pass also writes the sum of each job's results to `sums`, [images, jobs].
void filtered_lrelu_tensor_cores(const FilteredLrelu<__half>& problem, const TensorCorePlan& plan,
                                 void* workspace, float* sums, cudaStream_t stream);

}  // namespace kernels::resampling
