// Addresses and bits, for kernels in which the cost of an access counts.
#pragma once

#include <kernels/ptx.cuh>

namespace kernels::resampling {

// pointer + rows * pitch, in one instruction. Given plain C++, the compiler spends up to six.
template <typename T>
__device__ __forceinline__ T* below(T* pointer, unsigned rows, unsigned pitch) {
  return opaque(pointer) + uint64_t{rows} * pitch;
}

// The low halves of two words.
__device__ __forceinline__ unsigned pack(unsigned low, unsigned high) {
  return __byte_perm(low, high, 0x5410);
}

// One instruction, as the conversion of a pair.
template <typename T>
__device__ __forceinline__ unsigned round_to_bits(float value) {
  if constexpr (sizeof(T) == 4) return to_bits(value);
  else return to_bits(narrow<T, 2>({value, 0}));
}

}  // namespace kernels::resampling
