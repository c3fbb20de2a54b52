#include "streamed.cuh"

namespace kernels::resampling::streamed {
INSTANTIATE(__half)
}
