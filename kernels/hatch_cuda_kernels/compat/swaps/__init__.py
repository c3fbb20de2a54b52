"""The adapters of hatch_cuda_swaps.table.

Each changes functions and methods of a module that has just been imported. The module's classes and
their parameters stay its own, so checkpoints and pickles do not change. An adapter may refuse, and
then returns the reason.
"""

import torch

from hatch_cuda_kernels.activation import _ops


def missing_kernels() -> str | None:
    """Return why a GPU would run the references, which are slower than the original's kernels."""
    if _ops.__build__.kernel or not torch.cuda.device_count():
        return None
    return f"the library has no kernels here: {_ops.__build__.reason}"
