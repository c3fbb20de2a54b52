// y = gain * x * weight, for float32 x [rows, columns] and weight [columns].
#pragma once

struct Scale {
  float* y;
  const float *x, *weight;
  float gain;
  int size, columns;

  __host__ __device__ void at(int i) const { y[i] = gain * x[i] * weight[i % columns]; }
};

static __global__ void scale_kernel(Scale scale) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < scale.size) scale.at(i);
}

inline void on_gpu(const Scale& scale, cudaStream_t stream) {
  scale_kernel<<<scale.size / 256 + 1, 256, 0, stream>>>(scale);
}

inline void on_cpu(const Scale& scale) {
  for (int i = 0; i < scale.size; ++i) scale.at(i);
}
