"""Find the headers and libraries that are neither the project's, torch's nor the toolchain's.

They are searched last, and only by a step that asks for one. In order, they come from:

1. NVIDIA's wheels beside torch, such as cuDNN, NCCL and NVTX;
2. this machine: what the user installed with apt or conda;
3. the built-in lock of optional CUDA libraries, such as NPP, which are downloaded on demand.

`places.py` says where a file is, and `supply.py` makes it reachable from a build directory.
"""
