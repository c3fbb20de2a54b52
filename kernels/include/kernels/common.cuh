// What the kernels of all families share. It needs no torch header.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cstdint>
#include <cstring>
#include <type_traits>

#define UNROLL _Pragma("unroll")

namespace kernels {

constexpr int kWarpSize = 32;
constexpr unsigned kFullWarp = 0xffffffffu;

// The type in which values stored as T are computed.
template <typename T>
using Acc = std::conditional_t<std::is_same_v<T, double>, double, float>;

template <typename T>
__device__ __forceinline__ Acc<T> widen(T value) {
  return static_cast<Acc<T>>(value);
}

// For a >= 0 and b > 0.
template <typename A, typename B>
__host__ __device__ constexpr std::common_type_t<A, B> ceil_div(A a, B b) {
  return (a + b - 1) / b;
}

// How many T fill 16 bytes, the widest access of one thread.
template <typename T>
constexpr int kVectorWidth = 16 / sizeof(T);

// N elements that move in one instruction. N must be a power of two.
template <typename T, int N = kVectorWidth<T>>
struct alignas(N * sizeof(T)) Vector {
  T items[N];

  __device__ __forceinline__ T& operator[](int i) { return items[i]; }
  __device__ __forceinline__ const T& operator[](int i) const { return items[i]; }
};

// True for null too, so that an absent tensor never forces the slow path.
__host__ __device__ inline bool is_aligned(const void* pointer, int bytes = 16) {
  return reinterpret_cast<uintptr_t>(pointer) % bytes == 0;
}

// `from` must be aligned to the whole vector: load<kVectorWidth<T>>(p) needs is_aligned(p).
template <int N, typename T>
__device__ __forceinline__ Vector<T, N> load(const T* from) {
  return *reinterpret_cast<const Vector<T, N>*>(from);
}

template <int N, typename T>
__device__ __forceinline__ void store(T* to, const Vector<T, N>& vector) {
  *reinterpret_cast<Vector<T, N>*>(to) = vector;
}

template <typename T, int N>
__device__ __forceinline__ void widen(const Vector<T, N>& vector, Acc<T> (&values)[N]) {
#pragma unroll
  for (int i = 0; i < N; ++i) values[i] = widen(vector[i]);
}

// Rounds to T. The 16-bit types go in pairs, since conversions issue slowly.
template <typename T, int N>
__device__ __forceinline__ Vector<T, N> narrow(const Acc<T> (&values)[N]) {
  Vector<T, N> vector;
  if constexpr (sizeof(T) == 2 && N % 2 == 0) {
#pragma unroll
    for (int i = 0; i < N; i += 2) {
      if constexpr (std::is_same_v<T, __half>) {
        const __half2 pair = __floats2half2_rn(values[i], values[i + 1]);
        vector[i] = pair.x, vector[i + 1] = pair.y;
      } else {
        const __nv_bfloat162 pair = __floats2bfloat162_rn(values[i], values[i + 1]);
        vector[i] = pair.x, vector[i + 1] = pair.y;
      }
    }
  } else {
#pragma unroll
    for (int i = 0; i < N; ++i) vector[i] = static_cast<T>(values[i]);
  }
  return vector;
}

// Combines each aligned group of Width lanes, and gives all of them the result. The whole warp
// must call it. The order is fixed, so results repeat exactly.
template <int Width = kWarpSize, typename T, typename Combine>
__device__ __forceinline__ T warp_reduce(T value, Combine combine) {
#pragma unroll
  for (int step = Width / 2; step > 0; step /= 2) {
    value = combine(value, __shfl_xor_sync(kFullWarp, value, step));
  }
  return value;
}

template <int Width = kWarpSize, typename T>
__device__ __forceinline__ T warp_sum(T value) {
  return warp_reduce<Width>(value, [](T a, T b) { return a + b; });
}

// Ignores NaN, like fmax.
template <int Width = kWarpSize, typename T>
__device__ __forceinline__ T warp_max(T value) {
  return warp_reduce<Width>(value, [](T a, T b) { return max(a, b); });
}

// Calls `body` with `value` as a std::integral_constant, if it is one of Values.
template <int... Values, typename Body>
void with_one_of(int value, Body body) {
  ((value == Values ? body(std::integral_constant<int, Values>{}) : void()), ...);
}

inline int device_attribute(cudaDeviceAttr name) {
  int device = 0, value = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&value, name, device);
  return value;
}

// The most that a block can have on the current device.
inline int max_shared_bytes() { return device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin); }

inline int multiprocessors() { return device_attribute(cudaDevAttrMultiProcessorCount); }

#ifdef __CUDACC__  // the host compiler also reads this file

// Lets a kernel's launches have more than the default 48 KiB of shared memory.
template <typename... Parameters>
void allow_shared_bytes(void (*kernel)(Parameters...), int bytes) {
  if (bytes <= 48 * 1024) return;
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, max_shared_bytes());
}

// For blocks whose rows are whole warps.
__device__ __forceinline__ int lane_index() { return threadIdx.x % kWarpSize; }

// nvcc 13.0 splits some plain stores into their elements, which can cost fp16 a quarter of its
// speed. It cannot split an intrinsic.
template <typename T>
__device__ __forceinline__ void store_whole(T* to, const Vector<T>& vector) {
  uint4 words;
  memcpy(&words, &vector, sizeof(words));
  __stwb(reinterpret_cast<uint4*>(to), words);
}

// Like `load`, for 4 bytes or more that the kernel never writes. It is never split either.
template <int N, typename T>
__device__ __forceinline__ Vector<T, N> load_whole(const T* from) {
  constexpr int kBytes = N * sizeof(T);
  using Words =
      std::conditional_t<kBytes == 16, uint4, std::conditional_t<kBytes == 8, uint2, unsigned>>;
  const Words words = __ldg(reinterpret_cast<const Words*>(from));
  Vector<T, N> vector;
  memcpy(&vector, &words, kBytes);
  return vector;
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

#endif

}  // namespace kernels
