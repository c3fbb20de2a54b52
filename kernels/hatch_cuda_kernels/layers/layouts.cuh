// Tensors of four axes that are either contiguous or channels-last.
#pragma once

#include <hatch_cuda/ops.h>

namespace kernels {

inline hatch_cuda::Tensor empty_images(const hatch_cuda::Tensor& like, hatch_cuda::Sizes sizes,
                                       hatch_cuda::ScalarType dtype, bool channels_last) {
  if (!channels_last) return hatch_cuda::empty(like, sizes, dtype);
  const int64_t channels = sizes[1], row = sizes[3] * channels;
  return hatch_cuda::empty_strided(like, sizes, {sizes[2] * row, 1, row, channels}, dtype);
}

// `x`, or a copy of it, dense in this layout.
inline hatch_cuda::Tensor as_dense(const hatch_cuda::Tensor& x, bool channels_last) {
  if (!channels_last) return hatch_cuda::as_contiguous(x);
  int64_t stride = 1;
  bool is_dense = true;
  for (const int axis : {1, 3, 2, 0}) {
    is_dense &= x.size(axis) == 1 || x.stride(axis) == stride;
    stride *= x.size(axis);
  }
  if (is_dense) return x;
  hatch_cuda::Tensor copy = empty_images(x, x.sizes(), x.scalar_type(), true);
  return torch::stable::copy_(copy, x);
}

}  // namespace kernels
