// Uses torch's allocator, streams and guards, but none of torch's kernels: an old torch has no
// code for a new GPU.
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAGuard.h>

__global__ void squares(int* x) { x[threadIdx.x] = threadIdx.x * threadIdx.x; }

extern "C" {

// Returns the sum of the first `count` squares, computed on a side stream.
int sum_of_squares(int count) {
  c10::cuda::CUDACachingAllocator::init(1);
  const c10::cuda::CUDAStreamGuard guard(c10::cuda::getStreamFromPool());
  const cudaStream_t stream = c10::cuda::getCurrentCUDAStream();
  const c10::DataPtr memory = c10::cuda::CUDACachingAllocator::get()->allocate(count * sizeof(int));
  std::vector<int> values(count);
  squares<<<1, count, 0, stream>>>(static_cast<int*>(memory.get()));
  cudaMemcpyAsync(values.data(), memory.get(), count * sizeof(int), cudaMemcpyDeviceToHost, stream);
  guard.current_stream().synchronize();
  int sum = 0;
  for (int value : values) sum += value;
  return stream == nullptr ? -1 : sum;
}

int threads() { return at::cuda::getCurrentDeviceProperties()->maxThreadsPerMultiProcessor; }

// No block has 4096 threads.
void fail_unchecked() { squares<<<1, 4096>>>(nullptr); }
}
