// Thrust's temporary memory from torch's allocator.
#pragma once
#include <ATen/cuda/ThrustAllocator.h>

struct THCThrustAllocator : at::cuda::ThrustAllocator {
  // Always inlined, so that an `extern` state is never read.
  __attribute__((always_inline)) explicit THCThrustAllocator(THCState* const&) {}
};
