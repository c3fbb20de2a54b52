// Comes before every source, so it holds only what costs next to nothing.
#pragma once
#pragma GCC system_header

#include <cfloat>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <limits>

#ifdef __CUDACC__
#define HATCH_CUDA_ANYWHERE __host__ __device__ __forceinline__
#else
#define HATCH_CUDA_ANYWHERE inline
#endif
