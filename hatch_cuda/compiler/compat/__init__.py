"""Bring back what torch, CUDA and the compilers have removed, without editing a source."""
