"""Projects written for torch.utils.cpp_extension: `run` serves them, `init` converts them."""
