#include "streamed.cuh"

namespace kernels::resampling::streamed {
INSTANTIATE(__nv_bfloat16)
}
