// The PTX instructions that CUDA C++ has no function for, each with its form for older GPUs.
// https://docs.nvidia.com/cuda/parallel-thread-execution/
#pragma once

#include <cstring>
#include <kernels/common.cuh>

namespace kernels {

// ---- Hints to the compiler

// Hides where a value came from. Otherwise the compiler computes addresses anew at every use.
template <typename T>
__device__ __forceinline__ T* opaque(T* pointer) {
  asm("" : "+l"(pointer));
  return pointer;
}

__device__ __forceinline__ int opaque(int value) {
  asm("" : "+r"(value));
  return value;
}

// Like `opaque`, but two calls are never merged into one.
__device__ __forceinline__ int unmerged(int value) {
  asm volatile("" : "+r"(value));
  return value;
}

// ---- Global memory

// Starts moving the 64 bytes around `address` into L2.
__device__ __forceinline__ void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

// The bits of *from if `inside`, else `otherwise`. T has 2 or 4 bytes, and no kernel writes it.
// Given plain C++, the compiler waits for a guarded 16-bit load at once, to merge it into a register.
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

// The same if `mask` has any of `bits`. Given a bool, the compiler spends three instructions on it.
template <typename T>
__device__ __forceinline__ unsigned load_if_any(unsigned mask, unsigned bits, const T* from,
                                                unsigned otherwise) {
#define KERNELS_LOAD(type)                                                  \
  asm volatile(                                                             \
      "{.reg .pred p; .reg .b32 t; and.b32 t, %2, %3; setp.ne.b32 p, t, 0;" \
      "@p ld.global.nc." type " %0, [%1];}"                                 \
      : "+r"(otherwise)                                                     \
      : "l"(from), "r"(mask), "r"(bits))
  if constexpr (sizeof(T) == 2) KERNELS_LOAD("u16");
  else KERNELS_LOAD("b32");
#undef KERNELS_LOAD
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

// ---- Shared memory

__device__ __forceinline__ unsigned shared_address(const void* pointer) {
  return __cvta_generic_to_shared(pointer);
}

// A load that stays in its loop, so that the values hold no registers from one step to the next.
__device__ __forceinline__ Vector<float> load_again(const Vector<float>* from) {
  Vector<float> v;
  asm volatile("ld.volatile.shared.v4.f32 {%0,%1,%2,%3}, [%4];"
               : "=f"(v[0]), "=f"(v[1]), "=f"(v[2]), "=f"(v[3])
               : "r"(shared_address(from)));
  return v;
}

// ---- Copies to shared memory
// They need not be done before `await_copies`. Before Ampere they are done at once.

// Copies 4, 8 or 16 aligned bytes.
template <int Bytes>
__device__ __forceinline__ void start_copy(void* to, const void* from) {
#if __CUDA_ARCH__ >= 800
  if constexpr (Bytes == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)), "l"(from)
                 : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared_address(to)), "l"(from),
                 "n"(Bytes)
                 : "memory");
  }
#else
  using Words = Vector<unsigned, Bytes / 4>;
  *static_cast<Words*>(to) = *static_cast<const Words*>(from);
#endif
}

// Writes zeros unless `exists`, and then does not read `from`.
template <int Bytes>
__device__ __forceinline__ void start_copy_or_clear(void* to, const void* from, bool exists) {
#if __CUDA_ARCH__ >= 800
  if constexpr (Bytes == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)),
                 "l"(from), "r"(exists ? 16 : 0)
                 : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(shared_address(to)),
                 "l"(from), "n"(Bytes), "r"(exists ? Bytes : 0)
                 : "memory");
  }
#else
  if (exists) start_copy<Bytes>(to, from);
  else *static_cast<Vector<unsigned, Bytes / 4>*>(to) = {};
#endif
}

__device__ __forceinline__ void close_batch_of_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits for all of this thread's batches but the last `Open`. Other threads also need a barrier.
template <int Open>
__device__ __forceinline__ void await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Open) : "memory");
#endif
}

// ---- 8 x 8 matrices of 16-bit elements
// Lane 4g + t of the warp holds columns 2t and 2t + 1 of row g.

// Loads four matrices from shared memory. Lane 8m + r names row r of matrix m.
template <bool Transposed>
__device__ __forceinline__ uint4 load_matrices(const void* row) {
  uint4 m;
  if constexpr (Transposed) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(m.x), "=r"(m.y), "=r"(m.z), "=r"(m.w)
                 : "r"(shared_address(row))
                 : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(m.x), "=r"(m.y), "=r"(m.z), "=r"(m.w)
                 : "r"(shared_address(row))
                 : "memory");
  }
  return m;
}

__device__ __forceinline__ unsigned transpose(unsigned matrix) {
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(matrix));
  return matrix;
}

// ---- Tensor cores
// c + a b for one warp, with 16 rows and 8 columns. Lane 4g + t holds:
//   a: a word of row g, one of row g + 8, and the same from the second half of the depth
//   b: a word of column g from each half of the depth
//   c: columns 2t and 2t + 1 of row g, then of row g + 8

// In fp16 throughout, with a depth of 16.
__device__ __forceinline__ uint2 mma(uint4 a, uint2 b, uint2 c = {}) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%8,%9};"
      : "=r"(c.x), "=r"(c.y)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y), "r"(c.x), "r"(c.y));
#else
  asm("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3}, {%6}, {%0,%1};"
      "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%4,%5}, {%7}, {%0,%1};"
      : "+&r"(c.x), "+&r"(c.y)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
#endif
  return c;
}

#define KERNELS_MMA(shape_and_types)                 \
  asm("mma.sync.aligned." shape_and_types            \
      ".f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, " \
      "{%0,%1,%2,%3};"                               \
      : "+f"(c.x), "+f"(c.y), "+f"(c.z), "+f"(c.w)   \
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y))

// With sums in fp32. For `float` the depth is 8, and operands are cut to TF32's 19 bits.
// Before Ampere, T must be __half.
template <typename T = __half>
__device__ __forceinline__ float4 mma(uint4 a, uint2 b, float4 c) {
#if __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<T, __half>) KERNELS_MMA("m16n8k16.row.col.f32.f16.f16");
  else if constexpr (std::is_same_v<T, float>) KERNELS_MMA("m16n8k8.row.col.f32.tf32.tf32");
  else KERNELS_MMA("m16n8k16.row.col.f32.bf16.bf16");
#else
  static_assert(std::is_same_v<T, __half>);
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%4,%5}, {%8}, {%0,%1,%2,%3};"
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%6,%7}, {%9}, {%0,%1,%2,%3};"
      : "+f"(c.x), "+f"(c.y), "+f"(c.z), "+f"(c.w)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
#endif
  return c;
}

#undef KERNELS_MMA

// ---- Arithmetic

__device__ __forceinline__ float power_of_two(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

// Limits a value to [-limit, limit]. NaN stays NaN.
template <typename A>
__device__ __forceinline__ A clip(A value, A limit) {
#if __CUDA_ARCH__ >= 860
  if constexpr (std::is_same_v<A, float>) {
    asm("min.NaN.xorsign.abs.f32 %0, %0, %1;" : "+f"(value) : "f"(limit));
    return value;
  }
#endif
  return fabs(value) > limit ? copysign(limit, value) : value;
}

__device__ __forceinline__ __half2 clip(__half2 value, __half2 limit) {
#if __CUDA_ARCH__ >= 860
  unsigned bits;
  asm("min.NaN.xorsign.abs.f16x2 %0, %1, %2;"
      : "=r"(bits)
      : "r"(to_bits(value)), "r"(to_bits(limit)));
  return from_bits<__half2>(bits);
#else
  return __hmax2_nan(__hmin2_nan(value, limit), __hneg2(limit));
#endif
}

}  // namespace kernels
