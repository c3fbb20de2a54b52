#pragma once

#include <cuda_runtime.h>

#include <cstdint>

constexpr int kShift = 42;

int answer();
void launch_shift(float* x, int64_t n, cudaStream_t stream);
