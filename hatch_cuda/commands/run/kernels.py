"""`hatch-cuda run --kernels`: have the operator library swap itself into the program."""

from hatch_cuda.errors import Error
from hatch_cuda.guest.intercept import session
from hatch_cuda.guest.intercept.startup._hatch_cuda_hook import SWAPS
from hatch_cuda.process import capture


def swap_variables(python: str) -> dict[str, str]:
    """Return the variables to set, once the library is known to be installed for `python`."""
    result = capture([python, "-c", f"import {SWAPS}"])
    if result.returncode:
        reason = result.stdout.strip().rpartition("\n")[2]
        raise Error(
            "`--kernels` needs the operator library, hatch-cuda-kernels 0.2 or newer",
            f"{python} cannot import it: {reason}",
            "install it there, as in `pip install ./kernels` in a clone of hatch-cuda. "
            "It needs torch 2.10 or newer; with an older one, leave `--kernels` out.",
            code="kernels-missing",
        )
    return {session.KERNELS: "1"}
