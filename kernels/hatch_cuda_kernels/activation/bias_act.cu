// bias_act: y = clip(gain * act(x + bias), -clamp, clamp), and its first two derivatives.
// Tensors:  fp16, bf16, fp32 or fp64; see bias_act.h.
// Mapping:  see traversal.cuh.
// Numerics: computed in fp32 (fp64 for fp64) and rounded once. NaN stays NaN.

#include "bias_act.h"

#include "functions.cuh"
#include "traversal.cuh"

namespace activation {

template <typename T>
void forward(Function function, Shape shape, const T* x, const T* bias, T* y, uint8_t* marks,
             cudaStream_t stream) {
  const Operands<T> io{x, nullptr, bias, y, nullptr, nullptr, marks};
  if constexpr (sizeof(T) <= 4) {
    if (marks) return traverse(MarkingForward<T>(function), io, shape, stream);
  }
  if (function.kind <= Kind::lrelu) traverse(PiecewiseForward<T>(function), io, shape, stream);
  else traverse(SmoothForward<T>(function), io, shape, stream);
}

template <typename T>
int64_t workspace_bytes(Shape shape) {
  return partial_count(tile<T>(shape, true)) * sizeof(Acc<T>);
}

template <typename T>
void backward(Function function, Shape shape, Gradient<T> g, cudaStream_t stream) {
  const auto partials = static_cast<Acc<T>*>(g.workspace);
  const Operands<T> io{g.grad,   g.x ? g.x : g.y, g.x ? g.bias : nullptr,       g.grad_x,
                       partials, g.grad_bias,     const_cast<uint8_t*>(g.marks)};
  if constexpr (sizeof(T) <= 4) {
    if (g.marks) return traverse(BackwardFromMarks<T>(function), io, shape, stream);
  }
  if (g.x) traverse(BackwardFromInput<T>(function, g.order), io, shape, stream);
  else traverse(BackwardFromOutput<T>(function), io, shape, stream);
}

#define INSTANTIATE(T)                                                                    \
  template void forward(Function, Shape, const T*, const T*, T*, uint8_t*, cudaStream_t); \
  template int64_t workspace_bytes<T>(Shape);                                             \
  template void backward(Function, Shape, Gradient<T>, cudaStream_t);

INSTANTIATE(__half)
INSTANTIATE(__nv_bfloat16)
INSTANTIATE(float)
INSTANTIATE(double)

}  // namespace activation
