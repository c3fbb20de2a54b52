"""Build PyTorch CUDA kernels into wheels with a pinned toolchain. The submodules are private."""


def activate() -> None:
    """Serve `torch.utils.cpp_extension` in this process and its children, as `hatch-cuda run` does.

    Call it before the code that builds an extension. A second call changes nothing.
    """
    import os
    import sys

    from hatch_cuda.adopt.serve.launch import environment
    from hatch_cuda.adopt.serve.startup import _hatch_cuda_hook

    os.environ.update(environment(sys.executable))
    _hatch_cuda_hook.install()
