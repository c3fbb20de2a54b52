// What extensions used of THC: error checks, the allocator, and the state's stream and handles.
#pragma once
#include <ATen/Context.h>
#include <ATen/cuda/CUDAContext.h>
#include <ATen/cuda/Exceptions.h>
#include <c10/cuda/CUDACachingAllocator.h>

#include <cassert>

struct THCState;

#define THCudaCheck(status) C10_CUDA_CHECK(status)
#define THCudaCheckWarn(status) C10_CUDA_CHECK_WARN(status)
#define THCublasCheck(status) TORCH_CUDABLAS_CHECK(status)

// Macros, which drop the state unread: sources declare `extern THCState* state`, and torch no
// longer defines it.
#define THCudaMalloc(state, bytes) ::c10::cuda::CUDACachingAllocator::raw_alloc(bytes)
#define THCudaFree(state, pointer) ::c10::cuda::CUDACachingAllocator::raw_delete(pointer)
#define THCState_getCurrentStream(state) (::at::cuda::getCurrentCUDAStream().stream())
#define THCState_getCurrentBlasHandle(state) ::at::cuda::getCurrentCUDABlasHandle()
#define THCState_getCurrentDeviceProperties(state) ::at::cuda::getCurrentDeviceProperties()

namespace hatch_cuda::compat {
template <class Context>
auto start_cuda(Context& context, int) -> decltype(context.lazyInitDevice(at::kCUDA)) {
  context.lazyInitDevice(at::kCUDA);
}
template <class Context>
void start_cuda(Context& context, long) {
  context.lazyInitCUDA();
}
inline THCState* state() {
  start_cuda(at::globalContext(), 0);
  return nullptr;
}
}  // namespace hatch_cuda::compat

// Both follow `at::globalContext().`, and returned the state.
#define lazyInitCUDA() hasCUDA() ? ::hatch_cuda::compat::state() : nullptr
#define getTHCState() lazyInitCUDA()
