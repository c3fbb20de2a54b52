// Guarded accesses to global memory, for kernels in which their cost counts. Given plain C++, the
// compiler spends up to six instructions on each address, and waits for a guarded 16-bit load at
// once in order to merge it into its register.
#pragma once

#include <cstring>

#include <kernels/common.cuh>

namespace kernels::resampling {

// pointer + rows * pitch, in one instruction.
template <typename T>
__device__ __forceinline__ T* below(T* pointer, unsigned rows, unsigned pitch) {
  asm("" : "+l"(pointer));  // hides the sum that the pointer came from
  return pointer + uint64_t{rows} * pitch;
}

// The bits of *from if `inside`, else `otherwise`. T has 2 or 4 bytes, and no kernel writes it.
template <typename T>
__device__ __forceinline__ unsigned load_if(bool inside, const T* from, unsigned otherwise = 0) {
  if constexpr (sizeof(T) == 2) {
    asm volatile("{.reg .pred p; setp.ne.b32 p, %2, 0; @p ld.global.nc.u16 %0, [%1];}"
                 : "+r"(otherwise)
                 : "l"(from), "r"(int(inside)));
  } else {
    asm volatile("{.reg .pred p; setp.ne.b32 p, %2, 0; @p ld.global.nc.b32 %0, [%1];}"
                 : "+r"(otherwise)
                 : "l"(from), "r"(int(inside)));
  }
  return otherwise;
}

template <typename T>
__device__ __forceinline__ void store_if(bool inside, T* to, unsigned bits) {
  if constexpr (sizeof(T) == 2) {
    asm volatile("{.reg .pred p; setp.ne.b32 p, %2, 0; @p st.global.u16 [%1], %0;}" ::"r"(bits),
                 "l"(to), "r"(int(inside)));
  } else {
    asm volatile("{.reg .pred p; setp.ne.b32 p, %2, 0; @p st.global.b32 [%1], %0;}" ::"r"(bits),
                 "l"(to), "r"(int(inside)));
  }
}

// The T in the low bytes of `bits`.
template <typename T>
__device__ __forceinline__ T from_bits(unsigned bits) {
  T value;
  memcpy(&value, &bits, sizeof(T));
  return value;
}

template <typename T>
__device__ __forceinline__ unsigned to_bits(T value) {
  unsigned bits = 0;
  memcpy(&bits, &value, sizeof(T));
  return bits;
}

// The low halves of two words.
__device__ __forceinline__ unsigned pack(unsigned low, unsigned high) {
  return __byte_perm(low, high, 0x5410);
}

}  // namespace kernels::resampling
