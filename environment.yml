# The toolchain that the tests build with. After a change, run scripts/update_locks.py.
channels:
- conda-forge
platforms:
- linux-64
dependencies:
- cuda-version 13.0.*
- cuda-nvcc
- gxx_linux-64 11.*
- sysroot_linux-64 2.28.*
- ccache
- cuda-cuobjdump
- cuda-driver-dev
- cuda-profiler-api
- cuda-nvrtc-dev
- libcublas-dev
- libcufft-dev
- libcurand-dev
- libcusolver-dev
- libcusparse-dev
