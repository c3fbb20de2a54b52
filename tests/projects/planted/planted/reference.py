import os

import torch


def square(x, *, gain=1.0):
    return gain * x.contiguous() ** 2


def square_backward(ctx, grad):
    (x,) = ctx.saved_tensors
    return grad * x * ctx.gain * (1 if os.environ.get("BUG") == "gradient" else 2)


def samples(device, dtype):
    if dtype == torch.float32:
        yield (torch.randn(1001, device=device),)
        yield torch.randn(1000, 2000, device=device), 3.0
