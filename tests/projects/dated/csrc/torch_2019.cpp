// Each operator leans on something that torch has removed.
#include <ATen/CUDAGeneratorImpl.h>
#include <ATen/Dispatch.h>
#include <ATen/core/Tensor.h>
#include <THC/THC.h>
#include <c10/util/variant.h>
#include <torch/library.h>

extern THCState* state;

double half_way(double a, double b);
int64_t largest(int64_t a, int64_t b);

int64_t width(const at::Tensor& x) {
  AT_CHECK(x.is_variable() && x.dim() == 1, "expected a vector, got ", x.dim(), " dimensions");
  return AT_DISPATCH_ALL_TYPES_AND_HALF(x.type(), "width", [&] { return sizeof(scalar_t); });
}

double first(const at::Tensor& x) {
  CHECK_EQ(x.dim(), 1);
  switch (x.scalar_type()) {
    AT_PRIVATE_CASE_TYPE("first", at::ScalarType::Float, float, [&] { return *x.data<scalar_t>(); })
    default:
      THError("no case for a type of %d bytes", int(x.element_size()));
  }
  return 0;
}

int64_t blocks(int64_t count) {
  THArgCheck(count > 0, 1, "count is %ld", count);
  return c10::get<int64_t>(c10::variant<int64_t, float>(THCCeilDiv(count, int64_t{32})));
}

// Needs a GPU. cuBLAS is called, and not linked.
double scratch_sum() {
  THCState* own = at::globalContext().lazyInitCUDA();
  const float values[] = {1, -2, 4};
  auto* device = static_cast<float*>(THCudaMalloc(own, sizeof values));
  THCudaCheck(cudaMemcpyAsync(device, values, sizeof values, cudaMemcpyHostToDevice,
                              THCState_getCurrentStream(state)));
  float sum = 0;
  THCublasCheck(cublasSasum(THCState_getCurrentBlasHandle(state), 3, device, 1, &sum));
  THCudaFree(state, device);
  return sum;
}

// c += a b and y += a x, for row-major matrices, which BLAS sees transposed.
void products(const at::Tensor& a, const at::Tensor& b, at::Tensor c, const at::Tensor& x,
              at::Tensor y) {
  const int64_t m = a.size(0), k = a.size(1), n = b.size(1);
  float *pa = a.data<float>(), *pb = b.data<float>(), *pc = c.data<float>();
  if (a.is_cuda()) {
    THCudaBlas_Sgemm(state, 'n', 'n', n, m, k, 1, pb, n, pa, k, 1, pc, n);
    THCudaBlas_Sgemv(state, 't', k, m, 1, pa, k, x.data<float>(), 1, 1, y.data<float>(), 1);
  } else {
    THFloatBlas_gemm('n', 'n', n, m, k, 1, pb, n, pa, k, 1, pc, n);
    THFloatBlas_gemv('t', k, m, 1, pa, k, x.data<float>(), 1, 1, y.data<float>(), 1);
  }
}

TORCH_LIBRARY(dated, m) {
  m.def("width", width);
  m.def("first", first);
  m.def("blocks", blocks);
  m.def("scratch_sum", scratch_sum);
  m.def("products", products);
  m.def("half_way", half_way);
  m.def("largest", largest);
}
