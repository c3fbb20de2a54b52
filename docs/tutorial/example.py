import torch
from softcap import ops, softcap

device = "cuda" if torch.cuda.is_available() else "cpu"
x = torch.tensor([0.0, 1000.0], device=device, requires_grad=True)
y = softcap(x)
y.sum().backward()
print(y.tolist(), x.grad.tolist())
print(ops.__build__)
