"""Build PyTorch CUDA kernels into wheels with a pinned toolchain. The submodules are private."""
