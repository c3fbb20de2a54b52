"""The operators in plain PyTorch. They serve on CPU, and the kernels are tested against them."""
