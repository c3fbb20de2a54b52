"""The environment variables that steer a C++ or CUDA build."""

NVCC_FLAGS = ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS")
INCLUDE_PATHS = ("CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH")
READ_BY_COMPILERS = (*NVCC_FLAGS, "LIBRARY_PATH", *INCLUDE_PATHS)
SEARCHED_LAST = ("CONDA_PREFIX", "LIBRARY_PATH", *INCLUDE_PATHS)
"""They name the directories in which a pinned toolchain looks for what nothing else has."""
USED_BY_SYSTEM_TOOLCHAIN = ("CC", "CXX", "CPPFLAGS", "CXXFLAGS", "LDFLAGS", *READ_BY_COMPILERS)
REPORTED_AS_IGNORED = (
    "CC",
    "CXX",
    "CUDA_HOME",
    "CUDA_PATH",
    "CFLAGS",
    "CXXFLAGS",
    "LDFLAGS",
    *NVCC_FLAGS,
)
"""A pinned toolchain ignores these. People expect an effect, so the build tells them."""
