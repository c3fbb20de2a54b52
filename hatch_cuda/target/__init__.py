"""The torch and Python to build for, and the GPU architectures."""
