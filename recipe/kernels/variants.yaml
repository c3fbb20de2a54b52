# The CUDA version is that of the pytorch to build against.
cuda_compiler: [cuda-nvcc]
cuda_compiler_version: ["12.9"]
cxx_compiler: [gxx]
cxx_compiler_version: ["13"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
