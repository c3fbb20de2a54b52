// The launchers. Every problem must have at least one token.
#pragma once

#include <optional>

#include "problem.cuh"

namespace kernels::attention {

inline int device_attribute(cudaDeviceAttr name) {
  int device = 0, value = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&value, name, device);
  return value;
}

// The most that a block can have on the current device.
inline int max_shared_bytes() { return device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin); }

// In which order blocks take the tokens. Passes alternate, to begin with what is still in L2.
enum class Order { kRising, kFalling };

__device__ __forceinline__ unsigned block_index(Order order) {
  return order == Order::kRising ? blockIdx.x : gridDim.x - 1 - blockIdx.x;
}

// Divides numbers below 2^31 without the two dozen instructions of a division.
struct Divisor {
  unsigned value, multiplier, shift;

  Divisor(unsigned value = 1) : value(value), shift(0) {
    while (uint64_t{1} << shift < value) ++shift;
    multiplier = (((uint64_t{1} << shift) - value) << 32) / value + 1;
  }
  __device__ unsigned quotient(unsigned n) const { return (__umulhi(n, multiplier) + n) >> shift; }
  __device__ unsigned remainder(unsigned n) const { return n - quotient(n) * value; }
};

// On tensor cores, for fp16, bf16 and fp32. Tokens must start at multiples of 16 bytes.
namespace tiled {

constexpr int kMaxDim = 128;
constexpr int kMaxWarps = 4;

// A block takes consecutive tiles of one head. They run down a strip of the image, so that most
// rows that a warp reads are already in L1.
struct Schedule {
  int tile_height, tile_width;
  Divisor tiles_y, tiles_x;
  int tiles_per_head;
  int tiles_per_block, blocks_per_head;
  int warps;
  int shared_bytes;
  Order order;
};

// What each warp keeps in shared memory.
enum class Staging { kNothing, kScores, kBiasGradient };

// Nothing if these kernels cannot do the problem on the current device.
std::optional<Schedule> schedule(const Problem& problem, int element_bytes, Staging staging,
                                 Order order);

// A bias gradient comes in `blocks_per_head` parts.
template <typename T>
void scores(const Scores<T>& args, const Schedule& schedule, cudaStream_t stream);
template <typename T>
void mix(const Mix<T>& args, Side own, const Schedule& schedule, cudaStream_t stream);
template <typename T>
void forward(const Forward<T>& args, const Schedule& schedule, cudaStream_t stream);
template <typename T>
void backward_queries(const Backward<T>& args, const Schedule& schedule, cudaStream_t stream);
// Reads the scratch that either backward_queries wrote.
template <typename T>
void backward_keys(const Backward<T>& args, const Schedule& schedule, cudaStream_t stream);

}  // namespace tiled

// The queries' side of the fused operator, faster than `tiled`, for fp16 and bf16 at one shape.
namespace staged {

constexpr int kWindow = 7, kDim = 32;

// A block takes one patch of one head in `images` images.
struct Plan {
  Divisor heads, across, down;
  int images;
  int parts;  // blocks to a head, and parts of a bias gradient
  int warps;
  int stage_bytes, shared_bytes;
  Order order;
};

// Nothing if these kernels cannot do the problem on the current device.
std::optional<Plan> plan(const Problem& problem, bool bias_gradient, Order order);

template <typename T>
void forward(const Forward<T>& args, const Plan& plan, cudaStream_t stream);
template <typename T>
void backward_queries(const Backward<T>& args, const Plan& plan, cudaStream_t stream);

}  // namespace staged

// Weighted sums over short windows of a sequence, which would leave tensor cores mostly idle.
namespace direct {

// False, with nothing launched, if these kernels cannot do the problem.
template <typename T>
bool mix_queries(const Mix<T>& args, cudaStream_t stream);

}  // namespace direct

// For any dtype, head size, window and alignment.
namespace general {

int bias_parts(const Problem& problem);

template <typename T>
void scores(const Scores<T>& args, cudaStream_t stream);
template <typename T>
void mix(const Mix<T>& args, Side own, cudaStream_t stream);
template <typename T>
void forward(const Forward<T>& args, cudaStream_t stream);
template <typename T>
void backward(const Backward<T>& args, cudaStream_t stream);

}  // namespace general
}  // namespace kernels::attention
