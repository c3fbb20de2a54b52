"""What the swaps of `hatch-cuda run --kernels` build whole layers from. None of it is public."""

__all__: list[str] = []
