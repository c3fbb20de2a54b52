// Includes nothing, like a file that once got all it needs by accident.
__host__ __device__ inline float lerp(float a, float b, float t) { return a + t * (b - a); }

__global__ void clear(float* x, uint32_t count) {
  if (threadIdx.x < count) x[threadIdx.x] = lerp(-FLT_MAX, x[threadIdx.x], 1.f);
}

void finish() {
  if (cudaThreadSynchronize()) throw std::runtime_error("the kernel failed");
}

double half_way(double a, double b) { return lerp(a, b, 0.5f); }

int64_t largest(int64_t a, int64_t b) {
  return cub::Max()(thrust::get<0>(thrust::make_tuple(a, b)), b);
}
