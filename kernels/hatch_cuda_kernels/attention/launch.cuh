// The launchers. Every problem must have at least one token.
#pragma once

#include <optional>

#include "problem.cuh"

namespace kernels::attention {

// On tensor cores, for fp16, bf16 and fp32. Tokens must start at multiples of 16 bytes.
namespace tiled {

constexpr int kMaxDim = 128;
constexpr int kMaxWarps = 4;

// A block takes consecutive tiles of one head. They run down a strip of the image, so that most
// rows that a warp reads are already in L1.
struct Schedule {
  int tile_height, tile_width;
  int tiles_y, tiles_x, tiles_per_head;
  int tiles_per_block, blocks_per_head;
  int warps;
  int shared_bytes;
};

// What each warp keeps in shared memory.
enum class Staging { kNothing, kScores, kBiasGradient };

// The most that a block can have on the current device.
int max_shared_bytes();

// Nothing if these kernels cannot do the problem on the current device.
std::optional<Schedule> schedule(const Problem& problem, int element_bytes, Staging staging);

// A bias gradient comes in `blocks_per_head` parts.
template <typename T>
void scores(const Scores<T>& args, const Schedule& schedule, cudaStream_t stream);
template <typename T>
void mix(const Mix<T>& args, Side own, const Schedule& schedule, cudaStream_t stream);
template <typename T>
void forward(const Forward<T>& args, const Schedule& schedule, cudaStream_t stream);
template <typename T>
void backward_queries(const Backward<T>& args, const Schedule& schedule, cudaStream_t stream);
// Reads the scratch that backward_queries wrote.
template <typename T>
void backward_keys(const Backward<T>& args, const Schedule& schedule, cudaStream_t stream);

}  // namespace tiled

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

// out[i] = sum of parts[:, i]. There may be no parts.
template <typename T>
void sum_parts(const Acc<T>* parts, int count, int64_t size, T* out, cudaStream_t stream);

}  // namespace general
}  // namespace kernels::attention
