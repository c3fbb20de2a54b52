// The launchers. Every problem must have at least one token.
#pragma once

#include <optional>

#include "problem.cuh"

namespace kernels::attention {

// In which order blocks take the tokens. Passes alternate, to begin with what is still in L2.
enum class Order { kRising, kFalling };

__device__ __forceinline__ unsigned block_index(Order order) {
  return order == Order::kRising ? blockIdx.x : gridDim.x - 1 - blockIdx.x;
}

// On tensor cores, for fp16, bf16 and fp32. Tokens must start at multiples of 16 bytes.
namespace tiled {

constexpr int kMaxDim = 128;  // of one block's sums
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
  bool stages_scores;
  int score_shares;  // blocks that share out the partners of a tile
  Order order;
};

// What each warp keeps in shared memory.
enum class Staging { kNothing, kScores, kBiasGradient };

// Whether kBiasGradient leaves room for enough warps. If not, that is left to `by_offsets`.
bool sums_bias_gradient(const Problem& problem);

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

// The gradient of the bias alone, for the problems of `tiled`.
namespace by_offsets {

int bias_parts(const Problem& problem);

// For a Backward whose scratch is written, or a Mix.
template <typename Args>
void sum_bias_gradient(const Args& args, cudaStream_t stream);

}  // namespace by_offsets

// The fused operator without a bias on Hopper, for fp16 and bf16 and a positive scale.
namespace blocked {

// Whether these kernels can do the problem, and are faster than `tiled`.
inline bool suits(const Problem& problem) {
  const int dim = problem.dim;
  if (dim == 0 || dim % 8 || dim > 128 || problem.tokens() > INT32_MAX) return false;
  if (problem.y.length == 1) return problem.x.window >= (dim <= 32 ? 99 : dim <= 64 ? 49 : 33);
  return problem.x.window >= (dim <= 32 ? 15 : dim <= 64 ? 9 : 5);
}

template <typename T>
void forward(const Forward<T>& args, cudaStream_t stream);
template <typename T>
void backward(const Backward<T>& args, cudaStream_t stream);

}  // namespace blocked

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

// What an operator computes: all of attention, weighted sums of values, or another of its parts.
enum class Work { kFused, kValues, kOther };

// Whether a call goes to `direct`, or for kValues to `paired`. `whole` is taken without dilation.
bool is_direct(const Problem& whole, int element_bytes, Work work);

// Weighted sums of values, for the tokens of `direct`.
namespace paired {

template <typename T>
void mix_queries(const Mix<T>& args, cudaStream_t stream);

}  // namespace paired

// Without tensor cores, and without padding the channels.
namespace direct {

// In bytes: tokens must start at multiples of this.
inline int alignment(int dim, int element_bytes) {
  return dim * element_bytes % 16 ? 2 * element_bytes : 16;
}

int bias_parts(const Problem& problem, int element_bytes);

template <typename T>
void scores(const Scores<T>& args, cudaStream_t stream);
template <typename T>
void mix(const Mix<T>& args, Side own, cudaStream_t stream);
template <typename T>
void forward(const Forward<T>& args, cudaStream_t stream);
template <typename T>
void backward(const Backward<T>& args, cudaStream_t stream);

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

// Tokens with adjacent channels, on up to four axes.
template <typename T>
struct StridedTokens {
  const T* data;
  int channels;
  Divisor sizes[4];
  int64_t strides[4];
};

// These write contiguous tokens. The padded ones must fill fewer than 2^31 vectors.
template <typename T>
void pad_channels(const StridedTokens<T>& from, T* to, int padded, int64_t tokens,
                  cudaStream_t stream);
template <typename T>
void crop_channels(const T* from, int padded, T* to, int channels, int64_t tokens,
                   cudaStream_t stream);

}  // namespace kernels::attention
