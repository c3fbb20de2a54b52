"""python call.py LIBTORCH_CUDA PROBE: call probe.cu's functions without starting torch."""

import ctypes
import sys

torch, probe = map(ctypes.CDLL, sys.argv[1:])
answers = [probe.sum_of_squares(100), probe.threads(), torch.cudaGetLastError()]
probe.fail_unchecked()
print(*answers, torch.cudaGetLastError(), torch.cudaGetLastError())
