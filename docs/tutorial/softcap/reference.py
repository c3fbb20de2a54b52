import torch


def softcap(x, cap):
    return (cap * torch.tanh(x / cap)).contiguous()


def samples(device, dtype):
    yield 50 * torch.randn(1000, 1000, device=device, dtype=dtype), 30.0
    yield torch.randn(7, 3, device=device, dtype=dtype).T, 0.5
