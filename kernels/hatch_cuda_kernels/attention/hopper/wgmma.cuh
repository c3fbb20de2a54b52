// Hopper's matrix products, which a team of four warps starts together and awaits later.
// https://docs.nvidia.com/cuda/parallel-thread-execution/#asynchronous-warpgroup-level-matrix-instructions
//
// A product has 64 rows, and a depth of 16. Each warp holds 16 rows of the sums, as a row of the
// results of `mma` in ptx.cuh, and the same rows of a left operand that is in registers.
#pragma once

#include <kernels/ptx.cuh>

namespace kernels::attention::blocked {

// Names a matrix in shared memory whose rows have 64 or 128 bytes, swizzled as in `Stored`.
template <int RowBytes>
__device__ __forceinline__ uint64_t descriptor(const void* start) {
  constexpr uint64_t kEightRows = 8 * RowBytes / 16, kSwizzle = RowBytes == 128 ? 1 : 2;
  return kSwizzle << 62 | kEightRows << 32 | kEightRows << 16 | shared_address(start) / 16;
}

// Lets products read what this thread has copied to shared memory. A barrier must follow.
__device__ __forceinline__ void publish_copies() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// Must come between ordinary uses of a product's registers and its start.
__device__ __forceinline__ void open_batch_of_products() {
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ __forceinline__ void close_batch_of_products() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Waits for all batches but the last `Open`.
template <int Open>
__device__ __forceinline__ void await_products() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Open) : "memory");
}

// Keeps the compiler from moving uses of these registers across the calls above.
template <int N>
__device__ __forceinline__ void pin(float (&sums)[N]) {
  UNROLL for (float& sum : sums) asm volatile("" : "+f"(sum)::"memory");
}

__device__ __forceinline__ void pin(uint4& words) {
  asm volatile("" : "+r"(words.x), "+r"(words.y), "+r"(words.z), "+r"(words.w)::"memory");
}

#define SUMS_4(n) "+f"(sums[n]), "+f"(sums[n + 1]), "+f"(sums[n + 2]), "+f"(sums[n + 3])
#define SUMS_16(n) SUMS_4(n), SUMS_4(n + 4), SUMS_4(n + 8), SUMS_4(n + 12)
#define FIRST_16 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15"
#define ALL_32 \
  FIRST_16 ", %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define FOR_TYPE(PRODUCT)                                      \
  if constexpr (std::is_same_v<T, __half>) PRODUCT("f16.f16"); \
  else PRODUCT("bf16.bf16")

// sums = left right, plus sums if `Adds`. A row of the stored `right` is one of its columns, or if
// `Transposed` one of its rows.
template <typename T, bool Adds, bool Transposed, int N>
__device__ __forceinline__ void start_product(float (&sums)[N], uint4 left, uint64_t right) {
#define LEFT "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w)
#define WIDE(types)                                                            \
  asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32." types " {" ALL_32 \
               "}, {%32, %33, %34, %35}, %36, %37, 1, 1, %38;"                 \
               : SUMS_16(0), SUMS_16(16)                                       \
               : LEFT, "l"(right), "n"(int(Adds)), "n"(int(Transposed)))
#define NARROW(types)                                                            \
  asm volatile("wgmma.mma_async.sync.aligned.m64n32k16.f32." types " {" FIRST_16 \
               "}, {%16, %17, %18, %19}, %20, %21, 1, 1, %22;"                   \
               : SUMS_16(0)                                                      \
               : LEFT, "l"(right), "n"(int(Adds)), "n"(int(Transposed)))
  if constexpr (N == 32) {
    FOR_TYPE(WIDE);
  } else {
    FOR_TYPE(NARROW);
  }
}

// The same with `left` in shared memory.
template <typename T, bool Adds, bool Transposed>
__device__ __forceinline__ void start_product(float (&sums)[32], uint64_t left, uint64_t right) {
#define STORED(types)                                                          \
  asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32." types " {" ALL_32 \
               "}, %32, %33, %34, 1, 1, 0, %35;"                               \
               : SUMS_16(0), SUMS_16(16)                                       \
               : "l"(left), "l"(right), "n"(int(Adds)), "n"(int(Transposed)))
  FOR_TYPE(STORED);
}

#undef STORED
#undef NARROW
#undef WIDE
#undef LEFT
#undef FOR_TYPE
#undef ALL_32
#undef FIRST_16
#undef SUMS_16
#undef SUMS_4

}  // namespace kernels::attention::blocked
